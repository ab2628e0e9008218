//! Differences in MAE between training runs.

use std::slice;

use rayon::prelude::*;

use super::corpus::{Corpus, Pool};
use super::measure::Sums;
use super::options::{Experiment, Kind, Options, SplitBy, Target};
use super::results::{Estimate, Results};
use super::row::{Row, subsample};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::simd::Simd;
use crate::data::dataset::{Dataset, Run, is_test_game};
use crate::play::eval::Model;

/// The most rows of a turn on which stored models are scored: at one turn, and at all together.
const ROWS_PER_TURN: usize = 200_000;
const ROWS_IN_ALL: usize = 3_000_000;

/// One report's model at one turn.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub model: Kind,
    pub turn: u8,
    /// An index among the reports.
    pub report: usize,
    pub rows: u64,
    pub mae: Estimate,
    /// The first report that has this model and turn, and this MAE minus that one's.
    pub difference: Option<(usize, Estimate)>,
}

/// Compares the test errors that the reports measured, taking them to be independent.
pub fn as_reported(reports: &[&Results]) -> Vec<Line> {
    let mut lines = Vec::new();
    for (report, results) in reports.iter().enumerate() {
        for turn in &results.turns {
            lines.extend(turn.outcomes.iter().filter_map(|outcome| {
                let (model, rows) = (outcome.model, outcome.test.rows);
                Some(Line { model, turn: turn.turn, report, rows, mae: outcome.test.mae?, difference: None })
            }));
        }
    }
    lines.sort_by_key(|line| (line.model, line.turn));
    for group in lines.chunk_by_mut(|a, b| (a.model, a.turn) == (b.model, b.turn)) {
        let first = group[0];
        for line in &mut group[1..] {
            let margin = line.mae.margin.zip(first.mae.margin).map(|(ours, theirs)| ours.hypot(theirs));
            line.difference =
                Some((first.report, Estimate { value: line.mae.value - first.mae.value, margin }));
        }
    }
    lines
}

/// Scores each report's models on the same rows, at the turns that they were trained on. The
/// differences are taken row by row, which removes most of their noise.
pub fn on_dataset(
    reports: &[Vec<(Kind, Model)>],
    dataset: &Dataset,
    (target, seed): (Target, u64),
    simd: Simd,
    control: &Control,
) -> Result<Vec<Line>> {
    let turns = || reports.iter().flatten().flat_map(|(_, model)| model.turns());
    let every = (1..=60).rev().find(|&every| turns().all(|turn| turn.is_multiple_of(every))).unwrap_or(1);
    let options = Options { every, test_fraction: 1.0, target, seed, ..Options::default() };
    let corpus = Corpus::open(slice::from_ref(dataset), &options, simd, control)?;
    let (cap, games) = (ROWS_PER_TURN.min(ROWS_IN_ALL / corpus.turns.len()), corpus.games);
    let pools = corpus.scan(
        "Reading",
        |pool: &mut Pool, _, rows, test| pool.add(rows, test, cap, games),
        Pool::merge,
    )?;

    control.start("Scoring", (Kind::ALL.len() * pools.len()) as u64);
    let mut lines = Vec::new();
    for kind in Kind::ALL {
        for (pool, &turn) in pools.iter().zip(&corpus.turns) {
            let rows = subsample(&pool.test, cap.min(kind.test_cap()));
            let mut first: Option<(usize, Vec<f64>)> = None;
            for (report, models) in reports.iter().enumerate() {
                let model = models
                    .iter()
                    .find(|(of, model)| *of == kind && model.turns().any(|trained| trained == turn));
                let errors = model.map(|(_, model)| errors(model, turn, &rows, simd)).unwrap_or_default();
                let Some(mae) = errors.iter().copied().collect::<Sums>().estimate() else { continue };
                let paired = |(first, theirs): &(usize, Vec<f64>)| {
                    Some((
                        *first,
                        errors
                            .iter()
                            .zip(theirs)
                            .map(|(ours, theirs)| ours - theirs)
                            .collect::<Sums>()
                            .estimate()?,
                    ))
                };
                lines.push(Line {
                    model: kind,
                    turn,
                    report,
                    rows: rows.len() as u64,
                    mae,
                    difference: first.as_ref().and_then(paired),
                });
                first.get_or_insert((report, errors));
            }
            control.advance(1);
        }
    }
    Ok(lines)
}

fn errors(model: &Model, turn: u8, rows: &[Row], simd: Simd) -> Vec<f64> {
    let (_, predictor) = model.nearest(turn);
    rows.par_iter()
        .map(|row| (predictor.predict(&row.board(), simd) - f64::from(row.last_score)).abs())
        .collect()
}

/// How many of a run's games an experiment trained on.
pub fn games_trained_on(experiment: &Experiment, run: &Run) -> usize {
    let options = &experiment.options;
    // A split by position puts some part of nearly every game on the training side.
    let trained = |&game: &u64| {
        options.split == SplitBy::Position || !is_test_game(run.seed(), game, options.test_fraction)
    };
    experiment.datasets.iter().map(|theirs| run.shared_games(theirs).filter(trained).count()).sum()
}
