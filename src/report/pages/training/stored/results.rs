//! The figures in `report.json`.

use serde::{Deserialize, Serialize};

use crate::data::generate::PairingSummary;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::clusters::ErrorGroup;
use crate::learn::stats::distinct::DistinctCount;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::measure::Measure;
use crate::learn::train::results::{ModelOutcome, Results, TurnResults};

#[derive(Serialize, Deserialize)]
pub struct ResultsV3 {
    games: u64,
    /// Each in its own frozen form.
    pairings: Vec<PairingSummary>,
    turns: Vec<TurnV2>,
    distinct_games: Option<u64>,
    #[serde(default)]
    distinct_games_is_estimate: bool,
}

impl ResultsV3 {
    pub fn of(results: &Results) -> Self {
        let turns = results.turns.iter().map(TurnV2::of).collect();
        Self {
            games: results.games,
            pairings: results.pairings.clone(),
            turns,
            distinct_games: results.distinct_games.map(|distinct| distinct.count),
            distinct_games_is_estimate: results.distinct_games.is_some_and(|distinct| !distinct.is_exact),
        }
    }

    /// `models` are those of the run.
    pub fn restore(self, models: &[ModelSpec]) -> Option<Results> {
        let turns = self.turns.into_iter().map(|turn| turn.restore(models)).collect::<Option<_>>()?;
        Some(Results {
            games: self.games,
            pairings: self.pairings,
            turns,
            distinct_games: self
                .distinct_games
                .map(|count| DistinctCount { count, is_exact: !self.distinct_games_is_estimate }),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct TurnV2 {
    /// Of a range, the last.
    turn: u8,
    first_turn: Option<u8>,
    baseline: OutcomeV2,
    repeats: Option<f64>,
    outcomes: Vec<OutcomeV2>,
}

impl TurnV2 {
    fn of(turn: &TurnResults) -> Self {
        Self {
            turn: turn.turns.last,
            first_turn: Some(turn.turns.first),
            baseline: OutcomeV2::of(&turn.baseline),
            repeats: turn.repeats,
            outcomes: turn.outcomes.iter().map(OutcomeV2::of).collect(),
        }
    }

    fn restore(self, models: &[ModelSpec]) -> Option<TurnResults> {
        Some(TurnResults {
            turns: format!("{}-{}", self.first_turn.unwrap_or(self.turn), self.turn)
                .parse::<TurnRange>()
                .ok()?,
            baseline: self.baseline.restore(&[ModelKind::Mean.into()])?,
            repeats: self.repeats,
            answers: Default::default(),
            outcomes: self
                .outcomes
                .into_iter()
                .map(|outcome| outcome.restore(models))
                .collect::<Option<_>>()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct OutcomeV2 {
    /// Its name.
    model: String,
    train: MeasureV2,
    test: MeasureV2,
    unseen: MeasureV2,
    penalty: Option<f64>,
    note: Option<String>,
    /// Each group's `ROWS:ERRORS`, with spaces between. A list would take a line for each number.
    #[serde(default)]
    test_groups: String,
    /// Since version 3.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    unfinished_groups: String,
}

impl OutcomeV2 {
    fn of(outcome: &ModelOutcome) -> Self {
        Self {
            model: outcome.model.to_string(),
            train: MeasureV2::of(&outcome.train),
            test: MeasureV2::of(&outcome.test),
            unseen: MeasureV2::of(&outcome.unseen),
            penalty: outcome.penalty,
            note: outcome.note.clone(),
            test_groups: groups_text(&outcome.test_groups),
            unfinished_groups: groups_text(&outcome.unfinished_groups),
        }
    }

    fn restore(self, models: &[ModelSpec]) -> Option<ModelOutcome> {
        Some(ModelOutcome {
            model: models.iter().find(|model| model.name() == self.model)?.clone(),
            train: self.train.restore(),
            test: self.test.restore(),
            unseen: self.unseen.restore(),
            test_groups: self.test_groups.split_whitespace().map(parse_group).collect::<Option<_>>()?,
            unfinished_groups: self
                .unfinished_groups
                .split_whitespace()
                .map(parse_group)
                .collect::<Option<_>>()?,
            penalty: self.penalty,
            note: self.note,
            detail: Default::default(),
        })
    }
}

fn groups_text(groups: &[ErrorGroup]) -> String {
    groups.iter().map(|group| format!("{}:{:.4}", group.rows, group.errors)).collect::<Vec<_>>().join(" ")
}

fn parse_group(text: &str) -> Option<ErrorGroup> {
    let (rows, errors) = text.split_once(':')?;
    let errors = errors.parse().ok().filter(|errors: &f64| errors.is_finite())?;
    Some(ErrorGroup { rows: rows.parse().ok()?, errors })
}

#[derive(Serialize, Deserialize)]
struct MeasureV2 {
    rows: u64,
    /// As many as the rows, if it is absent.
    games: Option<u64>,
    score: Option<f64>,
    mae: Option<EstimateV1>,
    gain: Option<EstimateV1>,
    log_loss: Option<f64>,
}

impl MeasureV2 {
    fn of(measure: &Measure) -> Self {
        Self {
            rows: measure.rows,
            games: Some(measure.games),
            score: measure.score,
            mae: measure.mae.map(EstimateV1::of),
            gain: measure.gain.map(EstimateV1::of),
            log_loss: measure.log_loss,
        }
    }

    fn restore(self) -> Measure {
        Measure {
            rows: self.rows,
            games: self.games.unwrap_or(self.rows),
            score: self.score,
            mae: self.mae.map(EstimateV1::restore),
            gain: self.gain.map(EstimateV1::restore),
            log_loss: self.log_loss,
            ..Measure::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
struct EstimateV1 {
    value: f64,
    margin: Option<f64>,
}

impl EstimateV1 {
    fn of(estimate: Estimate) -> Self {
        Self { value: estimate.value, margin: estimate.margin }
    }

    fn restore(self) -> Estimate {
        Estimate { value: self.value, margin: self.margin }
    }
}
