//! `import`. The formats' own quirks are tested beside their readers.

use selfplay::game::Side;
use selfplay::othello::Board;
use serde_json::Value;

use crate::workspace::Workspace;

/// A workspace with the dataset `played`, and its games as `games.txt`.
fn with_games(count: usize) -> Workspace {
    let workspace = Workspace::new();
    workspace.run(&format!("generate --games {count} --opening-moves 10 --out played"));
    workspace.run("export played --out games.txt");
    workspace
}

/// An import places its games by their moves, and a run by their numbers. Both place positions alike.
fn metrics(workspace: &Workspace, data: &str) -> String {
    workspace.run(&format!("train {data} --models mean,ridge --split position --out {data}-report"));
    workspace.read(&format!("{data}-report/metrics.csv"))
}

#[test]
fn exported_transcripts_and_tables_import_as_the_same_data() {
    let workspace = with_games(300);
    workspace.run("export played --with game,to_move,black,white --out table.csv");
    workspace.feed("import - --out from-games", workspace.read("games.txt"));
    workspace.run("import table.csv --out from-table");
    for data in ["from-games", "from-table"] {
        workspace.run(&format!("verify {data}"));
        assert_eq!(metrics(&workspace, data), metrics(&workspace, "played"));
        assert!(workspace.files(&format!("{data}/samples")) == workspace.files("played/samples"), "{data}");
    }
    workspace.run("export from-table --with game,to_move,black,white --out again.csv");
    assert_eq!(workspace.read("again.csv"), workspace.read("table.csv"));

    workspace.run("export played --out bare.csv");
    let (_, notes) = workspace.run("import bare.csv --out bare");
    assert!(notes.contains("no game column") && notes.contains("no to_move column"));
    workspace.refuses("export bare --out bare.txt", 1, "has no moves");
    workspace.refuses("train bare --every 5 --out none", 1, "must be a multiple of 10");
    workspace.refuses("import games.txt bare.csv --out none", 1, "cannot go in one dataset");
    workspace.refuses("merge from-games --out none", 1, "was imported");
}

#[test]
fn a_bad_game_stops_the_import_unless_it_is_skipped() {
    let workspace = with_games(20);
    let games = workspace.read("games.txt");
    workspace.write("in/a.txt", format!("{games}f5d3\nf5d6\n"));
    workspace.write("in/more/b.txt", &games);
    workspace.write("in/README.md", "Some games.");
    workspace.refuses("import in --out data", 1, "a.txt, line 21: game 21: move 2: d3 is not a legal move");
    let counts = workspace.json("import in --out in/data --skip-bad");
    assert_eq!(
        ["read", "imported", "duplicates", "unfinished", "bad"].map(|key| &counts[key]),
        [42, 20, 20, 1, 1]
    );
    assert!(workspace.run("import in --out in/data --skip-bad").1.contains("Skipped in/a.txt, line 21"));
    workspace.refuses("import in --out in/data --skip-bad --keep-duplicates", 1, "holds another run");
    assert_eq!(
        workspace.json("import in --out in/data --skip-bad --keep-duplicates --force")["imported"],
        40
    );
    workspace.refuses("import in/README.md --out none", 1, "README.md: holds no games");
    workspace.refuses("import games.txt --format wthor --out none", 1, "not a WTHOR file");
}

#[test]
fn thousands_of_names_stay_text_and_leave_a_short_report() {
    let workspace = with_games(3000);
    let row = |(index, game): (usize, &str)| match index % 10 {
        0 => format!("=cmd()\t<script>\u{1b}[2J&\t{game}\n"),
        _ => format!("b{index} x\tw{index} x\t{game}\n"),
    };
    let rows: String = workspace.read("games.txt").lines().enumerate().map(row).collect();
    workspace.write("named.tsv", format!("black\twhite\tmoves\n{rows}"));
    let printed = ["import named.tsv --out data", "train data --models ridge,floor --out report"]
        .map(|command| workspace.run(command));
    assert!(printed.iter().all(|(stdout, stderr)| !stdout.contains('\u{1b}') && !stderr.contains('\u{1b}')));
    let page = workspace.read("report/index.html");
    assert!(
        page.contains("&lt;script&gt;")
            && page.matches("<script>").count() == 1
            && page.contains("(all others)")
    );
    assert!(page.matches("<tr>").count() < 100);

    workspace.run("export data --with black,white --out table.csv");
    assert_eq!(workspace.csv("table.csv")[0]["black"], "'=cmd()");
}

/// Each game's final discs, Black's first.
fn final_discs(workspace: &Workspace, data: &str) -> String {
    workspace.run(&format!("export {data} --out {data}.txt"));
    let discs = |game: &str| {
        let board = Board::from_moves(game).unwrap();
        format!("{}-{}", board.discs(Side::Black).len(), board.discs(Side::White).len())
    };
    workspace.read(&format!("{data}.txt")).lines().map(discs).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_files_that_other_programs_write_give_their_known_results() {
    let workspace = Workspace::with_copy_of("tests/cases");
    for (file, expected) in [
        ("one-line-list.json", "23-41 30-34 33-31"),
        ("ggf-type-zero.ggf", "31-33"),
        ("edax-padding.wtb", "13-0 14-1"),
        ("sgf.sgf", "36-28 40-24"),
        ("quest-json.json", "43-21"),
        ("board-then-moves-import.txt", "28-36 38-26"),
        ("pass-ps.txt", "30-34 26-38"),
        ("labelled-moves.txt", "11-53"),
        ("wrapped-moves.txt", "18-46"),
        ("integer-moves.txt", "28-36 10-54"),
        ("move-columns.csv", "28-36 24-40"),
    ] {
        let counts = workspace.json(&format!("import {file} --out {file}.data"));
        assert_eq!(final_discs(&workspace, &format!("{file}.data")), expected, "{file}");
        assert_eq!(counts["disagreeing"], 0, "{file}");
    }
    for (file, key, expected) in [
        ("hash-rows.csv", "imported", 4),
        ("hash-ids.csv", "imported", 4),
        ("multiline-cell.csv", "imported", 2),
        ("wrapped-clock.pgn", "imported", 4),
        ("score-unchecked.csv", "disagreeing", 1),
        ("board-then-moves-import.txt", "other_start", 1),
    ] {
        assert_eq!(workspace.json(&format!("import {file} --out {file}.data"))[key], expected, "{file}");
    }
    for (file, expected) in [("shift-jis.csv", ["山田花子", "鈴木一郎"]), ("quest-json.json", ["Ada", "Ben"])]
    {
        workspace.run(&format!("import {file} --out {file}.data"));
        workspace.run(&format!("export {file}.data --with black,white --out {file}.csv"));
        let row = &workspace.csv(&format!("{file}.csv"))[0];
        assert_eq!([&row["black"], &row["white"]], expected);
    }
    workspace.refuses(
        "import first-row-na.csv --out none",
        1,
        "line 2: game 1: move 1: 'NA' is not a square",
    );
    workspace.refuses("import two-quotes.tsv --out none", 1, "line 3: has a quote that is not closed");
    workspace.refuses("import board-letters.txt --out none", 1, "holds positions and not games");
}

#[test]
fn the_positions_that_other_programs_write_give_their_known_scores() {
    let workspace = Workspace::with_copy_of("tests/cases");
    let scores = |printed: String| -> Vec<Value> {
        printed.lines().map(|line| line.parse::<Value>().unwrap()["score"].clone()).collect()
    };
    for (file, expected) in [
        ("board-then-moves-solve.txt", &[10][..]),
        ("board-letters.txt", &[2, 28]),
        ("board-with-score.txt", &[22, 26]),
    ] {
        assert_eq!(scores(workspace.run(&format!("solve {file} --json")).0), expected, "{file}");
    }
    assert_eq!(workspace.run("predict built-in openings-notes.txt --json").0.lines().count(), 3);
    workspace.refuses("predict built-in first-line-dash.obf", 1, "line 1: a board holds X, O and -, not '—'");
}

/// One column of a dataset's games, with spaces between.
fn of_each_game(workspace: &Workspace, data: &str, column: &str) -> String {
    workspace.run(&format!("export {data} --with black,white --out {data}.csv"));
    let rows = workspace.csv(&format!("{data}.csv"));
    let first_rows = rows.iter().filter(|row| row["turn"] == "10");
    first_rows.map(|row| &*row[column]).collect::<Vec<_>>().join(" ")
}

#[test]
fn tables_and_other_spellings_give_their_known_players_and_scores() {
    let workspace = Workspace::with_copy_of("tests/cases");
    for (file, column, expected) in [
        ("players-colour.json", "black", "Ada Cleo Eli"),
        ("counts-as-names.csv", "black", "Ada Cleo Eli"),
        ("names-dropped.csv", "black", "Ada Cleo Eli"),
        ("anti-column.csv", "black", "Ada Eli"),
        ("compressed.ggf.bz2", "last_score", "-18 -18 -14"),
        ("rows-out-of-order.csv", "last_score", "-6 12 -10"),
        ("row-column.csv", "last_score", "-2 34 -20"),
        ("numpy-numbers.txt", "last_score", "16 -32 -18"),
        ("gpt-tokens.txt", "last_score", "-6 16 -28"),
        ("mirrored-start.txt", "last_score", "-4 18 -2"),
    ] {
        let counts = workspace.json(&format!("import {file} --out {file}.data"));
        assert_eq!(of_each_game(&workspace, &format!("{file}.data"), column), expected, "{file}");
        assert_eq!([&counts["read"], &counts["disagreeing"]], [3, 0], "{file}");
    }
    for (file, key, expected) in [
        ("anti-column.csv", "anti", 1),
        ("mirrored-start.txt", "mirrored", 3),
        ("history-column.csv", "read", 3),
        ("history-column.csv", "imported", 3),
    ] {
        assert_eq!(workspace.json(&format!("import {file} --out {file}.data"))[key], expected, "{file}");
    }
    let (_, notes) = workspace.run("import false-note.json --out quest");
    assert!(!notes.contains("false-note.json"), "{notes}");
    workspace.refuses(
        "generate --games 2 --openings openings-json.json --out none",
        1,
        "is JSON, and openings are",
    );
}

#[test]
fn tables_and_drawn_boards_are_solved_for_their_own_side() {
    let workspace = Workspace::with_copy_of("tests/cases");
    for (file, expected) in [
        ("side-after-number.csv", "white 10, black -12, white 22"),
        ("best-move-played.csv", "white 6, black -6, white 10"),
        ("board-remark.txt", "white 42, white 30"),
        ("board-on-lines.txt", "white 18"),
    ] {
        let result = |line: &str| {
            let solved: Value = line.parse().unwrap();
            format!("{} {}", solved["to_move"].as_str().unwrap(), solved["score"])
        };
        let (printed, _) = workspace.run(&format!("solve {file} --json"));
        assert_eq!(printed.lines().map(result).collect::<Vec<_>>().join(", "), expected, "{file}");
    }
}

#[test]
fn each_command_says_which_columns_it_read_and_takes_others() {
    let workspace = Workspace::new();
    workspace.write("t.csv", "p1,p2,opening,line\nAda,Ben,f5d6,f5d6c5f6e7f4g5e6e3\n");
    for command in ["import t.csv --out data", "solve t.csv", "predict built-in t.csv"] {
        workspace.refuses(
            command,
            1,
            "could be moves: 'opening', 'line'; choose one with --columns moves=NAME",
        );
        workspace.refuses(&format!("{command} --columns movez=line"), 2, "did you mean 'moves'");
        let (stdout, stderr) = workspace.run(&format!("{command} --columns moves=line,black=p1,white=p2"));
        assert!((stdout + &stderr).contains("moves=line,black=p1,white=p2"), "{command}");
    }
    assert_eq!(
        workspace.json("import t.csv --out data --columns moves=line,black=p1,white=p2")["columns"],
        serde_json::json!([{"moves": "line", "black": "p1", "white": "p2"}])
    );
}

#[test]
fn our_own_parquet_and_tokens_import_as_the_same_games() {
    let workspace = with_games(50);
    workspace.run("export played --layout tokens --with boards,action --out tokens.npz");
    workspace.run("export played --layout planes --out planes.parquet");
    for (file, data) in [("tokens.npz", "a"), ("planes.parquet", "b"), ("played/games", "c")] {
        workspace.run(&format!("import {file} --out {data}"));
        workspace.run(&format!("export {data} --out {data}.txt"));
        assert_eq!(workspace.read(&format!("{data}.txt")), workspace.read("games.txt"), "{file}");
    }
    assert_eq!(of_each_game(&workspace, "c", "black"), of_each_game(&workspace, "played", "black"));

    workspace.run("export played --layout tokens --augment --out eightfold.npz");
    let counts = workspace.json("import eightfold.npz --keep-duplicates --out eightfold");
    assert_eq!([&counts["imported"], &counts["mirrored"]], [400, 200]);

    workspace.run("export played --with game,to_move --out samples.parquet");
    workspace.run("import samples.parquet --out samples");
    assert!(workspace.files("samples/samples") == workspace.files("played/samples"));
}

#[test]
fn json_and_ggf_may_be_one_line_of_over_a_mebibyte() {
    let workspace = with_games(6500);
    workspace.run("export played --out games.ggf");
    workspace.write("line.ggf", workspace.read("games.ggf").replace('\n', " "));
    let object =
        |game| serde_json::json!({"black": "Ada", "white": "Ben", "event": "Club night", "moves": game});
    workspace
        .write("line.json", workspace.read("games.txt").lines().map(object).collect::<Value>().to_string());
    for file in ["line.ggf", "line.json"] {
        assert!(workspace.read(file).len() > 1 << 20);
        assert_eq!(
            workspace.json(&format!("import {file} --keep-duplicates --out {file}.data"))["imported"],
            6500
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_input_meets_the_limit_even_where_memory_runs_out_first() {
    let workspace = Workspace::new();
    let script = "ulimit -v 1500000; exec \"$0\" import /dev/zero --threads 2 --out \"$1\"";
    let mut command = std::process::Command::new("sh");
    let output =
        command.args(["-c", script, crate::workspace::BINARY]).arg(workspace.path("none")).output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("/dev/zero: is larger than the limit"),
        "{output:?}"
    );
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn the_hidden_files_of_macos_are_passed_over_with_a_note() {
    let workspace = Workspace::with_copy_of("tests/cases");
    workspace.write("base/games.wtb", std::fs::read(workspace.path("edax-padding.wtb")).unwrap());
    workspace.write("base/._WTH.JOU", b"\0\x05\x16\x07\0\x02\0\0Mac OS X        ");
    let (_, notes) = workspace.run("import base --out data");
    assert!(notes.contains("hidden files") && notes.contains("._WTH.JOU"), "{notes}");
    assert_eq!(final_discs(&workspace, "data"), "13-0 14-1");
}

#[test]
fn with_no_finished_game_the_counts_are_printed_and_the_status_is_1() {
    let workspace = Workspace::with_copy_of("tests/cases");
    let output = workspace.command("import openings-notes.txt --out none --json").output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["unfinished"], 3);
    assert_eq!(output.status.code(), Some(1));
    assert!(!workspace.path("none").exists());
}
