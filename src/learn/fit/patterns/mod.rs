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

/// From the usual one, weaker ones are tried until the validation error rises, or stronger ones if it rises at once.
/// Each fit starts from the best so far.
const USUAL_PENALTY: f32 = 400.0;
const WEAKER_PENALTIES: [f32; 5] = [150.0, 60.0, 25.0, 10.0, 3.0];
const STRONGER_PENALTIES: [f32; 2] = [1000.0, 3000.0];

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
    let mut equations = NormalEquations::new(&design, control);
    equations.extend_to(design.fitting)?;
    let Trial { penalty, mut weights, .. } = best_trial(&design, &equations, control)?;
    let held_out_weights = design.unpack(&weights);
    equations.extend_to(design.rows.len())?;
    let converged = equations.solve(penalty, TOLERANCE, &mut weights)?;

    let weights = design.unpack(&weights);
    Ok(PatternFit { weights, held_out_weights, penalty: Some(penalty.into()), converged })
}

/// A fit without the validation rows, and its error on them.
struct Trial {
    penalty: f32,
    weights: Vec<f32>,
    error: f64,
}

fn best_trial(design: &Design, equations: &NormalEquations, control: &Control) -> Result<Trial> {
    let trial = |penalty, mut weights: Vec<f32>| -> Result<Trial> {
        equations.solve(penalty, TRIAL_TOLERANCE, &mut weights)?;
        Ok(Trial { penalty, error: absolute_error(design, &weights, control.simd()), weights })
    };
    let mut best = trial(USUAL_PENALTY, vec![0.0; design.weight_count()])?;
    for penalties in [&WEAKER_PENALTIES[..], &STRONGER_PENALTIES] {
        for &penalty in penalties {
            let next = trial(penalty, best.weights.clone())?;
            // With no validation rows every error is zero, and the strongest penalty is the safest.
            if next.error > best.error || (next.error == best.error && penalty < best.penalty) {
                break;
            }
            best = next;
        }
        if best.penalty != USUAL_PENALTY {
            break;
        }
    }
    Ok(best)
}
