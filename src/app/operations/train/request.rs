//! What to train.

use std::path::PathBuf;

use super::Predictions;
use crate::base::error::{Error, Result, message};
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::{Alpha, TrainingOptions};
use crate::learn::spec::turns::TurnRange;

/// What [`train`](super::train()) fits, to which games, and where its report goes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainRequest {
    /// The datasets' folders. Their games are pooled, and no two may share a game.
    pub data: Vec<PathBuf>,
    /// The report's folder. With `None`, nothing is written.
    pub out: Option<PathBuf>,
    /// The models, each with any keys, such as `ridge` or `knn:k=25:task=regress`. An empty list means
    /// the default ones, which a later release may add to.
    pub models: Vec<String>,
    /// Models of your own, which are measured on the same test rows as those.
    pub predictions: Vec<Predictions>,
    /// The games are sampled after every this many turns, from 1 to 60. With `None`, they are
    /// sampled as the first dataset is, or at all the turns of `turns`.
    pub every: Option<u8>,
    /// The turns to fit, such as `10,25` or `1-15,16-30`. A range is one fit. With `None`, each
    /// sampled turn has its own.
    pub turns: Option<String>,
    /// Leaves out the turns that were played at random or from a list of openings.
    pub skip_opening: bool,
    /// The share of the games that is held out for testing, above 0 and below 1.
    pub test_fraction: f64,
    /// Cross-validates with this many folds, from 2 to 20, so that every game is tested once. The
    /// models are those of the first fold. `test_fraction` must be left as it is.
    pub folds: Option<u8>,
    /// What stays whole on one side of the split: `game` or `position`.
    pub split: String,
    /// The seed of the split. With `None`, it follows each dataset's own.
    pub split_seed: Option<u64>,
    /// Ridge's penalty. With `None`, it is chosen on validation games.
    pub alpha: Option<f64>,
    /// The column to predict: `last_score` or `exact_score`.
    pub target: String,
    /// Adds learning curves to the report.
    pub curve: bool,
    /// Also writes each of the report's charts as PNG.
    pub png: bool,
    /// The seed of the subsamples, the networks and the rollouts.
    pub seed: u64,
    /// Replaces a report that is of another run, or was edited.
    pub force: bool,
}

impl TrainRequest {
    /// Fits the default models to these datasets, and writes no report.
    pub fn new(data: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let defaults = TrainingOptions::default();
        Self {
            data: data.into_iter().map(Into::into).collect(),
            out: None,
            models: Vec::new(),
            predictions: Vec::new(),
            every: None,
            turns: None,
            skip_opening: false,
            test_fraction: defaults.test_fraction,
            folds: None,
            split: defaults.split.to_string(),
            split_seed: None,
            alpha: Some(1.0),
            target: defaults.target.name().into(),
            curve: false,
            png: false,
            seed: 0,
            force: false,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.data.is_empty() {
            return Err(Error::Invalid("there must be a dataset to train on".into()));
        }
        // The predictions are not read yet, so their places stand for their hashes.
        let mut models = self.options(1)?.models;
        for (place, predictions) in self.predictions.iter().enumerate() {
            models.push(ModelSpec::brought(&predictions.name, place.to_string())?);
        }
        ModelSpec::ordered(models)?;
        Ok(())
    }

    /// `stored_every` is the sampling interval of the first dataset.
    pub(crate) fn options(&self, stored_every: u8) -> Result<TrainingOptions> {
        if self.folds.is_some() && self.test_fraction != TrainingOptions::default().test_fraction {
            return Err(Error::Invalid(message!(
                "{} decides what is held out, so leave out {}",
                "folds",
                "test_fraction"
            )));
        }
        let turns = self.turns.as_deref().map(TurnRange::parse_list).transpose()?.unwrap_or_default();
        let options = TrainingOptions {
            models: ModelSpec::parse_list(&self.models)?,
            every: self.every.unwrap_or(TrainingOptions::default_every(&turns, stored_every)),
            turns,
            skip_opening: self.skip_opening,
            test_fraction: self.folds.map_or(self.test_fraction, |folds| 1.0 / f64::from(folds)),
            folds: self.folds,
            split: self.split.parse()?,
            split_seed: self.split_seed,
            alpha: self.alpha.map_or(Alpha::Auto, Alpha::Fixed),
            target: self.target.parse()?,
            seed: self.seed,
        };
        options.check()?;
        Ok(options)
    }
}
