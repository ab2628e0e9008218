//! From a predicted score to the chance that Black wins, by `linfa-logistic`.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;
use ndarray::{Array1, Axis};

use crate::play::eval::Calibration;

/// The L2 penalty on the slope, which keeps it finite where the score decides the winner.
const PENALTY: f64 = 1.0;

/// Fits pairs of a predicted score and whether Black won, and says whether the fit converged.
pub fn calibrate(outcomes: &[(f64, bool)]) -> (Calibration, bool) {
    let (count, wins) = (outcomes.len() as f64, outcomes.iter().filter(|outcome| outcome.1).count() as f64);
    // One imagined win and loss keep the odds finite.
    let base_rate = Calibration { slope: 0.0, intercept: ((wins + 1.0) / (count - wins + 1.0)).ln() };
    if wins == 0.0 || wins == count || outcomes.iter().all(|outcome| outcome.0 == outcomes[0].0) {
        return (base_rate, true);
    }

    // The solver overflows on large inputs, so it is given the scores in units of their spread.
    let spread = (outcomes.iter().map(|outcome| outcome.0.powi(2)).sum::<f64>() / count).sqrt();
    let scores: Array1<f64> = outcomes.iter().map(|outcome| outcome.0 / spread).collect();
    let dataset =
        Dataset::new(scores.insert_axis(Axis(1)), outcomes.iter().map(|outcome| outcome.1).collect());
    let solver = LogisticRegression::new().alpha(PENALTY / spread.powi(2)).gradient_tolerance(1e-6 * count);
    let Ok(fitted) = solver.fit(&dataset) else { return (base_rate, false) };
    // Its positive class is whichever is commoner.
    let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
    let curve =
        Calibration { slope: sign * fitted.params()[0] / spread, intercept: sign * fitted.intercept() };

    // It does not say when it stops short, so the gradient is checked here.
    let residuals = || outcomes.iter().map(|&(score, won)| (score, curve.black_win(score) - f64::from(won)));
    let by_slope =
        (residuals().map(|(score, residual)| score * residual).sum::<f64>() + PENALTY * curve.slope) / spread;
    let gradient = by_slope.hypot(residuals().map(|(_, residual)| residual).sum());
    if gradient.is_finite() { (curve, gradient < 1e-4 * count) } else { (base_rate, false) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn a_known_curve_is_recovered_whoever_wins_more() {
        for intercept in [-1.0, 1.0] {
            let (truth, mut stream) = (Calibration { slope: 0.15, intercept }, Stream::for_test(0));
            let outcome =
                |score: f64| (score, (stream.draw() as f64) < truth.black_win(score) * 2f64.powi(32));
            let outcomes: Vec<_> = (0..20_000).map(|index| f64::from(index % 61 - 30)).map(outcome).collect();
            let (found, converged) = calibrate(&outcomes);
            assert!(
                converged && (found.slope - 0.15).abs() < 0.01 && (found.intercept - intercept).abs() < 0.1,
                "{found:?}"
            );
        }
    }

    #[test]
    fn one_class_and_a_perfect_split_give_finite_curves() {
        assert_eq!(calibrate(&[(3.0, true), (5.0, true)]).0.black_win(0.0), 0.75);
        let (split, converged) =
            calibrate(&(-64..=64).map(|score| (f64::from(score), score > 0)).collect::<Vec<_>>());
        assert!(converged && split.black_win(0.0) < 0.5 && split.black_win(1.0) > 0.5, "{split:?}");
    }
}
