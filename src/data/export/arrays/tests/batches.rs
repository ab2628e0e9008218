use std::collections::HashSet;

use super::{labelled, played, row_of};
use crate::base::control::Control;
use crate::base::error::Error;
use crate::data::export::{Array, ArrayLayout, Batching, Elements, ExportColumn, Selection};
use crate::data::generate::Settings;
use crate::data::split::Split;
use crate::data::store::{Dataset, Shard};

/// Each row as the bits of all its cells.
fn whole_rows(arrays: &[Array]) -> Vec<Vec<Option<u64>>> {
    let cells = |row| arrays.iter().flat_map(move |array| row_of(arrays, array.name, row));
    (0..arrays[0].shape[0]).map(|row| cells(row).map(|cell| cell.map(f64::to_bits)).collect()).collect()
}

fn epoch(dataset: &Dataset, selection: &Selection, batching: &Batching) -> Vec<Vec<Array>> {
    dataset.batches(selection, batching).unwrap().map(Result::unwrap).collect()
}

fn games_of(batch: &[Array]) -> &[i64] {
    match &batch.iter().find(|array| array.name == "game").unwrap().elements {
        Elements::I64(games) => games,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_shards_of_an_epoch_hold_each_row_of_the_arrays_once() {
    let games = played(150, 70, Settings { opening_moves: 6, ..Settings::default() });
    let stored = labelled(&games.dataset, 3);
    let planes = Selection::new(ArrayLayout::Planes);
    let tokens = Selection::new(ArrayLayout::Tokens);
    for selection in [
        Selection { augment: true, every: Some(10), ..planes.clone() },
        Selection { split: Some(Split::Test), skip_opening: true, ..planes },
        Selection { augment: true, split: Some(Split::Train), with: vec![ExportColumn::Action], ..tokens },
    ] {
        let mut expected = whole_rows(&stored.dataset.arrays(&selection, &Control::default()).unwrap());
        expected.sort();
        assert!(expected.len() > 500);
        for count in [1, 4] {
            let mut rows = Vec::new();
            for index in 1..=count {
                let batching =
                    Batching { shard: Some(Shard::new(index, count).unwrap()), ..Batching::new(100) };
                let batches = epoch(&stored.dataset, &selection, &batching);
                assert!(batches.iter().rev().skip(1).all(|batch| batch[0].shape[0] == 100));
                rows.extend(batches.iter().flat_map(|batch| whole_rows(batch)));
            }
            rows.sort();
            assert!(rows == expected, "{selection:?} in {count} shards");
        }
    }
}

#[test]
fn the_seed_decides_the_order() {
    let stored = played(100, 30, Settings::default());
    let selection = Selection { augment: true, every: Some(20), ..Selection::new(ArrayLayout::Planes) };
    let order = |seed| epoch(&stored.dataset, &selection, &Batching { seed, ..Batching::new(64) });
    assert!(order(1) == order(1) && order(1) != order(2));
    let first = &order(1)[0];
    let symmetries: HashSet<_> =
        (0..64).map(|row| row_of(first, "symmetry", row)[0].unwrap() as u8).collect();
    assert_eq!(symmetries.len(), 8);
}

#[test]
fn more_rows_than_the_buffer_holds_are_all_given_and_well_mixed() {
    const GAMES: usize = 40_000;
    let stored = played(GAMES as u64, 3000, Settings { every: 60, ..Settings::default() });
    let mut rows_left = Vec::new();
    stored.dataset.for_each_game(|_, record| rows_left.push(record.indexes().len())).unwrap();
    for batch in stored.dataset.batches(&Selection::new(ArrayLayout::Planes), &Batching::new(1000)).unwrap() {
        let batch = batch.unwrap();
        let games = games_of(&batch);
        for &game in games {
            rows_left[game as usize] -= 1;
        }
        if games.len() == 1000 {
            // Of 1,000 draws from 13,000 games, about 960 differ.
            assert!(games.iter().collect::<HashSet<_>>().len() > 900);
            assert_eq!(games.iter().map(|&game| game as usize * 4 / GAMES).collect::<HashSet<_>>().len(), 4);
        }
    }
    assert!(rows_left.iter().all(|&rows| rows == 0));
}

#[test]
fn an_empty_or_enormous_batch_is_refused() {
    let dataset = Dataset::open("data/example").unwrap();
    let selection = Selection { with: vec![ExportColumn::Boards], ..Selection::new(ArrayLayout::Tokens) };
    for rows in [0, 1 << 19, usize::MAX] {
        assert!(matches!(dataset.batches(&selection, &Batching::new(rows)), Err(Error::Invalid(_))));
    }
}

#[test]
fn a_damaged_part_is_one_error_and_then_the_end() {
    let stored = played(100, 30, Settings::default());
    let selection = Selection::new(ArrayLayout::Planes);
    let mut batches = stored.dataset.batches(&selection, &Batching::new(10)).unwrap();
    std::fs::write(stored.dataset.path().join("games/part-00002.parquet"), "cut").unwrap();
    let error = batches.find_map(Result::err).unwrap();
    assert!(error.to_string().contains("part-00002.parquet: is damaged"), "{error}");
    assert!(batches.next().is_none());
}

#[test]
fn a_labelled_dataset_gives_its_labelled_rows_by_default() {
    let stored = labelled(&played(20, 10, Settings::default()).dataset, 10);
    let by_default = Selection::new(ArrayLayout::Planes);
    let arrays = stored.dataset.arrays(&by_default, &Control::default()).unwrap();
    let asked = Selection { every: Some(10), ..by_default.clone() };
    assert_eq!(whole_rows(&arrays), whole_rows(&stored.dataset.arrays(&asked, &Control::default()).unwrap()));
    let batch = &epoch(&stored.dataset, &by_default, &Batching::new(1000))[0];
    assert_eq!(batch[0].shape, arrays[0].shape);
    assert!((0..batch[0].shape[0]).all(|row| row_of(batch, "move_values", row).iter().any(Option::is_some)));
}
