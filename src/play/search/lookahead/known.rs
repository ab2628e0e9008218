//! The best moves that `nmost` has found. The basic players vary only among equal moves, so most of its
//! decisions are in a position that it has met before, or in a mirror image of one.

use super::Root;
use crate::base::error::Result;
use crate::base::simd::{Simd, prefetch, with_lanes};
use crate::rules::game::symmetry::images;

/// The table grows between these sizes as it fills, up to 4 MB. A larger one gains no more than it loses in the caches.
const FEWEST_ENTRIES: usize = 1 << 10;
const MOST_ENTRIES: usize = 1 << 17;

/// An entry outlasts as many rivals for its place as it has had uses, up to this many.
const MOST_CREDIT: u8 = 7;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Entry {
    mover: u64,
    waiter: u64,
    best: u64,
    credit: u8,
}

/// The symmetries of the starting position, as places among [`images`]. Each is its own inverse.
const SYMMETRIES: [usize; 4] = [0, 2, 4, 6];

/// It holds whole positions, so it changes no move.
#[derive(Default)]
pub struct KnownMoves {
    entries: Vec<Entry>,
    stored_since_growth: usize,
    /// Each root as its image with the lowest discs of the mover, and which image that is.
    roots: Vec<Root>,
    symmetries: Vec<usize>,
    /// The places of the roots that the table lacks, and those roots.
    missed: Vec<usize>,
    unknown: Vec<Root>,
    best_moves: Vec<u64>,
}

impl KnownMoves {
    /// The best moves of each root. `search` finds those that are not known, and must treat all images alike.
    pub fn best_moves<'a>(
        &mut self,
        roots: impl Iterator<Item = Root>,
        simd: Simd,
        search: impl FnOnce(&[Root]) -> Result<&'a [u64]>,
    ) -> Result<&[u64]> {
        self.grow_if_full();
        self.roots.clear();
        self.roots.extend(roots);
        self.symmetries.resize(self.roots.len(), 0);
        with_lanes!(simd, |_| for (root, symmetry) in self.roots.iter_mut().zip(&mut self.symmetries) {
            *symmetry = lowest_image(root.mover);
            root.mover = image(root.mover, *symmetry);
            root.waiter = image(root.waiter, *symmetry);
            root.moves = image(root.moves, *symmetry);
        });

        self.look_up();
        if !self.unknown.is_empty() {
            for (index, &best) in search(&self.unknown)?.iter().enumerate() {
                let Root { mover, waiter, .. } = self.unknown[index];
                self.best_moves[self.missed[index]] = best;
                self.offer(Entry { mover, waiter, best, credit: 0 });
            }
        }
        with_lanes!(simd, |_| for (best, &symmetry) in self.best_moves.iter_mut().zip(&self.symmetries) {
            *best = image(*best, symmetry);
        });
        Ok(&self.best_moves)
    }

    /// The look-ups wait for memory together and not in turn, and none branches on what an entry holds.
    fn look_up(&mut self) {
        let entries = &mut self.entries[..];
        for root in &self.roots {
            prefetch(&entries[place(root.mover, root.waiter, entries.len())]);
        }
        self.best_moves.resize(self.roots.len(), 0);
        self.missed.resize(self.roots.len(), 0);
        for ((root, best), is_missed) in self.roots.iter().zip(&mut self.best_moves).zip(&mut self.missed) {
            let entry = &mut entries[place(root.mover, root.waiter, entries.len())];
            let is_known = (entry.mover ^ root.mover) | (entry.waiter ^ root.waiter) == 0;
            entry.credit = (entry.credit + u8::from(is_known)).min(MOST_CREDIT);
            *best = entry.best;
            *is_missed = usize::from(!is_known);
        }
        let mut count = 0;
        for index in 0..self.missed.len() {
            let is_missed = self.missed[index];
            self.missed[count] = index;
            count += is_missed;
        }
        self.unknown.clear();
        self.unknown.extend(self.missed[..count].iter().map(|&index| self.roots[index]));
    }

    #[inline]
    fn offer(&mut self, new: Entry) {
        let at = place(new.mover, new.waiter, self.entries.len());
        let entry = &mut self.entries[at];
        *entry = if entry.credit == 0 { new } else { Entry { credit: entry.credit - 1, ..*entry } };
        self.stored_since_growth += 1;
    }

    fn grow_if_full(&mut self) {
        let len = self.entries.len();
        if len < MOST_ENTRIES && self.stored_since_growth >= len {
            let larger = vec![Entry::default(); (2 * len).max(FEWEST_ENTRIES)];
            for entry in std::mem::replace(&mut self.entries, larger) {
                self.offer(entry);
            }
            self.stored_since_growth = 0;
        }
    }
}

#[inline(always)]
fn place(mover: u64, waiter: u64, len: usize) -> usize {
    let hash = (mover.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) ^ waiter)
        .wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (((hash >> 32) * len as u64) >> 32) as usize
}

#[inline(always)]
fn lowest_image(bits: u64) -> usize {
    let images = images(bits);
    let mut lowest = (bits, 0);
    for symmetry in SYMMETRIES {
        lowest = if images[symmetry] < lowest.0 { (images[symmetry], symmetry) } else { lowest };
    }
    lowest.1
}

/// Selected and not indexed, so that a loop of it is vectorised.
#[inline(always)]
fn image(bits: u64, wanted: usize) -> u64 {
    let images = images(bits);
    let mut chosen = bits;
    for symmetry in SYMMETRIES {
        chosen = if symmetry == wanted { images[symmetry] } else { chosen };
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::super::{Goal, Lookahead, Plies, Search};
    use super::*;
    use crate::base::control::Control;
    use crate::rules::game::Side;
    use crate::rules::othello::Board;
    use crate::rules::othello::naive::scattered_boards;

    #[test]
    fn every_image_gets_the_moves_of_a_fresh_search_as_the_table_grows() {
        let nmost = Search { goal: Goal::Mobility, plies: 2 };
        let boards = scattered_boards(1500).into_iter().filter(|board| !board.moves().is_empty());
        let all_images = |board: Board| images(board.mover).into_iter().zip(images(board.waiter));
        let root = |(mover, waiter)| Root::from(&Board::from_mover(mover, waiter, Side::Black));
        let roots: Vec<Root> = boards.flat_map(all_images).map(root).collect();
        for simd in Simd::available() {
            let control = Control::default().with_simd(simd);
            let mut lookahead = Lookahead::default();
            for some in roots.chunks(101).chain(roots.chunks(1000)) {
                let mut fresh = Plies::default();
                let expected = fresh.best_moves(&nmost, some.iter().copied(), &control).unwrap();
                assert_eq!(lookahead.best_moves(&nmost, some.iter().copied(), &control).unwrap(), expected);
            }
            let known = &lookahead.known;
            assert!(known.entries.len() > FEWEST_ENTRIES && known.unknown.len() < known.roots.len() / 2);
        }
    }
}
