//! The averaging players in any game, one position at a time. Othello has [`super::lookahead`].

use super::lookahead::{Goal, Search};
use crate::play::any_game::highest;
use crate::rules::game::{Rules, Square, Squares};

pub fn best_moves<G: Rules>(search: &Search, position: &G) -> Squares {
    let sign = if search.plies.is_multiple_of(2) { 1.0 } else { -1.0 };
    highest(position.legal_moves(), |square| {
        sign * mean_score(&search.goal, &position.place(square), search.plies - 1)
    })
}

/// For the side that is to move after `plies` more plies.
fn mean_score<G: Rules>(goal: &Goal, position: &G, plies: u8) -> f64 {
    let moves = position.legal_moves();
    if plies > 0 && moves.0 != 0 {
        return moves.map(|square| mean_score(goal, &position.place(square), plies - 1)).sum::<f64>()
            / moves.len() as f64;
    }
    let scored = if plies.is_multiple_of(2) { *position } else { position.pass() };
    match goal {
        Goal::Mobility if plies.is_multiple_of(2) => moves.len() as f64,
        Goal::Mobility => mean_score(goal, &scored, plies - 1),
        Goal::Weights(table) => {
            let weight = |square| table.weights()[spread(square, position.size())];
            let total = |side| Squares(scored.marks(side)).map(weight).sum::<i64>();
            (total(scored.to_move()) - total(scored.to_move().opponent())) as f64
        }
    }
}

/// A small board's square in the 8x8 table, as far from the nearest edges as it was.
fn spread(square: Square, size: u32) -> usize {
    let line = |at: u32| if 2 * at < size { at } else { at + 8 - size };
    (8 * line(u32::from(square.index() / 8)) + line(u32::from(square.index() % 8))) as usize
}
