//! Tables as spreadsheets, pandas and people save them. Every reader of a table starts here.

use std::borrow::Cow;
use std::path::Path;

use super::LINE_LIMIT;
use crate::base::error::{Error, Result, quoted};

/// From the least likely to the most, as a decimal comma may stand between any of the others.
pub const DELIMITERS: [u8; 4] = *b",|\t;";

pub struct Row {
    pub line: usize,
    cells: csv::StringRecord,
}

impl Row {
    /// A cell without its padding. Past the end of the row, cells are empty.
    pub fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column).unwrap_or("").trim();
        // After a space, quotes are not taken off for us.
        cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell)
    }

    /// The cells, without the empty ones at the end.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        let len =
            (0..self.cells.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1);
        (0..len).map(|column| self.cell(column))
    }

    /// The cells as names of columns: in lower case, and with nothing but letters and digits.
    pub fn headings(&self) -> Vec<String> {
        self.cells().map(|cell| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")).collect()
    }
}

/// A spreadsheet's error values also start with `#`, and are cells.
pub fn is_comment(line: &str) -> bool {
    let starts_with = |marks: &[&str]| marks.iter().any(|mark| line.trim_start().starts_with(mark));
    starts_with(&["#", "%", "// ", "```", "\"#"])
        && !starts_with(&[
            "#N/A", "#DIV/0!", "#NAME?", "#NUM!", "#REF!", "#VALUE!", "#,", "#;", "#\t", "\"#\"",
        ])
}

/// Empties the lines that are comments, so that the others keep their numbers.
pub fn without_comments(text: &str) -> Cow<'_, str> {
    match text.lines().any(is_comment) {
        true => text.lines().flat_map(|line| [if is_comment(line) { "" } else { line }, "\n"]).collect(),
        false => text.into(),
    }
}

/// The rows that have a cell. With no delimiter, spaces divide the cells.
pub fn rows<'a>(
    text: &'a str,
    delimiter: Option<u8>,
    path: &'a Path,
) -> Box<dyn Iterator<Item = Result<Row>> + 'a> {
    let has_cells = |row: &Result<Row>| !row.as_ref().is_ok_and(|row| row.cells().len() == 0);
    let Some(delimiter) = delimiter else {
        let row = |(line, text): (usize, &str)| Ok(Row { line, cells: text.split_whitespace().collect() });
        return Box::new((1..).zip(text.lines()).map(row).filter(has_cells));
    };
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut cells = csv::StringRecord::new();
    let next = move || {
        let (start, line) = (reader.position().byte() as usize, reader.position().line() as usize);
        reader.read_record(&mut cells).ok().filter(|&found| found)?;
        let source = text.get(start..reader.position().byte() as usize)?;
        let line = line + source.len() - source.trim_start_matches('\n').len();
        // An open quote would swallow the rows after it in silence.
        let is_open = || source.trim_matches('\n').contains('\n') && source.matches('"').count() % 2 == 1;
        Some(match source.len() > 2 * LINE_LIMIT && source.trim().len() > LINE_LIMIT || is_open() {
            true => Err(Error::line(path, line, "has a quote that is not closed")),
            false => Ok(Row { line, cells: cells.clone() }),
        })
    };
    Box::new(std::iter::from_fn(next).filter(has_cells))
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
