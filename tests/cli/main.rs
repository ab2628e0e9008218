//! The binary, run as a user runs it.

mod analysis;
mod bad_input;
mod comparing;
mod datasets;
#[cfg(unix)]
mod documented;
mod engines;
mod experiments;
mod expert;
mod explore;
mod exports;
mod imports;
mod improving;
#[cfg(unix)]
mod interruptions;
mod labels;
mod layouts;
mod matches;
mod models;
#[cfg(unix)]
mod outside_engines;
mod pipelines;
mod playouts;
mod released;
mod reports;
mod selecting;
mod shards;
mod small_games;
mod solving;
mod splits;
mod stored_formats;
mod tree_search;
#[cfg(unix)]
mod tutorial;
mod workspace;
