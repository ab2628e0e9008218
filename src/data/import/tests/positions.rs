//! The one grammar of positions.

use super::CONTROL;
use super::written::*;
use crate::data::import::{PositionSource, parse_positions, read_positions};
use crate::rules::notation::{after_moves, line_from, without_name};
use crate::rules::othello::Board;
use crate::rules::small::tictactoe::TicTacToe;

fn positions(bytes: impl AsRef<[u8]>) -> Result<Vec<Board>, String> {
    parse_positions(Board::START, bytes.as_ref(), "in".as_ref(), &Default::default(), &CONTROL)
        .map_err(|error| error.to_string())
}

fn after(moves: &str) -> Board {
    Board::from_moves(moves).unwrap()
}

#[test]
fn every_spelling_of_a_position_is_the_same_board() {
    let board = after("f5d6c3d3");
    let squares = &board.to_string()[..64];
    let rows = |squares: &str| (0..8).map(|row| &squares[8 * row..][..8]).collect::<Vec<_>>().join(" ");
    let earlier = after("f5d6");
    let starred = squares.replace('X', "*");
    for line in [
        format!("{} b", squares.replace('X', "b").replace('O', "w").replace('-', ".")),
        format!("[8 {} *]", rows(&starred)),
        format!("BO[8 {starred} *]"),
        format!("{squares} Black"),
        format!("{squares} black to move"),
        format!("{squares} -22"),
        format!("{squares} X 22"),
        format!("{squares},X,Tiger"),
        format!("{squares} X; C4:+2; B3: -4; --:-127;"),
        format!("{squares} X; c4 +2 % FFO style"),
        format!("FFO 40: {squares} X"),
        format!("id,board,side\n7,{squares},X"),
        format!("{earlier};C3D3"),
        format!("{earlier} c3 d3 Tiger"),
        format!("{earlier}; c3d3; C4:+2;"),
        "Tiger = f5d6c3d3".into(),
        "f5d6c3d3 = Tiger".into(),
        "f5d6c3d3 Tiger with c4".into(),
        "Openings after f5d6\nf5d6c3d3".into(),
        "\n\n\n\nf5d6c3d3".into(),
        "1. f5 d6\n2. c3 d3".into(),
        "37 43 18 19".into(),
        "[Event \"\"]\n1. f5 d6 2. c3 d3 *".into(),
        "[FEN \"8/8/3P4/3Ppp2/3Pp3/8/8/8 b - - 0 1\"]\nc3 d3".into(),
        format!("(;GM[Othello]BO[8 {earlier}]B[c3]W[d3];)"),
        "(;GM[2];B[fe];W[df];B[cc];W[dc])".into(),
        "{\"moves\": [\"f5\", \"d6\", \"c3\", \"d3\"]}".into(),
    ] {
        assert_eq!(positions(&line), Ok(vec![board]), "{line}");
    }
    assert_eq!(positions(format!("{} White", &after("f5").to_string()[..64])), Ok(vec![after("f5")]));
}

#[test]
fn a_board_and_its_side_are_no_header() {
    let boards = ["f5d6", "c4e3", "f5f6"].map(after);
    for divider in [" ", ",", ";"] {
        let lines: String =
            boards.iter().map(|board| board.to_string().replace(' ', divider) + "\n").collect();
        assert_eq!(positions(&lines), Ok(boards.into()), "{lines}");
    }
}

#[test]
fn numbered_openings_are_not_one_game() {
    assert_eq!(positions("1. f5d6\n2. c4e3\n3. f5f6"), Ok(vec![after("f5d6"), after("c4e3"), after("f5f6")]));
}

#[test]
fn a_game_in_any_format_gives_its_last_position() {
    let games = games(3);
    let expected: Vec<Board> = games.iter().map(|game| after(&game.to_string())).collect();
    let texts = [
        pgn_dialects(&games).into(),
        sgf_dialects(&games).into(),
        json_dialects(&games).into(),
        table_dialects(&games),
        vec![ggf(&games)],
    ];
    for bytes in texts.concat().into_iter().map(String::into_bytes).chain([wthor(&games)]) {
        assert_eq!(positions(&bytes).as_ref(), Ok(&expected), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn moves_are_played_from_a_board_in_any_game() {
    let board = after("f5").to_string();
    let source = PositionSource { board: Some(&board), moves: Some("d6c3"), ..PositionSource::default() };
    assert_eq!(read_positions(Board::START, source, &CONTROL).unwrap(), [after("f5d6c3")]);

    let expected = after_moves(TicTacToe::START, "b2a1c3").unwrap();
    let read = parse_positions(
        TicTacToe::START,
        b"X---O---- O;c3\n4 0 8\nw...b...b w",
        "in".as_ref(),
        &Default::default(),
        &CONTROL,
    );
    assert_eq!(read.unwrap(), [expected; 3]);
}

#[test]
fn a_damaged_board_gives_the_same_error_in_first_place_as_in_second() {
    let sound = after("f5d6").to_string();
    for (line, expected) in [
        (sound.replace("--", "—"), "a board holds X, O and -, not '—'"),
        (sound.replacen('-', "?", 1), "a board holds X, O and -, not '?'"),
        (sound[1..].to_owned(), "65 characters, not 64"),
        (format!("{} 22", &sound[1..]), "65 characters, not 64"),
        (format!("-{sound}"), "65 characters, not 66"),
        (format!("{sound};c3cx"), "move 2: 'cx' is not a square"),
        (format!("{sound}; C3:+0;{sound}"), "another record follows"),
    ] {
        let first = positions(format!("{line}\n{sound}")).unwrap_err();
        assert!(first.starts_with("in, line 1: ") && first.contains(expected), "{first}");
        assert_eq!(positions(format!("{sound}\n{line}")), Err(first.replace("line 1", "line 2")));
    }
}

#[test]
fn damaged_moves_are_never_a_name() {
    for (text, expected) in [
        ("f5d6c3d3 cc4f4f6f3e6e7", "move 5: 'cc'"),
        ("f5 d6 c3 d3 c4 fx fx e6 e7", "move 6: 'fx'"),
        ("f5 d6 c3 d3 c4 fx", "move 6: 'fx'"),
        ("f5 d6 c3 d3 c", "move 5: 'c'"),
        ("f5 d6 oops oops c4 f4", "move 3: 'oo'"),
        ("f5d6#c3d3", "move 3: '#c'"),
        ("f5 d6 c3dx", "move 4: 'dx'"),
        ("f5,dx,c3", "move 2: 'dx'"),
        ("fx fx c4 e3", "move 1: 'fx'"),
        ("Tiger = fx fx c4 e3", "move 1: 'fx'"),
    ] {
        let pasted = line_from(Board::START, without_name(text)).unwrap_err().to_string();
        assert!(pasted.starts_with(expected), "{text}: {pasted}");
        assert_eq!(positions(format!("c4\n{text}")), Err(format!("in, line 2: {pasted}")));
        assert_eq!(positions(text), Err(format!("in, line 1: {pasted}")));
    }
}
