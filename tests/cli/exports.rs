use std::io::Read;

use polars::prelude::{ParquetReader, SerReader};
use selfplay::game::{Game, Next};
use selfplay::othello::Board;

use crate::workspace::{Workspace, board_of, corner_table, number};

const WITH: &str = "--with game,split,to_move,black,white";

#[test]
fn the_table_holds_the_boards_of_the_transcripts() {
    let workspace = Workspace::new();
    workspace.run("generate --games 130 --part-games 50 --every 6 --out d");
    workspace.run(&format!("export d --out t.csv {WITH}"));
    workspace.run("export d --out t.txt");
    let discs: String = (0..64).map(|square| format!("b{square},w{square},")).collect();
    assert!(
        workspace
            .read("t.csv")
            .starts_with(&format!("turn,{discs}last_score,game,split,to_move,black,white\n"))
    );

    let players = ["random", "nhand", "table", "nleast", "nmost"];
    let mut rows = workspace.csv("t.csv").into_iter();
    for (game, transcript) in workspace.read("t.txt").lines().enumerate() {
        let Next::Over { black_score } = Board::from_moves(transcript).unwrap().next() else {
            panic!("unfinished")
        };
        for turn in (6..=transcript.len() / 2).step_by(6) {
            let (row, board) = (rows.next().unwrap(), Board::from_moves(&transcript[..2 * turn]).unwrap());
            assert_eq!(
                ["game", "turn", "last_score"].map(|column| number(&row, column)),
                [game as f64, turn as f64, black_score.into()]
            );
            assert_eq!([&row["black"], &row["white"]], [players[game / 5 % 5], players[game % 5]]);
            assert_eq!(
                row["to_move"],
                if 2 * turn == transcript.len() { "" } else { board.to_move().name() }
            );
            assert_eq!(board_of(&row).to_string()[..64], board.to_string()[..64]);
        }
    }
    assert_eq!((rows.count(), workspace.read("t.txt").lines().count()), (0, 130));
}

#[test]
fn parquet_and_numpy_hold_what_the_csv_does() {
    let workspace = Workspace::new();
    workspace.write("a \"b\";é.csv", corner_table(3));
    workspace.run("generate --games 40 --part-games 15 --players 'random,table:file=a \"b\";é.csv' --out d");
    for extension in ["csv", "parquet", "npz", "npz"] {
        workspace.run(&format!("export d --out t.{extension} {WITH}"));
    }
    let rows = workspace.csv("t.csv");
    assert_eq!(rows.last().unwrap()["white"], "table:file=a \"b\";é.csv");

    let frame =
        ParquetReader::new(std::fs::File::open(workspace.path("t.parquet")).unwrap()).finish().unwrap();
    assert_eq!(frame.shape(), (rows.len(), 135));
    for column in frame.columns() {
        for (index, row) in rows.iter().enumerate() {
            let cell = column.get(index).unwrap();
            assert_eq!(
                if cell.is_null() { "".into() } else { cell.str_value() },
                row[column.name().as_str()]
            );
        }
    }

    let mut archive = zip::ZipArchive::new(std::fs::File::open(workspace.path("t.npz")).unwrap()).unwrap();
    let mut array = |name: &str| {
        let mut bytes = Vec::new();
        archive.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(&bytes[10..128]).into_owned(), bytes.split_off(128))
    };
    let (header, cells) = array("discs.npy");
    assert!(header.contains(&format!("'shape': ({},128)", rows.len())));
    let names: Vec<String> =
        (0..64).flat_map(|square| [format!("b{square}"), format!("w{square}")]).collect();
    assert!(
        cells.into_iter().eq(rows.iter().flat_map(|row| names.iter().map(|name| number(row, name) as u8)))
    );
    assert!(
        array("last_score.npy")
            .1
            .into_iter()
            .eq(rows.iter().flat_map(|row| (number(row, "last_score") as i32).to_le_bytes()))
    );
}

#[test]
fn the_bytes_of_an_export_do_not_depend_on_the_threads() {
    let workspace = Workspace::new();
    workspace.run("generate --games 1500 --part-games 40 --every 5 --players random --out d");
    for extension in ["csv", "parquet", "npz", "txt"] {
        let with = if extension == "txt" { "" } else { WITH };
        for threads in [1, 5] {
            workspace.run(&format!("export d --out {threads}/t.{extension} --threads {threads} {with}"));
        }
    }
    workspace.assert_same_files("1", "5");
}

#[test]
fn a_locked_file_is_refused_and_a_rerun_clears_what_a_kill_left() {
    let workspace = Workspace::new();
    workspace.run("generate --games 20 --out d");
    workspace.write("out/.t.csv.1234.selfplay-tmp", "turn,b0");
    let lock = std::fs::File::create(workspace.path("out/.t.csv.selfplay-lock")).unwrap();
    lock.lock().unwrap();
    workspace.refuses("export d --out out/t.csv --force", 1, "t.csv: is being written by another selfplay");
    lock.unlock().unwrap();
    workspace.run("export d --out out/t.csv");
    assert_eq!(workspace.files("out").keys().collect::<Vec<_>>(), ["t.csv"]);
}
