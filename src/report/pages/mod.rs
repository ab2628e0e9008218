//! What each kind of report says.

pub mod analysis;
pub mod comparison;
pub mod games;
pub mod improvement;
pub mod training;
pub mod tree;
