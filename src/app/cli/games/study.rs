//! `study`.

use std::path::PathBuf;

use serde_json::json;

use super::OnAnyGame;
use crate::app::cli::Context;
use crate::base::error::Result;
use crate::base::error::shown;
use crate::base::files::{OutputFile, Stored};
use crate::play::any_game::best_win_rate;
use crate::play::any_game::tabular::{self, Checkpoint, MAX_ENTRIES, Opponent, Table};
use crate::play::player::Player;
use crate::report::{self, Picture, counted, decimal};
use crate::rules::game::{Rules, Side};

/// On 8x8 Othello, later positions almost never recur.
const OPENING_DISCS: u8 = 14;

#[derive(clap::Args)]
pub struct Study {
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

impl OnAnyGame for Study {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let against_itself = self.opponent == "self";
        let opponent: Player = if against_itself { "random" } else { &self.opponent }.parse()?;
        opponent.check_alone(&start)?;
        let conflict = |table: &Table| match (table.rules(), table.max_marks()) {
            (rules, _) if rules != start.name() => {
                Some(format!("is a table for {rules}, not {}", start.name()))
            }
            (_, discs) => self
                .discs
                .filter(|&wanted| wanted != discs)
                .map(|wanted| format!("is a table of {discs} discs, not {wanted}")),
        };
        let usual_discs = if start.name() == "othello" { OPENING_DISCS } else { 64 };
        let table = Table::resume(&self.out, context.force, conflict)?;
        let mut table = table.unwrap_or_else(|| Table::new(&start, self.discs.unwrap_or(usual_discs)));
        let (file, picture) = (OutputFile::create(&self.out, true)?, Picture::beside(&self.out)?);

        let sides: Vec<Side> = [Side::Black, Side::White]
            .into_iter()
            .filter(|side| side.name() == self.side || self.side == "both")
            .collect();
        let trials_against = Opponent {
            name: opponent.to_string(),
            choose: &|position, stream| opponent.choose(position, stream),
        };
        let study = tabular::Study {
            start,
            sides: &sides,
            opponent: trials_against,
            against_itself,
            games: self.games,
            seed: context.seed,
        };
        study.run(&mut table, &context.control);
        file.finish_with(&table.to_file_bytes())?;
        if table.entries() >= MAX_ENTRIES {
            context.control.note("The table is full: it still learns, but takes no new moves");
        }

        let best = [Side::Black, Side::White]
            .map(|side| opponent.is_random().then(|| best_win_rate(&start, side)).flatten());
        let history: Vec<&Checkpoint> =
            table.history().iter().filter(|at| at.opponent == opponent.to_string()).collect();
        let chart = picture
            .save(&report::games::learning_curve(&start.name(), &history, |side| best[side as usize]))?;

        let latest = &history[history.len() - sides.len()..];
        let percent = |share: f64| format!("{}%", decimal(100.0 * share, 1));
        let row = |at: &&Checkpoint| {
            let [wins, draws] = [at.wins, at.draws].map(|games| percent(games as f64 / at.played as f64));
            vec![
                at.side().name().into(),
                at.opponent.clone(),
                report::thousands(at.played),
                wins,
                draws,
                best[at.side() as usize].map(percent).unwrap_or_default(),
            ]
        };
        let results = report::Table::new(
            ["Side", "Against", "Trial games", "Wins", "Draws", "Best possible"],
            latest.iter().map(row),
        );
        let trial = |at: &&Checkpoint| json!({ "side": at.side().name(), "opponent": at.opponent, "games": at.played, "wins": at.wins, "draws": at.draws, "best_win_rate": best[at.side() as usize] });
        let trials: Vec<_> = latest.iter().map(trial).collect();
        let json = json!({ "games": table.games(), "entries": table.entries(), "trials": trials, "file": self.out.to_string_lossy(), "chart": chart.to_string_lossy() });
        let (moves, games) = (counted(table.entries() as u64, "move"), counted(table.games(), "game"));
        context.console.result(
            &json,
            &format!("{results}\n{moves} from {games} in {}\nChart: {}\n", shown(&self.out), shown(&chart)),
        )
    }
}
