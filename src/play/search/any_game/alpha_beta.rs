//! Plain negamax with alpha-beta pruning, and the `search` player.

use super::{INFINITY, MoveList, sort_moves};
use crate::rules::game::{Next, Rules, Square, Stop};

/// What the narrowest win is worth. The games' own evaluations lie within it.
const WIN: i32 = 1000;

/// Nearer the leaves than this, sorting the moves or asking whether to stop costs more than it saves.
const WORTH_SORTING: u8 = 3;

/// What makes one alpha-beta search differ from another.
pub trait Guide<G> {
    /// Called once for each position visited. A value, for the side to move, ends the line there;
    /// a finished game must have one.
    fn visit(&mut self, position: &G, next: Next, depth_left: u8) -> Option<i32>;

    /// Puts the moves in the order in which to try them. `None` stops the search.
    fn order(&mut self, position: &G, moves: &mut [Square], depth_left: u8) -> Option<()>;

    fn prunes(&self) -> bool {
        true
    }
}

/// The value for the side to move, exact if it lies within the window, or `None` if the guide
/// stopped the search. A pass costs no depth.
pub fn alpha_beta<G: Rules>(
    guide: &mut impl Guide<G>,
    position: &G,
    depth: u8,
    mut alpha: i32,
    beta: i32,
) -> Option<i32> {
    debug_assert!(alpha < beta || !guide.prunes(), "window {alpha}..{beta}");
    let next = position.next();
    if let Some(value) = guide.visit(position, next, depth) {
        return Some(value);
    }
    let Next::Moves(moves) = next else {
        debug_assert_eq!(next, Next::Pass);
        return Some(-alpha_beta(guide, &position.pass(), depth, -beta, -alpha)?);
    };
    let mut moves = MoveList::new(moves);
    guide.order(position, moves.as_mut(), depth)?;
    let mut best = -INFINITY;
    for &square in moves.as_mut().iter() {
        best = best.max(-alpha_beta(guide, &position.place(square), depth - 1, -beta, -alpha)?);
        alpha = alpha.max(best);
        if alpha >= beta && guide.prunes() {
            break;
        }
    }
    Some(best)
}

/// Searches by the game's own evaluation.
struct OwnEvaluation<'a> {
    stop: Stop<'a>,
}

impl<G: Rules> Guide<G> for OwnEvaluation<'_> {
    fn visit(&mut self, position: &G, next: Next, depth_left: u8) -> Option<i32> {
        match next {
            Next::Moves(_) => position.evaluate(depth_left),
            Next::Pass => None,
            Next::Over { black_score } => {
                let for_black = (WIN - 1) * black_score.signum() + black_score;
                Some(position.to_move().sign() * for_black)
            }
        }
    }

    fn order(&mut self, position: &G, moves: &mut [Square], depth_left: u8) -> Option<()> {
        if depth_left >= WORTH_SORTING {
            if (self.stop)() {
                return None;
            }
            sort_moves(moves, |square| -position.place(square).promise());
        }
        Some(())
    }
}

/// The first best move in square order, looking `depth` moves ahead. `None` if there is no move,
/// or the search was stopped.
pub fn best_move<G: Rules>(position: &G, depth: u8, stop: Stop) -> Option<Square> {
    debug_assert!(depth >= 1);
    let mut guide = OwnEvaluation { stop };
    let mut best_value = -INFINITY;
    let mut best_move = None;
    for square in position.legal_moves() {
        let value = -alpha_beta(&mut guide, &position.place(square), depth - 1, -INFINITY, -best_value)?;
        if value > best_value {
            best_value = value;
            best_move = Some(square);
        }
    }
    best_move
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::NEVER;
    use crate::rules::notation::after_moves;
    use crate::rules::small::knights::Knights;

    #[test]
    fn in_knights_depth_5_answers_a1_with_d3() {
        assert_eq!(
            best_move(&after_moves(Knights::start(8), "a1").unwrap(), 5, NEVER).unwrap().to_string(),
            "d3"
        );
    }
}
