//! What to fit, and how.

mod choices;

pub use self::choices::{Alpha, Target};
use super::keys::ModelKey;
use super::model::ModelSpec;
use super::turns::TurnRange;
use crate::base::error::{Error, Result, check_range, message};
use crate::base::files::Flags;
use crate::data::record::TurnSet;
use crate::data::split::{SplitBy, SplitRule};
use crate::data::store::Run;
use crate::learn::fit::Hyperparameters;
use crate::rules::othello::MAX_TURNS;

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
    pub split: SplitRule,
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
            split: SplitRule::default(),
            alpha: Alpha::default(),
            target: Target::LastScore,
            seed: 0,
        }
    }
}

impl TrainingOptions {
    /// Refuses a value that is out of its range, and options that do not go together.
    pub fn check(&self) -> Result<()> {
        self.split.check()?;
        let every = self.every;
        check_range("every", every, 1..=MAX_TURNS as u8)?;
        let problem = if let Some(range) =
            self.turns.iter().find(|range| range.sampled(every).next().is_none())
        {
            message!("with {} {every}, {} {range} has no sample", "every", "turns")
        } else if self.split.by == SplitBy::Position && self.turns.iter().any(|range| !range.is_single()) {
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
        self.turns.iter().flat_map(|range| range.sampled(self.every)).collect::<TurnSet>().stride()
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

    /// Whether a range has several samples of a game.
    pub fn spans_turns(&self, range: TurnRange) -> bool {
        range.sampled(self.every).count() > 1
    }

    /// All but a user's own.
    pub fn fitted_models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.models.iter().filter(|model| !model.is_own())
    }

    pub fn own_models(&self) -> impl Iterator<Item = &ModelSpec> {
        self.models.iter().filter(|model| model.is_own())
    }

    /// Each option's flag and value, but for the predictions. One that is not in use is left out.
    pub fn flags(&self) -> Flags {
        let mut flags = vec![
            ("--models", self.fitted_models().map(ModelSpec::text).collect::<Vec<_>>().join(",")),
            ("--every", self.every.to_string()),
            match self.split.folds {
                Some(folds) => ("--folds", folds.to_string()),
                None => ("--test-fraction", self.split.test_fraction.to_string()),
            },
            ("--split", self.split.by.to_string()),
            ("--alpha", self.alpha.to_string()),
            ("--target", self.target.name().into()),
            ("--seed", self.seed.to_string()),
        ];
        if !self.turns.is_empty() {
            flags.push(("--turns", TurnRange::list_text(&self.turns)));
        }
        flags.extend(self.split.seed.map(|seed| ("--split-seed", seed.to_string())));
        flags.extend(self.skip_opening.then(|| ("--skip-opening", "on".into())));
        flags
    }
}
