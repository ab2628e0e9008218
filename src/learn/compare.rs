//! Differences in mean absolute error (MAE) between training runs.

use std::slice;

use super::corpus::{Corpus, Pool};
use super::fit::Forecast;
use super::measure::{Sums, forecasts};
use super::observation::{Observation, subsample};
use super::options::{Experiment, SplitBy, Target, TrainingOptions};
use super::results::{Estimate, Results};
use super::spec::ModelSpec;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::dataset::{Dataset, Run};
use crate::play::eval::Model;
use crate::rules::othello::MAX_TURNS;

/// The most rows on which stored models are scored: at one turn, and at all together.
const ROWS_PER_TURN: usize = 200_000;
const ROWS_IN_ALL: usize = 3_000_000;

/// One report's model at one turn.
#[derive(Clone, Debug)]
pub struct ComparedError {
    pub model: ModelSpec,
    pub turn: u8,
    /// An index among the reports.
    pub report: usize,
    pub rows: u64,
    pub mae: Estimate,
    /// The first report that has this model and turn, and this MAE minus that one's.
    pub difference: Option<(usize, Estimate)>,
}

/// Compares the test errors that the reports measured, taking them to be independent.
pub fn as_reported(reports: &[&Results]) -> Vec<ComparedError> {
    let mut lines = Vec::new();
    for (report, results) in reports.iter().enumerate() {
        for turn in &results.turns {
            for outcome in &turn.outcomes {
                let Some(mae) = outcome.test.mae else { continue };
                let rows = outcome.test.rows;
                lines.push(ComparedError {
                    model: outcome.model.clone(),
                    turn: turn.turns.last,
                    report,
                    rows,
                    mae,
                    difference: None,
                });
            }
        }
    }
    lines.sort_by_key(|line| (line.model.kind, line.model.name().to_owned(), line.turn));
    for group in lines.chunk_by_mut(|a, b| a.model.name() == b.model.name() && a.turn == b.turn) {
        let first = group[0].clone();
        for line in &mut group[1..] {
            let value = line.mae.value - first.mae.value;
            let margin = line.mae.margin.zip(first.mae.margin).map(|(ours, theirs)| ours.hypot(theirs));
            line.difference = Some((first.report, Estimate { value, margin }));
        }
    }
    lines
}

/// Scores each report's models on the same rows, at the turns that they were trained on. The
/// differences are taken row by row, which removes most of their noise.
pub fn paired_on_dataset(
    reports: &[Vec<(ModelSpec, Model)>],
    dataset: &Dataset,
    target: Target,
    seed: u64,
    control: &Control,
) -> Result<Vec<ComparedError>> {
    let every = longest_stride(reports);
    let options = TrainingOptions { every, test_fraction: 1.0, target, seed, ..TrainingOptions::default() };
    let corpus = Corpus::open(slice::from_ref(dataset), &options, control)?;
    let cap = ROWS_PER_TURN.min(ROWS_IN_ALL / corpus.turns.len());
    let pools =
        corpus.scan("Reading", |pool: &mut Pool, block| pool.add(block, cap, corpus.games), Pool::merge)?;

    let mut specs: Vec<&ModelSpec> = reports.iter().flatten().map(|(spec, _)| spec).collect();
    specs.sort_by_key(|spec| (spec.kind, spec.name()));
    specs.dedup_by_key(|spec| spec.name());
    control.start("Scoring", (specs.len() * pools.len()) as u64);
    let mut lines = Vec::new();
    for spec in specs {
        for (pool, turns) in pools.iter().zip(&corpus.turns) {
            let rows = subsample(&pool.test, cap.min(spec.kind.caps().test));
            lines.extend(paired_on_rows(reports, spec, turns.last, &rows, control)?);
            control.advance(1);
        }
    }
    Ok(lines)
}

/// The greatest `every` whose samples include each turn that a model was trained on.
fn longest_stride(reports: &[Vec<(ModelSpec, Model)>]) -> u8 {
    let turns: Vec<u8> = reports.iter().flatten().flat_map(|(_, model)| model.turns()).collect();
    let divides_all = |&every: &u8| turns.iter().all(|turn| turn.is_multiple_of(every));
    (1..=MAX_TURNS as u8).rev().find(divides_all).unwrap_or(1)
}

/// One line for each report that has this model at this turn.
fn paired_on_rows(
    reports: &[Vec<(ModelSpec, Model)>],
    spec: &ModelSpec,
    turn: u8,
    rows: &[Observation],
    control: &Control,
) -> Result<Vec<ComparedError>> {
    let mut lines: Vec<ComparedError> = Vec::new();
    let mut first_errors = Vec::new();
    for (report, models) in reports.iter().enumerate() {
        let Some((_, model)) = models.iter().find(|(stored, _)| stored.name() == spec.name()) else {
            continue;
        };
        let nearest = model.nearest(turn);
        if nearest.turn != turn {
            continue;
        }
        let forecasts = forecasts(model.predictor(nearest), rows, control)?;
        let errors: Vec<f64> = forecasts.iter().map(Forecast::error).map(f64::abs).collect();
        let Some(mae) = errors.iter().copied().collect::<Sums>().estimate() else { continue };

        let mut line = ComparedError {
            model: spec.clone(),
            turn,
            report,
            rows: rows.len() as u64,
            mae,
            difference: None,
        };
        if let Some(first) = lines.first() {
            let differences: Sums =
                errors.iter().zip(&first_errors).map(|(ours, theirs)| ours - theirs).collect();
            line.difference = differences.estimate().map(|difference| (first.report, difference));
        } else {
            first_errors = errors;
        }
        lines.push(line);
    }
    Ok(lines)
}

/// How many of a run's games an experiment trained on.
pub fn games_trained_on(experiment: &Experiment, run: &Run) -> usize {
    let options = &experiment.options;
    // A split by position puts some part of nearly every game on the training side.
    let trained = |&game: &u64| options.split == SplitBy::Position || !options.is_test_game(run, game);
    experiment.datasets.iter().map(|theirs| run.shared_games(theirs).filter(trained).count()).sum()
}
