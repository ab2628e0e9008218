//! Follows the games through another table of their part.

use std::vec;

use crate::base::error::Result;
use crate::data::store::cursor::GameRow;
use crate::data::store::tables::row_group::RowGroup;

/// It owns its row groups, each of which holds whole games.
pub struct PartCursor<T> {
    groups: vec::IntoIter<RowGroup>,
    rows: Vec<T>,
    next: usize,
}

impl<T: GameRow> PartCursor<T> {
    pub fn new(groups: Vec<RowGroup>) -> Self {
        Self { groups: groups.into_iter(), rows: Vec::new(), next: 0 }
    }

    /// The rows of a game that comes after the last one asked for.
    pub fn rows_of(&mut self, game: u64) -> Result<&[T]> {
        while self.rows.last().is_none_or(|last| last.game() < game) {
            let Some(group) = self.groups.next() else { return Ok(&[]) };
            self.rows = T::read(&group)?;
            self.next = 0;
        }
        let start = self.next + self.rows[self.next..].partition_point(|row| row.game() < game);
        self.next = start + self.rows[start..].partition_point(|row| row.game() == game);
        Ok(&self.rows[start..self.next])
    }
}
