//! The errors that are compared.

use super::difference::margin_of_mean;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::clusters::ErrorGroup;
use crate::learn::stats::estimate::Estimate;
use crate::learn::train::results::{ModelOutcome, Results, TurnResults};
use crate::rules::othello::MAX_TURNS;

/// The turns that an error was measured at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SampledTurns {
    pub range: TurnRange,
    /// Only its multiples count.
    every: u8,
}

impl SampledTurns {
    pub fn new(range: TurnRange, every: u8) -> Self {
        Self { range, every: if range.is_single() { 1 } else { every } }
    }

    pub fn turns(self) -> impl Iterator<Item = u8> {
        self.range.sampled(self.every)
    }

    /// Whether some of its boards are full.
    pub fn has_last_turn(self) -> bool {
        self.turns().any(|turn| usize::from(turn) == MAX_TURNS)
    }
}

/// The test error of one report's model at some turns.
#[derive(Clone, Debug)]
pub struct TestError {
    /// An index among the reports.
    pub report: usize,
    pub model: ModelSpec,
    pub turns: SampledTurns,
    pub rows: u64,
    /// Those that the rows are from.
    pub games: u64,
    /// `None` for `floor`.
    pub training_games: Option<u64>,
    pub is_cross_validated: bool,
    pub mae: Estimate,
    /// Empty if the report kept none.
    pub groups: Vec<ErrorGroup>,
    /// Of the rows whose game is not over. Empty if that is all or none, or the report did not keep them.
    pub unfinished_groups: Vec<ErrorGroup>,
}

impl TestError {
    /// Any model can read a finished board. `None` if there are no others, or they cannot be told apart.
    pub fn without_finished_boards(&self) -> Option<Self> {
        let groups = self.unfinished_groups.clone();
        let rows: u64 = groups.iter().map(|group| group.rows).sum();
        if rows == 0 {
            return (!self.turns.has_last_turn()).then(|| self.clone());
        }
        let value = groups.iter().map(|group| group.errors).sum::<f64>() / rows as f64;
        let mae = Estimate { value, margin: margin_of_mean(&groups) };
        Some(Self { rows, games: self.games.min(rows), mae, groups, ..self.clone() })
    }
}

/// The test errors that a report measured for itself.
pub fn as_reported(report: usize, experiment: &Experiment, results: &Results) -> Vec<TestError> {
    let mut errors = Vec::new();
    for turn in &results.turns {
        for outcome in &turn.outcomes {
            let Some(mae) = outcome.test.mae else { continue };
            errors.push(TestError {
                report,
                model: outcome.model.clone(),
                turns: SampledTurns::new(turn.turns, experiment.options.every),
                rows: outcome.test.rows,
                games: outcome.test.games,
                training_games: training_games(outcome, turn),
                is_cross_validated: experiment.options.split.folds.is_some()
                    && outcome.model.kind.is_fitted(),
                mae,
                groups: outcome.test_groups.clone(),
                unfinished_groups: outcome.unfinished_groups.clone(),
            });
        }
    }
    errors
}

/// A user's own model is taken to have had all of the report's training games.
pub fn training_games(outcome: &ModelOutcome, turn: &TurnResults) -> Option<u64> {
    let known = if outcome.train.games > 0 { outcome } else { &turn.baseline };
    outcome.model.kind.is_fitted().then_some(known.train.games.max(1))
}
