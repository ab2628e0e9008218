//! The ways in: the command line, pipeline files, a page, and engine protocols.

#[cfg(feature = "cli")]
pub mod arguments;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
mod explore;
#[cfg(all(feature = "cli", any(test, fuzzing)))]
pub mod fuzzing;
pub mod operations;
#[cfg(feature = "cli")]
mod pipeline;
#[cfg(feature = "cli")]
mod protocol;
