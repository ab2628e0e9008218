//! A training run as `report.json` holds it. These structs are frozen: a change needs a new version.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::TrainingReport;
use crate::data::dataset::Run;
use crate::data::generate::PairingSummary;
use crate::learn::options::{Alpha, Experiment, TrainingOptions};
use crate::learn::results::{Estimate, Measure, ModelOutcome, Results, TurnResults};
use crate::report::index::IndexContent;

impl IndexContent for TrainingReport {
    fn encode(&self) -> impl Serialize {
        TrainingV1 { experiment: ExperimentV1::of(&self.experiment), results: ResultsV1::of(&self.results) }
    }

    fn decode(_version: u64, content: &Value) -> Option<Self> {
        let stored = TrainingV1::deserialize(content).ok()?;
        Some(Self { experiment: stored.experiment.restore()?, results: stored.results.restore()? })
    }
}

#[derive(Serialize, Deserialize)]
struct TrainingV1 {
    experiment: ExperimentV1,
    results: ResultsV1,
}

#[derive(Serialize, Deserialize)]
pub struct ExperimentV1 {
    /// Each as in its dataset's manifest.
    datasets: Vec<Run>,
    options: OptionsV1,
}

impl ExperimentV1 {
    pub fn of(experiment: &Experiment) -> Self {
        Self { datasets: experiment.datasets.clone(), options: OptionsV1::of(&experiment.options) }
    }

    pub fn restore(self) -> Option<Experiment> {
        for run in &self.datasets {
            run.check().ok()?;
        }
        Some(Experiment { datasets: self.datasets, options: self.options.restore()? })
    }
}

#[derive(Serialize, Deserialize)]
struct OptionsV1 {
    models: Vec<String>,
    every: u8,
    test_fraction: f64,
    split: String,
    alpha: AlphaV1,
    /// `last_score` if it is absent.
    target: Option<String>,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum AlphaV1 {
    Auto,
    #[serde(untagged)]
    Fixed(f64),
}

impl OptionsV1 {
    fn of(options: &TrainingOptions) -> Self {
        Self {
            models: options.models.iter().map(ToString::to_string).collect(),
            every: options.every,
            test_fraction: options.test_fraction,
            split: options.split.to_string(),
            alpha: match options.alpha {
                Alpha::Auto => AlphaV1::Auto,
                Alpha::Fixed(alpha) => AlphaV1::Fixed(alpha),
            },
            target: Some(options.target.name().into()),
            seed: options.seed,
        }
    }

    fn restore(self) -> Option<TrainingOptions> {
        let options = TrainingOptions {
            models: self.models.iter().map(|name| name.parse().ok()).collect::<Option<_>>()?,
            every: self.every,
            test_fraction: self.test_fraction,
            split: self.split.parse().ok()?,
            alpha: match self.alpha {
                AlphaV1::Auto => Alpha::Auto,
                AlphaV1::Fixed(alpha) => Alpha::Fixed(alpha),
            },
            target: self.target.as_deref().unwrap_or("last_score").parse().ok()?,
            seed: self.seed,
        };
        options.check().is_ok().then_some(options)
    }
}

#[derive(Serialize, Deserialize)]
struct ResultsV1 {
    games: u64,
    /// Its serialised form is public, and so frozen too.
    pairings: Vec<PairingSummary>,
    turns: Vec<TurnV1>,
}

impl ResultsV1 {
    fn of(results: &Results) -> Self {
        let turns = results.turns.iter().map(TurnV1::of).collect();
        Self { games: results.games, pairings: results.pairings.clone(), turns }
    }

    fn restore(self) -> Option<Results> {
        let turns = self.turns.into_iter().map(TurnV1::restore).collect::<Option<_>>()?;
        Some(Results { games: self.games, pairings: self.pairings, turns })
    }
}

#[derive(Serialize, Deserialize)]
struct TurnV1 {
    turn: u8,
    baseline: OutcomeV1,
    repeats: Option<f64>,
    outcomes: Vec<OutcomeV1>,
}

impl TurnV1 {
    fn of(turn: &TurnResults) -> Self {
        Self {
            turn: turn.turn,
            baseline: OutcomeV1::of(&turn.baseline),
            repeats: turn.repeats,
            outcomes: turn.outcomes.iter().map(OutcomeV1::of).collect(),
        }
    }

    fn restore(self) -> Option<TurnResults> {
        Some(TurnResults {
            turn: self.turn,
            baseline: self.baseline.restore()?,
            repeats: self.repeats,
            outcomes: self.outcomes.into_iter().map(OutcomeV1::restore).collect::<Option<_>>()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct OutcomeV1 {
    model: String,
    train: MeasureV1,
    test: MeasureV1,
    unseen: MeasureV1,
    penalty: Option<f64>,
    note: Option<String>,
}

impl OutcomeV1 {
    fn of(outcome: &ModelOutcome) -> Self {
        Self {
            model: outcome.model.to_string(),
            train: MeasureV1::of(&outcome.train),
            test: MeasureV1::of(&outcome.test),
            unseen: MeasureV1::of(&outcome.unseen),
            penalty: outcome.penalty,
            note: outcome.note.clone(),
        }
    }

    fn restore(self) -> Option<ModelOutcome> {
        Some(ModelOutcome {
            model: self.model.parse().ok()?,
            train: self.train.restore(),
            test: self.test.restore(),
            unseen: self.unseen.restore(),
            penalty: self.penalty,
            note: self.note,
            detail: Default::default(),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct MeasureV1 {
    rows: u64,
    score: Option<f64>,
    mae: Option<EstimateV1>,
    gain: Option<EstimateV1>,
    log_loss: Option<f64>,
}

impl MeasureV1 {
    fn of(measure: &Measure) -> Self {
        Self {
            rows: measure.rows,
            score: measure.score,
            mae: measure.mae.map(EstimateV1::of),
            gain: measure.gain.map(EstimateV1::of),
            log_loss: measure.log_loss,
        }
    }

    fn restore(self) -> Measure {
        Measure {
            rows: self.rows,
            score: self.score,
            mae: self.mae.map(EstimateV1::restore),
            gain: self.gain.map(EstimateV1::restore),
            log_loss: self.log_loss,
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
