//! What makes the stored policies of a game sound.

use super::GameRecord;
use super::positions::positions;
use crate::play::player::PolicyRow;

/// Wide enough for shares that were kept as 16-bit floats.
const SUM_TOLERANCE: f32 = 0.01;

/// Checks the rows of one legal game, which are in order. The error is a turn, and its fault.
pub fn check_policies(record: &GameRecord, rows: &[PolicyRow]) -> Result<(), (u8, String)> {
    let mut played = positions(record).filter(|position| position.played.is_some());
    for moves in rows.chunk_by(|a, b| a.turn == b.turn) {
        let PolicyRow { turn, search_value, .. } = moves[0];
        let position = played.find(|position| position.turn == turn);
        let squares = moves.iter().map(|row| row.square);
        let total: f32 = moves.iter().map(|row| row.policy).sum();
        let fault = if !position
            .is_some_and(|position| squares.eq(position.legal_moves.map(|square| square.index())))
        {
            "the policy is not of the legal moves".into()
        } else if let Some(row) = moves.iter().find(|row| !(0.0..=1.0 + SUM_TOLERANCE).contains(&row.policy))
        {
            format!("the policy gives {} to action {}", row.policy, row.square)
        } else if (total - 1.0).abs() > SUM_TOLERANCE {
            format!("the policy sums to {total} over the legal moves, not to 1")
        } else if search_value.abs() > 1.0 {
            format!("the search value is {search_value}, not from -1 to 1")
        } else if moves.iter().any(|row| row.search_value.to_bits() != search_value.to_bits()) {
            "the position has several search values".into()
        } else {
            continue;
        };
        return Err((turn, fault));
    }
    Ok(())
}
