//! Choosing for a whole batch of Othello games.

use super::lookahead::{Lookahead, Search};
use super::{Player, Strategy};
use crate::game::{Game, Side, Squares};
use crate::othello::Board;
use crate::othello::lockstep::{Choice, Row};
use crate::random::Stream;
use crate::simd::Simd;

/// Two players, and the opening that they are given.
#[derive(Clone, Copy, PartialEq)]
pub struct Pairing<'a> {
    pub black: &'a Player,
    pub white: &'a Player,
    /// The number of first moves that are random.
    pub opening_moves: u8,
}

impl Pairing<'_> {
    /// Roughly how many positions the two players look at in a game.
    pub fn positions_per_game(&self) -> f64 {
        self.black.positions_per_game() + self.white.positions_per_game()
    }
}

/// Holds the working memory of the searches from one batch to the next.
pub struct Chooser(Lookahead);

impl Chooser {
    pub fn new(simd: Simd) -> Self {
        Self(Lookahead::new(simd))
    }

    /// Narrows the moves of each game to those that the player to move would pick among.
    pub fn choose(&mut self, pairing: Pairing, mut choice: Choice) {
        let player = if choice.side == Side::Black { pairing.black } else { pairing.white };
        if player.is_random() {
            return;
        } else if player.epsilon == 0.0 && pairing.opening_moves == 0 {
            return self.keep_best(player, &mut choice);
        }

        // Games that move at random are hidden from the search.
        let mut random_moves = Row::ZERO;
        for lane in 0..choice.len {
            let mut stream = Stream(choice.streams[lane]);
            if player.explores(&mut stream) || board(&choice, lane).turn() < pairing.opening_moves {
                random_moves[lane] = std::mem::take(&mut choice.moves[lane]);
            }
            choice.streams[lane] = stream.0;
        }
        self.keep_best(player, &mut choice);
        for (moves, random) in choice.moves.iter_mut().zip(*random_moves) {
            *moves |= random;
        }
    }

    fn keep_best(&mut self, player: &Player, choice: &mut Choice) {
        if let Strategy::Average(search) = &player.strategy {
            return self.0.keep_best(search, choice);
        }
        for lane in 0..choice.len {
            if choice.moves[lane] != 0 {
                choice.moves[lane] = player.choices(&board(choice, lane)).0;
            }
        }
    }
}

fn board(choice: &Choice, lane: usize) -> Board {
    Board::from_mover(choice.mover[lane], choice.waiter[lane], choice.side)
}

/// One board's best moves. Its own lines fill the lanes.
pub(super) fn best_on_lanes(search: &Search, board: &Board) -> Squares {
    let [mut mover, mut waiter, mut moves, mut streams] = [Row::ZERO; 4];
    (mover[0], waiter[0], moves[0]) = (board.mover, board.waiter, board.moves().0);
    let mut choice = Choice {
        side: board.to_move(),
        len: 1,
        mover: &mover,
        waiter: &waiter,
        moves: &mut moves,
        streams: &mut streams,
    };
    Lookahead::new(Simd::default()).keep_best(search, &mut choice);
    Squares(moves[0])
}
