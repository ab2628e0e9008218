//! Fits one model to every range of turns, and measures it.

use rayon::prelude::*;

use super::assess::{Assessment, assess};
use super::corpus::{Corpus, TrainTest};
use super::floor;
use super::groups::groups;
use super::held_out::training_rows;
use super::networks::{self, Networks};
use super::passes::TurnBucket;
use super::predictions::PredictionTable;
use super::results::ModelOutcome;
use super::scored::{Scored, Tested};
use crate::base::error::{Error, Result};
use crate::learn::fit::Fit;
use crate::learn::spec::kinds::FitMethod;
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::forecast::Forecast;
use crate::learn::stats::measure::ErrorTally;
use crate::learn::stats::observation::{Observation, first_games, subsample};
use crate::play::model::predictor::Predictor;
use crate::play::model::{Model, TrainedTurn};

/// The phases of a model are fitted together while they have no more rows than this. A large one takes
/// much memory, and keeps every thread busy by itself.
const ROWS_FITTED_AT_ONCE: usize = 1_000_000;

/// One model at every range of turns.
pub struct TrainedModel {
    /// One for each bucket.
    pub scores: Vec<Scored>,
    /// `None` if nothing was fitted.
    pub model: Option<Model>,
}

pub fn train_model(
    corpus: &Corpus,
    model: &ModelSpec,
    buckets: &[TurnBucket],
    networks: &Networks,
    own: &[PredictionTable],
) -> Result<TrainedModel> {
    let groups = groups(corpus, model, buckets);
    let fit = |group: &[TurnBucket]| match group[0].streamed(model) {
        Some(streamed) => Ok(streamed.fit.clone()),
        None => fit_with_twin(corpus, model, group).map_err(|cause| cause.to_string()),
    };
    let assess = |(group, fit)| assess_group(corpus, model, group, fit);
    let trained_groups: Vec<TrainedGroup> = match model.kind.method() {
        FitMethod::Rollouts => return measure_floor(corpus, model, buckets),
        FitMethod::Own => return measure_own(corpus, model, buckets, own),
        FitMethod::Network => {
            let fits = (0..groups.len()).map(|index| networks.fit_of(corpus, model, index));
            groups.into_iter().zip(fits).map(assess).collect::<Result<_>>()?
        }
        FitMethod::ByPhase(_) => {
            let rows = |group: &&[TurnBucket]| group.iter().map(|bucket| bucket.pool.train.len()).sum();
            let at_once = (ROWS_FITTED_AT_ONCE / groups.iter().map(rows).fold(1, usize::max)).max(1);
            let mut trained = Vec::new();
            for wave in groups.chunks(at_once) {
                trained.par_extend(wave.par_iter().map(|&group| assess((group, fit(group)))));
            }
            trained.into_iter().collect::<Result<_>>()?
        }
        FitMethod::Baseline | FitMethod::Streamed(_) | FitMethod::ByTurn(_) => {
            groups.into_par_iter().map(|group| assess((group, fit(group)))).collect::<Result<_>>()?
        }
    };

    let mut scores = Vec::new();
    let mut trained_turns = Vec::new();
    let mut predictors = Vec::new();
    for group in trained_groups {
        for assessment in group.assessments {
            let turns = buckets[scores.len()].turns.sampled(corpus.options.every);
            match assessment {
                Ok(Assessment { scored, calibration, margins }) => {
                    let predictor_index = predictors.len();
                    trained_turns.extend(turns.map(|turn| TrainedTurn {
                        turn,
                        predictor_index,
                        calibration,
                        interval_margin: margins.at(turn),
                    }));
                    scores.push(scored);
                }
                Err(cause) => scores.push(ModelOutcome::skipped(model, cause).into()),
            }
        }
        predictors.extend(group.predictor);
    }
    Ok(TrainedModel { scores, model: Model::new(model.name().into(), trained_turns, predictors) })
}

/// Its training rows are measured too, if it has a prediction for every one.
fn measure_own(
    corpus: &Corpus,
    model: &ModelSpec,
    buckets: &[TurnBucket],
    own: &[PredictionTable],
) -> Result<TrainedModel> {
    let table = own.iter().find(|table| table.model == *model);
    let mut scores = Vec::new();
    for bucket in buckets {
        corpus.control.stop_if_cancelled()?;
        let TrainTest { train, test } = &bucket.pool;
        let forecasts = |rows: &[Observation]| table.and_then(|table| table.forecasts(rows));
        let on_test = forecasts(test).ok_or_else(|| Error::failed(format!("{model} has no predictions")))?;
        let criterion = bucket.criterion();
        let tally = |rows: &[Observation], forecasts: &[Forecast]| {
            ErrorTally::of(criterion, rows, forecasts, |_| true)
        };
        let tallies = TrainTest {
            train: forecasts(train).map(|on_train| tally(train, &on_train)).unwrap_or_default(),
            test: tally(test, &on_test),
        };
        let tested = Tested { places: &Vec::from_iter(0..test.len()), rows: test, forecasts: &on_test };
        scores.push(Scored::new(model, bucket, criterion, tallies, tested));
        corpus.control.advance(1);
    }
    Ok(TrainedModel { scores, model: None })
}

/// The floor does not depend on the training games, so the first fold's serves for all.
fn measure_floor(corpus: &Corpus, model: &ModelSpec, buckets: &[TurnBucket]) -> Result<TrainedModel> {
    let mut scores = Vec::new();
    for bucket in buckets {
        let outcome = match corpus.fold {
            0 => floor::measure(corpus, model, bucket.turns, &bucket.pool.test)?,
            _ => ModelOutcome::empty(model, None),
        };
        scores.push(outcome.into());
        corpus.control.advance(1);
    }
    Ok(TrainedModel { scores, model: None })
}

/// One model's fit to one of its [`groups`].
struct TrainedGroup {
    /// `None` if the fit failed.
    predictor: Option<Predictor>,
    /// For each bucket of the group: its figures, or why it was skipped.
    assessments: Vec<Result<Assessment, String>>,
}

/// A fit that fails is a note in the report, and no error.
fn assess_group(
    corpus: &Corpus,
    model: &ModelSpec,
    group: &[TurnBucket],
    fit: Result<Fit, String>,
) -> Result<TrainedGroup> {
    let control = corpus.control;
    let assess_bucket = |bucket: &TurnBucket| match &fit {
        Ok(fit) => assess(corpus, model, fit, bucket).map_err(|cause| cause.to_string()),
        Err(cause) => Err(cause.clone()),
    };
    let assessments = group.par_iter().map(assess_bucket).collect();
    control.stop_if_cancelled()?;
    control.advance(group.len() as u64);
    Ok(TrainedGroup { predictor: fit.ok().map(|fit| fit.predictor), assessments })
}

/// A fit to a range of turns, and the twin by which it is calibrated. A fit to a phase makes its own.
fn fit_with_twin(corpus: &Corpus, model: &ModelSpec, group: &[TurnBucket]) -> Result<Fit> {
    let FitMethod::ByTurn(_) = model.kind.method() else {
        return fit_group(corpus, model, group, usize::MAX);
    };
    let fit_to =
        |rows: &[Observation]| model.kind.fit(rows, &corpus.options.hyperparameters(model), corpus.control);
    let rows = training_rows(corpus, model, &group[0]);
    let fit = fit_to(&rows)?;
    let fitting: Vec<Observation> = rows.iter().filter(|row| !row.validation).copied().collect();
    let twin = if fitting.len() == rows.len() { Ok(fit.clone()) } else { fit_to(&fitting) };
    Ok(Fit { held_out: twin.ok().map(|twin| twin.predictor), ..fit })
}

/// Fits at most `games` training games.
pub fn fit_group(corpus: &Corpus, model: &ModelSpec, group: &[TurnBucket], games: usize) -> Result<Fit> {
    if let FitMethod::Network = model.kind.method() {
        return networks::fit_quietly(corpus, model, group, games);
    }
    let cap = model.kind.caps().training;
    let rows_of = |index: usize| {
        let TurnBucket { turns, pool, .. } = &group[index];
        // At one turn, each row is a game.
        if turns.is_single() {
            subsample(&pool.train, cap.min(games))
        } else {
            subsample(first_games(&pool.train, games), cap)
        }
    };
    let mut rows = rows_of(0);
    for index in 1..group.len() {
        rows.to_mut().extend_from_slice(&rows_of(index));
    }
    model.kind.fit(&rows, &corpus.options.hyperparameters(model), corpus.control)
}
