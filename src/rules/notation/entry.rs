//! One record of a list or a table.

use super::replay::Replay;
use crate::base::error::Result;
use crate::base::files::table::Role;

pub struct Entry<'a, G> {
    /// The line on which it starts, or that of its fault.
    pub line: usize,
    pub game: Result<Replay<G>>,
    /// What follows the last move, such as `34-30`.
    pub result: &'a str,
    /// What else its table says of it. That is empty where no column has the role.
    pub field: &'a dyn Fn(Role) -> &'a str,
}

/// Takes each record in turn. It fails where that ends the reading.
pub type Visit<'a, G> = &'a mut dyn FnMut(Entry<G>) -> Result<()>;
