//! Which games two runs have in common, and whether their errors can be set against each other.

use super::difference::SharedRows;
use crate::data::generate::Settings;
use crate::data::split::SplitBy;
use crate::data::store::Run;
use crate::learn::spec::experiment::Experiment;
use crate::play::player::Player;

/// Runs go through their pairs of players in a cycle, so two that agree for this long always will.
const GAMES_TO_CHECK: u64 = 100_000;

/// Why a report gets no verdict against another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    OtherPlayers,
    OtherSplit,
    NoSharedTurn,
    FinishedBoards,
    TooFewGames,
}

/// How the errors of two reports stand to each other.
#[derive(Clone, Copy)]
pub struct Relation {
    pub shared: SharedRows,
    pub obstacle: Option<Obstacle>,
}

impl Relation {
    /// Of reports that were both scored again on the same games.
    pub const SAME_GAMES: Self = Self { shared: SharedRows::ByGame, obstacle: None };

    /// Of the errors that two reports measured on their own test games.
    pub fn of_own_tests(first: &Experiment, later: &Experiment) -> Self {
        let obstacle = if !are_alike(&first.datasets, &later.datasets) {
            Some(Obstacle::OtherPlayers)
        } else {
            (first.options.split.by != later.options.split.by).then_some(Obstacle::OtherSplit)
        };
        Self { shared: shared_rows(first, later), obstacle }
    }
}

/// Whether each kind of game has about the same share of both.
fn are_alike(first: &[Run], later: &[Run]) -> bool {
    const SHARE_TOLERANCE: f64 = 0.01;
    let share = |runs: &[Run], kind: &Run| {
        let games = |run: &Run| run.game_count() as f64;
        let of_kind: f64 = runs.iter().filter(|run| are_drawn_alike(run, kind)).map(games).sum();
        of_kind / runs.iter().map(games).sum::<f64>()
    };
    first.iter().chain(later).all(|kind| (share(first, kind) - share(later, kind)).abs() <= SHARE_TOLERANCE)
}

/// Whether two runs have the same games, or draw them from the same players and openings.
fn are_drawn_alike(one: &Run, other: &Run) -> bool {
    let Some((ours, theirs)) = one.settings().zip(other.settings()) else { return one.is_related_to(other) };
    let sorted = |players: &[Player]| {
        let mut identities: Vec<String> = players.iter().map(Player::identity).collect();
        identities.sort();
        identities
    };
    let draws =
        |settings: &Settings| (sorted(&settings.black), sorted(&settings.white), settings.opening_moves);
    draws(ours) == draws(theirs) && ours.openings == theirs.openings
}

/// Whether two experiments were tested on the same rows.
fn shared_rows(first: &Experiment, later: &Experiment) -> SharedRows {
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
