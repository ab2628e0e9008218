//! Scores the reports' stored models on one dataset.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::slice;

use rustc_hash::FxHashSet;

use super::difference::margin_of_mean;
use super::errors::{SampledTurns, TestError, training_games};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::split::SplitRule;
use crate::data::store::Dataset;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::TrainingOptions;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::clusters::{ErrorGroup, GROUPS};
use crate::learn::stats::forecast::forecasts_between;
use crate::learn::stats::observation::{Observation, subsample};
use crate::learn::stats::sums::Sums;
use crate::learn::train::census::TrainingGames;
use crate::learn::train::corpus::{Corpus, Pool, RowBlock};
use crate::learn::train::results::Results;
use crate::play::model::Model;

/// The most rows on which stored models are scored: at one turn, and at all together.
const ROWS_PER_TURN: usize = 200_000;
const ROWS_IN_ALL: usize = 3_000_000;

/// A report, and those of its models that have a file.
pub struct StoredModels<'a> {
    pub folder: &'a Path,
    pub experiment: &'a Experiment,
    pub training_games: TrainingGames,
    pub results: &'a Results,
    pub models: Vec<(ModelSpec, Model)>,
}

impl StoredModels<'_> {
    fn sampled_turns(&self) -> impl Iterator<Item = SampledTurns> {
        self.results.turns.iter().map(|turn| SampledTurns::new(turn.turns, self.experiment.options.every))
    }

    /// The games that a model was trained on, at each turn that it has a fit for.
    fn training_games_by_turn(&self, model: &ModelSpec) -> BTreeMap<u8, Option<u64>> {
        let mut games = BTreeMap::new();
        for (results, sampled) in self.results.turns.iter().zip(self.sampled_turns()) {
            if let Some(outcome) = results.outcome(model).filter(|outcome| outcome.train.rows > 0) {
                games.extend(sampled.turns().map(|turn| (turn, training_games(outcome, results))));
            }
        }
        games
    }
}

/// Scores each model at every turn and range of any report, if it was trained on all of it. So a fit
/// to a range can be set against fits to single turns. The reports must have one target.
pub fn on_dataset(
    reports: &[StoredModels],
    dataset: &Dataset,
    left_out: FxHashSet<u64>,
    seed: u64,
    control: &Control,
) -> Result<Vec<TestError>> {
    let wanted: BTreeSet<SampledTurns> = reports.iter().flat_map(StoredModels::sampled_turns).collect();
    let turns: BTreeSet<u8> = wanted.iter().flat_map(|sampled| sampled.turns()).collect();
    let options = TrainingOptions {
        every: 1,
        turns: turns.iter().copied().map(TurnRange::single).collect(),
        split: SplitRule { test_fraction: 1.0, ..SplitRule::default() },
        target: reports[0].experiment.options.target,
        seed,
        ..TrainingOptions::default()
    };
    let mut corpus = Corpus::open(slice::from_ref(dataset), &options, control)?;
    corpus.leave_out(left_out);
    let cap = ROWS_PER_TURN.min(ROWS_IN_ALL / corpus.turns.len());
    let add = |pool: &mut Pool, block: RowBlock| pool.add(block, cap, corpus.games);
    let pools = corpus.scan("Reading", add, Pool::merge)?;

    let models: usize = reports.iter().map(|report| report.models.len()).sum();
    control.start("Scoring", (models * pools.len()) as u64);
    let mut errors = Vec::new();
    for (report, stored) in reports.iter().enumerate() {
        for (spec, model) in &stored.models {
            let trained = stored.training_games_by_turn(spec);
            let mut by_turn = BTreeMap::new();
            for (pool, range) in pools.iter().zip(&corpus.turns) {
                if trained.contains_key(&range.last) {
                    let rows = subsample(&pool.test, cap.min(spec.kind.caps().test(pools.len())));
                    by_turn.insert(range.last, ErrorSums::of(model, range.last, &rows, &corpus)?);
                }
                control.advance(1);
            }
            for &turns in &wanted {
                let Some(ErrorSums { all, groups, unfinished_groups }) = ErrorSums::over(turns, &by_turn)
                else {
                    continue;
                };
                let Some(mut mae) = all.estimate() else { continue };
                if corpus.has_clusters(turns.range) {
                    mae.margin = margin_of_mean(&groups);
                }
                errors.push(TestError {
                    report,
                    model: spec.clone(),
                    turns,
                    rows: all.count,
                    games: all.count.min(corpus.games),
                    training_games: turns.turns().filter_map(|turn| trained[&turn]).min(),
                    is_cross_validated: false,
                    mae,
                    groups,
                    unfinished_groups,
                });
            }
        }
    }
    Ok(errors)
}

/// Of absolute errors.
struct ErrorSums {
    all: Sums,
    groups: Vec<ErrorGroup>,
    /// Of the rows whose game is not over.
    unfinished_groups: Vec<ErrorGroup>,
}

impl ErrorSums {
    fn empty() -> Self {
        let groups = vec![ErrorGroup::default(); GROUPS];
        Self { all: Sums::default(), unfinished_groups: groups.clone(), groups }
    }

    fn of(model: &Model, turn: u8, rows: &[Observation], corpus: &Corpus) -> Result<Self> {
        let predictor = model.predictor(model.nearest(turn));
        let mut sums = Self::empty();
        for (row, forecast) in
            rows.iter().zip(forecasts_between(predictor, rows, &corpus.summaries, corpus.control)?)
        {
            let error = forecast.error().abs();
            let group = usize::from(row.group) % GROUPS;
            sums.groups[group].merge(ErrorGroup { rows: 1, errors: error });
            if row.to_move.is_some() {
                sums.unfinished_groups[group].merge(ErrorGroup { rows: 1, errors: error });
            }
            sums.all.add(error);
        }
        Ok(sums)
    }

    /// `None` unless every turn has its sums.
    fn over(turns: SampledTurns, by_turn: &BTreeMap<u8, Self>) -> Option<Self> {
        let mut total = Self::empty();
        for turn in turns.turns() {
            let sums = by_turn.get(&turn)?;
            total.all.merge(&sums.all);
            for group in 0..GROUPS {
                total.groups[group].merge(sums.groups[group]);
                total.unfinished_groups[group].merge(sums.unfinished_groups[group]);
            }
        }
        Some(total)
    }
}
