//! `ordering`.

use std::path::PathBuf;

use serde::Serialize;

use super::{OnAnyGame, PositionArgs, percent};
use crate::app::cli::Context;
use crate::app::cli::task::Answer;
use crate::base::error::{Result, shown};
use crate::play::player::Player;
use crate::play::search::any_game::Scoring;
use crate::play::small::ordering::{NodeCount, OrderingTrial};
use crate::report::draw::{Picture, TextTable};
use crate::report::pages::games::{self, nodes_text};
use crate::rules::game::Rules;
use crate::rules::notation::board_text;

#[derive(clap::Args)]
pub struct OrderingArgs {
    /// A file of positions or games, or - for standard input; their counts are added up [default: the start]
    #[arg(conflicts_with_all = ["moves", "board"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    position: PositionArgs,
    /// Also order by these players: each one's choice is tried first
    #[arg(long, visible_alias = "player", value_name = "LIST")]
    players: Option<String>,
    /// What a finished game is worth: plain (1, 0 or -1), shortest, or exact (its margin)
    #[arg(long, default_value = "plain,shortest", value_name = "LIST", value_delimiter = ',')]
    scoring: Vec<Scoring>,
    /// Give up an ordering that needs more nodes than this for one position
    #[arg(long, default_value_t = 50_000_000, value_name = "N")]
    max_nodes: u64,
    /// The chart: .svg or .png [default: in reports/, named after the settings]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// The JSON is a list, so each of its entries names the chart.
#[derive(Serialize)]
struct ChartedCount<'a> {
    #[serde(flatten)]
    count: &'a NodeCount,
    chart: &'a str,
}

impl OnAnyGame for OrderingArgs {
    fn answer<G: Rules>(&self, context: &Context, start: G) -> Result<Answer> {
        let trial = OrderingTrial {
            positions: &self.position.read(start, self.file.as_deref(), &context.control)?,
            players: &self.players.as_deref().map_or(Ok(Vec::new()), Player::list)?,
            scorings: &self.scoring,
            max_nodes: self.max_nodes,
            seed: context.seed,
        };
        trial.check()?;
        let picture = match &self.out {
            Some(out) => Picture::create(out, context.force)?,
            None => default_picture(&start.name(), &trial)?,
        };
        let counts = trial.run(&context.control)?;
        let chart = picture.save(&games::orderings(&start.name(), &counts))?;

        let chart_name = chart.to_string_lossy();
        let entries: Vec<_> = counts.iter().map(|count| ChartedCount { count, chart: &chart_name }).collect();
        let table =
            TextTable::new(["Ordering", "Scoring", "Nodes", "Pruned", "Of natural"], counts.iter().map(row));
        Ok(Answer::new(&entries, format!("{table}\nChart: {}\n", shown(&chart))))
    }
}

fn default_picture<G: Rules>(rules: &str, trial: &OrderingTrial<G>) -> Result<Picture> {
    let boards: Vec<String> = trial.positions.iter().map(board_text).collect();
    let scorings: Vec<&str> = trial.scorings.iter().map(|scoring| scoring.name()).collect();
    let settings = (boards, trial.players, scorings, trial.max_nodes);
    games::default_picture(&format!("ordering-{rules}"), trial.seed, &settings)
}

fn row(count: &NodeCount) -> Vec<String> {
    vec![
        count.ordering.clone(),
        count.scoring.into(),
        nodes_text(count.nodes),
        percent(count.pruned, 2),
        percent(count.share_of_natural, 2),
    ]
}
