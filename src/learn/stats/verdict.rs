//! Whether a difference between two errors is a finding.

use serde::Serialize;

use super::estimate::Estimate;

/// In discs. A difference that two decimals do not show is no finding, however sure.
const SMALLEST_FINDING: f64 = 0.005;

/// How one error stands against another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// It is lower, by more than luck would explain.
    Better,
    /// It is higher, by more than luck would explain.
    Worse,
    /// Luck could explain the difference.
    #[default]
    Unclear,
    /// The two cannot be set against each other, so there is no verdict. In JSON this is `null`.
    #[serde(untagged)]
    Withheld,
}

impl Verdict {
    pub(crate) fn of(difference: Estimate) -> Self {
        if !difference.is_clear() || difference.value.abs() < SMALLEST_FINDING {
            Self::Unclear
        } else if difference.value < 0.0 {
            Self::Better
        } else {
            Self::Worse
        }
    }
}
