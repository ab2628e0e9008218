//! A batch of boards, one a SIMD lane, each at its own point of its own game.

use crate::base::random::Stream;
use crate::base::simd::{Lanes, Simd, WIDEST, with_lanes};
use crate::rules::game::{Game, Side};
use crate::rules::othello::actions::PASS;
use crate::rules::othello::{Board, bits};

/// In place of an action, it leaves a board as it is.
pub const WAIT: u8 = PASS + 1;

/// Each array is filled up to a whole vector with boards that stay at the start.
#[derive(Clone)]
pub struct LaneBoards {
    len: usize,
    pub mover: Vec<u64>,
    pub waiter: Vec<u64>,
    /// The mover's legal moves.
    pub moves: Vec<u64>,
    /// Masks: all ones or all zeros.
    white_to_move: Vec<u64>,
    over: Vec<u64>,
}

impl LaneBoards {
    pub fn new(boards: &[Board], simd: Simd) -> Self {
        let padded = boards.len().next_multiple_of(WIDEST);
        let column = |of: fn(&Board) -> u64| -> Vec<u64> {
            (0..padded).map(|game| of(boards.get(game).unwrap_or(&Board::START))).collect()
        };
        let mut batch = Self {
            len: boards.len(),
            mover: column(|board| board.mover),
            waiter: column(|board| board.waiter),
            moves: vec![0; padded],
            white_to_move: column(|board| if board.to_move() == Side::White { u64::MAX } else { 0 }),
            over: vec![0; padded],
        };
        with_lanes!(simd, |lanes| batch.find_moves(lanes));
        batch
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn board(&self, game: usize) -> Board {
        Board::from_mover(self.mover[game], self.waiter[game], self.to_move(game))
    }

    #[inline]
    pub fn to_move(&self, game: usize) -> Side {
        if self.white_to_move[game] == 0 { Side::Black } else { Side::White }
    }

    #[inline]
    pub fn is_over(&self, game: usize) -> bool {
        self.over[game] != 0
    }

    pub fn restart(&mut self, game: usize) {
        self.mover[game] = Board::START.mover;
        self.waiter[game] = Board::START.waiter;
        self.moves[game] = Board::START.moves().0;
        self.white_to_move[game] = 0;
        self.over[game] = 0;
    }

    /// Shows a finished game with `side` to move.
    pub fn turn_to(&mut self, game: usize, side: Side) {
        debug_assert!(self.is_over(game));
        if self.to_move(game) != side {
            std::mem::swap(&mut self.mover[game], &mut self.waiter[game]);
            self.white_to_move[game] = !self.white_to_move[game];
        }
    }

    /// Gives each board a legal action, or [`WAIT`]. A finished game stays as it is.
    pub fn play(&mut self, actions: &[u8], simd: Simd) {
        debug_assert_eq!(actions.len(), self.len);
        with_lanes!(simd, |lanes| {
            let mut words = vec![u64::from(WAIT); self.moves.len()];
            for (word, &action) in words.iter_mut().zip(actions) {
                *word = action.into();
            }
            self.move_discs(lanes, &words);
            self.find_moves(lanes);
        });
    }

    #[inline(always)]
    fn move_discs<V: Lanes>(&mut self, lanes: V, actions: &[u64]) {
        let pass = lanes.splat(PASS.into());
        for at in (0..actions.len()).step_by(V::WIDTH) {
            let mover = lanes.load(&self.mover[at..]);
            let waiter = lanes.load(&self.waiter[at..]);
            let action = lanes.load(&actions[at..]);
            let places = pass.greater_mask(action);
            let waits = action.greater_mask(pass) | lanes.load(&self.over[at..]);

            let index = action & 63;
            let bit = lanes.splat(1).shl_each(index) & places;
            let (_, runs) = bits::moves_and_runs(mover, waiter);
            let flips = runs.flips(index, bit) & places;
            waits.select(mover, waiter ^ flips).store(&mut self.mover[at..]);
            waits.select(waiter, mover | flips | bit).store(&mut self.waiter[at..]);
            (lanes.load(&self.white_to_move[at..]) ^ !waits).store(&mut self.white_to_move[at..]);
        }
    }

    #[inline(always)]
    fn find_moves<V: Lanes>(&mut self, lanes: V) {
        for at in (0..self.moves.len()).step_by(V::WIDTH) {
            let mover = lanes.load(&self.mover[at..]);
            let waiter = lanes.load(&self.waiter[at..]);
            let moves = bits::moves(mover, waiter);
            let stuck = moves.zero_mask();
            let over = if stuck.all_zero() { stuck } else { stuck & bits::moves(waiter, mover).zero_mask() };
            moves.store(&mut self.moves[at..]);
            over.store(&mut self.over[at..]);
        }
    }
}

/// One of each lane's candidates, as [`Stream::pick`] takes it, or [`PASS`] where there is none.
/// `streams` has each lane's state.
pub fn pick(candidates: &[u64], streams: &mut [u64], simd: Simd) -> Vec<u8> {
    with_lanes!(simd, |lanes| pick_in_lanes(lanes, candidates, streams))
}

#[inline(always)]
fn pick_in_lanes<V: Lanes>(lanes: V, candidates: &[u64], streams: &mut [u64]) -> Vec<u8> {
    let mut words = vec![0; candidates.len()];
    for at in (0..candidates.len()).step_by(V::WIDTH) {
        let squares = lanes.load(&candidates[at..]);
        let mut stream = Stream(lanes.load(&streams[at..]));
        let index = nth_index(squares, stream.below(squares.popcount()));
        squares.zero_mask().select(lanes.splat(PASS.into()), index).store(&mut words[at..]);
        stream.0.store(&mut streams[at..]);
    }
    let mut actions = vec![0; words.len()];
    for (action, word) in actions.iter_mut().zip(words) {
        *action = word as u8;
    }
    actions
}

/// The index of the set bit that has `rank` others below it, by binary search.
#[inline(always)]
fn nth_index<V: Lanes>(mut bits: V, mut rank: V) -> V {
    let mut index = bits.splat(0);
    for half in [32, 16, 8, 4, 2, 1] {
        let lower = bits & ((1 << half) - 1);
        let count = lower.popcount();
        let is_higher = !count.greater_mask(rank);
        bits = is_higher.select(bits >> half, lower);
        rank = rank - (count & is_higher);
        index = index | (is_higher & u64::from(half));
    }
    index
}
