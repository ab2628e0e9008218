//! `ordering`.

use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::{OnAnyGame, PositionArgs, chart_file};
use crate::app::cli::Context;
use crate::base::error::shown;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream, mix};
use crate::play::any_game::ordering::{Ordering, count_nodes};
use crate::play::any_game::{Scoring, check_solvable};
use crate::play::player::Player;
use crate::report::games::{self, nodes_text};
use crate::report::{Table, decimal};
use crate::rules::game::Rules;
use crate::rules::game::notation::board_text;

#[derive(clap::Args)]
pub struct Orderings {
    /// A file with one position a line, whose counts are added up [default: the start]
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

struct Count<'a> {
    ordering: &'a str,
    scoring: Scoring,
    nodes: Option<u64>,
}

impl OnAnyGame for Orderings {
    fn run<G: Rules>(&self, context: &Context, start: G) -> Result<()> {
        let positions = self.position.or_file(start, self.file.as_deref())?;
        let needs_endgame =
            |cause| Error::Invalid(format!("{cause}; give an endgame with --moves, --board or a file"));
        positions.iter().try_for_each(check_solvable).map_err(needs_endgame)?;
        let players = self.players.as_deref().map_or(Ok(Vec::new()), Player::list)?;
        players
            .iter()
            .try_for_each(|player| positions.iter().try_for_each(|position| player.check_alone(position)))?;
        let scorings: Vec<_> = self.scoring.iter().map(|scoring| scoring.name()).collect();
        let settings =
            (positions.iter().map(board_text).collect::<Vec<_>>(), &players, scorings, self.max_nodes);
        let picture =
            chart_file(context, self.out.as_ref(), &format!("ordering-{}", start.name()), &settings)?;

        // A player's ties are broken by the position, so no ordering disturbs another's.
        let stream = |position: &G| {
            Stream::new(Purpose::Choice, context.seed, mix(position.state()[0]) ^ position.state()[1])
        };
        let choosers: Vec<_> = players
            .iter()
            .map(|player| move |position: &G| player.choose(position, &mut stream(position)))
            .collect();
        let by_player = players
            .iter()
            .zip(&choosers)
            .map(|(player, choose)| (player.to_string(), Ordering::Chosen(choose)));
        let orderings: Vec<_> = Ordering::built_in()
            .into_iter()
            .map(|(name, ordering)| (name.to_owned(), ordering))
            .chain(by_player)
            .collect();

        let cases: Vec<_> = self
            .scoring
            .iter()
            .flat_map(|&scoring| orderings.iter().map(move |ordering| (ordering, scoring)))
            .collect();
        context.control.start("Searching", cases.len() as u64);
        let counts = cases.into_par_iter().map(|((name, ordering), scoring)| {
            let nodes = positions
                .iter()
                .map(|position| Some(count_nodes(position, ordering, scoring, self.max_nodes)?.0))
                .sum();
            context.control.advance(1);
            Count { ordering: name, scoring, nodes }
        });
        let counts: Vec<Count> = counts.collect();
        let labelled =
            counts.iter().map(|count| (format!("{}, {}", count.ordering, count.scoring.name()), count.nodes));
        let chart = picture.save(&games::orderings(&start.name(), labelled))?;
        if counts.iter().any(|count| count.nodes.is_none()) {
            context.control.note("Some orderings went over --max-nodes; raise it, or take later positions");
        }
        let (json, table) = results(&counts);
        context.console.result(&json, &format!("{table}\nChart: {}\n", shown(&chart)))
    }
}

fn results(counts: &[Count]) -> (Value, Table) {
    let share_of = |count: &Count, ordering| {
        let other =
            counts.iter().find(|other| other.ordering == ordering && other.scoring == count.scoring)?;
        Some(count.nodes? as f64 / other.nodes? as f64)
    };
    let pruned = |count: &Count| share_of(count, "minimax").map(|share| 1.0 - share);
    let entry = |count: &Count| json!({ "ordering": count.ordering, "scoring": count.scoring.name(), "nodes": count.nodes, "pruned": pruned(count) });
    let percent =
        |share: Option<f64>| share.map(|share| format!("{}%", decimal(100.0 * share, 2))).unwrap_or_default();
    let row = |count: &Count| {
        vec![
            count.ordering.into(),
            count.scoring.name().into(),
            nodes_text(count.nodes),
            percent(pruned(count)),
            percent(share_of(count, "natural")),
        ]
    };
    (
        counts.iter().map(entry).collect(),
        Table::new(["Ordering", "Scoring", "Nodes", "Pruned", "Of natural"], counts.iter().map(row)),
    )
}
