//! The searched games of one round, and the label of each position in them.

use std::mem;
use std::ops::Range;
use std::path::Path;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::GameRecord;
use crate::data::store::{Dataset, Ply, ValueRow, plies};
use crate::learn::fit::every_turn::LabelledBoard;
use crate::rules::game::{Game, Rules, Square};
use crate::rules::othello::Board;

/// The random moves that open a game whose result is used: as many for each side, or the results
/// would favour one.
pub const STRAIGHT_OPENING_MOVES: u8 = 6;
/// The share of a label that comes from the next position's, and not from its own search.
const LAMBDA: f64 = 0.8;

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
    pub fn of(index: usize) -> Self {
        match index % 20 {
            0 => Self::Testing,
            1 => Self::ChoosingPenalty,
            2 => Self::Calibrating,
            _ => Self::Training,
        }
    }
}

/// What was known of a position when its move was chosen.
struct SearchedPosition {
    black_value: f64,
    /// Whether what followed says more about it than its search did.
    bootstraps: bool,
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
    pub last_score: i8,
}

impl SearchedGame {
    /// Labels a legal game, if each of its positions has values. An untrained model's values say nothing,
    /// so its labels are the results of the endings alone.
    pub fn from_values(record: &GameRecord, values: &[ValueRow], is_trained: bool) -> Option<Self> {
        let mut by_turn = values.chunk_by(|a, b| a.turn == b.turn);
        let mut positions = Vec::new();
        let mut end = Board::START;
        for Ply { board, played } in plies(record) {
            let moves = by_turn.next().filter(|moves| moves[0].turn == board.turn())?;
            let best = moves.iter().max_by(|a, b| a.value.total_cmp(&b.value))?;
            let played_best = moves.iter().any(|row| row.square == played.index() && row.value == best.value);
            positions.push(SearchedPosition {
                black_value: f64::from(board.to_move().sign()) * f64::from(best.value),
                bootstraps: !best.exact && (played_best || !is_trained),
            });
            end = board.place(played);
        }
        let last_score = end.black_lead();
        let lambda = if is_trained { LAMBDA } else { 1.0 };
        let labels = lambda_returns(&positions, end.exact_score(last_score) as i8, lambda);
        Some(Self { moves: record.indexes().to_vec(), labels, last_score: last_score as i8 })
    }

    /// The position before each move of these turns, with its label.
    pub fn examples(&self, turns: Range<u8>, validation: bool) -> impl Iterator<Item = LabelledBoard> + '_ {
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

    /// The positions after the random opening of a game that never strays, each with the score that the game ended on.
    fn outcomes(&self, turns: Range<u8>) -> impl Iterator<Item = LabelledBoard> + '_ {
        let after_opening = turns.start.max(STRAIGHT_OPENING_MOVES)..turns.end;
        self.examples(after_opening, false)
            .map(|example| LabelledBoard { black_score: self.last_score, ..example })
    }
}

/// The games of one round, in order.
pub struct RoundGames(pub Vec<SearchedGame>);

impl RoundGames {
    /// Reads a round's dataset, and labels its positions from their values.
    pub fn from_dataset(path: &Path, is_trained: bool, control: &Control) -> Result<Self> {
        let label =
            |record: &GameRecord, values: &[ValueRow]| SearchedGame::from_values(record, values, is_trained);
        Dataset::open(path)?.map_valued_games(control, label).map(Self)
    }

    fn with_roles(&self) -> impl Iterator<Item = (Role, &SearchedGame)> {
        (0..).map(Role::of).zip(&self.0)
    }

    /// All but the test games.
    pub fn training_games(&self) -> impl Iterator<Item = &SearchedGame> {
        self.with_roles().filter(|(role, _)| *role != Role::Testing).map(|(_, game)| game)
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
}
