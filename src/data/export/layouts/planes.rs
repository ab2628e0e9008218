//! The `planes` layout: a row for each position where a move was played.

use std::sync::Arc;

use super::array::{ArrayOf, ArrayRow, Elements};
use super::column::{Cells, Column};
use super::extra::ExportColumn;
use crate::base::error::Result;
use crate::data::export::rows::chunks::{GameChunk, Joined, KeptGame};
use crate::data::export::rows::image::{Image, Row, each};
use crate::data::export::rows::options::RowOptions;
use crate::data::export::rows::sides::Sides;
use crate::data::record::positions::positions;
use crate::data::store::Dataset;
use crate::rules::game::{Game, Side, Squares};
use crate::rules::othello::MAX_TURNS;
use crate::rules::othello::actions::{mask_of, observation_of};

/// In place of where a position's values or its policy start, if it has none.
const ABSENT: u32 = u32::MAX;

/// A position, the move that was played in it, and how the game ended for the mover.
#[derive(Clone, Copy)]
pub struct PlayedPosition {
    mover: u64,
    waiter: u64,
    legal_moves: u64,
    game: u64,
    /// Where the values of the legal moves start. They are in square order.
    first_value: u32,
    /// Where its search value is, which the shares of its legal moves follow.
    search_value: u32,
    turn: u8,
    action: u8,
    outcome: i8,
    to_move: Side,
}

impl PlayedPosition {
    /// Black's and White's.
    fn discs(&self) -> [u64; 2] {
        if self.to_move == Side::Black { [self.mover, self.waiter] } else { [self.waiter, self.mover] }
    }

    fn fold(&self, sides: &Sides) -> u8 {
        sides.fold(self.game, self.discs())
    }
}

impl ArrayRow for PlayedPosition {
    fn arrays(
        dataset: &Dataset,
        options: RowOptions,
        sides: &Arc<Sides>,
        with: &[ExportColumn],
    ) -> Vec<ArrayOf<Self>> {
        let array = ArrayOf::<Self>::new;
        let mut arrays = vec![
            array("observation", &[8, 8, 2], observations),
            array("legal_action_mask", &[65], masks),
            array("action", &[], |images, _| {
                Elements::I64(each(images, |image| image.square(image.row.action).into()))
            }),
            array("outcome", &[], |images, _| Elements::I32(each(images, |image| image.row.outcome.into()))),
            array("game", &[], |images, _| Elements::I64(each(images, |image| image.row.game.cast_signed()))),
            array("turn", &[], |images, _| Elements::I32(each(images, |image| image.row.turn.into()))),
            array("current_player", &[], |images, _| {
                Elements::I32(each(images, |image| image.row.to_move as i32))
            }),
        ];
        if dataset.values_every_move() {
            arrays.push(array("move_values", &[65], move_values).joining(Joined::MoveValues));
        }
        if dataset.has_policies() {
            arrays.push(array("policy", &[65], policies).joining(Joined::MoveValues));
            arrays.push(array("search_value", &[], search_values).joining(Joined::MoveValues));
        }
        if with.contains(&ExportColumn::Fold) {
            arrays.push(ArrayOf::of_sides("fold", &[], sides, |images: &[Image<Self>], sides| {
                Elements::I32(each(images, |image| image.row.fold(sides).into()))
            }));
        }
        if with.contains(&ExportColumn::Unseen) {
            arrays.push(ArrayOf::of_sides("unseen", &[], sides, |images: &[Image<Self>], sides| {
                Elements::Bool(each(images, |image| sides.is_unseen(image.row.discs())))
            }));
        }
        if options.augment {
            arrays.push(ArrayOf::symmetry());
        }
        arrays
    }

    fn most_in_a_game(options: RowOptions) -> usize {
        MAX_TURNS.div_ceil(options.every.unwrap_or(1).into())
    }
}

impl Row for PlayedPosition {
    fn count(game: &KeptGame) -> usize {
        game.kept_turns.count_before(game.record.indexes().len())
    }

    fn read(chunk: &GameChunk, values: &mut Vec<f32>, mut visit: impl FnMut(Self)) -> Result<()> {
        let mut next_value = values.len();
        values.extend(&chunk.values);
        let first_policy = values.len();
        let mut next_policy = first_policy;
        values.extend(&chunk.policies);
        for game in &chunk.games {
            for position in positions(&game.record).filter(|position| game.kept_turns.contains(position.turn))
            {
                let Some(square) = position.played else { break };
                let mut first_value = ABSENT;
                if game.labelled_turns.contains(position.turn) {
                    first_value = next_value as u32;
                    next_value += position.legal_moves.len();
                }
                let mut search_value = ABSENT;
                if game.searched_turns.contains(position.turn) {
                    search_value = next_policy as u32;
                    next_policy += 1 + position.legal_moves.len();
                }
                let board = position.board;
                visit(Self {
                    mover: board.mover,
                    waiter: board.waiter,
                    legal_moves: position.legal_moves.0,
                    game: game.number,
                    first_value,
                    search_value,
                    turn: position.turn,
                    action: square.index(),
                    outcome: board.to_move().sign() as i8 * game.record.last_score(),
                    to_move: board.to_move(),
                });
            }
        }
        if next_value == first_policy && next_policy == values.len() {
            Ok(())
        } else {
            Err(chunk.false_values())
        }
    }
}

impl Image<PlayedPosition> {
    /// Each legal move's square and value, or nothing if the position has no values.
    #[inline]
    fn move_values<'a>(&'a self, values: &'a [f32]) -> impl Iterator<Item = (usize, f32)> {
        self.of_moves(values, self.row.first_value)
    }

    /// Each legal move's square and share, or nothing if the position was not searched.
    #[inline]
    fn policy<'a>(&'a self, values: &'a [f32]) -> impl Iterator<Item = (usize, f32)> {
        self.of_moves(values, self.row.search_value.saturating_add(1))
    }

    #[inline]
    fn of_moves<'a>(&'a self, values: &'a [f32], first: u32) -> impl Iterator<Item = (usize, f32)> {
        let squares = Squares(self.row.legal_moves).map(|square| usize::from(self.square(square.index())));
        squares.zip(values.get(first as usize..).unwrap_or_default().iter().copied())
    }

    fn search_value(&self, values: &[f32]) -> Option<f32> {
        values.get(self.row.search_value as usize).copied().filter(|value| !value.is_nan())
    }
}

fn observations(images: &[Image<PlayedPosition>], _: &[f32]) -> Elements {
    let boards = each(images, |image| {
        observation_of(image.bitboard(image.row.mover), image.bitboard(image.row.waiter))
    });
    Elements::Bool(boards.into_flattened().into_flattened().into_flattened())
}

fn masks(images: &[Image<PlayedPosition>], _: &[f32]) -> Elements {
    Elements::Bool(each(images, |image| mask_of(image.bitboard(image.row.legal_moves))).into_flattened())
}

fn move_values(images: &[Image<PlayedPosition>], values: &[f32]) -> Elements {
    prefetch_values(images, values);
    by_action(f32::NAN, images.iter().map(|image| image.move_values(values)))
}

fn policies(images: &[Image<PlayedPosition>], values: &[f32]) -> Elements {
    by_action(0.0, images.iter().map(|image| image.policy(values)))
}

fn search_values(images: &[Image<PlayedPosition>], values: &[f32]) -> Elements {
    Elements::F32(each(images, |image| image.search_value(values).unwrap_or(f32::NAN)))
}

/// The actions that a position does not list have `blank`.
fn by_action(
    blank: f32,
    positions: impl ExactSizeIterator<Item = impl Iterator<Item = (usize, f32)>>,
) -> Elements {
    let mut rows = vec![[blank; 65]; positions.len()];
    for (by_action, moves) in rows.iter_mut().zip(positions) {
        for (square, value) in moves {
            by_action[square] = value;
        }
    }
    Elements::F32(rows.into_flattened())
}

/// Shuffled rows miss the cache. In a loop with no branch to mispredict, their misses overlap.
fn prefetch_values(images: &[Image<PlayedPosition>], values: &[f32]) {
    const VALUES_IN_CACHE_LINE: usize = 16;
    let Some(last) = values.len().checked_sub(1) else { return };
    let mut touched = 0;
    for image in images {
        let first = image.row.first_value as usize;
        touched ^= values[last.min(first)].to_bits();
        touched ^= values[last.min(first.saturating_add(VALUES_IN_CACHE_LINE - 1))].to_bits();
    }
    std::hint::black_box(touched);
}

/// The planes as a table, with each board as one bitboard.
pub fn columns(
    dataset: &Dataset,
    options: RowOptions,
    sides: &Arc<Sides>,
    with: &[ExportColumn],
) -> Vec<Column<'static, PlayedPosition>> {
    let mut columns = vec![
        bitboards("mover_board", |row| row.mover),
        bitboards("opponent_board", |row| row.waiter),
        bitboards("legal_moves", |row| row.legal_moves),
        small("action", |image| image.square(image.row.action).cast_signed()),
        small("outcome", |image| image.row.outcome),
        Column::new("game", |images: &[Image<PlayedPosition>]| {
            Cells::GameNumbers(each(images, |image| image.row.game))
        }),
        small("turn", |image| image.row.turn.cast_signed()),
        small("current_player", |image| image.row.to_move as i8),
    ];
    if with.contains(&ExportColumn::Fold) {
        let sides = sides.clone();
        columns.push(Column::new("fold", move |images: &[Image<PlayedPosition>]| {
            Cells::Small(each(images, |image| image.row.fold(&sides).cast_signed()))
        }));
    }
    if with.contains(&ExportColumn::Unseen) {
        let sides = sides.clone();
        columns.push(Column::new("unseen", move |images: &[Image<PlayedPosition>]| {
            Cells::Flags(each(images, |image| sides.is_unseen(image.row.discs())))
        }));
    }
    if options.augment {
        columns.push(small("symmetry", |image| image.symmetry.cast_signed()));
    }
    if dataset.values_every_move() {
        columns.push(Column {
            name: "move_values",
            joined: Joined::MoveValues,
            cells: Box::new(|images, values| {
                by_square('v', images.iter().map(|image| image.move_values(values)))
            }),
        });
    }
    if dataset.has_policies() {
        columns.push(Column {
            name: "search_value",
            joined: Joined::MoveValues,
            cells: Box::new(|images, values| Cells::Reals(each(images, |image| image.search_value(values)))),
        });
        columns.push(Column {
            name: "policy",
            joined: Joined::MoveValues,
            cells: Box::new(|images, values| by_square('p', images.iter().map(|image| image.policy(values)))),
        });
    }
    columns
}

fn bitboards(name: &'static str, bits: fn(&PlayedPosition) -> u64) -> Column<'static, PlayedPosition> {
    Column::new(name, move |images| Cells::Bitboards(each(images, |image| image.bitboard(bits(&image.row)))))
}

fn small(name: &'static str, cell: fn(&Image<PlayedPosition>) -> i8) -> Column<'static, PlayedPosition> {
    Column::new(name, move |images| Cells::Small(each(images, cell)))
}

fn by_square(
    letter: char,
    positions: impl ExactSizeIterator<Item = impl Iterator<Item = (usize, f32)>>,
) -> Cells {
    let mut by_square = vec![Vec::new(); 64];
    let mut valued = vec![0; positions.len()];
    for (squares, moves) in valued.iter_mut().zip(positions) {
        for (square, value) in moves {
            by_square[square].push(value);
            *squares |= 1 << square;
        }
    }
    Cells::MoveValues { letter, valued, by_square }
}
