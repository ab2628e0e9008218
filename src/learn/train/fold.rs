//! Every model, trained and tested on one split.

use rayon::prelude::*;

use super::assess::{Scored, assess};
use super::census::{Census, TrainingGames};
use super::corpus::Corpus;
use super::curves;
use super::effects::{PROBED_ROWS, square_effects};
use super::models::{TrainedModel, train_model};
use super::networks::Networks;
use super::passes::{self, Measured, TurnBucket};
use super::predictions::PredictionTable;
use super::results::{ModelOutcome, Results, TurnResults};
use crate::base::error::Result;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::observation::{Observation, subsample};
use crate::learn::stats::sums::Sums;
use crate::play::model::Model;

pub struct FittedModels {
    pub results: Results,
    pub models: Vec<Model>,
    pub training_games: TrainingGames,
}

pub struct Fold {
    turns: Vec<TurnScores>,
    models: Vec<Model>,
}

/// Every model at one range of turns.
struct TurnScores {
    turns: TurnRange,
    baseline: Scored,
    /// For each test row, 1 if a training row has its position.
    repeats: Sums,
    scores: Vec<Scored>,
    /// A few test rows, to show what the best model has learned.
    probes: Vec<Observation>,
}

impl Fold {
    pub fn train(corpus: &Corpus, own: &[PredictionTable], curve: bool) -> Result<Self> {
        let buckets = passes::fit_streamed(corpus, passes::gather(corpus)?)?;
        let measured = passes::measure(corpus, &buckets)?;
        Self::after_passes(corpus, own, buckets, measured, curve)
    }

    pub fn after_passes(
        corpus: &Corpus,
        own: &[PredictionTable],
        mut buckets: Vec<TurnBucket>,
        measured: Vec<Measured>,
        curve: bool,
    ) -> Result<Self> {
        for (bucket, measured) in buckets.iter_mut().zip(measured) {
            bucket.record(measured);
        }
        let networks = Networks::fit(corpus, &buckets)?;
        let wanted = &corpus.options.models;
        corpus.control.start("Fitting", (wanted.len() * buckets.len()) as u64);
        let train = |model: &ModelSpec| train_model(corpus, model, &buckets, &networks, own);
        let mut trained: Vec<TrainedModel> = wanted.par_iter().map(train).collect::<Result<_>>()?;
        if curve {
            curves::add(corpus, &buckets, &mut trained)?;
        }

        let mut turns: Vec<TurnScores> =
            buckets.iter().map(|bucket| TurnScores::new(corpus, bucket)).collect::<Result<_>>()?;
        let mut models = Vec::new();
        for TrainedModel { scores, model } in trained {
            models.extend(model);
            for (turn, scored) in turns.iter_mut().zip(scores) {
                turn.scores.push(scored);
            }
        }
        Ok(Self { turns, models })
    }

    pub fn add(&mut self, other: &Self) {
        for (ours, theirs) in self.turns.iter_mut().zip(&other.turns) {
            ours.baseline.add_fold(&theirs.baseline);
            ours.repeats.merge(&theirs.repeats);
            for (ours, theirs) in ours.scores.iter_mut().zip(&theirs.scores) {
                ours.add_fold(theirs);
            }
        }
    }

    pub fn finish(self, corpus: Corpus, census: Census) -> Result<FittedModels> {
        let Self { turns, models } = self;
        let turns = turns.into_par_iter().map(|turn| turn.finish(&corpus, &models)).collect::<Result<_>>()?;
        let distinct_games = census.distinct.map(|distinct| distinct.count(corpus.games));
        let results = Results { games: corpus.games, pairings: corpus.summaries, turns, distinct_games };
        Ok(FittedModels { results, models, training_games: census.training })
    }
}

impl TurnScores {
    /// With no model yet but the baseline.
    fn new(corpus: &Corpus, bucket: &TurnBucket) -> Result<Self> {
        let mean = ModelSpec::from(ModelKind::Mean);
        let baseline = match bucket.streamed(&mean) {
            Some(streamed) if !bucket.pool.train.is_empty() => {
                assess(corpus, &mean, &streamed.fit, bucket)?.scored
            }
            _ => ModelOutcome::empty(&mean, None).into(),
        };
        Ok(Self {
            turns: bucket.turns,
            baseline,
            repeats: bucket.pool.test.iter().map(|row| f64::from(!row.unseen)).collect(),
            scores: Vec::new(),
            probes: subsample(&bucket.pool.test, PROBED_ROWS).into_owned(),
        })
    }

    fn finish(self, corpus: &Corpus, models: &[Model]) -> Result<TurnResults> {
        let has_clusters = corpus.has_clusters(self.turns);
        let folds = corpus.options.split.folds;
        let mut results = TurnResults {
            turns: self.turns,
            baseline: self.baseline.finish(has_clusters, folds),
            repeats: self.repeats.mean(),
            outcomes: self.scores.into_iter().map(|scored| scored.finish(has_clusters, folds)).collect(),
        };
        if results.is_over() || !corpus.options.is_featured(self.turns) {
            return Ok(results);
        }

        let fitted = results.contenders().filter_map(|(outcome, mae)| {
            let model = models.iter().find(|model| model.name() == outcome.model.name())?;
            Some((model, mae.value))
        });
        let Some((best, _)) = fitted.min_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(results) };
        let Some(turn) = self.turns.sampled(corpus.options.every).next() else { return Ok(results) };
        let effects = square_effects(
            best.predictor(best.nearest(turn)),
            &self.probes,
            &corpus.summaries,
            corpus.control,
        )?;
        if let Some(outcome) = results.outcomes.iter_mut().find(|outcome| outcome.model.name() == best.name())
        {
            outcome.detail.square_effects = effects;
        }
        Ok(results)
    }
}
