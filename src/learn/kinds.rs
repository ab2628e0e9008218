//! The kinds of model. All that the rest of the crate knows of a kind is its entry in [`KINDS`].

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::fit::{self, Fit, Hyperparameters, TrainingMoments};
use super::observation::Observation;
use crate::base::control::Control;
use crate::base::error::{Error, Result, find_named};

/// A kind of model, in the order that reports list them. Files hold its name, not its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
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
    Floor,
}

/// One entry for each [`ModelKind`], in the same order.
const KINDS: &[Description] = &[
    Description {
        kind: ModelKind::Mean,
        name: "mean",
        summary: "The mean score of the training games, whatever the board",
        by_default: true,
        colour: "#777777",
        dashed: true,
        method: FitMethod::Baseline,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Linear,
        name: "linear",
        summary: "Least squares, with a weight for each colour of disc on each square",
        by_default: true,
        colour: "#56b4e9",
        dashed: false,
        method: FitMethod::Streamed(fit::least_squares::linear),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Ridge,
        name: "ridge",
        summary: "Least squares on the discs, with a penalty on large weights",
        by_default: true,
        colour: "#0072b2",
        // A solid line would hide that of `linear`.
        dashed: true,
        method: FitMethod::Streamed(fit::least_squares::ridge),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Logistic,
        name: "logistic",
        summary: "Logistic regression on the discs, with each final score a class",
        by_default: true,
        colour: "#cc79a7",
        dashed: false,
        method: FitMethod::ByTurn(fit::logistic::fit),
        scoring: ModelScoring::Classification,
        caps: RowCaps::training(50_000),
    },
    Description {
        kind: ModelKind::Tree,
        name: "tree",
        summary: "A fully grown decision tree on the discs, with each final score a class",
        by_default: true,
        colour: "#999933",
        dashed: false,
        method: FitMethod::ByTurn(fit::tree::fit),
        scoring: ModelScoring::Classification,
        caps: RowCaps::training(100_000),
    },
    Description {
        kind: ModelKind::Knn,
        name: "knn",
        summary: "The commonest final score among the five most similar training boards",
        by_default: true,
        colour: "#e69f00",
        dashed: false,
        method: FitMethod::ByTurn(fit::knn::fit),
        scoring: ModelScoring::Classification,
        // Each test row costs a search of all the training rows.
        caps: RowCaps { training: 20_000, test: 20_000 },
    },
    Description {
        kind: ModelKind::Svm,
        name: "svm",
        summary: "A linear support vector machine on the discs, with each final score a class",
        by_default: true,
        colour: "#882255",
        dashed: false,
        method: FitMethod::ByTurn(fit::svm::fit),
        scoring: ModelScoring::Classification,
        caps: RowCaps::training(20_000),
    },
    Description {
        kind: ModelKind::Features,
        name: "features",
        summary: "Least squares on 40 counts, such as each side's moves, corners and stable discs",
        by_default: true,
        colour: "#009e73",
        dashed: false,
        method: FitMethod::ByTurn(fit::features::fit),
        scoring: ModelScoring::Regression,
        caps: RowCaps::training(50_000),
    },
    Description {
        kind: ModelKind::Win,
        name: "win",
        summary: "The chance that Black wins, from the score that features predicts",
        by_default: true,
        colour: "#332288",
        dashed: false,
        method: FitMethod::ByTurn(fit::features::fit),
        scoring: ModelScoring::WinChance,
        caps: RowCaps::training(50_000),
    },
    Description {
        kind: ModelKind::Patterns,
        name: "patterns",
        summary: "A weight for each way to fill an edge, corner, row or diagonal, with the features",
        by_default: true,
        colour: "#d55e00",
        dashed: false,
        method: FitMethod::ByPhase(fit::patterns::fit),
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
    Description {
        kind: ModelKind::Floor,
        name: "floor",
        summary: "The error that chance leaves to any model, measured by replaying test positions",
        by_default: true,
        colour: "#111111",
        dashed: true,
        method: FitMethod::Rollouts,
        scoring: ModelScoring::Regression,
        caps: RowCaps::NONE,
    },
];

struct Description {
    kind: ModelKind,
    /// In `--models`, in tables, and in the name of its file.
    name: &'static str,
    summary: &'static str,
    /// Whether it is fitted when no model is named.
    by_default: bool,
    /// Of its line in charts.
    colour: &'static str,
    dashed: bool,
    method: FitMethod,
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
    /// From the pool's rows of one turn. The turns are fitted in parallel.
    ByTurn(FitRows),
    /// From the pool's rows of one phase. Such a fit uses every thread and much memory, so the
    /// phases are fitted one after another.
    ByPhase(FitRows),
    /// It is not fitted, but measured by playing test positions out.
    Rollouts,
}

/// How a kind's predictions are scored.
#[derive(Clone, Copy, PartialEq)]
pub enum ModelScoring {
    /// By mean absolute error and R².
    Regression,
    /// By mean absolute error and the share of final scores that are exactly right.
    Classification,
    /// By the log-loss and the accuracy of its chance that Black wins.
    WinChance,
}

/// The most rows that a kind is given at one turn.
#[derive(Clone, Copy)]
pub struct RowCaps {
    pub training: usize,
    pub test: usize,
}

impl RowCaps {
    const NONE: Self = Self { training: usize::MAX, test: usize::MAX };

    const fn training(training: usize) -> Self {
        Self { training, ..Self::NONE }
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

    /// The kinds that are fitted when none is named.
    pub fn defaults() -> Vec<Self> {
        KINDS.iter().filter(|entry| entry.by_default).map(|entry| entry.kind).collect()
    }

    /// The named kinds, in order and each once. No names give the defaults.
    pub fn parse_list(names: &[impl AsRef<str>]) -> Result<Vec<Self>> {
        if names.is_empty() {
            return Ok(Self::defaults());
        }
        let mut kinds: Vec<Self> = names.iter().map(|name| name.as_ref().parse()).collect::<Result<_>>()?;
        kinds.sort();
        kinds.dedup();
        Ok(kinds)
    }

    fn description(self) -> &'static Description {
        &KINDS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.description().name
    }

    /// One line that defines it, with no full stop.
    pub fn summary(self) -> &'static str {
        self.description().summary
    }

    /// The colour of its line in charts, as `#rrggbb`.
    pub fn colour(self) -> &'static str {
        self.description().colour
    }

    pub fn is_dashed(self) -> bool {
        self.description().dashed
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

    /// Whether it has training rows and a model's file.
    pub fn is_fitted(self) -> bool {
        !matches!(self.method(), FitMethod::Rollouts)
    }

    /// Whether its `score` is accuracy, and not R².
    pub fn classifies(self) -> bool {
        self.scoring() != ModelScoring::Regression
    }

    /// Whether it has a mean absolute error.
    pub fn has_mae(self) -> bool {
        self.scoring() != ModelScoring::WinChance
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for ModelKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("model", name.trim(), Self::ALL.map(|kind| (kind.name(), kind)))
    }
}

impl From<ModelKind> for &'static str {
    fn from(kind: ModelKind) -> Self {
        kind.name()
    }
}

impl TryFrom<String> for ModelKind {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::ModelKind::{Mean, Svm};
    use super::*;

    #[test]
    fn every_kind_has_its_own_name_and_colour_and_a_row_in_the_manual() {
        assert_eq!(BTreeSet::from(ModelKind::ALL.map(ModelKind::name)).len(), KINDS.len());
        assert_eq!(BTreeSet::from(ModelKind::ALL.map(ModelKind::colour)).len(), KINDS.len());
        for kind in ModelKind::ALL {
            assert!(include_str!("../../docs/models.md").contains(&format!("| `{kind}` |")), "{kind}");
        }
    }

    #[test]
    fn a_list_is_sorted_and_has_each_kind_once() {
        assert_eq!(ModelKind::parse_list(&["svm", " mean", "svm"]).unwrap(), [Mean, Svm]);
        assert_eq!(ModelKind::parse_list(&[""; 0]).unwrap(), ModelKind::defaults());
        let refusal = ModelKind::parse_list(&["rigde"]).unwrap_err().to_string();
        assert!(refusal.contains("did you mean 'ridge'"), "{refusal}");
    }
}
