//! A subtree, drawn from left to right with one small board a node.

use std::path::Path;

use maud::{Markup, html};
use serde::Serialize;

use crate::base::error::Result;
use crate::play::small::subtree::{NodeValue, ShownNode};
use crate::report::draw::board::colour;
use crate::report::draw::chart::{FONT, Figure};
use crate::report::draw::{Picture, signed};
use crate::rules::game::{Rules, Side, Square, Squares};

const MARGIN: f64 = 14.0;
const CAPTION_HEIGHT: f64 = 44.0;
const CAPTION_WIDTH: f64 = 430.0;
/// Between a node's edge and its board.
const PADDING: f64 = 4.0;
/// Beside the board, for the move and the value.
const LABEL: f64 = 54.0;
const ROW_GAP: f64 = 8.0;
const COLUMN_GAP: f64 = 36.0;
const STUB: f64 = 7.0;
/// How far along the colour scale the largest value is shown, so that text stays legible on it.
const STRONGEST_TINT: f64 = 0.55;

pub struct TreeDrawing<'a, G> {
    pub nodes: &'a [ShownNode<G>],
    pub values: &'a [NodeValue],
    pub selected: usize,
    /// What the estimated values are.
    pub estimates: &'a str,
}

/// The result of the `tree` command.
#[derive(Serialize)]
pub struct DrawnTree {
    pub nodes: usize,
    pub file: String,
}

/// A node's place in the layout. A parent may lie between two rows.
#[derive(Clone, Copy, Default)]
struct GridPlace {
    column: f64,
    row: f64,
}

/// A node's top left corner in the picture.
#[derive(Clone, Copy)]
struct Corner {
    x: f64,
    y: f64,
}

impl<G: Rules> TreeDrawing<'_, G> {
    pub fn save(&self, out: &Path, force: bool) -> Result<DrawnTree> {
        Picture::create(out, force)?.save(&self.figure())?;
        Ok(DrawnTree { nodes: self.nodes.len(), file: out.to_string_lossy().into_owned() })
    }

    pub fn figure(&self) -> Figure {
        let corners = self.corners();
        let right = corners.iter().map(|corner| corner.x).fold(0.0, f64::max) + self.node_width();
        let bottom = corners.iter().map(|corner| corner.y).fold(0.0, f64::max) + self.node_height();
        let width = CAPTION_WIDTH.max(right + STUB + MARGIN);
        let height = bottom + ROW_GAP + MARGIN;
        let view_box = format!("0 0 {width} {height}");

        let largest = self.values.iter().map(|value| value.value.abs()).fold(1.0, f64::max);
        let first = if first_is_nought::<G>() { "O" } else { "Black" };
        let exactness = if self.values.iter().all(|value| value.exact) {
            "All are exact.".into()
        } else {
            format!("≈ marks {}; the rest are exact.", self.estimates)
        };
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox=(view_box)
                font-family=(FONT) font-size="12"
            {
                rect width="100%" height="100%" fill="#fff" {}
                text x=(MARGIN) y="22" { "Values are for " (first) ": blue is good, and orange is bad." }
                text x=(MARGIN) y="39" { (exactness) }
                path d=(self.edges(&corners)) fill="none" stroke="#555" stroke-width="1.5" {}
                @for (at, Corner { x, y }) in corners.iter().enumerate() {
                    g.node transform=(format!("translate({x} {y})")) { (self.node(at, largest)) }
                }
            }
        };
        Figure { name: String::new(), title: "Game tree".into(), svg: svg.into_string() }
    }

    /// The side of one square of a board.
    fn cell(&self) -> f64 {
        (42.0 / f64::from(self.nodes[0].position.size())).ceil().max(9.0)
    }

    fn node_height(&self) -> f64 {
        self.cell() * f64::from(self.nodes[0].position.size()) + 2.0 * PADDING
    }

    fn node_width(&self) -> f64 {
        self.node_height() + LABEL
    }

    fn corners(&self) -> Vec<Corner> {
        let mut places = vec![GridPlace::default(); self.nodes.len()];
        self.lay_out(0, 0.0, &mut 0.0, &mut places);
        let top = places.iter().map(|place| place.row).fold(f64::INFINITY, f64::min);
        let corner = |place: GridPlace| Corner {
            x: MARGIN + place.column * (self.node_width() + COLUMN_GAP),
            y: CAPTION_HEIGHT + MARGIN + (place.row - top) * (self.node_height() + ROW_GAP),
        };
        places.into_iter().map(corner).collect()
    }

    /// Gives each leaf the next row, and centres each parent on its children.
    fn lay_out(&self, at: usize, column: f64, next_row: &mut f64, places: &mut [GridPlace]) {
        let children = &self.nodes[at].children;
        let (Some(&first), Some(&last)) = (children.first(), children.last()) else {
            places[at] = GridPlace { column, row: *next_row };
            *next_row += 1.0;
            return;
        };
        for &child in children {
            self.lay_out(child, column + 1.0, next_row, places);
        }
        // Leaves close up on a lone sibling that has children, which would push them far away.
        let is_parent = |&rank: &usize| !self.nodes[children[rank]].children.is_empty();
        if let [rank] = (0..children.len()).filter(is_parent).collect::<Vec<_>>()[..] {
            let first_row = places[children[rank]].row - rank as f64;
            for (offset, &child) in children.iter().enumerate() {
                places[child].row = first_row + offset as f64;
            }
            // Level with that sibling, so that the line of play can be seen at one glance.
            places[at] = GridPlace { column, row: places[children[rank]].row };
        } else {
            places[at] = GridPlace { column, row: (places[first].row + places[last].row) / 2.0 };
        }
    }

    /// One path: an elbow to each child, and a stub where the children are hidden.
    fn edges(&self, corners: &[Corner]) -> String {
        let half_height = self.node_height() / 2.0;
        let mut path = String::new();
        for (node, corner) in self.nodes.iter().zip(corners) {
            let start = format!("M{} {}", corner.x + self.node_width(), corner.y + half_height);
            for child in node.children.iter().map(|&child| corners[child]) {
                path += &format!("{start}h{}V{}H{}", COLUMN_GAP / 2.0, child.y + half_height, child.x);
            }
            if node.children.is_empty() && node.has_hidden_children() {
                path += &format!("{start}h{STUB}");
            }
        }
        path
    }

    fn node(&self, at: usize, largest: f64) -> Markup {
        let ShownNode { position, square, .. } = &self.nodes[at];
        let NodeValue { value, exact } = self.values[at];
        let height = self.node_height();
        let side = height - 2.0 * PADDING;
        let grid: String = (1..position.size())
            .map(|line| PADDING + self.cell() * f64::from(line))
            .map(|at| format!("M{at} {PADDING}v{side}M{PADDING} {at}h{side}"))
            .collect();
        let frame = if at == self.selected { "#e00000" } else { "#888" };
        let thickness = if at == self.selected { 3.5 } else { 1.0 };
        let text = if exact {
            signed(value, 0)
        } else {
            format!("≈{}", signed(value, usize::from(value.abs() < 9.95)))
        };
        let name = square.map(|square| square.to_string()).unwrap_or_default();
        let label_x = height + LABEL / 2.0 - PADDING / 2.0;
        html! {
            rect width=(self.node_width()) height=(height) rx="3"
                fill=(colour(STRONGEST_TINT * value / largest)) stroke=(frame) stroke-width=(thickness) {}
            rect x=(PADDING) y=(PADDING) width=(side) height=(side) fill="#f4f4ee" {}
            path d=(grid) stroke="#c4c4bc" stroke-width="0.7" {}
            @for square in Squares(position.area()) { (self.mark(position, square)) }
            text x=(label_x) y=(height / 2.0 - 4.0) text-anchor="middle" { (name) }
            text x=(label_x) y=(height / 2.0 + 13.0) text-anchor="middle" font-weight="bold" { (text) }
        }
    }

    fn mark(&self, position: &G, square: Square) -> Markup {
        let cell = self.cell();
        let x = PADDING + cell * (f64::from(square.index() % 8) + 0.5);
        let y = PADDING + cell * (f64::from(square.index() / 8) + 0.5);
        let reach = (cell * 3.0).round() / 10.0;
        match position.owner(square) {
            Some(Side::White) if first_is_nought::<G>() => {
                let [left, right, top, bottom] = [x - reach, x + reach, y - reach, y + reach];
                let cross = format!("M{left} {top}L{right} {bottom}M{right} {top}L{left} {bottom}");
                html! { path d=(cross) stroke="#111" stroke-width="1.5" {} }
            }
            Some(Side::Black) if first_is_nought::<G>() => {
                html! { circle cx=(x) cy=(y) r=(reach) fill="none" stroke="#111" stroke-width="1.5" {} }
            }
            Some(owner) => {
                let fill = if owner == Side::Black { "#111" } else { "#fff" };
                let radius = cell / 2.0 - 1.0;
                html! { circle cx=(x) cy=(y) r=(radius) fill=(fill) stroke="#111" stroke-width="0.7" {} }
            }
            None if position.open().contains(square) => html! {},
            // A square that can never be played on.
            None => html! { circle cx=(x) cy=(y) r="1.2" fill="#888" {} },
        }
    }
}

/// Tic-tac-toe is drawn with its own marks, and the other games with discs.
fn first_is_nought<G: Rules>() -> bool {
    G::letter(Side::Black) == 'O'
}
