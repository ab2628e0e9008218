//! Predicting from stored models. This needs neither polars nor linfa.

pub(crate) mod classes;
pub(crate) mod discs;
mod evaluator;
pub(crate) mod features;
pub(crate) mod lookahead;
mod model;
pub(crate) mod neighbours;
pub(crate) mod network;
pub(crate) mod patterns;
pub(crate) mod predictor;
pub(crate) mod probcut;
mod stored;
pub(crate) mod tree;
pub(crate) mod views;

pub(crate) use evaluator::{Accumulator, DISC, Evaluator, final_value};
#[cfg(feature = "learn")]
pub(crate) use model::{Calibration, TrainedTurn};
pub use model::{Model, Players, Prediction};
