//! The experiment of a file of sums or of errors, which is JSON within it.

use serde::{Deserialize, Serialize};

use crate::data::split::SplitRule;
use crate::data::store::Run;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::{Alpha, TrainingOptions};
use crate::learn::spec::turns::TurnRange;

/// Version 2 only added options, each with a default that reads version 1.
#[derive(Serialize, Deserialize)]
struct ExperimentV2 {
    /// The one whole run, as in its manifest.
    datasets: Vec<Run>,
    options: OptionsV2,
}

#[derive(Serialize, Deserialize)]
struct OptionsV2 {
    /// As they were typed.
    models: Vec<String>,
    every: u8,
    #[serde(default)]
    turns: Vec<String>,
    #[serde(default)]
    skip_opening: bool,
    test_fraction: f64,
    split: String,
    split_seed: Option<u64>,
    alpha: AlphaV1,
    /// `last_score` if it is absent.
    target: Option<String>,
    seed: u64,
}

/// Ridge's penalty: `"auto"`, or a number.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AlphaV1 {
    Auto,
    #[serde(untagged)]
    Fixed(f64),
}

impl AlphaV1 {
    pub fn of(alpha: Alpha) -> Self {
        alpha.value().map_or(Self::Auto, Self::Fixed)
    }

    pub fn restore(self) -> Alpha {
        match self {
            Self::Auto => Alpha::Auto,
            Self::Fixed(alpha) => Alpha::Fixed(alpha),
        }
    }
}

pub fn encode(experiment: &Experiment) -> String {
    let options = &experiment.options;
    let options = OptionsV2 {
        models: options.models.iter().map(|model| model.text().to_owned()).collect(),
        every: options.every,
        turns: options.turns.iter().map(TurnRange::to_string).collect(),
        skip_opening: options.skip_opening,
        test_fraction: options.split.test_fraction,
        split: options.split.by.to_string(),
        split_seed: options.split.seed,
        alpha: AlphaV1::of(options.alpha),
        target: Some(options.target.name().into()),
        seed: options.seed,
    };
    let stored = ExperimentV2 { datasets: experiment.datasets.clone(), options };
    serde_json::to_string(&stored).expect("our types have text keys")
}

pub fn decode(json: &str) -> Option<Experiment> {
    let ExperimentV2 { datasets, options: stored } = serde_json::from_str(json).ok()?;
    let options = TrainingOptions {
        models: stored.models.iter().map(|text| text.parse::<ModelSpec>().ok()).collect::<Option<_>>()?,
        every: stored.every,
        turns: stored.turns.iter().map(|text| text.parse().ok()).collect::<Option<_>>()?,
        skip_opening: stored.skip_opening,
        split: SplitRule {
            by: stored.split.parse().ok()?,
            test_fraction: stored.test_fraction,
            folds: None,
            seed: stored.split_seed,
        },
        alpha: stored.alpha.restore(),
        target: stored.target.as_deref().unwrap_or("last_score").parse().ok()?,
        seed: stored.seed,
    };
    let [run] = &datasets[..] else { return None };
    run.check().and(options.check()).ok()?;
    Some(Experiment { datasets, options })
}
