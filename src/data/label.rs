//! Labels that a search adds to finished games.

use rayon::prelude::*;

use super::record::Sample;
use crate::base::simd::Simd;
use crate::play::endgame::Solver;
use crate::rules::game::Game;
use crate::rules::othello::MAX_TURNS;

/// Gives an exact score to each sample that has at most `empties` empty squares.
pub(crate) fn solve_samples(samples: &mut [Sample], empties: u8, simd: Simd) {
    let wanted = |sample: &&mut Sample| usize::from(sample.turn + empties) >= MAX_TURNS;
    samples.par_iter_mut().filter(wanted).for_each(|sample| {
        let board = sample.board();
        sample.exact_score =
            Some((board.to_move().sign() * Solver::local(|solver| solver.score(&board, simd))) as i8);
    });
}
