//! A dataset's games as transcripts, PGN or GGF.

use std::sync::Arc;

use crate::base::control::Control;
use crate::base::error::{Error, IoContext, Result, message};
use crate::base::files::OutputFile;
use crate::data::export::layouts::extra::ExportColumn;
use crate::data::export::layouts::tokens::WholeGame;
use crate::data::export::rows::chunks::{Joined, legal_records};
use crate::data::export::rows::image::{Image, Rows};
use crate::data::export::rows::options::RowOptions;
use crate::data::export::rows::sides::Sides;
use crate::data::export::rows::stream::{Blocking, RowStream, StoredBlock, StoredRows};
use crate::data::export::written::{RecordFormat, WrittenGame};
use crate::data::record::GameRecord;
use crate::data::store::tables::games::read_records;
use crate::data::store::tables::row_group::RowGroup;
use crate::data::store::{Dataset, DatasetTable, MOST_WORKERS};

pub fn check(format: RecordFormat, options: RowOptions, with: &[ExportColumn]) -> Result<()> {
    let subject = match format {
        RecordFormat::Transcripts => "a .txt file",
        RecordFormat::Pgn => "a .pgn file",
        RecordFormat::Ggf => "a .ggf file",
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

/// The stored games, whose numbers follow from their places.
pub fn stream<'a>(
    dataset: &'a Dataset,
    options: RowOptions,
    sides: Arc<Sides>,
    format: RecordFormat,
    control: &'a Control,
) -> RowStream<'a, WholeGame> {
    let stored = StoredRows {
        table: DatasetTable::Games,
        are_all_kept: options.split.is_none(),
        read: match format {
            RecordFormat::Transcripts => {
                |stream, block, rows| read(stream, block, rows, &|group, _| read_records(group))
            }
            // These write the passes, which only a legal game has.
            RecordFormat::Pgn | RecordFormat::Ggf => |stream, block, rows| {
                read(stream, block, rows, &|group, first| legal_records(group, first, stream.control))
            },
        },
    };
    RowStream { dataset, options, sides, control, stored: Some(stored) }
}

fn read(
    stream: &RowStream<WholeGame>,
    block: &StoredBlock,
    rows: &mut Rows<WholeGame>,
    records_of: &dyn Fn(&RowGroup, u64) -> Result<Vec<GameRecord>>,
) -> Result<()> {
    let run = stream.dataset.run();
    let mut first = run.game_range().start + block.first_row;
    for group in &block.groups {
        let games = (first..).zip(records_of(group, first)?);
        let kept = games.filter(|&(number, _)| stream.sides.keeps_game(number));
        rows.images
            .extend(kept.map(|(number, record)| Image { row: WholeGame { number, record }, symmetry: 0 }));
        first += group.rows as u64;
    }
    Ok(())
}

pub fn write(stream: &RowStream<WholeGame>, format: RecordFormat, file: &mut OutputFile) -> Result<u64> {
    let out = &file.path().to_owned();
    let has_players = format != RecordFormat::Transcripts;
    let roster = has_players.then(|| stream.dataset.roster(stream.control)).transpose()?;
    stream.start("Exporting", 1);
    let encode = |rows: &Rows<WholeGame>, text: &mut Vec<u8>| {
        text.clear();
        for Image { row: WholeGame { number, record }, .. } in &rows.images {
            let entry = roster.as_ref().map(|roster| roster.entry(*number)).unwrap_or_default();
            let game = WrittenGame { number: *number, entry, moves: record.moves(), winner_by_forfeit: None };
            game.put(format, text).writing(out)?;
        }
        Ok(())
    };
    let each_row_group = Blocking { rows: 1, joined: Joined::Nothing, most_threads: MOST_WORKERS };
    stream.for_each_block(each_row_group, &encode, &mut |text| file.put(text))
}
