//! Square weights, held as integers so that ties are exact.

use std::path::Path;

use crate::base::error::Result;
use crate::base::files;
use crate::base::simd::Lanes;
use crate::rules::othello::sliced::{Counts, Discs};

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

/// A weight for each square.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// In lowest terms, so that a table and its multiples play alike.
    weights: Vec<i64>,
    /// The squares whose weight has each bit set in two's complement, the sign bit first.
    masks: Vec<u64>,
    /// For each bit of the weights' magnitudes, the lowest first, the squares that have it.
    digits: Vec<Digit>,
}

/// Square indexes, by the sign of their weight.
#[derive(Clone, Debug, PartialEq)]
struct Digit {
    positive: Vec<u8>,
    negative: Vec<u8>,
}

impl Digit {
    fn of(weights: &[i64; 64], bit: u32) -> Self {
        let squares = (0..64).filter(|&square| weights[usize::from(square)].unsigned_abs() >> bit & 1 == 1);
        let (positive, negative) = squares.partition(|&square| weights[usize::from(square)] > 0);
        Self { positive, negative }
    }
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
        let scientific = format!("{largest:e}");
        let exponent: i32 =
            scientific.split_once('e').and_then(|(_, digits)| digits.parse().ok()).unwrap_or(0);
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
            weights.iter().map(|&weight| bit_length(weight.max(!weight).cast_unsigned())).fold(0, u32::max);
        let mask =
            |bit: u32| (0..64).map(|square| (weights[square].cast_unsigned() >> bit & 1) << square).sum();
        let largest = weights.iter().map(|weight| weight.unsigned_abs()).fold(0, u64::max);
        Self {
            weights: weights.to_vec(),
            masks: (0..=sign_bit).rev().map(mask).collect(),
            digits: (0..bit_length(largest)).map(|bit| Digit::of(&weights, bit)).collect(),
        }
    }

    pub fn weights(&self) -> &[i64] {
        &self.weights
    }

    /// The weight of `ours` minus the weight of `theirs`, in two's complement.
    #[inline(always)]
    pub fn lead<V: Lanes>(&self, ours: V, theirs: V) -> V {
        let mut lead = ours.splat(0);
        let negative = self.masks[0];
        if negative != 0 {
            lead = (theirs & negative).popcount().wrapping_sub((ours & negative).popcount());
        }
        for &mask in &self.masks[1..] {
            let difference = (ours & mask).popcount().wrapping_sub((theirs & mask).popcount());
            lead = (lead << 1).wrapping_add(difference);
        }
        lead
    }

    /// The largest lead that any board can have.
    pub fn largest_lead(&self) -> u64 {
        self.weights.iter().map(|weight| weight.unsigned_abs()).sum()
    }

    /// The number of planes that [`sliced_lead`](Self::sliced_lead) can fill.
    pub fn sliced_bits(&self) -> usize {
        bit_length(2 * self.largest_lead()) as usize
    }

    /// The mover's lead plus the [`largest_lead`](Self::largest_lead), which is never negative, in as
    /// many bits as `lead` has planes. It is summed one binary digit at a time, as on paper.
    #[inline(always)]
    pub fn sliced_lead<V: Lanes>(&self, boards: &impl Discs<V>, lead: &mut [V]) {
        // A digit adds at most 128, and the carry from the digits below is less.
        let mut column = Counts::<V, 8>::zero(boards.mover(0));
        for (bit, plane) in lead.iter_mut().enumerate() {
            if let Some(digit) = self.digits.get(bit) {
                count_squares::<V, false>(&mut column, &digit.positive, boards);
                count_squares::<V, true>(&mut column, &digit.negative, boards);
            }
            *plane = column.halve();
        }
    }
}

fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// Counts each of `squares` twice where the mover has it, once where it is empty, and not where the
/// other side has it. If `NEGATIVE`, the sides are swapped.
#[inline(always)]
fn count_squares<V: Lanes, const NEGATIVE: bool>(
    counts: &mut Counts<V, 8>,
    squares: &[u8],
    boards: &impl Discs<V>,
) {
    let (fours, rest) = squares.as_chunks::<4>();
    for four in fours {
        let mut planes = [counts.0[0]; 8];
        for (pair, &square) in planes.as_chunks_mut().0.iter_mut().zip(four) {
            *pair = points::<V, NEGATIVE>(square, boards);
        }
        counts.add_eight(&planes);
    }
    for &square in rest {
        for plane in points::<V, NEGATIVE>(square, boards) {
            counts.add_plane(plane, 0);
        }
    }
}

/// Two planes whose sum is what [`count_squares`] counts for a square.
#[inline(always)]
fn points<V: Lanes, const NEGATIVE: bool>(square: u8, boards: &impl Discs<V>) -> [V; 2] {
    let mover = boards.mover(usize::from(square % 64));
    let waiter = boards.waiter(usize::from(square % 64));
    if NEGATIVE { [waiter, !mover] } else { [mover, !waiter] }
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
            let ours = stream.bits();
            let theirs = stream.bits();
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
