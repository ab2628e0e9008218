//! Tables as spreadsheets, pandas and people save them. Every reader of a table starts here.

mod columns;
mod rows;
mod source;

pub use self::columns::{Columns, Role, doubt, nearest};
pub use self::rows::{DELIMITERS, Row, heading, is_comment, parse_number, rows};
pub use self::source::{Header, Table, VisitRow};
