//! Solves symmetric systems that may be singular, by Cholesky's method with pivoting.
//!
//! The disc columns are always dependent. On such columns `linfa-linear` fails, or returns weights
//! near 1e15 as if all were well.

use ndarray::Array2;

/// A pivot this far below the largest diagonal entry is rounding error.
const RANK_TOLERANCE: f64 = 1e-12;

pub struct Cholesky {
    size: usize,
    /// The columns in the order that they were taken. The first `rank` are independent.
    order: Vec<usize>,
    rank: usize,
    /// The first `rank` rows are those of an upper triangular U, with UᵀU the reordered matrix.
    upper: Vec<f64>,
}

impl Cholesky {
    /// `matrix` must be symmetric and positive semi-definite.
    pub fn new(matrix: &Array2<f64>) -> Self {
        let size = matrix.nrows();
        let mut order: Vec<usize> = (0..size).collect();
        // The diagonal of what is not yet factored.
        let mut left: Vec<f64> = matrix.diag().to_vec();
        let negligible = RANK_TOLERANCE * left.iter().copied().fold(0.0, f64::max);
        let mut upper = vec![0.0; size * size];
        let mut rank = 0;
        while rank < size {
            let pivot = (rank..size).fold(rank, |best, at| if left[at] > left[best] { at } else { best });
            if left[pivot] <= negligible {
                break;
            }
            order.swap(rank, pivot);
            left.swap(rank, pivot);
            let (done, rest) = upper.split_at_mut(rank * size);
            let row = &mut rest[rank..size];
            for (entry, &column) in row.iter_mut().zip(&order[rank..]) {
                *entry = matrix[[order[rank], column]];
            }
            for earlier in done.chunks_exact_mut(size) {
                earlier.swap(rank, pivot);
                subtract_multiple(row, earlier[rank], &earlier[rank..]);
            }
            let scale = left[rank].sqrt().recip();
            for (entry, left) in row.iter_mut().zip(&mut left[rank..]) {
                *entry *= scale;
                *left -= *entry * *entry;
            }
            rank += 1;
        }
        Self { size, order, rank, upper }
    }

    /// As many independent columns as the matrix has.
    pub fn independent_columns(&self) -> &[usize] {
        &self.order[..self.rank]
    }

    /// The solution of least norm. `target` must be in the matrix's range.
    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        let mut reordered: Vec<f64> = self.order.iter().map(|&column| target[column]).collect();
        for at in 0..self.rank {
            let (value, later) = reordered[at..].split_first_mut().expect("within the size");
            *value /= self.row(at)[0];
            subtract_multiple(later, *value, &self.row(at)[1..]);
        }
        reordered[self.rank..].fill(0.0);
        self.substitute_back(&mut reordered);
        for direction in self.null_space() {
            remove_component(&mut reordered, &direction);
        }
        let mut solution = vec![0.0; self.size];
        for (&column, value) in self.order.iter().zip(reordered) {
            solution[column] = value;
        }
        solution
    }

    /// A row of U, from its diagonal on.
    fn row(&self, at: usize) -> &[f64] {
        &self.upper[at * self.size..][at..self.size]
    }

    /// Replaces the first `rank` values, so that U times the whole gives what they were.
    fn substitute_back(&self, values: &mut [f64]) {
        for at in (0..self.rank).rev() {
            values[at] = (values[at] - dot(&self.row(at)[1..], &values[at + 1..])) / self.row(at)[0];
        }
    }

    /// An orthonormal basis of the vectors that U sends to zero.
    fn null_space(&self) -> Vec<Vec<f64>> {
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for free in self.rank..self.size {
            let mut vector = vec![0.0; self.size];
            vector[free] = 1.0;
            self.substitute_back(&mut vector);
            for earlier in &basis {
                remove_component(&mut vector, earlier);
            }
            let length = dot(&vector, &vector).sqrt();
            basis.push(vector.iter().map(|value| value / length).collect());
        }
        basis
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline(always)]
fn subtract_multiple(values: &mut [f64], factor: f64, other: &[f64]) {
    for (value, other) in values.iter_mut().zip(other) {
        *value -= factor * other;
    }
}

fn remove_component(values: &mut [f64], unit: &[f64]) {
    subtract_multiple(values, dot(values, unit), unit);
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn equal_columns_share_their_weight() {
        let factored = Cholesky::new(&array![
            [2.0, 0.0, 2.0, 1.0],
            [0.0, 0.0, 0.0, 0.0],
            [2.0, 0.0, 2.0, 1.0],
            [1.0, 0.0, 1.0, 5.0]
        ]);
        assert!(matches!(factored.independent_columns(), [3, 0 | 2]));
        for (found, expected) in factored.solve(&[7.0, 0.0, 7.0, 17.0]).into_iter().zip([1.0, 0.0, 1.0, 3.0])
        {
            assert!((found - expected).abs() < 1e-12, "{found}");
        }
    }
}
