//! The rows of the 130-column table: the stored samples where they will do, and otherwise a replay.

use std::io;

use super::columns::Extra;
use super::{Blocking, Export, ExportColumn, ordered};
use crate::base::error::{IoContext, Message, Result, message};
use crate::data::export::arrays::RowOptions;
use crate::data::export::arrays::{GameChunk, Image, Joined};
use crate::data::record::positions::positions;
use crate::data::record::{Roster, Sample};
use crate::data::store::reading::RowGroup;
use crate::data::store::tables::samples::SampleReader;
use crate::data::store::{DatasetTable, MOST_WORKERS};
use crate::rules::game::{Game, Side};

/// Small row groups are gathered until they have this many samples, to be worth a thread's while.
pub const BLOCK_ROWS: usize = 30_000;

/// An export of the table under way.
pub struct SampleExport<'a> {
    pub export: Export<'a>,
    pub extras: Vec<Extra<'a>>,
}

/// Consecutive rows of the table. There is at least one.
#[derive(Clone, Copy)]
pub struct SampleBlock<'a> {
    pub samples: &'a [Sample],
    /// The move that was played from each. It may be empty if the table has no such column.
    pub actions: &'a [Option<i8>],
}

/// What each thread keeps from one block to the next.
#[derive(Default)]
struct Workspace<T> {
    reader: SampleReader,
    samples: Vec<Sample>,
    actions: Vec<Option<i8>>,
    rows: usize,
    encoded: T,
}

impl SampleExport<'_> {
    pub fn check(options: RowOptions, with: &[ExportColumn]) -> Result<()> {
        options.check()?;
        ExportColumn::check_list(with, &ExportColumn::OF_TABLE, "the table")
    }

    pub fn check_dataset(export: &Export) -> Result<()> {
        if export.with.contains(&ExportColumn::ExactScore) {
            export.dataset.check_has_exact_score()?;
        }
        match reason_to_replay(export) {
            Some(setting) => {
                export.dataset.check_has_moves(Message::from("which ").then(setting).then(" needs"))
            }
            None => Ok(()),
        }
    }

    pub fn run(export: &Export, write: impl FnOnce(&SampleExport) -> Result<u64>) -> Result<u64> {
        let Export { dataset, with, control, .. } = *export;
        let has_players = with.contains(&ExportColumn::Black) || with.contains(&ExportColumn::White);
        let roster = if has_players { dataset.roster(control)? } else { Roster::default() };
        let every = export.options.every.or(Some(dataset.run().every()));
        let options = RowOptions { every, ..export.options };
        let extras =
            with.iter().filter_map(|column| column.describe(dataset.run(), options, &roster)).collect();
        write(&SampleExport { export: Export { options, ..*export }, extras })
    }

    /// Announces this many passes over the rows.
    pub fn start(&self, stage: &str, passes: usize) {
        let Export { dataset, control, .. } = self.export;
        let steps = if self.is_replayed() { dataset.game_count() } else { dataset.sample_count() };
        control.start(stage, steps.saturating_mul(passes as u64));
    }

    pub fn count_rows(&self) -> Result<u64> {
        if self.is_as_stored() {
            return Ok(self.export.dataset.sample_count());
        }
        self.start("Counting", 1);
        self.for_each_block(BLOCK_ROWS, |_, ()| {}, |()| Ok(()))
    }

    fn is_replayed(&self) -> bool {
        reason_to_replay(&self.export).is_some()
    }

    fn is_as_stored(&self) -> bool {
        let RowOptions { every, split, skip_opening, .. } = self.export.options;
        !self.is_replayed()
            && every == Some(self.export.dataset.run().every())
            && split.is_none()
            && !skip_opening
    }

    /// Encodes the samples in blocks of about `rows`, on all threads, and writes the blocks in order.
    /// Gives the number of samples.
    pub fn for_each_block<T: Default>(
        &self,
        rows: usize,
        encode: impl Fn(SampleBlock, &mut T) + Sync,
        mut write: impl FnMut(&T) -> io::Result<()> + Send,
    ) -> Result<u64> {
        let encode = |block: SampleBlock, encoded: &mut T| {
            if !block.samples.is_empty() {
                encode(block, encoded);
            }
            block.samples.len()
        };
        let mut written = 0;
        let write = |workspace: &Workspace<T>| {
            written += workspace.rows as u64;
            if workspace.rows == 0 { Ok(()) } else { write(&workspace.encoded) }
        };
        if self.is_replayed() {
            self.for_each_replayed_block(rows, encode, write)?;
        } else {
            self.for_each_stored_block(rows, encode, write)?;
        }
        Ok(written)
    }

    fn for_each_stored_block<T: Default>(
        &self,
        rows: usize,
        encode: impl Fn(SampleBlock, &mut T) -> usize + Sync,
        mut write: impl FnMut(&Workspace<T>) -> io::Result<()> + Send,
    ) -> Result<()> {
        let Export { dataset, out, options, control, .. } = self.export;
        let turns = options.kept_turns(dataset.run());
        let is_kept =
            |sample: &&Sample| turns.contains(sample.turn) && options.keeps_game(dataset.run(), sample.game);
        let mut groups = dataset.row_groups(DatasetTable::Samples, control);
        ordered::run(
            MOST_WORKERS,
            std::iter::from_fn(|| next_groups(&mut groups, rows).transpose()),
            |groups, workspace: &mut Workspace<T>| {
                control.stop_if_cancelled()?;
                let mut samples = workspace.reader.read(&groups)?;
                control.advance(samples.len() as u64);
                if !self.is_as_stored() {
                    workspace.samples.clear();
                    workspace.samples.extend(samples.iter().filter(is_kept));
                    samples = &workspace.samples;
                }
                workspace.rows = encode(SampleBlock { samples, actions: &[] }, &mut workspace.encoded);
                Ok(())
            },
            |workspace| write(workspace).writing(out),
        )
    }

    fn for_each_replayed_block<T: Default>(
        &self,
        rows: usize,
        encode: impl Fn(SampleBlock, &mut T) -> usize + Sync,
        write: impl FnMut(&Workspace<T>) -> io::Result<()> + Send,
    ) -> Result<()> {
        let has_exact_score = self.export.with.contains(&ExportColumn::ExactScore);
        let blocking = Blocking {
            rows,
            // No sample is taken at turn 0, and one is at the end.
            rows_of_game: |game| {
                game.kept_turns.count_before(game.record.indexes().len() + 1)
                    - game.kept_turns.count_before(1)
            },
            joined: if has_exact_score { Joined::ExactScores } else { Joined::Nothing },
            most_threads: MOST_WORKERS,
        };
        let replay_and_encode = |games: &GameChunk, workspace: &mut Workspace<T>| {
            workspace.replay(games, self.export.options.symmetries());
            let block = SampleBlock { samples: &workspace.samples, actions: &workspace.actions };
            workspace.rows = encode(block, &mut workspace.encoded);
            Ok(())
        };
        self.export.for_each_game_block(&blocking, replay_and_encode, write)
    }
}

/// The option for which the stored samples will not do, if there is one.
fn reason_to_replay(export: &Export) -> Option<Message> {
    let stored_every = export.dataset.run().every();
    if export.options.augment {
        Some(message!("{}", "augment"))
    } else if export.with.contains(&ExportColumn::Action) {
        Some(message!("{} action", "with"))
    } else {
        let every = export.options.every.filter(|every| !every.is_multiple_of(stored_every))?;
        Some(message!("{} {every}", "every"))
    }
}

impl<T> Workspace<T> {
    fn replay(&mut self, chunk: &GameChunk, symmetries: u8) {
        self.samples.clear();
        self.actions.clear();
        let mut solved = chunk.solved.iter().peekable();
        for game in &chunk.games {
            let sampled = positions(&game.record).skip(1);
            for position in sampled.filter(|position| game.kept_turns.contains(position.turn)) {
                let stored =
                    solved.next_if(|sample| sample.game == game.number && sample.turn == position.turn);
                for symmetry in 0..symmetries {
                    let image = Image { row: position.board, symmetry };
                    self.samples.push(Sample {
                        game: game.number,
                        turn: position.turn,
                        to_move: position.played.map(|_| image.row.to_move()),
                        black_board: image.bitboard(image.row.discs(Side::Black).0),
                        white_board: image.bitboard(image.row.discs(Side::White).0),
                        last_score: game.record.last_score(),
                        exact_score: stored.and_then(|sample| sample.exact_score),
                    });
                    self.actions
                        .push(position.played.map(|square| image.square(square.index()).cast_signed()));
                }
            }
        }
    }
}

/// The next groups that have at least `rows` rows, or else all that are left.
fn next_groups(
    groups: &mut impl Iterator<Item = Result<RowGroup>>,
    rows: usize,
) -> Result<Option<Vec<RowGroup>>> {
    /// Each group may keep a file open.
    const MOST_GROUPS: usize = 8;
    let mut block = Vec::new();
    let mut gathered = 0;
    while gathered < rows && block.len() < MOST_GROUPS {
        let Some(group) = groups.next().transpose()? else { break };
        gathered += group.rows;
        block.push(group);
    }
    Ok((!block.is_empty()).then_some(block))
}
