//! A training run whose two passes go to each shard, so that only their sums travel.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::slice;

use super::census::Census;
use super::corpus::{Corpus, WholeGames};
use super::fold::{FittedModels, Fold};
use super::passes::{self, Gathered, Measured};
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::base::files::{self, FileFormat, Stored};
use crate::data::generate::PairingSummary;
use crate::data::store::{Dataset, Run};
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::options::TrainingOptions;

/// What one pass found in some consecutive games of a run.
pub(super) struct Pass<T> {
    /// The whole run, as its only dataset, and the options.
    pub experiment: Experiment,
    pub games: Range<u64>,
    pub pairings: Vec<PairingSummary>,
    pub turns: Vec<T>,
    /// Only the first pass takes it, and the whole games.
    pub census: Census,
    pub whole_games: WholeGames,
}

/// A file of sums or of errors.
pub struct ShardFile {
    pub bytes: Vec<u8>,
    /// The games that it covers.
    pub games: Range<u64>,
}

impl<T> Pass<T>
where
    Self: Stored,
{
    fn of(corpus: Corpus, shard: &Dataset, turns: Vec<T>) -> Self {
        let experiment = whole_experiment(shard, corpus.options);
        Self {
            experiment,
            games: shard.run().game_range(),
            pairings: corpus.summaries,
            turns,
            census: Census::default(),
            whole_games: WholeGames::default(),
        }
    }

    fn into_file(self) -> ShardFile {
        ShardFile { bytes: self.to_file_bytes(), games: self.games }
    }

    /// Adds up files that hold consecutive games, in any order.
    fn add_up(paths: &[PathBuf], merge: fn(&mut T, T), control: &Control) -> Result<Self> {
        let read = |path: &Path| {
            control.stop_if_cancelled()?;
            Self::read(path)
        };
        // Each file is read twice, so that only one is in memory at a time.
        let mut in_order = Vec::new();
        for path in paths {
            in_order.push((read(path)?.games, path));
        }
        in_order.sort_by_key(|(games, path)| (games.start, games.end, *path));
        let Some(((_, first), later)) = in_order.split_first() else {
            return Err(Error::Invalid("there is nothing to add".into()));
        };

        let mut all = read(first)?;
        for (_, path) in later {
            let next = read(path)?;
            check_same(&next.experiment, path, &all.experiment, first)?;
            check_follows(next.games.start, path, all.games.end)?;
            all.games.end = next.games.end;
            all.census.merge(next.census);
            all.whole_games.merge(next.whole_games, &all.experiment.options);
            for (ours, theirs) in all.pairings.iter_mut().zip(&next.pairings) {
                ours.merge(theirs);
            }
            for (ours, theirs) in all.turns.iter_mut().zip(next.turns) {
                merge(ours, theirs);
            }
        }
        Ok(all)
    }

    /// `subject` names the files in an error.
    fn check_whole(&self, subject: &str) -> Result<()> {
        let games = self.experiment.datasets[0].games;
        if self.games == (0..games) {
            return Ok(());
        }
        let first = self.games.start;
        let last = self.games.end.saturating_sub(1);
        let cause = format!("{subject} cover games {first} to {last}, and the run has {games}");
        Err(Error::failed(format!("{cause}; give every shard's")))
    }
}

fn whole_experiment(shard: &Dataset, options: &TrainingOptions) -> Experiment {
    Experiment { datasets: vec![Run { shard: None, ..shard.run().clone() }], options: options.clone() }
}

fn check_same(ours: &Experiment, path: &Path, theirs: &Experiment, their_path: &Path) -> Result<()> {
    let Some(differences) = files::differences(&ours.settings(), &theirs.settings()) else { return Ok(()) };
    Err(Error::file(path, format_args!("has other settings than {}: ", their_path.display()))
        .saying(differences))
}

fn check_follows(first_game: u64, path: &Path, wanted: u64) -> Result<()> {
    if first_game == wanted {
        return Ok(());
    }
    let fault = if first_game > wanted { "a gap" } else { "an overlap" };
    Err(Error::file(path, format_args!("leaves {fault}: it starts at game {first_game}, not {wanted}")))
}

fn open<'a>(shard: &'a Dataset, options: &'a TrainingOptions, control: &'a Control) -> Result<Corpus<'a>> {
    if options.split.folds.is_some() {
        return Err(Error::Invalid(message!("stats measures one split; for {}, use train", "folds")));
    }
    if shard.run().settings().is_none() {
        return Err(Error::file(shard.path(), "was not written by generate, and has no shards; use train"));
    }
    let mut corpus = Corpus::open(slice::from_ref(shard), options, control)?;
    corpus.set_games(shard.run().games);
    Ok(corpus)
}

/// The first pass over one shard.
pub fn gather_sums(shard: &Dataset, options: &TrainingOptions, control: &Control) -> Result<ShardFile> {
    let corpus = open(shard, options, control)?;
    let turns = passes::gather(&corpus)?;
    let census = Census::take(&corpus)?;
    let whole_games = corpus.whole_games()?;
    Ok(Pass { census, whole_games, ..Pass::of(corpus, shard, turns) }.into_file())
}

pub fn add_sums(paths: &[PathBuf], control: &Control) -> Result<ShardFile> {
    Ok(Pass::add_up(paths, Gathered::merge, control)?.into_file())
}

/// The sums of a whole run.
pub struct RunSums {
    path: PathBuf,
    pub experiment: Experiment,
    pairings: Vec<PairingSummary>,
    turns: Vec<Gathered>,
    census: Census,
    whole_games: WholeGames,
}

impl RunSums {
    pub fn load(path: &Path) -> Result<Self> {
        let pass: Pass<Gathered> = Pass::read(path)?;
        pass.check_whole(&format!("the sums of {}", path.display()))?;
        let Pass { experiment, pairings, turns, census, whole_games, .. } = pass;
        if experiment.options.turns(&[&experiment.datasets[0]])?.len() != turns.len() {
            return Err(FileFormat::damaged(path));
        }
        Ok(Self { path: path.to_owned(), experiment, pairings, turns, census, whole_games })
    }

    /// The second pass over one shard.
    pub fn measure(self, shard: &Dataset, control: &Control) -> Result<ShardFile> {
        let options = &self.experiment.options;
        check_same(&whole_experiment(shard, options), shard.path(), &self.experiment, &self.path)?;
        let corpus = open(shard, options, control)?;
        let buckets = passes::fit_streamed(&corpus, self.turns)?;
        let turns = passes::measure(&corpus, &buckets)?;
        Ok(Pass::of(corpus, shard, turns).into_file())
    }

    /// What `train` would find on the merged dataset.
    pub fn train(self, errors: &[PathBuf], curve: bool, control: &Control) -> Result<FittedModels> {
        let measured = Pass::add_up(errors, Measured::merge, control)?;
        check_same(&measured.experiment, &errors[0], &self.experiment, &self.path)?;
        measured.check_whole("the errors")?;

        let run = &self.experiment.datasets[0];
        let mut corpus = Corpus::without_data(vec![run], &self.experiment.options, control)?;
        corpus.add_pairings(run, run.empty_summary().pairings)?;
        corpus.summaries = self.pairings;
        corpus.carried = self.whole_games;
        let buckets = passes::fit_streamed(&corpus, self.turns)?;
        Fold::after_passes(&corpus, &[], buckets, measured.turns, curve)?.finish(corpus, self.census)
    }
}
