//! The moves of the position that is being thought about, searched again at each stage.

use super::Query;
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::play::search::endgame::{MAX_SCORE, NullWindowSearch};
use crate::play::search::selective::Node;
use crate::play::search::transposition::{Effort, INFINITY};
use crate::rules::game::{Game, Square};

/// The first aspiration window reaches this far to each side of the last stage's value.
const ASPIRATION: i32 = 2 * DISC;

#[derive(Clone, Copy)]
pub struct RootMove {
    pub square: Square,
    pub child: Node,
    /// In 256ths of a disc. For a move that was not asked for, it may be old, or only a bound.
    pub value: i32,
    /// Of the search that gave the value.
    pub effort: Effort,
}

pub struct Root<'a> {
    pub search: NullWindowSearch<'a>,
    /// Best first.
    pub moves: Vec<RootMove>,
    query: Query,
}

impl<'a> Root<'a> {
    /// The side to move must have a move. Each is valued at once, so there is always an answer.
    pub fn new(mut search: NullWindowSearch<'a>, query: Query) -> Self {
        let board = query.board;
        let mut moves = Vec::new();
        for square in board.moves() {
            let child = search.midgame.node(Discs::of(&board.place(square)));
            moves.push(RootMove {
                square,
                child,
                value: -child.estimate,
                effort: Effort { depth: 1, ..Effort::NONE },
            });
        }
        moves.sort_by_key(|root_move| -root_move.value);
        Self { search, moves, query }
    }

    /// One stage, or `None` if it was stopped. The first move is then the best that is known.
    pub fn search_all(&mut self, effort: Effort) -> Option<()> {
        for at in 0..self.moves.len() {
            let mut root_move = self.moves[at];
            // The moves before this one are sorted, so it must beat the last of those that are wanted.
            let is_wanted = at < self.query.lines || self.query.also == Some(root_move.square);
            let floor = if is_wanted { -INFINITY } else { self.moves[self.query.lines - 1].value };
            if !is_wanted {
                let bound = self.bound(root_move.child, effort, floor, floor + 1)?;
                if bound <= floor {
                    continue;
                }
                root_move.value = bound;
            }
            let Some(value) = self.value_above(root_move, effort, floor) else {
                if !is_wanted {
                    // It is the better move, though by how much is not known.
                    self.moves[at] = root_move;
                    self.moves[..=at].rotate_right(1);
                }
                return None;
            };
            self.moves[at] = RootMove { value, effort, ..root_move };
            let place =
                self.moves[..at].iter().take(self.query.lines).position(|better| better.value < value);
            if let Some(place) = place {
                self.moves[place..=at].rotate_right(1);
            }
        }
        Some(())
    }

    /// A move's value, or a bound if that is not above `floor`. The search starts about its last value.
    fn value_above(&mut self, root_move: RootMove, effort: Effort, floor: i32) -> Option<i32> {
        if reaches_end(root_move.child, effort) {
            return self.score_above(root_move, effort, floor);
        }
        let mut reach = ASPIRATION;
        let mut alpha = (root_move.value - reach).max(floor);
        let mut beta = (root_move.value + reach).min(INFINITY);
        loop {
            let value = self.bound(root_move.child, effort, alpha, beta)?;
            reach *= 2;
            if value >= beta {
                beta = (value + reach).min(INFINITY);
            } else if value <= alpha && alpha > floor {
                alpha = (value - reach).max(floor);
            } else {
                return Some(value);
            }
        }
    }

    /// MTD(f), as the solver has only null windows. Scores are even.
    fn score_above(&mut self, root_move: RootMove, effort: Effort, floor: i32) -> Option<i32> {
        const TWO_DISCS: i32 = 2 * DISC;
        let mut low = floor.max(-MAX_SCORE * DISC);
        let mut high = MAX_SCORE * DISC;
        let mut guess = (root_move.value + DISC).div_euclid(TWO_DISCS) * TWO_DISCS;
        while low < high {
            let target = guess.clamp(low + TWO_DISCS, high);
            guess = self.bound(root_move.child, effort, target - TWO_DISCS, target)?;
            if guess >= target {
                low = guess;
            } else {
                high = guess;
            }
        }
        Some(low)
    }

    /// A search of the position after a move, with the window and the result for the side that made it.
    /// One that reaches the end only tells whether the value is above `alpha`.
    pub fn bound(&mut self, child: Node, effort: Effort, alpha: i32, beta: i32) -> Option<i32> {
        if !reaches_end(child, effort) {
            return Some(-self.search.midgame.search(child, effort.depth - 1, -beta, -alpha)?);
        }
        if alpha >= MAX_SCORE * DISC {
            return Some(MAX_SCORE * DISC);
        }
        self.search.confidence = effort.confidence;
        Some(-DISC * self.search.search(child.discs, child.discs.moves(), -alpha.div_euclid(DISC) - 1)?)
    }
}

fn reaches_end(child: Node, effort: Effort) -> bool {
    u32::from(effort.depth) > child.discs.empty_count()
}
