//! Tables and JSON objects are read by the names of their columns.

use serde_json::{Value, json};

use super::written::*;
use super::{CONTROL, SHORTEST, import, import_with, with_notes};
use crate::base::random::Stream;
use crate::data::import::{ImportOptions, parse_positions};
use crate::data::record::GameRecord;
use crate::rules::game::Square;
use crate::rules::othello::Board;

/// The games that were imported with these `--columns`, or the message.
fn records(text: &str, columns: &str) -> Result<Vec<GameRecord>, String> {
    let options = ImportOptions { columns: columns.parse().unwrap(), ..ImportOptions::default() };
    import_with(text.as_bytes(), &options, &CONTROL)
        .map(|data| data.records)
        .map_err(|error| error.to_string())
}

fn positions(text: &str, columns: &str) -> Result<Vec<Board>, String> {
    parse_positions(Board::START, text.as_bytes(), "in".as_ref(), &columns.parse().unwrap(), &CONTROL)
        .map_err(|error| error.to_string())
}

/// A position with White to move and one with Black, and their squares alone.
fn two_boards() -> ([Board; 2], [String; 2]) {
    let boards = ["f5d6c3", "f5d6c3d3"].map(|moves| Board::from_moves(moves).unwrap());
    (boards, boards.map(|board| board.to_string()[..64].to_owned()))
}

#[test]
fn the_side_to_move_is_read_under_any_name_and_in_any_coding() {
    let (boards, [first, second]) = two_boards();
    for (name, white, black) in [
        ("to_move", "O", "X"),
        ("Side to move", "White", "Black"),
        ("turn", "w", "b"),
        ("player", "-1", "1"),
        ("color", "2", "1"),
        ("current_player", "1", "0"),
        ("stm", "-1.0", "1.0"),
        ("black_to_move", "False", "True"),
    ] {
        let value = |cell: &str| cell.parse().unwrap_or(Value::from(cell));
        let object = |board: &str, side| json!({"board": board, "score": 4, "move": "c4", name: value(side)});
        for text in [
            format!("board,score,best_move,{name}\n{first},10,d3,{white}\n{second},-2,c4,{black}\n"),
            format!("{name};move;position\n{white};d3;{first}\n{black};c4;{second}\nTotal;2;\n"),
            format!("{}\n{}\n", object(&first, white), object(&second, black)),
        ] {
            assert_eq!(positions(&text, ""), Ok(boards.into()), "{text}");
        }
    }
    let spaced = format!("# board side move\n{first} O d3\n{second} X c4\n");
    assert_eq!(positions(&spaced, ""), Ok(boards.into()));
}

#[test]
fn a_position_in_doubt_is_refused_until_its_columns_are_chosen() {
    let ([white, black], [first, second]) = two_boards();
    for (text, expected, columns, board) in [
        (format!("board,score\n{second},10"), "no column that gives the side to move", "to_move=", black),
        (format!("brett,wert,dran\n{first},10,O"), "--columns to_move=NAME", "to_move=dran", white),
        (format!("board,side,turn\n{first},O,X"), "could be to_move: 'side', 'turn'", "to_move=side", white),
        (format!("board,side,moves\n{first},O,d3 g5"), "do not lead to its board", "board=board", white),
        (format!("board,side,moves\n{first},O,d3\n{first},O,d3c4"), "line 2: its moves", "board=1", white),
        ("first,line\nf5d6,f5d6c3".into(), "could be moves: 'first', 'line'", "moves=line", white),
    ] {
        let message = positions(&text, "").unwrap_err();
        assert!(message.contains(expected), "{message}");
        assert_eq!(positions(&text, columns).map(|boards| boards[0]), Ok(board), "{text}");
    }
    assert_eq!(
        positions(&format!("board,side,moves\n{first},O,d3"), "start=board,moves=moves"),
        Ok(vec![black])
    );
    assert_eq!(positions(&format!("moves,board,best\nf5d6c3,{first},d3"), ""), Ok(vec![white]));
    assert_eq!(positions("history,answer\nf5d6c3,d3", ""), Ok(vec![white]));
    for text in [format!("board,player\n{first},1"), format!("{first},10,O"), format!("{first},-1")] {
        assert!(positions(&text, "").unwrap_err().contains("side"), "{text}");
    }
}

#[test]
fn a_board_may_be_drawn_on_lines() {
    let (boards, squares) = two_boards();
    let drawn = |squares: &str, row: fn(usize, &str) -> String| -> String {
        (0..8).map(|index| row(index + 1, &squares[8 * index..][..8])).collect::<Vec<_>>().join("\n")
    };
    let bare = squares.each_ref().map(|squares| drawn(squares, |_, row| row.into()));
    let labelled = squares
        .each_ref()
        .map(|squares| drawn(squares, |number, row| format!("{number}{}", row.replace("", " "))));
    let letters = "  a b c d e f g h";
    for text in [
        format!("{}\nO\n\n{} X\n", bare[0], bare[1]),
        format!(
            "{letters}\n{}\nWhite to move\n{letters}\n{}\n{letters}\nBlack to move\n",
            labelled[0], labelled[1]
        ),
    ] {
        assert_eq!(positions(&text, ""), Ok(boards.into()), "{text}");
    }
    assert!(positions(&format!("{}\n{}\nX", bare[0], bare[1]), "").is_err());
    assert!(
        positions(&format!("{}Black to move", boards[1].diagram()), "").unwrap_err().contains("both X and *")
    );
}

#[test]
fn players_are_found_by_their_colour_and_a_count_is_no_name() {
    let named = |header: &str, cells: &str| format!("{header},moves\n{cells},{SHORTEST}\n");
    let listed = |key: &str, white: Value, black: Value| {
        json!({"players": [{"name": "Ben", key: white}, {"name": "Ada", key: black}], "moves": SHORTEST})
            .to_string()
    };
    for text in [
        named("black,white,black_player,white_player", "64,0,Ada,Ben"),
        named("White Engine,Black Engine", "Ben,Ada"),
        named("black_id,white_id,name_black,name_white", "7,8,Ada,Ben"),
        named("PB,PW,black_rating", "Ada,Ben,1500"),
        format!("\"black\",\"white\",\"moves\"\n\"1\",\"Ada\",\"Ben\",\"{SHORTEST}\"\n"),
        listed("color", "white".into(), "black".into()),
        listed("side", " O".into(), "X ".into()),
        listed("colour", (-1).into(), 1.into()),
        listed("isBlack", false.into(), true.into()),
        json!({"players": {"white": "Ben", "black": "Ada"}, "moves": SHORTEST}).to_string(),
        json!({"black": {"name": "Ada", "id": 7}, "white": {"name": "Ben"}, "line": SHORTEST}).to_string(),
        json!({"black": {"0": "Ada"}, "white": {"0": "Ben"}, "moves": {"0": SHORTEST}}).to_string(),
    ] {
        let data = import(&text);
        assert_eq!((data.counts.imported, data.counts.disagreeing), (1, 0), "{text}");
        assert_eq!(data.roster.players(0), ["Ada", "Ben"], "{text}");
    }
    let counted = import(named("black,white", "40,24"));
    assert_eq!((counted.roster.players(0), counted.counts.disagreeing), (["", ""], 1));
    let message = records(&listed("color", "red".into(), "blue".into()), "").unwrap_err();
    assert!(message.contains("colours are not black and white"), "{message}");
}

#[test]
fn a_variant_is_left_out_whatever_its_column_is_called() {
    for (name, usual, other, [anti, other_size]) in [
        ("variant", "standard", "Anti-Reversi", [1, 0]),
        ("game_type", "romantic", "misere", [1, 0]),
        ("type", "8", "8a", [1, 0]),
        ("is_anti", "False", "True", [1, 0]),
        ("rules", "8x8", "6x6", [0, 1]),
        ("board_size", "8", "10", [0, 1]),
    ] {
        let object = |value: &str| json!({name: value, "moves": SHORTEST});
        for text in [
            format!("{name},moves\n{usual},{SHORTEST}\n{other},{SHORTEST}\n"),
            json!([object(usual), object(other)]).to_string(),
        ] {
            let counts = import(&text).counts;
            assert_eq!([counts.imported, counts.anti, counts.other_size], [1, anti, other_size], "{text}");
        }
    }
}

/// Writes a move's row from its game, its ply, its square and the moves before it.
type MoveRow = fn(usize, usize, Square, &str) -> String;

fn move_rows(games: &[GameRecord], write: MoveRow) -> Vec<String> {
    let mut rows = Vec::new();
    for (id, game) in games.iter().enumerate() {
        let transcript = game.to_string();
        rows.extend(
            game.moves().enumerate().map(|(ply, square)| write(id, ply, square, &transcript[..2 * ply])),
        );
    }
    rows
}

#[test]
fn rows_of_moves_make_the_same_games_in_any_order() {
    let games = games(5);
    let layouts: [(&str, MoveRow); 8] = [
        ("game_id,ply,history,move", |id, ply, square, history| format!("{id},{ply},{history},{square}")),
        ("game,ply,moves,move", |id, ply, square, history| format!("{id},{ply},{history},{square}")),
        ("id,move,square", |id, ply, square, _| format!("g{id},{},{square}", ply + 1)),
        ("episode,step,action", |id, ply, square, _| format!("{id},{ply},{}", square.index())),
        ("game,turn,row,col", |id, ply, at, _| format!("{id},{ply},{},{}", at.index() / 8, at.index() % 8)),
        ("game,move_no,x,y", |id, ply, at, _| {
            format!("{id},{ply},{},{}", at.index() % 8 + 1, at.index() / 8 + 1)
        }),
        ("game,ply,col,row", |id, ply, at, _| {
            format!("{id},{ply},{},{}", &at.to_string()[..1], at.index() / 8 + 1)
        }),
        ("", |id, ply, square, _| json!({"game": id, "ply": ply, "move": square.to_string()}).to_string()),
    ];
    let sorted = |games: &[GameRecord]| {
        games.iter().map(GameRecord::to_string).collect::<std::collections::BTreeSet<_>>()
    };
    for (header, write) in layouts {
        let mut rows = move_rows(&games, write);
        let totals = if header.is_empty() { "" } else { "Total,300\n" };
        assert_eq!(
            records(&format!("{header}\n{}\n{totals}", rows.join("\n")), ""),
            Ok(games.clone()),
            "{header}"
        );
        let mut stream = Stream::for_test(0);
        rows.sort_by_cached_key(|_| stream.bits());
        let shuffled = records(&format!("{header}\n{}\n", rows.join("\n")), "");
        assert_eq!(shuffled.map(|games| sorted(&games)), Ok(sorted(&games)), "{header}");
    }
    let in_order: [(&str, MoveRow); 4] = [
        ("game,move_number,move", |id, ply, square, _| format!("{id},{},{square}", ply / 2 + 1)),
        ("game,ply,move", |id, ply, square, _| format!("{},{ply},{square}", id % 2)),
        ("partie,coup", |id, _, square, _| format!("{id},{square}")),
        ("", |id, _, square, _| format!("{id},{square}")),
    ];
    for (header, write) in in_order {
        assert_eq!(
            records(&format!("{header}\n{}", move_rows(&games, write).join("\n")), ""),
            Ok(games.clone()),
            "{header}"
        );
    }
}

#[test]
fn a_row_of_totals_is_noted_and_is_no_game() {
    for totals in ["Total,,13", "Grand Total,1,13", ",,13"] {
        let text = format!("id,moves,last_score\n1,{SHORTEST},13\n{totals}\n");
        let (data, notes) =
            with_notes(|control| import_with(text.as_bytes(), &ImportOptions::default(), control));
        assert_eq!(data.unwrap().counts.read, 1, "{totals}");
        assert_eq!(
            notes,
            [format!("absent/in: passed over 1 row of totals: line 3, '{}'", totals.trim_start_matches(','))]
        );
    }
}

#[test]
fn of_several_columns_of_games_the_named_one_is_read_or_else_the_chosen_one() {
    let games = games(2);
    let table = |header: &str| format!("{header}\nf5d6c3d3c4f4f6f3e6e7,{},{}\n", games[0], games[1]);
    assert_eq!(records(&table("opening,first,transcript"), ""), Ok(vec![games[1]]));
    assert_eq!(records(&table("opening,first,moves"), "moves=first"), Ok(vec![games[0]]));
    assert_eq!(records(&table(""), "moves=2"), Ok(vec![games[0]]));
    let message = records(&table("opening,first,second"), "").unwrap_err();
    assert!(
        message.contains("could be moves: 'opening', 'first', 'second'; choose one with --columns"),
        "{message}"
    );
    assert_eq!(records(&format!("moves,line\n60,{}", games[0]), ""), Ok(vec![games[0]]));
}

#[test]
fn other_spellings_of_moves_give_the_same_games() {
    let games = games(8);
    let gpt = |index: u8| (0..=index).filter(|index| ![27, 28, 35, 36].contains(index)).count().to_string();
    let spellings: [(&dyn Fn(u8) -> String, &str); 8] = [
        (&|index| format!("{:.18e}", f64::from(index)).replace('e', "e+0"), "-1.000000000000000000e+00"),
        (&|index| format!("np.int64({index}),"), ""),
        (&|index| format!("{index}.0"), "nan"),
        (&gpt, "0"),
        (&|index| (index + 1).to_string(), "0"),
        (&|index| (11 + index / 8 * 10 + index % 8).to_string(), "0"),
        (&|index| (index ^ 56).to_string(), "-1"),
        (&|index| Square::new(index ^ 56).unwrap().to_string(), ""),
    ];
    for (spell, padding) in spellings {
        let spelled = |game: &GameRecord| {
            let moves: Vec<String> = game.indexes().iter().map(|&index| spell(index)).collect();
            format!("{} {padding} {padding}", moves.join(" "))
        };
        let list = each(&games, |_, game| spelled(game) + "\n");
        let table =
            format!("id,line\n{}", each(&games, |id, game| format!("{id},\"[{}]\"\n", spelled(game))));
        for text in [list, table] {
            assert_eq!(records(&text, ""), Ok(games.clone()), "{text}");
        }
    }
    let pairs = |game: &GameRecord| json!({"moves": game.indexes().iter().map(|at| [at / 8, at % 8]).collect::<Vec<_>>()});
    assert_eq!(records(&each(&games, |_, game| format!("{}\n", pairs(game))), ""), Ok(games.clone()));
    // A slip at the first move is no other spelling.
    assert!(records("37 43 18 19\n27 21 42", "").unwrap_err().contains("square 27, where a1 is 0"));
}

#[test]
fn a_game_from_the_mirrored_start_is_reflected_and_counted_in_every_format() {
    let game = games(1)[0];
    let mirror = |name: &str| {
        name.parse().map_or(name.into(), |at: Square| Square::new(at.index() ^ 56).unwrap().to_string())
    };
    let plies: Vec<(&str, String)> =
        plies(&game, "pass").iter().map(|(side, name)| (["B", "W"][*side as usize], mirror(name))).collect();
    let written = |write: fn(&str, &str) -> String| {
        plies.iter().map(|(side, name)| write(side, name)).collect::<String>()
    };
    let number = |side: &str, name: &str| format!(";{side}[{}]", name.parse().map_or(64, Square::index));
    for text in [
        format!("[Event \"\"]\n{}", written(|_, name| format!("{name} "))),
        format!(
            "(;GM[Othello]BO[{}]{};)",
            START.replace("O*------*O", "*O------O*"),
            written(|side, name| format!("{side}[{name}]"))
        ),
        format!("(;GM[othello_8x8]SZ[8]{})", written(number)),
    ] {
        let data = import(&text);
        assert_eq!((data.records, data.counts.mirrored), (vec![game], 1), "{text}");
    }
    // A position stays as it is written.
    let unfinished = positions("f4d3c3f5f6g6e3e6g5", "").unwrap()[0];
    assert!(crate::rules::game::Rules::owner(&unfinished, "g5".parse().unwrap()).is_some());
}
