//! A `patterns` model for every turn, fitted to positions that have labels of their own.

use std::ops::Range;

use super::calibrate;
use super::phases::Phases;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::fit::{self, Hyperparameters};
use crate::learn::stats::forecast::Forecast;
use crate::learn::stats::observation::Observation;
use crate::play::eval::features;
use crate::play::model::predictor::Predictor;
use crate::play::model::{Model, TrainedTurn};
use crate::rules::game::Game;
use crate::rules::othello::Board;

/// Each takes about 300 bytes while its phase is fitted.
const MOST_ROWS: usize = 3_000_000;

/// Imagined outcomes with no error, so that a few real ones cannot move the model far.
pub(super) const IMAGINED_OUTCOMES: usize = 50;

/// A position in which there is a move, and what it is worth to Black.
pub struct LabelledBoard {
    pub board: Board,
    pub black_score: i8,
    /// Whether it is among those that choose the penalty.
    pub validation: bool,
}

impl From<LabelledBoard> for Observation {
    fn from(example: LabelledBoard) -> Self {
        Self {
            discs: (&example.board).into(),
            to_move: Some(example.board.to_move()),
            label: example.black_score,
            validation: example.validation,
            ..Self::default()
        }
    }
}

/// `training` gives the examples of some turns, the most wanted first. `outcomes` gives positions
/// with the scores that their games ended on, which centre the model and calibrate its chance of a win.
pub fn fit_all_phases<T: Iterator<Item = LabelledBoard>>(
    training: impl Fn(Range<u8>) -> T,
    outcomes: impl Fn(Range<u8>) -> Vec<LabelledBoard>,
    control: &Control,
) -> Result<Model> {
    let mut trained_turns = Vec::new();
    let mut predictors = Vec::new();
    control.start("Fitting", Phases::FOR_SEARCH.turns().len() as u64);
    for phase in Phases::FOR_SEARCH.turns() {
        let examples = training(phase.clone()).take(MOST_ROWS).take_while(|_| !control.is_cancelled());
        let rows: Vec<Observation> = examples.map(Observation::from).collect();
        control.stop_if_cancelled()?;
        if !rows.is_empty() {
            let fit = fit::patterns::fit(&rows, &Hyperparameters::default(), control)?;
            let mut predictor = fit.predictor.rounded();
            let outcomes = outcomes(phase.clone());
            centre(&mut predictor, &outcomes, control)?;
            let calibration = calibrate(&forecasts(&predictor, &outcomes, control)?).curve;
            let predictor_index = predictors.len();
            trained_turns.extend(phase.map(|turn| TrainedTurn::new(turn, predictor_index, calibration)));
            predictors.push(predictor);
        }
        control.advance(1);
    }
    Model::new(fit::patterns::NAME.into(), trained_turns, predictors).ok_or_else(fit::no_rows)
}

fn forecasts(predictor: &Predictor, outcomes: &[LabelledBoard], control: &Control) -> Result<Vec<Forecast>> {
    let forecast = |example: &LabelledBoard| {
        control.stop_if_cancelled()?;
        let predicted = predictor.predict(&example.board, control.simd());
        Ok(Forecast::new(predicted, example.black_score))
    };
    outcomes.iter().map(forecast).collect()
}

/// Labels that come from a model's own searches drift towards Black, by four discs in the opening.
/// That changes no choice of move, but it would be in every prediction.
fn centre(predictor: &mut Predictor, outcomes: &[LabelledBoard], control: &Control) -> Result<()> {
    let total_error: f64 = forecasts(predictor, outcomes, control)?.iter().map(Forecast::error).sum();
    let drift = total_error / (outcomes.len() + IMAGINED_OUTCOMES) as f64;
    if let Predictor::Rounded(weights) = predictor {
        for turn in &mut weights.turns {
            turn.dense[features::SIDE] -= drift as f32;
        }
    }
    Ok(())
}
