//! `patterns`: sparse ridge regression on pattern weights and features.

mod rows;
mod system;

use std::collections::BTreeSet;

use self::rows::Design;
use self::system::{NormalEquations, absolute_error};
use super::{Fit, Hyperparameters};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::learn::stats::observation::Observation;
use crate::play::eval::patterns::PatternWeights;
use crate::play::model::predictor::Predictor;

/// In tables, and in the files of its models.
pub const NAME: &str = "patterns";

/// Tried from the first, each fit starting from the last, until the validation error rises.
const PENALTIES: [f32; 8] = [3000.0, 1000.0, 400.0, 150.0, 60.0, 25.0, 10.0, 3.0];
/// With more rows than this, the two strongest penalties are not worth their time.
const MANY_ROWS: usize = 50_000;

/// How closely the last fit is solved, and those that only choose its penalty.
const TOLERANCE: f64 = 1e-4;
const TRIAL_TOLERANCE: f64 = 3e-4;

/// Pattern weights, and how they were fitted.
pub struct PatternFit {
    pub weights: PatternWeights,
    /// Fitted without the validation rows.
    pub held_out_weights: PatternWeights,
    pub penalty: Option<f64>,
    pub converged: bool,
}

pub fn fit(rows: &[Observation], _: &Hyperparameters, control: &Control) -> Result<Fit> {
    let PatternFit { weights, held_out_weights, penalty, converged } = fit_weights(rows, control)?;
    let held_out = Some(Predictor::Patterns(held_out_weights));
    Ok(Fit { held_out, penalty, converged, ..Predictor::Patterns(weights).into() })
}

/// The rows may be from several turns, which then share their pattern weights.
pub fn fit_weights(rows: &[Observation], control: &Control) -> Result<PatternFit> {
    let rows: Vec<&Observation> = rows.iter().filter(|row| row.to_move.is_some()).collect();
    let mut turns = BTreeSet::new();
    turns.extend(rows.iter().map(|row| row.turn()));
    let turns = Vec::from_iter(turns);
    if turns.is_empty() {
        let weights = PatternWeights { sparse: Vec::new(), turns: Vec::new() };
        return Ok(PatternFit { held_out_weights: weights.clone(), weights, penalty: None, converged: true });
    }
    let design = Design::new(&rows, turns, control)?;
    let mut weights = vec![0.0; design.weight_count()];
    let mut equations = NormalEquations::new(&design, control);
    equations.extend_to(design.fitting)?;
    let mut penalty = PENALTIES[0];
    let mut least_error = f64::INFINITY;
    let candidates = if equations.observations() > MANY_ROWS { &PENALTIES[2..] } else { &PENALTIES };
    for &candidate in candidates {
        let mut trial = weights.clone();
        equations.solve(candidate, TRIAL_TOLERANCE, &mut trial)?;
        let error = absolute_error(&design, &trial, control.simd());
        if error >= least_error {
            break;
        }
        penalty = candidate;
        least_error = error;
        weights = trial;
    }
    let held_out_weights = design.unpack(&weights);
    equations.extend_to(design.rows.len())?;
    let converged = equations.solve(penalty, TOLERANCE, &mut weights)?;

    let weights = design.unpack(&weights);
    Ok(PatternFit { weights, held_out_weights, penalty: Some(penalty.into()), converged })
}
