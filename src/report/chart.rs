//! Line, bar and scatter charts as SVG.
//!
//! kuva reads `$` in a label as mathematics, so no label holds a user's text.

use kuva::prelude::*;
use kuva::render::render::{Primitive, Scene, TextAnchor};

use crate::learn::results::Estimate;

pub const FONT: &str = "DejaVu Sans, Verdana, sans-serif";

const WIDTH: f64 = 500.0;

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
        Self { name: name.to_string(), colour, dashed: false, points: points.into_iter().collect() }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }
}

/// What an axis measures, which decides its range and ticks.
#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Turn,
    Games,
    Round,
    Elo,
    Mae,
    /// R² or accuracy, by name. R² has no lower bound, so it is cut at -1.
    Score(&'static str),
    /// A final score, by name.
    Discs(&'static str),
    /// A probability, by name.
    Chance(&'static str),
    Percent(&'static str),
}

impl Axis {
    fn label(self) -> &'static str {
        match self {
            Self::Turn => "Turn (discs placed)",
            Self::Games => "Training games",
            Self::Round => "Round",
            Self::Elo => "Elo",
            Self::Mae => "MAE (discs)",
            Self::Score(name) | Self::Discs(name) | Self::Chance(name) | Self::Percent(name) => name,
        }
    }

    fn range(self, values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
        let (least, most) = (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max));
        match self {
            Self::Turn => (0.0, 62.0),
            Self::Games => (10f64.powf(least.clamp(1.0, 100.0).log10().floor()), most.max(100.0).powf(1.08)),
            Self::Round => (0.0, most.max(1.0) + 0.5),
            Self::Elo => (0.0, (most.max(0.0) / 100.0 + 0.01).ceil() * 100.0),
            Self::Mae => (0.0, (most.clamp(1.0, 100.0) / 5.0 + 0.01).ceil() * 5.0),
            Self::Score(_) => ((least.clamp(-1.0, 0.0) * 10.0).floor() / 10.0, 1.0),
            Self::Discs(_) => (-64.0, 64.0),
            Self::Chance(_) => (0.0, 1.0),
            Self::Percent(_) => (0.0, 100.0),
        }
    }
}

/// The top of an interval, which an axis must reach.
fn top(estimate: Estimate) -> f64 {
    estimate.value + estimate.margin.unwrap_or(0.0).min(estimate.value.abs())
}

pub struct Chart {
    pub name: String,
    pub title: String,
    pub y: Axis,
}

impl Chart {
    pub fn new(name: impl ToString, title: impl ToString, y: Axis) -> Self {
        Self { name: name.to_string(), title: title.to_string(), y }
    }

    /// Lines, with a band for each interval.
    pub fn lines(self, x: Axis, mut series: Vec<Series>) -> Figure {
        series.retain(|series| !series.points.is_empty());
        let points = || series.iter().flat_map(|series| &series.points);
        let (x_range, y_range) =
            (x.range(points().map(|point| point.0)), self.y.range(points().map(|point| top(point.1))));
        let within = |value: f64| value.clamp(y_range.0, y_range.1);
        let mut plots = Vec::new();
        for series in &series {
            let points = || series.points.iter().map(|(x, y)| (*x, within(y.value)));
            let bound = |side: f64| {
                series.points.iter().map(move |(_, y)| within(y.value + side * y.margin.unwrap_or(0.0)))
            };
            let style = if series.dashed { LineStyle::Dashed } else { LineStyle::Solid };
            let line = LinePlot::new()
                .with_data(points())
                .with_color(series.colour)
                .with_line_style(style)
                .with_stroke_width(2.0);
            plots.push(Plot::Line(line.with_band(bound(-1.0), bound(1.0))));
            if series.points.len() <= 12 && (!series.dashed || series.points.len() == 1) {
                plots.push(Plot::Scatter(
                    ScatterPlot::new().with_data(points()).with_color(series.colour).with_size(3.0),
                ));
            }
        }
        let cut = points().any(|point| within(point.1.value) != point.1.value);
        let layout = with_x_axis(self.layout(&plots, y_range, cut), x, x_range);
        self.draw(plots, layout, &series.iter().map(Key::line).collect::<Vec<_>>())
    }

    /// A group of bars for each label. A series's points are placed by the index of their label.
    pub fn bars(self, labels: &[String], series: &[Series], reference: Option<(&str, Estimate)>) -> Figure {
        let values = series.iter().flat_map(|series| &series.points).map(|point| point.1.value);
        let range = self.y.range(series.iter().flat_map(|series| &series.points).map(|point| top(point.1)));
        let at = |series: &Series, index: usize| {
            series.points.iter().find(|point| point.0 == index as f64).map(|point| point.1)
        };
        let (mut bars, mut margins) = (BarPlot::new(), Vec::new());
        for (index, label) in labels.iter().enumerate() {
            let heights: Vec<f64> = series
                .iter()
                .map(|series| at(series, index).map_or(0.0, |y| y.value.clamp(range.0, range.1)))
                .collect();
            for (series, height) in series.iter().zip(&heights) {
                let margin = at(series, index).and_then(|y| y.margin).unwrap_or(0.0);
                margins.push((margin.min(height - range.0), margin.min(range.1 - height)));
            }
            bars = bars.with_group(label, heights.into_iter().zip(series.iter().map(|series| series.colour)));
        }
        if margins.iter().any(|&(below, above)| below + above > 0.0) {
            bars = bars.with_asymmetric_error(margins);
        }
        let mut plots = Vec::new();
        if !labels.is_empty() {
            plots.push(Plot::Bar(bars));
        }
        let mut keys: Vec<Key> =
            series.iter().map(|series| Key { thickness: 12.0, ..Key::line(series) }).collect();
        if let Some((name, level)) = reference.filter(|_| !labels.is_empty()) {
            keys.push(Key { name, colour: BLACK, dashed: true, thickness: 2.5 });
            let bound =
                |side: f64| [(level.value + side * level.margin.unwrap_or(0.0)).clamp(range.0, range.1); 2];
            let line =
                LinePlot::new().with_data([0.5, labels.len() as f64 + 0.5].into_iter().zip(bound(0.0)));
            plots.push(Plot::Line(line.with_color(BLACK).with_dashed().with_band(bound(-1.0), bound(1.0))));
        }
        let cut = values.into_iter().any(|value| !(range.0..=range.1).contains(&value));
        let layout = self.layout(&plots, range, cut).with_x_label("Model").with_x_tick_rotate(-35.0);
        let layout = if labels.is_empty() {
            layout
        } else {
            layout.with_x_axis_min(0.5).with_x_axis_max(labels.len() as f64 + 0.5)
        };
        self.draw(plots, layout, &keys)
    }

    /// Points, over the diagonal on which the two axes agree.
    pub fn scatter(self, x: Axis, points: &[(f64, f64)]) -> Figure {
        let (low, high) = self.y.range(std::iter::empty());
        let shown = points.iter().map(|&(x, y)| (x.clamp(low, high), y.clamp(low, high)));
        let plots = vec![
            Plot::Line(LinePlot::new().with_data([(low, low), (high, high)]).with_color(GREY).with_dashed()),
            Plot::Scatter(
                ScatterPlot::new().with_data(shown).with_color(BLUE).with_size(2.5).with_marker_opacity(0.45),
            ),
        ];
        let layout =
            with_x_axis(self.layout(&plots, (low, high), false), x, (low, high)).with_y_tick_step(16.0);
        self.draw(plots, layout, &[])
    }

    fn layout(&self, plots: &[Plot], (low, high): (f64, f64), cut: bool) -> Layout {
        let layout = if plots.is_empty() {
            Layout::new((0.0, 1.0), (low, high)).with_subtitle("There is nothing to show")
        } else {
            Layout::auto_from_plots(plots)
        };
        let layout =
            if cut { layout.with_subtitle("Values beyond the axis are drawn at its end") } else { layout };
        layout
            .with_title(&self.title)
            .with_y_label(self.y.label())
            .with_y_axis_min(low)
            .with_y_axis_max(high)
            .with_width(WIDTH)
            .with_height(370.0)
            .with_font_family(FONT)
            .with_title_size(17)
            .with_label_size(15)
            .with_tick_size(14)
            .with_body_size(14)
    }

    fn draw(self, plots: Vec<Plot>, layout: Layout, keys: &[Key]) -> Figure {
        let mut scene = render_multiple(plots, layout);
        add_legend(&mut scene, keys);
        Figure { name: self.name, title: self.title, svg: SvgBackend::new().render_scene(&scene) }
    }
}

/// An entry of a legend.
struct Key<'a> {
    name: &'a str,
    colour: &'static str,
    dashed: bool,
    thickness: f64,
}

impl<'a> Key<'a> {
    fn line(series: &'a Series) -> Self {
        Self { name: &series.name, colour: series.colour, dashed: series.dashed, thickness: 2.5 }
    }
}

/// Grows the chart downwards. kuva's own legend is cut off there when it needs a third row.
fn add_legend(scene: &mut Scene, keys: &[Key]) {
    const MARGIN: f64 = 24.0;
    const SWATCH: f64 = 26.0;
    const LETTER: f64 = 7.6;
    const ROW: f64 = 21.0;
    let pitch = keys
        .iter()
        .map(|key| SWATCH + 20.0 + LETTER * key.name.chars().count() as f64)
        .fold(SWATCH, f64::max);
    let columns = (((WIDTH - MARGIN) / pitch) as usize).clamp(1, keys.len().max(1));
    let left = MARGIN.max((WIDTH - pitch * columns as f64) / 2.0 + MARGIN);
    for row in keys.chunks(columns) {
        let y = scene.height + ROW / 3.0;
        for (column, key) in row.iter().enumerate() {
            let x = left + pitch * column as f64;
            let (stroke, stroke_dasharray) = (key.colour.into(), key.dashed.then(|| "6 4".into()));
            scene.add(Primitive::Line {
                x1: x,
                y1: y,
                x2: x + SWATCH,
                y2: y,
                stroke,
                stroke_width: key.thickness,
                stroke_dasharray,
            });
            let (x, y, content) = (x + SWATCH + 6.0, y + 5.0, key.name.to_owned());
            scene.add(Primitive::Text {
                x,
                y,
                content,
                size: 14,
                anchor: TextAnchor::Start,
                rotate: None,
                bold: false,
                color: None,
            });
        }
        scene.height += ROW;
    }
}

fn with_x_axis(layout: Layout, axis: Axis, (low, high): (f64, f64)) -> Layout {
    let layout = layout.with_x_label(axis.label()).with_x_axis_min(low).with_x_axis_max(high);
    match axis {
        Axis::Turn => layout.with_x_tick_step(10.0),
        Axis::Round => layout.with_x_tick_step((high / 10.0).ceil()),
        Axis::Discs(_) => layout.with_x_tick_step(16.0),
        Axis::Games => {
            layout.with_log_x().with_x_tick_format(TickFormat::Custom(std::sync::Arc::new(abbreviated)))
        }
        _ => layout,
    }
}

fn abbreviated(count: f64) -> String {
    let (unit, suffix) =
        [(1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| count.round() >= *unit).unwrap_or((1.0, ""));
    format!("{:.0}{suffix}", count / unit)
}
