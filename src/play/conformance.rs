//! One suite of checks of the searches and the players, run on every game.

use super::any_game::ordering::{Ordering, count_nodes};
use super::any_game::{Scoring, Solver, best_move, perfect_moves};
use super::player::Player;
use crate::base::random::Stream;
use crate::rules::conformance::{positions, test_every_game};
use crate::rules::game::{Next, Rules, Square};

fn minimax<G: Rules>(position: &G, scoring: Scoring) -> i32 {
    match position.next() {
        Next::Over { black_score } => scoring.value(position, black_score),
        Next::Pass => -minimax(&position.pass(), scoring),
        Next::Moves(moves) => moves.map(|square| -minimax(&position.place(square), scoring)).max().unwrap(),
    }
}

fn every_search_agrees_with_minimax<G: Rules>(start: G) {
    let mut solvers = Scoring::ALL.map(Solver::new);
    for (position, _) in positions(start).into_iter().filter(|(position, _)| position.open().len() <= 8) {
        for (scoring, solver) in Scoring::ALL.into_iter().zip(&mut solvers) {
            let (expected, solution) = (minimax(&position, scoring), solver.solve(&position));
            assert_eq!(solution.score, expected, "{position:?}");
            assert_eq!(
                solution.best.map(|best| -minimax(&position.place(best), scoring)),
                (position.legal_moves().0 != 0).then_some(expected)
            );
            for (name, ordering) in Ordering::built_in() {
                assert_eq!(
                    count_nodes(&position, &ordering, scoring, u64::MAX).unwrap().1,
                    expected,
                    "{name}"
                );
            }
        }
        let keeps = |square: Square, scoring| {
            -minimax(&position.place(square), scoring) == minimax(&position, scoring)
        };
        assert!(perfect_moves(&position).all(|square| keeps(square, Scoring::Exact)));
        assert!(best_move(&position, 9).is_none_or(|square| keeps(square, Scoring::Plain)));
    }
}

fn every_player_moves_legally<G: Rules>(start: G) {
    let mut stream = Stream::for_test(1);
    for player in Player::list("random,nhand,table:depth=2,nleast:epsilon=0.5,nmost,search:depth=2").unwrap()
    {
        player.check(&start).unwrap();
        for (position, _) in positions(start) {
            let moves = position.legal_moves();
            assert!(
                player.choose(&position, &mut stream).map_or(moves.0 == 0, |square| moves.contains(square)),
                "{player}"
            );
        }
    }
}

test_every_game!(every_search_agrees_with_minimax, every_player_moves_legally);
