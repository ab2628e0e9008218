//! A dataset's games as transcripts, PGN or GGF.

use super::{Export, ExportColumn, ordered};
use crate::base::error::{Error, IoContext, Result, message};
use crate::base::files::OutputFile;
use crate::data::export::arrays::RowOptions;
use crate::data::export::arrays::legal_records;
pub use crate::data::export::written::RecordFormat;
use crate::data::export::written::WrittenGame;
use crate::data::record::Roster;
use crate::data::store::tables::games::read_records;
use crate::data::store::{DatasetTable, MOST_WORKERS};

impl RecordFormat {
    pub fn check(self, options: RowOptions, with: &[ExportColumn]) -> Result<()> {
        let subject = match self {
            Self::Transcripts => "a .txt file",
            Self::Pgn => "a .pgn file",
            Self::Ggf => "a .ggf file",
        };
        options.check()?;
        options.check_whole_games(subject)?;
        let setting = if !with.is_empty() {
            "with"
        } else if options.augment {
            "augment"
        } else {
            return Ok(());
        };
        Err(Error::Invalid(message!("{subject} holds transcripts alone, so {} does not apply", setting)))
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
                    let players = if is_bare { [""; 2] } else { roster.players(game) };
                    let game =
                        WrittenGame { number: game, players, moves: record.moves(), winner_by_forfeit: None };
                    game.put(format, &mut written.text).writing(out)?;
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
