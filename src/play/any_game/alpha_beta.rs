//! Plain negamax with alpha-beta pruning, and the `search` player.

use super::{INFINITY, MoveList, sort_moves};
use crate::rules::game::{Next, Rules, Square};

/// What makes one alpha-beta search differ from another.
pub trait Guide<G> {
    /// Called once for each position visited. A value, for the side to move, ends the line there;
    /// a finished game must have one.
    fn visit(&mut self, position: &G, next: Next, depth_left: u8) -> Option<i32>;

    fn order(&mut self, position: &G, moves: &mut [Square], depth_left: u8);

    fn prunes(&self) -> bool {
        true
    }
}

/// The value for the side to move, exact if it lies within the window. A pass costs no depth.
pub fn alpha_beta<G: Rules>(
    guide: &mut impl Guide<G>,
    position: &G,
    depth: u8,
    mut alpha: i32,
    beta: i32,
) -> i32 {
    let next = position.next();
    if let Some(value) = guide.visit(position, next, depth) {
        return value;
    }
    let Next::Moves(moves) = next else {
        return -alpha_beta(guide, &position.pass(), depth, -beta, -alpha);
    };
    let mut moves = MoveList::new(moves);
    guide.order(position, moves.as_mut(), depth);
    let mut best = -INFINITY;
    for &square in moves.as_mut().iter() {
        best = best.max(-alpha_beta(guide, &position.place(square), depth - 1, -beta, -alpha));
        alpha = alpha.max(best);
        if alpha >= beta && guide.prunes() {
            break;
        }
    }
    best
}

/// The game's own evaluation.
struct Simple;

impl<G: Rules> Guide<G> for Simple {
    fn visit(&mut self, position: &G, next: Next, depth_left: u8) -> Option<i32> {
        match next {
            Next::Moves(_) => position.evaluate(depth_left),
            Next::Pass => None,
            // The narrowest win is worth 1,000.
            Next::Over { black_score } => {
                Some(position.to_move().sign() * (999 * black_score.signum() + black_score))
            }
        }
    }

    fn order(&mut self, position: &G, moves: &mut [Square], depth_left: u8) {
        // Nearer the leaves, sorting costs more than it saves.
        if depth_left > 2 {
            sort_moves(moves, |square| -position.place(square).promise());
        }
    }
}

/// The first best move in square order, looking `depth` moves ahead.
pub fn best_move<G: Rules>(position: &G, depth: u8) -> Option<Square> {
    let mut best = (-INFINITY, None);
    for square in position.legal_moves() {
        let value = -alpha_beta(&mut Simple, &position.place(square), depth - 1, -INFINITY, -best.0);
        if value > best.0 {
            best = (value, Some(square));
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::game::notation::after_moves;
    use crate::rules::knights::Knights;

    #[test]
    fn in_knights_depth_5_answers_a1_with_d3() {
        assert_eq!(best_move(&after_moves(Knights::start(8), "a1").unwrap(), 5).unwrap().to_string(), "d3");
    }
}
