//! The columns of a user's predictions, from files or from memory, not yet checked.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::files::table::{Columns, Header, Role};
use crate::base::files::{self, table};
use crate::data::split::Split;
use crate::data::store::{Cell, ParquetTable};

/// The first [`NEEDED`] must be there.
pub const ROLES: [Role; 5] =
    [Role::new("game"), Role::new("turn"), Role::new("prediction"), Role::new("split"), Role::new("fold")];
const NEEDED: usize = 3;
const SPLIT: usize = 3;

const MOST_ROWS: u64 = 100_000_000;
const MOST_CSV_BYTES: u64 = 1 << 30;

/// A cell that is empty or holds no number is NaN.
#[derive(Default)]
pub struct PredictionColumns {
    pub games: Vec<f64>,
    pub turns: Vec<f64>,
    pub predictions: Vec<f64>,
    /// 1 for a test row, and 0 for a training row. Empty, as are the folds, if there is no such column.
    pub sides: Vec<f64>,
    pub folds: Vec<f64>,
    pub origin: Origin,
}

/// Where predictions came from, to name the place of a fault.
#[derive(Default)]
pub enum Origin {
    #[default]
    Memory,
    /// The file or folder, and each of its files with the index of its first row.
    Parquet(PathBuf, Vec<(usize, PathBuf)>),
    /// With the line of each row.
    Csv(PathBuf, Vec<usize>),
}

impl Origin {
    /// `row` counts from 0.
    pub fn fault(&self, model: &str, row: Option<usize>, cause: impl Display) -> Error {
        let in_row = |row| format!(" (row {row}, counting from 0)");
        match (self, row) {
            (Self::Csv(path, lines), Some(row)) => Error::line(path, lines[row], cause),
            (Self::Parquet(_, files), Some(row)) => {
                let (first, path) = &files[files.partition_point(|&(first, _)| first <= row) - 1];
                Error::file(path, format_args!("{cause}{}", in_row(row - first)))
            }
            (Self::Csv(path, _) | Self::Parquet(path, _), None) => Error::file(path, cause),
            (Self::Memory, _) => Error::invalid(format!(
                "the predictions of {model}: {cause}{}",
                row.map(in_row).unwrap_or_default()
            )),
        }
    }
}

impl PredictionColumns {
    /// Reads CSV or Parquet, whatever the file's name, or a folder of Parquet. `chosen` names the
    /// columns whose names are not those of their [`ROLES`].
    pub fn read(path: &Path, chosen: &Columns, control: &Control) -> Result<Self> {
        let mut columns = Self::default();
        let mut starts = Vec::new();
        let parts = if path.is_dir() { parts_of(path)? } else { vec![path.to_owned()] };
        for part in parts {
            let parquet = match ParquetTable::open(&part)? {
                Some(parquet) => parquet,
                None if part == path => return Self::read_csv(path, chosen, control),
                None => return Err(Error::file(&part, "is not Parquet, as a folder's predictions must be")),
            };
            let start = columns.games.len();
            if start as u64 + parquet.rows() > MOST_ROWS {
                return Err(Error::file(path, format_args!("has more rows than the limit of {MOST_ROWS}")));
            }
            columns.add_parquet(&parquet, &partition_keys(&part, path), &part, chosen, control)?;
            starts.push((start, part));
        }
        if starts.is_empty() {
            return Err(Error::file(path, "holds no Parquet files"));
        }
        Ok(Self { origin: Origin::Parquet(path.to_owned(), starts), ..columns })
    }

    fn push(&mut self, row: [Option<f64>; ROLES.len()]) {
        let columns =
            [&mut self.games, &mut self.turns, &mut self.predictions, &mut self.sides, &mut self.folds];
        for (column, cell) in columns.into_iter().zip(row) {
            column.extend(cell);
        }
    }

    fn add_parquet(
        &mut self,
        parquet: &ParquetTable,
        keys: &[PartitionKey],
        path: &Path,
        chosen: &Columns,
        control: &Control,
    ) -> Result<()> {
        let stored = parquet.names();
        let keys: Vec<_> = keys.iter().filter(|key| !stored.contains(&key.name.as_str())).collect();
        let names = stored.iter().copied().chain(keys.iter().map(|key| key.name.as_str()));
        let names: Vec<String> = names.map(String::from).collect();
        let places = places_of(&names, chosen, path)?;
        let mut row = [None; ROLES.len()];
        let mut roles = Vec::new();
        let mut decoded = Vec::new();
        for (role, place) in places.into_iter().enumerate() {
            let Some(place) = place else { continue };
            if let Some(key) = place.checked_sub(stored.len()) {
                row[role] = Some(value_of(role, &keys[key].value, false));
            } else {
                roles.push(role);
                decoded.push(place);
            }
        }
        parquet.for_each_row(&decoded, control, &mut |cells| {
            for (&role, cell) in roles.iter().zip(cells) {
                let no_numbers =
                    || Error::file(path, format_args!("its column {} must hold numbers", ROLES[role].name));
                row[role] = Some(match cell {
                    Cell::Text(text) if role == SPLIT => value_of(role, text, false),
                    _ if role == SPLIT || *cell == Cell::Missing => f64::NAN,
                    _ => cell.number().ok_or_else(no_numbers)?,
                });
            }
            self.push(row);
            Ok(())
        })
    }

    fn read_csv(path: &Path, chosen: &Columns, control: &Control) -> Result<Self> {
        let text = files::read_text(path, MOST_CSV_BYTES)?;
        let is_known =
            |name: &&String| chosen.mentions(name) || ROLES.iter().any(|role| role.distance(name).is_some());
        let Some(header) = Header::find(&text, &|names| names.iter().filter(is_known).count()) else {
            return Err(Error::file(path, "has no column game, turn or prediction; a header must name them"));
        };
        let places = places_of(&header.names, chosen, path)?;
        let delimiter = delimiter_of_rows(&text, &header);

        let mut columns = Self::default();
        let mut lines = Vec::new();
        for row in table::rows(&text, delimiter, path) {
            control.stop_if_cancelled()?;
            let row = row?;
            if row.line <= header.line || row.is_marked() {
                continue;
            }
            if row.cells().len() > header.names.len() {
                return Err(Error::line(path, row.line, "has more cells than the header"));
            }
            let value = |role, place| value_of(role, row.cell(place), delimiter == Some(b';'));
            columns.push(std::array::from_fn(|role| places[role].map(|place| value(role, place))));
            lines.push(row.line);
        }
        Ok(Self { origin: Origin::Csv(path.to_owned(), lines), ..columns })
    }
}

fn places_of(names: &[String], chosen: &Columns, path: &Path) -> Result<[Option<usize>; ROLES.len()]> {
    let mut places = [None; ROLES.len()];
    for (index, role) in ROLES.iter().enumerate() {
        places[index] = match index {
            ..NEEDED => Some(chosen.require(role, names, path)?),
            _ => chosen.find(role, names, &|_| true, path)?,
        };
    }
    Ok(places)
}

fn value_of(role: usize, text: &str, has_decimal_comma: bool) -> f64 {
    if role == SPLIT {
        let part = Split::ALL.into_iter().find(|part| part.name().eq_ignore_ascii_case(text));
        return part.map_or(f64::NAN, side_of);
    }
    table::parse_number(text, has_decimal_comma).unwrap_or(f64::NAN)
}

/// A cell of [`PredictionColumns::sides`].
pub fn side_of(part: Split) -> f64 {
    (part == Split::Test).into()
}

/// NumPy writes a header as a comment and as it is given, whatever divides the rows.
fn delimiter_of_rows(text: &str, header: &Header) -> Option<u8> {
    let mut lines = text.lines().skip(header.line - 1);
    if !lines.next().is_some_and(table::is_comment) {
        return header.delimiter;
    }
    let first_row = lines.find(|line| !line.trim().is_empty() && !table::is_comment(line))?;
    table::DELIMITERS.into_iter().rfind(|byte| first_row.as_bytes().contains(byte))
}

/// The files of a table that was written in parts, without the markers that Spark and Dask add.
fn parts_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut parts = Vec::new();
    for name in files::list(folder)?.iter().filter(|name| !name.starts_with(['.', '_'])) {
        let path = folder.join(name);
        if path.is_dir() && !path.is_symlink() {
            parts.extend(parts_of(&path)?);
        } else {
            parts.push(path);
        }
    }
    Ok(parts)
}

/// A column that a partitioned table keeps in a folder's name, such as `turn=10`.
struct PartitionKey {
    name: String,
    value: String,
}

fn partition_keys(part: &Path, table: &Path) -> Vec<PartitionKey> {
    let folders = part.strip_prefix(table).ok().and_then(Path::parent).into_iter().flatten();
    let pairs = folders.filter_map(|folder| folder.to_str()?.split_once('='));
    pairs.map(|(name, value)| PartitionKey { name: name.into(), value: value.into() }).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::data::store::parquet::{Field, ParquetWriter, RowGroupEncoder, ValueType};

    fn rows_of(path: &Path, chosen: &str) -> Result<Vec<[f64; 3]>> {
        let read = PredictionColumns::read(path, &chosen.parse()?, &Control::default())?;
        Ok((0..read.games.len())
            .map(|row| [read.games[row], read.turns[row], read.predictions[row]])
            .collect())
    }

    fn rows_of_text(text: &str) -> Result<Vec<[f64; 3]>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();
        rows_of(file.path(), "")
    }

    fn write_parquet(path: &Path, row: &[(&str, f32)]) {
        let field = |&(name, _): &(&str, f32)| Field {
            name: name.into(),
            value_type: ValueType::Float32,
            nullable: false,
        };
        let mut group = RowGroupEncoder::default();
        group.start(1);
        for &(_, value) in row {
            group.floats([value].into_iter());
        }
        let mut writer = ParquetWriter::new(Vec::new(), row.iter().map(field).collect()).unwrap();
        writer.write(&group).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, writer.finish().unwrap()).unwrap();
    }

    #[test]
    fn a_header_is_found_as_numpy_and_spreadsheets_write_it() {
        for text in [
            "# game turn prediction\n3.0e+00 1.0e+01 1.25e+00\n",
            "# game,turn,prediction\n3,10,1.25\n# a footer\n",
            "# game,turn,prediction\n3 10 1.25\n",
            "# game turn prediction\n3,10,1.25\n",
            "sep=;\ngame;turn;prediction\n3;10;1,25\n",
            "My model, second try\n\nGame,Turn,Prediction\n3,10,1.25\n",
            "game,turn,_prediction,Prediction,prediction\n3,10,8,9,1.25\n",
        ] {
            assert_eq!(rows_of_text(text).unwrap(), [[3.0, 10.0, 1.25]], "{text}");
        }
        let in_doubt = rows_of_text("game,turn,_prediction,Prediction\n3,10,8,9\n").unwrap_err();
        assert!(in_doubt.to_string().contains("several columns that could be prediction"));
    }

    #[test]
    fn an_exact_name_wins_in_parquet_unless_another_is_chosen() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("p");
        write_parquet(&path, &[("_prediction", 8.0), ("prediction", 1.25), ("game", 3.0), ("Turn", 10.0)]);
        assert_eq!(rows_of(&path, "").unwrap(), [[3.0, 10.0, 1.25]]);
        assert_eq!(rows_of(&path, "prediction=_prediction").unwrap(), [[3.0, 10.0, 8.0]]);
    }

    #[test]
    fn a_folder_is_its_parts_with_the_columns_in_their_paths() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert!(rows_of(folder, "").unwrap_err().to_string().contains("holds no Parquet"));
        write_parquet(&folder.join("turn=10/0.parquet"), &[("game", 3.0), ("prediction", 1.0)]);
        write_parquet(
            &folder.join("turn=20/0.parquet"),
            &[("prediction", 2.0), ("turn", 20.0), ("game", 4.0)],
        );
        fs::write(folder.join("_SUCCESS"), "").unwrap();
        assert_eq!(rows_of(folder, "").unwrap(), [[3.0, 10.0, 1.0], [4.0, 20.0, 2.0]]);
        let origin =
            PredictionColumns::read(folder, &Columns::default(), &Control::default()).unwrap().origin;
        assert!(origin.fault("mine", Some(1), "bad").to_string().contains("turn=20/0.parquet: bad (row 0,"));
    }
}
