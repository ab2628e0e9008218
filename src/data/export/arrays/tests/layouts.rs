//! The truth is the naive board, on which the whole game is played again under each symmetry.

use std::collections::{HashMap, HashSet};

use super::{labelled, played, row_of};
use crate::base::control::Control;
use crate::data::export::{ArrayLayout, ExportColumn, Selection};
use crate::data::generate::Settings;
use crate::data::record::GameRecord;
use crate::data::store::tables::values::read_values;
use crate::data::store::{Dataset, DatasetTable};
use crate::rules::game::{Game, Next, Side, Square, Squares};
use crate::rules::othello::Board;
use crate::rules::othello::naive::NaiveBoard;

/// Where the documented symmetries take a square.
fn image_of(square: Square, symmetry: usize) -> Square {
    let (row, column) = (square.index() / 8, square.index() % 8);
    let (row, column) = if symmetry < 4 { (row, column) } else { (column, row) };
    let (row, column) =
        [(row, column), (7 - row, column), (7 - row, 7 - column), (row, 7 - column)][symmetry % 4];
    Square::new(8 * row + column).unwrap()
}

/// The board before each move, and at the end.
fn naive_boards(record: &GameRecord, symmetry: usize) -> Vec<NaiveBoard> {
    let discs = |side| Board::START.discs(side).map(|square| image_of(square, symmetry).bit()).sum();
    let mut boards =
        vec![NaiveBoard::from(Board::new(discs(Side::Black), discs(Side::White), Side::Black).unwrap())];
    for square in record.moves() {
        let after = boards.last().unwrap().place(image_of(square, symmetry));
        boards.push(if after.next() == Next::Pass { after.pass() } else { after });
    }
    boards
}

fn records(dataset: &Dataset) -> Vec<GameRecord> {
    let mut records = Vec::new();
    dataset.for_each_game(|_, record| records.push(*record)).unwrap();
    records
}

fn cells<T: Into<f64>>(numbers: impl IntoIterator<Item = T>) -> Vec<Option<f64>> {
    numbers.into_iter().map(|number| Some(number.into())).collect()
}

fn legal_squares(board: &NaiveBoard) -> Vec<bool> {
    let moves = board.moves();
    Squares(u64::MAX).map(|square| moves.contains(&square)).collect()
}

/// Games with passes, early endings and asymmetric boards among them.
fn assert_varied(records: &[GameRecord]) {
    let has_pass =
        |record| naive_boards(record, 0).windows(2).any(|pair| pair[0].to_move() == pair[1].to_move());
    let is_asymmetric = |record| {
        let images = (0..8).map(|symmetry| naive_boards(record, symmetry)[9].discs(Side::Black));
        images.collect::<HashSet<_>>().len() == 8
    };
    assert!(records.iter().any(is_asymmetric));
    assert!(records.iter().any(has_pass));
    assert!(records.iter().any(|record| record.indexes().len() < 60));
}

#[test]
fn planes_turn_the_board_the_mask_the_action_and_the_values_together() {
    let games = played(75, 30, Settings::default());
    let stored = labelled(&games.dataset, 2);
    let mut values = HashMap::new();
    for group in stored.dataset.row_groups(DatasetTable::Values, &Control::default()) {
        for row in read_values(&group.unwrap()).unwrap() {
            values.insert((row.game as usize, usize::from(row.turn), row.square), f64::from(row.value));
        }
    }
    let selection = Selection { augment: true, every: Some(1), ..Selection::new(ArrayLayout::Planes) };
    let arrays = stored.dataset.arrays(&selection, &Control::default()).unwrap();
    let records = records(&stored.dataset);
    assert_varied(&records);

    let mut row = 0;
    for (game, record) in records.iter().enumerate() {
        let images: Vec<_> = (0..8).map(|symmetry| naive_boards(record, symmetry)).collect();
        for (turn, square) in record.moves().enumerate() {
            for (symmetry, boards) in images.iter().enumerate() {
                let board = boards[turn];
                let mover = board.to_move();
                let owners = board
                    .cells
                    .iter()
                    .flat_map(|&cell| [cell == Some(mover), cell == Some(mover.opponent())]);
                let mut move_values = vec![None; 65];
                for original in images[0][turn].moves().into_iter().filter(|_| turn % 2 == 0) {
                    let place = usize::from(image_of(original, symmetry).index());
                    move_values[place] = Some(values[&(game, turn, original.index())]);
                }
                let final_discs = |side| boards.last().unwrap().discs(side).count_ones() as i32;
                for (name, expected) in [
                    ("observation", cells(owners)),
                    ("legal_action_mask", cells(legal_squares(&board).into_iter().chain([false]))),
                    ("action", cells([image_of(square, symmetry).index()])),
                    ("outcome", cells([final_discs(mover) - final_discs(mover.opponent())])),
                    ("game", cells([game as u32])),
                    ("turn", cells([turn as u32])),
                    ("current_player", cells([mover == Side::White])),
                    ("move_values", move_values),
                    ("symmetry", cells([symmetry as u32])),
                ] {
                    assert_eq!(row_of(&arrays, name, row), expected, "{name} in row {row}");
                }
                row += 1;
            }
        }
    }
    assert!(arrays.iter().all(|array| array.shape[0] == row));
}

#[test]
fn tokens_describe_the_board_after_each_move_in_every_symmetry() {
    let stored = played(75, 30, Settings::default());
    let with = vec![ExportColumn::Boards, ExportColumn::Legal, ExportColumn::Action];
    let selection = Selection { augment: true, with, ..Selection::new(ArrayLayout::Tokens) };
    let arrays = stored.dataset.arrays(&selection, &Control::default()).unwrap();
    let records = records(&stored.dataset);
    assert_varied(&records);
    assert!(arrays.iter().all(|array| array.shape[0] == 8 * records.len()));

    let padded = |mut row: Vec<Option<f64>>, length, padding| {
        row.resize(length, Some(padding));
        row
    };
    for row in 0..8 * records.len() {
        let (record, symmetry) = (&records[row / 8], row % 8);
        let boards = &naive_boards(record, symmetry)[1..];
        let tokens = cells(record.moves().map(|square| image_of(square, symmetry).index()));
        let owners = |board: &NaiveBoard| {
            board.cells.map(|cell| cell.map_or(0, |side| side.sign() * board.to_move().sign()))
        };
        for (name, expected) in [
            ("tokens", padded(tokens.clone(), 60, -1.0)),
            ("action", padded(tokens[1..].to_vec(), 60, -1.0)),
            ("boards", padded(cells(boards.iter().flat_map(owners)), 60 * 64, 0.0)),
            ("legal", padded(cells(boards.iter().flat_map(legal_squares)), 60 * 64, 0.0)),
            ("last_score", cells([record.last_score()])),
        ] {
            assert_eq!(row_of(&arrays, name, row), expected, "{name} in row {row}");
        }
    }
}

#[test]
fn only_the_even_symmetries_keep_the_start() {
    for symmetry in 0..8 {
        let start = naive_boards(&GameRecord::new(&[], 2, 2).unwrap(), symmetry)[0];
        assert_eq!(start == Board::START.into(), symmetry % 2 == 0);
    }
}
