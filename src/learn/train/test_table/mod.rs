//! Each test row with every model's prediction, and the figures that follow from that table.

mod answers;
mod file;

pub use self::answers::{Answers, FEWEST_SLICE_GAMES, Miss, PairedDifference, Slice, SliceBy};
use super::corpus::Corpus;
use crate::data::record::Texts;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::observation::Observation;

/// The test rows of one range of turns, fold after fold.
#[derive(Default)]
pub struct TestBlock {
    rows: Vec<Observation>,
    folds: Vec<u8>,
    /// For each of the table's models, a value for each row. It is not a number where that was not measured.
    predictions: Vec<Vec<f32>>,
    /// Filled when the block joins a table.
    games: Vec<GameFacts>,
}

#[derive(Clone, Copy)]
struct GameFacts {
    /// Among the table's names.
    players: [u32; 2],
    year: Option<u16>,
}

impl TestBlock {
    /// A model that was not measured may have no predictions.
    pub fn new(rows: Vec<Observation>, fold: u8, mut predictions: Vec<Vec<f32>>) -> Self {
        for column in &mut predictions {
            column.resize(rows.len(), f32::NAN);
        }
        Self { folds: vec![fold; rows.len()], rows, predictions, games: Vec::new() }
    }

    pub fn append(&mut self, later: Self) {
        self.rows.extend(later.rows);
        self.folds.extend(later.folds);
        for (ours, theirs) in self.predictions.iter_mut().zip(later.predictions) {
            ours.extend(theirs);
        }
    }

    /// `None` if the model was not measured on the row.
    fn absolute_error(&self, model: usize, row: usize) -> Option<f64> {
        let error = f64::from(self.predictions[model][row]) - f64::from(self.rows[row].label);
        (!error.is_nan()).then(|| error.abs())
    }
}

pub struct TestTable {
    /// Those that predict, the baseline among them.
    models: Vec<ModelSpec>,
    /// One for each range of turns.
    blocks: Vec<TestBlock>,
    names: Texts,
    has_several_datasets: bool,
    has_folds: bool,
}

impl TestTable {
    /// Each block has a column for each of `models`.
    pub fn new(corpus: &Corpus, models: Vec<ModelSpec>, mut blocks: Vec<TestBlock>) -> Self {
        let mut names = Texts::default();
        for block in &mut blocks {
            let facts = |row: &Observation| {
                let entry = corpus.entry_of(row);
                GameFacts { players: entry.players.map(|name| names.index_of(name)), year: entry.year }
            };
            block.games = block.rows.iter().map(facts).collect();
        }
        Self {
            models,
            blocks,
            names,
            has_several_datasets: corpus.runs.len() > 1,
            has_folds: corpus.options.split.folds.is_some(),
        }
    }
}

impl std::fmt::Debug for TestTable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "TestTable of {} rows", self.blocks.iter().map(|block| block.rows.len()).sum::<usize>())
    }
}
