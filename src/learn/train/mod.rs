//! A training run: every model at every turn, fitted and measured.
//!
//! The data is read twice. The first pass sums what the streamed models need, and fills a bounded
//! pool of rows for the rest. The second measures the streamed models on every row, and finds the
//! test positions that the training data also has.

mod assess;
mod curves;
mod passes;
pub mod shards;
mod stored;

use rayon::prelude::*;

use self::assess::{Assessment, assess};
use self::passes::{Measured, TurnBucket};
use super::corpus::Corpus;
use super::fit::{self, Fit};
use super::floor;
use super::kinds::{FitMethod, ModelKind};
use super::observation::subsample;
use super::options::{SplitBy, TrainingOptions};
use super::phases::Phases;
use super::results::{ModelOutcome, Results, TurnResults};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::dataset::Dataset;
use crate::play::eval::predictor::Predictor;
use crate::play::eval::{Model, TrainedTurn};

pub struct FittedModels {
    pub results: Results,
    pub models: Vec<Model>,
}

/// With `curve`, it also measures learning curves.
pub fn train_models(
    datasets: &[Dataset],
    options: &TrainingOptions,
    curve: bool,
    control: &Control,
) -> Result<FittedModels> {
    let corpus = Corpus::open(datasets, options, control)?;
    let buckets = passes::fit_streamed(&corpus, passes::gather(&corpus)?)?;
    let measured = passes::measure(&corpus, &buckets)?;
    finish(corpus, buckets, measured, curve)
}

/// All that follows the two passes, and needs the data no more.
fn finish(
    corpus: Corpus,
    mut buckets: Vec<TurnBucket>,
    measured: Vec<Measured>,
    curve: bool,
) -> Result<FittedModels> {
    for (bucket, measured) in buckets.iter_mut().zip(measured) {
        bucket.record(measured);
    }
    let kinds = &corpus.options.models;
    corpus.control.start("Fitting", (kinds.len() * buckets.len()) as u64);
    let train = |&kind: &ModelKind| train_kind(&corpus, kind, &buckets);
    let mut trained: Vec<TrainedKind> = kinds.par_iter().map(train).collect::<Result<_>>()?;
    if curve {
        curves::add(&corpus, &buckets, &mut trained)?;
    }

    let mut turns = Vec::new();
    for (index, bucket) in buckets.iter().enumerate() {
        turns.push(TurnResults {
            turn: bucket.turn,
            baseline: bucket.baseline_outcome(corpus.control)?,
            repeats: bucket.repeats(),
            outcomes: trained.iter().map(|kind| kind.outcomes[index].clone()).collect(),
        });
    }
    Ok(FittedModels {
        results: Results { games: corpus.games, pairings: corpus.summaries, turns },
        models: trained.into_iter().filter_map(|kind| kind.model).collect(),
    })
}

/// One kind at every turn.
struct TrainedKind {
    /// One for each bucket.
    outcomes: Vec<ModelOutcome>,
    /// `None` if no turn was fitted.
    model: Option<Model>,
}

fn train_kind(corpus: &Corpus, kind: ModelKind, buckets: &[TurnBucket]) -> Result<TrainedKind> {
    let groups = groups(corpus, kind, buckets);
    let train = |group: &[TurnBucket]| train_group(corpus, kind, group);
    let trained_groups: Vec<TrainedGroup> = match kind.method() {
        FitMethod::Rollouts => return measure_floor(corpus, buckets),
        FitMethod::ByPhase(_) => groups.into_iter().map(train).collect::<Result<_>>()?,
        FitMethod::Baseline | FitMethod::Streamed(_) | FitMethod::ByTurn(_) => {
            groups.into_par_iter().map(train).collect::<Result<_>>()?
        }
    };

    let mut outcomes = Vec::new();
    let mut trained_turns = Vec::new();
    let mut predictors = Vec::new();
    for group in trained_groups {
        for assessment in group.assessments {
            let turn = buckets[outcomes.len()].turn;
            match assessment {
                Ok(Assessment { outcome, calibration }) => {
                    trained_turns.push(TrainedTurn { turn, predictor_index: predictors.len(), calibration });
                    outcomes.push(outcome);
                }
                Err(cause) => outcomes.push(ModelOutcome::skipped(kind, cause)),
            }
        }
        predictors.extend(group.predictor);
    }
    Ok(TrainedKind { outcomes, model: Model::new(kind.name().into(), trained_turns, predictors) })
}

fn measure_floor(corpus: &Corpus, buckets: &[TurnBucket]) -> Result<TrainedKind> {
    let mut outcomes = Vec::new();
    for bucket in buckets {
        outcomes.push(floor::measure(corpus, bucket.turn, &bucket.pool.test)?);
        corpus.control.advance(1);
    }
    Ok(TrainedKind { outcomes, model: None })
}

/// The runs of turns that have one fit each. A split by position leaves a test row's own game on
/// the training side at the next turn, so there sharing a fit would give its result away.
fn groups<'a>(corpus: &Corpus, kind: ModelKind, buckets: &'a [TurnBucket]) -> Vec<&'a [TurnBucket]> {
    let by_phase = matches!(kind.method(), FitMethod::ByPhase(_)) && corpus.options.split == SplitBy::Game;
    buckets.chunk_by(|a, b| by_phase && Phases::AROUND_FIVES.are_together(a.turn, b.turn)).collect()
}

/// One kind's fit to one of its [`groups`].
struct TrainedGroup {
    /// `None` if the fit failed.
    predictor: Option<Predictor>,
    /// For each turn of the group: its figures, or why it was skipped.
    assessments: Vec<Result<Assessment, String>>,
}

/// A fit that fails is a note in the report, and no error.
fn train_group(corpus: &Corpus, kind: ModelKind, group: &[TurnBucket]) -> Result<TrainedGroup> {
    let control = corpus.control;
    let fit = match group[0].streamed(kind) {
        Some(streamed) => Ok(streamed.fit.clone()),
        None => fit_group(corpus, kind, group, kind.caps().training),
    };
    let assess_turn = |bucket: &TurnBucket| match &fit {
        Ok(fit) => assess(kind, fit, bucket, control).map_err(|cause| cause.to_string()),
        Err(cause) => Err(cause.to_string()),
    };
    let assessments = group.iter().map(assess_turn).collect();
    control.stop_if_cancelled()?;
    control.advance(group.len() as u64);
    Ok(TrainedGroup { predictor: fit.ok().map(|fit| fit.predictor), assessments })
}

/// Fits at most `cap` of the pool's training rows a turn.
fn fit_group(corpus: &Corpus, kind: ModelKind, group: &[TurnBucket], cap: usize) -> Result<Fit> {
    let mut rows = subsample(&group[0].pool.train, cap);
    for bucket in &group[1..] {
        rows.to_mut().extend_from_slice(&subsample(&bucket.pool.train, cap));
    }
    fit::fit(kind, &rows, &corpus.options.hyperparameters(), corpus.control)
}

#[cfg(test)]
mod tests;
