//! What an import has gathered so far.

use std::collections::{HashMap, HashSet};
use std::hash::Hasher;

use twox_hash::XxHash3_64;

use super::header::GameHeader;
use super::parsed::LeftOut;
use super::sample_table::{SampleRow, SampleTable};
use crate::base::error::{Error, Result, message};
use crate::base::files::table::Columns;
use crate::data::record::{self, GameRecord, Roster, Sample};
use crate::rules::othello::MAX_TURNS;

/// The bad games past this many are counted, and not listed.
const MOST_LISTED: usize = 10_000;

const MIXED: &str =
    "a table of samples and files of games cannot go in one dataset; import them apart, and train on both";

const NO_MOVES: &str =
    "A table has no moves, so its scores are taken as they stand, and duplicates are not looked for";
const NO_GAMES: &str = "With no game column, a row is taken to continue the game of the row above if it \
    has the same score and covers that row's squares";
const NO_SIDES: &str =
    "With no to_move column, the side to move is taken from the turn, unless that side has no move";

/// Each game read is imported or has one reason why not. From a table, these count its rows.
#[derive(Debug, Default, PartialEq)]
pub struct RecordCounts {
    pub read: u64,
    pub imported: u64,
    pub duplicates: u64,
    pub unfinished: u64,
    pub other_size: u64,
    pub anti: u64,
    pub other_start: u64,
    pub bad: u64,
    /// The imported games whose recorded result is not their board's.
    pub disagreeing: u64,
    /// The imported games that were reflected from the mirrored start.
    pub mirrored: u64,
    pub faults: Vec<String>,
}

impl RecordCounts {
    pub(super) fn leave_out(&mut self, reason: LeftOut) {
        match reason {
            LeftOut::Unfinished => self.unfinished += 1,
            LeftOut::OtherSize => self.other_size += 1,
            LeftOut::Anti => self.anti += 1,
            LeftOut::OtherStart => self.other_start += 1,
        }
    }

    pub(super) fn add_bad(&mut self, fault: &Error) {
        self.bad += 1;
        if self.faults.len() < MOST_LISTED {
            self.faults.push(fault.to_string());
        }
    }
}

/// A game that has an id in the table being read.
struct TableGame {
    /// Its number in the dataset.
    number: u64,
    last_score: i8,
    /// A bit for each turn that has had a row.
    turns: u64,
}

/// Either games, or the samples of tables.
#[derive(Default)]
pub struct ImportedData {
    pub counts: RecordCounts,
    pub records: Vec<GameRecord>,
    pub samples: Vec<Sample>,
    /// The players of each game, and so the number of games.
    pub roster: Roster,
    /// What a table did not say, and had to be assumed.
    pub assumptions: Vec<&'static str>,
    /// Each choice of columns from which a table's games were read.
    pub columns: Vec<Columns>,
    /// `None` if duplicates are kept.
    seen: Option<HashSet<[u8; MAX_TURNS]>>,
    table_games: HashMap<String, TableGame>,
}

impl ImportedData {
    pub(super) fn new(keep_duplicates: bool) -> Self {
        Self { seen: (!keep_duplicates).then(HashSet::new), ..Self::default() }
    }

    pub(super) fn add_game(
        &mut self,
        record: GameRecord,
        header: &GameHeader,
        disagrees: bool,
        mirrored: bool,
    ) -> Result<(), &'static str> {
        if !self.samples.is_empty() {
            return Err(MIXED);
        } else if self.seen.as_mut().is_some_and(|seen| !seen.insert(record.moves_from_f5())) {
            self.counts.duplicates += 1;
            return Ok(());
        }
        self.records.push(record);
        self.roster.push(header.entry());
        self.counts.imported += 1;
        self.counts.disagreeing += u64::from(disagrees);
        self.counts.mirrored += u64::from(mirrored);
        Ok(())
    }

    pub(super) fn start_table(&mut self, table: &SampleTable) -> Result<(), &'static str> {
        if !self.records.is_empty() {
            return Err(MIXED);
        }
        self.assume(NO_MOVES);
        if !table.has("game") {
            self.assume(NO_GAMES);
        }
        if !table.has("to_move") {
            self.assume(NO_SIDES);
        }
        self.table_games.clear();
        Ok(())
    }

    fn assume(&mut self, assumption: &'static str) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub(super) fn add_row(&mut self, row: SampleRow) -> Result<(), String> {
        let SampleRow { mut sample, game, players } = row;
        sample.game = match game {
            Some(id) => self.game_with_id(id, &sample)?,
            None => self.game_continued_by(&sample).unwrap_or(self.roster.games()),
        };
        if sample.game == self.roster.games() {
            self.roster.push(players.entry());
        }
        self.samples.push(sample);
        self.counts.imported += 1;
        Ok(())
    }

    fn game_with_id(&mut self, id: &str, sample: &Sample) -> Result<u64, String> {
        let new = TableGame { number: self.roster.games(), last_score: sample.last_score, turns: 0 };
        let game = self.table_games.entry(id.to_owned()).or_insert(new);
        let turn = 1 << sample.turn;
        if game.last_score != sample.last_score || game.turns & turn != 0 {
            return Err("its game has an earlier row with this turn, or with another last_score".into());
        }
        game.turns |= turn;
        Ok(game.number)
    }

    /// The game of the row above, if it could lead to this one.
    fn game_continued_by(&self, sample: &Sample) -> Option<u64> {
        let discs = |sample: &Sample| sample.black_board | sample.white_board;
        let above = self.samples.last()?;
        let is_covered = discs(above) & !discs(sample) == 0;
        (above.turn < sample.turn && above.last_score == sample.last_score && is_covered)
            .then_some(above.game)
    }

    /// Whether these are samples, and every table said which game each is of.
    pub fn has_game_column(&self) -> bool {
        !self.has_moves() && !self.assumptions.contains(&NO_GAMES)
    }

    /// False for tables of samples.
    pub fn has_moves(&self) -> bool {
        self.samples.is_empty()
    }

    /// The turns between samples. A table has its own, which no request can change.
    pub fn sampling_interval(&self, wanted: Option<u8>) -> Result<u8> {
        if self.has_moves() {
            return Ok(wanted.unwrap_or(10));
        }
        let fits = |every: &u8| self.samples.iter().all(|sample| sample.turn.is_multiple_of(*every));
        let own = (1..=60).rev().find(fits).unwrap_or(1);
        match wanted {
            Some(every) if every != own => Err(Error::Failed(message!(
                "the table has samples every {own} turns and no moves, so {} cannot be {every}; \
                 choose the turns with train {}",
                "every",
                "every"
            ))),
            _ => Ok(own),
        }
    }

    /// A checksum of the games' years and events.
    pub fn occasions_hash(&self) -> String {
        let mut hasher = XxHash3_64::new();
        for entry in (0..self.roster.games()).map(|game| self.roster.entry(game)) {
            hasher.write(&entry.year.unwrap_or(0).to_le_bytes());
            hasher.write(entry.event.as_bytes());
            hasher.write(b"\0");
        }
        format!("{:016x}", hasher.finish())
    }

    /// A checksum of the games and their players, whatever form the files had.
    pub fn content_hash(&self) -> String {
        record::content_hash(&self.records, &self.samples, &self.roster)
    }
}
