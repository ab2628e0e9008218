//! A position, drawn as a board.

use maud::{Markup, html};

use super::chart::{FONT, INK, PAPER};
use crate::rules::game::{Rules, Side, Square, Squares};
use crate::rules::othello::Board;

const CELL: u8 = 28;
/// Room for the names of the rows and columns.
const RIM: u8 = 18;

/// `mark` draws on an empty square, whose middle it is given.
pub fn position_svg(board: &Board, mark: &dyn Fn(Square, u8, u8) -> Markup) -> String {
    let size = RIM + 8 * CELL + 1;
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(size) height=(size) viewBox={ "0 0 " (size) " " (size) }
            font-family=(FONT) font-size="12" text-anchor="middle"
        {
            rect.paper width="100%" height="100%" fill=(PAPER) {}
            rect x=(RIM) y=(RIM) width=(8 * CELL) height=(8 * CELL) fill="#1f6b45" {}
            @for (line, letter) in (0..).zip('a'..='h') {
                @let edge = RIM + line * CELL;
                path d={ "M" (edge) " " (RIM) "V" (size) "M" (RIM) " " (edge) "H" (size) } stroke="#14482e" {}
                text.ink x=(edge + CELL / 2) y=(RIM - 5) fill=(INK) { (letter) }
                text.ink x=(RIM / 2) y=(edge + CELL / 2 + 4) fill=(INK) { (line + 1) }
            }
            @for square in Squares(board.area()) {
                @let x = RIM + square.index() % 8 * CELL + CELL / 2;
                @let y = RIM + square.index() / 8 * CELL + CELL / 2;
                @match board.owner(square) {
                    Some(owner) => circle cx=(x) cy=(y) r="11.5" fill=(disc_colour(owner)) {},
                    None => (mark(square, x, y)),
                }
            }
        }
    };
    svg.into_string()
}

pub fn disc_colour(side: Side) -> &'static str {
    if side == Side::Black { "#111" } else { "#fff" }
}
