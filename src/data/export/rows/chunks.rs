//! Reads the games that are kept, and what other tables hold of them, a few dozen at a time.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::{slice, vec};

use super::cursor::PartCursor;
use super::options::RowOptions;
use super::sides::Sides;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::data::record::{self, GameRecord, Sample, TurnSet};
use crate::data::store::reading::PartReader;
use crate::data::store::tables::games::read_records;
use crate::data::store::tables::row_group::{RowGroup, damaged};
use crate::data::store::{Dataset, Part, Run, ValueRow};
use crate::play::player::PolicyRow;
use crate::rules::othello::MAX_TURNS;

/// The stored games that a chunk spans. With every turn and symmetry, they give 30,720 rows.
const CHUNK_GAMES: usize = 64;

/// What is read along with the games.
#[derive(Clone, Copy, PartialEq)]
pub enum Joined {
    Nothing,
    ExactScores,
    /// And policies.
    MoveValues,
}

impl Joined {
    /// What serves all of a layout's columns or arrays.
    pub fn of(mut each: impl Iterator<Item = Self>) -> Self {
        each.find(|&joined| joined != Self::Nothing).unwrap_or(Self::Nothing)
    }
}

/// A game that a replay has found legal.
pub struct KeptGame {
    pub number: u64,
    pub record: GameRecord,
    /// Some may lie past the game's end.
    pub kept_turns: TurnSet,
    /// The kept turns whose moves have values in the chunk.
    pub labelled_turns: TurnSet,
    /// The kept turns that have a policy there.
    pub searched_turns: TurnSet,
}

/// The games that are kept of some consecutive ones.
pub struct GameChunk {
    pub games: Vec<KeptGame>,
    /// The stored samples of the kept turns that have an exact score, in order.
    pub solved: Vec<Sample>,
    /// The move values of the kept turns, in order of game, turn and square.
    pub values: Vec<f32>,
    /// For each searched turn: its search value, and then the shares of its legal moves.
    pub policies: Vec<f32>,
    /// How many games there were before any was left out.
    pub span: u64,
    folder: Arc<Path>,
}

impl GameChunk {
    /// Adds the games that come next.
    pub fn append(&mut self, next: Self) {
        self.games.extend(next.games);
        self.solved.extend(next.solved);
        self.values.extend(next.values);
        self.policies.extend(next.policies);
        self.span += next.span;
    }

    pub fn false_values(&self) -> Error {
        damaged(
            &self.folder,
            "its values or policies do not fit its games' legal moves; verify names the file",
        )
    }
}

/// What is to be read of a dataset. It borrows nothing, and so may outlive the [`Dataset`].
pub struct GameReader {
    folder: Arc<Path>,
    run: Run,
    control: Control,
    sides: Arc<Sides>,
    kept_turns: TurnSet,
    joined: Joined,
    /// At first, all of them.
    pub games: Range<u64>,
}

/// A part whose checksums were right, and what is left to read of it.
pub struct OpenPart {
    next_game: u64,
    game_groups: vec::IntoIter<RowGroup>,
    samples: PartCursor<Sample>,
    values: PartCursor<ValueRow>,
    policies: PartCursor<PolicyRow>,
}

impl GameReader {
    pub fn new(
        dataset: &Dataset,
        options: RowOptions,
        sides: &Arc<Sides>,
        joined: Joined,
        control: &Control,
    ) -> Self {
        Self {
            folder: dataset.path().into(),
            run: dataset.run().clone(),
            control: control.clone(),
            sides: sides.clone(),
            kept_turns: options.kept_turns(dataset.run()),
            joined,
            games: dataset.run().game_range(),
        }
    }

    pub fn open(&self, part: &Part) -> Result<OpenPart> {
        let reader = PartReader { folder: &self.folder, run: &self.run };
        let groups_of =
            |file: Option<_>| file.map_or(Ok(Vec::new()), |file| reader.row_groups(file, &self.control));
        let samples = Some(&part.samples).filter(|_| self.joined == Joined::ExactScores);
        let values = part.values.as_ref().filter(|_| self.joined == Joined::MoveValues);
        let policies = part.policies.as_ref().filter(|_| self.joined == Joined::MoveValues);
        Ok(OpenPart {
            next_game: part.first_game,
            game_groups: reader.row_groups(&part.games, &self.control)?.into_iter(),
            samples: PartCursor::new(groups_of(samples)?),
            values: PartCursor::new(groups_of(values)?),
            policies: PartCursor::new(groups_of(policies)?),
        })
    }

    /// The chunks of a part's next row group, unless there is none.
    pub fn read_group(&self, part: &mut OpenPart) -> Result<Option<Vec<GameChunk>>> {
        self.control.stop_if_cancelled()?;
        let Some(group) = part.game_groups.next() else { return Ok(None) };
        let first = part.next_game;
        part.next_game += group.rows as u64;
        let wanted = first.max(self.games.start)..part.next_game.min(self.games.end);
        if wanted.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let records = legal_records(&group, first, &self.control)?;
        let records = &records[(wanted.start - first) as usize..(wanted.end - first) as usize];
        let pieces = wanted.step_by(CHUNK_GAMES).zip(records.chunks(CHUNK_GAMES));
        pieces.map(|(first, records)| self.chunk(first, records, part)).collect::<Result<_>>().map(Some)
    }

    fn chunk(&self, first: u64, records: &[GameRecord], part: &mut OpenPart) -> Result<GameChunk> {
        let mut chunk = GameChunk {
            games: Vec::new(),
            solved: Vec::new(),
            values: Vec::new(),
            policies: Vec::new(),
            span: records.len() as u64,
            folder: self.folder.clone(),
        };
        for (number, &record) in (first..).zip(records) {
            if !self.sides.keeps_game(number) {
                continue;
            }
            let kept_turns = self.sides.kept_turns(number, &record, self.kept_turns);
            let is_solved =
                |sample: &&Sample| sample.exact_score.is_some() && kept_turns.contains(sample.turn);
            chunk.solved.extend(part.samples.rows_of(number)?.iter().filter(is_solved));
            let mut labelled_turns = TurnSet::default();
            for row in part.values.rows_of(number)?.iter().filter(|row| kept_turns.contains(row.turn)) {
                labelled_turns.insert(row.turn);
                chunk.values.push(row.value);
            }
            let mut searched_turns = TurnSet::default();
            let positions = part.policies.rows_of(number)?.chunk_by(|a, b| a.turn == b.turn);
            for moves in positions.filter(|moves| kept_turns.contains(moves[0].turn)) {
                searched_turns.insert(moves[0].turn);
                chunk.policies.push(moves[0].search_value);
                chunk.policies.extend(moves.iter().map(|row| row.policy));
            }
            chunk.games.push(KeptGame { number, record, kept_turns, labelled_turns, searched_turns });
        }
        Ok(chunk)
    }

    /// The chunks of these parts, in order.
    pub fn chunks(self, parts: &[Part]) -> Chunks<'_> {
        Chunks { reader: self, parts: parts.iter(), open: None, read: Vec::new().into_iter() }
    }
}

/// The games of a row group, once a replay has shown them to be legal and finished.
pub fn legal_records(group: &RowGroup, first_game: u64, control: &Control) -> Result<Vec<GameRecord>> {
    let replayed = record::replay(first_game, read_records(group)?, MAX_TURNS as u8, control.simd());
    Ok(replayed.map_err(|cause| group.damaged(cause))?.records)
}

pub struct Chunks<'a> {
    reader: GameReader,
    parts: slice::Iter<'a, Part>,
    open: Option<OpenPart>,
    read: vec::IntoIter<GameChunk>,
}

impl Chunks<'_> {
    fn next_chunk(&mut self) -> Result<Option<GameChunk>> {
        loop {
            if let Some(chunk) = self.read.next() {
                return Ok(Some(chunk));
            }
            let Some(part) = &mut self.open else {
                let Some(part) = self.parts.next() else { return Ok(None) };
                self.open = Some(self.reader.open(part)?);
                continue;
            };
            match self.reader.read_group(part)? {
                Some(chunks) => self.read = chunks.into_iter(),
                None => self.open = None,
            }
        }
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<GameChunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk().transpose()
    }
}
