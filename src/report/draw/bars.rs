//! Horizontal bars with labels of any length.

use maud::html;

use super::chart::{BLUE, FONT, Figure};
use super::text::visible;

const ROW_HEIGHT: f64 = 26.0;
const TOP: f64 = 44.0;
const PLOT_WIDTH: f64 = 340.0;
const LETTER_WIDTH: f64 = 8.4;

pub struct Bar {
    pub label: String,
    /// From zero.
    pub length: f64,
    /// The half-width of an interval about its end, or zero.
    pub margin: f64,
    /// Written beside it.
    pub text: String,
}

pub fn horizontal(title: &str, axis: &str, bars: &[Bar]) -> Figure {
    let title = visible(title);
    let left = column_width(bars.iter().map(|bar| &bar.label));
    let right = column_width(bars.iter().map(|bar| &bar.text));
    let width = (left + PLOT_WIDTH + right).ceil();
    let bottom = TOP + ROW_HEIGHT * bars.len() as f64;
    let low = bars.iter().map(|bar| bar.length - bar.margin).fold(0.0, f64::min);
    let high = bars.iter().map(|bar| bar.length + bar.margin).fold(1e-9, f64::max);
    let x = |value: f64| (left + PLOT_WIDTH * (value - low) / (high - low)).round();
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(bottom + 36.0)
            font-family=(FONT) font-size="14"
        {
            rect width="100%" height="100%" fill="#fff" {}
            text x=(width / 2.0) y="24" font-size="17" text-anchor="middle" { (title) }
            @for (index, bar) in bars.iter().enumerate() {
                @let y = TOP + ROW_HEIGHT * (index as f64 + 0.5);
                @let length = (x(bar.length) - x(0.0)).abs();
                text x=(left - 10.0) y=(y + 5.0) text-anchor="end" { (visible(&bar.label)) }
                rect x=(x(bar.length.min(0.0))) y=(y - 9.0) width=(length) height="18" fill=(BLUE) {}
                path d={ "M" (x(bar.length - bar.margin)) " " (y) "H" (x(bar.length + bar.margin)) }
                    stroke="#111" stroke-width="2" {}
                text x=(left + PLOT_WIDTH + 10.0) y=(y + 5.0) { (visible(&bar.text)) }
            }
            path d={ "M" (x(0.0)) " " (TOP) "V" (bottom) } stroke="#111" {}
            text x=(left + PLOT_WIDTH / 2.0) y=(bottom + 24.0) text-anchor="middle" { (axis) }
        }
    };
    Figure { name: String::new(), title, svg: svg.into_string() }
}

/// The room that the longest of some texts needs.
fn column_width<'a>(texts: impl Iterator<Item = &'a String>) -> f64 {
    let letters = texts.map(|text| visible(text).chars().count()).max().unwrap_or(0);
    20.0 + LETTER_WIDTH * letters as f64
}
