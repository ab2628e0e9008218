//! A training run whose two passes go to each shard, so that only their sums travel.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::slice;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::passes::{self, Gathered, Measured};
use super::{Trained, finish};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, Format};
use crate::base::simd::Simd;
use crate::data::dataset::{Dataset, Run};
use crate::data::generate::PairingSummary;
use crate::learn::corpus::Corpus;
use crate::learn::options::{Experiment, Options};

const SUMS: Format = Format { name: "selfplay sums", version: 1 };
const ERRORS: Format = Format { name: "selfplay errors", version: 1 };

/// What one pass found in some consecutive games of a run.
#[derive(Serialize, Deserialize)]
struct Pass<T> {
    /// The whole run and the options, as JSON.
    experiment: String,
    games: Range<u64>,
    pairings: Vec<PairingSummary>,
    turns: Vec<T>,
}

impl<T: Serialize + DeserializeOwned> Pass<T> {
    fn of(corpus: Corpus, shard: &Dataset, turns: Vec<T>) -> Self {
        let experiment =
            serde_json::to_string(&whole(shard, corpus.options)).expect("our types have text keys");
        Self { experiment, games: shard.run().game_range(), pairings: corpus.summaries, turns }
    }

    fn experiment(&self, path: &Path) -> Result<Experiment> {
        let experiment = serde_json::from_str(&self.experiment).ok();
        let is_sound =
            |experiment: &Experiment| matches!(&experiment.datasets[..], [run] if run.check().is_ok());
        experiment.filter(is_sound).ok_or_else(|| Format::damaged(path))
    }

    /// Adds up files that hold consecutive games, in any order.
    fn add_up(format: &Format, paths: &[PathBuf], merge: fn(&mut T, T)) -> Result<Self> {
        let load = |path: &PathBuf| format.load::<Self>(path).map(|(pass, _)| pass);
        // Each file is read twice, so that only one is in memory at a time.
        let mut order: Vec<_> = paths
            .iter()
            .map(|path| load(path).map(|pass| ((pass.games.start, pass.games.end), path)))
            .collect::<Result<_>>()?;
        order.sort();
        let first = order.first().ok_or_else(|| Error::Invalid("there is nothing to add".into()))?.1;
        let mut all = load(first)?;
        for &(_, path) in &order[1..] {
            let next = load(path)?;
            check_same(&next.experiment(path)?, path, &all.experiment(first)?, first)?;
            if next.games.start != all.games.end {
                let (found, wanted) = (next.games.start, all.games.end);
                let fault = if found > wanted { "a gap" } else { "an overlap" };
                return Err(Error::file(
                    path,
                    format_args!("leaves {fault}: it starts at game {found}, not {wanted}"),
                ));
            }
            all.games.end = next.games.end;
            all.pairings.iter_mut().zip(&next.pairings).for_each(|(ours, theirs)| ours.merge(theirs));
            all.turns.iter_mut().zip(next.turns).for_each(|(ours, theirs)| merge(ours, theirs));
        }
        Ok(all)
    }

    fn check_whole(&self, run: &Run, what: &str) -> Result<()> {
        let Range { start, end } = self.games;
        match self.games == (0..run.games) {
            true => Ok(()),
            false => Err(Error::Failed(format!(
                "{what} cover games {start} to {}, and the run has {}; give every shard's",
                end.saturating_sub(1),
                run.games
            ))),
        }
    }
}

fn whole(shard: &Dataset, options: &Options) -> Experiment {
    Experiment { datasets: vec![Run { shard: None, ..shard.run().clone() }], options: options.clone() }
}

fn check_same(ours: &Experiment, path: &Path, theirs: &Experiment, other: &Path) -> Result<()> {
    files::differences(&ours.settings(), &theirs.settings()).map_or(Ok(()), |differences| {
        Err(Error::file(path, format_args!("has other settings than {}: {differences}", other.display())))
    })
}

fn open<'a>(
    shard: &'a Dataset,
    options: &'a Options,
    simd: Simd,
    control: &'a Control,
) -> Result<Corpus<'a>> {
    if shard.run().settings().is_none() {
        return Err(Error::file(shard.path(), "was imported and has no shards; use train"));
    }
    let mut corpus = Corpus::open(slice::from_ref(shard), options, simd, control)?;
    corpus.games = shard.run().games;
    Ok(corpus)
}

/// A file of sums or errors, and the games that it covers.
pub type Written = (Vec<u8>, Range<u64>);

/// The first pass over one shard.
pub fn gather(shard: &Dataset, options: &Options, simd: Simd, control: &Control) -> Result<Written> {
    let corpus = open(shard, options, simd, control)?;
    let turns = passes::gather(&corpus)?;
    let pass = Pass::of(corpus, shard, turns);
    Ok((SUMS.encode(&pass), pass.games))
}

pub fn add(sums: &[PathBuf]) -> Result<Written> {
    Pass::add_up(&SUMS, sums, Gathered::merge).map(|pass| (SUMS.encode(&pass), pass.games))
}

/// The sums of a whole run.
pub struct Total<'a> {
    path: &'a Path,
    pass: Pass<Gathered>,
    pub experiment: Experiment,
}

impl<'a> Total<'a> {
    pub fn load(path: &'a Path) -> Result<Self> {
        let (pass, _): (Pass<Gathered>, _) = SUMS.load(path)?;
        let experiment = pass.experiment(path)?;
        pass.check_whole(&experiment.datasets[0], &format!("the sums of {}", path.display()))?;
        match experiment.options.turns(&[&experiment.datasets[0]])?.len() == pass.turns.len() {
            true => Ok(Self { path, pass, experiment }),
            false => Err(Format::damaged(path)),
        }
    }

    /// The second pass over one shard.
    pub fn measure(self, shard: &Dataset, simd: Simd, control: &Control) -> Result<Written> {
        let options = &self.experiment.options;
        check_same(&whole(shard, options), shard.path(), &self.experiment, self.path)?;
        let corpus = open(shard, options, simd, control)?;
        let turns = passes::measure(&corpus, &passes::fit(&corpus, self.pass.turns))?;
        let pass = Pass::of(corpus, shard, turns);
        Ok((ERRORS.encode(&pass), pass.games))
    }

    /// What `train` would find on the merged dataset.
    pub fn train(self, errors: &[PathBuf], curve: bool, simd: Simd, control: &Control) -> Result<Trained> {
        let (measured, run) = (Pass::add_up(&ERRORS, errors, Measured::merge)?, &self.experiment.datasets[0]);
        check_same(&measured.experiment(&errors[0])?, &errors[0], &self.experiment, self.path)?;
        measured.check_whole(run, "the errors")?;
        let mut corpus = Corpus::without_data(vec![run], &self.experiment.options, simd, control)?;
        corpus.add_pairings(run, run.empty_summary().pairings)?;
        corpus.summaries = self.pass.pairings;
        let buckets = passes::fit(&corpus, self.pass.turns);
        Ok(finish(corpus, buckets, measured.turns, curve))
    }
}
