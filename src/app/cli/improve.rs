//! `improve`.

use std::path::PathBuf;

use super::Context;
use super::args::positive;
use super::task::{Answer, Task};
use super::train::report_line;
use crate::app::operations::{self, ImproveRequest, Trainee};
use crate::base::error::{Result, shown};
use crate::report::pages::improvement;

fn defaults() -> ImproveRequest {
    ImproveRequest::new("")
}

#[derive(clap::Args)]
pub struct Improve {
    /// The best model's file. The loop keeps its games in FILE.rounds, and resumes from them
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The player that the model is for: model or expert
    #[arg(long, default_value_t = defaults().player, value_name = "NAME")]
    player: Trainee,
    /// Stop when the loop has this many rounds, earlier runs included
    #[arg(long, default_value_t = defaults().rounds, value_name = "N")]
    rounds: u32,
    /// Or play as many more rounds as fit in this time, and at least one
    #[arg(long, value_name = "M", conflicts_with = "rounds", value_parser = positive)]
    minutes: Option<f64>,
    /// The games of each round
    #[arg(long, default_value_t = defaults().games, value_name = "N")]
    games: u32,
    /// The plies that each move is searched
    #[arg(long, default_value_t = defaults().depth, value_name = "D")]
    depth: u8,
    /// Solve the endings from this many empty squares
    #[arg(long, default_value_t = defaults().exact, value_name = "N")]
    exact: u8,
    /// Fit each model to the games of the last N rounds
    #[arg(long, default_value_t = defaults().window, value_name = "N")]
    window: u8,
    /// The games of the match that a new model must win
    #[arg(long, default_value_t = defaults().match_games, value_name = "N")]
    match_games: u32,
    /// A model to start from [default: one that knows nothing]
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The report's folder [default: FILE.report]
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

impl Improve {
    fn request(&self, context: &Context) -> ImproveRequest {
        ImproveRequest {
            out: self.out.clone(),
            player: self.player,
            rounds: self.rounds,
            minutes: self.minutes,
            games: self.games,
            depth: self.depth,
            exact: self.exact,
            window: self.window,
            match_games: self.match_games,
            from: self.from.clone(),
            report: self.report.clone(),
            seed: context.seed,
            force: context.force,
        }
    }
}

impl Task for Improve {
    fn check(&self, context: &Context) -> Result<()> {
        self.request(context).check()
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        let improved = operations::improve(&self.request(context), &context.control)?;
        let table = improvement::table(&improved.rounds);
        let report = report_line(improved.report.as_deref());
        Ok(Answer::new(&improved, format!("{table}\nModel: {}\n{report}", shown(&improved.file))))
    }
}
