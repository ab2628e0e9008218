//! A `patterns` model for every turn, fitted to positions that have labels of their own.

use std::ops::Range;

use super::fit::{self, calibrate};
use super::options::{Alpha, Kind};
use super::row::Row;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::simd::Simd;
use crate::play::eval::predictor::Predictor;
use crate::play::eval::{Model, Stage, features};
use crate::rules::game::Game;
use crate::rules::othello::Board;

/// The turns from one of these to the next share their pattern weights.
const PHASE_STARTS: [u8; 13] = [0, 8, 13, 18, 23, 28, 33, 38, 42, 46, 50, 55, 60];
/// Each takes about 300 bytes while its phase is fitted.
const MOST_ROWS: usize = 3_000_000;

/// A position in which there is a move, and what it is worth to Black.
pub struct Example {
    pub board: Board,
    pub black_score: i8,
    /// Whether it is among those that choose the penalty.
    pub validation: bool,
}

/// `training` gives the examples of some turns, the most wanted first. `outcomes` gives positions
/// with the scores that their games ended on, which centre the model and calibrate its chance of a win.
pub fn fit_every_turn<T: Iterator<Item = Example>>(
    training: impl Fn(Range<u8>) -> T,
    outcomes: impl Fn(Range<u8>) -> Vec<Example>,
    simd: Simd,
    control: &Control,
) -> Result<Model> {
    let row = |Example { board, black_score, validation }| Row {
        discs: (&board).into(),
        to_move: Some(board.to_move()),
        last_score: black_score,
        validation,
        ..Row::default()
    };
    control.start("Fitting", PHASE_STARTS.len() as u64 - 1);
    let (mut stages, mut predictors) = (Vec::new(), Vec::new());
    for turns in PHASE_STARTS.windows(2).map(|pair| pair[0]..pair[1]) {
        let rows: Vec<Row> = training(turns.clone()).take(MOST_ROWS).map(row).collect();
        if !rows.is_empty() {
            let (mut predictor, outcomes) = (
                fit::fit(Kind::Patterns, Alpha::Auto, &rows, simd)?.predictor.rounded(),
                outcomes(turns.clone()),
            );
            centre(&mut predictor, &outcomes, simd);
            let pair = |example: &Example| (predictor.predict(&example.board, simd), example.black_score > 0);
            let (calibration, _) = calibrate(&outcomes.iter().map(pair).collect::<Vec<_>>());
            stages.extend(turns.map(|turn| Stage { turn, predictor: predictors.len(), calibration }));
            predictors.push(predictor);
        }
        control.advance(1);
    }
    Model::new(Kind::Patterns.name().into(), stages, predictors)
        .ok_or_else(|| Error::Failed("there are no training rows".into()))
}

/// Labels that come from a model's own searches drift towards Black, by four discs in the opening.
/// That changes no choice of move, but it would be in every prediction.
fn centre(predictor: &mut Predictor, outcomes: &[Example], simd: Simd) {
    /// Imagined outcomes with no error, so that a few real ones cannot move the model far.
    const DOUBT: usize = 50;
    let error = |example: &Example| predictor.predict(&example.board, simd) - f64::from(example.black_score);
    let drift = outcomes.iter().map(error).sum::<f64>() / (outcomes.len() + DOUBT) as f64;
    if let Predictor::Rounded(weights) = predictor {
        weights.turns.iter_mut().for_each(|(_, dense)| dense[features::SIDE] -= drift as f32);
    }
}
