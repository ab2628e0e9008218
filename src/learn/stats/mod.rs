//! Errors and their intervals.

pub(crate) mod clusters;
pub(crate) mod measure;
pub(crate) mod observation;
pub(crate) mod student;
