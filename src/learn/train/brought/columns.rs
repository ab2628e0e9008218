//! The three columns of a user's predictions, from a file or from memory, not yet checked.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::{self, table};
use crate::data::store::ForeignParquet;

const NAMES: [&str; 3] = ["game", "turn", "prediction"];
const MOST_ROWS: usize = 100_000_000;
const MOST_CSV_BYTES: u64 = 1 << 30;

/// A cell that is empty or holds no number is NaN.
#[derive(Default)]
pub struct PredictionColumns {
    pub games: Vec<f64>,
    pub turns: Vec<f64>,
    pub predictions: Vec<f64>,
    pub origin: Origin,
}

/// Where predictions came from, to name the place of a fault.
#[derive(Default)]
pub enum Origin {
    #[default]
    Memory,
    Parquet(PathBuf),
    /// With the line of each row.
    Csv(PathBuf, Vec<usize>),
}

impl Origin {
    /// `row` counts from 0.
    pub fn fault(&self, model: &str, row: Option<usize>, cause: impl Display) -> Error {
        let in_row = row.map(|row| format!(" (row {row}, counting from 0)")).unwrap_or_default();
        match (self, row) {
            (Self::Csv(path, lines), Some(row)) => Error::line(path, lines[row], cause),
            (Self::Csv(path, _) | Self::Parquet(path), _) => {
                Error::file(path, format_args!("{cause}{in_row}"))
            }
            (Self::Memory, _) => Error::invalid(format!("the predictions of {model}: {cause}{in_row}")),
        }
    }
}

impl PredictionColumns {
    /// Reads Parquet or CSV, whatever the file's name. Other columns are passed over.
    pub fn read(path: &Path, control: &Control) -> Result<Self> {
        let Some(mut parquet) = ForeignParquet::open(path, MOST_ROWS)? else {
            return Self::read_csv(path, control);
        };
        let mut column = |name| parquet.numbers(name, control)?.ok_or_else(|| no_column(path, name));
        let [games, turns, predictions] = NAMES;
        Ok(Self {
            games: column(games)?,
            turns: column(turns)?,
            predictions: column(predictions)?,
            origin: Origin::Parquet(path.to_owned()),
        })
    }

    fn read_csv(path: &Path, control: &Control) -> Result<Self> {
        let text = files::read_text(path, MOST_CSV_BYTES)?;
        let is_header = |line: &&str| !line.trim().is_empty() && !table::is_comment(line);
        let header = text.lines().find(is_header).unwrap_or_default();
        let delimiter = table::DELIMITERS.into_iter().rfind(|&byte| header.contains(char::from(byte)));
        let mut rows =
            table::rows(&text, delimiter, path).filter(|row| !row.as_ref().is_ok_and(|row| row.is_marked()));

        let headings = rows.next().transpose()?.map(|row| row.headings()).unwrap_or_default();
        let mut places = [0; NAMES.len()];
        for (place, name) in places.iter_mut().zip(NAMES) {
            *place =
                headings.iter().position(|heading| heading == name).ok_or_else(|| no_column(path, name))?;
        }

        let mut columns = Self::default();
        let mut lines = Vec::new();
        for row in rows {
            control.stop_if_cancelled()?;
            let row = row?;
            if row.cells().len() > headings.len() {
                return Err(Error::line(path, row.line, "has more cells than the header"));
            }
            let number = |place| table::parse_number(row.cell(place), delimiter == Some(b';'));
            let [game, turn, prediction] = places.map(|place| number(place).unwrap_or(f64::NAN));
            columns.games.push(game);
            columns.turns.push(turn);
            columns.predictions.push(prediction);
            lines.push(row.line);
        }
        Ok(Self { origin: Origin::Csv(path.to_owned(), lines), ..columns })
    }
}

fn no_column(path: &Path, name: &str) -> Error {
    Error::file(path, format_args!("has no column {name}; predictions need game, turn and prediction"))
}
