//! Plays a batch of games to their end together, one game a lane.
//!
//! Every game makes one ply a step, so the same side is to move in all of them. A game with no
//! move places nothing and swaps sides, which makes a pass, or waiting for the others to finish,
//! free of branches.

use std::ops::{Deref, DerefMut};

use super::{Board, MAX_TURNS, bits};
use crate::base::random::Stream;
use crate::base::simd::{Lanes, Simd, with_lanes};
use crate::rules::game::{Game, Side};

/// The games in a batch: enough vectors to hide latency, few enough to stay in the first cache.
pub const BATCH: usize = 64;

/// A game has at most one pass before each move, and two that end it.
const MAX_PLIES: usize = (2 * MAX_TURNS + 3).next_multiple_of(8);

/// The bit that marks a pass among square indexes.
const PASS: u64 = 64;
const EIGHT_PASSES: u64 = u64::from_ne_bytes([PASS as u8; 8]);

/// One value for each game of a batch.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row([u64; BATCH]);

impl Row {
    pub const ZERO: Self = Self([0; BATCH]);
}

impl Deref for Row {
    type Target = [u64; BATCH];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Row {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The moment of a step at which moves are chosen.
pub struct Choice<'a> {
    pub side: Side,
    /// The number of games. The lanes after them hold empty boards.
    pub len: usize,
    pub mover: &'a Row,
    pub waiter: &'a Row,
    /// The legal moves, to be narrowed to those wanted. One of what remains is picked at random.
    pub moves: &'a mut Row,
    /// The state of each game's [`Stream`].
    pub streams: &'a mut Row,
}

/// The positions of a batch at one ply.
#[derive(Clone, Copy)]
struct Ply {
    mover: Row,
    waiter: Row,
}

/// A batch of games, with the whole history of each. It can be used again and again.
pub struct Lockstep {
    simd: Simd,
    len: usize,
    first_side: Side,
    plies_played: usize,
    history: Vec<Ply>,
    /// The square index or [`PASS`] of each ply, eight plies to a word.
    squares: [Row; MAX_PLIES / 8],
    streams: Row,
}

impl Lockstep {
    pub fn new(simd: Simd) -> Box<Self> {
        Box::new(Self {
            simd,
            len: 0,
            first_side: Side::Black,
            plies_played: 0,
            history: vec![Ply { mover: Row::ZERO, waiter: Row::ZERO }; MAX_PLIES + 1],
            squares: [Row::ZERO; MAX_PLIES / 8],
            streams: Row::ZERO,
        })
    }

    /// Plays one game from `start` for each of up to [`BATCH`] streams. Every ply, a pass too,
    /// calls `choose` and then draws one number. If `choose` leaves no move, the game stands still.
    pub fn play(
        &mut self,
        start: Board,
        streams: impl Iterator<Item = Stream>,
        mut choose: impl FnMut(Choice),
    ) {
        self.history[0] = Ply { mover: Row::ZERO, waiter: Row::ZERO };
        self.len = 0;
        for (lane, stream) in streams.enumerate() {
            self.history[0].mover[lane] = start.mover;
            self.history[0].waiter[lane] = start.waiter;
            self.streams[lane] = stream.0;
            self.len += 1;
        }
        self.first_side = start.to_move();
        with_lanes!(self.simd, |lanes| self.run(lanes, &mut choose));
    }

    #[inline(always)]
    fn run<V: Lanes>(&mut self, lanes: V, choose: &mut dyn FnMut(Choice)) {
        let vectors = self.len.min(BATCH).div_ceil(V::WIDTH);
        let zero = lanes.splat(0);
        let mut runs = [bits::moves_and_runs(zero, zero).1; BATCH];
        let (mut moves, mut indexes, mut placed) = (Row::ZERO, Row::ZERO, Row([u64::MAX; BATCH]));

        // Short loops let the CPU overlap several vectors; one long loop would wait on each.
        for ply in 0..MAX_PLIES {
            let side = self.side_at(ply);
            let [now, next] = self.history.get_disjoint_mut([ply, ply + 1]).expect("distinct plies");
            for (vector, at) in (0..vectors).map(|vector| (vector, vector * V::WIDTH)) {
                let legal;
                (legal, runs[vector]) =
                    bits::moves_and_runs(lanes.load(&now.mover[at..]), lanes.load(&now.waiter[at..]));
                legal.store(&mut moves[at..]);
            }

            let (mover, waiter) = (&now.mover, &now.waiter);
            choose(Choice {
                side,
                len: self.len,
                mover,
                waiter,
                moves: &mut moves,
                streams: &mut self.streams,
            });

            for at in (0..vectors).map(|vector| vector * V::WIDTH) {
                let mut stream = Stream(lanes.load(&self.streams[at..]));
                random_index(lanes.load(&moves[at..]), &mut stream).store(&mut indexes[at..]);
                stream.0.store(&mut self.streams[at..]);
            }

            let squares = &mut self.squares[ply / 8];
            if ply % 8 == 0 {
                squares.fill(EIGHT_PASSES);
            }
            let mut open_squares = zero;
            for (vector, at) in (0..vectors).map(|vector| (vector, vector * V::WIDTH)) {
                let index = lanes.load(&indexes[at..]);
                let moved = !lanes.load(&moves[at..]).zero_mask();
                let bit = (moved & 1).shl_each(index);
                let flips = runs[vector].flips(index, bit) & moved;
                let (mover, waiter) =
                    (lanes.load(&waiter[at..]) ^ flips, lanes.load(&mover[at..]) | flips | bit);
                mover.store(&mut next.mover[at..]);
                waiter.store(&mut next.waiter[at..]);

                let change = ((index | lanes.splat(PASS)) & moved) << (8 * (ply % 8) as u32);
                (lanes.load(&squares[at..]) ^ change).store(&mut squares[at..]);

                // A game is over when its board is full, or after two passes.
                open_squares = open_squares | (!(mover | waiter) & (moved | lanes.load(&placed[at..])));
                moved.store(&mut placed[at..]);
            }
            self.plies_played = ply + 1;
            if open_squares.all_zero() {
                break;
            }
        }
    }

    fn side_at(&self, ply: usize) -> Side {
        if ply.is_multiple_of(2) { self.first_side } else { self.first_side.opponent() }
    }

    /// A game's position before a ply.
    #[inline]
    pub fn board(&self, lane: usize, ply: usize) -> Board {
        let Ply { mover, waiter } = &self.history[ply];
        Board::from_mover(mover[lane], waiter[lane], self.side_at(ply))
    }

    #[inline]
    pub fn last_board(&self, lane: usize) -> Board {
        self.board(lane, self.plies_played)
    }

    /// Writes the square indexes of a game's `turns` moves, and then zeros. Bit `n` of the result
    /// is set if a pass came just before move `n`, counted from 0.
    #[inline]
    pub fn write_moves(&self, lane: usize, turns: usize, moves: &mut [u8; MAX_TURNS]) -> u64 {
        let mut plies = [0; MAX_PLIES + MAX_TURNS];
        let mut pass_plies = 0u128;
        for (word, squares) in self.squares[..self.plies_played.div_ceil(8)].iter().enumerate() {
            plies[8 * word..][..8].copy_from_slice(&squares[lane].to_le_bytes());
            // The multiplication gathers one bit of each byte in the top byte.
            let passes = ((squares[lane] & EIGHT_PASSES) / PASS).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            pass_plies |= u128::from(passes) << (8 * word);
        }
        moves.copy_from_slice(&plies[..MAX_TURNS]);
        let mut passed = 0;
        for earlier in 0.. {
            let ply = pass_plies.trailing_zeros() as usize;
            let turn = ply - earlier;
            if turn >= turns {
                break;
            }
            moves[turn..].copy_from_slice(&plies[ply + 1..][..MAX_TURNS - turn]);
            passed |= 1 << turn;
            pass_plies &= pass_plies - 1;
        }
        moves[turns..].fill(0);
        passed
    }
}

/// The index of a set bit, each equally likely; any value under 64 where there is none.
///
/// It finds the byte and then the bit by comparing running counts. `pdep` does this in one
/// instruction, but only for one game, and takes hundreds of cycles on AMD before Zen 3.
#[inline(always)]
fn random_index<V: Lanes>(bits: V, stream: &mut Stream<V>) -> V {
    /// Byte `n` holds its lowest `n + 1` bits.
    const GROWING_MASKS: u64 = 0xff7f_3f1f_0f07_0301;
    let by_byte = bits.byte_popcounts().running_byte_sums();
    let rank = stream.below(by_byte >> 56);
    let byte_start = (by_byte.bytes_at_most(rank) << 3) & 56;
    let rank_in_byte = rank.wrapping_sub((by_byte << 8).shr_each(byte_start));
    let by_bit = (bits.shr_each(byte_start).fill_bytes() & GROWING_MASKS).byte_popcounts();
    byte_start + by_bit.bytes_at_most(rank_in_byte)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::Squares;
    use crate::rules::othello::naive::{NaiveBoard, scattered_boards};

    #[test]
    fn random_games_from_any_board_match_the_naive_board() {
        for simd in Simd::available() {
            let mut batch = Lockstep::new(simd);
            for (index, start) in scattered_boards(70).into_iter().enumerate() {
                let games = index % BATCH + 1;
                batch.play(start, (0..games as u64).map(Stream::for_test), |_| {});
                for lane in [0, games / 2, games - 1] {
                    let (mut naive, mut stream) = (NaiveBoard::from(start), Stream::for_test(lane as u64));
                    let mut expected = Vec::new();
                    for ply in 0..=batch.plies_played {
                        assert_eq!(NaiveBoard::from(batch.board(lane, ply)), naive, "{simd}");
                        let moves = naive.moves();
                        let picked = moves.get(stream.below(moves.len() as u64) as usize);
                        expected.extend(picked.map(|square| square.index()));
                        naive = picked.map_or(naive.pass(), |&square| naive.place(square));
                    }
                    let last = batch.last_board(lane);
                    assert_eq!((last.moves(), last.pass().moves()), (Squares(0), Squares(0)));
                    let mut moves = [0; MAX_TURNS];
                    batch.write_moves(lane, usize::from(last.turn() - start.turn()), &mut moves);
                    expected.resize(MAX_TURNS, 0);
                    assert_eq!(moves[..], expected, "{simd}");
                }
            }
        }
    }
}
