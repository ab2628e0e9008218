//! The main job: `generate`, then `train`.

use std::path::PathBuf;

use clap::Args;

use super::Context;
use super::shared::{Share, Shared};
use super::task::Answer;
use super::train::training_answer;
use crate::app::operations::train::job::main_job;
use crate::app::operations::{GenerateRequest, TrainRequest};
use crate::base::error::Result;

#[derive(Args)]
pub struct JobArgs {
    /// The dataset's folder [default: in data/, named after the settings]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The report's folder [default: in reports/, named after the settings]
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    #[command(flatten)]
    games: Shared<Games>,
    #[command(flatten)]
    learning: Shared<Learning>,
}

struct Games;

impl Share for Games {
    type Request = GenerateRequest;
    const HEADING: &str = "Games";
    const LEFT_OUT: &[&str] = &["out"];
}

struct Learning;

impl Share for Learning {
    type Request = TrainRequest;
    const HEADING: &str = "Learning";
    const LEFT_OUT: &[&str] = &["data", "out", "every", "predictions", "columns"];
}

impl JobArgs {
    pub fn is_empty(&self) -> bool {
        self.data.is_none() && self.report.is_none() && self.games.is_empty() && self.learning.is_empty()
    }

    pub fn perform(&self, context: &Context) -> Result<Answer> {
        let Context { seed, force, .. } = *context;
        let games = GenerateRequest { out: self.data.clone(), seed, force, ..self.games.request()? };
        let training = TrainRequest { out: self.report.clone(), seed, force, ..self.learning.request()? };
        Ok(training_answer(&main_job(&games, &training, &context.control)?))
    }
}
