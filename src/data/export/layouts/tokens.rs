//! The `tokens` layout: a row for each game.

use std::sync::Arc;

use super::array::{ArrayOf, ArrayRow, Elements};
use super::extra::ExportColumn;
use crate::base::error::Result;
use crate::data::export::rows::chunks::{GameChunk, KeptGame};
use crate::data::export::rows::image::{Image, Row, each};
use crate::data::export::rows::options::RowOptions;
use crate::data::export::rows::sides::{Sides, discs_of};
use crate::data::record::GameRecord;
use crate::data::record::positions::{GamePosition, positions};
use crate::data::store::Dataset;
use crate::rules::game::Game;
use crate::rules::othello::actions::mask_of;
use crate::rules::othello::{Board, MAX_TURNS};

/// The token after the end of a game.
const PADDING: i8 = -1;

#[derive(Clone, Copy)]
pub struct WholeGame {
    pub number: u64,
    pub record: GameRecord,
}

impl ArrayRow for WholeGame {
    fn arrays(
        _: &Dataset,
        options: RowOptions,
        sides: &Arc<Sides>,
        with: &[ExportColumn],
    ) -> Vec<ArrayOf<Self>> {
        let array = ArrayOf::<Self>::new;
        let mut arrays = vec![
            array("tokens", &[MAX_TURNS], |images, _| moves_from(0, images)),
            array("game", &[], |images, _| {
                Elements::I64(each(images, |image| image.row.number.cast_signed()))
            }),
            array("last_score", &[], |images, _| {
                Elements::I32(each(images, |image| image.row.record.last_score().into()))
            }),
        ];
        if with.contains(&ExportColumn::Boards) {
            arrays.push(array("boards", &[MAX_TURNS, 8, 8], boards));
        }
        if with.contains(&ExportColumn::Legal) {
            arrays.push(array("legal", &[MAX_TURNS, 64], legal_masks));
        }
        if with.contains(&ExportColumn::Action) {
            arrays.push(array("action", &[MAX_TURNS], |images, _| moves_from(1, images)));
        }
        if with.contains(&ExportColumn::ToMove) {
            arrays.push(array("to_move", &[MAX_TURNS], sides_to_move));
        }
        if with.contains(&ExportColumn::Fold) {
            arrays.push(ArrayOf::of_sides("fold", &[], sides, folds));
        }
        if with.contains(&ExportColumn::Unseen) {
            arrays.push(ArrayOf::of_sides("unseen", &[MAX_TURNS], sides, unseen));
        }
        if options.augment {
            arrays.push(ArrayOf::symmetry());
        }
        arrays
    }

    fn most_in_a_game(_: RowOptions) -> usize {
        1
    }
}

impl Row for WholeGame {
    fn count(_: &KeptGame) -> usize {
        1
    }

    fn read(chunk: &GameChunk, _: &mut Vec<f32>, mut visit: impl FnMut(Self)) -> Result<()> {
        for game in &chunk.games {
            visit(Self { number: game.number, record: game.record });
        }
        Ok(())
    }
}

fn moves_from(first_turn: usize, images: &[Image<WholeGame>]) -> Elements {
    let rows = each(images, |image| {
        let mut tokens = [PADDING; MAX_TURNS];
        for (token, &index) in tokens.iter_mut().zip(&image.row.record.indexes()[first_turn..]) {
            *token = image.square(index).cast_signed();
        }
        tokens
    });
    Elements::I8(rows.into_flattened())
}

fn boards(images: &[Image<WholeGame>], _: &[f32]) -> Elements {
    let boards = after_each_move(images, [0; 64], |image, position| {
        let mine = flags(image.bitboard(position.board.mover));
        let theirs = flags(image.bitboard(position.board.waiter));
        std::array::from_fn(|square| i8::from(mine[square]) - i8::from(theirs[square]))
    });
    Elements::I8(boards.into_flattened())
}

fn legal_masks(images: &[Image<WholeGame>], _: &[f32]) -> Elements {
    let masks = after_each_move(images, [false; 64], |image, at| flags(image.bitboard(at.legal_moves.0)));
    Elements::Bool(masks.into_flattened())
}

#[inline]
fn flags(bits: u64) -> [bool; 64] {
    let [squares @ .., _pass] = mask_of(bits);
    squares
}

fn sides_to_move(images: &[Image<WholeGame>], _: &[f32]) -> Elements {
    let side = |_: &_, at: GamePosition| at.played.map_or(PADDING, |_| at.board.to_move() as i8);
    Elements::I8(after_each_move(images, PADDING, side))
}

fn folds(images: &[Image<WholeGame>], sides: &Sides) -> Elements {
    Elements::I32(each(images, |image| sides.fold(image.row.number, discs_of(&Board::START)).into()))
}

fn unseen(images: &[Image<WholeGame>], sides: &Sides) -> Elements {
    Elements::Bool(after_each_move(images, false, |_, position| sides.is_unseen(discs_of(&position.board))))
}

/// Describes the position after each move. `padding` follows a game's end.
fn after_each_move<T: Copy>(
    images: &[Image<WholeGame>],
    padding: T,
    describe: impl Fn(&Image<WholeGame>, GamePosition) -> T,
) -> Vec<T> {
    let mut games = vec![[padding; MAX_TURNS]; images.len()];
    for (turns, image) in games.iter_mut().zip(images) {
        for (cells, position) in turns.iter_mut().zip(positions(&image.row.record).skip(1)) {
            *cells = describe(image, position);
        }
    }
    games.into_flattened()
}
