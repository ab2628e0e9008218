//! `mean`, `linear` and `ridge`, which need only sums over their rows.

use super::Fit;
use super::cholesky::Cholesky;
use super::moments::Moments;
use crate::base::simd::Simd;
use crate::learn::options::{Alpha, Kind};
use crate::learn::row::Row;
use crate::play::eval::discs::{COLUMNS, DiscWeights};
use crate::play::eval::predictor::Predictor;

/// The penalties that `auto` tries.
const ALPHAS: [f64; 13] = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 3e4, 1e5];

/// The sums over one turn's training rows, with those of the validation games kept apart.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct TrainingMoments {
    fitting: Moments,
    validation: Moments,
}

impl TrainingMoments {
    pub fn of(rows: &[Row], simd: Simd) -> Self {
        let mut moments = Self::default();
        moments.add(rows, simd);
        moments
    }

    pub fn add(&mut self, rows: &[Row], simd: Simd) {
        for (moments, validation) in [(&mut self.fitting, false), (&mut self.validation, true)] {
            moments.add(
                rows.iter().filter(|row| row.validation == validation).map(|row| (row.discs, row.last_score)),
                1,
                simd,
            );
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.fitting.merge(&other.fitting);
        self.validation.merge(&other.validation);
    }

    /// There must be a row. `sample` is some or all of the rows, for choosing a penalty.
    pub fn fit(&self, kind: Kind, alpha: Alpha, sample: &[Row]) -> Fit {
        let mut all = self.fitting.clone();
        all.merge(&self.validation);
        let alpha = match (kind, alpha) {
            (Kind::Mean, _) => return Predictor::Constant(all.label_mean()).into(),
            (Kind::Ridge, Alpha::Fixed(alpha)) => Some(alpha),
            (Kind::Ridge, Alpha::Auto) => Some(self.best_alpha(sample)),
            _ => None,
        };
        Fit {
            predictor: Predictor::Discs(solve(&all, alpha.unwrap_or(0.0))),
            penalty: alpha,
            converged: true,
        }
    }

    /// The penalty with the least absolute error on the validation games; 1 if there are none.
    fn best_alpha(&self, sample: &[Row]) -> f64 {
        let validation = || sample.iter().filter(|row| row.validation);
        if self.fitting.rows() == 0 || validation().next().is_none() {
            return 1.0;
        }
        let error = |alpha| {
            let weights = solve(&self.fitting, alpha);
            validation()
                .map(|row| (weights.predict(row.discs) - f64::from(row.last_score)).abs())
                .sum::<f64>()
        };
        ALPHAS
            .map(|alpha| (error(alpha), alpha))
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(1.0, |best| best.1)
    }
}

/// The intercept is free, and of equally good weights the shortest are taken.
fn solve(moments: &Moments, alpha: f64) -> DiscWeights {
    let mut gram = moments.centred_gram();
    gram.diag_mut().mapv_inplace(|entry| entry + alpha);
    let mut weights = [0.0; COLUMNS + 1];
    weights[..COLUMNS].copy_from_slice(&Cholesky::new(&gram).solve(&moments.centred_label_products()));
    weights[COLUMNS] =
        moments.label_mean() - (0..COLUMNS).map(|column| weights[column] * moments.mean(column)).sum::<f64>();
    DiscWeights::new(weights)
}
