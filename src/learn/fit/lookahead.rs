//! `lookahead`: `patterns`, and the blend with a search that suits the training games.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::patterns::{PatternFit, fit_weights};
use super::{Fit, Hyperparameters};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::with_lanes;
use crate::learn::stats::observation::{Observation, subsample};
use crate::learn::stats::sums::Sums;
use crate::play::eval::patterns::PatternWeights;
use crate::play::model::lookahead::{Blend, Lookahead, searched_score};
use crate::play::model::predictor::Predictor;

/// Each multiple of this has a blend, which the turns nearest to it share.
const TURNS_PER_BLEND: u8 = 5;
/// Two weights need no more rows than this, and each row costs a search.
const MOST_ROWS: usize = 10_000;
/// With fewer, a gain says too little.
const FEWEST_ROWS: usize = 30;
/// Each weight is tried from 0 to 1.2.
const STEP: f64 = 0.05;
const STEPS: u8 = 24;

/// A row that the patterns were not fitted to.
struct Trial {
    by_patterns: f64,
    by_search: f64,
    actual: f64,
}

impl Trial {
    fn error(&self, blend: Blend) -> f64 {
        (blend.of(self.by_patterns, self.by_search) - self.actual).abs()
    }
}

pub fn fit(rows: &[Observation], _: &Hyperparameters, control: &Control) -> Result<Fit> {
    let PatternFit { weights, held_out_weights, penalty, converged } = fit_weights(rows, control)?;
    let mut bands: BTreeMap<u8, Vec<Observation>> = BTreeMap::new();
    for row in rows.iter().filter(|row| row.validation && row.to_move.is_some()) {
        let middle = (row.turn() + TURNS_PER_BLEND / 2) / TURNS_PER_BLEND * TURNS_PER_BLEND;
        bands.entry(middle).or_default().push(*row);
    }
    let mut blends = Vec::new();
    for (turn, rows) in bands {
        let trials = trials(&subsample(&rows, MOST_ROWS), &held_out_weights, control)?;
        blends.push(best_blend(turn, &trials));
    }
    let blended = |patterns| Predictor::Lookahead(Lookahead { patterns, blends: blends.clone() });
    Ok(Fit { held_out: Some(blended(held_out_weights)), penalty, converged, ..blended(weights).into() })
}

fn trials(rows: &[Observation], patterns: &PatternWeights, control: &Control) -> Result<Vec<Trial>> {
    let trial = |row: &Observation| {
        control.stop_if_cancelled()?;
        Ok(Trial {
            by_patterns: with_lanes!(control.simd(), |_| patterns.predict(&row.board())),
            by_search: searched_score(&row.board(), control.simd()),
            actual: row.label.into(),
        })
    };
    rows.par_iter().map(trial).collect()
}

/// The blend of least absolute error, if it beats the patterns alone by more than chance would.
fn best_blend(turn: u8, trials: &[Trial]) -> Blend {
    let alone = Blend::patterns_alone(turn);
    let total_error = |blend: Blend| trials.iter().map(|trial| trial.error(blend)).sum::<f64>();
    let weights = || (0..=STEPS).map(|step| STEP * f64::from(step));
    let mut best = alone;
    let mut least_error = total_error(alone);
    for blend in weights().flat_map(|patterns| weights().map(move |search| Blend { turn, patterns, search }))
    {
        let error = total_error(blend);
        if error < least_error {
            best = blend;
            least_error = error;
        }
    }
    let gains: Sums = trials.iter().map(|trial| trial.error(alone) - trial.error(best)).collect();
    let is_clear = gains.estimate().is_some_and(|gain| gain.margin.is_some_and(|margin| gain.value > margin));
    if is_clear && trials.len() >= FEWEST_ROWS { best } else { alone }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    fn trials_of(actual: impl Fn(f64, f64, f64) -> f64) -> Vec<Trial> {
        let mut stream = Stream::for_test(0);
        let mut score = || f64::from(stream.below(41) as i32 - 20);
        let trial = |_| {
            let [by_patterns, by_search, noise] = [score(), score(), score()];
            Trial { by_patterns, by_search, actual: actual(by_patterns, by_search, noise) }
        };
        (0..500).map(trial).collect()
    }

    #[test]
    fn a_planted_blend_is_found() {
        let blend = best_blend(40, &trials_of(|patterns, search, _| 0.25 * patterns + 0.75 * search));
        assert_eq!(blend, Blend { turn: 40, patterns: 0.25, search: 0.75 });
    }

    #[test]
    fn a_search_that_tells_nothing_gets_no_weight() {
        let blend = best_blend(40, &trials_of(|patterns, _, noise| patterns + noise));
        assert_eq!(blend, Blend::patterns_alone(40));
    }
}
