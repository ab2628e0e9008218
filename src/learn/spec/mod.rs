//! What to fit: the kinds of model, their keys, and the options of a run.

pub(crate) mod experiment;
pub(crate) mod keys;
pub(crate) mod kinds;
pub(crate) mod model;
pub(crate) mod options;
pub(crate) mod turns;
