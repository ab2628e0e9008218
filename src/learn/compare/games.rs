//! Which games two runs have in common.

use super::difference::SharedRows;
use crate::data::store::Run;
use crate::learn::spec::experiment::Experiment;
use crate::learn::spec::options::SplitBy;

/// Runs go through their pairs of players in a cycle, so two that agree for this long always will.
const GAMES_TO_CHECK: u64 = 100_000;

/// Whether two experiments were tested on the same rows.
pub fn shared_rows(first: &Experiment, later: &Experiment) -> SharedRows {
    let is_tested_alike = |run: &Run| {
        let is_alike =
            |other: &Run| are_same_games(run, other) && Split::of(first, run) == Split::of(later, other);
        later.datasets.iter().any(is_alike)
    };
    if first.datasets.len() != later.datasets.len() || !first.datasets.iter().all(is_tested_alike) {
        return SharedRows::None;
    }
    match first.options.split {
        SplitBy::Game => SharedRows::ByGame,
        SplitBy::Position => SharedRows::ByPosition,
    }
}

/// What decides which of a run's rows are tested, and their groups.
#[derive(PartialEq)]
struct Split {
    by: SplitBy,
    group_seed: u64,
    /// `None` with folds, which test every row.
    seed_and_fraction: Option<(u64, f64)>,
}

impl Split {
    fn of(experiment: &Experiment, run: &Run) -> Self {
        let options = &experiment.options;
        let seed = options.split_seed.unwrap_or_else(|| run.seed());
        Self {
            by: options.split,
            group_seed: run.seed(),
            seed_and_fraction: options.folds.is_none().then_some((seed, options.test_fraction)),
        }
    }
}

fn are_same_games(one: &Run, other: &Run) -> bool {
    let games = one.game_range().end.min(GAMES_TO_CHECK);
    let start_of = |run: &Run| Run { games, shard: None, ..run.clone() };
    one.game_range() == other.game_range() && start_of(one).shared_games(&start_of(other)).eq(0..games)
}

/// How many of a run's games an experiment's stored models were trained on.
pub fn games_trained_on(experiment: &Experiment, run: &Run) -> usize {
    let options = &experiment.options;
    let count_in = |theirs: &Run| {
        // A split by position puts some part of nearly every game on the training side.
        let is_trained =
            |&game: &u64| options.split == SplitBy::Position || !options.is_test_game(theirs, game);
        run.shared_games(theirs).filter(is_trained).count()
    };
    experiment.datasets.iter().map(count_in).sum()
}
