//! A dot and its interval for each of some names. Any number of long names fit, and no axis need start at zero.

use maud::{Markup, html};

use super::axis::Scale;
use super::canvas::{self, HORIZONTAL_AXIS_HEIGHT, LINE_HEIGHT, LegendEntry, MARGIN, WIDTH};
use super::{Axis, Chart, Figure, GREY, Style};
use crate::learn::stats::estimate::Estimate;
use crate::report::draw::text::visible;

const LABEL_LETTERS: usize = 22;
const ROW_GAP: f64 = 7.0;

pub struct DotRow {
    pub name: String,
    pub style: Style,
    pub value: Option<Estimate>,
    /// Drawn as a ring.
    pub training_value: Option<f64>,
}

/// A dashed line across the rows.
pub struct ReferenceLine {
    pub name: String,
    pub style: Style,
    pub value: Estimate,
}

impl DotRow {
    fn values(&self) -> impl Iterator<Item = Estimate> {
        self.value.into_iter().chain(self.training_value.map(Estimate::exact))
    }

    fn marks(&self, name: &str, axis: Axis, scale: Scale, y: f64) -> Markup {
        html! {
            @if let Some(value) = self.training_value {
                circle.point cx=(scale.place(value)) cy=(y) r="4.5" fill-opacity="0" stroke-width="1.3" {
                    title { (name) ", training games: " (axis.value_text(Estimate::exact(value))) }
                }
            }
            @if let Some(estimate) = self.value {
                @let [low, high] = [-1.0, 1.0].map(|side| estimate.value + side * estimate.margin.unwrap_or(0.0));
                path d={ "M" (scale.place(low)) " " (y) "H" (scale.place(high)) } stroke-width="2" {}
                path.point d=(self.style.marker_at(scale.place(estimate.value), y)) {
                    title { (name) ": " (axis.value_text(estimate)) }
                }
            }
        }
    }
}

impl Chart {
    pub fn dots(self, rows: &[DotRow], reference: Option<ReferenceLine>) -> Figure {
        let names: Vec<String> = rows.iter().map(|row| visible(&row.name)).collect();
        let labels: Vec<Vec<String>> =
            names.iter().map(|name| canvas::wrapped(name, LABEL_LETTERS)).collect();
        let label_width = canvas::width_of(labels.iter().flatten());
        let mut values: Vec<Estimate> = rows.iter().flat_map(DotRow::values).collect();
        values.extend(reference.as_ref().map(|line| line.value));
        let scale = self.scale(&values, MARGIN + label_width + 14.0, WIDTH - 2.0 * MARGIN);

        let top = self.top() - ROW_GAP;
        let mut bottom = top;
        let mut drawn = Vec::new();
        for ((row, name), lines) in rows.iter().zip(&names).zip(&labels) {
            let height = LINE_HEIGHT * lines.len() as f64 + ROW_GAP;
            let middle = bottom + height / 2.0;
            let label = canvas::text_lines(lines, MARGIN + label_width, middle, "end");
            let label = canvas::key(label, MARGIN, bottom, label_width, height);
            drawn.push(row.style.group(
                name,
                false,
                html! { (label) (row.marks(name, self.axis, scale, middle)) },
            ));
            bottom += height;
        }

        let across = |value: f64| format!("M{} {top}V{bottom}", scale.place(value));
        let entry = reference.as_ref().map(|line| LegendEntry { name: &line.name, style: line.style });
        let (legend, legend_height) = canvas::legend(entry.as_slice(), bottom + HORIZONTAL_AXIS_HEIGHT);
        let body = html! {
            (canvas::horizontal_axis(scale, self.axis.label(), top, bottom))
            @if let Axis::Difference(_) = self.axis { path d=(across(0.0)) stroke=(GREY) stroke-width="1.5" {} }
            @if let Some(ReferenceLine { name, style, value }) = &reference {
                (style.group(name, false, html! {
                    path.point d=(across(value.value)) stroke-width="2" stroke-dasharray=[style.dashes] {
                        title { (name) ": " (self.axis.value_text(*value)) }
                    }
                }))
            }
            @for row in drawn { (row) }
            (legend)
        };
        let is_cut = values.iter().any(|estimate| !scale.contains(estimate.value));
        self.finish(body, bottom + HORIZONTAL_AXIS_HEIGHT + legend_height, is_cut)
    }
}
