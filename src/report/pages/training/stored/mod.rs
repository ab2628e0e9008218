//! A training run as `report.json` holds it. These structs are frozen: a change needs a new version.
//!
//! Each version only added fields, with defaults that read the ones before.

mod results;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::results::ResultsV3;
use super::TrainingReport;
use crate::data::split::{DEFAULT_TEST_FRACTION, SplitRule};
use crate::data::store::Run;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::TrainingOptions;
use crate::learn::spec::turns::TurnRange;
use crate::learn::train::stored::AlphaV1;
use crate::report::draw::index::IndexContent;

impl IndexContent for TrainingReport {
    fn encode(&self) -> impl Serialize {
        TrainingV3 { experiment: ExperimentV2::of(&self.experiment), results: ResultsV3::of(&self.results) }
    }

    fn decode(_version: u64, content: &Value) -> Option<Self> {
        let stored = TrainingV3::deserialize(content).ok()?;
        let experiment = stored.experiment.restore()?;
        let results = stored.results.restore(&experiment.options.models)?;
        Some(Self { experiment, results })
    }
}

#[derive(Serialize, Deserialize)]
struct TrainingV3 {
    experiment: ExperimentV2,
    results: ResultsV3,
}

#[derive(Serialize, Deserialize)]
pub struct ExperimentV2 {
    /// Each as in its dataset's manifest.
    datasets: Vec<Run>,
    options: OptionsV2,
}

impl ExperimentV2 {
    pub fn of(experiment: &Experiment) -> Self {
        Self { datasets: experiment.datasets.clone(), options: OptionsV2::of(&experiment.options) }
    }

    pub fn restore(self) -> Option<Experiment> {
        for run in &self.datasets {
            run.check().ok()?;
        }
        Some(Experiment { datasets: self.datasets, options: self.options.restore()? })
    }
}

#[derive(Serialize, Deserialize)]
struct OptionsV2 {
    /// As they were typed.
    models: Vec<String>,
    every: u8,
    /// With folds, that of one fold.
    test_fraction: f64,
    split: String,
    alpha: AlphaV1,
    /// `last_score` if it is absent.
    target: Option<String>,
    seed: u64,
    /// As `--turns` takes them.
    turns: Option<String>,
    #[serde(default)]
    skip_opening: bool,
    folds: Option<u8>,
    split_seed: Option<u64>,
    #[serde(default)]
    predictions: Vec<PredictionsV2>,
}

#[derive(Serialize, Deserialize)]
struct PredictionsV2 {
    name: String,
    content_hash: String,
}

impl PredictionsV2 {
    fn of(model: &ModelSpec) -> Self {
        Self { name: model.name().into(), content_hash: model.text().into() }
    }
}

impl OptionsV2 {
    fn of(options: &TrainingOptions) -> Self {
        Self {
            models: options.fitted_models().map(|model| model.text().to_owned()).collect(),
            every: options.every,
            test_fraction: options.split.test_share(),
            split: options.split.by.to_string(),
            alpha: AlphaV1::of(options.alpha),
            target: Some(options.target.name().into()),
            seed: options.seed,
            turns: (!options.turns.is_empty()).then(|| TurnRange::list_text(&options.turns)),
            skip_opening: options.skip_opening,
            folds: options.split.folds,
            split_seed: options.split.seed,
            predictions: options.own_models().map(PredictionsV2::of).collect(),
        }
    }

    fn restore(self) -> Option<TrainingOptions> {
        let fitted = self.models.iter().map(|text| text.parse());
        let own =
            self.predictions.into_iter().map(|stored| ModelSpec::own(&stored.name, stored.content_hash));
        let options = TrainingOptions {
            models: fitted.chain(own).collect::<Result<_, _>>().and_then(ModelSpec::ordered).ok()?,
            every: self.every,
            split: SplitRule {
                by: self.split.parse().ok()?,
                test_fraction: self.folds.map_or(self.test_fraction, |_| DEFAULT_TEST_FRACTION),
                folds: self.folds,
                seed: self.split_seed,
            },
            alpha: self.alpha.restore(),
            target: self.target.as_deref().unwrap_or("last_score").parse().ok()?,
            seed: self.seed,
            turns: TurnRange::ordered(
                self.turns
                    .iter()
                    .flat_map(|list| list.split(','))
                    .map(|range| range.parse().ok())
                    .collect::<Option<_>>()?,
            )
            .ok()?,
            skip_opening: self.skip_opening,
        };
        options.check().is_ok().then_some(options)
    }
}
