//! The charts of matches, move orderings and study.

use std::path::Path;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::files;
use crate::learn::stats::estimate::Estimate;
use crate::play::model::tabular::Checkpoint;
use crate::play::small::ordering::NodeCount;
use crate::play::small::study::LearningCurve;
use crate::report::draw::bars::{self, Bar};
use crate::report::draw::chart::Figure;
use crate::report::draw::chart::{Axis, Chart, Series, Style};
use crate::report::draw::thousands;
use crate::report::draw::{Picture, decimal, signed};

/// A file in `reports/` that is named after the settings, so only the same run replaces it.
pub fn default_picture(kind: &str, seed: u64, settings: &impl Serialize) -> Result<Picture> {
    let name = format!("{kind}-{}.svg", files::fingerprint(&(seed, settings)));
    Picture::create(&Path::new("reports").join(name), true)
}

pub struct RatingBar<'a> {
    pub player: &'a str,
    pub elo: f64,
    pub margin: f64,
}

pub fn rating_text(elo: f64, margin: f64) -> String {
    format!("{} ± {}", signed(elo, 0), decimal(margin, 0))
}

pub fn ratings<'a>(rules: &str, players: impl Iterator<Item = RatingBar<'a>>) -> Figure {
    let bar = |RatingBar { player, elo, margin }| Bar {
        label: player.to_owned(),
        length: elo,
        margin,
        text: rating_text(elo, margin),
    };
    let bars: Vec<Bar> = players.map(bar).collect();
    bars::horizontal(&format!("Ratings in {rules}"), "Elo above the mean, with 95% intervals", &bars)
}

pub fn nodes_text(nodes: Option<u64>) -> String {
    nodes.map_or("over the limit".into(), thousands)
}

pub fn orderings(rules: &str, counts: &[NodeCount]) -> Figure {
    let bar = |count: &NodeCount| Bar {
        label: format!("{}, {}", count.ordering, count.scoring),
        length: (count.nodes.unwrap_or(1) as f64).log10(),
        margin: 0.0,
        text: nodes_text(count.nodes),
    };
    let bars: Vec<Bar> = counts.iter().map(bar).collect();
    bars::horizontal(&format!("Nodes searched in {rules}"), "Nodes (logarithmic, from 1)", &bars)
}

pub fn learning_curve(curve: &LearningCurve) -> Figure {
    // The axis is logarithmic, so the untrained table stands at one game.
    let point = |at: &Checkpoint, rate: f64| (at.games.max(1) as f64, Estimate::exact(100.0 * rate));
    let mut lines = Vec::new();
    for of_side in &curve.sides {
        let side = of_side.side.name();
        let style = Style::nth(of_side.side as usize);
        let trials = &of_side.checkpoints;
        let wins = trials.iter().map(|at| point(at, at.wins as f64 / at.played.max(1) as f64));
        lines.push(Series::new(format!("as {side}"), style, wins));
        if let Some(best) = of_side.best_win_rate {
            let ends = trials.first().into_iter().chain(trials.last()).map(|at| point(at, best));
            lines.push(Series::new(format!("best possible as {side}"), style.dashed(), ends));
        }
    }
    let title = format!("Learning {}: wins against {}", curve.rules, curve.opponent);
    Chart::new("", title, Axis::Percent("Games won (%)")).lines(Axis::Games, lines)
}
