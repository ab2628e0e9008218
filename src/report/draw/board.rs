//! A number for each square, drawn on a board.

use maud::html;

use super::chart::{FONT, Figure, INK, PAPER};
use crate::report::draw::signed;

const CELL: usize = 46;
const LEFT: usize = 26;
const TOP: usize = 54;
const WIDTH: usize = LEFT + 8 * CELL + 6;
const HEIGHT: usize = TOP + 8 * CELL + 6;
/// The most that a title's letters times their size may be, to fit the width.
const TITLE_ROOM: usize = 700;

/// Blue above zero and orange below, through white.
pub fn colour(share: f64) -> String {
    let full: [f64; 3] = if share > 0.0 { [0.0, 114.0, 178.0] } else { [213.0, 94.0, 0.0] };
    let [red, green, blue] = full.map(|channel| (255.0 + (channel - 255.0) * share.abs()).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A weight of size `largest` gets the full colour. A square whose weight is not a number is blank.
pub fn weights(name: String, title: String, weights: &[f64], largest: f64) -> Figure {
    let title_size = (TITLE_ROOM / title.chars().count().max(1)).min(15);
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH) height=(HEIGHT)
            viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } font-family=(FONT) font-size="13" text-anchor="middle"
        {
            rect.paper width=(WIDTH) height=(HEIGHT) fill=(PAPER) {}
            text.ink x=(WIDTH / 2) y="22" fill=(INK) font-size=(title_size) { (title) }
            @for (line, letter) in ('a'..='h').enumerate() {
                text.ink x=(LEFT + line * CELL + CELL / 2) y=(TOP - 8) fill=(INK) { (letter) }
                text.ink x=(LEFT / 2) y=(TOP + line * CELL + CELL / 2 + 5) fill=(INK) { (line + 1) }
            }
            @for (square, weight) in weights.iter().enumerate() {
                @let x = LEFT + square % 8 * CELL;
                @let y = TOP + square / 8 * CELL;
                @let share = if weight.is_nan() { 0.0 } else { weight / largest };
                @let ink = if share > 0.7 { "#fff" } else { "#111" };
                rect x=(x) y=(y) width=(CELL) height=(CELL) fill=(colour(share)) stroke="#c4c9ce" {}
                @if !weight.is_nan() {
                    text x=(x + CELL / 2) y=(y + CELL / 2 + 5) fill=(ink) { (signed(*weight, 1)) }
                }
            }
        }
    };
    Figure { name, title, svg: svg.into_string() }
}
