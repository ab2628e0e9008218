//! The searched games of one round, and the label of each position in them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::learn::Example;
use crate::play::any_game::highest;
use crate::play::player::Searcher;
use crate::rules::game::{Game, Rules, Side, Square};
use crate::rules::othello::Board;

/// The least and the most random moves that open a game.
const OPENING_MOVES: (u64, u64) = (2, 14);
/// Those of a game whose result is used: as many for each side, or the results would favour one.
const STRAIGHT_OPENING_MOVES: u8 = 6;
/// The share of a label that comes from the next position's, and not from its own search.
const LAMBDA: f64 = 0.8;

/// How a game strays from the best moves. A search meets blunders at most of its leaves, so the
/// model must know them too.
#[derive(Clone, Copy)]
enum Style {
    /// The chance of a random move.
    Wandering(f64),
    /// One side takes the most discs, and the other looks one move ahead. A model that has never met
    /// greed keeps so few discs that it is wiped out.
    Greedy(Side),
}

const STYLES: [Style; 8] = {
    use Style::*;
    [
        Wandering(0.02),
        Wandering(0.02),
        Wandering(0.05),
        Wandering(0.05),
        Wandering(0.1),
        Wandering(0.3),
        Greedy(Side::Black),
        Greedy(Side::White),
    ]
};

#[derive(Serialize, Deserialize)]
pub struct PlayedGame {
    moves: Vec<u8>,
    /// For the position before each move: what Black is expected to end ahead by.
    labels: Vec<i8>,
    random_opening: u8,
    last_score: i8,
}

/// What was known of a position when its move was chosen.
struct Step {
    black_value: f64,
    /// Whether what followed says more about it than its search did.
    bootstraps: bool,
}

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

impl PlayedGame {
    /// An untrained model's values say nothing, so its labels are the results of the endings alone.
    pub fn play(searcher: &Searcher, role: Role, trained: bool, mut stream: Stream, simd: Simd) -> Self {
        let (random_opening, style) = match role {
            Role::Testing | Role::Calibrating => (STRAIGHT_OPENING_MOVES, Style::Wandering(0.0)),
            Role::ChoosingPenalty | Role::Training => (
                (OPENING_MOVES.0 + stream.below(OPENING_MOVES.1 - OPENING_MOVES.0 + 1)) as u8,
                STYLES[stream.below(STYLES.len() as u64) as usize],
            ),
        };
        let hasty = searcher.reaching(1, 0);
        let (mut board, mut moves, mut steps) = (Board::START, Vec::new(), Vec::new());
        while board.moves().0 != 0 {
            let (best, value) = searcher.search(&board, simd);
            let choices = match style {
                _ if board.turn() < random_opening => board.moves(),
                Style::Wandering(chance) => {
                    if stream.happens(chance) {
                        board.moves()
                    } else {
                        best
                    }
                }
                Style::Greedy(side) if side == board.to_move() => {
                    highest(board.moves(), |square| board.place(square).discs(side).len())
                }
                Style::Greedy(_) => hasty.search(&board, simd).0,
            };
            let Some(square) = stream.pick(choices) else { break };
            let bootstraps = !searcher.solves(&board) && (best.contains(square) || !trained);
            steps.push(Step { black_value: f64::from(board.to_move().sign()) * value, bootstraps });
            moves.push(square.index());
            board = board.play(square).expect("a legal move");
        }
        let (last_score, awarded) = (board.black_lead() as i8, board.exact_score(board.black_lead()) as i8);
        Self {
            moves,
            labels: labels(&steps, awarded, if trained { LAMBDA } else { 1.0 }),
            random_opening,
            last_score,
        }
    }

    fn boards(&self, turns: Range<u8>) -> impl Iterator<Item = (Board, i8)> + '_ {
        let before_move = |board: &mut Board, &index| {
            let after = board.play(Square::new(index)?).ok()?;
            Some(std::mem::replace(board, after))
        };
        let boards = self.moves.iter().take(turns.end.into()).scan(Board::START, before_move);
        boards.zip(self.labels.iter().map(|label| (*label).clamp(-64, 64))).skip(turns.start.into())
    }

    pub fn examples(&self, role: Role, turns: Range<u8>) -> impl Iterator<Item = Example> + '_ {
        let validation = role == Role::ChoosingPenalty;
        self.boards(turns).map(move |(board, black_score)| Example { board, black_score, validation })
    }

    /// The positions after the random opening, each with the score that the game ended on.
    pub fn outcomes(&self, turns: Range<u8>) -> impl Iterator<Item = Example> + '_ {
        self.boards(turns.start.max(self.random_opening)..turns.end).map(|(board, _)| Example {
            board,
            black_score: self.last_score,
            validation: false,
        })
    }
}

/// TD(λ) returns. A move that is not the best cuts the chain, as what follows it says nothing of what came before.
fn labels(steps: &[Step], last_score: i8, lambda: f64) -> Vec<i8> {
    let earlier = |later: &mut f64, step: &Step| {
        *later = step.black_value + if step.bootstraps { lambda * (*later - step.black_value) } else { 0.0 };
        Some(later.round() as i8)
    };
    let mut labels: Vec<i8> = steps.iter().rev().scan(f64::from(last_score), earlier).collect();
    labels.reverse();
    labels
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::any_game::{Scoring, Solver};

    #[test]
    fn a_label_blends_later_values_up_to_the_next_random_move() {
        let steps = [(0.0, true), (8.0, false), (-40.0, true), (-20.0, true)];
        let steps = steps.map(|(black_value, bootstraps)| Step { black_value, bootstraps });
        assert_eq!(labels(&steps, 20, 0.5), [4, 8, -20, 0]);
    }

    #[test]
    fn endings_are_labelled_with_their_exact_scores() {
        for index in 0..20 {
            let stream = Stream::for_test(index as u64);
            let game =
                PlayedGame::play(&Searcher::new(None, 2, 8), Role::of(index), true, stream, Simd::default());
            assert_eq!(game.examples(Role::Training, 0..60).count(), game.moves.len());
            for Example { board, black_score, .. } in game.examples(Role::Training, 52..60) {
                assert!(board.empties().len() <= 8);
                assert_eq!(
                    i32::from(black_score),
                    board.to_move().sign() * Solver::new(Scoring::Exact).value(&board)
                );
            }
        }
    }
}
