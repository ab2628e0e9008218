//! Picks one of each game's moves at random.
//!
//! A game with `n` moves draws a rank under `n`, and takes the move of that rank in square order.
//! One binary search finds its row, and another its column.

use super::transpose::transpose_eight;
use super::{Counts, Planes, block_len, eight_times};
use crate::base::random::Stream;
use crate::base::simd::Lanes;

/// A number from 0 to 7 for each game.
type Index<V> = [V; 3];

/// Eight counts, with the sums that a binary search among them needs.
struct SumTree<V, const BITS: usize> {
    leaves: [Counts<V, BITS>; 8],
    pairs: [Counts<V, BITS>; 4],
    first_half: Counts<V, BITS>,
}

impl<V: Lanes, const BITS: usize> SumTree<V, BITS> {
    #[inline(always)]
    fn new(leaves: [Counts<V, BITS>; 8]) -> Self {
        let pairs = [
            leaves[0].plus(leaves[1]),
            leaves[2].plus(leaves[3]),
            leaves[4].plus(leaves[5]),
            leaves[6].plus(leaves[7]),
        ];
        Self { leaves, pairs, first_half: pairs[0].plus(pairs[1]) }
    }

    #[inline(always)]
    fn total(&self) -> Counts<V, BITS> {
        self.first_half.plus(self.pairs[2].plus(self.pairs[3]))
    }

    /// The leaf in which `rank` falls. `rank` is then counted from the start of that leaf.
    #[inline(always)]
    fn find(&self, rank: &mut Counts<V, BITS>) -> Index<V> {
        let high = rank.subtract_if_fits(self.first_half);
        let middle = rank.subtract_if_fits(Counts::select(high, self.pairs[2], self.pairs[0]));
        let in_first_half = Counts::select(middle, self.leaves[2], self.leaves[0]);
        let in_second_half = Counts::select(middle, self.leaves[6], self.leaves[4]);
        let low = rank.subtract_if_fits(Counts::select(high, in_second_half, in_first_half));
        [low, middle, high]
    }
}

/// For each number from 0 to 7, those of `games` whose index it is.
#[inline(always)]
fn decode<V: Lanes>(index: Index<V>, games: V) -> [V; 8] {
    let mut decoded = [games; 8];
    for (number, plane) in decoded.iter_mut().enumerate() {
        for bit in [2, 1, 0] {
            *plane = *plane & if number >> bit & 1 == 1 { index[bit] } else { !index[bit] };
        }
    }
    decoded
}

/// A number under each game's bound, drawn from its own stream.
#[inline(always)]
fn draw_below<V: Lanes>(bounds: Counts<V, 6>, streams: &mut [u64]) -> Counts<V, 6> {
    let lanes = bounds.0[0];
    let streams = &mut streams[..block_len::<V>()];
    let mut bytes = [lanes.splat(0); 8];
    bytes[..6].copy_from_slice(&bounds.0);
    transpose_eight::<V, 1>(&mut bytes);
    // Byte `b` of vector `v` now belongs to the game that had bit `8 * b + v`.
    for (vector, bounds) in bytes.iter_mut().enumerate() {
        let mut ranks = lanes.splat(0);
        for byte in 0..8 {
            let states = &mut streams[(8 * byte + vector) * V::WIDTH..];
            let mut stream = Stream(lanes.load(states));
            let shift = 8 * byte as u32;
            ranks = ranks | (stream.below((*bounds >> shift) & 0xff) << shift);
            stream.0.store(states);
        }
        *bounds = ranks;
    }
    transpose_eight::<V, 1>(&mut bytes);
    let [ranks @ .., _, _] = bytes;
    Counts(ranks)
}

/// Leaves one of each game's `moves`, and gives its square index as six planes. Every game draws one
/// number from its stream. In a game with no moves, the index is arbitrary.
#[inline(always)]
pub fn pick<V: Lanes>(moves: &mut Planes<V>, streams: &mut [u64]) -> [V; 6] {
    let lanes = moves[0];
    lanes.outlined(
        #[inline(always)]
        move || {
            let rows: &mut [[V; 8]] = moves.as_chunks_mut().0;
            let mut row_counts = [Counts::<V, 6>::zero(lanes); 8];
            eight_times(
                #[inline(always)]
                |row| row_counts[row].add_eight(&rows[row]),
            );
            let by_row = SumTree::new(row_counts);
            let total = by_row.total();
            let mut rank = draw_below(total, streams);
            let row = by_row.find(&mut rank);

            let mut can_move = lanes.splat(0);
            for bit in total.0 {
                can_move = can_move | bit;
            }
            let in_row = decode(row, can_move);
            let mut cells = [Counts::<V, 3>::zero(lanes); 8];
            eight_times(
                #[inline(always)]
                |column| {
                    let mut cell = lanes.splat(0);
                    for row in 0..8 {
                        cell = cell | (in_row[row] & rows[row][column]);
                    }
                    cells[column] = Counts::of_plane(cell);
                },
            );
            let column = SumTree::new(cells).find(&mut Counts([rank.0[0], rank.0[1], rank.0[2]]));

            let in_column = decode(column, can_move);
            for (cells, in_row) in rows.iter_mut().zip(in_row) {
                for (cell, in_column) in cells.iter_mut().zip(in_column) {
                    *cell = in_row & in_column;
                }
            }
            [column[0], column[1], column[2], row[0], row[1], row[2]]
        },
    )
}
