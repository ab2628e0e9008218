//! Files of transcripts and boards: plain lines, or a table.

mod lines;

use std::path::Path;

pub use self::lines::{LineList, Wrapping};
use super::entry::Entry;

use super::passed_over::PassedOver;
use super::replay::Replay;
use super::tables::{Query, Wanted, find_table, read_rows};
use crate::base::control::Control;
use crate::base::error::{Error, Result, shown};
use crate::base::files::table::Columns;
use crate::rules::game::Rules;

pub const FILE_LIMIT: u64 = 256 << 20;

/// Says which columns of a table are read.
pub fn note_columns(path: &Path, columns: &Columns, control: &Control) {
    control.note(&format!("{}: read the columns {columns}", shown(path)));
}

/// What `keep` makes of each position of a file. There is at least one, and a bad one is an error.
pub fn parse_records<G: Rules, T>(
    start: G,
    text: &str,
    path: &Path,
    columns: &Columns,
    control: &Control,
    keep: impl Fn(Replay<G>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut kept = Vec::new();
    let mut passed_over = PassedOver::default();
    let mut visit = |entry: Entry<G>| {
        let located = |cause: Error| Error::line(path, entry.line, "").saying(cause.message());
        kept.push(entry.game.and_then(&keep).map_err(located)?);
        control.stop_if_cancelled()
    };
    if let Some((table, schema)) =
        find_table(text, path, Query { wanted: Wanted::Positions, columns }, &start)?
    {
        note_columns(path, &schema.columns(&table), control);
        read_rows(start, &table, &schema, &mut passed_over, &mut visit)?;
    } else {
        LineList::of(start, text, Wrapping::WhereCertain).read(start, text, &mut passed_over, &mut visit)?;
    }
    if kept.is_empty() {
        return Err(Error::file(path, "holds no moves, such as f5d6c3"));
    }
    passed_over.report(path, control);
    Ok(kept)
}
