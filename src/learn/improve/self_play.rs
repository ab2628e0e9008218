//! How a round's games stray from the best moves, and how the `model` player plays them.

use std::ops::RangeInclusive;

use super::games::{Role, STRAIGHT_OPENING_MOVES};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::data::record::GameRecord;
use crate::data::store::{ValueRow, ValuedGame};
use crate::play::player::Searcher;
use crate::play::search::any_game::highest;
use crate::rules::game::{Game, Side, Square, Squares, until_cancelled};
use crate::rules::othello::Board;

/// The random moves that open a game.
pub const OPENING_MOVES: RangeInclusive<u8> = 2..=14;

/// How a game strays from the best moves. A search meets blunders at most of its leaves, so the
/// model must know them too.
#[derive(Clone, Copy)]
pub enum Exploration {
    /// The chance of a random move.
    Epsilon(f64),
    /// This side takes the most discs, and the other looks one move ahead. A model that has never
    /// met greed keeps so few discs that it is wiped out.
    Greedy(Side),
}

/// A training game draws one of these.
const EXPLORATIONS: [Exploration; 8] = [
    Exploration::Epsilon(0.02),
    Exploration::Epsilon(0.02),
    Exploration::Epsilon(0.05),
    Exploration::Epsilon(0.05),
    Exploration::Epsilon(0.1),
    Exploration::Epsilon(0.3),
    Exploration::Greedy(Side::Black),
    Exploration::Greedy(Side::White),
];

/// How one game is to be played.
pub struct GamePlan {
    random_opening: u8,
    exploration: Exploration,
    stream: Stream,
}

/// How the next move is to be chosen.
pub enum Intent {
    Best,
    /// The best by the values of the positions one move ahead.
    Glance,
    /// One of these, whatever they are worth.
    OneOf(Squares),
}

impl GamePlan {
    /// For a game of the round that has this seed.
    pub fn draw(explorations: &[Exploration], seed: u64, game: u64) -> Self {
        let mut stream = Stream::new(Purpose::Game, seed, game);
        if matches!(Role::of(game as usize), Role::Testing | Role::Calibrating) {
            return Self {
                random_opening: STRAIGHT_OPENING_MOVES,
                exploration: Exploration::Epsilon(0.0),
                stream,
            };
        }
        let random_opening = OPENING_MOVES.start() + stream.below(OPENING_MOVES.len() as u64) as u8;
        let exploration = explorations[stream.below(explorations.len() as u64) as usize];
        Self { random_opening, exploration, stream }
    }

    pub fn intent(&mut self, board: &Board) -> Intent {
        match self.exploration {
            _ if board.turn() < self.random_opening => Intent::OneOf(board.moves()),
            Exploration::Epsilon(chance) if self.stream.happens(chance) => Intent::OneOf(board.moves()),
            Exploration::Epsilon(_) => Intent::Best,
            Exploration::Greedy(side) if side == board.to_move() => {
                Intent::OneOf(highest(board.moves(), |square| board.place(square).discs(side).len()))
            }
            Exploration::Greedy(_) => Intent::Glance,
        }
    }

    pub fn pick(&mut self, choices: Squares) -> Square {
        self.stream.pick(choices).expect("there is a legal move")
    }
}

/// Plays one game of the round that has this seed, and values every legal move in it.
pub fn play_game(searcher: &Searcher, seed: u64, game: u64, control: &Control) -> Result<ValuedGame> {
    let mut plan = GamePlan::draw(&EXPLORATIONS, seed, game);
    let one_move_ahead = searcher.reaching(1, 0);
    let mut board = Board::START;
    let mut moves = Vec::new();
    let mut values = Vec::new();
    while !board.moves().is_empty() {
        control.stop_if_cancelled()?;
        let rated = until_cancelled(control, |stop| searcher.rate_moves(&board, control.simd(), stop))?;
        ValueRow::push_position(game, board.turn(), &rated, &mut values);
        let choices: Squares = match plan.intent(&board) {
            Intent::Best => {
                rated.iter().filter(|worth| worth.discs == rated[0].discs).map(|worth| worth.square).collect()
            }
            Intent::Glance => one_move_ahead.best_moves(&board, control)?.moves,
            Intent::OneOf(moves) => moves,
        };
        let square = plan.pick(choices);
        moves.push(square.index());
        board = board.play(square)?;
    }
    let discs = |side| board.discs(side).len() as u8;
    let record = GameRecord::new(&moves, discs(Side::Black), discs(Side::White)).expect("a move adds a disc");
    Ok(ValuedGame { record, values })
}
