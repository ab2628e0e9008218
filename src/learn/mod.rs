//! Fitting models and measuring them. The only module that uses linfa.

pub(crate) mod compare;
mod corpus;
mod fit;
mod floor;
mod learner;
mod measure;
pub(crate) mod options;
pub(crate) mod results;
mod row;
mod train;

pub use learner::{Fitted, Learner};
pub(crate) use train::train;
