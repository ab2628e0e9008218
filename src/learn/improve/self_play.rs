//! One game of a round, and where it strays from the best moves.

use std::ops::RangeInclusive;

use super::agent::{Agent, Choice, Exploration, Lookahead};
use super::games::{Role, STRAIGHT_OPENING_MOVES};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};
use crate::data::record::GameRecord;
use crate::data::store::{ValueRow, ValuedGame};
use crate::play::search::any_game::highest;
use crate::play::search::expert::GameTable;
use crate::rules::game::{Game, Side};
use crate::rules::othello::Board;

/// The random moves that open a game.
pub const OPENING_MOVES: RangeInclusive<u8> = 2..=14;

/// How one game is to be played.
struct GamePlan {
    opening_moves: u8,
    exploration: Exploration,
}

impl GamePlan {
    fn draw(role: Role, explorations: &[Exploration], stream: &mut Stream) -> Self {
        if matches!(role, Role::Testing | Role::Calibrating) {
            return Self { opening_moves: STRAIGHT_OPENING_MOVES, exploration: Exploration::Epsilon(0.0) };
        }
        let opening_moves = OPENING_MOVES.start() + stream.below(OPENING_MOVES.len() as u64) as u8;
        let exploration = explorations[stream.below(explorations.len() as u64) as usize];
        Self { opening_moves, exploration }
    }
}

/// Plays one game of the round that has this seed, and keeps the values that its searches found.
pub fn play_game(agent: &dyn Agent, seed: u64, game: u64, control: &Control) -> Result<ValuedGame> {
    let mut stream = Stream::new(Purpose::Game, seed, game);
    let plan = GamePlan::draw(Role::of(game as usize), agent.explorations(), &mut stream);
    let mut table = GameTable::default();
    let mut board = Board::START;
    let mut moves = Vec::new();
    let mut rows = Vec::new();
    while !board.moves().is_empty() {
        control.stop_if_cancelled()?;
        let values = agent.value_moves(&board, &mut table)?;
        ValueRow::push_position(game, board.turn(), &values, &mut rows);
        let choice = match plan.exploration {
            _ if board.turn() < plan.opening_moves => Choice::AnyOf(board.moves()),
            Exploration::Epsilon(chance) if stream.happens(chance) => Choice::AnyOf(board.moves()),
            Exploration::Epsilon(_) => agent.choose(&board, Lookahead::Full, &values, &mut table)?,
            Exploration::Greedy(side) if side == board.to_move() => {
                Choice::AnyOf(highest(board.moves(), |square| board.place(square).discs(side).len()))
            }
            Exploration::Greedy(_) => agent.choose(&board, Lookahead::OnePly, &values, &mut table)?,
        };
        let square = match choice {
            Choice::Move(square) => square,
            Choice::AnyOf(squares) => stream.pick(squares).expect("there is a legal move"),
        };
        moves.push(square.index());
        board = board.play(square)?;
    }
    let discs = |side| board.discs(side).len() as u8;
    let record = GameRecord::new(&moves, discs(Side::Black), discs(Side::White)).expect("a move adds a disc");
    Ok(ValuedGame { record, values: rows })
}

#[cfg(test)]
mod tests {
    use super::super::agent::RoundStart;
    use super::super::expert::ExpertAgent;
    use super::super::games::SearchedGame;
    use super::super::history::{LoopSettings, Trainee};
    use super::super::model::ModelAgent;
    use super::*;
    use crate::play::model::Model;
    use crate::rules::game::Rules;

    /// Black's score under perfect play, by plain minimax.
    fn minimax(board: &Board) -> i32 {
        let sign = board.to_move().sign();
        let for_mover = board.moves().map(|square| sign * minimax(&board.play(square).unwrap()));
        for_mover.max().map_or_else(|| board.exact_score(board.black_lead()), |best| sign * best)
    }

    #[test]
    fn each_players_endings_are_labelled_with_their_exact_scores() {
        let settings = &LoopSettings {
            player: Trainee::Model,
            seed: 0,
            games: 20,
            depth: 2,
            exact: 8,
            window: 1,
            match_games: 2,
            from: None,
        };
        let control = &Control::default();
        let round = RoundStart { settings, seed: 0, best: Model::built_in(), is_trained: true, control };
        let agents: [&dyn Agent; 2] = [&ModelAgent::new(round), &ExpertAgent::new(round)];
        for agent in agents {
            for number in 0..20 {
                let played = play_game(agent, 0, number, control).unwrap();
                let game = SearchedGame::from_values(&played.record, &played.values, true).unwrap();
                assert_eq!(game.examples(0..60, false).count(), game.moves.len());
                for example in game.examples(52..60, false) {
                    assert!(example.board.empties().len() <= 8);
                    assert_eq!(i32::from(example.black_score), minimax(&example.board));
                }
            }
        }
    }
}
