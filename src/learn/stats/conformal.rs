//! Intervals for single predictions, by split conformal prediction.

use super::forecast::Forecast;
use super::observation::Observation;
use super::sums::Sums;
use crate::play::model::outlook::{INTERVAL_LEVEL, Interval};
use crate::rules::othello::MAX_TURNS;

/// With this many rows of a turn, an interval's coverage has a standard error under 1%.
pub const CALIBRATION_ROWS: usize = 2000;

/// So that a score on an interval's end is within it, whatever the rounding.
const TOLERANCE: f64 = 1e-9;

/// For each turn, what is added to both ends of an outlook's own interval.
#[derive(Clone, Copy)]
pub struct IntervalMargins([Option<f64>; MAX_TURNS + 1]);

impl IntervalMargins {
    /// From the forecasts of rows that the fit never saw. A turn with too few has no margin.
    pub fn of(rows: &[Observation], forecasts: &[Forecast]) -> Self {
        let mut needed: [Vec<f64>; MAX_TURNS + 1] = std::array::from_fn(|_| Vec::new());
        for (row, forecast) in rows.iter().zip(forecasts) {
            needed[usize::from(row.turn())].push(forecast.outlook.margin_to_hold(forecast.actual.into()));
        }
        Self(needed.map(conformal_quantile))
    }

    pub fn at(&self, turn: u8) -> Option<f64> {
        self.0[usize::from(turn)]
    }
}

/// The least of `n` values that one more of their kind stays within, with the interval's chance.
fn conformal_quantile(mut values: Vec<f64>) -> Option<f64> {
    let rank = (INTERVAL_LEVEL * (values.len() + 1) as f64 - TOLERANCE).ceil() as usize;
    (rank <= values.len()).then(|| *values.select_nth_unstable_by(rank - 1, f64::total_cmp).1)
}

/// How the intervals did on some rows.
#[derive(Clone, Copy, Default)]
pub struct CoverageTally {
    pub hits: Sums,
    pub widths: Sums,
}

impl CoverageTally {
    pub fn add(&mut self, margins: &IntervalMargins, row: &Observation, forecast: &Forecast) {
        let Some(margin) = margins.at(row.turn()) else { return };
        let Interval { low, high } = forecast.outlook.interval(margin);
        self.hits.add((low - TOLERANCE..=high + TOLERANCE).contains(&forecast.actual.into()).into());
        self.widths.add(high - low);
    }

    pub fn merge(&mut self, other: &Self) {
        self.hits.merge(&other.hits);
        self.widths.merge(&other.widths);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn one_more_value_stays_within_the_quantile_four_times_in_five() {
        let mut stream = Stream::for_test(0);
        for count in [4, 9, 99] {
            let is_within = |_: &u32| {
                let values = (0..count).map(|_| stream.draw() as f64).collect();
                stream.draw() as f64 <= conformal_quantile(values).unwrap()
            };
            let within = (0..10_000).filter(is_within).count();
            assert!((7880..8120).contains(&within), "{count}: {within}");
        }
        assert_eq!(conformal_quantile(vec![1.0, 2.0, 3.0]), None);
    }
}
