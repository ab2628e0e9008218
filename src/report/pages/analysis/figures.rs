//! The graph of a game's value, and the board of a mistake.

use maud::html;

use crate::play::player::review::{AnalysedGame, AnalysedMove};
use crate::report::draw::chart::{BLUE, FONT, Figure, RED};
use crate::report::draw::position::{disc_colour, position_svg};
use crate::report::draw::signed;
use crate::rules::game::Square;

const GRAPH_WIDTH: f64 = 520.0;
const GRAPH_HEIGHT: f64 = 288.0;
const PLOT_LEFT: f64 = 44.0;
const PLOT_WIDTH: f64 = 460.0;
/// The height of zero, and how far the plot reaches above and below it.
const PLOT_MIDDLE: f64 = 130.0;
const PLOT_REACH: f64 = 95.0;

/// Black's value before the first move and after each, with the mistakes marked.
pub fn graph(game: &AnalysedGame) -> Figure {
    let title = "Black's lead with best play, after each move";
    let mut values: Vec<f64> = game.moves.iter().map(|analysed| analysed.for_black(analysed.value)).collect();
    values.extend(game.moves.last().map(|last| last.for_black(last.played_value())));

    let reach = (values.iter().map(|value| value.abs()).fold(1.0, f64::max) / 8.0).ceil() * 8.0;
    let turns = game.moves.len().max(1).next_multiple_of(10);
    let x = |turn: usize| (PLOT_LEFT + PLOT_WIDTH * turn as f64 / turns as f64).round();
    let y = |value: f64| (PLOT_MIDDLE - PLOT_REACH * value / reach).round();
    let points: Vec<String> =
        values.iter().enumerate().map(|(turn, &value)| format!("{},{}", x(turn), y(value))).collect();
    let exact_from = game.moves.iter().rposition(|analysed| !analysed.exact).map_or(0, |last| last + 1);
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(GRAPH_WIDTH) height=(GRAPH_HEIGHT)
            viewBox={ "0 0 " (GRAPH_WIDTH) " " (GRAPH_HEIGHT) } font-family=(FONT) font-size="13" text-anchor="middle"
        {
            rect width="100%" height="100%" fill="#fff" {}
            text x=(GRAPH_WIDTH / 2.0) y="20" font-size="15" { (title) }
            @if exact_from < game.moves.len() {
                @let width = x(game.moves.len()) - x(exact_from);
                rect x=(x(exact_from)) y=(y(reach)) width=(width) height=(2.0 * PLOT_REACH) fill="#eef1f4" {}
            }
            @for value in [-reach, -reach / 2.0, 0.0, reach / 2.0, reach] {
                @let stroke = if value == 0.0 { "#555" } else { "#d5d9dd" };
                path d={ "M" (PLOT_LEFT) " " (y(value)) "h" (PLOT_WIDTH) } stroke=(stroke) {}
                text x=(PLOT_LEFT - 6.0) y=(y(value) + 4.0) text-anchor="end" { (signed(value, 0)) }
            }
            @for turn in (0..=turns).step_by(10) {
                text x=(x(turn)) y=(y(-reach) + 17.0) { (turn) }
            }
            polyline points=(points.join(" ")) fill="none" stroke=(BLUE) stroke-width="2" {}
            @for mistake in game.moves.iter().filter(|analysed| analysed.mistake) {
                @let turn = usize::from(mistake.turn);
                circle cx=(x(turn)) cy=(y(values[turn])) r=(mark_radius(mistake)) fill=(disc_colour(mistake.side))
                    stroke="#111" {}
            }
            @if let Some(deciding) = game.deciding_mistake() {
                @let turn = usize::from(deciding.turn);
                circle cx=(x(turn)) cy=(y(values[turn])) r=(mark_radius(deciding) + 3.0) fill="none"
                    stroke=(RED) stroke-width="2.5" {}
            }
            text x=(GRAPH_WIDTH / 2.0) y=(GRAPH_HEIGHT - 25.0) fill="#555" {
                "A disc is a mistake by its side, and its area is the loss."
            }
            text x=(GRAPH_WIDTH / 2.0) y=(GRAPH_HEIGHT - 8.0) fill="#555" {
                "The ringed one decided the game. Shaded values are exact."
            }
        }
    };
    Figure { name: String::new(), title: title.into(), svg: svg.into_string() }
}

/// The mark's area follows the loss, up to a size at which it would hide its neighbours.
pub fn mark_radius(mistake: &AnalysedMove) -> f64 {
    const LARGEST_LOSS: f64 = 40.0;
    (16.0 * mistake.loss.min(LARGEST_LOSS).sqrt()).round() / 10.0
}

/// The position before a move, with a cross on the move played and a ring on the best one.
pub fn board(analysed: &AnalysedMove, title: String) -> Figure {
    let mark = |square: Square, x: u8, y: u8| {
        html! {
            @if square == analysed.played {
                path d={ "M" (x - 8) " " (y - 8) "l16 16m0 -16l-16 16" } stroke="#ff9d6e" stroke-width="3.5" {}
            } @else if square == analysed.best {
                circle cx=(x) cy=(y) r="9" fill="none" stroke="#ffd166" stroke-width="3.5" {}
            }
        }
    };
    Figure { name: String::new(), title, svg: position_svg(&analysed.board, &mark) }
}
