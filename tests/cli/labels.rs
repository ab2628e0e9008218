//! `label`: its values against a naive search, and its datasets under every other command.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use selfplay::Simd;
use selfplay::dataset::{Dataset, DatasetTable};
use selfplay::eval::Model;
use selfplay::game::Side;
use selfplay::othello::Board;
use serde_json::Value;

use crate::workspace::{Workspace, wait_until};

const PLAYER: &str = "--player model:depth=2:exact=6";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MoveKey {
    pub game: i64,
    pub turn: i32,
    pub square: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveValue {
    pub value: f32,
    pub exact: bool,
}

pub fn stored_values(workspace: &Workspace, folder: &str) -> BTreeMap<MoveKey, MoveValue> {
    let frame = Dataset::open(workspace.path(folder)).unwrap().frame(DatasetTable::Values).unwrap();
    let column = |name| frame.column(name).unwrap();
    let row = |row| {
        let key = MoveKey {
            game: column("game").i64().unwrap().get(row).unwrap(),
            turn: column("turn").i32().unwrap().get(row).unwrap(),
            square: column("square").i32().unwrap().get(row).unwrap(),
        };
        let value = column("value").f32().unwrap().get(row).unwrap();
        (key, MoveValue { value, exact: column("exact").bool().unwrap().get(row).unwrap() })
    };
    let values: BTreeMap<_, _> = (0..frame.height()).map(row).collect();
    assert_eq!(values.len(), frame.height());
    values
}

/// The rules and minimax over again, on cells: 1 is Black, -1 White and 0 empty.
#[derive(Clone, Copy)]
struct NaivePosition {
    cells: [i32; 64],
    mover: i32,
}

impl NaivePosition {
    fn start() -> Self {
        let mut cells = [0; 64];
        [cells[27], cells[28], cells[35], cells[36]] = [-1, 1, 1, -1];
        Self { cells, mover: 1 }
    }

    fn passed(self) -> Self {
        Self { mover: -self.mover, ..self }
    }

    fn after(self, square: i32) -> Option<Self> {
        let mut next = self.passed();
        for (down, right) in (0..9).filter(|&way| way != 4).map(|way| (way / 3 - 1, way % 3 - 1)) {
            let line = (1..)
                .map(|steps| (square / 8 + steps * down, square % 8 + steps * right))
                .take_while(|(row, column)| (0..8).contains(row) && (0..8).contains(column))
                .map(|(row, column)| (8 * row + column) as usize);
            let theirs = line.clone().take_while(|&cell| self.cells[cell] == -self.mover).count();
            if line.clone().nth(theirs).is_some_and(|cell| self.cells[cell] == self.mover) {
                line.take(theirs).for_each(|cell| next.cells[cell] = self.mover);
            }
        }
        let is_legal = self.cells[square as usize] == 0 && next.cells != self.cells;
        next.cells[square as usize] = self.mover;
        is_legal.then_some(next)
    }

    fn children(self) -> Vec<(i32, Self)> {
        (0..64)
            .filter(|&square| self.cells[square as usize] == 0)
            .filter_map(|square| Some((square, self.after(square)?)))
            .collect()
    }

    fn empties(self) -> i32 {
        self.cells.iter().filter(|&&cell| cell == 0).count() as i32
    }

    fn predicted(self) -> f64 {
        let discs = |side| (0..64).filter(|&cell| self.cells[cell] == side).map(|cell| 1 << cell).sum();
        let side = if self.mover == 1 { Side::Black } else { Side::White };
        let board = Board::new(discs(1), discs(-1), side).unwrap();
        f64::from(self.mover) * Model::built_in().predict(&board).black_score
    }

    fn minimax(self, depth: i32) -> f64 {
        let children = self.children();
        if children.is_empty() && self.passed().children().is_empty() {
            let lead = self.mover * self.cells.iter().sum::<i32>();
            f64::from(lead + lead.signum() * self.empties())
        } else if depth == 0 {
            self.predicted()
        } else if children.is_empty() {
            -self.passed().minimax(depth)
        } else {
            children.iter().map(|(_, child)| -child.minimax(depth - 1)).fold(f64::MIN, f64::max)
        }
    }
}

#[test]
fn every_legal_move_has_the_value_of_a_naive_search() {
    const EXACT: i32 = 7;
    let workspace = Workspace::new();
    workspace.run("generate --games 12 --players random,nleast --seed 3 --out games");
    for (depth, every) in [(1, 1), (2, 1), (3, 7)] {
        let player = format!("model:depth={depth}:exact={EXACT}");
        let result =
            workspace.json(&format!("label games --player {player} --every {every} --out d --force"));
        let mut stored = stored_values(&workspace, "d");
        assert_eq!([&result["games"], &result["values"]], [12, stored.len()]);

        let mut passes = 0;
        let check_game = |game: u64, record: &selfplay::record::GameRecord| {
            let mut position = NaivePosition::start();
            for (turn, played) in (0..).zip(record.moves()) {
                if position.children().is_empty() {
                    position = position.passed();
                    passes += 1;
                }
                for (square, child) in position.children().into_iter().filter(|_| turn % every == 0) {
                    let key = MoveKey { game: game as i64, turn, square };
                    let found = stored.remove(&key).unwrap();
                    assert_eq!(found.exact, position.empties() <= EXACT, "{key:?}");
                    // A search rounds the model's weights.
                    let (expected, tolerance) = match depth {
                        _ if found.exact => (-child.minimax(EXACT), 0.0),
                        1 => (-child.predicted(), 0.0),
                        _ => (-child.minimax(depth - 1), 0.15),
                    };
                    assert!(
                        (f64::from(found.value) - expected).abs() <= tolerance,
                        "{key:?}: {found:?}, {expected}"
                    );
                }
                position = position.after(played.index().into()).unwrap();
            }
        };
        Dataset::open(workspace.path("games")).unwrap().for_each_game(check_game).unwrap();
        assert!(stored.is_empty() && passes > 0);
    }
}

#[test]
fn the_bytes_do_not_depend_on_threads_or_instructions() {
    let workspace = Workspace::new();
    workspace.run("generate --games 50 --out games");
    let command = format!("label games {PLAYER} --part-games 7");
    workspace.run(&format!("{command} --out first"));
    for (threads, simd) in (1..).zip(Simd::available()).chain([(7, Simd::default())]) {
        workspace.run(&format!("{command} --threads {threads} --simd {simd} --out {simd}{threads}"));
        workspace.assert_same_files("first", &format!("{simd}{threads}"));
    }
}

/// Writes the dataset `real`, whose games have many different players.
fn import_named_games(workspace: &Workspace, games: usize) {
    workspace.run(&format!("generate --games {games} --players random --out played"));
    workspace.run("export played --out played.txt");
    let row = |(game, moves)| format!("b{},w{},{moves}\n", game % 7, game / 9);
    let rows: String = workspace.read("played.txt").lines().enumerate().map(row).collect();
    workspace.write("real.csv", format!("black,white,moves\n{rows}"));
    workspace.run("import real.csv --out real");
}

#[test]
fn merged_shards_are_the_bytes_of_one_run() {
    let workspace = Workspace::new();
    import_named_games(&workspace, 50);
    workspace.run("generate --games 2100 --part-games 900 --every 2 --exact-empties 2 --out many");
    workspace.run("generate --games 2 --out few");
    for (source, count) in [("real --part-games 15", 3), ("many --part-games 1300", 3), ("few", 4)] {
        let command = format!("label {source} --player model --every 25 --force");
        workspace.run(&format!("{command} --out whole"));
        let shards: Vec<String> = (1..=count).rev().map(|index| format!("shard{index}")).collect();
        for index in 1..=count {
            workspace.run(&format!("{command} --shard {index}/{count} --out shard{index}"));
            workspace.run(&format!("verify shard{index}"));
        }
        workspace.run(&format!("merge {} --out merged --force", shards.join(" ")));
        workspace.assert_same_files("whole", "merged");
    }
}

#[test]
fn shards_of_generate_are_labelled_apart_and_cut_again() {
    let workspace = Workspace::new();
    for (shard, out) in [("1/1", "games"), ("1/2", "first"), ("2/2", "second")] {
        workspace.run(&format!("generate --games 31 --shard {shard} --out {out}"));
    }
    for (source, out) in
        [("games", "whole"), ("first", "a"), ("second --shard 1/2", "b"), ("second --shard 2/2", "c")]
    {
        workspace.run(&format!("label {source} {PLAYER} --out {out}"));
    }
    workspace.run("merge a b c --out merged");
    workspace.assert_same_files("whole", "merged");

    workspace.run("label first --player model --out other");
    workspace.refuses("merge other b c --out m", 1, "label --player model:depth=2:exact=6 (content");
    workspace.refuses("merge a second --out m", 1, "second: has other settings than a");
    workspace.edit("c/values/part-00000.parquet", |bytes| bytes[50] ^= 1);
    workspace.refuses("merge a b c --out m", 1, "c/values/part-00000.parquet: is damaged");
}

#[test]
fn a_labelled_dataset_exports_and_trains_as_its_source_does() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    import_named_games(&workspace, 50);
    for (source, exact) in [("dataset-v1", ""), ("exact-v1", ",exact_score"), ("import-v1", ""), ("real", "")]
    {
        workspace.run(&format!("label {source} {PLAYER} --part-games 8 --out labelled --force"));
        assert_eq!(workspace.json("verify labelled")["values"], stored_values(&workspace, "labelled").len());
        for (data, out) in [(source, "before"), ("labelled", "after")] {
            let columns = format!("game,split,to_move,black,white{exact}");
            workspace.run(&format!("export {data} --with {columns} --out {out}.csv --force"));
            workspace.run(&format!("train {data} --models mean,ridge --out {out} --force"));
        }
        assert!(workspace.read("before.csv") == workspace.read("after.csv"));
        assert_eq!(workspace.read("before/metrics.csv"), workspace.read("after/metrics.csv"));
    }

    // The games of an imported shard keep their own players.
    workspace.run("label real --player model --shard 2/3 --out shard");
    workspace.run("export shard --with game,black,white --out shard.csv");
    for row in workspace.csv("shard.csv") {
        let game: usize = row["game"].parse().unwrap();
        assert!((16..33).contains(&game));
        assert_eq!(format!("{} {}", row["black"], row["white"]), format!("b{} w{}", game % 7, game / 9));
    }
    workspace.run("train shard --models mean --out shard-report");
}

#[test]
fn a_killed_run_resumes_with_the_same_bytes() {
    let workspace = Workspace::new();
    workspace.run("generate --games 90 --part-games 2 --out games");
    let command = "label games --player model:depth=2:exact=8";
    let mut slow = workspace.command(&format!("{command} --threads 1 --simd portable --out cut"));
    let mut child = slow.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let manifest = workspace.path("cut/manifest.json");
    wait_until(|| fs::read_to_string(&manifest).is_ok_and(|text| text.contains("values/part-00000")));
    child.kill().unwrap();
    child.wait().unwrap();

    assert!(workspace.run(&format!("{command} --out cut")).1.contains("Keeping the"));
    workspace.run(&format!("{command} --out whole"));
    workspace.assert_same_files("whole", "cut");
}

#[test]
fn only_the_parts_that_are_new_or_damaged_are_labelled_again() {
    let workspace = Workspace::new();
    let command = format!("label games {PLAYER}");
    workspace.run("generate --games 25 --part-games 10 --out games");
    workspace.run(&format!("{command} --out d"));
    workspace.edit("d/values/part-00001.parquet", |bytes| bytes[999] ^= 4);
    workspace.refuses("verify d", 1, "d/values/part-00001.parquet: is damaged");

    workspace.run("generate --games 40 --part-games 10 --out games");
    assert!(workspace.run(&format!("{command} --out d")).1.contains("Keeping the 10 games"));
    workspace.run(&format!("{command} --out fresh"));
    workspace.assert_same_files("fresh", "d");
    workspace.write("d/values/part-00009.parquet", "");
    workspace.refuses("verify d", 1, "part-00009.parquet: is not in the manifest");
}

#[test]
fn verify_sees_false_values_through_right_checksums() {
    let workspace = Workspace::new();
    workspace.run("generate --games 5 --out games");
    workspace.run("generate --games 5 --seed 1 --out others");
    for (forged, expected) in [
        (format!("others {PLAYER}"), "game 0 are not those of its legal moves"),
        (format!("games {PLAYER} --every 2"), "game 0 are not those of its legal moves"),
        ("games --player model:exact=6".into(), "game 0 are not those that the manifest's player gives"),
    ] {
        workspace.run(&format!("label games {PLAYER} --out d"));
        workspace.run(&format!("label {forged} --out forged --force"));
        let manifest_of =
            |folder| workspace.read(&format!("{folder}/manifest.json")).parse::<Value>().unwrap();
        let mut manifest = manifest_of("d");
        manifest["parts"][0]["values"] = manifest_of("forged")["parts"][0]["values"].clone();
        manifest["version"] = 1.into();
        manifest.as_object_mut().unwrap().remove("checksum");
        workspace.write("d/manifest.json", manifest.to_string());
        workspace
            .write("d/values/part-00000.parquet", &workspace.files("forged")["values/part-00000.parquet"]);
        workspace.refuses("verify d", 1, expected);
        fs::remove_dir_all(workspace.path("d")).unwrap();
    }
}

#[test]
fn a_model_file_counts_by_its_content_and_is_not_needed_again() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let command = "label dataset-v1 --player model:file=m.model --out d";
    let models = workspace.files("report-v1/models");
    workspace.write("m.model", &models["ridge.model"]);
    workspace.run(command);
    workspace.write("m.model", &models["tree.model"]);
    workspace.refuses(command, 1, "holds another run, with label --player model:file=m.model (content");
    fs::remove_file(workspace.path("m.model")).unwrap();
    workspace.run("verify d");
}

#[test]
fn what_cannot_be_labelled_is_refused_and_changes_nothing() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("generate --games 30000 --every 60 --players random --out games");
    workspace.run("generate --games 10 --out broken");
    workspace.edit("broken/samples/part-00000.parquet", |bytes| bytes[50] ^= 1);
    for (arguments, code, expected) in [
        ("games --player random --out d", 2, "random has no values"),
        ("games --player table --out d", 2, "table has no values"),
        ("games --player perfect --out d", 2, "would never solve an opening"),
        ("games --player model:depth=16:exact=30 --out d", 2, "CPU years"),
        ("games --player model --part-games 0 --out d", 2, "--part-games must be from 1"),
        ("games --player model --out games --force", 1, "both an input and the output"),
        ("games --player model --out dataset-v1", 1, "holds another run"),
        ("import-table-v1 --player model --out d", 1, "has no moves, so it cannot be labelled"),
        ("broken --player model --out dataset-v1 --force", 1, "part-00000.parquet: is damaged"),
    ] {
        workspace.refuses(&format!("label {arguments}"), code, expected);
    }
    let unlabelled = Dataset::open(workspace.path("games")).unwrap();
    assert!(unlabelled.frame(DatasetTable::Values).unwrap_err().to_string().contains("has no values"));
}

#[test]
fn generate_replaces_a_labelled_dataset_only_by_force_and_spares_values_of_others() {
    let workspace = Workspace::new();
    let generate = "generate --games 10 --part-games 10";
    workspace.run(&format!("{generate} --out games"));
    workspace.run("label games --player model --out d");
    workspace.refuses(&format!("{generate} --out d"), 1, "label --every 1, not unset");
    workspace.run(&format!("{generate} --out d --force"));
    workspace.assert_same_files("games", "d");

    workspace.write("d/values/part-00000.parquet", "mine");
    workspace.run(&format!("{generate} --out d"));
    workspace.run("verify d");
    workspace.refuses("label games --player model --out d --force", 1, "selfplay did not write it");
}

#[test]
fn a_pipeline_checks_and_runs_a_label_stage() {
    let workspace = Workspace::new();
    let pipeline = |player: &str| {
        format!("[generate]\ngames = 9\nout = 'games'\n[label]\ndata = 'games'\nplayer = {player}\nout = 'd'")
    };
    workspace.write("lab/p.toml", pipeline("'model:depth=2:file=m.model'"));
    let commands = workspace.run("run lab/p.toml --dry-run").0;
    assert!(commands.ends_with("selfplay label games --player model:depth=2:file=lab/m.model --out d\n"));
    workspace.refuses("run lab/p.toml", 1, "lab/m.model does not exist");
    for (player, expected) in [
        ("'nleast'", "nleast has no values"),
        ("['model', 'model:depth=2']", "player takes one value"),
        ("'model,model'", "line 6: player: unknown player 'model,model'"),
    ] {
        workspace.write("lab/p.toml", pipeline(player));
        workspace.refuses("run lab/p.toml --dry-run", 1, expected);
    }

    workspace.write("lab/p.toml", pipeline("'model'"));
    let stages = workspace.json("run lab/p.toml")["stages"].clone();
    assert_eq!(stages[1]["result"]["values"], stored_values(&workspace, "d").len());
    assert_eq!(workspace.json("run lab/p.toml")["stages"][1]["status"], "skipped");
}
