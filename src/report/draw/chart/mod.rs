//! Line, bar and scatter charts as SVG.
//!
//! kuva reads `$` in a label as mathematics, so no label may hold one. A model's name cannot.

mod axis;
mod legend;

use std::iter;

use kuva::prelude::*;

pub use self::axis::Axis;
use self::axis::{DISCS_PER_TICK, Span};
use self::legend::{LegendEntry, add_legend};
use super::text::visible;
use crate::learn::stats::estimate::Estimate;

pub const FONT: &str = "DejaVu Sans, Verdana, sans-serif";

const WIDTH: f64 = 500.0;
const HEIGHT: f64 = 370.0;
const SLANTED_LETTER_HEIGHT: f64 = 4.5;

/// A line with more points than this has no dots.
const MOST_DOTS: usize = 12;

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
pub const BLACK: &str = "#111111";

pub struct Figure {
    /// The file's name, without its extension.
    pub name: String,
    pub title: String,
    pub svg: String,
}

impl Figure {
    /// kuva numbers a chart's clipping path by a count of all that the process has drawn, so the same
    /// chart would not have the same bytes twice.
    pub(super) fn set_clip_number(&mut self, number: usize) {
        const PREFIX: &str = "kuva-clip-";
        let Some((_, after)) = self.svg.split_once(PREFIX) else { return };
        let digits: String = after.chars().take_while(char::is_ascii_digit).collect();
        self.svg = self.svg.replace(&format!("{PREFIX}{digits}"), &format!("{PREFIX}{number}"));
    }
}

pub struct Series {
    pub name: String,
    pub colour: &'static str,
    pub dashed: bool,
    pub points: Vec<(f64, Estimate)>,
}

impl Series {
    pub fn new(
        name: impl ToString,
        colour: &'static str,
        points: impl IntoIterator<Item = (f64, Estimate)>,
    ) -> Self {
        let name = visible(&name.to_string());
        Self { name, colour, dashed: false, points: points.into_iter().collect() }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    fn estimates(&self) -> impl Iterator<Item = Estimate> + Clone {
        self.points.iter().map(|&(_, y)| y)
    }

    /// Its bar in the group at this index.
    fn bar(&self, index: usize) -> Option<Estimate> {
        self.points.iter().find(|(x, _)| *x == index as f64).map(|&(_, y)| y)
    }

    /// A line in the band of its intervals, and then its dots if it has any.
    fn plots(&self, span: Span) -> Vec<Plot> {
        let points = || self.points.iter().map(|(x, y)| (*x, span.clamp(y.value)));
        let lower = self.estimates().map(|y| span.clamp(y.value - margin(y)));
        let upper = self.estimates().map(|y| span.clamp(y.value + margin(y)));
        let style = if self.dashed { LineStyle::Dashed } else { LineStyle::Solid };
        let line = LinePlot::new()
            .with_data(points())
            .with_color(self.colour)
            .with_line_style(style)
            .with_stroke_width(2.0)
            .with_band(lower, upper);

        let mut plots = vec![Plot::Line(line)];
        let most_dots = if self.dashed { 1 } else { MOST_DOTS };
        if self.points.len() <= most_dots {
            let dots = ScatterPlot::new().with_data(points()).with_color(self.colour).with_size(3.0);
            plots.push(Plot::Scatter(dots));
        }
        plots
    }
}

fn margin(estimate: Estimate) -> f64 {
    estimate.margin.unwrap_or(0.0)
}

/// The top of an interval, which an axis must reach, unless it is over twice the value.
fn top(estimate: Estimate) -> f64 {
    estimate.value + margin(estimate).min(estimate.value.abs())
}

/// A dashed line across a bar chart.
pub struct ReferenceLine {
    pub name: &'static str,
    pub height: Estimate,
}

impl ReferenceLine {
    fn plot(&self, groups: usize, span: Span) -> Plot {
        let y = span.clamp(self.height.value);
        let lower = span.clamp(self.height.value - margin(self.height));
        let upper = span.clamp(self.height.value + margin(self.height));
        let line = LinePlot::new().with_data([(0.5, y), (groups as f64 + 0.5, y)]);
        Plot::Line(line.with_color(BLACK).with_dashed().with_band([lower; 2], [upper; 2]))
    }
}

pub struct Chart {
    name: String,
    title: String,
    y: Axis,
    /// Values that the vertical axis must reach, besides the chart's own.
    reach: Vec<f64>,
}

impl Chart {
    pub fn new(name: impl ToString, title: impl ToString, y: Axis) -> Self {
        Self { name: name.to_string(), title: visible(&title.to_string()), y, reach: Vec::new() }
    }

    /// Charts that reach the values of them all have one scale.
    pub fn reaching(self, values: impl IntoIterator<Item = Estimate>) -> Self {
        Self { reach: values.into_iter().map(top).collect(), ..self }
    }

    /// Lines, with a band for each interval.
    pub fn lines(self, x: Axis, mut series: Vec<Series>) -> Figure {
        series.retain(|series| !series.points.is_empty());
        let x_span = x.span(series.iter().flat_map(|series| &series.points).map(|&(x, _)| x));
        let y_span = self.y_span(&series);
        let plots: Vec<Plot> = series.iter().flat_map(|series| series.plots(y_span)).collect();
        let layout = x.set_as_x(self.layout(&plots, &series), x_span);
        let legend: Vec<LegendEntry> = series.iter().map(LegendEntry::of_line).collect();
        self.draw(plots, layout, &legend)
    }

    /// A group of bars for each label. A series's points are placed by the index of their label.
    pub fn bars(self, labels: &[String], series: &[Series], level: Option<ReferenceLine>) -> Figure {
        let span = self.y_span(series);
        let mut plots = Vec::new();
        let mut legend: Vec<LegendEntry> = series.iter().map(LegendEntry::of_bars).collect();
        if !labels.is_empty() {
            plots.push(bar_plot(labels, series, span));
            if let Some(level) = level {
                plots.push(level.plot(labels.len(), span));
                legend.push(LegendEntry { name: level.name, colour: BLACK, dashed: true, thickness: 2.5 });
            }
        }
        let mut layout = self.layout(&plots, series).with_x_label("Model").with_x_tick_rotate(-35.0);
        // Slanted labels take their room from the bars, unless the chart grows with them.
        let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        layout = layout.with_height(HEIGHT + SLANTED_LETTER_HEIGHT * longest as f64);
        if !labels.is_empty() {
            layout = layout.with_x_axis_min(0.5).with_x_axis_max(labels.len() as f64 + 0.5);
        }
        self.draw(plots, layout, &legend)
    }

    /// Points, over the diagonal on which the two axes agree.
    pub fn scatter(self, x: Axis, points: impl Iterator<Item = (f64, f64)>) -> Figure {
        let span = self.y.span(iter::empty());
        let corners = [(span.low, span.low), (span.high, span.high)];
        let diagonal = LinePlot::new().with_data(corners).with_color(GREY).with_dashed();
        let dots = ScatterPlot::new()
            .with_data(points.map(|(x, y)| (span.clamp(x), span.clamp(y))))
            .with_color(BLUE)
            .with_size(2.5)
            .with_marker_opacity(0.45);
        let plots = vec![Plot::Line(diagonal), Plot::Scatter(dots)];
        let layout = x.set_as_x(self.layout(&plots, &[]), span).with_y_tick_step(DISCS_PER_TICK);
        self.draw(plots, layout, &[])
    }

    fn y_span(&self, series: &[Series]) -> Span {
        self.y.span(series.iter().flat_map(Series::estimates).map(top).chain(self.reach.iter().copied()))
    }

    fn layout(&self, plots: &[Plot], series: &[Series]) -> Layout {
        let span = self.y_span(series);
        let mut layout = if plots.is_empty() {
            Layout::new((0.0, 1.0), (span.low, span.high)).with_subtitle("There is nothing to show")
        } else {
            Layout::auto_from_plots(plots)
        };
        if series.iter().flat_map(Series::estimates).any(|y| !span.contains(y.value)) {
            layout = layout.with_subtitle("Values beyond the axis are drawn at its end");
        }
        layout
            .with_title(&self.title)
            .with_y_label(self.y.label())
            .with_y_axis_min(span.low)
            .with_y_axis_max(span.high)
            .with_width(WIDTH)
            .with_height(HEIGHT)
            .with_font_family(FONT)
            .with_title_size(17)
            .with_label_size(15)
            .with_tick_size(14)
            .with_body_size(14)
    }

    fn draw(self, plots: Vec<Plot>, layout: Layout, legend: &[LegendEntry]) -> Figure {
        let mut scene = render_multiple(plots, layout);
        add_legend(&mut scene, legend);
        let mut figure =
            Figure { name: self.name, title: self.title, svg: SvgBackend::new().render_scene(&scene) };
        figure.set_clip_number(0);
        figure
    }
}

fn bar_plot(labels: &[String], series: &[Series], span: Span) -> Plot {
    let mut plot = BarPlot::new();
    let mut error_bars = Vec::new();
    for (index, label) in labels.iter().enumerate() {
        let mut group = Vec::new();
        for series in series {
            let bar = series.bar(index).unwrap_or(Estimate::exact(0.0));
            let height = span.clamp(bar.value);
            let below = margin(bar).min(height - span.low);
            let above = margin(bar).min(span.high - height);
            group.push((height, series.colour));
            error_bars.push((below, above));
        }
        plot = plot.with_group(visible(label), group);
    }
    if error_bars.iter().any(|&(below, above)| below + above > 0.0) {
        plot = plot.with_asymmetric_error(error_bars);
    }
    Plot::Bar(plot)
}
