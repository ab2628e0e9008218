//! Finds the table in a text, if it is one and not plain lines.

use std::path::Path;

use super::finder::{find_schema, numbered_series};
use super::roles;
use super::schema::{Query, Recogniser, Schema};
use crate::base::error::Result;
use crate::base::files::table::{self, DELIMITERS, Header, Row, Table, is_comment};
use crate::rules::notation::words::{is_missing, squares_in};

/// The first record comes within this many lines, comments aside.
const TITLE_LINES: usize = 100;

pub fn find_table<'a>(
    text: &'a str,
    path: &'a Path,
    query: Query,
    game: &dyn Recogniser,
) -> Result<Option<(Table<'a>, Schema)>> {
    let starts_record = |cell: &str| game.legal_moves_in(cell) > 0 || game.is_board(cell);
    let mut head = "";
    let mut titles = 0;
    for line in text.split_inclusive('\n') {
        head = &text[..head.len() + line.len()];
        titles += usize::from(!is_comment(line) && !line.trim().is_empty());
        if titles > TITLE_LINES
            || !is_comment(line) && line.split(DELIMITERS.map(char::from)).any(starts_record)
        {
            break;
        }
    }
    let named = Header::find(head, &|names| known_names(names, query, game));
    let first_record = head.lines().next_back().unwrap_or("");
    let delimiters = DELIMITERS.into_iter().rev().filter(|byte| first_record.as_bytes().contains(byte));
    let unnamed = delimiters.filter_map(|delimiter| header_by_shape(text, path, delimiter, &starts_record));
    for header in named.into_iter().chain(unnamed) {
        let Some(table) = aligned(text, path, header) else { continue };
        if let Some(schema) = find_schema(&table, query, game)? {
            return Ok(Some((table, schema)));
        }
    }
    Ok(None)
}

/// How many of a row's cells are names that we know. A record has none.
fn known_names(names: &[String], query: Query, game: &dyn Recogniser) -> usize {
    let is_record =
        |name: &String| squares_in(name) > 1 || game.legal_moves_in(name) > 1 || game.is_board(name);
    if names.len() < 2 || names.iter().any(is_record) {
        return 0;
    }
    let is_known = |name: &&String| {
        query.columns.mentions(name) || roles::ALL.iter().any(|role| role.distance(name).is_some())
    };
    // A letter alone may be a side, as after a damaged board.
    names.iter().filter(|name| name.len() > 1).filter(is_known).count()
        + numbered_series(names).concat().len()
}

/// Where no name is known, the header is the first row of words that is as wide as the first record.
fn header_by_shape(
    text: &str,
    path: &Path,
    delimiter: u8,
    starts_record: &dyn Fn(&str) -> bool,
) -> Option<Header> {
    let rows = table::rows(text, Some(delimiter), path).flatten().filter(|row| !row.is_plain_comment());
    let rows: Vec<Row> = rows.take(TITLE_LINES + 1).collect();
    let first = rows.iter().position(|row| row.cells().any(starts_record))?;
    let width = rows[first].cells().len();
    let could_be_record = |row: &Row| row.cells().any(|cell| is_missing(cell) || squares_in(cell) > 1);
    let is_worded = |row: &Row| row.cells().all(|cell| cell.is_empty() || cell.contains(char::is_alphabetic));
    let mut above = rows[..first].iter().filter(|row| row.cells().len() == width);
    let header = match above.find(|row| could_be_record(row) || is_worded(row)) {
        Some(row) if !could_be_record(row) => {
            Header::new(row.line, Some(delimiter), row.cells().map(String::from).collect())
        }
        record => Header::absent(record.unwrap_or(&rows[first]).line, delimiter, width),
    };
    (width > 1).then_some(header)
}

/// The table under a header, unless its rows show that to be a title.
fn aligned<'a>(text: &'a str, path: &'a Path, header: Header) -> Option<Table<'a>> {
    let width = header.names.len();
    let mut table = Table::of_text(text, path, header);
    let sample = table.sample();
    let have_width = |width: usize| sample.iter().all(|row| row.cells().len() == width);
    // R leaves the column of row numbers out of its header.
    if have_width(width + 1) && (1..).zip(&sample).all(|(number, row)| row.cell(0).parse() == Ok(number)) {
        table.header.names.insert(0, String::new());
        return Some(table);
    }
    let is_divided = match table.header.delimiter {
        None => have_width(width),
        Some(_) => sample.iter().any(|row| row.width() > 1),
    };
    is_divided.then_some(table)
}
