//! Intervals for cross-validation, whose rows are not independent: each trains the fits that test the others.
//!
//! Nadeau and Bengio allow for that by taking a training row to move the mean as much as a test row does,
//! which adds K / (K - 1) times the variance with K folds. That is far too much for a fit that hardly
//! depends on its rows. For least squares, what two rows add by moving each other's errors is in
//! proportion to the MAE times the optimism: the test MAE minus the training MAE. So that product stands
//! in for the variance, where it is the smaller.

/// Two games move each other's errors, which can double the variance of a paired difference.
pub const PAIRED_WIDENING: f64 = std::f64::consts::SQRT_2;

/// What is known of a model that was cross-validated.
#[derive(Clone, Copy)]
pub struct CrossValidation {
    pub folds: u8,
    /// The mean over the folds, if the fits were seen.
    pub training_mae: Option<f64>,
}

impl CrossValidation {
    /// How many times wider than for independent rows the interval of a mean must be. `variance` is that
    /// of a row's value.
    pub fn widening(self, test_mae: f64, variance: f64) -> f64 {
        let product = self.training_mae.map_or(variance, |training| test_mae * (test_mae - training));
        let share = if product.max(0.0) < variance { product.max(0.0) / variance } else { 1.0 };
        (1.0 + share * f64::from(self.folds) / f64::from(self.folds - 1)).sqrt()
    }
}
