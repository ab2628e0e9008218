//! Errors and their intervals.

pub(crate) mod clusters;
pub(crate) mod conformal;
pub(crate) mod distinct;
pub(crate) mod estimate;
pub(crate) mod folds;
pub(crate) mod forecast;
pub(crate) mod measure;
pub(crate) mod observation;
pub(crate) mod student;
pub(crate) mod sums;
pub(crate) mod verdict;
