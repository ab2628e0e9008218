//! `features`: least squares on the board features, by `linfa-linear`.

use linfa::Dataset;
use linfa::traits::Fit;
use linfa_linear::LinearRegression;
use ndarray::{Array2, ShapeBuilder};

use super::cholesky::Cholesky;
use crate::base::error::{Error, Result};
use crate::learn::row::Row;
use crate::play::eval::features::{CONSTANT, COUNT, Features};
use crate::play::eval::predictor::{Predictor, black_features};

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
            wide.iter_mut().zip(features).for_each(|(wide, &feature)| *wide = feature.into());
            for (sums, &a) in sums.iter_mut().zip(&wide) {
                sums.iter_mut()
                    .zip(&wide)
                    .for_each(|(sum, &b)| *sum = sum.wrapping_add(a.wrapping_mul(b).into()));
            }
        }
        gram.indexed_iter_mut().for_each(|((a, b), entry)| *entry += f64::from(sums[a][b]));
    }
    gram
}

pub fn fit(rows: &[Row]) -> Result<Predictor> {
    let features: Vec<Features> = rows.iter().map(|row| black_features(&row.board())).collect();

    // `linfa-linear` needs independent columns. The constant is always one, so the rest are centred.
    let (products, count) = (gram(features.iter()), rows.len() as f64);
    let centred = |(a, b)| count * products[[a, b]] - products[[a, CONSTANT]] * products[[b, CONSTANT]];
    let columns =
        [Cholesky::new(&Array2::from_shape_fn((COUNT, COUNT), centred)).independent_columns(), &[CONSTANT]]
            .concat();

    // Its QR works column by column.
    let records = Array2::from_shape_fn((rows.len(), columns.len()).f(), |(row, at)| {
        f64::from(features[row][columns[at]])
    });
    let dataset = Dataset::new(records, rows.iter().map(|row| f64::from(row.last_score)).collect());
    let fitted = LinearRegression::new().with_intercept(false).fit(&dataset);
    let fitted = fitted.map_err(|cause| Error::Failed(format!("least squares failed: {cause}")))?;
    let mut weights = vec![0.0; COUNT];
    columns.iter().zip(fitted.params()).for_each(|(&column, &weight)| weights[column] = weight);
    Ok(Predictor::Features(weights))
}
