use super::*;
use crate::base::simd::Simd;
use crate::data::generate::Settings;
use crate::data::record::{GameRecord, TurnSet};
use crate::rules::game::Side;
use crate::rules::game::symmetry::images;

#[test]
fn a_game_has_one_key_in_every_symmetry_of_the_start() {
    let settings = Settings { opening_moves: 10, ..Settings::default() };
    let records = settings.play(0..100, Simd::default()).unwrap().records;
    for identity in [Identity::Moves, Identity::Samples(TurnSet::multiples_of(20))] {
        let mut keys = Vec::new();
        for record in &records {
            // The identity, the half turn and the two diagonals leave the start as it is.
            for symmetry in [0, 2, 4, 6] {
                let image = |&square: &u8| images(1 << square)[symmetry].trailing_zeros() as u8;
                let squares: Vec<u8> = record.indexes().iter().map(image).collect();
                let copy = GameRecord::new(&squares, record.discs(Side::Black), record.discs(Side::White));
                assert_eq!(identity.key_of(&copy.unwrap()), identity.key_of(record));
            }
            keys.push(identity.key_of(record));
        }
        keys.sort();
        keys.dedup();
        assert_eq!(keys.len(), records.len());
    }
}

#[test]
fn the_parts_have_their_shares() {
    let places = |rule: SplitRule| (0..100_000).map(move |key| rule.place(Unit { seed: 3, key }));
    let shares =
        Split::ALL.map(|part| places(SplitRule::default()).filter(|place| place.is_in(part)).count());
    for (found, share) in shares.into_iter().zip([70_000, 30_000, 7000, 63_000]) {
        assert!(found.abs_diff(share) < 500, "{shares:?}");
    }
    let mut folds = [0usize; 5];
    for place in places(SplitRule { folds: Some(5), ..SplitRule::default() }) {
        folds[usize::from(place.test_fold.unwrap())] += 1;
    }
    assert!(folds.iter().all(|found| found.abs_diff(20_000) < 500), "{folds:?}");
}
