//! What an import has gathered so far.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default;

use super::reading::LeftOut;
use super::sample_table::TableRow;
use crate::base::error::Error;
use crate::data::record::{GameRecord, Roster, Sample};
use crate::rules::othello::MAX_TURNS;

/// The bad games past this many are counted, and not listed.
const MOST_LISTED: usize = 10_000;

const MIXED: &str =
    "a table of samples and files of games cannot go in one dataset; import them apart, and train on both";

/// Each game read is imported or has one reason why not. From a table, these count its rows.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Counts {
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
    pub faults: Vec<String>,
}

impl Counts {
    pub(super) fn leave_out(&mut self, reason: LeftOut) {
        *match reason {
            LeftOut::Unfinished => &mut self.unfinished,
            LeftOut::OtherSize => &mut self.other_size,
            LeftOut::Anti => &mut self.anti,
            LeftOut::OtherStart => &mut self.other_start,
        } += 1;
    }

    pub(super) fn add_bad(&mut self, fault: &Error) {
        self.bad += 1;
        self.faults.extend((self.faults.len() < MOST_LISTED).then(|| fault.to_string()));
    }
}

/// Either games, or the samples of tables.
#[derive(Default)]
pub struct Haul {
    pub counts: Counts,
    pub records: Vec<GameRecord>,
    pub samples: Vec<Sample>,
    /// The players of each game, and so the number of games.
    pub roster: Roster,
    /// What a table did not say, and had to be assumed.
    pub assumptions: Vec<&'static str>,
    /// `None` if duplicates are kept.
    seen: Option<HashSet<[u8; MAX_TURNS]>>,
    /// For each game of the table being read: its number here, its score, and its turns as bits.
    table_games: HashMap<String, (u64, i8, u64)>,
}

impl Haul {
    pub(super) fn new(keep_duplicates: bool) -> Self {
        Self { seen: (!keep_duplicates).then(HashSet::new), ..Self::default() }
    }

    pub(super) fn add_game(
        &mut self,
        record: GameRecord,
        players: [String; 2],
        disagrees: bool,
    ) -> Result<(), &'static str> {
        if !self.samples.is_empty() {
            return Err(MIXED);
        } else if self.seen.as_mut().is_some_and(|seen| !seen.insert(starting_with_f5(&record))) {
            self.counts.duplicates += 1;
            return Ok(());
        }
        self.records.push(record);
        self.roster.push(players.each_ref().map(String::as_str));
        self.counts.imported += 1;
        self.counts.disagreeing += u64::from(disagrees);
        Ok(())
    }

    pub(super) fn start_table(&mut self, has_games: bool, has_sides: bool) -> Result<(), &'static str> {
        let assumptions = [
            (
                true,
                "A table has no moves, so its scores are taken as they stand, and duplicates are not looked for",
            ),
            (
                !has_games,
                "With no game column, a row is taken to continue the game of the row above if it has the same score and covers that row's squares",
            ),
            (
                !has_sides,
                "With no to_move column, the side to move is taken from the turn, unless that side has no move",
            ),
        ];
        let new: Vec<_> =
            assumptions.iter().filter(|(made, text)| *made && !self.assumptions.contains(text)).collect();
        self.assumptions.extend(new.into_iter().map(|(_, text)| *text));
        self.table_games.clear();
        if self.records.is_empty() { Ok(()) } else { Err(MIXED) }
    }

    pub(super) fn add_row(&mut self, TableRow { mut sample, game, players }: TableRow) -> Result<(), String> {
        let (next, discs) = (self.roster.games(), |sample: &Sample| sample.black_board | sample.white_board);
        sample.game = if let Some(game) = game {
            let (number, score, turns) =
                self.table_games.entry(game.to_owned()).or_insert((next, sample.last_score, 0));
            if *score != sample.last_score || *turns >> sample.turn & 1 == 1 {
                return Err("its game has an earlier row with this turn, or with another last_score".into());
            }
            *turns |= 1 << sample.turn;
            *number
        } else {
            let leads_here = |last: &&Sample| {
                last.turn < sample.turn
                    && last.last_score == sample.last_score
                    && discs(last) & !discs(&sample) == 0
            };
            self.samples.last().filter(leads_here).map_or(next, |last| last.game)
        };
        if sample.game == next {
            self.roster.push(players.each_ref().map(String::as_str));
        }
        self.samples.push(sample);
        self.counts.imported += 1;
        Ok(())
    }

    /// A checksum of all that goes into the dataset, whatever form the files had.
    pub fn content_hash(&self) -> String {
        let mut hasher = Xxh3Default::new();
        self.records.iter().for_each(|record| hasher.update(&record.moves));
        for Sample { game, to_move, black_board, white_board, last_score, .. } in &self.samples {
            let side = to_move.map_or(2, |side| side as u64);
            hasher.update(
                [*game, side, *black_board, *white_board, *last_score as u64]
                    .map(u64::to_le_bytes)
                    .as_flattened(),
            );
        }
        for name in (0..self.roster.games()).flat_map(|game| self.roster.players(game)) {
            hasher.update(name.as_bytes());
            hasher.update(b"\0");
        }
        format!("{:016x}", hasher.digest())
    }
}

/// The four first moves are symmetric, so one game has four spellings. This is the one from f5.
fn starting_with_f5(record: &GameRecord) -> [u8; MAX_TURNS] {
    const F5: u8 = 37;
    let symmetries: [fn(u8) -> u8; 4] =
        [|at| at, |at| 63 - at, |at| at % 8 * 8 + at / 8, |at| 63 - (at % 8 * 8 + at / 8)];
    let image = symmetries.into_iter().find(|image| image(record.moves[0]) == F5).unwrap_or(symmetries[0]);
    let mut moves = [0; MAX_TURNS];
    moves.iter_mut().zip(record.indexes()).for_each(|(turned, &index)| *turned = image(index));
    moves
}
