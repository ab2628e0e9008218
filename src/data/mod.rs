//! Games, labels and datasets.

#[cfg(feature = "dataset")]
pub mod dataset;
pub mod generate;
#[cfg(feature = "dataset")]
pub mod import;
pub mod label;
pub mod record;
