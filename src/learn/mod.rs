//! Fitting models and measuring them. The only module that uses linfa.

pub(crate) mod brought;
mod clusters;
#[cfg(feature = "report")]
pub(crate) mod compare;
mod corpus;
mod every_turn;
pub(crate) mod expert;
mod fit;
mod floor;
pub(crate) mod improve;
pub(crate) mod keys;
pub(crate) mod kinds;
mod learner;
pub(crate) mod measure;
mod network;
mod observation;
pub(crate) mod options;
mod phases;
pub(crate) mod results;
pub(crate) mod spec;
mod train;
pub(crate) mod turns;

pub(crate) use every_turn::{LabelledBoard, fit_all_phases};
pub use learner::{Fitted, Learner};
#[cfg(feature = "cli")]
pub(crate) use train::shards;
pub(crate) use train::{FittedModels, train_models};
