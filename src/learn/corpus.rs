//! The rows of some datasets, by turn and by side of the split, read as a stream.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::options::{Options, SplitBy, Target};
use super::row::{Row, subsample};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, hash, within};
use crate::base::simd::Simd;
use crate::data::dataset::{Dataset, Part, Run, is_test_game};
use crate::data::generate::PairingSummary;
use crate::data::record::Sample;
use crate::play::eval::discs::Discs;
use crate::play::player::Pairing;

/// The share of training games that choose a penalty.
pub const VALIDATION_SHARE: f64 = 0.15;

/// Rows are handed on in blocks of this many.
const BLOCK: usize = 4096;

/// Bounds the memory of a scan on a large machine.
const MAX_READERS: usize = 8;

pub struct Corpus<'a> {
    pub options: &'a Options,
    pub simd: Simd,
    pub control: &'a Control,
    pub turns: Vec<u8>,
    /// In all the datasets, or in the whole run where they are only a share of it.
    pub games: u64,
    /// What the datasets are.
    pub runs: Vec<&'a Run>,
    /// The distinct pairings of all the datasets, which [`Row::pairing`] indexes. An imported one
    /// has no players that could play again.
    pub pairings: Vec<Option<Pairing<'a>>>,
    pub summaries: Vec<PairingSummary>,
    /// Each dataset, with the index of each game's pairing, to be read in a cycle.
    datasets: Vec<(&'a Dataset, Vec<u16>)>,
}

/// One turn's rows in memory: all of them, or a seeded subsample.
#[derive(Default, Serialize, Deserialize)]
pub struct Pool {
    pub train: Vec<Row>,
    pub test: Vec<Row>,
}

impl Pool {
    /// Takes the rows that could be among the `cap` lowest of `games` games.
    pub fn add(&mut self, rows: &[Row], test: bool, cap: usize, games: u64) {
        let limit = (cap as u64 * 0x1_0000).div_ceil(games.max(1));
        (if test { &mut self.test } else { &mut self.train })
            .extend(rows.iter().filter(|row| u64::from(row.rank) < limit));
    }

    pub fn merge(&mut self, other: Self) {
        self.train.extend(other.train);
        self.test.extend(other.test);
    }

    /// Drops the few rows that chance put over `cap`.
    pub fn trim(&mut self, cap: usize) {
        let total = self.train.len() + self.test.len();
        for rows in [&mut self.train, &mut self.test].into_iter().filter(|_| total > cap) {
            *rows = subsample(rows, rows.len() * cap / total).into_owned();
        }
    }
}

impl<'a> Corpus<'a> {
    /// Checks every file of the datasets.
    pub fn open(
        datasets: &'a [Dataset],
        options: &'a Options,
        simd: Simd,
        control: &'a Control,
    ) -> Result<Self> {
        refuse_repeats(datasets)?;
        let unsolved = datasets.iter().find(|dataset| dataset.run().exact_empties().is_none());
        if let Some(dataset) = unsolved.filter(|_| options.target == Target::ExactScore) {
            return Err(Error::file(dataset.path(), "has no exact_score; generate it with --exact-empties"));
        }
        let mut corpus =
            Self::without_data(datasets.iter().map(Dataset::run).collect(), options, simd, control)?;
        for dataset in datasets {
            let (summary, of_games) = dataset.pairings()?;
            let indexes = corpus.add_pairings(dataset.run(), summary.pairings)?;
            corpus
                .datasets
                .push((dataset, of_games.into_iter().map(|own| indexes[usize::from(own)]).collect()));
        }
        Ok(corpus)
    }

    /// A corpus that cannot be scanned, for fitting to what was gathered elsewhere.
    pub fn without_data(
        runs: Vec<&'a Run>,
        options: &'a Options,
        simd: Simd,
        control: &'a Control,
    ) -> Result<Self> {
        let (games, turns) = (runs.iter().map(|run| run.game_count()).sum(), options.turns(&runs)?);
        Ok(Self {
            options,
            simd,
            control,
            turns,
            games,
            runs,
            pairings: Vec::new(),
            summaries: Vec::new(),
            datasets: Vec::new(),
        })
    }

    /// Gives the index that each of a run's pairings has here.
    pub fn add_pairings(&mut self, run: &'a Run, summaries: Vec<PairingSummary>) -> Result<Vec<u16>> {
        let pairing = |game| run.settings().map(|settings| settings.pairing(game));
        (0..).zip(summaries).map(|(game, summary)| self.add_pairing(pairing(game), summary)).collect()
    }

    fn add_pairing(&mut self, pairing: Option<Pairing<'a>>, summary: PairingSummary) -> Result<u16> {
        let is_same = |(known, named): (&Option<Pairing>, &PairingSummary)| {
            *known == pairing && (&named.black, &named.white) == (&summary.black, &summary.white)
        };
        let known = self.pairings.iter().zip(&self.summaries).position(is_same);
        match known {
            Some(index) => self.summaries[index].merge(&summary),
            None => {
                self.pairings.push(pairing);
                self.summaries.push(summary);
            }
        }
        known
            .unwrap_or(self.pairings.len() - 1)
            .try_into()
            .map_err(|_| Error::Failed("the datasets have more than 65536 pairings".into()))
    }

    /// Folds every row into one value for each turn. `add` is given the turn's index, a block of
    /// its rows, and whether they are test rows. Parts are read in parallel and merged in order, so
    /// the result does not depend on the threads.
    pub fn scan<T: Default + Send>(
        &self,
        stage: &str,
        add: impl Fn(&mut T, usize, &[Row], bool) + Sync,
        merge: impl Fn(&mut T, T),
    ) -> Result<Vec<T>> {
        self.control.start(stage, self.datasets.iter().map(|(dataset, _)| dataset.game_count()).sum());
        let sources =
            self.datasets.iter().flat_map(|source| source.0.parts().iter().map(move |part| (source, part)));
        let sources: Vec<_> = sources.collect();
        let mut totals: Vec<T> = self.turns.iter().map(|_| T::default()).collect();
        for wave in sources.chunks(rayon::current_num_threads().min(MAX_READERS)) {
            let scanned = wave
                .par_iter()
                .map(|((dataset, pairings), part)| self.scan_part(dataset, pairings, part, &add));
            for part in scanned.collect::<Vec<_>>() {
                totals.iter_mut().zip(part?).for_each(|(total, turn)| merge(total, turn));
            }
        }
        Ok(totals)
    }

    fn scan_part<T: Default>(
        &self,
        dataset: &Dataset,
        pairings: &[u16],
        part: &Part,
        add: &impl Fn(&mut T, usize, &[Row], bool),
    ) -> Result<Vec<T>> {
        let mut totals: Vec<T> = self.turns.iter().map(|_| T::default()).collect();
        let mut blocks = vec![[Vec::new(), Vec::new()]; self.turns.len()];
        dataset.read_samples(
            part,
            (self.options.every, self.options.target == Target::ExactScore),
            self.simd,
            |samples| {
                for game in samples.chunk_by(|a, b| a.game == b.game) {
                    self.for_each_row(dataset, pairings, game, |turn, row, test| {
                        let block = &mut blocks[turn][usize::from(test)];
                        block.push(row);
                        if block.len() == BLOCK {
                            add(&mut totals[turn], turn, block, test);
                            block.clear();
                        }
                    });
                }
            },
        )?;
        for (turn, [train, test]) in blocks.iter().enumerate() {
            add(&mut totals[turn], turn, train, false);
            add(&mut totals[turn], turn, test, true);
        }
        self.control.advance(part.games.rows);
        Ok(totals)
    }

    /// Visits one game's samples as rows, each with its turn's index and whether it is a test row.
    fn for_each_row(
        &self,
        dataset: &Dataset,
        pairings: &[u16],
        samples: &[Sample],
        mut visit: impl FnMut(usize, Row, bool),
    ) {
        let (game, seed, options) = (samples[0].game, dataset.run().seed(), self.options);
        let pairing = pairings[(game % pairings.len() as u64) as usize];
        let by_game =
            (is_test_game(seed, game, options.test_fraction), hash(Purpose::Validation, seed, game));
        for sample in samples
            .iter()
            .filter(|sample| sample.turn.is_multiple_of(options.every) && sample.turn >= self.turns[0])
        {
            let label = if options.target == Target::ExactScore {
                sample.exact_score
            } else {
                Some(sample.last_score)
            };
            let Some(last_score) = label else { continue };
            let mut row = Row {
                discs: Discs { black: sample.black_board, white: sample.white_board },
                to_move: sample.to_move,
                last_score,
                // Each turn draws other games, so that turns which share weights see more of them.
                rank: hash(Purpose::Subsample, options.seed, by_game.1 ^ u64::from(sample.turn)) as u16,
                pairing,
                ..Row::default()
            };
            let (test, validation) = match options.split {
                SplitBy::Game => by_game,
                SplitBy::Position => {
                    // One seed for all the datasets, or a position in two could be on both sides.
                    let (seed, key) = (self.runs[0].seed(), row.position_key());
                    (is_test_game(seed, key, options.test_fraction), hash(Purpose::Validation, seed, key))
                }
            };
            row.validation = within(validation, VALIDATION_SHARE);
            visit(usize::from((sample.turn - self.turns[0]) / options.every), row, test);
        }
    }
}

/// Counting a game twice would make every interval too narrow.
fn refuse_repeats(datasets: &[Dataset]) -> Result<()> {
    for (at, dataset) in datasets.iter().enumerate() {
        for earlier in &datasets[..at] {
            if let Some(game) = dataset.run().shared_games(earlier.run()).next() {
                let cause = format!(
                    "repeats games of {}, from game {game}; leave one out, or generate it with another --seed",
                    earlier.path().display()
                );
                return Err(Error::file(dataset.path(), cause));
            }
        }
    }
    Ok(())
}
