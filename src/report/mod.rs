//! Results in; charts and pages out.

pub mod analysis;
mod bars;
mod board;
mod chart;
mod commands;
pub mod comparison;
mod csv;
mod document;
mod folder;
pub mod games;
pub mod improvement;
mod index;
mod picture;
mod png;
mod table;
mod text;
pub mod training;
#[cfg(feature = "cli")]
pub mod tree;

pub use commands::CommandLine;
#[cfg(feature = "cli")]
pub use folder::PAGE;
pub use folder::{ReportFile, ReportFolder};
pub use picture::Picture;
pub use table::TextTable;
#[cfg(feature = "cli")]
pub use text::{counted, thousands};
pub use text::{decimal, signed};
