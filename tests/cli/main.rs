//! The binary, run as a user runs it.

mod bad_input;
mod datasets;
mod exports;
#[cfg(unix)]
mod interruptions;
mod models;
mod reports;
mod stored_formats;
mod workspace;
