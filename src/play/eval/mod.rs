//! Predicting from stored models. This needs neither polars nor linfa.

pub(crate) mod classes;
pub(crate) mod discs;
mod evaluator;
pub(crate) mod features;
mod model;
pub(crate) mod patterns;
pub(crate) mod predictor;
mod rounded;

pub(crate) use evaluator::{DISC, Evaluator, Tracked, final_value};
pub(crate) use model::{Calibration, Stage};
pub use model::{Model, Prediction};
