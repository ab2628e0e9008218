//! `patterns`: sparse ridge regression on pattern weights and features.

mod system;

use std::collections::BTreeSet;

use rayon::prelude::*;

use self::system::{EncodedRow, NormalEquations, TASK_ROWS, absolute_error};
use super::{Fit, Hyperparameters};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::with_lanes;
use crate::learn::stats::observation::Observation;
use crate::play::eval::features::{COUNT, SIDE};
use crate::play::eval::patterns::{self, PatternInputs, PatternWeights, TurnWeights};
use crate::play::model::predictor::Predictor;

/// In tables, and in the files of its models.
pub const NAME: &str = "patterns";

/// Tried from the first, each fit starting from the last, until the validation error rises.
const PENALTIES: [f32; 8] = [3000.0, 1000.0, 400.0, 150.0, 60.0, 25.0, 10.0, 3.0];
/// With more rows than this, the two strongest penalties are not worth their time.
const MANY_ROWS: usize = 200_000;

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
///
/// The solver's vector has each turn's feature weights, and then the sparse weights that are used.
pub fn fit_weights(rows: &[Observation], control: &Control) -> Result<PatternFit> {
    let mut rows: Vec<&Observation> = rows.iter().filter(|row| row.to_move.is_some()).collect();
    rows.sort_by_key(|row| row.validation);
    let mut turns = BTreeSet::new();
    turns.extend(rows.iter().map(|row| row.turn()));
    let turns = Vec::from_iter(turns);
    if turns.is_empty() {
        let weights = PatternWeights { sparse: Vec::new(), turns: Vec::new() };
        return Ok(PatternFit { held_out_weights: weights.clone(), weights, penalty: None, converged: true });
    }
    let dense_count = turns.len() * COUNT;
    let mut encoded = encode(&rows, &turns, control)?;
    let used_slots = renumber_slots(&mut encoded, dense_count, control)?;
    let (fitting, validation) = encoded.split_at(rows.partition_point(|row| !row.validation));

    let mut weights = vec![0.0; dense_count + used_slots.len()];
    let mut equations = NormalEquations::new(turns.len(), weights.len(), control);
    equations.extend_to(fitting)?;
    let mut penalty = PENALTIES[0];
    let mut least_error = f64::INFINITY;
    let candidates = if fitting.len() > MANY_ROWS { &PENALTIES[2..] } else { &PENALTIES };
    for &candidate in candidates {
        let mut trial = weights.clone();
        equations.solve(candidate, &mut trial)?;
        let error = absolute_error(validation, &trial, control.simd());
        if error >= least_error {
            break;
        }
        penalty = candidate;
        least_error = error;
        weights = trial;
    }
    let held_out_weights = unpack(&weights, &turns, &used_slots);
    equations.extend_to(&encoded)?;
    let converged = equations.solve(penalty, &mut weights)?;

    let weights = unpack(&weights, &turns, &used_slots);
    Ok(PatternFit { weights, held_out_weights, penalty: Some(penalty.into()), converged })
}

fn encode(rows: &[&Observation], turns: &[u8], control: &Control) -> Result<Vec<EncodedRow>> {
    let encode_row = |row: &&Observation| {
        let inputs = with_lanes!(control.simd(), |_| PatternInputs::new(&row.board()));
        let dense_start = (turns.partition_point(|&turn| turn < row.turn()) * COUNT) as u32;
        EncodedRow { dense_start, target: row.label * inputs.features[SIDE], inputs }
    };
    let mut encoded = Vec::with_capacity(rows.len());
    for rows in rows.chunks(TASK_ROWS) {
        control.stop_if_cancelled()?;
        encoded.par_extend(rows.par_iter().map(encode_row));
    }
    Ok(encoded)
}

/// Numbers the slots as they first occur, from `first_index` on, and gives their old numbers in that
/// order. This leaves out the unused ones, and puts the common ones together in the cache.
fn renumber_slots(rows: &mut [EncodedRow], first_index: usize, control: &Control) -> Result<Vec<u32>> {
    const UNUSED: u32 = 0;
    debug_assert!(first_index > UNUSED as usize);
    let mut indexes = vec![UNUSED; patterns::weight_count()];
    let mut used = Vec::new();
    for row in rows {
        control.stop_if_cancelled()?;
        for slot in &mut row.inputs.slots {
            let index = &mut indexes[*slot as usize];
            if *index == UNUSED {
                *index = (first_index + used.len()) as u32;
                used.push(*slot);
            }
            *slot = *index;
        }
    }
    Ok(used)
}

fn unpack(weights: &[f32], turns: &[u8], used_slots: &[u32]) -> PatternWeights {
    let (dense, used) = weights.split_at(turns.len() * COUNT);
    let mut sparse = vec![0.0; patterns::weight_count()];
    for (&slot, &weight) in used_slots.iter().zip(used) {
        sparse[slot as usize] = weight;
    }
    let of_turn = |(&turn, dense): (&u8, &[f32])| TurnWeights { turn, dense: dense.to_vec() };
    PatternWeights { sparse, turns: turns.iter().zip(dense.chunks(COUNT)).map(of_turn).collect() }
}
