//! Games and positions in a table, which is read by the names of its columns.

pub mod cells;
mod finder;
mod move_rows;
pub mod roles;
mod rows;
mod schema;
mod text;

pub use self::finder::find_schema;
pub use self::rows::read_rows;
pub use self::schema::{Query, Recogniser, Schema, Wanted};
pub use self::text::find_table;
