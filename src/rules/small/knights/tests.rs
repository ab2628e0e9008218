use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};

use super::*;
use crate::base::random::Stream;
use crate::rules::game::{NEVER, Solution};
use crate::rules::notation::after_moves;

fn solve(position: Knights) -> Solution {
    Knights::OWN_SOLVER.unwrap()(&position, NEVER).unwrap()
}

/// Plain win-or-lose search, with the knight's move worked out from coordinates.
fn brute_force_wins(free: u64, known: &mut HashMap<u64, bool>) -> bool {
    if let Some(&wins) = known.get(&free) {
        return wins;
    }
    let clashes = |a: u8, b: u8| a == b || (a / 8).abs_diff(b / 8) * (a % 8).abs_diff(b % 8) == 2;
    let after = |square: Square| {
        Squares(free).filter(|other| !clashes(square.index(), other.index())).collect::<Squares>().0
    };
    let wins = Squares(free).any(|square| !brute_force_wins(after(square), known));
    known.insert(free, wins);
    wins
}

fn winning_moves(position: Knights) -> Vec<String> {
    position
        .open()
        .filter(|&square| solve(position.place(square)).score < 0)
        .map(|square| square.to_string())
        .collect()
}

#[test]
fn the_solver_agrees_with_brute_force_up_to_6x6() {
    let (mut known, mut stream) = (HashMap::new(), Stream::for_test(0));
    for size in 3..=6 {
        for _ in 0..30 {
            let mut position = Knights::start(size);
            while let Some(square) = stream.pick(position.open()) {
                let Solution { score, best, .. } = solve(position);
                assert_eq!(score > 0, brute_force_wins(position.open().0, &mut known), "{position:?}");
                assert_eq!(score < 0, brute_force_wins(position.place(best.unwrap()).open().0, &mut known));
                position = position.place(square);
            }
        }
    }
}

#[test]
fn scattered_and_mirrored_squares_agree_with_brute_force() {
    let (mut known, mut stream) = (HashMap::new(), Stream::for_test(1));
    for shift in 0..600 {
        let scattered = stream.bits() & stream.bits() & 0x3f3f_3f3f_3f3f;
        let half = scattered & stream.bits() & [0x1f1f_1f1f, 0x0f_0f0f_0f0f, 0x1f_1f1f_1f1f][shift % 3];
        let mirrored = half | half.reverse_bits() >> [35, 28, 27][shift % 3];
        for free in [scattered, mirrored] {
            assert_eq!(
                grundy::solve(free, NEVER).unwrap().score > 0,
                brute_force_wins(free, &mut known),
                "{free:x}"
            );
        }
    }
}

#[test]
fn known_results_hold() {
    assert_eq!([3, 4, 5, 6, 7, 8].map(|size| solve(Knights::start(size)).score), [1, -1, 1, -1, 1, -1]);
    assert_eq!(winning_moves(Knights::start(3)), ["b2"]);
    let position = after_moves(Knights::start(8), "a1d3g1").unwrap();
    assert_eq!(winning_moves(position), ["b1", "a2", "e3", "a4", "g4", "h4", "a6", "d6", "a8", "d8"]);
}

#[test]
fn a_stopped_search_leaves_nothing_false_behind() {
    let free = after_moves(Knights::start(6), "a1b1").unwrap().open().0;
    let expected = brute_force_wins(free, &mut HashMap::new());
    for patience in 0.. {
        let asked = AtomicU32::new(0);
        if let Some(solution) = grundy::solve(free, &|| asked.fetch_add(1, Ordering::Relaxed) >= patience) {
            assert!(patience > 0);
            return assert_eq!(solution.score > 0, expected);
        }
    }
}
