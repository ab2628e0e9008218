//! The players, and how each chooses a move.

mod lookahead;
#[cfg(test)]
pub(crate) mod naive;
mod spec;
mod table;

use lookahead::{Goal, Lookahead, Search};
use table::Table;

use crate::game::{Game, Side, Squares};
use crate::othello::lockstep::{Choice, Row};
use crate::othello::{Board, MAX_TURNS};
use crate::random::Stream;
use crate::simd::Simd;

/// A way of choosing moves, made from text such as `nleast:depth=2:epsilon=0.1`.
///
/// ```
/// use selfplay::{othello::Board, player::Player};
///
/// let greedy: Player = "nhand".parse()?;
/// let board = Board::from_moves("f5d6c3d3c4")?;
/// let best: Vec<String> = greedy.best_moves(&board).map(|square| square.to_string()).collect();
/// assert_eq!(best, ["b3", "g5", "g6"]);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(into = "spec::Stored", try_from = "spec::Stored")]
pub struct Player {
    /// The one spelling of this player.
    name: String,
    /// `None` plays at random.
    search: Option<Search>,
    /// The chance of a random move.
    epsilon: f64,
}

impl Player {
    /// The moves that this player rates highest. In a game it picks one of them at random, or with
    /// the chance `epsilon` any legal move.
    pub fn best_moves(&self, board: &Board) -> Squares {
        let (mut mover, mut waiter, mut moves) = (Row::ZERO, Row::ZERO, Row::ZERO);
        (mover[0], waiter[0], moves[0]) = (board.mover, board.waiter, board.moves().0);
        if let Some(search) = &self.search {
            let (side, mut streams) = (board.to_move(), Row::ZERO);
            let mut choice = Choice {
                side,
                len: 1,
                mover: &mover,
                waiter: &waiter,
                moves: &mut moves,
                streams: &mut streams,
            };
            Lookahead::new(Simd::default()).keep_best(search, &mut choice);
        }
        Squares(moves[0])
    }

    /// Roughly how many positions this player looks at in a game.
    pub(crate) fn positions_per_game(&self) -> f64 {
        const TYPICAL_MOVES: f64 = 9.0;
        let plies = self.search.as_ref().map_or(0, |search| search.plies);
        (MAX_TURNS / 2) as f64 * TYPICAL_MOVES.powi(plies.into())
    }

    /// The weights that came from a file, if any did.
    fn own_table(&self) -> Option<&Table> {
        match &self.search.as_ref()?.goal {
            Goal::Weights(table) if self.name.contains(":file=") => Some(table),
            _ => None,
        }
    }
}

/// Two players, and the opening that they are given.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pairing<'a> {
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

/// Chooses moves for whole batches, with working memory that it keeps between them.
pub(crate) struct Chooser(Lookahead);

impl Chooser {
    pub fn new(simd: Simd) -> Self {
        Self(Lookahead::new(simd))
    }

    /// Narrows the moves of each game to those that the player to move would pick among.
    pub fn choose(&mut self, pairing: Pairing, mut choice: Choice) {
        let player = if choice.side == Side::Black { pairing.black } else { pairing.white };
        let Some(search) = &player.search else { return };
        if player.epsilon == 0.0 && pairing.opening_moves == 0 {
            return self.0.keep_best(search, &mut choice);
        }

        // Games that move at random are hidden from the search.
        let mut random_moves = Row::ZERO;
        let threshold = (player.epsilon * 2f64.powi(32)) as u64;
        for lane in 0..choice.len {
            let mut stream = Stream(choice.streams[lane]);
            let explores = player.epsilon > 0.0 && stream.draw() < threshold;
            choice.streams[lane] = stream.0;
            let turn = Board::from_mover(choice.mover[lane], choice.waiter[lane], choice.side).turn();
            if explores || turn < pairing.opening_moves {
                random_moves[lane] = std::mem::take(&mut choice.moves[lane]);
            }
        }
        self.0.keep_best(search, &mut choice);
        for (moves, random) in choice.moves.iter_mut().zip(*random_moves) {
            *moves |= random;
        }
    }
}
