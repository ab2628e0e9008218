//! Choosing for a whole batch of Othello games.

use super::lookahead::{Lookahead, Search};
use super::{Player, Strategy};
use crate::base::error::{Error, Result};
use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::rules::game::{Game, Rules, Side, Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::lockstep::{Choice, Row};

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
pub struct Chooser {
    simd: Simd,
    lookahead: Lookahead,
    /// Each game's moves so far, if a player needs them.
    histories: Vec<Vec<Square>>,
    failure: Option<Error>,
}

impl Chooser {
    pub fn new(simd: Simd) -> Self {
        Self { simd, lookahead: Lookahead::new(simd), histories: Vec::new(), failure: None }
    }

    /// Ends a batch. If a player failed, it moved at random from then on, and the games are void.
    pub fn finish(&mut self) -> Result<()> {
        self.histories.clear();
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Narrows the moves of each game to those that the player to move would pick among.
    /// `openings` is empty, or has the moves with which each game starts.
    pub fn choose(&mut self, pairing: Pairing, openings: &[&[Square]], mut choice: Choice) {
        if pairing.black.needs_history() || pairing.white.needs_history() {
            self.follow(&choice);
        }
        let player = if choice.side == Side::Black { pairing.black } else { pairing.white };
        if openings.is_empty() && player.is_random() {
            return;
        } else if openings.is_empty() && player.epsilon == 0.0 && pairing.opening_moves == 0 {
            return self.keep_best(player, &mut choice);
        }

        // Games whose move is not the player's to choose are hidden from the search.
        let mut settled = Row::ZERO;
        for lane in 0..choice.len {
            let mut stream = Stream(choice.streams[lane]);
            let explores = !player.is_random() && player.explores(&mut stream);
            let (turn, opening) =
                (usize::from(board(&choice, lane).turn()), openings.get(lane).copied().unwrap_or(&[]));
            if explores || player.is_random() || turn < opening.len() + usize::from(pairing.opening_moves) {
                let allowed = opening.get(turn).map_or(u64::MAX, |square| square.bit());
                settled[lane] = std::mem::take(&mut choice.moves[lane]) & allowed;
            }
            choice.streams[lane] = stream.0;
        }
        self.keep_best(player, &mut choice);
        for (moves, settled) in choice.moves.iter_mut().zip(*settled) {
            *moves |= settled;
        }
    }

    fn follow(&mut self, choice: &Choice) {
        self.histories.resize(choice.len, Vec::new());
        for (lane, history) in self.histories.iter_mut().enumerate() {
            let known = history.iter().copied().collect::<Squares>().0 | !Board::START.empties().0;
            history.extend(Squares((choice.mover[lane] | choice.waiter[lane]) & !known));
        }
    }

    fn keep_best(&mut self, player: &Player, choice: &mut Choice) {
        if let Strategy::Average(search) = &player.strategy {
            return self.lookahead.keep_best(search, choice);
        }
        for lane in 0..choice.len {
            if choice.moves[lane] != 0 && self.failure.is_none() {
                let history = self.histories.get(lane).map_or(&[][..], Vec::as_slice);
                match player.choices_after(&board(choice, lane), history, self.simd) {
                    Ok(moves) => choice.moves[lane] = moves.0,
                    Err(failure) => self.failure = Some(failure),
                }
            }
        }
    }
}

fn board(choice: &Choice, lane: usize) -> Board {
    Board::from_mover(choice.mover[lane], choice.waiter[lane], choice.side)
}

/// One board's best moves. Its own lines fill the lanes.
pub(super) fn best_on_lanes(search: &Search, board: &Board, simd: Simd) -> Squares {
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
    Lookahead::new(simd).keep_best(search, &mut choice);
    Squares(moves[0])
}
