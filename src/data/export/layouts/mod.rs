//! What a row is, and which columns and arrays are made of it.

pub mod array;
pub mod column;
pub mod extra;
pub mod planes;
pub mod selection;
pub mod table;
pub mod tokens;
