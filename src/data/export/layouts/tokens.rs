//! The `tokens` layout: a row for each game.

use super::array::{ArrayOf, ArrayRow, Elements};
use super::extra::ExportColumn;
use crate::base::error::Result;
use crate::data::export::rows::chunks::{GameChunk, KeptGame};
use crate::data::export::rows::image::{Image, Row, each};
use crate::data::export::rows::options::RowOptions;
use crate::data::record::GameRecord;
use crate::data::record::positions::GamePosition;
use crate::data::record::positions::positions;
use crate::data::store::Dataset;
use crate::rules::othello::MAX_TURNS;
use crate::rules::othello::actions::mask_of;

/// The token after the end of a game.
const PADDING: i8 = -1;

#[derive(Clone, Copy)]
pub struct WholeGame {
    pub number: u64,
    pub record: GameRecord,
}

impl ArrayRow for WholeGame {
    fn arrays(_: &Dataset, options: RowOptions, with: &[ExportColumn]) -> Vec<ArrayOf<Self>> {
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
    Elements::I8(after_each_move(images, |image, position| {
        let mine = flags(image.bitboard(position.board.mover));
        let theirs = flags(image.bitboard(position.board.waiter));
        std::array::from_fn(|square| i8::from(mine[square]) - i8::from(theirs[square]))
    }))
}

fn legal_masks(images: &[Image<WholeGame>], _: &[f32]) -> Elements {
    Elements::Bool(after_each_move(images, |image, position| flags(image.bitboard(position.legal_moves.0))))
}

#[inline]
fn flags(bits: u64) -> [bool; 64] {
    let [squares @ .., _pass] = mask_of(bits);
    squares
}

/// Describes the position after each move. What follows a game's end is zero.
fn after_each_move<T: Copy + Default>(
    images: &[Image<WholeGame>],
    describe: impl Fn(&Image<WholeGame>, GamePosition) -> [T; 64],
) -> Vec<T> {
    let mut games = vec![[[T::default(); 64]; MAX_TURNS]; images.len()];
    for (turns, image) in games.iter_mut().zip(images) {
        for (cells, position) in turns.iter_mut().zip(positions(&image.row.record).skip(1)) {
            *cells = describe(image, position);
        }
    }
    games.into_flattened().into_flattened()
}
