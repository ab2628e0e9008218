//! Student's t distribution.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance that an interval misses.
pub const MISS_CHANCE: f64 = 0.05;

/// More degrees of freedom change only the sixth digit of a quantile.
const MOST_FREEDOM: u64 = 100_000;

/// The size that |t| exceeds with this chance.
pub fn critical_value(chance: f64, freedom: u64) -> f64 {
    let student = StudentsT::new(0.0, 1.0, freedom.min(MOST_FREEDOM) as f64);
    -student.expect("there is a degree of freedom").inverse_cdf(chance / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_match_the_published_table() {
        for (chance, freedom, published) in [
            (0.05, 1, 12.706),
            (0.05, 2, 4.303),
            (0.01, 3, 5.841),
            (0.001, 9, 4.781),
            (0.001, 60, 3.460),
            (0.05, 1000, 1.962),
            (0.05, 20_000, 1.960),
            (0.0001, u64::MAX, 3.891),
        ] {
            assert!((critical_value(chance, freedom) - published).abs() < 0.001, "{chance} {freedom}");
        }
    }
}
