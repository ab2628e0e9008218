//! `features`: least squares on the board features, by `linfa-linear`.

use linfa::Dataset;
use linfa::traits::Fit as _;
use linfa_linear::LinearRegression;
use ndarray::{Array2, ShapeBuilder};

use super::cholesky::Cholesky;
use super::{Fit, Hyperparameters};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::simd::with_lanes;
use crate::learn::stats::observation::Observation;
use crate::play::eval::features::{CONSTANT, COUNT, Features, black_features};
use crate::play::model::predictor::Predictor;

/// XᵀX, counted exactly.
#[inline(always)]
pub fn gram<'a>(rows: impl Iterator<Item = &'a Features>) -> Array2<f64> {
    /// An `i32` holds the sum of this many products.
    const BLOCK: usize = 1 << 16;
    let mut rows = rows.peekable();
    let mut gram = Array2::zeros((COUNT, COUNT));
    while rows.peek().is_some() {
        let mut sums = [[0i32; COUNT]; COUNT];
        for features in rows.by_ref().take(BLOCK) {
            let mut wide = [0i16; COUNT];
            for (wide, &feature) in wide.iter_mut().zip(features) {
                *wide = feature.into();
            }
            for (sums, &a) in sums.iter_mut().zip(&wide) {
                for (sum, &b) in sums.iter_mut().zip(&wide) {
                    *sum = sum.wrapping_add(a.wrapping_mul(b).into());
                }
            }
        }
        for (entry, &sum) in gram.iter_mut().zip(sums.as_flattened()) {
            *entry += f64::from(sum);
        }
    }
    gram
}

pub fn fit(rows: &[Observation], _: &Hyperparameters, control: &Control) -> Result<Fit> {
    let mut features: Vec<Features> = Vec::with_capacity(rows.len());
    with_lanes!(control.simd(), |_| for row in rows {
        features.push(black_features(&row.board()));
    });

    // `linfa-linear` needs independent columns. The constant is always one, so the rest are centred.
    let products = with_lanes!(control.simd(), |_| gram(features.iter()));
    let count = rows.len() as f64;
    let centred = |(a, b)| count * products[[a, b]] - products[[a, CONSTANT]] * products[[b, CONSTANT]];
    let factored = Cholesky::new(&Array2::from_shape_fn((COUNT, COUNT), centred));
    let columns = [factored.independent_columns(), &[CONSTANT]].concat();

    // Its QR works column by column.
    let shape = (rows.len(), columns.len()).f();
    let records = Array2::from_shape_fn(shape, |(row, index)| f64::from(features[row][columns[index]]));
    let dataset = Dataset::new(records, rows.iter().map(|row| f64::from(row.label)).collect());
    let fitted = LinearRegression::new().with_intercept(false).fit(&dataset);
    let fitted = fitted.map_err(|cause| Error::failed(format!("least squares failed: {cause}")))?;

    let mut weights = vec![0.0; COUNT];
    for (&column, &weight) in columns.iter().zip(fitted.params()) {
        weights[column] = weight;
    }
    Ok(Predictor::Features(weights).into())
}
