//! The mean and the spread of some values, from sums that can be added up.

use super::clusters::GroupedSums;
use super::estimate::Estimate;
use super::student::{MISS_CHANCE, critical_value};

/// Sums count in these units, which hold the square of any error under 11,000 discs.
const UNITS: f64 = (1u64 << 36) as f64;

/// The sums behind the mean and the spread of some independent values. They are integers, so they
/// add up the same in any order, and a cluster's figures are those of one machine.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sums {
    pub count: u64,
    pub(crate) sum: i128,
    pub(crate) squares: i128,
}

impl Sums {
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += i128::from((value * UNITS) as i64);
        self.squares += i128::from((value * value * UNITS) as i64);
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / UNITS / self.count as f64)
    }

    pub fn squares(&self) -> f64 {
        self.squares as f64 / UNITS
    }

    pub fn squared_deviations(&self) -> f64 {
        (self.squares() - (self.sum as f64 / UNITS).powi(2) / self.count as f64).max(0.0)
    }

    /// Of one value.
    pub fn variance(&self) -> f64 {
        self.squared_deviations() / self.count.saturating_sub(1).max(1) as f64
    }

    /// The mean, with Student's 95% interval.
    pub fn estimate(&self) -> Option<Estimate> {
        let value = self.mean()?;
        if self.count == 1 {
            return Some(Estimate { value, margin: None });
        }
        let standard_error = (self.variance() / self.count as f64).sqrt();
        Some(Estimate { value, margin: Some(critical_value(MISS_CHANCE, self.count - 1) * standard_error) })
    }

    /// The mean, with the interval that `grouped` gives for the same values.
    pub fn clustered_estimate(&self, grouped: &GroupedSums) -> Option<Estimate> {
        Some(Estimate { value: self.mean()?, margin: grouped.margin(self.count) })
    }
}

impl FromIterator<f64> for Sums {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut sums = Self::default();
        for value in values {
            sums.add(value);
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn the_interval_holds_the_true_mean_19_times_in_20() {
        let mut stream = Stream::for_test(0);
        let covers = |_: &u32| {
            let estimate = (0..50).map(|_| stream.below(41) as f64).collect::<Sums>().estimate().unwrap();
            (estimate.value - 20.0).abs() <= estimate.margin.unwrap()
        };
        let covered = (0..10_000).filter(covers).count();
        assert!((9420..9580).contains(&covered), "{covered}");
    }
}
