//! A dataset as other tools read it: one file, arrays in memory, or shuffled batches.
//!
//! `rows` reads the games that are kept and makes rows of them, `layouts` says what a row is and
//! which columns and arrays it gives, and `formats` encodes those.

mod arrays;
mod formats;
mod layouts;
mod plan;
mod rows;
#[cfg(test)]
mod tests;
pub(crate) mod written;

pub use arrays::batches::{Batching, ShuffledBatches};
pub use layouts::array::{Array, Elements};
pub use layouts::extra::ExportColumn;
pub use layouts::selection::{ArrayLayout, Selection};
pub use plan::ExportPlan;
