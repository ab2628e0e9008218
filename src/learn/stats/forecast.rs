//! What a model predicts of some rows.

use rayon::prelude::*;

use super::observation::Observation;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::data::generate::PairingSummary;
use crate::play::eval::Players;
use crate::play::model::outlook::{Outlook, Question};
use crate::play::model::predictor::Predictor;

/// The rows that one thread predicts at a time. A tenth of a second's work for the slowest model.
const TASK_ROWS: usize = 256;

/// A predicted score for Black, beside the true one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forecast {
    pub outlook: Outlook,
    pub actual: i8,
}

impl Forecast {
    #[inline]
    pub fn new(predicted: f64, actual: i8) -> Self {
        Self { outlook: predicted.into(), actual }
    }

    #[inline]
    pub fn of(predictor: &Predictor, row: &Observation, simd: Simd) -> Self {
        Self::new(predictor.predict(&row.board(), simd), row.label)
    }

    #[inline]
    pub fn predicted(&self) -> f64 {
        self.outlook.score
    }

    #[inline]
    pub fn error(&self) -> f64 {
        self.predicted() - f64::from(self.actual)
    }

    #[inline]
    pub fn black_won(&self) -> bool {
        self.actual > 0
    }
}

/// Predicts each row from its board alone, on every thread.
pub fn forecasts(predictor: &Predictor, rows: &[Observation], control: &Control) -> Result<Vec<Forecast>> {
    forecasts_between(predictor, rows, &[], control)
}

/// As [`forecasts`], telling a model that knows players who they are. The rows index `pairings`.
pub fn forecasts_between(
    predictor: &Predictor,
    rows: &[Observation],
    pairings: &[PairingSummary],
    control: &Control,
) -> Result<Vec<Forecast>> {
    let mut forecasts = vec![Forecast::default(); rows.len()];
    let tasks = forecasts.par_chunks_mut(TASK_ROWS).zip(rows.par_chunks(TASK_ROWS));
    tasks.try_for_each(|(forecasts, rows)| {
        let questions: Vec<Question> = rows.iter().map(|row| question(row, pairings)).collect();
        let outlooks = predictor.outlooks(&questions, control);
        for ((forecast, outlook), row) in forecasts.iter_mut().zip(outlooks).zip(rows) {
            *forecast = Forecast { outlook, actual: row.label };
        }
        control.stop_if_cancelled()
    })?;
    Ok(forecasts)
}

pub fn question<'a>(row: &Observation, pairings: &'a [PairingSummary]) -> Question<'a> {
    let pairing = pairings.get(usize::from(row.pairing));
    let players = pairing.map(|pairing| Players { black: &pairing.black, white: &pairing.white });
    Question { players, ..row.board().into() }
}
