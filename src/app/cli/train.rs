//! `train`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};

use super::Context;
use super::learn_args::{ChartArgs, LearnArgs};
use super::task::{Answer, Task};
use crate::app::operations::{self, Predictions, TrainRequest, Trained};
use crate::base::error::{Result, shown};
use crate::report::draw::{PAGE, counted};
use crate::report::pages::training::mae_table;

#[derive(Args)]
pub struct TrainArgs {
    /// The datasets' folders
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The report's folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Sample the stored games after every N turns [default: as the first dataset does, or 1 with --turns]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=60))]
    pub every: Option<u8>,
    /// Also measure a model of your own, from a CSV or Parquet file of game, turn and prediction
    #[arg(long, value_name = "NAME=FILE", value_parser = predictions)]
    pub predictions: Vec<Predictions>,
    #[command(flatten)]
    pub learn: LearnArgs,
    #[command(flatten)]
    pub charts: ChartArgs,
}

fn predictions(text: &str) -> Result<Predictions, &'static str> {
    match text.split_once('=') {
        Some((name, file)) if !file.is_empty() => Ok(Predictions::from_file(name, file)),
        _ => Err("it must be NAME=FILE"),
    }
}

impl TrainArgs {
    fn request(&self, context: &Context) -> TrainRequest {
        TrainRequest {
            data: self.data.clone(),
            out: Some(self.out.clone()),
            every: self.every,
            predictions: self.predictions.clone(),
            curve: self.charts.curve,
            png: self.charts.png,
            ..self.learn.request(context)
        }
    }
}

impl Task for TrainArgs {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let trained = operations::train(&self.request(context), &context.control)?;
        Ok(training_answer(&trained))
    }
}

pub fn training_answer(trained: &Trained) -> Answer {
    let games = counted(trained.games, "game");
    let is_tested = trained.results.turns.iter().any(|turn| turn.best().is_some());
    let errors = if is_tested {
        format!("Test MAE in discs, from {games}:\n\n{}", mae_table(&trained.to_report()))
    } else {
        format!("There is no test MAE: {games} cannot both train and test a model.\n")
    };
    Answer::new(trained, format!("{errors}\n{}", report_line(trained.report.as_deref())))
}

/// The last line of a command that wrote a report into `folder`.
pub fn report_line(folder: Option<&Path>) -> String {
    folder.map(|folder| format!("Report: {}\n", shown(&folder.join(PAGE)))).unwrap_or_default()
}
