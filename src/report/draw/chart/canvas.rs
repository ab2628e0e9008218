//! What all charts share: the title, the axes, text that wraps, and the legend.

use std::mem;

use maud::{Markup, html};

use super::axis::Scale;
use super::{Chart, FONT, Figure, Style};

pub const INK: &str = "#1c2024";
pub const PAPER: &str = "#fff";
const RULE: &str = "#dde1e5";

/// So narrow that its text can be read on a phone.
pub const WIDTH: f64 = 470.0;
pub const MARGIN: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 16.0;
/// Of the widest common letters, at the size of the text.
pub const LETTER_WIDTH: f64 = 7.8;
const TITLE_LETTERS: usize = 48;
const TITLE_HEIGHT: f64 = 19.0;
const SWATCH_WIDTH: f64 = 26.0;

/// Breaks a text into lines of at most `letters`, after a space or a mark where it can.
pub fn wrapped(text: &str, letters: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for piece in text.split_inclusive([' ', ':', '/', '-', ',']) {
        if !line.is_empty() && line.chars().count() + piece.trim_end().chars().count() > letters {
            lines.push(mem::take(&mut line));
        }
        for character in piece.chars() {
            if character != ' ' && line.chars().count() >= letters {
                lines.push(mem::take(&mut line));
            }
            line.push(character);
        }
    }
    lines.push(line);
    lines
}

/// The room that the longest of some lines needs.
pub fn width_of<'a>(lines: impl IntoIterator<Item = &'a String>) -> f64 {
    (LETTER_WIDTH * lines.into_iter().map(|line| line.chars().count()).max().unwrap_or(0) as f64).ceil()
}

/// Lines of text, centred on the height `y`.
pub fn text_lines(lines: &[String], x: f64, y: f64, anchor: &str) -> Markup {
    let first = y + 4.5 - LINE_HEIGHT * (lines.len() - 1) as f64 / 2.0;
    html! {
        @for (index, line) in lines.iter().enumerate() {
            text.ink x=(x) y=(format!("{:.1}", first + LINE_HEIGHT * index as f64)) text-anchor=(anchor)
                fill=(INK) stroke="none" { (line.trim_end()) }
        }
    }
}

fn text(content: &str, x: f64, y: f64, anchor: &str) -> Markup {
    text_lines(&[content.to_owned()], x, y, anchor)
}

/// The ticks of a horizontal axis, with their rules from `top` to `bottom`, and its label.
pub fn horizontal_axis(scale: Scale, label: &str, top: f64, bottom: f64) -> Markup {
    let middle = ((scale.from + scale.to) / 2.0).min(WIDTH - MARGIN - width_of([&label.to_owned()]) / 2.0);
    html! {
        @for tick in scale.ticks() {
            path.rule d={ "M" (tick.at) " " (top) "V" (bottom) } stroke=(RULE) {}
            (text(&tick.label, tick.at, bottom + 12.0, "middle"))
        }
        (text(label, middle, bottom + 31.0, "middle"))
    }
}

pub const HORIZONTAL_AXIS_HEIGHT: f64 = 42.0;

pub fn vertical_axis(scale: Scale, label: &str, left: f64, right: f64) -> Markup {
    html! {
        @for tick in scale.ticks() {
            path.rule d={ "M" (left) " " (tick.at) "H" (right) } stroke=(RULE) {}
            (text(&tick.label, left - 6.0, tick.at, "end"))
        }
        g transform={ "translate(" (MARGIN) " " ((scale.from + scale.to) / 2.0) ") rotate(-90)" } {
            (text(label, 0.0, 0.0, "middle"))
        }
    }
}

pub struct LegendEntry<'a> {
    pub name: &'a str,
    pub style: Style,
}

/// Entries that flow in rows from the height `top`, and the height that they take.
pub fn legend(entries: &[LegendEntry], top: f64) -> (Markup, f64) {
    const LETTERS: usize = ((WIDTH - 2.0 * MARGIN - SWATCH_WIDTH - 6.0) / LETTER_WIDTH) as usize;
    const GAP: f64 = 8.0;
    let mut keys = Vec::new();
    let [mut x, mut y, mut row_height] = [MARGIN, top, 0.0];
    for LegendEntry { name, style } in entries {
        let lines = wrapped(name, LETTERS);
        let width = SWATCH_WIDTH + 6.0 + width_of(&lines);
        if x > MARGIN && x + width > WIDTH - MARGIN {
            [x, y, row_height] = [MARGIN, y + row_height, 0.0];
        }
        let height = LINE_HEIGHT * lines.len() as f64 + GAP;
        let middle = y + height / 2.0;
        let swatch = html! {
            path d={ "M" (x) " " (middle) "h" (SWATCH_WIDTH) } stroke-width="2" stroke-dasharray=[style.dashes] {}
            @if style.dashes.is_none() { path d=(style.marker_at(x + SWATCH_WIDTH / 2.0, middle)) stroke="none" {} }
            (text_lines(&lines, x + SWATCH_WIDTH + 6.0, middle, "start"))
        };
        keys.push(style.group(name, false, key(swatch, x, y, width, height)));
        x += width + 1.5 * GAP;
        row_height = f64::max(row_height, height);
    }
    (html! { @for key in keys { (key) } }, y + row_height - top)
}

/// What a reader presses to pick a series, anywhere in its box.
pub fn key(label: Markup, x: f64, y: f64, width: f64, height: f64) -> Markup {
    html! { g.key { rect x=(x) y=(y) width=(width) height=(height) fill-opacity="0" stroke="none" {} (label) } }
}

impl Chart {
    /// The height at which the plot can start.
    pub(super) fn top(&self) -> f64 {
        MARGIN + TITLE_HEIGHT * wrapped(&self.title, TITLE_LETTERS).len() as f64 + 12.0
    }

    /// `bottom` is the height at which `body` ends. `is_cut` says that some value lies beyond its axis.
    pub(super) fn finish(self, body: Markup, bottom: f64, is_cut: bool) -> Figure {
        let height = (bottom + if is_cut { LINE_HEIGHT + MARGIN } else { MARGIN / 2.0 }).ceil();
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" class="chart" width=(WIDTH) height=(height)
                viewBox={ "0 0 " (WIDTH) " " (height) } font-family=(FONT) font-size="13"
            {
                rect.paper width="100%" height="100%" fill=(PAPER) {}
                @for (index, line) in (1..).zip(wrapped(&self.title, TITLE_LETTERS)) {
                    text.ink x=(MARGIN) y=(MARGIN + TITLE_HEIGHT * f64::from(index) - 5.0) font-size="15.5" fill=(INK) {
                        (line.trim_end())
                    }
                }
                (body)
                @if is_cut { (text("Values beyond the axis are drawn at its end.", MARGIN, bottom + 10.0, "start")) }
            }
        };
        Figure { name: self.name, title: self.title, svg: svg.into_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_every_letter_and_fits_its_width() {
        assert_eq!(wrapped("knn:k=25:task=regress", 15), ["knn:k=25:", "task=regress"]);
        for text in ["", "a", "MAE of a model with a long name", &"é".repeat(40)] {
            let lines = wrapped(text, 12);
            assert!(lines.concat() == text && lines.iter().all(|line| line.trim_end().chars().count() <= 12));
        }
    }
}
