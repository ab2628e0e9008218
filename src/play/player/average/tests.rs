use super::*;
use crate::base::error::Error;
use crate::base::random::Stream;
use crate::base::simd::Simd;
use crate::play::eval::table::Table;
use crate::play::player::{Player, Strategy, average, naive};
use crate::play::search::lookahead::{Lookahead, Root};
use crate::rules::game::Game;
use crate::rules::othello::Board;
use crate::rules::othello::naive::scattered_boards;

fn search_of(player: &str) -> Search {
    let Strategy::Average(search) = player.parse::<Player>().unwrap().strategy else { panic!("{player}") };
    search
}

/// Tries every level, with batches that are searched on the lanes, bit-sliced, and both ways.
fn assert_best_moves(search: &Search, boards: &[Board], expected: &[u64]) {
    for simd in Simd::available() {
        let control = Control::default().with_simd(simd);
        let mut lookahead = Lookahead::default();
        for batch in [1, 13, 530, boards.len()] {
            for (boards, expected) in boards.chunks(batch).zip(expected.chunks(batch)) {
                let roots = boards.iter().map(Root::from);
                let found = lookahead.best_moves(search, roots, &control).unwrap();
                assert_eq!(found, expected, "{search:?} on {simd} in batches of {batch}");
            }
        }
    }
}

fn one_at_a_time(search: &Search, boards: &[Board]) -> Vec<u64> {
    let best = |board| average::candidates(search, board, &Control::default()).unwrap().0;
    boards.iter().map(best).collect()
}

#[test]
fn every_level_keeps_the_moves_that_the_naive_player_does() {
    let shallow = ["nhand", "table", "nleast", "nmost", "nhand:depth=2"].map(|name| (name, 900));
    let deep = ["table:depth=3", "nleast:depth=2", "nmost:depth=2", "table:depth=4"].map(|name| (name, 40));
    for (name, count) in shallow.into_iter().chain(deep) {
        let search = search_of(name);
        let boards = scattered_boards(count);
        let expected: Vec<u64> =
            boards.iter().map(|&board| naive::best_moves(name, board.into()).0).collect();
        assert_eq!(one_at_a_time(&search, &boards), expected, "{name}");
        assert_best_moves(&search, &boards, &expected);
    }
}

#[test]
fn tables_of_any_size_and_sign_are_searched_exactly() {
    let boards = scattered_boards(600);
    let mut stream = Stream::for_test(0);
    let scattered =
        [25, 40, 58, 62, 63].map(|shift| std::array::from_fn(|_| stream.bits().cast_signed() >> shift));
    let mut heaviest = [999_999_999_999; 64];
    heaviest[9] += 1;
    for weights in scattered.into_iter().chain([[0; 64], [-1; 64], heaviest]) {
        for plies in [1, 2] {
            let search = Search { goal: Goal::Weights(Table::new(weights).unwrap()), plies };
            assert_best_moves(&search, &boards, &one_at_a_time(&search, &boards));
        }
    }
}

#[test]
fn a_board_with_more_than_32_moves_is_counted_in_full() {
    let crowded: Board =
        "---------OOXOOO--OX--XX--X-XO-O--O-OXX---OX-XOO--OXO-O---------- X".parse().unwrap();
    assert_eq!(crowded.moves().len(), 34);
    let boards = [crowded, crowded.pass()].repeat(100);
    for name in ["nleast", "nmost", "table:depth=2"] {
        let search = search_of(name);
        assert_best_moves(&search, &boards, &one_at_a_time(&search, &boards));
    }
}

#[test]
fn a_cancelled_search_stops() {
    let control = Control::default();
    control.cancel();
    let search = search_of("nmost:depth=3");
    let mut lookahead = Lookahead::default();
    let roots = [Root::from(&Board::START)].into_iter();
    assert!(matches!(lookahead.best_moves(&search, roots, &control), Err(Error::Cancelled)));
    assert!(matches!(average::candidates(&search, &Board::START, &control), Err(Error::Cancelled)));
}
