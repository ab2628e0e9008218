//! `export` with a layout, with options that choose its rows, and as PGN and GGF. NumPy reads the arrays
//! in `tests/python/test_layouts.py`.

use selfplay::othello::Board;
use serde_json::json;

use crate::workspace::{Record, Workspace, board_of, metric, number};

const WITH: &str = "--with game,split,to_move,black,white,exact_score";

#[test]
fn a_side_of_the_split_is_the_one_that_train_uses() {
    let workspace = Workspace::new();
    workspace.run("generate --games 400 --part-games 150 --seed 5 --out d");
    workspace.run("train d --models mean --test-fraction 0.2 --out r");
    let metrics = workspace.csv("r/metrics.csv");
    for side in ["train", "test"] {
        let options = format!("--split {side} --test-fraction 0.2");
        workspace.run(&format!("export d --out {side}.csv {options} --with game,split"));
        let rows = workspace.csv(&format!("{side}.csv"));
        assert!(rows.iter().all(|row| row["split"] == side));
        for turn in [10, 60] {
            let exported = rows.iter().filter(|row| number(row, "turn") == f64::from(turn)).count();
            assert_eq!(exported as f64, number(metric(&metrics, "mean", turn, side), "rows"));
        }
    }
    workspace
        .run("export d --out other.csv --split test --test-fraction 0.2 --with game,split --split-seed 6");
    assert_ne!(workspace.read("other.csv"), workspace.read("test.csv"));
}

#[test]
fn a_replayed_table_is_the_one_that_would_have_been_stored() {
    let workspace = Workspace::new();
    let games = "generate --games 130 --part-games 50 --opening-moves 8 --exact-empties 4";
    workspace.run(&format!("{games} --every 4 --out dense"));
    workspace.run(&format!("{games} --every 56 --out sparse"));
    workspace.run(&format!("export dense --out stored.csv {WITH}"));
    workspace.run(&format!("export sparse --out replayed.csv {WITH} --every 4"));
    let mut stored = workspace.csv("stored.csv");
    for row in stored.iter_mut().filter(|row| row["turn"] != "56") {
        row.insert("exact_score".into(), String::new());
    }
    assert!(stored.iter().any(|row| !row["exact_score"].is_empty()));
    assert_eq!(workspace.csv("replayed.csv"), stored);

    let is_kept = |row: &Record| number(row, "turn") >= 8.0 && row["split"] == "test";
    workspace.run(&format!("export dense --out kept.csv {WITH} --skip-opening --split test"));
    assert!(
        workspace.csv("kept.csv").into_iter().eq(workspace.csv("stored.csv").into_iter().filter(is_kept))
    );
}

#[test]
fn an_action_leads_to_the_next_board_in_every_symmetry() {
    let workspace = Workspace::new();
    workspace.run("generate --games 6 --out d");
    workspace.run("export d --out t.csv --every 1 --augment --with to_move,action");
    let rows = workspace.csv("t.csv");
    assert_eq!(rows.iter().filter(|row| row["action"].is_empty()).count(), 6 * 8);
    let discs = |board: Board| board.to_string()[..64].to_owned();
    for (row, next) in rows.iter().zip(&rows[8..]).filter(|(row, _)| !row["action"].is_empty()) {
        let square = selfplay::game::Square::new(number(row, "action") as u8).unwrap();
        assert_eq!(discs(board_of(row).play(square).unwrap()), discs(board_of(next)));
    }
}

#[test]
fn an_opening_is_its_list_and_then_its_random_moves() {
    let workspace = Workspace::new();
    workspace.write("list.txt", "f5d6c3\nf5f6\n");
    workspace.run("generate --games 20 --openings list.txt --opening-moves 2 --out d");
    let rows = |options: &str| {
        workspace.json(&format!("export d --out p.npz --layout planes --force {options}"))["rows"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(rows("") - rows("--skip-opening"), 20 * 5);
}

#[test]
fn pgn_and_ggf_read_back_unchanged() {
    let names = [
        "plain",
        "",
        "Zoë 黒",
        "a\"b",
        "back\\",
        "\\\"]",
        "x”] y",
        "(;GM[Othello]",
        "a;)b",
        "two\nlines\r\tthree",
        "100%5D",
        "%5D]",
        "=1+1",
        "{open",
        "x,b0,w0,b1,y",
        "1. f5 d6",
    ];
    let workspace = Workspace::new();
    workspace.run("generate --games 300 --part-games 70 --out played");
    workspace.run("export played --out games.txt");
    let transcripts = workspace.read("games.txt");
    assert!(transcripts.lines().any(|moves| moves.len() < 120));
    let named = |(game, moves)| {
        let [black, white] = [game / names.len(), game].map(|index: usize| names[(index + 14) % names.len()]);
        format!("{}\n", json!({"moves": moves, "black": black, "white": white}))
    };
    workspace.write("named.jsonl", transcripts.lines().enumerate().map(named).collect::<String>());
    workspace.run("import named.jsonl --format json --keep-duplicates --out named");

    for (data, extension, pass) in
        [("played", "pgn", " -- "), ("named", "pgn", " -- "), ("named", "ggf", "[PA]")]
    {
        let file = format!("{data}.{extension}");
        assert_eq!(workspace.json(&format!("export {data} --out {file}"))["rows"], 300);
        assert!(workspace.read(&file).contains(pass));
        let counts = workspace.json(&format!("import {file} --keep-duplicates --out back --force"));
        assert_eq!([&counts["read"], &counts["imported"], &counts["disagreeing"]], [300, 300, 0]);
        for (data, out) in [(data, "before"), ("back", "after")] {
            workspace.run(&format!("export {data} --out {out}/t.csv --with game,black,white --force"));
            workspace.run(&format!("export {data} --out {out}/t.txt --force"));
        }
        workspace.assert_same_files("before", "after");
    }
    assert!(workspace.csv("after/t.csv").iter().any(|row| row["white"] == "two\nlines\r\tthree"));
}

#[test]
fn the_bytes_of_a_layout_do_not_depend_on_the_threads() {
    let workspace = Workspace::new();
    workspace.run("generate --games 300 --part-games 70 --players random --out d");
    for options in [
        "planes.npz --layout planes --every 20 --augment",
        "planes.parquet --layout planes --augment",
        "tokens.npz --layout tokens --with legal --split train",
        "games.ggf",
    ] {
        for threads in [1, 5] {
            workspace.run(&format!("export d --threads {threads} --out {threads}/{options}"));
        }
    }
    workspace.assert_same_files("1", "5");
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let workspace = Workspace::new();
    workspace.run("generate --games 20 --part-games 10 --out d");
    for (options, expected) in [
        ("t.csv --layout planes", "must end in .npz or .parquet"),
        ("t.parquet --layout tokens", "must end in .npz for the tokens layout"),
        ("t.npz --layout plane", "did you mean 'planes'?"),
        ("t.npz --layout planes --every 0", "--every must be from 1 to 60"),
        ("t.npz --layout planes --with black", "the planes layout has no black"),
        ("t.npz --layout tokens --every 2", "holds whole games, so --every does not apply"),
        ("t.npz --layout tokens --skip-opening", "--skip-opening does not apply"),
        ("t.npz --with boards", "needs --layout tokens"),
        ("t.pgn --augment", "--augment does not apply"),
    ] {
        workspace.refuses(&format!("export d --out {options}"), 2, expected);
    }
    workspace.run("export d --out table.csv --with game");
    workspace.run("import table.csv --out table");
    for options in ["t.npz --layout planes", "t.ggf", "t.csv --with action", "t.csv --every 5"] {
        workspace.refuses(&format!("export table --out {options}"), 1, "has no moves");
    }
    workspace.edit("d/games/part-00001.parquet", |bytes| bytes[100] ^= 1);
    for options in ["t.npz --layout tokens", "t.parquet --layout planes", "t.pgn"] {
        workspace.refuses(&format!("export d --out {options}"), 1, "part-00001.parquet: is damaged");
    }
}
