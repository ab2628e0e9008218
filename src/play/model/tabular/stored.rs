//! A study table's file. These structs are frozen.
//!
//! Version 1 is a table. Version 2 is a table followed by the state of an unfinished run, and is
//! written only while there is one, so a finished table has the same file in every release.

use serde::{Deserialize, Serialize};

use super::{Checkpoint, MoveRecord, StudyTable, UnfinishedRun};
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::rules::game::Side;

#[derive(Serialize, Deserialize)]
struct StudyTableV1 {
    rules: String,
    max_marks: u8,
    games: u64,
    history: Vec<CheckpointV1>,
    /// In key order, so that equal tables have equal files.
    moves: Vec<MoveRecordV1>,
}

#[derive(Serialize, Deserialize)]
struct CheckpointV1 {
    games: u64,
    as_black: bool,
    opponent: String,
    played: u64,
    wins: u64,
    draws: u64,
}

#[derive(Serialize, Deserialize)]
struct MoveRecordV1 {
    key: [u64; 2],
    games: u32,
    worth: f32,
}

#[derive(Serialize, Deserialize)]
struct StudyTableV2 {
    table: StudyTableV1,
    settings: String,
    games_played: u64,
    checkpoints_passed: u8,
}

impl Stored for StudyTable {
    const FORMAT: FileFormat = FileFormat { name: "selfplay study table", version: 2 };

    fn encode(&self) -> Vec<u8> {
        let table = StudyTableV1::from(self);
        match self.unfinished.clone() {
            None => to_postcard(&table),
            Some(UnfinishedRun { settings, games_played, checkpoints_passed }) => {
                to_postcard(&StudyTableV2 { table, settings, games_played, checkpoints_passed })
            }
        }
    }

    fn to_file_bytes(&self) -> Vec<u8> {
        let version = if self.unfinished.is_some() { 2 } else { 1 };
        FileFormat { version, ..Self::FORMAT }.frame(&self.encode())
    }

    fn decode(version: u32, body: &[u8]) -> Option<Self> {
        if version == 1 {
            return Some(postcard::from_bytes::<StudyTableV1>(body).ok()?.into());
        }
        let StudyTableV2 { table, settings, games_played, checkpoints_passed } =
            postcard::from_bytes(body).ok()?;
        let unfinished = UnfinishedRun { settings, games_played, checkpoints_passed };
        Some(Self { unfinished: Some(unfinished), ..table.into() })
    }
}

impl From<&StudyTable> for StudyTableV1 {
    fn from(table: &StudyTable) -> Self {
        let checkpoint = |Checkpoint { games, side, opponent, played, wins, draws }| CheckpointV1 {
            games,
            as_black: side == Side::Black,
            opponent,
            played,
            wins,
            draws,
        };
        let mut moves: Vec<MoveRecordV1> = table
            .moves
            .iter()
            .map(|(&key, &MoveRecord { games, worth })| MoveRecordV1 { key, games, worth })
            .collect();
        moves.sort_unstable_by_key(|record| record.key);
        Self {
            rules: table.rules.clone(),
            max_marks: table.max_marks,
            games: table.games,
            history: table.history.iter().cloned().map(checkpoint).collect(),
            moves,
        }
    }
}

impl From<StudyTableV1> for StudyTable {
    fn from(stored: StudyTableV1) -> Self {
        let checkpoint = |CheckpointV1 { games, as_black, opponent, played, wins, draws }| {
            let side = if as_black { Side::Black } else { Side::White };
            Checkpoint { games, side, opponent, played, wins, draws }
        };
        let record = |MoveRecordV1 { key, games, worth }| (key, MoveRecord { games, worth });
        Self {
            rules: stored.rules,
            max_marks: stored.max_marks,
            games: stored.games,
            history: stored.history.into_iter().map(checkpoint).collect(),
            moves: stored.moves.into_iter().map(record).collect(),
            unfinished: None,
        }
    }
}
