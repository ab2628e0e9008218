//! Splits delimited text into rows and cells.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;

use crate::base::error::{Error, Result, quoted};
use crate::base::files::text::LINE_LIMIT;

/// From the least likely to the most, as a decimal comma may stand between any of the others.
pub const DELIMITERS: [u8; 4] = *b",|\t;";

const OPEN_QUOTE: &str = "has a quote that is not closed";

#[derive(Clone)]
pub struct Row<'a> {
    /// The line on which it starts, or its number from 1 where there are no lines.
    pub line: usize,
    /// The row as it is written, if it is text. A quoted cell may hold line breaks.
    pub source: &'a str,
    cells: csv::StringRecord,
}

impl Row<'_> {
    pub fn new(line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Row<'static> {
        Row { line, source: "", cells: cells.into_iter().collect() }
    }

    /// A copy that outlives the text.
    pub fn detached(&self) -> Row<'static> {
        Row { line: self.line, source: "", cells: self.cells.clone() }
    }

    /// The row as a message shows it.
    pub fn text(&self) -> Cow<'_, str> {
        if self.source.is_empty() {
            self.cells().collect::<Vec<_>>().join(",").into()
        } else {
            self.source.into()
        }
    }

    /// The number of cells, empty or not.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell without its padding. Past the end of the row, cells are empty.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or("").trim();
        // After a space, quotes are not taken off for us.
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
    }

    /// The cells, without the empty ones at the end.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let last = (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty());
        (0..last.map_or(0, |last| last + 1)).map(|column| self.cell(column))
    }

    /// Whether it starts as a comment does. It may yet be a record, such as `#1 fan,Bob,f5d6`.
    pub fn is_marked(&self) -> bool {
        is_comment(self.source)
    }

    /// Whether it can only be a comment.
    pub fn is_plain_comment(&self) -> bool {
        self.is_marked() && (self.width() == 1 || self.cell(0).len() == 1)
    }

    /// Refuses a row that spans two lines which are each a record: two stray quotes joined them.
    pub fn check_quotes(&self, path: &Path, is_record: impl Fn(&str) -> bool) -> Result<()> {
        if self.source.contains('\n') && self.source.lines().filter(|line| is_record(line)).count() > 1 {
            return Err(Error::line(path, self.line, format_args!("{OPEN_QUOTE} on its line")));
        }
        Ok(())
    }
}

/// The name of a column: in lower case, and with nothing but letters and digits.
pub fn heading(cell: &str) -> String {
    cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

pub fn is_comment(line: &str) -> bool {
    const MARKS: [&str; 5] = ["#", "%", "//", "```", "\"#"];
    /// A spreadsheet's error values, and the heading `#`, are cells.
    const CELLS: [&str; 10] =
        ["#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#,", "#;", "#\t", "\"#\""];
    let line = line.trim_start();
    MARKS.iter().any(|mark| line.starts_with(mark)) && !CELLS.iter().any(|cell| line.starts_with(cell))
}

/// Whether a line of a table can only be a comment: it has one cell, or a space follows its mark.
fn is_plain_comment(line: &str, delimiter: u8) -> bool {
    let after_mark = line.trim_start().trim_start_matches(['#', '%', '/']);
    let is_one_cell = !line.as_bytes().contains(&delimiter);
    is_comment(line) && !after_mark.starts_with('"') && (is_one_cell || after_mark.starts_with(' '))
}

/// The rows that have a cell. With no delimiter, spaces divide the cells. A comment is a row too,
/// which [`Row::is_marked`].
pub fn rows<'a>(
    text: &'a str,
    delimiter: Option<u8>,
    path: &'a Path,
) -> Box<dyn Iterator<Item = Result<Row<'a>>> + 'a> {
    let has_cells = |row: &Result<Row>| !row.as_ref().is_ok_and(|row| row.cells().len() == 0);
    let Some(delimiter) = delimiter else {
        let row = |(line, source): (usize, &'a str)| {
            Ok(Row { line, source, cells: source.split_whitespace().collect() })
        };
        return Box::new((1..).zip(text.lines()).map(row).filter(has_cells));
    };
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(Cursor::new(text));
    let cells = csv::StringRecord::new();
    Box::new(DelimitedRows { text, path, delimiter, reader, cells }.filter(has_cells))
}

struct DelimitedRows<'a> {
    text: &'a str,
    path: &'a Path,
    delimiter: u8,
    reader: csv::Reader<Cursor<&'a str>>,
    /// Kept for its capacity.
    cells: csv::StringRecord,
}

impl<'a> Iterator for DelimitedRows<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut position = self.reader.position().clone();
        let rest = self.text.get(position.byte() as usize..)?;
        let blank_lines = rest.len() - rest.trim_start_matches('\n').len();
        let start = position.byte() as usize + blank_lines;
        let line = position.line() as usize + blank_lines;

        // A comment is not split, as a quote in it would run on into the rows below.
        let first_line = self.text[start..].lines().next()?;
        if is_plain_comment(first_line, self.delimiter) {
            position.set_byte((start + first_line.len()) as u64).set_line(line as u64);
            self.reader.seek(position).ok()?;
            return Some(Ok(Row { line, source: first_line, cells: vec![first_line].into() }));
        }

        self.reader.read_record(&mut self.cells).ok().filter(|&found| found)?;
        let source = self.text.get(start..self.reader.position().byte() as usize)?.trim_end_matches('\n');
        // An open quote would swallow the rows after it in silence.
        let spans_lines = source.len() > first_line.len();
        if spans_lines && (source.len() > 2 * LINE_LIMIT || source.matches('"').count() % 2 == 1) {
            return Some(Err(Error::line(self.path, line, OPEN_QUOTE)));
        }
        Some(Ok(Row { line, source, cells: self.cells.clone() }))
    }
}

/// Between semicolons a comma is always decimal. Elsewhere `1,000` could be either kind.
pub fn parse_number(cell: &str, comma_is_decimal: bool) -> Result<f64, String> {
    if let Some((whole, fraction)) = cell.split_once(',')
        && !comma_is_decimal
        && fraction.len() == 3
        && whole.contains(|c| ('1'..='9').contains(&c))
    {
        return Err(format!(
            "the comma in {} could mark decimals or thousands; use a point or no mark",
            quoted(cell)
        ));
    }
    let plain = cell.replace(',', ".").replace(['−', '–'], "-");
    let number = plain.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("{} is not a number", quoted(cell)))
}
