//! Whole games as text: transcripts, PGN and GGF.

use std::io::{self, Write};

use super::{Export, ExportColumn, ordered};
use crate::base::error::{Error, IoContext, Result};
use crate::base::files::OutputFile;
use crate::data::dataset::arrays::{legal_records, positions};
use crate::data::dataset::tables::games::read_records;
use crate::data::dataset::{DatasetTable, MOST_WORKERS, RowOptions};
use crate::data::import::names::{PERCENT, WrittenNames};
use crate::data::record::{GameRecord, Roster};
use crate::rules::game::{Game, Side, Square};

/// PGN's lines are at most 80 characters long.
const PLIES_PER_LINE: usize = 16;
const GGF_START: &str = "8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *";

#[derive(Clone, Copy, PartialEq)]
pub enum RecordFormat {
    Transcripts,
    Pgn,
    Ggf,
}

impl RecordFormat {
    pub fn check(self, options: RowOptions, with: &[ExportColumn]) -> Result<()> {
        let subject = match self {
            Self::Transcripts => "a .txt file",
            Self::Pgn => "a .pgn file",
            Self::Ggf => "a .ggf file",
        };
        options.check()?;
        options.check_whole_games(subject)?;
        let flag = if !with.is_empty() {
            "--with"
        } else if options.augment {
            "--augment"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!("{subject} holds transcripts alone, so {flag} does not apply")))
    }
}

#[derive(Default)]
struct WrittenGames {
    text: Vec<u8>,
    count: u64,
}

pub fn write(export: &Export, format: RecordFormat, file: &mut OutputFile) -> Result<u64> {
    let Export { dataset, out, options, control, .. } = *export;
    let is_bare = format == RecordFormat::Transcripts;
    let roster = if is_bare { Roster::default() } else { dataset.roster(control)? };
    control.start("Exporting", dataset.game_count());
    let mut next_game = dataset.run().game_range().start;
    let numbered_groups = dataset.row_groups(DatasetTable::Games, control).map(|group| {
        let group = group?;
        let first = next_game;
        next_game += group.rows as u64;
        Ok((first, group))
    });
    let mut count = 0;
    ordered::run(
        MOST_WORKERS,
        numbered_groups,
        |(first, group), written: &mut WrittenGames| {
            control.stop_if_cancelled()?;
            written.text.clear();
            written.count = 0;
            // Only a replay finds the passes.
            let records =
                if is_bare { read_records(&group)? } else { legal_records(&group, first, control)? };
            for (game, record) in (first..).zip(&records) {
                if options.keeps_game(dataset.run(), game) {
                    put_game(format, game, record, &roster, &mut written.text).writing(out)?;
                    written.count += 1;
                }
            }
            control.advance(group.rows as u64);
            Ok(())
        },
        |written| {
            count += written.count;
            export.put(&written.text, file)
        },
    )?;
    Ok(count)
}

fn put_game(
    format: RecordFormat,
    game: u64,
    record: &GameRecord,
    roster: &Roster,
    text: &mut Vec<u8>,
) -> io::Result<()> {
    match format {
        RecordFormat::Transcripts => {
            text.extend(record.moves().flat_map(|square| square.name()));
            writeln!(text)
        }
        RecordFormat::Pgn => put_pgn(game, record, &WrittenNames::for_pgn(roster.players(game)), text),
        RecordFormat::Ggf => put_ggf(record, &WrittenNames::for_ggf(roster.players(game)), text),
    }
}

/// The moves with `None` for each pass, so that Black's and White's alternate.
fn plies(record: &GameRecord) -> Vec<Option<Square>> {
    let mut plies = Vec::new();
    for position in positions(record).filter(|position| position.played.is_some()) {
        if position.board.to_move() as usize != plies.len() % 2 {
            plies.push(None);
        }
        plies.push(position.played);
    }
    plies
}

fn put_pgn(game: u64, record: &GameRecord, names: &WrittenNames, text: &mut Vec<u8>) -> io::Result<()> {
    let result = format!("{}-{}", record.discs(Side::Black), record.discs(Side::White));
    writeln!(text, "[Event \"?\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"{game}\"]")?;
    writeln!(text, "[Black \"{}\"]\n[White \"{}\"]\n[Result \"{result}\"]", names.black, names.white)?;
    if names.are_encoded {
        writeln!(text, "[NameEncoding \"{PERCENT}\"]")?;
    }
    for (index, ply) in plies(record).into_iter().enumerate() {
        text.push(if index % PLIES_PER_LINE == 0 { b'\n' } else { b' ' });
        if index % 2 == 0 {
            write!(text, "{}. ", index / 2 + 1)?;
        }
        text.extend(ply.map_or(*b"--", |square| square.name()));
    }
    writeln!(text, "\n{result}\n")
}

fn put_ggf(record: &GameRecord, names: &WrittenNames, text: &mut Vec<u8>) -> io::Result<()> {
    write!(text, "(;GM[Othello]PC[selfplay]PB[{}]PW[{}]", names.black, names.white)?;
    if names.are_encoded {
        write!(text, "NE[{PERCENT}]")?;
    }
    write!(text, "RE[{:+}]TY[8]BO[{GGF_START}]", record.last_score())?;
    for (ply, side) in plies(record).into_iter().zip(b"BW".iter().cycle()) {
        let [column, row] = ply.map_or(*b"PA", |square| square.name());
        text.extend([*side, b'[', column, row, b']']);
    }
    writeln!(text, ";)")
}
