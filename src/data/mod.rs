//! Games, labels and datasets.

#[cfg(feature = "dataset")]
pub mod export;
pub mod generate;
#[cfg(feature = "dataset")]
pub mod import;
pub mod record;
#[cfg(feature = "dataset")]
pub mod select;
#[cfg(feature = "dataset")]
pub mod split;
#[cfg(feature = "dataset")]
pub mod store;
