//! The table with a row for each sampled board.

use std::ops::RangeInclusive;

use super::{Nulls, StoredColumn};
use crate::base::error::Result;
use crate::data::record::Sample;
use crate::data::store::Run;
use crate::data::store::parquet::{ColumnValues, NULL, ValueType};
use crate::data::store::reading::RowGroup;
use crate::rules::game::Side;

/// In the order of [`Side`].
pub const SIDE_NAMES: [&str; 2] = ["black", "white"];

const SCORES: RangeInclusive<i64> = -64..=64;

pub struct SampleColumn {
    pub stored: StoredColumn,
    /// Whether a run has this column.
    is_in: fn(&Run) -> bool,
    /// Sets its field of each sample, and says whether every value was a possible one.
    read: fn(&ColumnValues, &mut [Sample]) -> bool,
}

static COLUMNS: [SampleColumn; 7] = [
    SampleColumn {
        stored: StoredColumn {
            name: "game",
            value_type: ValueType::Int64,
            nulls: Nulls::Never,
            write: |block, group| group.rising(block.columns.first_game, &block.columns.samples.game),
        },
        is_in: |_| true,
        read: |values, samples| fill(values, samples, |_| true, |sample, game| sample.game = game as u64),
    },
    SampleColumn {
        stored: StoredColumn {
            name: "turn",
            value_type: ValueType::Int32,
            nulls: Nulls::Never,
            write: |block, group| {
                group.small(block.columns.samples.turn.iter().map(|turn| turn.cast_signed()))
            },
        },
        is_in: |_| true,
        read: |values, samples| {
            fill(values, samples, |turn| (1..=60).contains(&turn), |sample, turn| sample.turn = turn as u8)
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "to_move",
            value_type: ValueType::Text,
            nulls: Nulls::Possible,
            write: |block, group| {
                let sides = block.columns.samples.to_move.iter();
                group.labels(&SIDE_NAMES, sides.map(|side| side.map(|side| side as u32)));
            },
        },
        is_in: |_| true,
        read: read_sides,
    },
    SampleColumn {
        stored: StoredColumn {
            name: "black_board",
            value_type: ValueType::UInt64,
            nulls: Nulls::Never,
            write: |block, group| group.bitboards(&block.columns.samples.black_board),
        },
        is_in: |_| true,
        read: |values, samples| {
            fill(values, samples, |_| true, |sample, bits| sample.black_board = bits as u64)
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "white_board",
            value_type: ValueType::UInt64,
            nulls: Nulls::Never,
            write: |block, group| group.bitboards(&block.columns.samples.white_board),
        },
        is_in: |_| true,
        read: |values, samples| {
            fill(values, samples, |_| true, |sample, bits| sample.white_board = bits as u64)
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "last_score",
            value_type: ValueType::Int32,
            nulls: Nulls::Never,
            write: |block, group| group.small(block.columns.samples.last_score.iter().copied()),
        },
        is_in: |_| true,
        read: |values, samples| {
            let is_possible = |score| SCORES.contains(&score);
            fill(values, samples, is_possible, |sample, score| sample.last_score = score as i8)
        },
    },
    SampleColumn {
        stored: StoredColumn {
            name: "exact_score",
            value_type: ValueType::Int32,
            nulls: Nulls::Possible,
            write: |block, group| group.optional_small(block.columns.samples.exact_score.iter().copied()),
        },
        is_in: |run| run.exact_empties().is_some(),
        read: |values, samples| {
            let is_possible = |score| score == NULL || SCORES.contains(&score);
            fill(values, samples, is_possible, |sample, score| sample.exact_score = score.try_into().ok())
        },
    },
];

pub fn columns(run: &Run) -> impl Iterator<Item = &'static SampleColumn> {
    COLUMNS.iter().filter(|column| (column.is_in)(run))
}

/// Reads row groups of samples, each into the memory of the last.
#[derive(Default)]
pub struct SampleReader {
    values: ColumnValues,
    samples: Vec<Sample>,
}

impl SampleReader {
    /// The samples of these groups, which are all of one dataset.
    pub fn read(&mut self, groups: &[RowGroup]) -> Result<&[Sample]> {
        self.samples.resize(groups.iter().map(|group| group.rows).sum(), Sample::default());
        let mut start = 0;
        let mut latest_game = 0;
        for group in groups {
            let samples = &mut self.samples[start..start + group.rows];
            let mut is_sound = true;
            for column in columns(group.run()) {
                group.read_column(&column.stored, &mut self.values)?;
                is_sound &= (column.read)(&self.values, samples);
            }
            let games = group.run().game_range();
            for sample in samples {
                is_sound &= board_fits_turn(sample) & (latest_game..games.end).contains(&sample.game);
                latest_game = sample.game;
            }
            if !is_sound {
                return Err(group.damaged("it holds an impossible sample"));
            }
            start += group.rows;
        }
        Ok(&self.samples)
    }

    pub fn read_one(&mut self, group: RowGroup) -> Result<&[Sample]> {
        self.read(&[group])
    }
}

fn board_fits_turn(sample: &Sample) -> bool {
    let discs = (sample.black_board | sample.white_board).count_ones();
    sample.black_board & sample.white_board == 0 && discs == u32::from(sample.turn) + 4
}

#[inline(always)]
fn fill(
    values: &ColumnValues,
    samples: &mut [Sample],
    is_possible: impl Fn(i64) -> bool,
    set: impl Fn(&mut Sample, i64),
) -> bool {
    let mut all_possible = true;
    for (sample, &value) in samples.iter_mut().zip(values.integers()) {
        all_possible &= is_possible(value);
        set(sample, value);
    }
    all_possible
}

fn read_sides(values: &ColumnValues, samples: &mut [Sample]) -> bool {
    let named =
        |name: &[u8]| [Side::Black, Side::White].into_iter().find(|side| side.name().as_bytes() == name);
    let Some(sides) = values.entries().map(named).collect::<Option<Vec<Side>>>() else { return false };
    let side = |index: i64| sides.get(usize::try_from(index).ok()?).copied();
    fill(values, samples, |_| true, |sample, index| sample.to_move = side(index))
}
