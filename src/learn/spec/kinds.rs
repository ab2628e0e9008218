//! The kinds of model. All that the rest of the crate knows of a kind is its entry in [`KINDS`].

use std::fmt;
use std::str::FromStr;

use super::keys::ModelKey;
use crate::base::control::Control;
use crate::base::error::{Error, Result, find_named};
use crate::learn::fit::{self, Fit, Hyperparameters, TrainingMoments};
use crate::learn::stats::measure::ModelScoring;
use crate::learn::stats::observation::Observation;
use crate::play::model::predictor::Predictor;

/// A kind of model, in the order that reports list them. Files hold its name, not its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModelKind {
    Mean,
    Linear,
    Ridge,
    Logistic,
    Tree,
    Knn,
    Svm,
    Features,
    Win,
    Patterns,
    Network,
    NetworkPlayers,
    Playout,
    Lookahead,
    /// A user's own, of which only the predictions are given.
    Own,
    Floor,
}

/// One entry for each [`ModelKind`], in the same order.
const KINDS: &[Description] = &[
    Description {
        kind: ModelKind::Mean,
        name: "mean",
        keys: &[],
        summary: "The mean score of the training games, whatever the board",
        colour: "#777777",
        method: FitMethod::Baseline,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Linear,
        name: "linear",
        keys: &[],
        summary: "Least squares, with a weight for each colour of disc on each square",
        colour: "#56b4e9",
        method: FitMethod::Streamed(fit::least_squares::linear),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Ridge,
        name: "ridge",
        keys: &[ModelKey::Alpha],
        summary: "Least squares on the discs, with a penalty on large weights",
        colour: "#006edb",
        method: FitMethod::Streamed(fit::least_squares::ridge),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Logistic,
        name: "logistic",
        keys: &[ModelKey::C],
        summary: "Logistic regression on the discs",
        colour: "#f58ac0",
        method: FitMethod::ByTurn(fit::logistic::fit),
        scoring: ModelScoring::Classification,
        caps: RowCaps::training(50_000),
    },
    Description {
        kind: ModelKind::Tree,
        name: "tree",
        keys: &[ModelKey::Depth, ModelKey::Leaf, ModelKey::Task],
        summary: "A decision tree on the discs",
        colour: "#8a8a00",
        method: FitMethod::ByTurn(fit::tree::fit),
        scoring: ModelScoring::Classification,
        caps: RowCaps::training(100_000),
    },
    Description {
        kind: ModelKind::Knn,
        name: "knn",
        keys: &[ModelKey::Neighbours, ModelKey::Task],
        summary: "Nearest neighbours, among the training boards that differ in the fewest discs",
        colour: "#f0b000",
        method: FitMethod::ByTurn(fit::knn::fit),
        scoring: ModelScoring::Classification,
        // Each test row costs a search of all the training rows.
        caps: RowCaps { training: 20_000, test: 20_000, ..RowCaps::NONE },
    },
    Description {
        kind: ModelKind::Svm,
        name: "svm",
        keys: &[ModelKey::C, ModelKey::Task],
        summary: "A linear support vector machine on the discs",
        colour: "#800020",
        method: FitMethod::ByTurn(fit::svm::fit),
        scoring: ModelScoring::Classification,
        caps: RowCaps::training(20_000),
    },
    Description {
        kind: ModelKind::Features,
        name: "features",
        keys: &[],
        summary: "Least squares on 40 counts, such as each side's moves, corners and stable discs",
        colour: "#2ca02c",
        method: FitMethod::ByTurn(fit::features::fit),
        scoring: ModelScoring::Regression,
        caps: RowCaps::training(50_000),
    },
    Description {
        kind: ModelKind::Win,
        name: "win",
        keys: &[],
        summary: "The chance that Black wins, from the score that features predicts",
        colour: "#332288",
        method: FitMethod::ByTurn(fit::features::fit),
        scoring: ModelScoring::WinChance,
        caps: RowCaps::training(50_000),
    },
    Description {
        kind: ModelKind::Patterns,
        name: fit::patterns::NAME,
        keys: &[],
        summary: "A weight for each way to fill an edge, corner, row or diagonal, with the features",
        colour: "#f26a0c",
        method: FitMethod::ByPhase(fit::patterns::fit),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Network,
        name: "network",
        keys: &[ModelKey::Width, ModelKey::Epochs, ModelKey::Games],
        summary: "A small neural network over the patterns, trained on every turn at once",
        colour: "#009e9e",
        method: FitMethod::Network,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::NetworkPlayers,
        name: "network-players",
        keys: &[ModelKey::Width, ModelKey::Epochs, ModelKey::Games],
        summary: "The network, also told who is playing",
        colour: "#8a4fff",
        method: FitMethod::Network,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Playout,
        name: "playout",
        keys: &[ModelKey::Rollouts, ModelKey::Width, ModelKey::Epochs, ModelKey::Games],
        summary: "Learns how each player chooses, plays the position out, and blends that with network-players",
        colour: "#e0004d",
        method: FitMethod::Network,
        scoring: ModelScoring::Regression,
        // Each row costs many games.
        caps: RowCaps { measured: 300, test: 25_000, test_in_all: 150_000, ..RowCaps::NONE },
    },
    Description {
        kind: ModelKind::Lookahead,
        name: "lookahead",
        keys: &[],
        summary: "A blend of patterns and a search by expert, weighted to suit the training games",
        colour: "#8c510a",
        method: FitMethod::ByPhase(fit::lookahead::fit),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Own,
        name: "own",
        keys: &[],
        summary: "Your own model, from the predictions that you gave",
        colour: "#c71fa8",
        method: FitMethod::Own,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Floor,
        name: "floor",
        keys: &[],
        summary: "The error that chance leaves to any model, measured by replaying test positions",
        colour: "#111111",
        method: FitMethod::Rollouts,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
];

struct Description {
    kind: ModelKind,
    /// In `--models`, in tables, and in the name of its file.
    name: &'static str,
    /// Besides `name`, which every kind takes.
    keys: &'static [ModelKey],
    summary: &'static str,
    /// Of its line in charts.
    colour: &'static str,
    method: FitMethod,
    /// Unless it is given `task=regress`.
    scoring: ModelScoring,
    caps: RowCaps,
}

/// Fits one row or more.
pub type FitRows = fn(&[Observation], &Hyperparameters, &Control) -> Result<Fit>;

/// Fits the sums over one row or more. It is also given a sample of the rows, to choose a penalty.
pub type FitMoments = fn(&TrainingMoments, &[Observation], &Hyperparameters) -> Fit;

/// How a kind is fitted.
#[derive(Clone, Copy)]
pub enum FitMethod {
    /// The mean label of every training row.
    Baseline,
    /// From sums over every training row, however many there are.
    Streamed(FitMoments),
    /// From the pool's rows of one range of turns. The ranges are fitted in parallel.
    ByTurn(FitRows),
    /// From the pool's rows of one phase. Such a fit uses every thread and much memory, so the
    /// phases are fitted one after another.
    ByPhase(FitRows),
    /// From every turn of whole games, where the data has them. One fit serves every range of turns.
    Network,
    /// It was fitted elsewhere.
    Own,
    /// It is not fitted, but measured by playing test positions out.
    Rollouts,
}

/// The most rows that a kind is given at one turn.
#[derive(Clone, Copy)]
pub struct RowCaps {
    pub training: usize,
    /// Those of the training rows on which its error is measured.
    pub measured: usize,
    test: usize,
    /// Over all the turns.
    test_in_all: usize,
}

impl RowCaps {
    const NONE: Self =
        Self { training: usize::MAX, measured: usize::MAX, test: usize::MAX, test_in_all: usize::MAX };

    const fn training(training: usize) -> Self {
        Self { training, ..Self::NONE }
    }

    /// The test rows of each of this many ranges of turns.
    pub fn test(self, ranges: usize) -> usize {
        self.test.min(self.test_in_all / ranges)
    }
}

impl ModelKind {
    pub const ALL: [Self; KINDS.len()] = {
        let mut all = [Self::Mean; KINDS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = KINDS[index].kind;
            assert!(all[index] as usize == index, "KINDS must be in the order of ModelKind");
            index += 1;
        }
        all
    };

    /// The kinds that a user can ask for.
    pub fn nameable() -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|&kind| kind != Self::Own)
    }

    /// The kinds that are fitted when none is named. A search for every row would be most of a run.
    pub fn defaults() -> Vec<Self> {
        Self::nameable().filter(|&kind| kind != Self::Lookahead).collect()
    }

    fn description(self) -> &'static Description {
        &KINDS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.description().name
    }

    pub fn keys(self) -> &'static [ModelKey] {
        self.description().keys
    }

    /// One line that defines it, with no full stop.
    pub fn summary(self) -> &'static str {
        self.description().summary
    }

    /// The colour of its line in charts, as `#rrggbb`.
    pub fn colour(self) -> &'static str {
        self.description().colour
    }

    pub fn method(self) -> FitMethod {
        self.description().method
    }

    pub fn scoring(self) -> ModelScoring {
        self.description().scoring
    }

    pub fn caps(self) -> RowCaps {
        self.description().caps
    }

    /// One fit to all of some rows.
    pub fn fit(
        self,
        rows: &[Observation],
        hyperparameters: &Hyperparameters,
        control: &Control,
    ) -> Result<Fit> {
        if rows.is_empty() {
            return Err(fit::no_rows());
        }
        control.stop_if_cancelled()?;
        match self.method() {
            FitMethod::Baseline => {
                let total: f64 = rows.iter().map(|row| f64::from(row.label)).sum();
                Ok(Predictor::Constant(total / rows.len() as f64).into())
            }
            FitMethod::Streamed(fit) => {
                Ok(fit(&TrainingMoments::of(rows, control.simd()), rows, hyperparameters))
            }
            FitMethod::ByTurn(fit) | FitMethod::ByPhase(fit) => fit(rows, hyperparameters, control),
            FitMethod::Network => {
                Ok(Predictor::Network(fit::network::fit_rows(rows, &[], &hyperparameters.network, control)?)
                    .into())
            }
            FitMethod::Own | FitMethod::Rollouts => Err(not_fitted()),
        }
    }

    /// Whether it predicts, here or elsewhere, as all but the floor do.
    pub fn is_fitted(self) -> bool {
        !matches!(self.method(), FitMethod::Rollouts)
    }

    /// Whether it is told who is playing.
    pub fn knows_players(self) -> bool {
        matches!(self, Self::NetworkPlayers | Self::Playout)
    }

    /// Whether it competes to be best, as the baseline and the floor do not.
    pub fn is_contender(self) -> bool {
        !matches!(self, Self::Mean | Self::Floor)
    }
}

pub fn not_fitted() -> Error {
    Error::Invalid("the noise floor is measured, not fitted".into())
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for ModelKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("model", name.trim(), Self::nameable().map(|kind| (kind.name(), kind)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_kind_has_its_own_name_and_colour_and_a_row_in_the_manual() {
        assert_eq!(BTreeSet::from(ModelKind::ALL.map(ModelKind::name)).len(), KINDS.len());
        assert_eq!(BTreeSet::from(ModelKind::ALL.map(ModelKind::colour)).len(), KINDS.len());
        for kind in ModelKind::nameable() {
            assert!(include_str!("../../../docs/03-models.md").contains(&format!("| `{kind}` |")), "{kind}");
        }
    }
}
