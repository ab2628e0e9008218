//! Results in; charts and pages out.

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
pub mod tree;

pub use commands::CommandLine;
pub use folder::{PAGE, ReportFile, ReportFolder};
pub use picture::Picture;
pub use table::TextTable;
pub use text::{counted, decimal, signed, thousands};
