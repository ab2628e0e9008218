//! Streams a dataset into one file that other tools read.

mod npz;
mod table;

use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use super::{Dataset, frames, is_test_game, part};
use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result, find_named};
use crate::base::files::OutputFile;
use crate::data::record::{Roster, Sample};

/// A column that may follow the 130 of the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extra {
    Game,
    Split,
    ToMove,
    Black,
    White,
    ExactScore,
}

impl Extra {
    const ALL: [Self; 6] =
        [Self::Game, Self::Split, Self::ToMove, Self::Black, Self::White, Self::ExactScore];

    fn name(self) -> &'static str {
        match self {
            Self::Game => "game",
            Self::Split => "split",
            Self::ToMove => "to_move",
            Self::Black => "black",
            Self::White => "white",
            Self::ExactScore => "exact_score",
        }
    }
}

impl FromStr for Extra {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_named("column", name.trim(), Self::ALL.map(|extra| (extra.name(), extra)))
    }
}

pub struct Export<'a> {
    dataset: &'a Dataset,
    roster: Roster,
    out: &'a Path,
    extras: &'a [Extra],
    test_fraction: f64,
    control: &'a Control,
}

impl<'a> Export<'a> {
    pub fn new(
        dataset: &'a Dataset,
        out: &'a Path,
        extras: &'a [Extra],
        test_fraction: f64,
        control: &'a Control,
    ) -> Result<Self> {
        if extras.contains(&Extra::ExactScore) && dataset.run().exact_empties().is_none() {
            return Err(Error::file(&dataset.path, "has no exact_score; generate it with --exact-empties"));
        }
        let has_players = extras.contains(&Extra::Black) || extras.contains(&Extra::White);
        let roster = if has_players { dataset.roster()? } else { Roster::default() };
        Ok(Self { dataset, roster, out, extras, test_fraction, control })
    }

    /// Writes the format that the file's extension names, and gives the number of rows.
    pub fn write(&self, force: bool) -> Result<u64> {
        let extension = self.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let (write, rows): (fn(&Self, &mut OutputFile) -> Result<()>, _) = match extension.as_str() {
            "csv" => (table::write_csv, self.dataset.sample_count()),
            "parquet" => (table::write_parquet, self.dataset.sample_count()),
            "npz" => (npz::write, self.dataset.sample_count()),
            "txt" if self.extras.is_empty() => (Self::write_transcripts, self.dataset.game_count()),
            "txt" => {
                return Err(Error::Invalid(
                    "a .txt file holds transcripts alone, so --with does not apply".into(),
                ));
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "{} must end in .csv, .parquet, .npz or .txt",
                    self.out.display()
                )));
            }
        };
        if let Some((_, twice)) =
            self.extras.iter().enumerate().find(|(at, extra)| self.extras[..*at].contains(extra))
        {
            return Err(Error::Invalid(format!("--with names {} twice", twice.name())));
        }
        let folder = self.out.parent().and_then(|folder| Path::new(".").join(folder).canonicalize().ok());
        if folder.is_some()
            && part::TABLES.iter().any(|table| self.dataset.path.join(table).canonicalize().ok() == folder)
        {
            return Err(Error::file(self.out, "lies among the dataset's own parts; choose another --out"));
        }
        let mut file = OutputFile::create(self.out, force)?;
        self.control.start("Exporting", rows);
        let written = write(self, &mut file);
        file.finish(written).map(|()| rows)
    }

    fn write_transcripts(&self, file: &mut OutputFile) -> Result<()> {
        self.dataset.check_has_moves("so it has no transcripts")?;
        self.dataset.parts().iter().try_for_each(|part| {
            part::read_games(&self.dataset.path, part, |_, records| {
                let mut text = Vec::new();
                for record in &records {
                    text.extend(record.moves().flat_map(|square| square.name()));
                    text.push(b'\n');
                }
                self.control.advance(records.len() as u64);
                file.write_all(&text).writing(self.out)
            })
        })
    }

    fn for_each_block(&self, mut visit: impl FnMut(&[Sample]) -> Result<()>) -> Result<()> {
        self.dataset
            .for_each_block(|samples| visit(samples).map(|()| self.control.advance(samples.len() as u64)))
    }

    /// The values that a text column can have. A column of numbers has none.
    fn labels(&self, extra: Extra) -> Vec<String> {
        match extra {
            Extra::Game | Extra::ExactScore => Vec::new(),
            Extra::Split => vec!["train".into(), "test".into()],
            Extra::ToMove => frames::side_names(),
            Extra::Black => self.roster.names[0].clone(),
            Extra::White => self.roster.names[1].clone(),
        }
    }

    /// The index of a sample's value among [`labels`](Self::labels), unless it has none.
    fn label(&self, extra: Extra, sample: &Sample) -> Option<u32> {
        let seat = |side: usize| {
            Some(self.roster.seats(sample.game)[side])
                .filter(|&seat| !self.roster.names[side][seat as usize].is_empty())
        };
        match extra {
            Extra::Game | Extra::ExactScore => None,
            Extra::Split => {
                Some(is_test_game(self.dataset.run().seed(), sample.game, self.test_fraction).into())
            }
            Extra::ToMove => sample.to_move.map(|side| side as u32),
            Extra::Black => seat(0),
            Extra::White => seat(1),
        }
    }
}

/// The cells `b0, w0, b1, w1, ...` of a sample.
fn disc_cells(sample: &Sample) -> [u8; 128] {
    let mut cells = [0; 128];
    for (square, pair) in cells.chunks_exact_mut(2).enumerate() {
        pair[0] = (sample.black_board >> square & 1) as u8;
        pair[1] = (sample.white_board >> square & 1) as u8;
    }
    cells
}
