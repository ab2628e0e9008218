//! Line, dot and scatter charts as SVG.
//!
//! A chart is whole as a file. Its classes and its points' titles let a page theme it and make it interactive.

mod axis;
mod canvas;
mod dots;
mod lines;
mod style;

pub use self::axis::Axis;
pub use self::canvas::{INK, PAPER};
pub use self::dots::{DotRow, ReferenceLine};
pub use self::lines::Series;
pub use self::style::Style;
use super::text::visible;
use crate::learn::stats::estimate::Estimate;

pub const FONT: &str = "DejaVu Sans, Verdana, sans-serif";

/// Colours that stay apart under the common kinds of colour blindness.
pub const BLUE: &str = "#0072b2";
pub const ORANGE: &str = "#e69f00";
pub const GREEN: &str = "#009e73";
pub const RED: &str = "#d55e00";
pub const SKY: &str = "#56b4e9";
pub const PINK: &str = "#cc79a7";
pub const INDIGO: &str = "#332288";
pub const OLIVE: &str = "#999933";
pub const WINE: &str = "#882255";
pub const GREY: &str = "#777777";

/// For series that have no colour of their own.
pub const COLOURS: [&str; 9] = [BLUE, RED, GREEN, ORANGE, PINK, INDIGO, SKY, OLIVE, WINE];

pub struct Figure {
    /// The file's name, without its extension.
    pub name: String,
    pub title: String,
    pub svg: String,
}

pub struct Chart {
    name: String,
    title: String,
    /// Of the values.
    axis: Axis,
    /// Values that it must reach, besides the chart's own.
    reach: Vec<Estimate>,
}

impl Chart {
    pub fn new(name: impl ToString, title: impl ToString, axis: Axis) -> Self {
        Self { name: name.to_string(), title: visible(&title.to_string()), axis, reach: Vec::new() }
    }

    /// Charts that reach the values of them all have one scale.
    pub fn reaching(self, values: impl IntoIterator<Item = Estimate>) -> Self {
        Self { reach: values.into_iter().collect(), ..self }
    }

    /// The scale that shows these values and their intervals.
    fn scale(&self, values: &[Estimate], from: f64, to: f64) -> axis::Scale {
        let ends = |estimate: &Estimate| {
            // An interval from a handful of rows would flatten all else.
            let margin = estimate.margin.unwrap_or(0.0).min(self.axis.widest_margin());
            [estimate.value - margin, estimate.value + margin]
        };
        let shown: Vec<f64> = values.iter().chain(&self.reach).flat_map(ends).collect();
        self.axis.scale(&shown, from, to)
    }
}
