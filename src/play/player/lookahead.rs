//! Finds the best moves of a batch of games by averaging over the lines that follow each.
//!
//! The positions of one ply, from all the games, are flattened into dense arrays, so that no lane
//! idles. The last ply, which has nine tenths of the positions, is scored without being stored.

use std::ops::Range;

use super::table::Table;
use crate::base::simd::{Lanes, Simd, WIDEST, with_lanes};
use crate::rules::othello::bits::{self, Children};
use crate::rules::othello::lockstep::{BATCH, Choice};

/// Positions are expanded this many at a time, which keeps each ply's arrays in the cache.
const CHUNK: usize = 128;

/// What is scored at the end of a line, for the side to move there.
#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// The weight of its discs minus the opponent's.
    Weights(Table),
    /// Its number of legal moves.
    Mobility,
}

/// A goal, and the length of the lines. After an even number of plies the player is the side
/// scored, and maximises; after an odd number the opponent is, and the player minimises.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub goal: Goal,
    pub plies: u8,
}

/// A [`Goal`] as a type, so that the innermost loops have no branch on it.
trait Score {
    fn score<V: Lanes>(&self, mover: V, waiter: V) -> V;

    /// The value of a line whose mover has no move, `plies` short of its end. `None` passes.
    fn stuck(&self, mover: u64, waiter: u64, plies: u8) -> Option<f64>;
}

impl Score for Table {
    #[inline(always)]
    fn score<V: Lanes>(&self, mover: V, waiter: V) -> V {
        self.lead(mover, waiter)
    }

    fn stuck(&self, mover: u64, waiter: u64, plies: u8) -> Option<f64> {
        let lead = self.lead(mover, waiter).cast_signed() as f64;
        Some(if plies.is_multiple_of(2) { lead } else { -lead })
    }
}

struct Mobility;

impl Score for Mobility {
    #[inline(always)]
    fn score<V: Lanes>(&self, mover: V, waiter: V) -> V {
        bits::moves(mover, waiter).popcount()
    }

    fn stuck(&self, _: u64, _: u64, plies: u8) -> Option<f64> {
        plies.is_multiple_of(2).then_some(0.0)
    }
}

/// The children of some parents. Those of one parent are in square order, but not adjacent.
#[derive(Default)]
struct Ply {
    len: usize,
    mover: Vec<u64>,
    waiter: Vec<u64>,
    /// The move that led to each, or zero for a pass.
    bit: Vec<u64>,
    parent: Vec<u16>,
    value: Vec<f64>,
}

/// The working memory of a search.
pub struct Lookahead {
    simd: Simd,
    spare_plies: Vec<Ply>,
    move_counts: Vec<u64>,
    order: Vec<u32>,
}

impl Lookahead {
    pub fn new(simd: Simd) -> Self {
        Self { simd, spare_plies: Vec::new(), move_counts: Vec::new(), order: Vec::new() }
    }

    /// Narrows each game's moves to its best.
    pub fn keep_best(&mut self, search: &Search, choice: &mut Choice) {
        match &search.goal {
            Goal::Weights(table) => self.keep_best_by(table, search.plies, choice),
            Goal::Mobility => self.keep_best_by(&Mobility, search.plies, choice),
        }
    }

    fn keep_best_by(&mut self, score: &impl Score, plies: u8, choice: &mut Choice) {
        if plies == 1 {
            return with_lanes!(self.simd, |lanes| keep_lowest_children(lanes, score, choice));
        }
        // A game with one move or none has nothing to decide.
        let open: Vec<usize> = (0..choice.len).filter(|&lane| choice.moves[lane].count_ones() > 1).collect();
        let (mut mover, mut waiter) = ([0; BATCH], [0; BATCH]);
        for (root, &lane) in open.iter().enumerate() {
            (mover[root], waiter[root]) = (choice.mover[lane], choice.waiter[lane]);
        }
        let mut children = self.spare_plies.pop().unwrap_or_default();
        with_lanes!(self.simd, |lanes| children.expand(lanes, &mover, &waiter, open.len()));
        self.evaluate(score, &mut children, plies - 1);

        let sign = if plies.is_multiple_of(2) { 1.0 } else { -1.0 };
        let rated = || {
            (0..children.len)
                .map(|child| (child, usize::from(children.parent[child]), sign * children.value[child]))
        };
        let (mut best, mut moves) = ([f64::MIN; BATCH], [0; BATCH]);
        for (_, root, value) in rated() {
            best[root] = best[root].max(value);
        }
        for (child, root, value) in rated() {
            moves[root] |= children.bit[child] * u64::from(value == best[root]);
        }
        for (root, &lane) in open.iter().enumerate() {
            choice.moves[lane] = moves[root];
        }
        self.spare_plies.push(children);
    }

    /// Gives each position the mean score of its lines of `plies` plies, taken node by node.
    fn evaluate(&mut self, score: &impl Score, positions: &mut Ply, plies: u8) {
        if plies == 1 {
            return with_lanes!(self.simd, |lanes| self.evaluate_last_ply(lanes, score, positions));
        }
        let mut children = self.spare_plies.pop().unwrap_or_default();
        for start in (0..positions.len).step_by(CHUNK) {
            let len = CHUNK.min(positions.len - start);
            let (mover, waiter) = (&positions.mover[start..], &positions.waiter[start..]);
            with_lanes!(self.simd, |lanes| children.expand(lanes, mover, waiter, len));
            let mut counts = [0u8; CHUNK];
            for &parent in &children.parent[..children.len] {
                counts[usize::from(parent)] += 1;
            }
            let mut sums = [0.0; CHUNK];
            for parent in (0..len).filter(|&parent| counts[parent] == 0) {
                match score.stuck(mover[parent], waiter[parent], plies) {
                    Some(value) => sums[parent] = value,
                    None => children.push_pass(parent, mover[parent], waiter[parent]),
                }
            }
            self.evaluate(score, &mut children, plies - 1);
            for (&parent, value) in children.parent[..children.len].iter().zip(&children.value) {
                sums[usize::from(parent)] += value;
            }
            for parent in 0..len {
                positions.value[start + parent] = sums[parent] / f64::from(counts[parent].max(1));
            }
        }
        self.spare_plies.push(children);
    }

    /// The sums are integers, so equal means are equal `f64`s and a tie here is exact.
    #[inline(always)]
    fn evaluate_last_ply<V: Lanes>(&mut self, lanes: V, score: &impl Score, positions: &mut Ply) {
        self.sort_by_move_count(lanes, positions);
        for group in self.order.chunks_exact(V::WIDTH) {
            let (mut mover, mut waiter, mut sums) = ([0; WIDEST], [0; WIDEST], [0; WIDEST]);
            for (lane, &position) in group.iter().enumerate() {
                (mover[lane], waiter[lane]) =
                    (positions.mover[position as usize], positions.waiter[position as usize]);
            }
            let (mover, waiter) = (lanes.load(&mover), lanes.load(&waiter));
            let mut children = Children::new(mover, waiter);
            let mut sum = children.remaining.zero_mask();
            if !sum.all_zero() {
                // Whether the line stops or passes here, this is its score.
                sum = sum & score.score(waiter, mover);
            }
            while let Some(child) = children.next() {
                sum = sum.wrapping_add(score.score(child.mover, child.waiter) & !child.bit.zero_mask());
            }
            sum.store(&mut sums);
            for (sum, &position) in sums.iter().zip(group) {
                let count = self.move_counts[position as usize].max(1) as u8;
                positions.value[position as usize] = sum.cast_signed() as f64 / f64::from(count);
            }
        }
    }

    /// Orders the positions so that the lanes of a vector run out of moves together.
    #[inline(always)]
    fn sort_by_move_count<V: Lanes>(&mut self, lanes: V, positions: &mut Ply) {
        let len = positions.len.next_multiple_of(V::WIDTH);
        positions.clear(positions.len..len);
        self.move_counts.resize(len, 0);
        for at in (0..len).step_by(V::WIDTH) {
            let moves = bits::moves(lanes.load(&positions.mover[at..]), lanes.load(&positions.waiter[at..]));
            moves.popcount().store(&mut self.move_counts[at..]);
        }
        let mut ends = [0u32; 64];
        for &count in &self.move_counts {
            ends[count as usize % 64] += 1;
        }
        for count in 1..64 {
            ends[count] += ends[count - 1];
        }
        self.order.resize(len, 0);
        for (position, &count) in (0..).zip(&self.move_counts) {
            let end = &mut ends[count as usize % 64];
            *end -= 1;
            self.order[*end as usize] = position;
        }
    }
}

impl Ply {
    /// Becomes the children of the first `parents` positions. Whole vectors must be readable.
    #[inline(always)]
    fn expand<V: Lanes>(&mut self, lanes: V, mover: &[u64], waiter: &[u64], parents: usize) {
        self.len = 0;
        self.make_room(0);
        for at in (0..parents).step_by(V::WIDTH) {
            self.make_room(V::WIDTH * 64);
            let mut children = Children::new(lanes.load(&mover[at..]), lanes.load(&waiter[at..]));
            let mut len = self.len;
            while let Some(child) = children.next() {
                let (mut mover, mut waiter, mut bit) = ([0; WIDEST], [0; WIDEST], [0; WIDEST]);
                child.mover.store(&mut mover);
                child.waiter.store(&mut waiter);
                child.bit.store(&mut bit);
                // Every lane is written and only real moves are kept, which needs no branch.
                for lane in 0..V::WIDTH {
                    (self.mover[len], self.waiter[len], self.bit[len]) =
                        (mover[lane], waiter[lane], bit[lane]);
                    self.parent[len] = (at + lane) as u16;
                    len += usize::from((bit[lane] != 0) & (at + lane < parents));
                }
            }
            self.len = len;
        }
    }

    fn push_pass(&mut self, parent: usize, mover: u64, waiter: u64) {
        self.make_room(1);
        (self.mover[self.len], self.waiter[self.len], self.bit[self.len]) = (waiter, mover, 0);
        self.parent[self.len] = parent as u16;
        self.len += 1;
    }

    fn clear(&mut self, padding: Range<usize>) {
        self.mover[padding.clone()].fill(0);
        self.waiter[padding].fill(0);
    }

    /// Ensures room for `more` positions, and for a vector's worth of padding after them.
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        let room = self.len + more + WIDEST;
        if self.mover.len() < room {
            for column in [&mut self.mover, &mut self.waiter, &mut self.bit] {
                column.resize(2 * room, 0);
            }
            self.parent.resize(2 * room, 0);
            self.value.resize(2 * room, 0.0);
        }
    }
}

/// A search of one ply, which needs no storage: each lane keeps its own best so far.
#[inline(always)]
fn keep_lowest_children<V: Lanes>(lanes: V, score: &impl Score, choice: &mut Choice) {
    for at in (0..choice.len).step_by(V::WIDTH) {
        let mut children = Children::new(lanes.load(&choice.mover[at..]), lanes.load(&choice.waiter[at..]));
        children.remaining = lanes.load(&choice.moves[at..]);
        let (mut lowest, mut moves) = (lanes.splat(i64::MAX as u64), lanes.splat(0));
        while let Some(child) = children.next() {
            let value = score.score(child.mover, child.waiter);
            let better = lowest.greater_mask(value) & !child.bit.zero_mask();
            moves = (moves & !better) | (child.bit & !value.greater_mask(lowest));
            lowest = lowest ^ ((lowest ^ value) & better);
        }
        moves.store(&mut choice.moves[at..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::player::{Player, Strategy, average, naive};
    use crate::rules::game::Side;
    use crate::rules::othello::lockstep::Row;
    use crate::rules::othello::naive::scattered_boards;

    #[test]
    fn every_level_keeps_the_moves_that_the_naive_player_does() {
        let shallow = ["nhand", "table", "nleast", "nmost", "nhand:depth=2"].map(|name| (name, 300));
        let deep =
            ["table:depth=3", "nleast:depth=2", "nmost:depth=2", "table:depth=4"].map(|name| (name, 40));
        for (name, count) in shallow.into_iter().chain(deep) {
            let Strategy::Average(search) = name.parse::<Player>().unwrap().strategy else {
                panic!("{name}")
            };
            let boards = scattered_boards(count);
            let expected: Vec<u64> =
                boards.iter().map(|&board| naive::best_moves(name, board.into()).0).collect();
            assert!(
                boards.iter().map(|board| average::best_moves(&search, board).0).eq(expected.iter().copied()),
                "{name}"
            );
            for simd in Simd::available() {
                let mut lookahead = Lookahead::new(simd);
                for (boards, expected) in boards.chunks(BATCH - 3).zip(expected.chunks(BATCH - 3)) {
                    let [mut mover, mut waiter, mut moves, mut streams] = [Row::ZERO; 4];
                    for (lane, board) in boards.iter().enumerate() {
                        (mover[lane], waiter[lane], moves[lane]) =
                            (board.mover, board.waiter, board.moves().0);
                    }
                    let (side, len) = (Side::Black, boards.len());
                    let mut choice = Choice {
                        side,
                        len,
                        mover: &mover,
                        waiter: &waiter,
                        moves: &mut moves,
                        streams: &mut streams,
                    };
                    lookahead.keep_best(&search, &mut choice);
                    assert_eq!(&moves[..len], expected, "{name} on {simd}");
                }
            }
        }
    }
}
