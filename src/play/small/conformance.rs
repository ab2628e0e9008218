//! One suite of checks of the searches and the players, run on every game.

use super::ordering::{MoveOrdering, count_nodes};
use crate::base::control::Control;
use crate::base::random::Stream;
use crate::play::player::Player;
use crate::play::search::any_game::{GameSolver, Scoring, best_move, perfect_moves};
use crate::rules::game::{NEVER, Next, Rules, Square};
use crate::rules::small::conformance::{positions, test_every_game};

fn minimax<G: Rules>(position: &G, scoring: Scoring) -> i32 {
    match position.next() {
        Next::Over { black_score } => scoring.value(position, black_score),
        Next::Pass => -minimax(&position.pass(), scoring),
        Next::Moves(moves) => moves.map(|square| -minimax(&position.place(square), scoring)).max().unwrap(),
    }
}

fn every_search_agrees_with_minimax<G: Rules>(start: G) {
    let mut solvers = Scoring::ALL.map(GameSolver::new);
    for (position, _) in positions(start).into_iter().filter(|(position, _)| position.open().len() <= 8) {
        for (scoring, solver) in Scoring::ALL.into_iter().zip(&mut solvers) {
            let expected = minimax(&position, scoring);
            let solution = solver.solve(&position, NEVER).unwrap();
            assert_eq!(solution.score, expected, "{position:?}");
            assert_eq!(
                solution.best.map(|best| -minimax(&position.place(best), scoring)),
                (!position.legal_moves().is_empty()).then_some(expected)
            );
            for ordering in MoveOrdering::BUILT_IN {
                let search = count_nodes(&position, ordering, scoring, u64::MAX, &Control::default());
                assert_eq!(search.unwrap().value, expected, "{}", ordering.name());
            }
        }
        let keeps = |square: Square, scoring| {
            -minimax(&position.place(square), scoring) == minimax(&position, scoring)
        };
        assert!(perfect_moves(&position, NEVER).unwrap().all(|square| keeps(square, Scoring::Exact)));
        assert!(best_move(&position, 9, NEVER).is_none_or(|square| keeps(square, Scoring::Plain)));
    }
}

fn every_player_moves_legally<G: Rules>(start: G) {
    let mut stream = Stream::for_test(1);
    for player in Player::list("random,nhand,table:depth=2,nleast:epsilon=0.5,nmost,search:depth=2").unwrap()
    {
        player.check(&start).unwrap();
        for (position, _) in positions(start) {
            let moves = position.legal_moves();
            if !moves.is_empty() {
                let square = player.choose(&position, &[], &mut stream, &Control::default()).unwrap();
                assert!(moves.contains(square), "{player}");
            }
        }
    }
}

test_every_game!(every_search_agrees_with_minimax, every_player_moves_legally);
