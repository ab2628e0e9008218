//! What a chart's axes measure, and their ranges and ticks.

use crate::learn::stats::estimate::Estimate;
use crate::report::draw::text::{decimal, margin_text, thousands};

/// An axis has at most about this many steps between its ticks.
const STEPS: f64 = 6.0;

/// What an axis measures, which decides its range and ticks.
#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Turn,
    Games,
    Round,
    Elo,
    Mae,
    /// One MAE minus another, by name. It always shows zero.
    Difference(&'static str),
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
            Self::Difference(name)
            | Self::Score(name)
            | Self::Discs(name)
            | Self::Chance(name)
            | Self::Percent(name) => name,
        }
    }

    /// The most of an interval that the axis makes room for.
    pub(super) fn widest_margin(self) -> f64 {
        if self == Self::Elo { f64::MAX } else { 5.0 }
    }

    /// A value, as the title of a point gives it.
    pub(super) fn value_text(self, estimate: Estimate) -> String {
        let decimals = match self {
            Self::Elo | Self::Percent(_) => 0,
            Self::Score(_) | Self::Chance(_) => 3,
            _ => 2,
        };
        decimal(estimate.value, decimals) + &margin_text(estimate, decimals)
    }

    /// A place along it, as the title of a point gives it.
    pub(super) fn place_text(self, place: f64) -> String {
        match self {
            Self::Turn => format!("turn {place}"),
            Self::Games => format!("{} games", thousands(place as u64)),
            Self::Round => format!("round {place}"),
            _ => decimal(place, 2),
        }
    }

    /// The scale that shows these values, between two coordinates.
    pub(super) fn scale(self, values: &[f64], from: f64, to: f64) -> Scale {
        let least = values.iter().copied().reduce(f64::min).unwrap_or(0.0);
        let most = values.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let stepped = |low: f64, high: f64, step: f64| Scale { low, high, step: Some(step), from, to };
        let rounded = |least: f64, most: f64, finest: f64| {
            let step = round_step(((most - least) / STEPS).max(finest));
            let low = (least / step).floor() * step;
            stepped(low, ((most / step).ceil() * step).max(low + step), step)
        };
        match self {
            Self::Turn => stepped(least - 2.0, most + 2.0, round_step(((most - least + 4.0) / 7.0).max(1.0))),
            Self::Games => {
                Scale { low: least.max(1.0) / 1.3, high: most.max(1.0) * 1.3, step: None, from, to }
            }
            Self::Round => stepped(0.0, most.max(1.0) + 0.5, round_step((most / STEPS).max(1.0))),
            Self::Elo => rounded(least, most, 10.0),
            Self::Mae => rounded(least.clamp(0.0, 99.0), most.min(100.0), 0.05),
            Self::Difference(_) => rounded(least.clamp(-100.0, 0.0), most.clamp(0.0, 100.0), 0.01),
            Self::Score(_) => rounded(least.clamp(-1.0, 0.0), most.clamp(0.0, 1.0), 0.02),
            Self::Discs(_) => stepped(-64.0, 64.0, 32.0),
            Self::Chance(_) => stepped(0.0, 1.0, 0.2),
            Self::Percent(_) => stepped(0.0, 100.0, 20.0),
        }
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `step`.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.log10().floor());
    [1.0, 2.0, 5.0, 10.0].map(|times| times * power).into_iter().find(|&round| round >= step).unwrap_or(step)
}

/// A stretch of an axis, and where it is drawn.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub low: f64,
    pub high: f64,
    /// Between ticks. A logarithmic scale has none.
    step: Option<f64>,
    /// The coordinates of `low` and of `high`.
    pub from: f64,
    pub to: f64,
}

pub(super) struct Tick {
    pub at: f64,
    pub label: String,
}

impl Scale {
    pub fn contains(self, value: f64) -> bool {
        let slack = (self.high - self.low) * 1e-9;
        (self.low - slack..=self.high + slack).contains(&value)
    }

    /// A value beyond the scale is put at its end.
    pub fn place(self, value: f64) -> f64 {
        let along = |value: f64| if self.step.is_some() { value } else { value.ln() };
        let share = (along(value.clamp(self.low, self.high)) - along(self.low))
            / (along(self.high) - along(self.low));
        ((self.from + share * (self.to - self.from)) * 10.0).round() / 10.0
    }

    pub fn ticks(self) -> Vec<Tick> {
        let tick =
            |value: f64, label: String| self.contains(value).then(|| Tick { at: self.place(value), label });
        let Some(step) = self.step else {
            let times: &[f64] = if self.high / self.low < 2000.0 { &[1.0, 3.0] } else { &[1.0] };
            let counts = (0..12).flat_map(|power| times.iter().map(move |times| times * 10f64.powi(power)));
            return counts.filter_map(|count| tick(count, abbreviated(count))).collect();
        };
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let multiples = (self.low / step).floor() as i64..=(self.high / step).ceil() as i64;
        multiples
            .map(|times| times as f64 * step)
            .filter_map(|value| tick(value, decimal(value, decimals)))
            .collect()
    }
}

/// A count, as in "300", "10k" and "1M".
fn abbreviated(count: f64) -> String {
    match count {
        1e6.. => format!("{:.0}M", count / 1e6),
        1e3.. => format!("{:.0}k", count / 1e3),
        _ => format!("{count:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> String {
        let ticks = axis.scale(values, 0.0, 100.0).ticks();
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_axis_spans_its_values_in_round_steps() {
        assert_eq!(labels(Axis::Mae, &[16.3, 17.4]), "16.2 16.4 16.6 16.8 17.0 17.2 17.4");
        assert_eq!(labels(Axis::Mae, &[6.1, 28.6]), "5 10 15 20 25 30");
        assert_eq!(labels(Axis::Mae, &[0.0]), "0.00 0.05");
        assert_eq!(labels(Axis::Elo, &[-130.0, 40.0]), "-150 -100 -50 0 50");
        assert_eq!(labels(Axis::Turn, &[10.0, 50.0]), "10 20 30 40 50");
        assert_eq!(labels(Axis::Games, &[100.0, 7000.0]), "100 300 1k 3k");
    }
}
