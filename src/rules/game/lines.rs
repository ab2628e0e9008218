//! The number of lines of play to a depth: counted (perft), or estimated.

use rayon::prelude::*;

use super::{Game, NEVER, Next, Rules, Stop};
use crate::base::random::{Purpose, Stream};

/// Smaller subtrees cost less than handing them to another thread.
const PARALLEL_DEPTH: u32 = 7;
const ASK_TO_STOP_FROM: u32 = 5;

/// Counts the lines of `depth` plies. A pass is a ply, and a finished game is a leaf.
///
/// ```
/// use selfplay::{game::perft, othello::Board};
///
/// assert_eq!(perft(Board::START, 6), 8200);
/// ```
pub fn perft<G: Game>(position: G, depth: u32) -> u64 {
    count_leaves(position, depth, NEVER).expect("nothing stops the count")
}

pub(super) fn count_leaves<G: Game>(position: G, depth: u32, stop: Stop) -> Option<u64> {
    if depth == 0 {
        return Some(1);
    } else if depth >= ASK_TO_STOP_FROM && stop() {
        return None;
    }
    let after = |square| count_leaves(position.place(square), depth - 1, stop);
    match position.next() {
        Next::Over { .. } => Some(1),
        Next::Pass => count_leaves(position.pass(), depth - 1, stop),
        Next::Moves(moves) if depth == 1 => Some(moves.len() as u64),
        Next::Moves(moves) if depth < PARALLEL_DEPTH => moves.map(after).sum(),
        Next::Moves(moves) => moves.collect::<Vec<_>>().into_par_iter().map(after).sum(),
    }
}

/// Roughly how many lines of `depth` moves there are, by Knuth's estimator: the product of the
/// numbers of moves along a random line, averaged over some lines.
pub fn estimate_lines<G: Rules>(start: &G, depth: u8) -> f64 {
    const PROBES: u32 = 100;
    let mut stream = Stream::new(Purpose::Rollout, 0, 0);
    let mut total = 0.0;
    for _ in 0..PROBES {
        let mut position = start.after_forced_pass();
        let mut lines = 1.0;
        for _ in 0..depth {
            let moves = position.legal_moves();
            let Some(square) = stream.pick(moves) else { break };
            lines *= moves.len() as f64;
            position = position.place(square).after_forced_pass();
        }
        total += lines;
    }
    total / f64::from(PROBES)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::othello::Board;
    use crate::rules::small::knights::Knights;
    use crate::rules::small::tictactoe::TicTacToe;

    #[test]
    fn the_estimate_is_within_a_half_of_the_count() {
        for share in [
            estimate_lines(&Board::START, 11) / 212_258_800.0,
            estimate_lines(&TicTacToe::START, 9) / 255_168.0,
            estimate_lines(&Knights::start(8), 4) / perft(Knights::start(8), 4) as f64,
        ] {
            assert!((0.5..1.5).contains(&share), "{share}");
        }
    }
}
