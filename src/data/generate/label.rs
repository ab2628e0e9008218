//! Labels that a search adds to finished games.

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::record::Sample;
use crate::data::record::SampleColumns;
use crate::play::solve;
use crate::rules::game::Game;
use crate::rules::game::Side;
use crate::rules::othello::{Board, MAX_TURNS};

/// Gives an exact score to each sample that has at most `empties` empty squares.
pub(crate) fn solve_rows(samples: &mut [Sample], empties: u8, control: &Control) -> Result<()> {
    samples.par_iter_mut().filter(|sample| is_solved(sample.turn, empties)).try_for_each(|sample| {
        sample.exact_score = Some(black_exact_score(&sample.board(), control)?);
        Ok(())
    })
}

/// As [`solve_rows`], for the samples that the column of exact scores does not reach yet.
pub(crate) fn solve_new_samples(samples: &mut SampleColumns, empties: u8, control: &Control) -> Result<()> {
    let labelled = samples.exact_score.len();
    samples.exact_score.resize(samples.turn.len(), None);
    samples.exact_score.par_iter_mut().enumerate().skip(labelled).try_for_each(|(row, score)| {
        if is_solved(samples.turn[row], empties) {
            let to_move = samples.to_move[row].unwrap_or(Side::Black);
            let board = Board::from_discs(samples.black_board[row], samples.white_board[row], to_move);
            *score = Some(black_exact_score(&board, control)?);
        }
        Ok(())
    })
}

fn is_solved(turn: u8, empties: u8) -> bool {
    usize::from(turn + empties) >= MAX_TURNS
}

fn black_exact_score(board: &Board, control: &Control) -> Result<i8> {
    Ok((board.to_move().sign() * solve::exact_score(board, control)?) as i8)
}
