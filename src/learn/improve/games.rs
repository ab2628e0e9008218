//! The searched games of one round, and the label of each position in them.

use std::mem;
use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::learn::LabelledBoard;
use crate::play::any_game::highest;
use crate::play::player::Searcher;
use crate::rules::game::{Game, Rules, Side, Square};
use crate::rules::othello::Board;

/// The random moves that open a game.
const OPENING_MOVES: RangeInclusive<u8> = 2..=14;
/// Those of a game whose result is used: as many for each side, or the results would favour one.
const STRAIGHT_OPENING_MOVES: u8 = 6;
/// The share of a label that comes from the next position's, and not from its own search.
const LAMBDA: f64 = 0.8;

/// How a game strays from the best moves. A search meets blunders at most of its leaves, so the
/// model must know them too.
#[derive(Clone, Copy)]
enum Exploration {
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

/// What a game is for. All but the test games are also trained on.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Testing,
    ChoosingPenalty,
    Calibrating,
    Training,
}

impl Role {
    /// By the game's place in its round.
    fn of(index: usize) -> Self {
        match index % 20 {
            0 => Self::Testing,
            1 => Self::ChoosingPenalty,
            2 => Self::Calibrating,
            _ => Self::Training,
        }
    }
}

/// How one game is to be played.
struct GamePlan {
    random_opening: u8,
    exploration: Exploration,
}

impl GamePlan {
    fn draw(role: Role, stream: &mut Stream) -> Self {
        if matches!(role, Role::Testing | Role::Calibrating) {
            return Self { random_opening: STRAIGHT_OPENING_MOVES, exploration: Exploration::Epsilon(0.0) };
        }
        let random_opening = OPENING_MOVES.start() + stream.below(OPENING_MOVES.len() as u64) as u8;
        let exploration = EXPLORATIONS[stream.below(EXPLORATIONS.len() as u64) as usize];
        Self { random_opening, exploration }
    }
}

/// What was known of a position when its move was chosen.
struct SearchedPosition {
    black_value: f64,
    /// Whether what followed says more about it than its search did.
    bootstraps: bool,
}

/// The player of a round's games.
pub struct SelfPlayer {
    pub searcher: Searcher,
    /// An untrained model's values say nothing, so its labels are the results of the endings alone.
    pub is_trained: bool,
}

impl SelfPlayer {
    pub fn play_round(&self, games: u32, seed: u64, control: &Control) -> Result<RoundGames> {
        let play = |index: usize| {
            let stream = Stream::new(Purpose::Game, seed, index as u64);
            let game = self.play_game(Role::of(index), stream, control)?;
            control.advance(1);
            Ok(game)
        };
        let games = (0..games as usize).into_par_iter().with_max_len(16).map(play).collect::<Result<_>>()?;
        Ok(RoundGames(games))
    }

    fn play_game(&self, role: Role, mut stream: Stream, control: &Control) -> Result<SearchedGame> {
        control.stop_if_cancelled()?;
        let plan = GamePlan::draw(role, &mut stream);
        let one_move_ahead = self.searcher.reaching(1, 0);
        let mut board = Board::START;
        let mut moves = Vec::new();
        let mut positions = Vec::new();
        while !board.moves().is_empty() {
            let best = self.searcher.best_moves(&board, control)?;
            let choices = match plan.exploration {
                _ if board.turn() < plan.random_opening => board.moves(),
                Exploration::Epsilon(chance) if stream.happens(chance) => board.moves(),
                Exploration::Epsilon(_) => best.moves,
                Exploration::Greedy(side) if side == board.to_move() => {
                    highest(board.moves(), |square| board.place(square).discs(side).len())
                }
                Exploration::Greedy(_) => one_move_ahead.best_moves(&board, control)?.moves,
            };
            let Some(square) = stream.pick(choices) else { break };
            let strayed = self.is_trained && !best.moves.contains(square);
            positions.push(SearchedPosition {
                black_value: f64::from(board.to_move().sign()) * best.discs,
                bootstraps: !strayed && !self.searcher.solves(&board),
            });
            moves.push(square.index());
            board = board.play(square)?;
        }

        let last_score = board.black_lead();
        let lambda = if self.is_trained { LAMBDA } else { 1.0 };
        let labels = lambda_returns(&positions, board.exact_score(last_score) as i8, lambda);
        Ok(SearchedGame { moves, labels, random_opening: plan.random_opening, last_score: last_score as i8 })
    }
}

/// TD(λ) returns. A move that is not the best cuts the chain, as what follows it says nothing of
/// what came before.
fn lambda_returns(positions: &[SearchedPosition], last_score: i8, lambda: f64) -> Vec<i8> {
    let mut labels = vec![0; positions.len()];
    let mut later = f64::from(last_score);
    for (label, position) in labels.iter_mut().zip(positions).rev() {
        let weight = if position.bootstraps { lambda } else { 0.0 };
        later = position.black_value + weight * (later - position.black_value);
        *label = later.round() as i8;
    }
    labels
}

pub struct SearchedGame {
    pub moves: Vec<u8>,
    /// For the position before each move: what Black is expected to end ahead by.
    pub labels: Vec<i8>,
    /// The number of random moves that it opened with.
    pub random_opening: u8,
    pub last_score: i8,
}

impl SearchedGame {
    /// The position before each move of these turns, with its label.
    fn examples(&self, turns: Range<u8>, validation: bool) -> impl Iterator<Item = LabelledBoard> + '_ {
        let before_move = |board: &mut Board, &index: &u8| {
            let after = board.play(Square::new(index)?).ok()?;
            Some(mem::replace(board, after))
        };
        let boards = self.moves.iter().take(turns.end.into()).scan(Board::START, before_move);
        let labelled = boards.zip(&self.labels).skip(turns.start.into());
        labelled.map(move |(board, &label)| LabelledBoard {
            board,
            black_score: label.clamp(-64, 64),
            validation,
        })
    }

    /// The positions after the random opening, each with the score that the game ended on.
    fn outcomes(&self, turns: Range<u8>) -> impl Iterator<Item = LabelledBoard> + '_ {
        let after_opening = turns.start.max(self.random_opening)..turns.end;
        self.examples(after_opening, false)
            .map(|example| LabelledBoard { black_score: self.last_score, ..example })
    }
}

/// The games of one round, in order.
pub struct RoundGames(pub Vec<SearchedGame>);

impl RoundGames {
    fn with_roles(&self) -> impl Iterator<Item = (Role, &SearchedGame)> {
        (0..).map(Role::of).zip(&self.0)
    }

    /// The labelled positions of these turns, from all but the test games.
    pub fn training_examples(&self, turns: Range<u8>) -> impl Iterator<Item = LabelledBoard> + '_ {
        let games = self.with_roles().filter(|(role, _)| *role != Role::Testing);
        games.flat_map(move |(role, game)| game.examples(turns.clone(), role == Role::ChoosingPenalty))
    }

    /// The positions of these turns in the games of one role, each with its game's final score.
    pub fn outcomes(&self, wanted: Role, turns: Range<u8>) -> impl Iterator<Item = LabelledBoard> + '_ {
        let games = self.with_roles().filter(move |(role, _)| *role == wanted);
        games.flat_map(move |(_, game)| game.outcomes(turns.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_blends_later_values_up_to_the_next_random_move() {
        let positions = [(0.0, true), (8.0, false), (-40.0, true), (-20.0, true)];
        let positions =
            positions.map(|(black_value, bootstraps)| SearchedPosition { black_value, bootstraps });
        assert_eq!(lambda_returns(&positions, 20, 0.5), [4, 8, -20, 0]);
    }

    /// Black's score under perfect play, by plain minimax.
    fn minimax(board: &Board) -> i32 {
        let sign = board.to_move().sign();
        let for_mover = board.moves().map(|square| sign * minimax(&board.play(square).unwrap()));
        for_mover.max().map_or_else(|| board.exact_score(board.black_lead()), |best| sign * best)
    }

    #[test]
    fn endings_are_labelled_with_their_exact_scores() {
        let player = SelfPlayer { searcher: Searcher::new(None, 2, 8), is_trained: true };
        for game in player.play_round(20, 0, &Control::default()).unwrap().0 {
            assert_eq!(game.examples(0..60, false).count(), game.moves.len());
            for example in game.examples(52..60, false) {
                assert!(example.board.empties().len() <= 8);
                assert_eq!(i32::from(example.black_score), minimax(&example.board));
            }
        }
    }
}
