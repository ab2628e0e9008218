//! Fitting models and measuring them. The only module that uses linfa.

pub(crate) mod compare;
mod corpus;
mod fit;
mod floor;
pub(crate) mod improve;
mod learner;
pub(crate) mod measure;
pub(crate) mod options;
mod phases;
pub(crate) mod results;
mod row;
mod train;

pub use learner::{Fitted, Learner};
pub(crate) use phases::{Example, fit_every_turn};
pub(crate) use train::{shards, train};
