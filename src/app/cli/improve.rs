//! `improve`.

use std::path::PathBuf;
use std::time::Instant;

use clap::value_parser;
use serde_json::json;

use super::Context;
use super::args::positive;
use super::shell::CommandLine;
use crate::app::cli::task::{Answer, Task, answer};
use crate::base::error::shown;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::learn::improve::{History, Loop, Round, Settings};
use crate::play::eval::Model;
use crate::play::player::{DEEPEST, MOST_EMPTIES};
use crate::report::{counted, improvement, signed};

#[derive(clap::Args)]
pub struct Improve {
    /// The best model's file. The loop keeps its games in FILE.rounds, and resumes from them
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Stop when the loop has this many rounds, earlier runs included
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = value_parser!(u32).range(1..=99_999))]
    rounds: u32,
    /// Or play as many more rounds as fit in this time, and at least one
    #[arg(long, value_name = "M", conflicts_with = "rounds", value_parser = positive)]
    minutes: Option<f64>,
    /// The games of each round
    #[arg(long, default_value_t = 5000, value_name = "N", value_parser = value_parser!(u32).range(20..=5_000_000))]
    games: u32,
    /// The plies that each move is searched
    #[arg(long, default_value_t = 3, value_name = "D", value_parser = value_parser!(u8).range(1..=DEEPEST.into()))]
    depth: u8,
    /// Solve the endings from this many empty squares
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = value_parser!(u8).range(0..=MOST_EMPTIES.into()))]
    exact: u8,
    /// Fit each model to the games of the last N rounds
    #[arg(long, default_value_t = 4, value_name = "N", value_parser = value_parser!(u8).range(1..=100))]
    window: u8,
    /// The games of the match that a new model must win
    #[arg(long, default_value_t = 1000, value_name = "N", value_parser = value_parser!(u32).range(2..=1_000_000))]
    match_games: u32,
    /// A model to start from [default: one that knows nothing]
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The report's folder [default: FILE.report]
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

impl Improve {
    pub fn run(&self, context: &Context) -> Result<Answer> {
        if self.out.file_name().is_none() || self.out.is_dir() {
            return Err(Error::file(&self.out, "is a folder, and the output must be a file"));
        }
        files::check_not_an_input(&self.out, self.from.as_deref().into_iter())?;
        let (first, from) = self.from.as_deref().map(Model::load_with_hash).transpose()?.unzip();
        let Self { games, depth, exact, window, match_games, .. } = *self;
        let settings = Settings { seed: context.seed, games, depth, exact, window, match_games, from };
        let report = self.report.clone().unwrap_or_else(|| files::beside(&self.out, ".report"));
        let claim = || improvement::claim(&report, &settings, context.force);
        claim()?;
        let mut improving =
            Loop::open(&self.out, &settings, first, context.force, context.simd, &context.control)?;
        let earlier = improving.history().rounds.len();
        if earlier > 0 {
            context.control.note(&format!("Keeping the {} already played", counted(earlier as u64, "round")));
        }

        let publish = |history: &History| improvement::publish(claim()?, history, self.command(history));
        let started = Instant::now();
        while self.wants_another(&improving.history().rounds, earlier, started) {
            improving.play_round()?;
            publish(improving.history())?;
            improving.history().rounds.last().inspect(|round| context.control.note(&news(round)));
        }
        publish(improving.history())?;

        let (rounds, page) = (&improving.history().rounds, report.join("index.html"));
        let entry = |Round {
                         round, results: [wins, draws, losses], gain, kept, elo, mae, seconds, ..
                     }: &Round| {
            json!({
                "round": round, "wins": wins, "draws": draws, "losses": losses, "gain": gain.value, "kept": kept,
                "elo": elo, "mae": mae.map(|mae| mae.value), "seconds": seconds,
            })
        };
        let entries: Vec<_> = rounds.iter().map(entry).collect();
        let json = json!({ "file": self.out.to_string_lossy(), "report": report.to_string_lossy(), "rounds": entries });
        let text = format!(
            "{}\nModel: {}\nReport: {}\n",
            improvement::table(rounds),
            shown(&self.out),
            shown(&page)
        );
        answer(&json, &text)
    }

    fn wants_another(&self, rounds: &[Round], earlier: usize, started: Instant) -> bool {
        let fits = |minutes: f64| {
            rounds[earlier..]
                .last()
                .is_none_or(|last| started.elapsed().as_secs_f64() + last.seconds <= 60.0 * minutes)
        };
        self.minutes.map_or(rounds.len() < self.rounds as usize, fits)
    }

    fn command(&self, history: &History) -> String {
        let mut flags = Settings { from: None, ..history.settings.clone() }.flags();
        flags.push(("--rounds", history.rounds.len().to_string()));
        let line = CommandLine::new(Some("improve")).flags(flags).path_option("--from", self.from.as_deref());
        line.path_option("--out", Some(&self.out)).finish()
    }
}

fn news(round: &Round) -> String {
    let verdict = if round.kept { "is kept" } else { "is dropped" };
    format!("Round {}: the new model gains {} Elo, and {verdict}", round.round, signed(round.gain.value, 0))
}

impl Task for Improve {
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }

    fn perform(&self, context: &Context) -> Result<Answer> {
        self.run(context)
    }
}
