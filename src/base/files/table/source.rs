//! Named columns and rows of text, whether they come from CSV, JSON, Parquet or memory.

use std::path::Path;

use super::rows::{DELIMITERS, Row, rows};
use crate::base::error::{Error, Result};
use crate::base::files::text::LINE_LIMIT;

/// The line that names a table's columns.
pub struct Header {
    /// The rows below it are records.
    pub line: usize,
    /// With none, spaces divide the cells.
    pub delimiter: Option<u8>,
    pub names: Vec<String>,
    is_absent: bool,
}

impl Header {
    pub fn new(line: usize, delimiter: Option<u8>, names: Vec<String>) -> Self {
        Self { line, delimiter, names, is_absent: false }
    }

    /// For a table that has none, whose columns go by their numbers.
    pub fn absent(first_record: usize, delimiter: u8, width: usize) -> Self {
        let names = (1..=width).map(|number| number.to_string()).collect();
        Self { line: first_record - 1, delimiter: Some(delimiter), names, is_absent: true }
    }

    /// The first line in which `count_known` finds the most names, if it finds any. Titles may come
    /// before it, and NumPy writes it as a comment.
    pub fn find(text: &str, count_known: &dyn Fn(&[String]) -> usize) -> Option<Self> {
        const MOST_LINES: usize = 100;
        let mut best = None;
        let mut most_known = 0;
        let lines = (1..).zip(text[..text.floor_char_boundary(LINE_LIMIT)].lines());
        for (line, source) in lines.filter(|(_, source)| !source.is_empty()).take(MOST_LINES) {
            let source = source.strip_prefix("# ").unwrap_or(source);
            let delimiters = DELIMITERS.into_iter().rev().filter(|byte| source.as_bytes().contains(byte));
            for delimiter in delimiters.map(Some).chain([None]) {
                let Some(Ok(row)) = rows(source, delimiter, Path::new("")).next() else { continue };
                let names: Vec<String> = row.cells().map(String::from).collect();
                let known = count_known(&names);
                if known > most_known {
                    most_known = known;
                    best = Some(Self::new(line, delimiter, names));
                }
            }
        }
        best
    }
}

/// Takes each row in turn. It fails where that ends the reading.
pub type VisitRow<'a> = &'a mut dyn FnMut(&Row) -> Result<()>;

pub struct Table<'a> {
    pub path: &'a Path,
    pub header: Header,
    for_each: Box<dyn Fn(VisitRow) -> Result<()> + 'a>,
}

impl<'a> Table<'a> {
    /// A table whose rows are all records. `for_each` is called once for each pass over them.
    pub fn new(path: &'a Path, names: Vec<String>, for_each: impl Fn(VisitRow) -> Result<()> + 'a) -> Self {
        Self { path, header: Header::new(0, None, names), for_each: Box::new(for_each) }
    }

    /// A table whose rows are all the lines of a text, with its titles, comments and header.
    pub fn of_text(text: &'a str, path: &'a Path, header: Header) -> Self {
        let delimiter = header.delimiter;
        let for_each = move |visit: VisitRow| rows(text, delimiter, path).try_for_each(|row| visit(&row?));
        Self { path, header, for_each: Box::new(for_each) }
    }

    pub fn names(&self) -> &[String] {
        &self.header.names
    }

    pub fn has_header(&self) -> bool {
        !self.header.is_absent
    }

    /// Whether a row is the header, which files that were joined repeat.
    pub fn is_header(&self, row: &Row) -> bool {
        let is_named = |(column, name): (usize, &String)| row.cell(column).eq_ignore_ascii_case(name);
        self.has_header()
            && self.names().iter().enumerate().all(is_named)
            && row.cells().len() == self.names().len()
    }

    pub fn for_each(&self, visit: VisitRow) -> Result<()> {
        (self.for_each)(visit)
    }

    /// The first rows below the header. A fault among them is left for the pass that reads them all.
    pub fn sample(&self) -> Vec<Row<'static>> {
        const ROWS: usize = 200;
        let mut sample = Vec::new();
        let _ = self.for_each(&mut |row| {
            if row.line > self.header.line && !row.is_plain_comment() {
                sample.push(row.detached());
            }
            if sample.len() < ROWS { Ok(()) } else { Err(Error::Cancelled) }
        });
        sample
    }
}
