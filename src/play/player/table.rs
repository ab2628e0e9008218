//! Square weights, held as integers so that ties are exact.

use std::path::Path;

use crate::base::error::Result;
use crate::base::files;
use crate::base::simd::Lanes;

/// A file's weights keep this many digits, counted from the first of its largest. Any sum that a
/// search makes of them is then exact as an `f64`.
const DIGITS: i32 = 12;

/// The top half of the default table, in tenths.
#[rustfmt::skip]
const DEFAULT_ROWS: [[i64; 8]; 4] = [
    [10, -6, 6, 4, 4, 6, -6, 10],
    [-6, -8, 0, 0, 0, 0, -8, -6],
    [ 6,  0, 8, 6, 6, 8,  0,  6],
    [ 4,  0, 6, 0, 0, 6,  0,  4],
];

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// In lowest terms, so that a table and its multiples play alike.
    weights: Vec<i64>,
    /// The squares whose weight has each bit set in two's complement, the sign bit first.
    planes: Vec<u64>,
}

impl Table {
    pub fn new(weights: [i64; 64]) -> Option<Self> {
        let limit = 10i64.pow(DIGITS as u32);
        weights.iter().all(|weight| (-limit..=limit).contains(weight)).then(|| Self::reduced(weights))
    }

    pub fn standard() -> Self {
        Self::reduced(std::array::from_fn(|square| {
            DEFAULT_ROWS[(square / 8).min(7 - square / 8)][square % 8]
        }))
    }

    pub fn all_ones() -> Self {
        Self::reduced([1; 64])
    }

    pub fn read(path: &Path) -> Result<Self> {
        let weights = files::read_grid(path)?;
        let largest = weights.iter().fold(f64::MIN_POSITIVE, |largest, weight| weight.abs().max(largest));
        // The exponent is read from text, which rounds alike on every platform; `log10` may not.
        let exponent =
            format!("{largest:e}").split('e').nth(1).and_then(|exponent| exponent.parse().ok()).unwrap_or(0);
        let unit: f64 = format!("1e{}", exponent + 1 - DIGITS).parse().unwrap_or(1.0);
        Ok(Self::reduced(weights.map(|weight| (weight / unit).round() as i64)))
    }

    fn reduced(weights: [i64; 64]) -> Self {
        fn gcd(a: i64, b: i64) -> i64 {
            if b == 0 { a.abs() } else { gcd(b, a % b) }
        }
        let divisor = weights.into_iter().fold(0, gcd).max(1);
        let weights = weights.map(|weight| weight / divisor);
        let sign_bit =
            weights.iter().map(|&weight| 64 - weight.max(!weight).leading_zeros()).fold(0, u32::max);
        let plane =
            |bit: u32| (0..64).map(|square| (weights[square].cast_unsigned() >> bit & 1) << square).sum();
        Self { weights: weights.to_vec(), planes: (0..=sign_bit).rev().map(plane).collect() }
    }

    pub fn weights(&self) -> &[i64] {
        &self.weights
    }

    /// The weight of `ours` minus the weight of `theirs`, in two's complement.
    #[inline(always)]
    pub fn lead<V: Lanes>(&self, ours: V, theirs: V) -> V {
        let mut lead = ours.splat(0);
        if self.planes[0] != 0 {
            lead = (theirs & self.planes[0]).popcount().wrapping_sub((ours & self.planes[0]).popcount());
        }
        for &plane in &self.planes[1..] {
            lead =
                (lead << 1).wrapping_add((ours & plane).popcount()).wrapping_sub((theirs & plane).popcount());
        }
        lead
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;
    use crate::rules::game::Squares;

    #[test]
    fn the_lead_is_the_plain_sum_for_weights_of_any_size() {
        let mut stream = Stream::for_test(0);
        for shift in 25..64 {
            let table = Table::new(std::array::from_fn(|_| stream.bits().cast_signed() >> shift)).unwrap();
            let sum =
                |discs| Squares(discs).map(|square| table.weights[usize::from(square.index())]).sum::<i64>();
            let (ours, theirs) = (stream.bits(), stream.bits());
            assert_eq!(table.lead(ours, theirs).cast_signed(), sum(ours) - sum(theirs));
        }
    }

    #[test]
    fn decimal_weights_in_any_unit_are_read_exactly() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        for exponent in [-300, -7, -1, 0, 5, 300] {
            let rows = DEFAULT_ROWS.iter().chain(DEFAULT_ROWS.iter().rev());
            let text: String =
                rows.map(|row| row.map(|weight| format!("{weight}e{exponent}")).join(",") + "\n").collect();
            std::fs::write(&path, text).unwrap();
            assert_eq!(Table::read(&path).unwrap(), Table::standard(), "{exponent}");
        }
    }
}
