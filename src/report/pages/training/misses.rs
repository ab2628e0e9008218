//! The worst misses, as boards.

use maud::Markup;

use super::TrainingReport;
use crate::learn::train::test_table::Miss;
use crate::report::draw::chart::Figure;
use crate::report::draw::position::position_svg;
use crate::report::draw::signed;
use crate::rules::game::Game;

const SHOWN: usize = 10;

/// Of each turn's best model, over all the turns, and no two of one game.
pub fn worst(report: &TrainingReport) -> Vec<Figure> {
    let mut all: Vec<&Miss> = report.results.turns.iter().flat_map(|turn| &turn.answers.misses).collect();
    all.sort_by(|a, b| b.size().total_cmp(&a.size()));
    let mut shown: Vec<&Miss> = Vec::new();
    for miss in all {
        if shown.len() < SHOWN
            && shown.iter().all(|other| (other.dataset, other.game) != (miss.dataset, miss.game))
        {
            shown.push(miss);
        }
    }
    let figure = |(rank, miss): (usize, &Miss)| Figure {
        name: format!("miss-{rank}"),
        title: caption(miss, report.experiment.datasets.len() > 1),
        svg: position_svg(&miss.board, &|_, _, _| Markup::default()),
    };
    (1..).zip(shown).map(figure).collect()
}

fn caption(miss: &Miss, has_several_datasets: bool) -> String {
    let Miss { model, game, board, .. } = miss;
    let dataset = if has_several_datasets { format!(" of dataset {}", miss.dataset) } else { String::new() };
    let pairing = miss.pairing.as_ref().map(|pairing| format!(", {pairing}")).unwrap_or_default();
    let position = format!("Turn {}, {} to move", board.turn(), board.to_move().name());
    let [predicted, actual] = [miss.predicted, miss.actual.into()].map(|score| signed(score, 0));
    format!("Game {game}{dataset}{pairing}. {position}: {model} said {predicted}, and it was {actual}.")
}
