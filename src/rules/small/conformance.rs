//! One suite of checks of the rules, run on every game.

use crate::base::random::Stream;
use crate::rules::game::symmetry::images_within;
use crate::rules::game::{Next, Rules, Side, Squares};
use crate::rules::notation::{after_moves, board_text, parse_board};

/// The positions of some random games, each with its transcript.
pub fn positions<G: Rules>(start: G) -> Vec<(G, String)> {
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

fn play_is_consistent<G: Rules>(start: G) {
    assert_eq!((start.turn(), start.to_move()), (0, Side::Black));
    for (position, transcript) in positions(start) {
        assert_eq!(usize::from(position.turn()), transcript.len() / 2);
        assert_eq!(position.legal_moves() - position.open(), Squares::EMPTY);
        assert_eq!(position.open() - position.empties(), Squares::EMPTY);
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
            assert_eq!(after.empties(), position.empties() ^ square.into());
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

/// Makes one test for each game, which gives its start to each of the checks.
macro_rules! test_every_game {
    ($($check:ident),*) => {
        use $crate::rules::small::knights::Knights;
        use $crate::rules::othello::{Board, SmallBoard};
        use $crate::rules::small::tictactoe::TicTacToe;

        fn check_all<G: Rules>(start: G) {
            $($check(start);)*
        }

        test_every_game! {@tests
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
    };
    (@tests $($name:ident: $start:expr,)*) => {$(
        #[test]
        fn $name() {
            check_all($start);
        }
    )*};
}
pub(crate) use test_every_game;

test_every_game!(play_is_consistent, symmetries_change_nothing);
