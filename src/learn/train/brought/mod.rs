//! The predictions of a user's own model, which are measured as if it had been fitted here.

mod columns;

use rayon::prelude::*;

use self::columns::Origin;
pub use self::columns::PredictionColumns;
use super::corpus::{Corpus, RowBlock};
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::learn::fit::Forecast;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::observation::Observation;
use crate::rules::othello::MAX_TURNS;

/// The sums of errors hold no more than this, and no real prediction comes near it.
const LARGEST: f64 = 10_000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RowKey {
    game: u32,
    turn: u8,
}

impl RowKey {
    fn of(row: &Observation) -> Self {
        Self { game: row.game, turn: row.turn() }
    }

    fn parse(game: f64, turn: f64) -> Option<Self> {
        let key = Self { game: game as u32, turn: turn as u8 };
        let is_exact = f64::from(key.game) == game && f64::from(key.turn) == turn;
        (is_exact && usize::from(key.turn) <= MAX_TURNS).then_some(key)
    }
}

/// Some rows that are wrong in one way.
#[derive(Clone, Copy)]
struct Faults<T> {
    count: u64,
    first: Option<T>,
}

impl<T> Default for Faults<T> {
    fn default() -> Self {
        Self { count: 0, first: None }
    }
}

impl<T: Ord> Faults<T> {
    fn of(rows: impl Iterator<Item = T>) -> Self {
        let mut faults = Self::default();
        rows.for_each(|row| faults.merge(Self { count: 1, first: Some(row) }));
        faults
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.first = self.first.take().into_iter().chain(other.first).min();
    }

    /// "1 row has" or "3 rows have".
    fn subject(&self, noun: &str) -> String {
        if self.count == 1 { format!("1 {noun} has") } else { format!("{} {noun}s have", self.count) }
    }
}

pub struct PredictionTable {
    pub model: ModelSpec,
    origin: Origin,
    /// Sorted, each once.
    keys: Vec<RowKey>,
    predictions: Vec<f64>,
}

impl PredictionTable {
    /// Refuses rows that are repeated, or do not hold a game, a turn and a finite number.
    pub fn new(name: &str, columns: PredictionColumns) -> Result<Self> {
        let PredictionColumns { games, turns, predictions, origin } = columns;
        if games.len() != turns.len() || games.len() != predictions.len() {
            return Err(origin.fault(name, None, "game, turn and prediction differ in length"));
        }
        let refuse = |faults: Faults<usize>, fault: &str| {
            let Some(row) = faults.first else { return Ok(()) };
            let first = format!("the first is game {}, turn {}", games[row], turns[row]);
            Err(origin.fault(name, Some(row), format_args!("{} {fault}; {first}", faults.subject("row"))))
        };
        let rows_where =
            |is_wrong: &dyn Fn(usize) -> bool| Faults::of((0..games.len()).filter(|&row| is_wrong(row)));
        let key = |row: usize| RowKey::parse(games[row], turns[row]);
        refuse(rows_where(&|row| key(row).is_none()), "no game's number, or no turn from 0 to 60")?;
        refuse(rows_where(&|row| !predictions[row].is_finite()), "a prediction that is not a finite number")?;
        refuse(
            rows_where(&|row| predictions[row].abs() > LARGEST),
            &format!("a prediction beyond ±{LARGEST}"),
        )?;

        let mut sorted: Vec<(RowKey, usize)> =
            (0..games.len()).filter_map(|row| Some((key(row)?, row))).collect();
        sorted.par_sort_unstable();
        let repeats = sorted.array_windows().filter(|[a, b]| a.0 == b.0).map(|[_, repeat]| repeat.1);
        refuse(Faults::of(repeats), "repeated the game and turn of an earlier row")?;

        let (keys, predictions): (Vec<RowKey>, Vec<f64>) =
            sorted.into_iter().map(|(key, row)| (key, predictions[row])).unzip();
        let model = ModelSpec::brought(name, content_hash(&keys, &predictions))?;
        Ok(Self { model, origin, keys, predictions })
    }

    fn get(&self, row: &Observation) -> Option<f64> {
        self.keys.binary_search(&RowKey::of(row)).ok().map(|index| self.predictions[index])
    }

    /// `None` unless it has every one of the rows.
    pub fn forecasts(&self, rows: &[Observation]) -> Option<Vec<Forecast>> {
        rows.par_iter().map(|row| Some(Forecast { predicted: self.get(row)?, actual: row.label })).collect()
    }

    /// Refuses a table that lacks a test row of any fold.
    pub fn check_covers(&self, corpus: &Corpus) -> Result<()> {
        check_games_are_distinct(corpus)?;
        let add = |missing: &mut Faults<RowKey>, block: RowBlock| {
            if block.is_test || corpus.options.folds.is_some() {
                missing.merge(Faults::of(
                    block.rows.iter().filter(|row| self.get(row).is_none()).map(RowKey::of),
                ));
            }
        };
        let mut missing = Faults::default();
        for of_turns in corpus.scan("Checking predictions", add, Faults::merge)? {
            missing.merge(of_turns);
        }
        let Some(RowKey { game, turn }) = missing.first else { return Ok(()) };
        let subject = missing.subject("test row");
        let cause = format!("{subject} no prediction; the first missing is game {game}, turn {turn}");
        Err(self.origin.fault(self.model.name(), None, cause))
    }
}

/// The same for the same predictions, in any order and any format.
fn content_hash(keys: &[RowKey], predictions: &[f64]) -> String {
    let mut bytes = Vec::new();
    for (key, prediction) in keys.iter().zip(predictions) {
        bytes.extend(key.game.to_le_bytes());
        bytes.push(key.turn);
        bytes.extend(prediction.to_le_bytes());
    }
    files::checksum(&bytes)
}

fn check_games_are_distinct(corpus: &Corpus) -> Result<()> {
    let mut ranges: Vec<_> = corpus.runs.iter().map(|run| run.game_range()).collect();
    ranges.sort_by_key(|games| games.start);
    let problem = if ranges.array_windows().any(|[earlier, later]| later.start < earlier.end) {
        "these datasets use the same numbers; give one dataset, or shards of one run"
    } else if ranges.iter().any(|games| games.end > 1 << u32::BITS) {
        "those must be under 2^32"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("predictions name games by their numbers, and {problem}")))
}
