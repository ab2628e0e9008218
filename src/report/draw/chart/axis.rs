//! What a chart's axes measure, and their ranges and ticks.

use std::sync::Arc;

use kuva::prelude::{Layout, TickFormat};

pub(super) const DISCS_PER_TICK: f64 = 16.0;

/// The stretch of an axis that a chart shows.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.low, self.high)
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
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
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Turn => "Turn (discs placed)",
            Self::Games => "Training games",
            Self::Round => "Round",
            Self::Elo => "Elo",
            Self::Mae => "MAE (discs)",
            Self::Score(name) | Self::Discs(name) | Self::Chance(name) | Self::Percent(name) => name,
        }
    }

    /// The span that shows these values.
    pub(super) fn span(self, values: impl Iterator<Item = f64> + Clone) -> Span {
        let least = values.clone().fold(f64::MAX, f64::min);
        let most = values.fold(f64::MIN, f64::max);
        let from_zero = |high: f64| Span { low: 0.0, high };
        match self {
            Self::Turn => from_zero(62.0),
            Self::Games => {
                let first_decade = least.clamp(1.0, 100.0).log10().floor();
                // On a logarithmic axis, a power leaves a margin after the last point.
                Span { low: 10f64.powf(first_decade), high: most.max(100.0).powf(1.08) }
            }
            Self::Round => from_zero(most.max(1.0) + 0.5),
            Self::Elo => Span {
                low: (least.min(0.0) / 100.0).floor() * 100.0,
                high: next_multiple(most.max(0.0), 100.0),
            },
            Self::Mae => from_zero(next_multiple(most.clamp(1.0, 100.0), 5.0)),
            Self::Score(_) => Span { low: (least.clamp(-1.0, 0.0) * 10.0).floor() / 10.0, high: 1.0 },
            Self::Discs(_) => Span { low: -64.0, high: 64.0 },
            Self::Chance(_) => from_zero(1.0),
            Self::Percent(_) => from_zero(100.0),
        }
    }

    /// Makes this the horizontal axis of a layout.
    pub(super) fn set_as_x(self, layout: Layout, span: Span) -> Layout {
        let layout = layout.with_x_label(self.label()).with_x_axis_min(span.low).with_x_axis_max(span.high);
        match self {
            Self::Turn => layout.with_x_tick_step(10.0),
            Self::Round => layout.with_x_tick_step((span.high / 10.0).ceil()),
            Self::Discs(_) => layout.with_x_tick_step(DISCS_PER_TICK),
            Self::Games => layout.with_log_x().with_x_tick_format(TickFormat::Custom(Arc::new(abbreviated))),
            _ => layout,
        }
    }
}

/// The first multiple of `step` that is clear of `value`.
fn next_multiple(value: f64, step: f64) -> f64 {
    (value / step + 0.01).ceil() * step
}

/// A count, as in "300", "10k" and "1M".
fn abbreviated(count: f64) -> String {
    match count.round() {
        1e6.. => format!("{:.0}M", count / 1e6),
        1e3.. => format!("{:.0}k", count / 1e3),
        _ => format!("{count:.0}"),
    }
}
