//! Games as each format's writers write them.

use std::io::{Cursor, Read, Write};

use serde_json::{Value, json};

use crate::base::simd::Simd;
use crate::data::generate::Settings;
use crate::data::record::{self, GameRecord, Sample};
use crate::rules::game::{Game, Next, Side, Square};
use crate::rules::othello::Board;
use crate::rules::othello::naive::NaiveBoard;

pub const START: &str = "8 ---------------------------O*------*O--------------------------- *";

pub fn games(count: u64) -> Vec<GameRecord> {
    Settings { opening_moves: 8, ..Settings::default() }.play(0..count, Simd::default()).unwrap().records
}

/// Each ply's side and square, with `pass` as the forced passes, by the naive board.
pub fn plies(game: &GameRecord, pass: &str) -> Vec<(Side, String)> {
    let (mut board, mut plies) = (NaiveBoard::from(Board::START), Vec::new());
    for square in game.moves() {
        if board.next() == Next::Pass {
            plies.push((board.to_move(), pass.to_owned()));
            board = board.pass();
        }
        plies.push((board.to_move(), square.to_string()));
        board = board.place(square);
    }
    plies.retain(|ply| !ply.1.is_empty());
    plies
}

pub fn numbered(game: &GameRecord, pass: &str) -> String {
    let moves: Vec<String> = plies(game, pass).into_iter().map(|ply| ply.1).collect();
    (1..).zip(moves.chunks(2)).map(|(number, pair)| format!("{number}. {}\n", pair.join(" "))).collect()
}

/// Black's discs, with the empty squares given to the winner.
fn awarded(game: &GameRecord) -> u8 {
    match game.last_score() {
        0 => 32,
        1.. => 64 - game.discs(Side::White),
        _ => game.discs(Side::Black),
    }
}

pub fn wthor(games: &[GameRecord]) -> Vec<u8> {
    let mut bytes =
        [&[20, 26, 1, 31][..], &(games.len() as u32).to_le_bytes(), &[0, 0, 0xea, 7, 8, 0, 22, 0]].concat();
    for game in games {
        bytes.extend([0, 0, 0, 0, 1, 0, awarded(game), 32]);
        let codes = game.moves().map(|square| 11 + 10 * (square.index() / 8) + square.index() % 8);
        bytes.extend(codes.chain([0; 60]).take(60));
    }
    bytes
}

pub fn pgn_dialects(games: &[GameRecord]) -> [String; 4] {
    let names = "[Black \"Zoé \\\"Z\\\"\"]\n[White \"b\"]";
    let dialects = |game: &GameRecord| {
        let counted = format!("{}-{}", game.discs(Side::Black), game.discs(Side::White));
        let winner = ["0-1", "1/2-1/2", "1-0"][(game.last_score().signum() + 1) as usize];
        [
            format!(
                "{names}\n[Result \"{}-{}\"]\n{}\n",
                awarded(game),
                64 - awarded(game),
                numbered(game, "").to_uppercase()
            ),
            format!(
                "{names}\n[Result \"{counted}\"]\n\n{} {counted}\n\n",
                numbered(game, "--").replace('\n', " ").replace("8. ", "8.\n")
            ),
            format!(
                "[White \"b\"]\n[Black \"Zoé \\\"Z\\\"\"]\n[Result \"{winner}\"]\n\n{} {winner}\n",
                numbered(game, "")
            ),
            format!(
                "{names}\n\n{}{winner}\n",
                numbered(game, "pass").replace('\n', " {a1: (-2); [%clk\n1]} (2. b2) ; h8\n")
            ),
        ]
    };
    [0, 1, 2, 3].map(|dialect| games.iter().map(|game| dialects(game)[dialect].clone()).collect())
}

pub fn ggf(games: &[GameRecord]) -> String {
    let record = |game: &GameRecord| {
        let ply =
            |(side, square): (Side, String)| format!("{}[{square}/-1.5/0.01]", ["B", "W"][side as usize]);
        let moves: String = plies(game, "PA").into_iter().map(ply).collect();
        let margin = f64::from(game.last_score()) - 0.5;
        format!(
            "1 (;GM[Othello]PB[Zoé \"Z\"]PW[b]RB[1900]KB[1]TY[8k]KM[0.5]RE[{margin:+}]BO[{START}]{moves};)\n"
        )
    };
    games.iter().map(record).collect()
}

pub fn list(games: &[GameRecord]) -> String {
    games.iter().map(|game| format!("{game}\n")).collect()
}

pub fn csv(games: &[GameRecord]) -> String {
    let row = |(id, game): (usize, &GameRecord)| {
        format!("g{id},{},{game},\"Zoé \"\"Z\"\" \",b\n", game.last_score().signum())
    };
    format!(
        "id,winner,game_moves,Black player,white\n{}",
        games.iter().enumerate().map(row).collect::<String>()
    )
}

pub fn sample_table(games: &[GameRecord]) -> String {
    let discs: String = (0..64).map(|square| format!("b{square},w{square},")).collect();
    let samples = record::replay(0, games.to_vec(), 10, Simd::default()).unwrap().samples;
    let row = |sample: &Sample| {
        let cells = |square: u8| {
            format!("{},{},", sample.black_board >> square & 1, sample.white_board >> square & 1)
        };
        format!("{},{}{}\n", sample.turn, (0..64).map(cells).collect::<String>(), sample.last_score)
    };
    format!("turn,{discs}last_score\n{}", samples.iter().map(row).collect::<String>())
}

/// The text that `write` gives for each game and its number.
pub fn each(games: &[GameRecord], write: impl Fn(usize, &GameRecord) -> String) -> String {
    games.iter().enumerate().map(|(number, game)| write(number, game)).collect()
}

fn names(game: &GameRecord, pass: &str) -> Vec<String> {
    plies(game, pass).into_iter().map(|(_, name)| name).collect()
}

/// Square numbers, with `pass` as the forced passes.
fn numbers(game: &GameRecord, pass: &str) -> Vec<String> {
    let number = |name: String| name.parse::<Square>().map_or(name, |square| square.index().to_string());
    names(game, pass).into_iter().map(number).collect()
}

/// As Edax writes it, and as the standard does, with variations and comments.
pub fn sgf_dialects(games: &[GameRecord]) -> [String; 2] {
    let players = "PB[Zoé \"Z\"]PW[\\b]";
    let result = |game: &GameRecord| match game.last_score() {
        0 => "0".to_owned(),
        lead @ 1.. => format!("B+{lead}"),
        lead => format!("W+{}", -lead),
    };
    let colour = |side: Side| ["B", "W"][side as usize];
    let edax = each(games, |_, game| {
        let moves: String =
            plies(game, "PA").iter().map(|(side, name)| format!("{}[{name}];", colour(*side))).collect();
        format!("(;FF[4]GM[2]{players}SZ[8]AB[e4][d5]AW[d4][e5]PL[B]RE[{}]{moves})\n", result(game))
    });
    let standard = each(games, |_, game| {
        let point = |name: &str| match name.as_bytes() {
            [column, row] => [*column, row - b'1' + b'a'].map(char::from).iter().collect(),
            _ => String::new(),
        };
        let node = |(side, name): &(Side, String)| format!(";{}[{}]", colour(*side), point(name));
        let nodes: Vec<String> = plies(game, "pass").iter().map(node).collect();
        format!(
            "(\n;GM[2]FF[4]{players}RE[{}]AB[ed][de]AW[dd][ee]\n\
             {}C[a (good\\] move]\n({})\n(;W[aa](;B[bb])(;B[cc])))\n",
            result(game),
            nodes[..3].concat(),
            nodes[3..].concat()
        )
    });
    [edax, standard]
}

/// Othello Quest's games as JSON Lines, as a list, and indented in an object; then plainer objects.
pub fn json_dialects(games: &[GameRecord]) -> [String; 4] {
    let quest = |game: &GameRecord| {
        let mut moves: Vec<Value> =
            names(game, "-").iter().map(|name| json!({"m": name, "t": 900})).collect();
        moves.push(json!({"s": "SCORE:2"}));
        json!({"players": [{"name": "Zoé \"Z\""}, {"name": "b"}], "position": {"moves": moves, "size": 8}})
    };
    let list: Value = games.iter().map(quest).collect();
    let plain = |game: &GameRecord| {
        let moves = game.to_string();
        json!({"black": "Zoé \"Z\"", "white": "b", "moves": moves, "last_score": game.last_score()})
    };
    [
        each(games, |_, game| format!("{}\n", quest(game))),
        format!(
            "[\n{}\n]\n",
            games.iter().map(|game| quest(game).to_string()).collect::<Vec<_>>().join(",\n")
        ),
        format!("{:#}\n", json!({"count": games.len(), "games": list})),
        each(games, |_, game| format!("{}\n", plain(game))),
    ]
}

/// Text folded at 50 columns.
fn folded(words: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for word in words {
        let column = text.len() - text.rfind('\n').unwrap_or(0);
        text += &format!("{word}{}", if column > 50 { '\n' } else { ' ' });
    }
    text + "\n"
}

pub fn wrapped(games: &[GameRecord]) -> String {
    each(games, |_, game| folded(names(game, "")))
}

/// Lists that name no players.
pub fn line_dialects(games: &[GameRecord]) -> Vec<String> {
    let discs = |game: &GameRecord| format!("{}-{}", game.discs(Side::Black), game.discs(Side::White));
    let logistello = |(side, name): &(Side, String)| format!("{}{name}", ['+', '-'][*side as usize]);
    vec![
        list(games),
        each(games, |_, game| names(game, "ps").concat() + "\n"),
        each(games, |_, game| format!("{};{game}\n", Board::START)),
        each(games, |_, game| format!("{} {game}\n", Board::START)),
        each(games, |number, game| format!("Game {number}\nMoves played: {game}\nAda (B) 11:53 (W) Ben\n\n")),
        each(games, |_, game| format!("Ada vs Ben {game} {}\n", discs(game))),
        each(games, |number, game| format!("{}. {game}\n", number + 1)),
        each(games, |_, game| {
            let moves: String = plies(game, "").iter().map(logistello).collect();
            format!("{moves}: {:+03} 10\n", game.last_score())
        }),
        each(games, |_, game| numbered(game, "--")),
        each(games, |_, game| {
            folded(numbered(game, "").split_whitespace().map(String::from).chain([discs(game)]))
        }),
        wrapped(games),
        each(games, |_, game| numbers(game, "").join(" ") + "\n"),
        each(games, |_, game| format!("[{}, -1, -1]\n", numbers(game, "64").join(", "))),
        format!("{:?}", games.iter().map(GameRecord::to_string).collect::<Vec<_>>()),
        format!(
            "[{}]",
            games
                .iter()
                .map(|game| format!("[{}]", numbers(game, "64").join(",")))
                .collect::<Vec<_>>()
                .join(",")
        ),
    ]
}

/// Tables that name the players.
pub fn table_dialects(games: &[GameRecord]) -> Vec<String> {
    let players = "\"Zoé \"\"Z\"\"\",b";
    let columns = |moves: fn(&GameRecord, &str) -> Vec<String>| {
        let header: String = (1..=60).map(|number| format!("m{number},")).collect();
        let rows = each(games, |id, game| {
            let cells = moves(game, "").into_iter().chain(vec![String::new(); 60]).take(60);
            format!("{id},{players},{},{}\n", cells.collect::<Vec<_>>().join(","), game.last_score())
        });
        format!("id,black,white,{header}last_score\n{rows}")
    };
    let rows = |moves: fn(&GameRecord, &str) -> Vec<String>, pass: &str| {
        let rows = each(games, |id, game| {
            (1..).zip(moves(game, pass)).map(|(ply, cell)| format!("{id},{ply},{cell},{players}\n")).collect()
        });
        format!("game_id,ply,move,black,white\n{rows}")
    };
    let hash_ids = each(games, |id, game| format!("#{id},{players},\"good\n#1, no?\",{game}\n"));
    let numbered_cells =
        each(games, |id, game| format!("{id},{players},{}\n", numbers(game, "64").join(" ")));
    vec![
        csv(games),
        format!("id,black,white,notes,moves\n{hash_ids}"),
        format!("id,black,white,moves\n{numbered_cells}"),
        columns(names),
        columns(numbers),
        rows(names, "pass"),
        rows(numbers, "64"),
    ]
}

/// As `np.save` writes the games in 32 bits and by column, with -1 after each one's end.
pub fn npy(games: &[GameRecord]) -> Vec<u8> {
    let header = format!("{{'descr': '<i4', 'fortran_order': True, 'shape': ({}, 60), }}\n", games.len());
    let mut bytes =
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
    for turn in 0..60 {
        let tokens = games.iter().map(|game| game.indexes().get(turn).map_or(-1, |&index| i32::from(index)));
        bytes.extend(tokens.flat_map(i32::to_le_bytes));
    }
    bytes
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// As gzip, bzip2 and zip.
pub fn packings(bytes: &[u8]) -> Vec<Vec<u8>> {
    let packed = |encoder: &mut dyn Read| {
        let mut packed = Vec::new();
        encoder.read_to_end(&mut packed).unwrap();
        packed
    };
    vec![
        packed(&mut flate2::read::GzEncoder::new(bytes, Default::default())),
        packed(&mut bzip2::read::BzEncoder::new(bytes, Default::default())),
        zip(&[("games", bytes)]),
    ]
}
