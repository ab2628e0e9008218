//! Which games two runs have in common.

use super::difference::SharedRows;
use crate::data::split::SplitBy;
use crate::data::store::Run;
use crate::learn::spec::experiment::Experiment;

/// Runs go through their pairs of players in a cycle, so two that agree for this long always will.
const GAMES_TO_CHECK: u64 = 100_000;

/// Whether two experiments were tested on the same rows.
pub fn shared_rows(first: &Experiment, later: &Experiment) -> SharedRows {
    let is_tested_alike = |run: &Run| {
        let is_alike = |other: &Run| {
            are_same_games(run, other) && TestRows::of(first, run) == TestRows::of(later, other)
        };
        later.datasets.iter().any(is_alike)
    };
    if first.datasets.len() != later.datasets.len() || !first.datasets.iter().all(is_tested_alike) {
        return SharedRows::None;
    }
    match first.options.split.by {
        SplitBy::Game => SharedRows::ByGame,
        SplitBy::Position => SharedRows::ByPosition,
    }
}

/// What decides which of a run's rows are tested, and their groups.
#[derive(PartialEq)]
struct TestRows {
    by: SplitBy,
    group_seed: u64,
    is_by_moves: bool,
    /// `None` with folds, which test every row.
    seed_and_fraction: Option<(u64, f64)>,
}

impl TestRows {
    fn of(experiment: &Experiment, run: &Run) -> Self {
        let options = &experiment.options;
        let seed = options.split.seed.unwrap_or_else(|| run.seed());
        Self {
            by: options.split.by,
            group_seed: run.seed(),
            is_by_moves: run.is_split_by_moves(),
            seed_and_fraction: options.split.folds.is_none().then_some((seed, options.split.test_fraction)),
        }
    }
}

fn are_same_games(one: &Run, other: &Run) -> bool {
    let games = one.game_range().end.min(GAMES_TO_CHECK);
    let start_of = |run: &Run| Run { games, shard: None, ..run.clone() };
    one.game_range() == other.game_range() && start_of(one).shared_games(&start_of(other)).eq(0..games)
}
