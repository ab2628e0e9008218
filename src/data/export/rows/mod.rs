//! From a dataset's files to blocks of rows, for every layout and format.

pub mod chunks;
mod cursor;
pub mod image;
pub mod options;
mod ordered;
pub mod sides;
pub mod stream;
