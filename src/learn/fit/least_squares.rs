//! `linear` and `ridge`, which need only sums over their rows.

use super::cholesky::Cholesky;
use super::moments::Moments;
use super::{Fit, Hyperparameters};
use crate::base::simd::Simd;
use crate::learn::stats::observation::Observation;
use crate::play::eval::discs::{COLUMNS, DiscWeights};
use crate::play::model::predictor::Predictor;

/// The penalties that `auto` tries.
const ALPHAS: [f64; 13] = [0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4, 3e4, 1e5];

/// The penalty that `auto` takes when it has no games to choose on.
const FALLBACK_ALPHA: f64 = 1.0;

/// The sums over one turn's training rows, with those of the validation games kept apart.
#[derive(Clone, Default)]
pub struct TrainingMoments {
    pub fitting: Moments,
    pub validation: Moments,
}

impl TrainingMoments {
    pub fn of(rows: &[Observation], simd: Simd) -> Self {
        let mut moments = Self::default();
        moments.add(rows, simd);
        moments
    }

    pub fn add(&mut self, rows: &[Observation], simd: Simd) {
        let labelled = |row: &Observation| (row.discs, row.label);
        self.fitting.add(rows.iter().filter(|row| !row.validation).map(labelled), simd);
        self.validation.add(rows.iter().filter(|row| row.validation).map(labelled), simd);
    }

    pub fn merge(&mut self, other: &Self) {
        self.fitting.merge(&other.fitting);
        self.validation.merge(&other.validation);
    }

    fn of_all_rows(&self) -> Moments {
        let mut all = self.fitting.clone();
        all.merge(&self.validation);
        all
    }
}

pub fn linear(moments: &TrainingMoments, _: &[Observation], _: &Hyperparameters) -> Fit {
    fit(moments, 0.0)
}

pub fn ridge(moments: &TrainingMoments, sample: &[Observation], hyperparameters: &Hyperparameters) -> Fit {
    let alpha = hyperparameters.alpha.unwrap_or_else(|| best_alpha(&moments.fitting, sample));
    Fit { penalty: Some(alpha), ..fit(moments, alpha) }
}

fn fit(moments: &TrainingMoments, alpha: f64) -> Fit {
    let held_out = (moments.fitting.rows() > 0).then(|| Predictor::Discs(solve(&moments.fitting, alpha)));
    Fit { held_out, ..Predictor::Discs(solve(&moments.of_all_rows(), alpha)).into() }
}

/// The penalty with the least absolute error on the sample's validation games.
fn best_alpha(fitting: &Moments, sample: &[Observation]) -> f64 {
    let validation: Vec<&Observation> = sample.iter().filter(|row| row.validation).collect();
    let mut best = FALLBACK_ALPHA;
    if fitting.rows() == 0 || validation.is_empty() {
        return best;
    }
    let mut least_error = f64::INFINITY;
    for alpha in ALPHAS {
        let weights = solve(fitting, alpha);
        let error =
            validation.iter().map(|row| (weights.predict(row.discs) - f64::from(row.label)).abs()).sum();
        if error < least_error {
            least_error = error;
            best = alpha;
        }
    }
    best
}

/// The intercept is free, and of equally good weights the shortest are taken.
fn solve(moments: &Moments, alpha: f64) -> DiscWeights {
    let mut gram = moments.centred_gram();
    gram.diag_mut().mapv_inplace(|entry| entry + alpha);
    let mut weights = [0.0; COLUMNS + 1];
    weights[..COLUMNS].copy_from_slice(&Cholesky::new(&gram).solve(&moments.centred_label_products()));
    let mean_prediction: f64 = (0..COLUMNS).map(|column| weights[column] * moments.mean(column)).sum();
    weights[COLUMNS] = moments.label_mean() - mean_prediction;
    DiscWeights::new(weights)
}
