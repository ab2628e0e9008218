//! A run's networks. Each takes every thread, so they are fitted before the other models.

use super::corpus::Corpus;
use super::groups::groups;
use super::passes::TurnBucket;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::learn::fit::network::{self, TrainingGame};
use crate::learn::fit::playout::{self, PlayedGames};
use crate::learn::fit::{Fit, Hyperparameters};
use crate::learn::spec::kinds::{FitMethod, ModelKind};
use crate::learn::spec::model::ModelSpec;
use crate::learn::stats::observation::{Observation, first_games};
use crate::play::eval::network::Network;
use crate::play::model::predictor::Predictor;

pub struct Networks(Vec<SharedNetworks>);

/// What serves `network`, `network-players` and `playout`, where their keys are the same.
struct SharedNetworks {
    keys: Hyperparameters,
    /// For each of the model's [`groups`]: its network, or why there is none.
    networks: Vec<Result<Network, String>>,
}

impl SharedNetworks {
    fn serves(&self, model: &ModelSpec) -> bool {
        self.keys.network == model.hyperparameters.network && self.keys.games == model.hyperparameters.games
    }
}

impl Networks {
    pub fn fit(corpus: &Corpus, buckets: &[TurnBucket]) -> Result<Self> {
        let mut all: Vec<SharedNetworks> = Vec::new();
        for model in &corpus.options.models {
            let needs_one =
                matches!(model.kind.method(), FitMethod::Network) && obstacle(corpus, model).is_none();
            if !needs_one || all.iter().any(|shared| shared.serves(model)) {
                continue;
            }
            let mut networks = Vec::new();
            for group in groups(corpus, model, buckets) {
                networks.push(match fit_network(corpus, model, group, usize::MAX, corpus.control) {
                    Err(Error::Failed(cause)) => Err(cause.to_string()),
                    other => Ok(other?),
                });
            }
            all.push(SharedNetworks { keys: model.hyperparameters, networks });
        }
        Ok(Self(all))
    }

    /// The fit to one of the model's [`groups`].
    pub fn fit_of(&self, corpus: &Corpus, model: &ModelSpec, group: usize) -> Result<Fit, String> {
        if let Some(cause) = obstacle(corpus, model) {
            return Err(cause.into());
        }
        let shared = self.0.iter().find(|shared| shared.serves(model)).expect("every network was fitted");
        complete(corpus, model, shared.networks[group].clone()?, usize::MAX)
            .map_err(|cause| cause.to_string())
    }
}

/// Fits at most `games` games, within a stage of progress that is not its own.
pub fn fit_quietly(corpus: &Corpus, model: &ModelSpec, group: &[TurnBucket], games: usize) -> Result<Fit> {
    let network = fit_network(corpus, model, group, games, &corpus.control.without_progress())?;
    complete(corpus, model, network, games)
}

/// Why a model cannot be fitted to this corpus.
fn obstacle(corpus: &Corpus, model: &ModelSpec) -> Option<&'static str> {
    corpus.lack_of_whole_games().filter(|_| model.kind == ModelKind::Playout)
}

/// Makes the model from a network that knows the players.
fn complete(corpus: &Corpus, model: &ModelSpec, network: Network, games: usize) -> Result<Fit> {
    let settings = &model.hyperparameters;
    let fit: Fit = match model.kind {
        ModelKind::Network => Predictor::Network(network.board_alone()).into(),
        ModelKind::Playout => {
            let played = PlayedGames {
                training: &|visit| corpus.visit_training_games(games.min(settings.games), visit),
                held_out: &corpus.held_out_games()?,
                pairings: &corpus.summaries,
            };
            playout::fit(network, &played, settings.rollouts, corpus.control)?
        }
        _ => Predictor::Network(network).into(),
    };
    Ok(Fit { held_out: Some(fit.predictor.clone()), ..fit })
}

fn fit_network(
    corpus: &Corpus,
    model: &ModelSpec,
    group: &[TurnBucket],
    games: usize,
    control: &Control,
) -> Result<Network> {
    let settings = corpus.options.hyperparameters(model);
    let games = games.min(settings.games);
    if corpus.lack_of_whole_games().is_none() {
        let source = |visit: &mut dyn FnMut(TrainingGame)| corpus.visit_training_games(games, visit);
        network::fit_games(&source, &corpus.summaries, &settings.network, control)
    } else {
        let rows = group.iter().flat_map(|bucket| first_games(&bucket.pool.train, games));
        let rows: Vec<Observation> =
            rows.filter(|row| !corpus.is_kept_from_networks(row.validation, row.group)).copied().collect();
        network::fit_rows(&rows, &corpus.summaries, &settings.network, control)
    }
}
