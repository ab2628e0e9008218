//! The options of the commands that fit models.

use std::path::PathBuf;

use clap::Args;

use super::Context;
use super::args::test_fraction;
use crate::app::operations::TrainRequest;
use crate::data::store::DEFAULT_TEST_FRACTION;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::{Alpha, SplitBy, Target};

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Learning")]
pub struct LearnArgs {
    #[arg(long, value_name = "LIST", value_delimiter = ',', help = models_help())]
    models: Vec<ModelSpec>,
    /// The turns to fit, such as 10,25 or 1-15,16-30. A range is one fit
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    turns: Vec<String>,
    /// Leave out the turns that were played at random or from a list of openings
    #[arg(long)]
    skip_opening: bool,
    /// The share of the games that is held out for testing
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE", value_parser = test_fraction)]
    test_fraction: f64,
    /// Cross-validate with K folds, so that every game is tested once
    #[arg(long, value_name = "K", conflicts_with = "test_fraction")]
    folds: Option<u8>,
    /// What stays whole on one side of the split: game or position
    #[arg(long, default_value = "game", value_name = "UNIT")]
    split: SplitBy,
    /// The seed of the split [default: each dataset's own]
    #[arg(long, value_name = "N")]
    split_seed: Option<u64>,
    /// Ridge's penalty, or auto to choose it on validation games
    #[arg(long, default_value = "1", value_name = "A", allow_negative_numbers = true)]
    alpha: Alpha,
    /// The column to predict: last_score or exact_score
    #[arg(long, default_value = "last_score", value_name = "COLUMN")]
    target: Target,
}

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Charts")]
pub struct ChartArgs {
    /// Also draw learning curves: MAE against training games
    #[arg(long, visible_alias = "learning-curve")]
    pub curve: bool,
    /// Also write each chart as PNG
    #[arg(long)]
    pub png: bool,
}

impl LearnArgs {
    /// A request with these options, which has no datasets and no report yet.
    pub fn request(&self, context: &Context) -> TrainRequest {
        TrainRequest {
            models: self.models.iter().map(|model| model.text().to_owned()).collect(),
            turns: (!self.turns.is_empty()).then(|| self.turns.join(",")),
            skip_opening: self.skip_opening,
            folds: self.folds,
            split_seed: self.split_seed,
            test_fraction: self.test_fraction,
            split: self.split.to_string(),
            alpha: match self.alpha {
                Alpha::Auto => None,
                Alpha::Fixed(alpha) => Some(alpha),
            },
            target: self.target.name().into(),
            seed: context.seed,
            force: context.force,
            ..TrainRequest::new(Vec::<PathBuf>::new())
        }
    }
}

fn models_help() -> String {
    let defaults: Vec<&str> = ModelKind::defaults().into_iter().map(ModelKind::name).collect();
    let example = "ridge:alpha=10,knn:k=25:task=regress:name=near";
    format!(
        "The models to fit, with any keys, as in {example}; lookahead must be named [default: {}]",
        defaults.join(",")
    )
}
