//! Charts with two axes: lines, and scattered points.

use maud::{Markup, html};

use super::axis::Scale;
use super::canvas::{self, HORIZONTAL_AXIS_HEIGHT, LINE_HEIGHT, LegendEntry, MARGIN, WIDTH};
use super::{Axis, Chart, Figure, GREY, Style};
use crate::learn::stats::estimate::Estimate;
use crate::report::draw::text::visible;

const LEFT: f64 = 58.0;
const PLOT_HEIGHT: f64 = 250.0;
/// Of a label on a line.
const LABEL_LETTERS: usize = 15;
const LEADER_WIDTH: f64 = 14.0;

/// A line with more points than this shows none of them until they are pointed at.
const MOST_MARKERS: usize = 12;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Emphasis {
    /// Thin and pale, with no band, and named in the legend.
    Faint,
    /// Named in the legend.
    Plain,
    /// Named at its end.
    Labelled,
}

pub struct Series {
    name: String,
    style: Style,
    emphasis: Emphasis,
    pub points: Vec<(f64, Estimate)>,
}

impl Series {
    pub fn new(name: impl ToString, style: Style, points: impl IntoIterator<Item = (f64, Estimate)>) -> Self {
        let name = visible(&name.to_string());
        Self { name, style, emphasis: Emphasis::Plain, points: points.into_iter().collect() }
    }

    pub fn labelled(self) -> Self {
        Self { emphasis: Emphasis::Labelled, ..self }
    }

    pub fn faint(self) -> Self {
        Self { emphasis: Emphasis::Faint, ..self }
    }

    fn label(&self) -> Option<Vec<String>> {
        (self.emphasis == Emphasis::Labelled).then(|| canvas::wrapped(&self.name, LABEL_LETTERS))
    }
}

struct Plot {
    x_axis: Axis,
    y_axis: Axis,
    x: Scale,
    y: Scale,
}

impl Plot {
    fn axes(&self) -> Markup {
        html! {
            (canvas::horizontal_axis(self.x, self.x_axis.label(), self.y.to, self.y.from))
            (canvas::vertical_axis(self.y, self.y_axis.label(), self.x.from, self.x.to))
        }
    }

    fn path(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        let places: Vec<String> =
            points.map(|(x, y)| format!("{} {}", self.x.place(x), self.y.place(y))).collect();
        format!("M{}", places.join("L"))
    }

    /// A line in the band of its intervals, with a title on each point.
    fn line(&self, series: &Series) -> Markup {
        let Series { name, style, emphasis, points } = series;
        let edge =
            |side: f64| points.iter().map(move |(x, y)| (*x, y.value + side * y.margin.unwrap_or(0.0)));
        let has_band = *emphasis != Emphasis::Faint && points.iter().any(|(_, y)| y.margin.is_some());
        let has_markers = points.len() == 1 || style.dashes.is_none() && points.len() <= MOST_MARKERS;
        let thickness = if *emphasis == Emphasis::Faint { 1.3 } else { 2.2 };
        html! {
            @if has_band {
                path d={ (self.path(edge(1.0).chain(edge(-1.0).rev()))) "z" } fill-opacity="0.15"
                    stroke=[(points.len() > 1).then_some("none")] {}
            }
            path d=(self.path(edge(0.0))) fill="none" stroke-width=(thickness) stroke-dasharray=[style.dashes] {}
            @for &(x, y) in points {
                path.point d=(style.marker_at(self.x.place(x), self.y.place(y.value))) stroke="none"
                    fill-opacity=[(!has_markers).then_some(0)]
                {
                    title { (name) ", " (self.x_axis.place_text(x)) ": " (self.y_axis.value_text(y)) }
                }
            }
        }
    }

    /// The label of each series that has one, beside its last point and clear of the others.
    fn labels(&self, all: &[Series]) -> Vec<Markup> {
        let end = |series: &Series| {
            let (x, y) = series.points[series.points.len() - 1];
            (self.x.place(x), self.y.place(y.value))
        };
        let mut order: Vec<(usize, Vec<String>)> =
            all.iter().enumerate().filter_map(|(index, series)| Some((index, series.label()?))).collect();
        order.sort_by(|a, b| end(&all[a.0]).1.total_cmp(&end(&all[b.0]).1));
        let height = |lines: &[String]| LINE_HEIGHT * lines.len() as f64 + 2.0;

        let mut labels = vec![Markup::default(); all.len()];
        let mut free_from = self.y.to - LINE_HEIGHT / 2.0;
        let mut still_needed: f64 = order.iter().map(|(_, lines)| height(lines)).sum();
        for (index, lines) in &order {
            let (x, y) = end(&all[*index]);
            let lowest = self.y.from + LINE_HEIGHT / 2.0 - still_needed;
            let top = (y - height(lines) / 2.0).min(lowest).max(free_from).round();
            let [left, middle] = [self.x.to + LEADER_WIDTH, top + height(lines) / 2.0];
            let text = canvas::text_lines(lines, left, middle, "start");
            labels[*index] = html! {
                path d={ "M" (format!("{:.1}", x + 5.0)) " " (y) "L" (left - 3.0) " " (middle) } fill="none" {}
                (canvas::key(text, left, top, canvas::width_of(lines), height(lines)))
            };
            free_from = top + height(lines);
            still_needed -= height(lines);
        }
        labels
    }
}

impl Chart {
    fn plot(&self, x_axis: Axis, xs: &[f64], ys: &[Estimate], right: f64) -> Plot {
        let y = self.scale(ys, self.top() + PLOT_HEIGHT, self.top());
        Plot { x_axis, y_axis: self.axis, x: x_axis.scale(xs, LEFT, right), y }
    }

    /// Lines, with a band for each interval.
    pub fn lines(self, x_axis: Axis, mut all: Vec<Series>) -> Figure {
        all.retain(|series| !series.points.is_empty());
        // The faint ones lie under the others.
        all.sort_by_key(|series| series.emphasis != Emphasis::Faint);
        let (xs, ys): (Vec<f64>, Vec<Estimate>) = all.iter().flat_map(|series| series.points.clone()).unzip();
        let labels: Vec<String> = all.iter().filter_map(Series::label).flatten().collect();
        let label_room = if labels.is_empty() { 6.0 } else { LEADER_WIDTH + canvas::width_of(&labels) - 8.0 };
        let plot = self.plot(x_axis, &xs, &ys, WIDTH - MARGIN - label_room);

        let listed = all.iter().filter(|series| series.emphasis != Emphasis::Labelled);
        let entries: Vec<LegendEntry> =
            listed.map(|series| LegendEntry { name: &series.name, style: series.style }).collect();
        let legend_top = plot.y.from + HORIZONTAL_AXIS_HEIGHT;
        let (legend, legend_height) = canvas::legend(&entries, legend_top);
        let body = html! {
            (plot.axes())
            @for (series, label) in all.iter().zip(plot.labels(&all)) {
                (series.style.group(&series.name, series.emphasis == Emphasis::Faint, html! { (plot.line(series)) (label) }))
            }
            (legend)
        };
        let is_cut = ys.iter().any(|y| !plot.y.contains(y.value));
        self.finish(body, legend_top + legend_height, is_cut)
    }

    /// The points of one series, over the diagonal on which the two axes agree.
    pub fn scatter(self, x_axis: Axis, name: &str, style: Style, points: &[(f64, f64)]) -> Figure {
        let plot = self.plot(x_axis, &[], &[], WIDTH - 2.0 * MARGIN);
        let diagonal = plot.path([plot.y.low, plot.y.high].into_iter().map(|end| (end, end)));
        let dots = html! {
            @for &(x, y) in points {
                circle cx=(plot.x.place(x)) cy=(plot.y.place(y)) r="2.5" stroke="none" fill-opacity="0.45" {}
            }
        };
        let body = html! {
            (plot.axes())
            path d=(diagonal) stroke=(GREY) stroke-dasharray="7 4" {}
            (style.group(&visible(name), false, dots))
        };
        let is_cut = points.iter().any(|&(x, _)| !plot.x.contains(x));
        self.finish(body, plot.y.from + HORIZONTAL_AXIS_HEIGHT, is_cut)
    }
}
