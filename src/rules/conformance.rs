//! One suite of checks, run on every game.

use crate::base::random::Stream;
use crate::play::any_game::ordering::{Ordering, count_nodes};
use crate::play::any_game::{Scoring, Solver, best_move, perfect_moves};
use crate::play::player::Player;
use crate::rules::game::notation::{after_moves, board_text, parse_board};
use crate::rules::game::symmetry::images_within;
use crate::rules::game::{Next, Rules, Side, Square, Squares};
use crate::rules::knights::Knights;
use crate::rules::othello::{Board, SmallBoard};
use crate::rules::tictactoe::TicTacToe;

/// The positions of some random games, each with its transcript.
fn positions<G: Rules>(start: G) -> Vec<(G, String)> {
    let (mut all, mut stream) = (Vec::new(), Stream::for_test(0));
    for _ in 0..12 {
        let (mut position, mut transcript) = (start, String::new());
        all.push((start, String::new()));
        while let Some(square) = stream.pick(position.legal_moves()) {
            position = position.play(square).unwrap();
            transcript += &square.to_string();
            all.push((position, transcript.clone()));
        }
    }
    all
}

fn minimax<G: Rules>(position: &G, scoring: Scoring) -> i32 {
    match position.next() {
        Next::Over { black_score } => scoring.value(position, black_score),
        Next::Pass => -minimax(&position.pass(), scoring),
        Next::Moves(moves) => moves.map(|square| -minimax(&position.place(square), scoring)).max().unwrap(),
    }
}

fn play_is_consistent<G: Rules>(start: G) {
    assert_eq!((start.turn(), start.to_move()), (0, Side::Black));
    for (position, transcript) in positions(start) {
        assert_eq!(usize::from(position.turn()), transcript.len() / 2);
        assert_eq!(position.legal_moves().0 & !position.open().0, 0);
        assert_eq!(position.open().0 & !position.empties().0, 0);
        assert_eq!(position.pass().pass(), position);
        assert_ne!(position.next(), Next::Pass);
        for square in Squares(u64::MAX) {
            assert_eq!(position.play(square).is_ok(), position.legal_moves().contains(square));
        }
        for square in position.legal_moves() {
            let after = position.place(square);
            assert_eq!(
                (after.owner(square), after.to_move()),
                (Some(position.to_move()), position.to_move().opponent())
            );
            assert_eq!(after.empties().0, position.empties().0 ^ square.bit());
        }
        assert_eq!(after_moves(start, &transcript).unwrap(), position);
        assert_eq!(parse_board(&start, &board_text(&position)).unwrap(), position);
    }
}

fn symmetries_change_nothing<G: Rules>(start: G) {
    let images = |bits| images_within(bits, start.size(), start.size());
    for (position, _) in positions(start) {
        for image in 0..8 {
            let [black, white] = [Side::Black, Side::White].map(|side| images(position.marks(side))[image]);
            let turned = start.with_marks(black, white, position.to_move()).unwrap();
            assert_eq!(turned.legal_moves().0, images(position.legal_moves().0)[image]);
            assert_eq!(
                (turned.key(), turned.evaluate(0), turned.promise()),
                (position.key(), position.evaluate(0), position.promise())
            );
        }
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

macro_rules! conform {
    ($($name:ident: $start:expr,)*) => {$(
        #[test]
        fn $name() {
            play_is_consistent($start);
            symmetries_change_nothing($start);
            every_search_agrees_with_minimax($start);
            every_player_moves_legally($start);
        }
    )*};
}

conform! {
    othello: Board::START,
    othello6: SmallBoard::start(6),
    othello4: SmallBoard::start(4),
    tictactoe: TicTacToe::START,
    knights3: Knights::start(3),
    knights4: Knights::start(4),
    knights5: Knights::start(5),
    knights6: Knights::start(6),
    knights7: Knights::start(7),
    knights8: Knights::start(8),
}
