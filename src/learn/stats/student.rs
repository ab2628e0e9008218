//! Student's t distribution, far into its tails.

use std::f64::consts::FRAC_PI_2;

/// Beyond this, more degrees of freedom change a quantile by under 1%.
const MOST_FREEDOM: u64 = 1000;

/// The size that |t| exceeds with this chance.
pub fn critical_value(chance: f64, freedom: u64) -> f64 {
    let freedom = freedom.min(MOST_FREEDOM);
    let mut low = 0.0;
    let mut high = FRAC_PI_2;
    for _ in 0..50 {
        let angle = (low + high) / 2.0;
        if 1.0 - chance_within(angle, freedom) > chance {
            low = angle;
        } else {
            high = angle;
        }
    }
    low.tan() * (freedom as f64).sqrt()
}

/// The chance that |t| is under tan(angle) x sqrt(freedom). For whole degrees of freedom it is a
/// finite series in the cosine.
fn chance_within(angle: f64, freedom: u64) -> f64 {
    let (sine, cosine) = angle.sin_cos();
    let is_odd = freedom % 2 == 1;
    let mut term = if is_odd { cosine } else { 1.0 };
    let mut series = 0.0;
    for power in (freedom % 2..freedom - 1).step_by(2) {
        series += term;
        term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
    }
    if is_odd { (angle + sine * series) / FRAC_PI_2 } else { sine * series }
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
        ] {
            assert!((critical_value(chance, freedom) - published).abs() < 0.001, "{chance} {freedom}");
        }
    }
}
