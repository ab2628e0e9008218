//! What to fit, and how.

mod choices;

pub use self::choices::{Alpha, SplitBy, Target};
use super::keys::ModelKey;
use super::model::ModelSpec;
use super::turns::TurnRange;
use crate::base::error::{Error, Result, message};
use crate::base::files::Flags;
use crate::data::store::{DEFAULT_TEST_FRACTION, Run, is_test_game};
use crate::learn::fit::Hyperparameters;
use crate::rules::othello::MAX_TURNS;

const MOST_FOLDS: u8 = 20;

/// The most ranges of turns that get charts of their own in a page.
const MOST_FEATURED: usize = 12;

/// With the data, all that decides a report's figures.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainingOptions {
    /// As [`ModelSpec::ordered`] leaves them.
    pub models: Vec<ModelSpec>,
    /// Only the turns that are multiples of this are sampled.
    pub every: u8,
    /// The turns of each fit. With none, each sampled turn has its own.
    pub turns: Vec<TurnRange>,
    pub skip_opening: bool,
    /// With folds, that of one fold.
    pub test_fraction: f64,
    pub folds: Option<u8>,
    pub split: SplitBy,
    /// With `None`, the split follows each dataset's own seed.
    pub split_seed: Option<u64>,
    pub alpha: Alpha,
    pub target: Target,
    /// Of the subsamples, the networks and the rollouts.
    pub seed: u64,
}

impl Default for TrainingOptions {
    fn default() -> Self {
        Self {
            models: ModelSpec::defaults(),
            every: 10,
            turns: Vec::new(),
            skip_opening: false,
            test_fraction: DEFAULT_TEST_FRACTION,
            folds: None,
            split: SplitBy::Game,
            split_seed: None,
            alpha: Alpha::default(),
            target: Target::LastScore,
            seed: 0,
        }
    }
}

impl TrainingOptions {
    /// Refuses a value that is out of its range, and options that do not go together.
    pub fn check(&self) -> Result<()> {
        let every = self.every;
        let problem = if !(1..=MAX_TURNS).contains(&usize::from(every)) {
            message!("{} must be from 1 to {MAX_TURNS}", "every")
        } else if self.folds.is_some_and(|folds| !(2..=MOST_FOLDS).contains(&folds)) {
            message!("{} must be from 2 to {MOST_FOLDS}", "folds")
        } else if !(self.test_fraction > 0.0 && self.test_fraction < 1.0) {
            message!("{} must be above 0 and below 1", "test_fraction")
        } else if let Some(range) = self.turns.iter().find(|range| range.sampled(every).next().is_none()) {
            message!("with {} {every}, {} {range} has no sample", "every", "turns")
        } else if self.split == SplitBy::Position && self.turns.iter().any(|range| !range.is_single()) {
            message!(
                "{} position would put a test row's own game in training at the next turn, so {} \
             can have no ranges with it",
                "split",
                "turns"
            )
        } else {
            return if let Alpha::Fixed(alpha) = self.alpha { Alpha::fixed(alpha).map(drop) } else { Ok(()) };
        };
        Err(Error::Invalid(problem))
    }

    /// The `every` that needs no flag, for datasets that hold a sample every `stored` turns.
    pub fn default_every(turns: &[TurnRange], stored: u8) -> u8 {
        if turns.is_empty() { stored } else { 1 }
    }

    pub(crate) fn hyperparameters(&self, model: &ModelSpec) -> Hyperparameters {
        let mut settings = model.hyperparameters;
        if !model.sets(ModelKey::Alpha) {
            settings.alpha = self.alpha.value();
        }
        settings.network.seed = self.seed;
        settings
    }

    /// The greatest number that divides every sampled turn.
    pub fn stride(&self) -> u8 {
        if self.turns.is_empty() {
            return self.every;
        }
        let sampled = || self.turns.iter().flat_map(|range| range.sampled(self.every));
        let divides_all = |&stride: &u8| sampled().all(|turn| turn.is_multiple_of(stride));
        (1..=MAX_TURNS as u8).rfind(divides_all).unwrap_or(1)
    }

    /// The earliest turn of a run's games that is used.
    pub fn first_turn(&self, run: &Run) -> u8 {
        if self.skip_opening { run.opening_turns() } else { 0 }
    }

    /// The turns of each fit to these runs.
    pub fn turns(&self, runs: &[&Run]) -> Result<Vec<TurnRange>> {
        let empties = match self.target {
            Target::LastScore => Some(MAX_TURNS as u8),
            Target::ExactScore => runs.iter().map(|run| run.exact_empties()).min().flatten(),
        };
        let empties = empties
            .ok_or_else(|| Error::Invalid(message!("{} exact_score needs {}", "target", "exact_empties")))?;
        let first_labelled = (MAX_TURNS as u8).saturating_sub(empties);
        let first_used = runs.iter().map(|run| self.first_turn(run)).min().unwrap_or(0);
        let lacks_labels = |range: &TurnRange| range.sampled(self.every).any(|turn| turn < first_labelled);
        let is_skipped = |range: &TurnRange| range.sampled(self.every).all(|turn| turn < first_used);

        let every = self.every;
        let mut ranges = self.turns.clone();
        if ranges.is_empty() {
            ranges.extend((every..=MAX_TURNS as u8).step_by(every.into()).map(TurnRange::single));
            ranges.retain(|range| !lacks_labels(range) && !is_skipped(range));
        }
        let problem = if ranges.is_empty() && first_used > first_labelled {
            message!("with {} {every}, {} leaves no sample", "every", "skip_opening")
        } else if ranges.is_empty() {
            message!("with {} {every}, no sample has {empties} empty squares or fewer", "every")
        } else if let Some(range) = ranges.iter().find(|range| lacks_labels(range)) {
            message!(
                "{} {range} starts too early: there is an exact_score from turn {first_labelled}",
                "turns"
            )
        } else if let Some(range) = ranges.iter().find(|range| is_skipped(range)) {
            message!(
                "{} leaves nothing of {} {range}: it starts at turn {first_used}",
                "skip_opening",
                "turns"
            )
        } else {
            return Ok(ranges);
        };
        Err(Error::Invalid(problem))
    }

    /// Whether some turns get charts of their own in the page, and a learning curve.
    pub fn is_featured(&self, range: TurnRange) -> bool {
        match self.turns.iter().rev().position(|listed| *listed == range) {
            Some(from_end) => from_end.is_multiple_of(self.turns.len().div_ceil(MOST_FEATURED)),
            None => self.every >= 5 || range.last >= 10 && range.last % 10 < self.every,
        }
    }

    /// Whether the rows of these turns come in clusters, and so are not independent.
    pub fn has_clusters(&self, range: TurnRange) -> bool {
        self.split == SplitBy::Position || range.sampled(self.every).count() > 1
    }

    /// Whether a game is held out from the saved models, which are those of the first fold.
    pub fn is_test_game(&self, run: &Run, game: u64) -> bool {
        self.is_held_out(run, game, 0)
    }

    /// `key` is a game's number, or a position's hash.
    #[inline]
    pub(crate) fn is_held_out(&self, run: &Run, key: u64, fold: u8) -> bool {
        let seed = self.split_seed.unwrap_or_else(|| run.seed());
        let Some(folds) = self.folds else { return is_test_game(seed, key, self.test_fraction) };
        let is_before = |fold: u8| is_test_game(seed, key, f64::from(fold) / f64::from(folds));
        is_before(fold + 1) && !is_before(fold)
    }

    /// All but those that a user brought.
    pub fn fitted_models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.models.iter().filter(|model| !model.is_brought())
    }

    pub fn brought_models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.models.iter().filter(|model| model.is_brought())
    }

    /// Each option's flag and value, but for the predictions. One that is not in use is left out.
    pub fn flags(&self) -> Flags {
        let mut flags = vec![
            ("--models", self.fitted_models().map(ModelSpec::text).collect::<Vec<_>>().join(",")),
            ("--every", self.every.to_string()),
            match self.folds {
                Some(folds) => ("--folds", folds.to_string()),
                None => ("--test-fraction", self.test_fraction.to_string()),
            },
            ("--split", self.split.to_string()),
            ("--alpha", self.alpha.to_string()),
            ("--target", self.target.name().into()),
            ("--seed", self.seed.to_string()),
        ];
        if !self.turns.is_empty() {
            flags.push(("--turns", TurnRange::list_text(&self.turns)));
        }
        flags.extend(self.split_seed.map(|seed| ("--split-seed", seed.to_string())));
        flags.extend(self.skip_opening.then(|| ("--skip-opening", "on".into())));
        flags
    }
}
