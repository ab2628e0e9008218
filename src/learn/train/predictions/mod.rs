//! The predictions of a user's own model, which are measured as if it had been fitted here.

mod columns;
mod faults;

use rayon::prelude::*;

use self::columns::Origin;
pub use self::columns::side_of;
pub use self::columns::{PredictionColumns, ROLES};
use self::faults::Faults;
use super::corpus::{Corpus, RowBlock};
use crate::base::error::{Error, Message, Result, message};
use crate::base::files;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::forecast::Forecast;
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

pub struct PredictionTable {
    pub model: ModelSpec,
    origin: Origin,
    /// Sorted, each once.
    keys: Vec<RowKey>,
    predictions: Vec<f64>,
    /// Whether each row says that it is a test row. Empty, as are the folds, if they do not say.
    are_tested: Vec<bool>,
    folds: Vec<u8>,
}

/// The rows of a corpus that a table lacks, or puts in another place.
#[derive(Default)]
struct Mismatches {
    sides: Faults<RowKey>,
    folds: Faults<RowKey>,
    missing: Faults<RowKey>,
}

impl Mismatches {
    fn merge(&mut self, other: Self) {
        self.sides.merge(other.sides);
        self.folds.merge(other.folds);
        self.missing.merge(other.missing);
    }
}

impl PredictionTable {
    /// Refuses rows that are repeated, or do not hold a game, a turn and a finite number.
    pub fn new(name: &str, columns: PredictionColumns) -> Result<Self> {
        let PredictionColumns { games, turns, predictions, sides, folds, origin } = columns;
        if games.len() != turns.len() || games.len() != predictions.len() {
            return Err(origin.fault(name, None, "game, turn and prediction differ in length"));
        }
        if [&sides, &folds].iter().any(|column| !column.is_empty() && column.len() != games.len()) {
            return Err(origin.fault(name, None, "only some of the rows have a split or a fold"));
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
        refuse(
            rows_where(&|row| sides.get(row).is_some_and(|side| side.is_nan())),
            "a split that is not train or test",
        )?;
        let is_no_fold = |&fold: &f64| f64::from(fold as u8) != fold;
        refuse(
            rows_where(&|row| folds.get(row).is_some_and(is_no_fold)),
            "a fold that is not a whole number from 0",
        )?;

        let mut sorted: Vec<(RowKey, usize)> =
            (0..games.len()).filter_map(|row| Some((key(row)?, row))).collect();
        sorted.par_sort_unstable();
        let repeats = sorted.array_windows().filter(|[a, b]| a.0 == b.0).map(|[_, repeat]| repeat.1);
        refuse(Faults::of(repeats), "repeated the game and turn of an earlier row")?;

        let are_tested = sorted.iter().filter_map(|&(_, row)| Some(*sides.get(row)? == 1.0)).collect();
        let folds = sorted.iter().filter_map(|&(_, row)| Some(*folds.get(row)? as u8)).collect();
        let (keys, predictions): (Vec<RowKey>, Vec<f64>) =
            sorted.into_iter().map(|(key, row)| (key, predictions[row])).unzip();
        let model = ModelSpec::own(name, content_hash(&keys, &predictions))?;
        Ok(Self { model, origin, keys, predictions, are_tested, folds })
    }

    fn get(&self, row: &Observation) -> Option<f64> {
        self.keys.binary_search(&RowKey::of(row)).ok().map(|index| self.predictions[index])
    }

    /// `None` unless it has every one of the rows.
    pub fn forecasts(&self, rows: &[Observation]) -> Option<Vec<Forecast>> {
        rows.par_iter().map(|row| Some(Forecast::new(self.get(row)?, row.label))).collect()
    }

    /// Refuses a table that was made for another split, or that lacks a test row of any fold.
    pub fn check(&self, corpus: &Corpus) -> Result<()> {
        check_games_are_distinct(corpus)?;
        self.check_split_columns(corpus)?;
        let add = |found: &mut Mismatches, block: RowBlock| {
            for row in block.rows {
                let key = RowKey::of(row);
                let fault = |is_wrong: bool| Faults::of(is_wrong.then_some(key).into_iter());
                let Ok(index) = self.keys.binary_search(&key) else {
                    found.missing.merge(fault(block.is_test || corpus.options.split.folds.is_some()));
                    continue;
                };
                found
                    .sides
                    .merge(fault(self.are_tested.get(index).is_some_and(|&said| said != block.is_test)));
                found.folds.merge(fault(
                    self.folds.get(index).is_some_and(|&said| Some(said) != corpus.fold_of(row)),
                ));
            }
        };
        let mut found = Mismatches::default();
        for of_turns in corpus.scan("Checking predictions", add, Mismatches::merge)? {
            found.merge(of_turns);
        }
        for (faults, noun, fault) in [
            (found.folds, "row", "another fold than in this run; the first"),
            (found.sides, "row", "another split than in this run; the first"),
            (found.missing, "test row", "no prediction; the first missing"),
        ] {
            if let Some(RowKey { game, turn }) = faults.first {
                let cause = format!("{} {fault} is game {game}, turn {turn}", faults.subject(noun));
                return Err(self.origin.fault(self.model.name(), None, cause));
            }
        }
        Ok(())
    }

    /// A model that was trained on one split has seen most of the test rows of another.
    fn check_split_columns(&self, corpus: &Corpus) -> Result<()> {
        let rule = corpus.options.split;
        let is_default = corpus.runs.iter().all(|run| rule.is_default_for(run.seed()));
        let problem: Message = match rule.folds {
            Some(_) if self.folds.is_empty() => message!(
                "{} needs the column fold, to show that each prediction was made without its own fold; \
                 export the rows {} fold",
                "folds",
                "with"
            ),
            None if !self.folds.is_empty() => message!("the column fold needs {}", "folds"),
            None if !is_default && self.are_tested.is_empty() => message!(
                "this is not the default split, so the column split must show that the model was trained on \
                 it; export the rows with the same split, and {} split",
                "with"
            ),
            _ => return Ok(()),
        };
        Err(self.origin.fault(self.model.name(), None, "").saying(problem))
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
