//! The rows of some datasets, by turn and by side of the split, read as a stream.

use rayon::prelude::*;

use super::observation::{Observation, subsample};
use super::options::{SplitBy, Target, TrainingOptions};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, hash, within};
use crate::data::dataset::{Dataset, Part, Run, Sampling, is_test_game};
use crate::data::generate::PairingSummary;
use crate::data::record::Sample;
use crate::play::eval::discs::DiscColumns;
use crate::play::player::Pairing;

/// The share of training games that choose a penalty.
pub const VALIDATION_SHARE: f64 = 0.15;

/// The most rows of a [`RowBlock`].
const BLOCK_ROWS: usize = 4096;

/// Bounds the memory of a scan on a large machine.
const MAX_READERS: usize = 8;

pub struct Corpus<'a> {
    pub options: &'a TrainingOptions,
    pub control: &'a Control,
    pub turns: Vec<u8>,
    /// In all the datasets, or in the whole run where they are only a share of it.
    pub games: u64,
    /// What the datasets are.
    pub runs: Vec<&'a Run>,
    /// The distinct pairings of all the datasets, which [`Observation::pairing`] indexes. An
    /// imported one has no players that could play again.
    pub pairings: Vec<Option<Pairing<'a>>>,
    pub summaries: Vec<PairingSummary>,
    members: Vec<Member<'a>>,
}

/// A dataset of a corpus.
struct Member<'a> {
    dataset: &'a Dataset,
    /// The corpus's index of each game's pairing, to be read in a cycle.
    game_pairings: Vec<u16>,
}

/// Some rows of one turn, from one side of the split.
#[derive(Clone, Copy)]
pub struct RowBlock<'a> {
    /// An index into [`Corpus::turns`].
    pub turn_index: usize,
    pub is_test: bool,
    pub rows: &'a [Observation],
}

/// One value for each side of the split.
#[derive(Clone, Default)]
pub struct TrainTest<T> {
    pub train: T,
    pub test: T,
}

impl<T> TrainTest<T> {
    pub fn side(&mut self, is_test: bool) -> &mut T {
        if is_test { &mut self.test } else { &mut self.train }
    }
}

/// One turn's rows in memory: all of them, or a seeded subsample.
pub type Pool = TrainTest<Vec<Observation>>;

impl Pool {
    /// Takes the rows that could be among the `cap` lowest of `games` games.
    pub fn add(&mut self, block: RowBlock, cap: usize, games: u64) {
        const RANKS: u64 = 1 << u16::BITS;
        let limit = (cap as u64 * RANKS).div_ceil(games.max(1));
        self.side(block.is_test).extend(block.rows.iter().filter(|row| u64::from(row.rank) < limit));
    }

    pub fn merge(&mut self, other: Self) {
        self.train.extend(other.train);
        self.test.extend(other.test);
    }

    /// Drops the few rows that chance put over `cap`.
    pub fn trim(&mut self, cap: usize) {
        let total = self.train.len() + self.test.len();
        if total <= cap {
            return;
        }
        for rows in [&mut self.train, &mut self.test] {
            *rows = subsample(rows, rows.len() * cap / total).into_owned();
        }
    }
}

/// Where the split puts a game or a position.
#[derive(Clone, Copy)]
struct Assignment {
    is_test: bool,
    /// Decides whether it is for validation.
    hash: u64,
}

impl Assignment {
    fn new(seed: u64, key: u64, test_fraction: f64) -> Self {
        Self { is_test: is_test_game(seed, key, test_fraction), hash: hash(Purpose::Validation, seed, key) }
    }
}

impl<'a> Corpus<'a> {
    /// Checks every file of the datasets.
    pub fn open(datasets: &'a [Dataset], options: &'a TrainingOptions, control: &'a Control) -> Result<Self> {
        refuse_repeats(datasets)?;
        if options.target == Target::ExactScore {
            datasets.iter().try_for_each(Dataset::check_has_exact_score)?;
        }
        let mut corpus = Self::without_data(datasets.iter().map(Dataset::run).collect(), options, control)?;
        for dataset in datasets {
            let own = dataset.read_pairings(control)?;
            let indexes = corpus.add_pairings(dataset.run(), own.summary.pairings)?;
            let game_pairings = own.of_games.into_iter().map(|index| indexes[usize::from(index)]).collect();
            corpus.members.push(Member { dataset, game_pairings });
        }
        Ok(corpus)
    }

    /// A corpus that cannot be scanned, for fitting to what was gathered elsewhere.
    pub fn without_data(
        runs: Vec<&'a Run>,
        options: &'a TrainingOptions,
        control: &'a Control,
    ) -> Result<Self> {
        Ok(Self {
            options,
            control,
            turns: options.turns(&runs)?,
            games: runs.iter().map(|run| run.game_count()).sum(),
            runs,
            pairings: Vec::new(),
            summaries: Vec::new(),
            members: Vec::new(),
        })
    }

    /// Gives the index that each of a run's pairings has here.
    pub fn add_pairings(&mut self, run: &'a Run, summaries: Vec<PairingSummary>) -> Result<Vec<u16>> {
        let pairing = |game| run.settings().map(|settings| settings.pairing(game));
        (0..).zip(summaries).map(|(game, summary)| self.add_pairing(pairing(game), summary)).collect()
    }

    fn add_pairing(&mut self, pairing: Option<Pairing<'a>>, summary: PairingSummary) -> Result<u16> {
        let is_same = |(known, named): (&Option<Pairing>, &PairingSummary)| {
            *known == pairing && named.black == summary.black && named.white == summary.white
        };
        let index = match self.pairings.iter().zip(&self.summaries).position(is_same) {
            Some(index) => {
                self.summaries[index].merge(&summary);
                index
            }
            None => {
                self.pairings.push(pairing);
                self.summaries.push(summary);
                self.pairings.len() - 1
            }
        };
        index.try_into().map_err(|_| Error::Failed("the datasets have more than 65536 pairings".into()))
    }

    /// Folds every row into one value for each turn. Parts are read in parallel and merged in
    /// order, so the result does not depend on the threads.
    pub fn scan<T: Default + Send>(
        &self,
        stage: &str,
        add: impl Fn(&mut T, RowBlock) + Sync,
        merge: impl Fn(&mut T, T),
    ) -> Result<Vec<T>> {
        self.control.start(stage, self.members.iter().map(|member| member.dataset.game_count()).sum());
        let mut parts = Vec::new();
        for member in &self.members {
            parts.extend(member.dataset.parts().iter().map(|part| (member, part)));
        }
        let mut totals: Vec<T> = self.turns.iter().map(|_| T::default()).collect();
        for wave in parts.chunks(rayon::current_num_threads().min(MAX_READERS)) {
            let scanned: Vec<_> =
                wave.par_iter().map(|(member, part)| self.scan_part(member, part, &add)).collect();
            for part_totals in scanned {
                for (total, part_total) in totals.iter_mut().zip(part_totals?) {
                    merge(total, part_total);
                }
            }
        }
        Ok(totals)
    }

    fn scan_part<T: Default>(
        &self,
        member: &Member,
        part: &Part,
        add: &impl Fn(&mut T, RowBlock),
    ) -> Result<Vec<T>> {
        let mut totals: Vec<T> = self.turns.iter().map(|_| T::default()).collect();
        let mut waiting = vec![Pool::default(); self.turns.len()];
        let mut add_row = |turn_index: usize, is_test: bool, row: Observation| {
            let rows = waiting[turn_index].side(is_test);
            rows.push(row);
            if rows.len() == BLOCK_ROWS {
                add(&mut totals[turn_index], RowBlock { turn_index, is_test, rows });
                rows.clear();
            }
        };
        let add_samples = |samples: &[Sample]| {
            let games = samples.chunk_by(|a, b| a.game == b.game);
            for game in games.take_while(|_| !self.control.is_cancelled()) {
                self.for_each_row(member, game, &mut add_row);
            }
        };
        let exact = self.options.target == Target::ExactScore;
        member.dataset.visit_samples(
            part,
            Sampling { every: self.options.every, exact },
            self.control,
            add_samples,
        )?;
        self.control.stop_if_cancelled()?;

        for (turn_index, (total, left)) in totals.iter_mut().zip(&waiting).enumerate() {
            add(total, RowBlock { turn_index, is_test: false, rows: &left.train });
            add(total, RowBlock { turn_index, is_test: true, rows: &left.test });
        }
        self.control.advance(part.games.rows);
        Ok(totals)
    }

    /// Visits one game's samples as rows, each after its turn's index and whether it is a test row.
    fn for_each_row(
        &self,
        member: &Member,
        samples: &[Sample],
        mut visit: impl FnMut(usize, bool, Observation),
    ) {
        let options = self.options;
        let game = samples[0].game;
        let pairing = member.game_pairings[(game % member.game_pairings.len() as u64) as usize];
        let of_game = Assignment::new(member.dataset.run().seed(), game, options.test_fraction);
        for sample in samples {
            if !sample.turn.is_multiple_of(options.every) || sample.turn < self.turns[0] {
                continue;
            }
            let Some(label) = options.target.label(sample) else { continue };
            let mut row = Observation {
                discs: DiscColumns { black: sample.black_board, white: sample.white_board },
                to_move: sample.to_move,
                label,
                // Each turn draws other games, so that turns which share weights see more of them.
                rank: hash(Purpose::Subsample, options.seed, of_game.hash ^ u64::from(sample.turn)) as u16,
                pairing,
                ..Observation::default()
            };
            let assignment = match options.split {
                SplitBy::Game => of_game,
                // One seed for all the datasets, or a position in two could be on both sides.
                SplitBy::Position => {
                    Assignment::new(self.runs[0].seed(), row.position_key(), options.test_fraction)
                }
            };
            row.validation = within(assignment.hash, VALIDATION_SHARE);
            let turn_index = usize::from((sample.turn - self.turns[0]) / options.every);
            visit(turn_index, assignment.is_test, row);
        }
    }
}

/// Counting a game twice would make every interval too narrow.
fn refuse_repeats(datasets: &[Dataset]) -> Result<()> {
    for (index, dataset) in datasets.iter().enumerate() {
        for earlier in &datasets[..index] {
            if let Some(game) = dataset.run().shared_games(earlier.run()).next() {
                let earlier = earlier.path().display();
                let advice = "leave one out, or generate it with another --seed";
                let cause = format!("repeats games of {earlier}, from game {game}; {advice}");
                return Err(Error::file(dataset.path(), cause));
            }
        }
    }
    Ok(())
}
