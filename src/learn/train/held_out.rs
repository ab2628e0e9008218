//! Which training rows a model is fitted to, and which are held out to calibrate it.
//!
//! Most models are fitted to every training game, and calibrated by a twin that lacks the validation games. A
//! second network would take too long, so a network itself goes without some of those.

use std::borrow::Cow;

use super::corpus::Corpus;
use super::passes::TurnBucket;
use crate::learn::spec::kinds::FitMethod;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::conformal::CALIBRATION_ROWS;
use crate::learn::stats::observation::{Observation, first_games, subsample};

/// Those of the pool that a model was fitted to, or a sample of them.
pub fn training_rows<'a>(
    corpus: &Corpus,
    model: &ModelSpec,
    bucket: &'a TurnBucket,
) -> Cow<'a, [Observation]> {
    let rows = first_games(&bucket.pool.train, model.hyperparameters.games);
    let cap = model.kind.caps().training;
    let is_kept = |row: &&Observation| !is_held_out(corpus, model, row);
    let goes_without = match model.kind.method() {
        FitMethod::Network => true,
        // A fit that has rows to spare needs no twin.
        FitMethod::ByTurn(_) => rows.iter().filter(is_kept).count() >= cap,
        _ => false,
    };
    if !goes_without {
        return subsample(rows, cap);
    }
    let kept: Vec<Observation> = rows.iter().filter(is_kept).copied().collect();
    if kept.len() <= cap { kept.into() } else { subsample(&kept, cap).into_owned().into() }
}

pub fn calibration_rows(corpus: &Corpus, model: &ModelSpec, bucket: &TurnBucket) -> Vec<Observation> {
    let rows = bucket.pool.train.iter().filter(|row| is_held_out(corpus, model, row));
    let turns = bucket.turns.sampled(corpus.options.every).count();
    subsample(&rows.copied().collect::<Vec<_>>(), CALIBRATION_ROWS * turns).into_owned()
}

fn is_held_out(corpus: &Corpus, model: &ModelSpec, row: &Observation) -> bool {
    match model.kind.method() {
        FitMethod::Network => corpus.is_kept_from_networks(row.validation, row.group),
        _ => row.validation,
    }
}
