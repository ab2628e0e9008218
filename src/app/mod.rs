//! The ways in: the command line, pipeline files, a page, and engine protocols.

#[cfg(feature = "full")]
pub mod cli;
#[cfg(feature = "full")]
mod explore;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod operations;
#[cfg(feature = "full")]
mod pipeline;
mod protocol;
