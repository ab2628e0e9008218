//! A run's networks. Each takes every thread, so they are fitted before the other models.

use std::sync::Arc;

use super::corpus::Corpus;
use super::groups::groups;
use super::passes::TurnBucket;
use crate::base::control::{Control, Progress};
use crate::base::error::{Error, Result};
use crate::learn::fit::network::{self, TrainingGame};
use crate::learn::fit::{Fit, Hyperparameters};
use crate::learn::spec::kinds::{FitMethod, ModelKind};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::observation::{Observation, first_games};

pub struct Networks(Vec<SharedFits>);

/// What serves both `network` and `network-players`, where their keys are the same.
struct SharedFits {
    keys: Hyperparameters,
    /// For each of the model's [`groups`]: its fit, or why there is none.
    fits: Vec<Result<Fit, String>>,
}

impl Networks {
    pub fn fit(corpus: &Corpus, buckets: &[TurnBucket]) -> Result<Self> {
        let mut all: Vec<SharedFits> = Vec::new();
        for model in &corpus.options.models {
            let is_new = all.iter().all(|shared| shared.keys != model.hyperparameters);
            if !matches!(model.kind.method(), FitMethod::Network) || !is_new {
                continue;
            }
            let mut fits = Vec::new();
            for group in groups(corpus, model, buckets) {
                fits.push(match fit_with_players(corpus, model, group, usize::MAX, corpus.control) {
                    Err(Error::Failed(cause)) => Err(cause.to_string()),
                    other => Ok(other?),
                });
            }
            all.push(SharedFits { keys: model.hyperparameters, fits });
        }
        Ok(Self(all))
    }

    /// One for each of the model's [`groups`].
    pub fn fits_of(&self, model: &ModelSpec) -> impl Iterator<Item = Result<Fit, String>> {
        let shared = self.0.iter().filter(|shared| shared.keys == model.hyperparameters);
        shared.flat_map(|shared| &shared.fits).map(|fit| fit.clone().map(|fit| as_kind(model.kind, fit)))
    }
}

/// Fits at most `games` games, within a stage of progress that is not its own.
pub fn fit_quietly(corpus: &Corpus, model: &ModelSpec, group: &[TurnBucket], games: usize) -> Result<Fit> {
    struct Unwatched;
    impl Progress for Unwatched {}
    let control = corpus.control.clone().with_progress(Arc::new(Unwatched));
    Ok(as_kind(model.kind, fit_with_players(corpus, model, group, games, &control)?))
}

fn as_kind(kind: ModelKind, fit: Fit) -> Fit {
    let predictor = if kind == ModelKind::Network { fit.predictor.board_alone() } else { fit.predictor };
    Fit { held_out: Some(predictor.clone()), predictor, ..fit }
}

fn fit_with_players(
    corpus: &Corpus,
    model: &ModelSpec,
    group: &[TurnBucket],
    games: usize,
    control: &Control,
) -> Result<Fit> {
    let settings = corpus.options.hyperparameters(model);
    let games = games.min(settings.games);
    if corpus.has_whole_games() {
        let source = |visit: &mut dyn FnMut(TrainingGame)| corpus.visit_training_games(games, visit);
        network::fit_games(&source, &corpus.summaries, &settings.network, control)
    } else {
        let rows = group.iter().flat_map(|bucket| first_games(&bucket.pool.train, games));
        let rows: Vec<Observation> =
            rows.filter(|row| !corpus.is_kept_from_networks(row.validation, row.group)).copied().collect();
        network::fit_rows(&rows, &corpus.summaries, &settings.network, control)
    }
}
