//! The 130-column table: a row for each sampled board.

use std::sync::Arc;

use super::column::{Cells, Column};
use super::extra::ExportColumn;
use crate::base::control::Control;
use crate::base::error::{Message, Result, message};
use crate::data::export::rows::chunks::{GameChunk, Joined, KeptGame};
use crate::data::export::rows::image::{Image, Row, Rows, each};
use crate::data::export::rows::options::RowOptions;
use crate::data::export::rows::sides::Sides;
use crate::data::export::rows::stream::{RowStream, StoredBlock, StoredRows};
use crate::data::record::positions::positions;
use crate::data::record::{Roster, Sample};
use crate::data::split::Split;
use crate::data::store::tables::samples::{SIDE_NAMES, SampleReader};
use crate::data::store::{Dataset, DatasetTable};
use crate::rules::game::{Game, Side};

#[derive(Clone, Copy)]
pub struct SampleRow {
    sample: Sample,
    /// The square that was played next. Only a replay finds it.
    action: Option<u8>,
}

impl Row for SampleRow {
    /// No sample is taken at turn 0, and one is at the end.
    fn count(game: &KeptGame) -> usize {
        game.kept_turns.count_before(game.record.indexes().len() + 1) - game.kept_turns.count_before(1)
    }

    fn read(chunk: &GameChunk, _: &mut Vec<f32>, mut visit: impl FnMut(Self)) -> Result<()> {
        let mut solved = chunk.solved.iter().peekable();
        for game in &chunk.games {
            let sampled = positions(&game.record).skip(1);
            for position in sampled.filter(|position| game.kept_turns.contains(position.turn)) {
                let stored =
                    solved.next_if(|sample| sample.game == game.number && sample.turn == position.turn);
                let sample = Sample {
                    game: game.number,
                    turn: position.turn,
                    to_move: position.played.map(|_| position.board.to_move()),
                    black_board: position.board.discs(Side::Black).0,
                    white_board: position.board.discs(Side::White).0,
                    last_score: game.record.last_score(),
                    exact_score: stored.and_then(|sample| sample.exact_score),
                };
                visit(Self { sample, action: position.played.map(|square| square.index()) });
            }
        }
        Ok(())
    }
}

pub fn check(options: RowOptions, with: &[ExportColumn]) -> Result<()> {
    options.check()?;
    ExportColumn::check_list(with, &ExportColumn::OF_TABLE, options.rule, "the table")
}

/// The options as they apply to a dataset, unless it lacks something that they need.
pub fn options_for(dataset: &Dataset, options: RowOptions, with: &[ExportColumn]) -> Result<RowOptions> {
    if with.contains(&ExportColumn::ExactScore) {
        dataset.check_has_exact_score()?;
    }
    if let Some(setting) = reason_to_replay(dataset, options, with) {
        dataset.check_has_moves(Message::from("which ").then(setting).then(" needs"))?;
    }
    Ok(RowOptions { every: options.every.or(Some(dataset.run().every())), ..options })
}

/// The option for which the stored samples will not do, if there is one.
fn reason_to_replay(dataset: &Dataset, options: RowOptions, with: &[ExportColumn]) -> Option<Message> {
    if options.augment {
        Some(message!("{}", "augment"))
    } else if with.contains(&ExportColumn::Action) {
        Some(message!("{} action", "with"))
    } else {
        let every = options.every.filter(|every| !every.is_multiple_of(dataset.run().every()))?;
        Some(message!("{} {every}", "every"))
    }
}

/// The stored samples where they will do, and otherwise a replay.
pub fn stream<'a>(
    dataset: &'a Dataset,
    options: RowOptions,
    sides: Arc<Sides>,
    with: &[ExportColumn],
    control: &'a Control,
) -> RowStream<'a, SampleRow> {
    let stored_every = Some(dataset.run().every());
    let stored = reason_to_replay(dataset, options, with).is_none().then_some(StoredRows {
        table: DatasetTable::Samples,
        are_all_kept: options.every == stored_every && options.split.is_none() && !options.skip_opening,
        read: read_stored,
    });
    RowStream { dataset, options, sides, control, stored }
}

fn read_stored(stream: &RowStream<SampleRow>, block: &StoredBlock, rows: &mut Rows<SampleRow>) -> Result<()> {
    let turns = stream.options.kept_turns(stream.dataset.run());
    let is_kept = |sample: &&Sample| turns.contains(sample.turn) && stream.sides.keeps_sample(sample);
    let image = |&sample: &Sample| Image { row: SampleRow { sample, action: None }, symmetry: 0 };
    rows.images.extend(SampleReader::default().read(&block.groups)?.iter().filter(is_kept).map(image));
    Ok(())
}

/// The turn, the board, the final score, and then those that are asked for.
pub fn columns<'a>(
    stream: &RowStream<'a, SampleRow>,
    with: &[ExportColumn],
) -> Result<Vec<Column<'a, SampleRow>>> {
    let RowStream { dataset, control, .. } = *stream;
    let has_players = with.contains(&ExportColumn::Black) || with.contains(&ExportColumn::White);
    let roster = Arc::new(if has_players { dataset.roster(control)? } else { Roster::default() });
    let mut columns = vec![
        of_samples("turn", Cells::Small, |sample| sample.turn.cast_signed()),
        Column::new("discs", |images| Cells::Discs(each(images, discs))),
        of_samples("last_score", Cells::Small, |sample| sample.last_score),
    ];
    for extra in with {
        let name = extra.name();
        let sides = stream.sides.clone();
        columns.push(match extra {
            ExportColumn::Game => of_samples(name, Cells::GameNumbers, |sample| sample.game),
            ExportColumn::Split => labelled(name, &["train", "test"], move |sample| {
                Some(sides.place(sample.game, boards(sample)).is_in(Split::Test).into())
            }),
            ExportColumn::Fold => of_samples(name, Cells::Small, move |sample| {
                sides.fold(sample.game, boards(sample)).cast_signed()
            }),
            ExportColumn::Unseen => {
                of_samples(name, Cells::Flags, move |sample| sides.is_unseen(boards(sample)))
            }
            ExportColumn::ToMove => {
                labelled(name, &SIDE_NAMES, |sample| sample.to_move.map(|side| side as u32))
            }
            ExportColumn::Black => players(Side::Black, &roster),
            ExportColumn::White => players(Side::White, &roster),
            ExportColumn::ExactScore => Column {
                joined: Joined::ExactScores,
                ..of_samples(name, Cells::Scores, |sample| sample.exact_score)
            },
            ExportColumn::Action => Column::new(name, |images| Cells::Squares(each(images, action))),
            ExportColumn::Boards | ExportColumn::Legal => unreachable!("the plan was checked"),
        });
    }
    Ok(columns)
}

fn boards(sample: &Sample) -> [u64; 2] {
    [sample.black_board, sample.white_board]
}

fn discs(image: &Image<SampleRow>) -> [u64; 2] {
    let boards = boards(&image.row.sample);
    if image.symmetry == 0 { boards } else { boards.map(|board| image.bitboard(board)) }
}

fn action(image: &Image<SampleRow>) -> Option<i8> {
    Some(image.square(image.row.action?).cast_signed())
}

/// A column that no symmetry changes.
fn of_samples<'a, T>(
    name: &'static str,
    sort: impl Fn(Vec<T>) -> Cells + Sync + 'a,
    cell: impl Fn(&Sample) -> T + Sync + 'a,
) -> Column<'a, SampleRow> {
    Column::new(name, move |images: &[Image<SampleRow>]| sort(each(images, |image| cell(&image.row.sample))))
}

fn labelled<'a>(
    name: &'static str,
    labels: &[impl AsRef<str>],
    index: impl Fn(&Sample) -> Option<u32> + Sync + 'a,
) -> Column<'a, SampleRow> {
    let labels: Arc<[String]> = labels.iter().map(|label| label.as_ref().to_owned()).collect();
    of_samples(name, move |indexes| Cells::Labels { labels: labels.clone(), indexes }, index)
}

fn players(side: Side, roster: &Arc<Roster>) -> Column<'static, SampleRow> {
    let names = &roster.names[side as usize].all;
    let roster = roster.clone();
    labelled(side.name(), names, move |sample| {
        roster.names[side as usize].known(roster.row(sample.game).seats[side as usize])
    })
}
