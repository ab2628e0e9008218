//! The charts of matches, move orderings and study.

use super::bars::{self, Bar};
use super::chart::{self, Axis, Chart, Figure, Series};
use super::{decimal, signed, thousands};
use crate::learn::results::Estimate;
use crate::play::any_game::tabular::Checkpoint;
use crate::play::arena::Rating;
use crate::rules::game::Side;

pub fn rating_text(rating: Rating) -> String {
    format!("{} ± {}", signed(rating.elo, 0), decimal(rating.margin, 0))
}

pub fn ratings(rules: &str, players: &[(String, Rating)]) -> Figure {
    let bar = |(name, rating): &(String, Rating)| Bar {
        label: name.clone(),
        length: rating.elo,
        margin: rating.margin,
        text: rating_text(*rating),
    };
    bars::horizontal(
        &format!("Ratings in {rules}"),
        "Elo above the mean, with 95% intervals",
        &players.iter().map(bar).collect::<Vec<_>>(),
    )
}

pub fn nodes_text(nodes: Option<u64>) -> String {
    nodes.map_or("over the limit".into(), thousands)
}

pub fn orderings(rules: &str, counts: impl Iterator<Item = (String, Option<u64>)>) -> Figure {
    let bar = |(label, nodes): (String, Option<u64>)| Bar {
        label,
        length: (nodes.unwrap_or(1) as f64).log10(),
        margin: 0.0,
        text: nodes_text(nodes),
    };
    bars::horizontal(
        &format!("Nodes searched in {rules}"),
        "Nodes (logarithmic, from 1)",
        &counts.map(bar).collect::<Vec<_>>(),
    )
}

/// `history` is all against one opponent. `best` is the most that each side could win against it.
pub fn learning_curve(rules: &str, history: &[&Checkpoint], best: impl Fn(Side) -> Option<f64>) -> Figure {
    let mut lines = Vec::new();
    for (side, colour) in [(Side::Black, chart::BLUE), (Side::White, chart::RED)] {
        // The axis is logarithmic, so the untrained table stands at one game.
        let point = |at: &&Checkpoint| {
            (at.games.max(1) as f64, Estimate::exact(100.0 * at.wins as f64 / at.played.max(1) as f64))
        };
        let points: Vec<_> = history.iter().filter(|at| at.side() == side).map(point).collect();
        let ends = points.first().into_iter().chain(points.last());
        let limit: Vec<_> =
            ends.filter_map(|end| Some((end.0, Estimate::exact(100.0 * best(side)?)))).collect();
        lines.push(Series::new(format!("as {}", side.name()), colour, points));
        lines.push(Series::new(format!("best possible as {}", side.name()), colour, limit).dashed());
    }
    // The rest of a player's name may be a user's text.
    let opponent = history.last().and_then(|at| at.opponent.split(':').next()).unwrap_or("");
    Chart::new("", format!("Learning {rules}: wins against {opponent}"), Axis::Percent("Games won (%)"))
        .lines(Axis::Games, lines)
}
