//! How a series is told from the others: by colour, and for print, by its marker and its dashes.

use maud::{Markup, html};

use super::COLOURS;

/// Paths from a point's middle: a circle, a square, a triangle, a diamond, and a triangle on its tip.
const MARKERS: [&str; 5] = [
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3-3h6v6h-6z",
    "m0-4.4l4 7h-8z",
    "m0-4.4l4.2 4.4l-4.2 4.4l-4.2-4.4z",
    "m0 4.4l4-7h-8z",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Style {
    pub colour: &'static str,
    marker: usize,
    pub(super) dashes: Option<&'static str>,
}

impl Style {
    /// Consecutive `marker`s differ.
    pub fn new(colour: &'static str, marker: usize) -> Self {
        Self { colour, marker: marker % MARKERS.len(), dashes: None }
    }

    /// No two of the first 45 are alike.
    pub fn nth(index: usize) -> Self {
        Self::new(COLOURS[index % COLOURS.len()], index)
    }

    pub fn dashed(self) -> Self {
        Self { dashes: Some("7 4"), ..self }
    }

    pub fn dotted(self) -> Self {
        Self { dashes: Some("2 3"), ..self }
    }

    /// The path of its marker at a point.
    pub(super) fn marker_at(self, x: f64, y: f64) -> String {
        format!("M{x} {y}{}", MARKERS[self.marker])
    }

    /// A group whose parts take its colour. A page picks the groups of one name together.
    pub(super) fn group(self, name: &str, is_faint: bool, parts: Markup) -> Markup {
        html! {
            g.series data-name=(name) stroke=(self.colour) fill=(self.colour) style={ "--own:" (self.colour) }
                opacity=[is_faint.then_some(0.4)] { (parts) }
        }
    }
}
