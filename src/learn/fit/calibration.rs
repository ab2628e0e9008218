//! From a predicted score to the chance that Black wins, by `linfa-logistic`.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_logistic::LogisticRegression;
use ndarray::{Array1, Axis};

use crate::learn::stats::forecast::Forecast;
use crate::play::model::Calibration;

/// The L2 penalty on the slope, which keeps it finite where the score decides the winner.
const PENALTY: f64 = 1.0;

/// The gradient a row at which the solver stops, and that below which it is taken to have converged.
const SOLVER_TOLERANCE: f64 = 1e-6;
const CONVERGED_GRADIENT: f64 = 1e-4;

#[derive(Debug)]
pub struct Calibrated {
    pub curve: Calibration,
    pub converged: bool,
}

/// Fits the chance that Black wins to the predicted score. This is Platt scaling.
pub fn calibrate(forecasts: &[Forecast]) -> Calibrated {
    let count = forecasts.len() as f64;
    let wins = forecasts.iter().filter(|forecast| forecast.black_won()).count() as f64;
    // One imagined win and loss keep the odds finite.
    let base_rate = Calibration { slope: 0.0, intercept: ((wins + 1.0) / (count - wins + 1.0)).ln() };
    let is_constant =
        forecasts.iter().all(|forecast| forecast.outlook.evidence() == forecasts[0].outlook.evidence());
    if wins == 0.0 || wins == count || is_constant {
        return Calibrated { curve: base_rate, converged: true };
    }

    // The solver overflows on large inputs, so it is given the scores in units of their spread.
    let spread =
        (forecasts.iter().map(|forecast| forecast.outlook.evidence().powi(2)).sum::<f64>() / count).sqrt();
    let scores: Array1<f64> = forecasts.iter().map(|forecast| forecast.outlook.evidence() / spread).collect();
    let dataset =
        Dataset::new(scores.insert_axis(Axis(1)), forecasts.iter().map(Forecast::black_won).collect());
    let solver = LogisticRegression::new()
        .alpha(PENALTY / spread.powi(2))
        .gradient_tolerance(SOLVER_TOLERANCE * count);
    let failed = Calibrated { curve: base_rate, converged: false };
    let Ok(fitted) = solver.fit(&dataset) else { return failed };
    // Its positive class is whichever is commoner.
    let sign = if fitted.labels().pos.class { 1.0 } else { -1.0 };
    let curve =
        Calibration { slope: sign * fitted.params()[0] / spread, intercept: sign * fitted.intercept() };

    // It does not say when it stops short, so the gradient is checked here.
    let mut by_slope = PENALTY * curve.slope;
    let mut by_intercept = 0.0;
    for forecast in forecasts {
        let residual = curve.black_win(forecast.outlook.evidence()) - f64::from(forecast.black_won());
        by_slope += forecast.outlook.evidence() * residual;
        by_intercept += residual;
    }
    let gradient = (by_slope / spread).hypot(by_intercept);
    if !gradient.is_finite() {
        return failed;
    }
    Calibrated { curve, converged: gradient < CONVERGED_GRADIENT * count }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    fn forecast(predicted: f64, won: bool) -> Forecast {
        Forecast::new(predicted, won.into())
    }

    #[test]
    fn a_known_curve_is_recovered_whoever_wins_more() {
        for intercept in [-1.0, 1.0] {
            let truth = Calibration { slope: 0.15, intercept };
            let mut stream = Stream::for_test(0);
            let draw =
                |score| forecast(score, (stream.draw() as f64) < truth.black_win(score) * 2f64.powi(32));
            let forecasts: Vec<_> = (0..20_000).map(|index| f64::from(index % 61 - 30)).map(draw).collect();
            let Calibrated { curve: found, converged } = calibrate(&forecasts);
            assert!(
                converged && (found.slope - 0.15).abs() < 0.01 && (found.intercept - intercept).abs() < 0.1,
                "{found:?}"
            );
        }
    }

    #[test]
    fn one_class_and_a_perfect_split_give_finite_curves() {
        assert_eq!(calibrate(&[forecast(3.0, true), forecast(5.0, true)]).curve.black_win(0.0), 0.75);
        let decided: Vec<_> = (-64..=64).map(|score| forecast(score.into(), score > 0)).collect();
        let Calibrated { curve: split, converged } = calibrate(&decided);
        assert!(converged && split.black_win(0.0) < 0.5 && split.black_win(1.0) > 0.5, "{split:?}");
    }
}
