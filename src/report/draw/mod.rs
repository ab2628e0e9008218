//! What every report is made of: text, tables, charts, and the folder that holds them.

pub(crate) mod bars;
pub(crate) mod board;
pub(crate) mod chart;
pub(crate) mod commands;
pub(crate) mod csv;
pub(crate) mod document;
pub(crate) mod folder;
pub(crate) mod index;
pub(crate) mod picture;
pub(crate) mod png;
pub(crate) mod position;
pub(crate) mod sources;
pub(crate) mod table;
pub(crate) mod text;

pub use commands::CommandLine;
pub use folder::PAGE;
pub use folder::{ReportFile, ReportFolder};
pub use picture::Picture;
pub use table::TextTable;
pub use text::{counted, thousands};
pub use text::{decimal, signed};
