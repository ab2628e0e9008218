//! The legal moves of many positions, each with the discs after it.

use std::ops::Range;

use crate::base::simd::{Lanes, Simd, WIDEST, Words, with_lanes};
use crate::rules::game::Game;
use crate::rules::othello::Board;
use crate::rules::othello::bits::{self, Children};

/// One position's moves after another's, in square order. The columns are padded to whole vectors.
#[derive(Default)]
pub struct Candidates {
    pub positions: Vec<Board>,
    /// Where each position's moves start, and then where the last one's end.
    starts: Vec<usize>,
    /// The square of the move.
    pub placed: Words,
    /// The discs of the side that made it.
    pub own: Words,
    pub other: Words,
}

impl Candidates {
    pub fn set(&mut self, positions: impl Iterator<Item = Board>, simd: Simd) {
        self.positions.clear();
        self.positions.extend(positions);
        with_lanes!(simd, |lanes| {
            self.count(lanes);
            self.expand(lanes);
        });
    }

    /// The number of moves in all.
    pub fn len(&self) -> usize {
        self.starts[self.positions.len()]
    }

    /// The moves of each position.
    #[inline(always)]
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).take(self.positions.len()).map(|ends| ends[0]..ends[1])
    }

    /// The position after a move from `before`, with no pass made.
    #[inline(always)]
    pub fn after(&self, before: &Board, index: usize) -> Board {
        Board::from_mover(self.other[index], self.own[index], before.to_move().opponent())
    }

    #[inline(always)]
    fn count<V: Lanes>(&mut self, lanes: V) {
        self.starts.clear();
        self.starts.push(0);
        let mut end = 0;
        for group in self.positions.chunks(V::WIDTH) {
            let [mover, waiter] = load(lanes, group);
            for &count in &unpacked(bits::moves(mover, waiter).popcount())[..V::WIDTH] {
                end += count as usize;
                self.starts.push(end);
            }
        }
    }

    #[inline(always)]
    fn expand<V: Lanes>(&mut self, lanes: V) {
        // A lane whose moves have run out writes here.
        let spare = self.len();
        for column in [&mut self.placed, &mut self.own, &mut self.other] {
            column.reset((spare + 1).next_multiple_of(WIDEST));
        }
        let (placed, own, other) = (&mut *self.placed, &mut *self.own, &mut *self.other);
        for (group, starts) in self.positions.chunks(V::WIDTH).zip(self.starts.chunks_exact(V::WIDTH)) {
            let [mover, waiter] = load(lanes, group);
            let mut children = Children::new(mover, waiter);
            let mut step = 0;
            while let Some(child) = children.next() {
                let (bits, movers, waiters) =
                    (unpacked(child.bit), unpacked(child.mover), unpacked(child.waiter));
                for lane in 0..V::WIDTH {
                    let at = if bits[lane] == 0 { spare } else { starts[lane] + step };
                    placed[at] = bits[lane];
                    own[at] = waiters[lane];
                    other[at] = movers[lane];
                }
                step += 1;
            }
        }
    }
}

/// The movers' discs and the waiters'. Lanes past the end of `group` hold empty boards.
#[inline(always)]
fn load<V: Lanes>(lanes: V, group: &[Board]) -> [V; 2] {
    let mut movers = [0; WIDEST];
    let mut waiters = [0; WIDEST];
    for ((mover, waiter), board) in movers.iter_mut().zip(&mut waiters).zip(group) {
        *mover = board.mover;
        *waiter = board.waiter;
    }
    [lanes.load(&movers), lanes.load(&waiters)]
}

#[inline(always)]
pub fn unpacked<V: Lanes>(vector: V) -> [u64; WIDEST] {
    let mut words = [0; WIDEST];
    vector.store(&mut words);
    words
}
