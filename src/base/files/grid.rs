//! Reads an 8x8 grid of numbers, as a spreadsheet, pandas or a person saves it.

use std::path::Path;

use super::table::{self, parse_number};
use super::text::read_text;
use crate::base::error::{Error, Result};

const SIZE: usize = 8;
const LIMIT: u64 = 1 << 20;

struct GridRow {
    line: usize,
    cells: Vec<String>,
}

/// The 64 numbers, row by row. Titles, a header, row labels, comments and empty rows and columns
/// are passed over.
pub fn read_grid(path: &Path) -> Result<[f64; SIZE * SIZE]> {
    parse_grid(&read_text(path, LIMIT)?, path)
}

pub fn parse_grid(text: &str, path: &Path) -> Result<[f64; SIZE * SIZE]> {
    // Comments become blank, so that the other lines keep their numbers.
    let lines = text.lines().map(|line| if table::is_comment(line) { "" } else { line });
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    let delimiter = find_delimiter(&text);
    let mut rows = Vec::new();
    for row in table::rows(&text, delimiter, path) {
        let row = row?;
        rows.push(GridRow { line: row.line, cells: row.cells().map(str::to_owned).collect() });
    }

    let first_numbers = rows.iter().position(is_mostly_numbers).unwrap_or(rows.len());
    for title in rows.drain(..first_numbers) {
        check_header(&title).map_err(|cause| Error::line(path, title.line, cause))?;
    }
    drop_labels(&mut rows);

    let mut grid = [0.0; SIZE * SIZE];
    for (row, numbers) in rows.iter().zip(grid.chunks_mut(SIZE)) {
        if row.cells.len() != SIZE {
            let cause = format!("has {} cells, and a row needs {SIZE}", row.cells.len());
            return Err(Error::line(path, row.line, cause));
        }
        for (column, (cell, number)) in (1..).zip(row.cells.iter().zip(numbers)) {
            let in_column = |cause| Error::line(path, row.line, format!("cell {column}: {cause}"));
            *number = parse_number(cell, delimiter == Some(b';')).map_err(in_column)?;
        }
    }
    match rows.get(SIZE) {
        Some(extra) => Err(Error::line(path, extra.line, format!("comes after the table's {SIZE} rows"))),
        None if rows.len() < SIZE => {
            Err(Error::file(path, format!("has {} rows of numbers, and needs {SIZE}", rows.len())))
        }
        None => Ok(grid),
    }
}

/// A decimal comma never outnumbers the real delimiter's lines, and a tie goes to the later.
fn find_delimiter(text: &str) -> Option<u8> {
    let lines_with =
        |delimiter: u8| text.lines().filter(|line| line.trim().contains(char::from(delimiter))).count();
    let common = table::DELIMITERS.into_iter().filter(|&delimiter| lines_with(delimiter) >= SIZE / 2);
    common.max_by_key(|&delimiter| lines_with(delimiter).min(SIZE))
}

/// A row with a mistyped cell still counts, so that the mistake is reported and not skipped.
fn is_mostly_numbers(row: &GridRow) -> bool {
    row.cells.iter().filter(|cell| parse_number(cell, true).is_ok()).count() >= SIZE / 2
}

fn check_header(row: &GridRow) -> Result<(), &'static str> {
    let letters: Vec<_> =
        row.cells.iter().filter(|cell| cell.len() == 1).map(|cell| cell.to_lowercase()).collect();
    if letters.len() == SIZE && !letters.is_sorted() {
        Err("the columns must run from a to h")
    } else {
        Ok(())
    }
}

/// Removes empty leading columns, and a header and row labels that count from 0 or 1.
fn drop_labels(rows: &mut Vec<GridRow>) {
    fn counts_up<'a>(labels: impl Iterator<Item = &'a String> + Clone) -> bool {
        let numbers = || labels.clone().filter(|label| !label.is_empty()).map(|label| label.parse().ok());
        (0..=1).any(|first| numbers().eq((first..first + SIZE).map(Some)))
    }
    if rows.len() == SIZE + 1 && counts_up(rows[0].cells.iter()) {
        rows.remove(0);
    }
    let indent = rows.iter().map(|row| row.cells.iter().take_while(|cell| cell.is_empty()).count()).min();
    let indent = indent.unwrap_or(0);
    let labelled = rows.iter().all(|row| row.cells.len() == indent + SIZE + 1)
        && counts_up(rows.iter().map(|row| &row.cells[indent]));
    for row in rows {
        row.cells.drain(..indent + usize::from(labelled));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    fn weight(index: usize) -> f64 {
        index as f64 / 2.0 - 9.0
    }

    fn saved(delimiter: &str, line: impl Fn(usize, String) -> String) -> String {
        let row = |row: usize| (0..8).map(|column| weight(8 * row + column).to_string()).collect::<Vec<_>>();
        (0..8).map(|index| line(index, row(index).join(delimiter)) + "\n").collect()
    }

    fn read(bytes: &[u8]) -> Result<[f64; 64], String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.csv");
        std::fs::write(&path, bytes).unwrap();
        read_grid(&path).map_err(|error| error.to_string())
    }

    #[test]
    fn every_saved_form_reads_like_the_clean_one() {
        let clean = saved(",", |_, row| row);
        let forms = [
            clean.clone(),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', ",,\n\n"),
            clean.replace('-', "−"),
            format!("\u{feff}{clean}"),
            format!("My weights, version 2\n# tuned\n\na,b,c,d,e,f,g,h\n{clean}"),
            format!("```csv\n{clean}```\n"),
            format!("0,1,2,3,4,5,6,7\n{clean}"),
            format!(",0,1,2,3,4,5,6,7\n{}", saved(",", |index, row| format!("{index},{row}"))),
            format!("sep=;\n{}", saved(";", |_, row| row.replace('.', ","))),
            saved("\",\"", |_, row| format!("\"{}\"", row.replace('.', ","))),
            saved("\t", |_, row| format!("\t{row}")),
            saved("  ", |index, row| format!(" {} {row}", index + 1)),
        ];
        for form in forms {
            assert_eq!(read(form.as_bytes()), Ok(std::array::from_fn(weight)), "{form}");
        }
        let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = [b"Poids d'\xe9t\xe9\n", clean.as_bytes()].concat();
        for bytes in [utf16, latin1] {
            assert_eq!(read(&bytes), Ok(std::array::from_fn(weight)));
        }
    }

    #[test]
    fn a_malformed_grid_names_its_line_and_cause() {
        let clean = saved(",", |_, row| row);
        for (text, expected) in [
            (clean.replacen("-8.5", "oops", 1), "line 1: cell 2: 'oops' is not a number"),
            (clean.replacen("-4.5", "NaN", 1), "line 2: cell 2: 'NaN' is not a number"),
            (clean.replacen("-4.5", "", 1), "line 2: cell 2: '' is not a number"),
            (clean.replacen("-4.5,", "", 1), "line 2: has 7 cells"),
            (clean.replacen("-4.5", "\"1,000\"", 1), "could mark decimals or thousands"),
            (clean.replacen("-5,", "#N/A,", 1), "line 2: cell 1: '#N/A' is not a number"),
            (clean.repeat(2), "line 9: comes after"),
            (format!("h,g,f,e,d,c,b,a\n{clean}"), "line 1: the columns must run from a to h"),
            (clean.lines().skip(1).collect::<Vec<_>>().join("\n"), "has 7 rows"),
            (String::new(), "has 0 rows"),
            ("1".repeat(2 << 20), "larger than the limit"),
        ] {
            let message = read(text.as_bytes()).unwrap_err();
            assert!(message.contains("t.csv") && message.contains(expected), "{message}");
        }
    }

    #[test]
    fn edited_text_gives_finite_numbers_or_an_error() {
        let (mut stream, mut accepted) = (Stream::for_test(0), 0);
        for _ in 0..2000 {
            let mut text: Vec<char> = saved(",", |_, row| row).chars().collect();
            for _ in 0..=stream.below(4) {
                let at = stream.below(text.len() as u64) as usize;
                text[at] = [',', ';', '"', '\n', ' ', 'é', '9', 'e'][stream.below(8) as usize];
            }
            if let Ok(grid) = parse_grid(&text.iter().collect::<String>(), Path::new("t.csv")) {
                assert!(grid.iter().all(|number| number.is_finite()));
                accepted += 1;
            }
        }
        assert!((1..2000).contains(&accepted));
    }
}
