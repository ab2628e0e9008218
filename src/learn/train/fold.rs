//! Every model, trained and tested on one split.

use std::mem;

use rayon::prelude::*;

use super::assess::assess;
use super::census::{Census, TrainingGames};
use super::corpus::Corpus;
use super::curves;
use super::effects::{PROBED_ROWS, square_effects};
use super::models::{TrainedModel, train_model};
use super::networks::Networks;
use super::passes::{self, Measured, TurnBucket};
use super::predictions::PredictionTable;
use super::results::{ModelOutcome, Results, TurnResults};
use super::scored::Scored;
use super::test_table::{Answers, TestBlock, TestTable};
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
    pub test_table: TestTable,
}

pub struct Fold {
    turns: Vec<TurnScores>,
    /// One for each range of turns.
    test_rows: Vec<TestBlock>,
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
            buckets.par_iter().map(|bucket| TurnScores::new(corpus, bucket)).collect::<Result<_>>()?;
        let mut models = Vec::new();
        for TrainedModel { scores, model } in trained {
            models.extend(model);
            for (turn, scored) in turns.iter_mut().zip(scores) {
                turn.scores.push(scored);
            }
        }
        let block = |(turn, bucket): (&mut TurnScores, TurnBucket)| {
            TestBlock::new(
                bucket.pool.test,
                corpus.fold,
                turn.columns().map(|scored| mem::take(&mut scored.predictions)).collect(),
            )
        };
        let test_rows = turns.par_iter_mut().zip(buckets).map(block).collect();
        Ok(Self { turns, test_rows, models })
    }

    pub fn add(&mut self, other: Self) {
        for (ours, theirs) in self.test_rows.iter_mut().zip(other.test_rows) {
            ours.append(theirs);
        }
        for (ours, theirs) in self.turns.iter_mut().zip(&other.turns) {
            ours.baseline.add_fold(&theirs.baseline);
            ours.repeats.merge(&theirs.repeats);
            for (ours, theirs) in ours.scores.iter_mut().zip(&theirs.scores) {
                ours.add_fold(theirs);
            }
        }
    }

    pub fn finish(self, corpus: Corpus, census: Census) -> Result<FittedModels> {
        let Self { mut turns, test_rows, models } = self;
        let columns = turns[0].columns().map(|scored| scored.outcome.model.clone()).collect();
        let test_table = TestTable::new(&corpus, columns, test_rows);
        let finish = |(index, turn): (usize, TurnScores)| {
            let mut results = turn.finish(&corpus, &models)?;
            if let Some((best, _)) = results.best() {
                results.answers =
                    test_table.answers(index, best.model.name(), corpus.has_clusters(results.turns))?;
            }
            Ok(results)
        };
        let turns = turns.into_par_iter().enumerate().map(finish).collect::<Result<_>>()?;
        let distinct_games = census.distinct.map(|distinct| distinct.count(corpus.games));
        let results = Results { games: corpus.games, pairings: corpus.summaries, turns, distinct_games };
        Ok(FittedModels { results, models, training_games: census.training, test_table })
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

    /// Those that have a column in the table of test rows.
    fn columns(&mut self) -> impl Iterator<Item = &mut Scored> {
        let has_mean = self.scores.iter().any(|scored| scored.outcome.model.kind == ModelKind::Mean);
        let predicting = self.scores.iter_mut().filter(|scored| scored.outcome.model.kind.is_fitted());
        (!has_mean).then_some(&mut self.baseline).into_iter().chain(predicting)
    }

    fn finish(self, corpus: &Corpus, models: &[Model]) -> Result<TurnResults> {
        let has_clusters = corpus.has_clusters(self.turns);
        let folds = corpus.options.split.folds;
        let mut results = TurnResults {
            turns: self.turns,
            baseline: self.baseline.finish(has_clusters, folds),
            repeats: self.repeats.mean(),
            outcomes: self.scores.into_iter().map(|scored| scored.finish(has_clusters, folds)).collect(),
            answers: Answers::default(),
        };
        if results.is_over() || !corpus.options.is_featured(self.turns) {
            return Ok(results);
        }

        let fitted = results.contenders().filter_map(|(outcome, mae)| {
            let model = models.iter().find(|model| model.name() == outcome.model.name())?;
            // Playouts would have to be played again for every square.
            model.playout().is_none().then_some((model, mae.value))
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
