//! Horizontal bars with labels of any length. They may hold a user's text, so kuva is not used.

use maud::html;

use super::chart::{BLUE, FONT, Figure};
use crate::base::error::printable;

const ROW: f64 = 26.0;
const TOP: f64 = 44.0;
const PLOT: f64 = 340.0;
const LETTER: f64 = 8.4;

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
    let labels: Vec<String> = bars.iter().map(|bar| printable(&bar.label)).collect();
    let room = |texts: &mut dyn Iterator<Item = &String>| {
        20.0 + LETTER * texts.map(|text| text.chars().count()).fold(0, usize::max) as f64
    };
    let left = room(&mut labels.iter());
    let width = (left + PLOT + room(&mut bars.iter().map(|bar| &bar.text))).ceil();
    let bottom = TOP + ROW * bars.len() as f64;
    let low = bars.iter().map(|bar| bar.length - bar.margin).fold(0.0, f64::min);
    let high = bars.iter().map(|bar| bar.length + bar.margin).fold(1e-9, f64::max);
    let x = |value: f64| (left + PLOT * (value - low) / (high - low)).round();
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(bottom + 36.0) font-family=(FONT) font-size="14" {
            rect width="100%" height="100%" fill="#fff" {}
            text x=(width / 2.0) y="24" font-size="17" text-anchor="middle" { (title) }
            @for (index, (bar, label)) in bars.iter().zip(&labels).enumerate() {
                @let y = TOP + ROW * (index as f64 + 0.5);
                text x=(left - 10.0) y=(y + 5.0) text-anchor="end" { (label) }
                rect x=(x(bar.length.min(0.0))) y=(y - 9.0) width=((x(bar.length) - x(0.0)).abs()) height="18" fill=(BLUE) {}
                path d={ "M" (x(bar.length - bar.margin)) " " (y) "H" (x(bar.length + bar.margin)) } stroke="#111" stroke-width="2" {}
                text x=(left + PLOT + 10.0) y=(y + 5.0) { (bar.text) }
            }
            path d={ "M" (x(0.0)) " " (TOP) "V" (bottom) } stroke="#111" {}
            text x=(left + PLOT / 2.0) y=(bottom + 24.0) text-anchor="middle" { (axis) }
        }
    };
    Figure { name: String::new(), title: title.into(), svg: svg.into_string() }
}
