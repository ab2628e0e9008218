//! The averaging players in any game, one position at a time. Othello has a batched [`Search`].

#[cfg(test)]
mod tests;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::search::any_game::highest;
use crate::play::search::lookahead::{Goal, Search};
use crate::rules::game::{Rules, Square, Squares};

/// The moves that the search rates highest.
pub fn candidates<G: Rules>(search: &Search, position: &G, control: &Control) -> Result<Squares> {
    let sign = if search.plies.is_multiple_of(2) { 1.0 } else { -1.0 };
    let mut values = [0.0; 64];
    for square in position.legal_moves() {
        let mean = mean_score(&search.goal, &position.place(square), search.plies - 1, control)?;
        values[usize::from(square.index())] = sign * mean;
    }
    Ok(highest(position.legal_moves(), |square| values[usize::from(square.index())]))
}

/// For the side that is to move after `plies` more plies.
fn mean_score<G: Rules>(goal: &Goal, position: &G, plies: u8, control: &Control) -> Result<f64> {
    let moves = position.legal_moves();
    if plies > 0 && !moves.is_empty() {
        control.stop_if_cancelled()?;
        let mut sum = 0.0;
        for square in moves {
            sum += mean_score(goal, &position.place(square), plies - 1, control)?;
        }
        return Ok(sum / moves.len() as f64);
    }
    let scored = if plies.is_multiple_of(2) { *position } else { position.pass() };
    match goal {
        Goal::Mobility if plies.is_multiple_of(2) => Ok(moves.len() as f64),
        Goal::Mobility => mean_score(goal, &scored, plies - 1, control),
        Goal::Weights(table) => {
            let weight = |square| table.weights()[spread(square, position.size())];
            let total = |side| Squares(scored.marks(side)).map(weight).sum::<i64>();
            Ok((total(scored.to_move()) - total(scored.to_move().opponent())) as f64)
        }
    }
}

/// A small board's square in the 8x8 table, as far from the nearest edges as it was.
fn spread(square: Square, size: u32) -> usize {
    let line = |at: u32| if 2 * at < size { at } else { at + 8 - size };
    (8 * line(u32::from(square.index() / 8)) + line(u32::from(square.index() % 8))) as usize
}
