//! A subtree, drawn from left to right with one small board a node.

use maud::{Markup, html};

use super::board::colour;
use super::chart::{FONT, Figure};
use super::signed;
use crate::play::any_game::subtree::{Node, Value};
use crate::rules::game::{Rules, Side, Squares};

const MARGIN: f64 = 14.0;
const CAPTION: f64 = 44.0;
/// Between a node's edge and its board.
const PADDING: f64 = 4.0;
/// Beside the board, for the move and the value.
const LABEL: f64 = 54.0;
const ROW_GAP: f64 = 8.0;
const COLUMN_GAP: f64 = 36.0;
const STUB: f64 = 7.0;

pub struct Drawing<'a, G> {
    pub nodes: &'a [Node<G>],
    pub values: &'a [Value],
    pub selected: usize,
    /// What the estimated values are.
    pub estimates: &'a str,
}

impl<G: Rules> Drawing<'_, G> {
    fn cell(&self) -> f64 {
        (42.0 / f64::from(self.nodes[0].position.size())).ceil().max(9.0)
    }

    fn node_size(&self) -> (f64, f64) {
        let height = self.cell() * f64::from(self.nodes[0].position.size()) + 2.0 * PADDING;
        (height + LABEL, height)
    }

    /// Gives each leaf the next row, and centres each parent on its children.
    fn lay_out(&self, at: usize, column: f64, rows: &mut f64, places: &mut [(f64, f64)]) {
        let children = &self.nodes[at].children;
        children.iter().for_each(|&child| self.lay_out(child, column + 1.0, rows, places));
        // Leaves close up on a lone sibling that has children, which would push them far away.
        let mut opened =
            children.iter().enumerate().filter(|(_, child)| !self.nodes[**child].children.is_empty());
        if let (Some((place, &centre)), None) = (opened.next(), opened.next()) {
            let row = places[centre].1 - place as f64;
            (0..).zip(children).for_each(|(offset, &child)| places[child].1 = row + f64::from(offset));
        }
        let row = children
            .first()
            .zip(children.last())
            .map(|(&first, &last)| (places[first].1 + places[last].1) / 2.0);
        places[at] = (column, row.unwrap_or(*rows));
        *rows += f64::from(row.is_none());
    }

    pub fn figure(&self) -> Figure {
        let (mut places, mut rows) = (vec![(0.0, 0.0); self.nodes.len()], 0.0);
        self.lay_out(0, 0.0, &mut rows, &mut places);
        let top = places.iter().map(|place| place.1).fold(rows, f64::min);
        places.iter_mut().for_each(|place| place.1 -= top);
        let (rows, (wide, tall)) =
            (places.iter().map(|place| place.1 + 1.0).fold(0.0, f64::max), self.node_size());
        let corner = |at: usize| {
            (MARGIN + places[at].0 * (wide + COLUMN_GAP), CAPTION + MARGIN + places[at].1 * (tall + ROW_GAP))
        };
        let width = (0..places.len()).map(|at| corner(at).0 + wide + STUB + MARGIN).fold(430.0, f64::max);
        let height = CAPTION + 2.0 * MARGIN + rows * (tall + ROW_GAP);

        let mut edges = String::new();
        for (at, node) in self.nodes.iter().enumerate() {
            let (x, y) = (corner(at).0 + wide, corner(at).1 + tall / 2.0);
            for (child_x, child_y) in node.children.iter().map(|&child| corner(child)) {
                edges += &format!("M{x} {y}h{}V{}H{child_x}", COLUMN_GAP / 2.0, child_y + tall / 2.0);
            }
            if node.children.is_empty() && node.has_hidden_children() {
                edges += &format!("M{x} {y}h{STUB}");
            }
        }
        let largest = self.values.iter().map(|value| value.number().abs()).fold(1.0, f64::max);
        let estimated = self.values.iter().any(|value| matches!(value, Value::Estimated(_)));
        let first = if first_is_nought::<G>() { "O" } else { "Black" };
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } font-family=(FONT) font-size="12" {
                rect width="100%" height="100%" fill="#fff" {}
                text x=(MARGIN) y="22" { "Values are for " (first) ": blue is good, and orange is bad." }
                text x=(MARGIN) y="39" { @if estimated { "≈ marks " (self.estimates) "; the rest are exact." } @else { "All are exact." } }
                path d=(edges) fill="none" stroke="#555" stroke-width="1.5" {}
                @for at in 0..self.nodes.len() {
                    g.node transform={ "translate(" (corner(at).0) " " (corner(at).1) ")" } { (self.node(at, largest)) }
                }
            }
        };
        Figure { name: String::new(), title: "Game tree".into(), svg: svg.into_string() }
    }

    fn node(&self, at: usize, largest: f64) -> Markup {
        let (Node { position, square, .. }, value) = (&self.nodes[at], self.values[at]);
        let ((wide, tall), cell, size) = (self.node_size(), self.cell(), position.size());
        let side = tall - 2.0 * PADDING;
        let grid: String = (1..size)
            .map(|line| PADDING + cell * f64::from(line))
            .map(|at| format!("M{at} {PADDING}v{side}M{PADDING} {at}h{side}"))
            .collect();
        let (frame, thickness) = if at == self.selected { ("#e00000", 3.5) } else { ("#888", 1.0) };
        let text = match value {
            Value::Exact(value) => signed(value.into(), 0),
            Value::Estimated(value) => format!("≈{}", signed(value, usize::from(value.abs() < 9.95))),
        };
        html! {
            rect width=(wide) height=(tall) rx="3" fill=(colour(0.55 * value.number() / largest)) stroke=(frame) stroke-width=(thickness) {}
            rect x=(PADDING) y=(PADDING) width=(side) height=(side) fill="#f4f4ee" {}
            path d=(grid) stroke="#c4c4bc" stroke-width="0.7" {}
            @for square in Squares(position.area()) {
                @let [x, y] = [square.index() % 8, square.index() / 8].map(|line| PADDING + cell * (f64::from(line) + 0.5));
                @let reach = (cell * 3.0).round() / 10.0;
                @match position.owner(square) {
                    Some(Side::White) if first_is_nought::<G>() => {
                        path d={ "M" (x - reach) " " (y - reach) "L" (x + reach) " " (y + reach) "M" (x + reach) " " (y - reach) "L" (x - reach) " " (y + reach) } stroke="#111" stroke-width="1.5" {}
                    }
                    Some(_) if first_is_nought::<G>() => circle cx=(x) cy=(y) r=(reach) fill="none" stroke="#111" stroke-width="1.5" {},
                    Some(owner) => circle cx=(x) cy=(y) r=(cell / 2.0 - 1.0) fill=(if owner == Side::Black { "#111" } else { "#fff" }) stroke="#111" stroke-width="0.7" {},
                    // A square that can never be played on.
                    None if !position.open().contains(square) => circle cx=(x) cy=(y) r="1.2" fill="#888" {},
                    None => {}
                }
            }
            @let middle = tall + LABEL / 2.0 - PADDING / 2.0;
            text x=(middle) y=(tall / 2.0 - 4.0) text-anchor="middle" { @if let Some(square) = square { (square.to_string()) } }
            text x=(middle) y=(tall / 2.0 + 13.0) text-anchor="middle" font-weight="bold" { (text) }
        }
    }
}

/// Tic-tac-toe is drawn with its own marks, and the other games with discs.
fn first_is_nought<G: Rules>() -> bool {
    G::letter(Side::Black) == 'O'
}
