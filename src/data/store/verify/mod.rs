//! Checks all of a dataset against the rules of the game.

mod values;

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::ErrorKind;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::cursor::StoredPart;
use super::dataset::{Dataset, Sampling};
use super::existing;
use super::manifest::Part;
use super::tables::games::{read_entries, read_numbers, read_records, read_scores};
use super::tables::row_group::{RowGroup, damaged};
use super::tables::samples::SampleReader;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::data::generate::Settings;
use crate::data::record::{Columns, GameRecord, Roster, check_policies};

/// Something wrong with one file of a dataset. It is displayed and serialised as one line of text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The file.
    pub path: PathBuf,
    /// What sort of fault it is.
    pub kind: FaultKind,
    /// What is wrong, in words.
    pub cause: String,
}

/// The sorts of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// The file is missing, or cannot be read.
    Unreadable,
    /// Its size or checksum is not the one in the manifest.
    Checksum,
    /// Its checksum is right, but its rows break the rules or do not follow from the settings.
    Content,
    /// It lies among the parts, and the manifest does not list it.
    Unlisted,
}

impl Fault {
    /// An error that is not about a file stays an error.
    fn from_error(error: Error, kind: FaultKind) -> Result<Self> {
        match error {
            Error::File { path, cause, kind: ErrorKind::InvalidData, .. } => {
                Ok(Self { path, kind, cause: cause.to_string() })
            }
            Error::File { path, cause, .. } => {
                Ok(Self { path, kind: FaultKind::Unreadable, cause: cause.to_string() })
            }
            other => Err(other),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.cause)
    }
}

impl Serialize for Fault {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

/// The files of a part, whose checksums were right.
struct CheckedFiles {
    games: File,
    samples: File,
}

impl Dataset {
    /// Checks every checksum, replays every game, and recomputes its score and samples, and checks its values and policies.
    /// Gives the first fault of each damaged part, and then the files that are not listed.
    pub(crate) fn faults(&self, control: &Control) -> Result<Vec<Fault>> {
        control.start("Verifying", self.game_count());
        let of_parts = self.parts().par_iter().map(|part| self.first_fault(part, control));
        let mut faults: Vec<Fault> = of_parts.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let listed = self.manifest.files();
        for table in self.manifest.tables() {
            for file in existing::table_files(&self.path, table)? {
                if file.ends_with(".parquet") && !listed.contains(file.as_str()) {
                    let cause = "is not in the manifest, yet other programs would read it".into();
                    faults.push(Fault { path: self.path.join(file), kind: FaultKind::Unlisted, cause });
                }
            }
        }
        Ok(faults)
    }

    fn first_fault(&self, part: &Part, control: &Control) -> Result<Option<Fault>> {
        let files = match self.check_files(part, control) {
            Ok(files) => files,
            Err(error) => {
                control.advance(part.games.rows);
                return Fault::from_error(error, FaultKind::Checksum).map(Some);
            }
        };
        let checked = self.check_content(part, files, control);
        checked.err().map(|error| Fault::from_error(error, FaultKind::Content)).transpose()
    }

    fn check_files(&self, part: &Part, control: &Control) -> Result<CheckedFiles> {
        let samples = self.reader().check(&part.samples, control)?;
        let games = self.reader().check(&part.games, control)?;
        for file in part.values.iter().chain(&part.policies) {
            self.reader().check(file, control)?;
        }
        Ok(CheckedFiles { games, samples })
    }

    fn check_content(&self, part: &Part, files: CheckedFiles, control: &Control) -> Result<()> {
        let games = self.reader().groups_of_checked(&part.games, files.games)?;
        let samples = self.reader().groups_of_checked(&part.samples, files.samples)?;
        if !self.run().has_moves() {
            return check_samples(&games, samples, control);
        }
        self.check_games(part, games, samples, control)?;
        let stored = StoredPart { reader: self.reader(), part };
        if let Some(file) = &part.policies {
            stored.for_each_game_with(control, |game, record, rows| {
                let path = || self.reader().path_of(file);
                check_policies(record, rows).map_err(|(turn, fault)| {
                    damaged(&path(), format_args!("game {game}, turn {turn}: {fault}"))
                })
            })?;
        }
        self.manifest.labelling.as_ref().map_or(Ok(()), |labelling| values::check(stored, labelling, control))
    }

    fn check_games(
        &self,
        part: &Part,
        games: Vec<RowGroup>,
        samples: Vec<RowGroup>,
        control: &Control,
    ) -> Result<()> {
        let roster = self.run().settings().map(Settings::roster);
        let playable = self.run().settings().filter(|settings| settings.check_players().is_ok());
        let sampling = Sampling { every: self.run().every(), exact: true };
        let wrong_samples = |game| {
            let cause = format!("the samples of game {game} are not those of its moves");
            damaged(&self.reader().path_of(&part.samples), cause)
        };
        let mut sample_groups = samples.into_iter();
        let mut sample_reader = SampleReader::default();
        let mut stored = VecDeque::new();
        let mut first = part.first_game;
        for group in games {
            let records = read_records(&group)?;
            check_derived_columns(&group, first, &records, roster.as_ref())?;
            let first_record = records.first().copied().filter(|_| first == part.first_game);
            let replayed = self.replay(&group, first, records, sampling, control)?;
            // Playing a game is a step of progress by itself.
            let mut steps = group.rows as u64;
            if let Some(record) = first_record
                && let Some(settings) = playable
            {
                check_played_from_seed(&group, first, &record, settings, control)?;
                steps -= 1;
            }
            while stored.len() < replayed.len() {
                let Some(group) = sample_groups.next() else { break };
                stored.extend(sample_reader.read_one(group)?);
            }
            for sample in replayed {
                if stored.pop_front() != Some(sample) {
                    return Err(wrong_samples(sample.game));
                }
            }
            first += group.rows as u64;
            control.advance(steps);
        }
        if let Some(group) = sample_groups.next() {
            stored.extend(sample_reader.read_one(group)?);
        }
        stored.front().map_or(Ok(()), |extra| Err(wrong_samples(extra.game)))
    }
}

/// With no moves to replay, the samples can only be found possible.
fn check_samples(games: &[RowGroup], samples: Vec<RowGroup>, control: &Control) -> Result<()> {
    let mut reader = SampleReader::default();
    for group in samples {
        control.stop_if_cancelled()?;
        reader.read_one(group)?;
    }
    for group in games {
        control.advance(read_scores(group)?.len() as u64);
    }
    Ok(())
}

/// One game a part is enough to show that the manifest names the right seed and players.
fn check_played_from_seed(
    group: &RowGroup,
    game: u64,
    record: &GameRecord,
    settings: &Settings,
    control: &Control,
) -> Result<()> {
    let mut played = Columns::default();
    let unsolved = Settings { exact_empties: None, ..settings.clone() };
    unsolved.play_columns(game..game + 1, control, &mut played)?;
    if played.games.moves[size_of::<u32>()..] == *record.indexes() {
        return Ok(());
    }
    Err(group.damaged(format_args!("game {game} is not the one that the manifest's settings give")))
}

/// Checks the columns that follow from a game's place and moves.
fn check_derived_columns(
    group: &RowGroup,
    first: u64,
    records: &[GameRecord],
    roster: Option<&Roster>,
) -> Result<()> {
    let numbers = read_numbers(group)?;
    let scores = read_scores(group)?;
    let mut row = 0;
    read_entries(group, &mut |entry| {
        let game = first + row as u64;
        let number = numbers[row];
        let problem = if number != game {
            format!("has the number {number}")
        } else if roster.is_some_and(|roster| roster.players(game) != entry.players) {
            "names the wrong players".into()
        } else if scores[row] != i32::from(records[row].last_score()) {
            "has the wrong score".into()
        } else {
            row += 1;
            return Ok(());
        };
        Err(group.damaged(format_args!("game {game} {problem}")))
    })
}
