//! What to train.

use std::path::PathBuf;

use clap::Args;

use super::Predictions;
use crate::app::operations::defaults::with_defaults;
use crate::base::error::{Error, Result, Setting};
use crate::base::files::table::Columns;
use crate::data::split::{DEFAULT_TEST_FRACTION, SplitBy, SplitRule};
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::{Alpha, Target, TrainingOptions};
use crate::learn::spec::turns::TurnRange;
use crate::learn::train::predictions::ROLES;

/// What [`train`](super::train()) fits, to which games, and where its report goes.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct TrainRequest {
    /// The datasets' folders. Their games are pooled.
    pub data: Vec<PathBuf>,
    /// The report's folder.
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The models, each with any keys, such as `ridge` or `knn:k=25:task=regress`. An empty list means
    /// the default ones, which a later release may add to.
    #[arg(long, value_name = "LIST", value_delimiter = ',', help = models_help(), long_help = None)]
    pub models: Vec<String>,
    /// Also measure a model of your own, from a CSV or Parquet file of game, turn and prediction.
    #[arg(long, value_name = "NAME=FILE")]
    pub predictions: Vec<Predictions>,
    /// The columns of those files, where their names do not say, as in `prediction=y_hat`. The roles are
    /// game, turn, prediction, split and fold.
    #[arg(long, value_name = "ROLE=NAME,...")]
    pub columns: Option<Columns>,
    /// Sample the games after every this many turns, from 1 to 60. By default they are sampled as the first
    /// dataset is, or at every turn that is named.
    #[arg(long, value_name = "N")]
    pub every: Option<u8>,
    /// The turns to fit, such as `10,25` or `1-15,16-30`. A range is one fit. By default each sampled turn
    /// has its own.
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    pub turns: Vec<TurnRange>,
    /// Leave out the turns that were played at random or from a list of openings.
    #[arg(long)]
    pub skip_opening: bool,
    /// The share of the games that is held out for testing, above 0 and below 1.
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE")]
    pub test_fraction: f64,
    /// Cross-validate with this many folds, from 2 to 20, so that every game is tested once. The saved
    /// models are those of the first fold.
    #[arg(long, value_name = "K", conflicts_with = "test_fraction")]
    pub folds: Option<u8>,
    /// What stays whole on one side of the split: `game` or `position`.
    #[arg(long, value_name = "UNIT", default_value = "game")]
    pub split: SplitBy,
    /// The seed of the split, in place of each dataset's own.
    #[arg(long, value_name = "N")]
    pub split_seed: Option<u64>,
    /// Ridge's penalty, or `auto` to choose it on validation games.
    #[arg(long, default_value_t, value_name = "A", allow_negative_numbers = true)]
    pub alpha: Alpha,
    /// The column to predict: `last_score` or `exact_score`.
    #[arg(long, value_name = "COLUMN", default_value = "last_score")]
    pub target: Target,
    /// Also draw learning curves: the error against the number of training games.
    #[arg(long, visible_alias = "learning-curve")]
    pub curve: bool,
    /// Also write each chart as PNG.
    #[arg(long)]
    pub png: bool,
    /// The seed of the subsamples, the networks and the rollouts.
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Replace a report that is of another run, or was edited.
    #[arg(long)]
    pub force: bool,
}

impl TrainRequest {
    /// Fits the default models to these datasets, and writes no report.
    pub fn new(data: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { data: data.into_iter().map(Into::into).collect(), ..with_defaults(&[]) }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.data.is_empty() {
            return Err(Error::Invalid("there must be a dataset to train on".into()));
        }
        self.columns.iter().try_for_each(|columns| columns.check(&ROLES))?;
        // The predictions are not read yet, so their places stand for their hashes.
        let mut models = self.options(1)?.models;
        for (place, predictions) in self.predictions.iter().enumerate() {
            models.push(ModelSpec::own(&predictions.name, place.to_string())?);
        }
        ModelSpec::ordered(models)?;
        Ok(())
    }

    /// `stored_every` is the sampling interval of the first dataset.
    pub(crate) fn options(&self, stored_every: u8) -> Result<TrainingOptions> {
        let turns = TurnRange::ordered(self.turns.clone())?;
        let options = TrainingOptions {
            models: ModelSpec::parse_list(&self.models)
                .map_err(|cause| cause.about(Setting::new("models")))?,
            every: self.every.unwrap_or(TrainingOptions::default_every(&turns, stored_every)),
            turns,
            skip_opening: self.skip_opening,
            split: SplitRule {
                by: self.split,
                test_fraction: self.test_fraction,
                folds: self.folds,
                seed: self.split_seed,
            },
            alpha: self.alpha,
            target: self.target,
            seed: self.seed,
        };
        options.check()?;
        Ok(options)
    }
}

fn models_help() -> String {
    let defaults: Vec<&str> = ModelKind::defaults().into_iter().map(ModelKind::name).collect();
    let example = "ridge:alpha=10,knn:k=25:task=regress:name=near";
    let defaults = defaults.join(", ");
    format!(
        "The models to fit, with any keys, as in `{example}`. By default {defaults}; lookahead must be named"
    )
}
