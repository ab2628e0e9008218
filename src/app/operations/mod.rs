//! One function for each operation.

#[cfg(feature = "full")]
mod compare;
#[cfg(feature = "full")]
mod export;
#[cfg(feature = "full")]
mod generate;
#[cfg(feature = "full")]
mod import;
#[cfg(feature = "full")]
mod improve;
mod matches;
#[cfg(feature = "full")]
mod merge;
mod predict;
mod solve;
#[cfg(feature = "full")]
mod train;
#[cfg(feature = "full")]
mod verify;

#[cfg(feature = "full")]
pub use compare::*;
#[cfg(feature = "full")]
pub use export::*;
#[cfg(feature = "full")]
pub use generate::*;
#[cfg(feature = "full")]
pub use import::*;
#[cfg(feature = "full")]
pub use improve::*;
pub use matches::*;
#[cfg(feature = "full")]
pub use merge::*;
pub use predict::*;
pub use solve::*;
#[cfg(feature = "full")]
pub use train::*;
#[cfg(feature = "full")]
pub use verify::*;
