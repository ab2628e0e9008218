//! `study`.

use std::path::PathBuf;

use super::{OnAnyGame, percent};
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::base::error::{Result, printable};
use crate::play::player::Player;
use crate::play::small::study::{Studied, Study};
use crate::report::draw::{Picture, TextTable, counted, thousands};
use crate::report::pages::games::learning_curve;
use crate::rules::game::{Rules, Side};

#[derive(clap::Args)]
pub struct StudyArgs {
    /// The colour to learn: black, white or both
    #[arg(long, value_parser = ["black", "white", "both"])]
    side: String,
    /// The games to learn from in this run
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    games: u64,
    /// The table's file. An existing one is extended, and the learning curve goes to FILE.svg
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// A player, or self
    #[arg(long, default_value = "random", value_name = "PLAYER")]
    opponent: String,
    /// Record moves until the board holds this many discs [default: 14 in othello, else all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    discs: Option<u8>,
}

impl OnAnyGame for StudyArgs {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        let against_itself = self.opponent == "self";
        let opponent: Player = if against_itself { "random" } else { &self.opponent }.parse()?;
        let sides =
            if self.side == "both" { vec![Side::Black, Side::White] } else { vec![self.side.parse()?] };
        let study = Study {
            start,
            sides: &sides,
            opponent: &opponent,
            against_itself,
            games: self.games,
            discs: self.discs,
            seed: context.seed,
            out: &self.out,
            force: context.force,
        };
        let open = study.open(&context.control)?;
        let picture = Picture::beside(&self.out)?;
        let studied = open.finish(&context.control, |curve| picture.save(&learning_curve(curve)))?;
        Ok(Answer::new(&studied, describe(&studied)))
    }
}

fn describe(studied: &Studied) -> String {
    let rows = studied.trials.iter().map(|trial| {
        let share = |games: u64| percent(Some(games as f64 / trial.games as f64), 1);
        vec![
            trial.side.name().into(),
            trial.opponent.clone(),
            thousands(trial.games),
            share(trial.wins),
            share(trial.draws),
            percent(trial.best_win_rate, 1),
        ]
    });
    let table = TextTable::new(["Side", "Against", "Trial games", "Wins", "Draws", "Best possible"], rows);
    let moves = counted(studied.entries as u64, "move");
    let games = counted(studied.games, "game");
    format!(
        "{table}\n{moves} from {games} in {}\nChart: {}\n",
        printable(&studied.file),
        printable(&studied.chart)
    )
}
