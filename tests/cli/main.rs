//! The binary, run as a user runs it.

mod bad_input;
mod datasets;
mod exports;
#[cfg(unix)]
mod interruptions;
mod matches;
mod models;
mod reports;
mod small_games;
mod stored_formats;
mod workspace;
