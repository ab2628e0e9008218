//! The options of the commands that fit models.

use clap::Args;

use super::args::test_fraction;
use crate::data::dataset::DEFAULT_TEST_FRACTION;
use crate::learn::options::{Alpha, Kind, Options, SplitBy, Target};

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Learning")]
pub struct LearnArgs {
    /// The models to fit [default: mean,linear,ridge,logistic,tree,knn,svm,features,win,patterns,floor]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    models: Vec<Kind>,
    /// The share of the games that is held out for testing
    #[arg(long, default_value_t = DEFAULT_TEST_FRACTION, value_name = "SHARE", value_parser = test_fraction)]
    test_fraction: f64,
    /// What stays whole on one side of the split: game or position
    #[arg(long, default_value = "game", value_name = "UNIT")]
    split: SplitBy,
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
    pub fn options(&self, every: u8, seed: u64) -> Options {
        let models = Kind::ALL
            .into_iter()
            .filter(|kind| self.models.is_empty() || self.models.contains(kind))
            .collect();
        Options {
            models,
            every,
            test_fraction: self.test_fraction,
            split: self.split,
            alpha: self.alpha,
            target: self.target,
            seed,
        }
    }
}
