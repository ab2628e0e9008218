//! Fitting models and measuring them. The only module that uses linfa.

pub(crate) mod compare;
pub(crate) mod fit;
pub(crate) mod improve;
pub(crate) mod spec;
pub(crate) mod stats;
pub(crate) mod train;

pub use self::train::learner::{Fitted, Learner};
