//! The main job: `generate`, then `train`.

use std::path::PathBuf;

use clap::Args;

use super::Context;
use super::learn_args::{ChartArgs, LearnArgs};
use super::play_args::PlayArgs;
use super::task::{Answer, Task};
use super::train::training_answer;
use crate::app::operations::{self, GenerateRequest, TrainRequest};
use crate::base::error::Result;

#[derive(Args, PartialEq)]
pub struct JobArgs {
    /// The dataset's folder [default: in data/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The report's folder [default: in reports/, named after the settings]
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    pub play: PlayArgs,
    #[command(flatten)]
    pub learn: LearnArgs,
    #[command(flatten)]
    pub charts: ChartArgs,
}

impl JobArgs {
    fn training(&self, context: &Context) -> TrainRequest {
        TrainRequest {
            out: self.report.clone(),
            curve: self.charts.curve,
            png: self.charts.png,
            ..self.learn.request(context)
        }
    }
}

impl Task for JobArgs {
    fn check(&self, context: &Context) -> Result<()> {
        let games = self.play.request_unread(context)?;
        games.check()?;
        self.training(context).options(games.every)?;
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let games = GenerateRequest { out: self.data.clone(), ..self.play.request(context)? };
        let trained = operations::train::job::main_job(&games, &self.training(context), &context.control)?;
        Ok(training_answer(&trained))
    }
}
