//! One split for every path, and no game on two sides of it.

use std::collections::{BTreeSet, HashMap, HashSet};

use selfplay::Control;
use selfplay::dataset::{ArrayLayout, Batching, Dataset, Elements, ExportColumn, Selection};
use selfplay::operations::{GenerateRequest, MetricRow, TrainRequest, generate, train};
use serde_json::{Map, Value};

use crate::workspace::{Record, Workspace, number};

/// A transcript in one of the four symmetries of the start.
fn image(transcript: &str, symmetry: usize) -> String {
    let square = |name: &[u8]| {
        let mut axes =
            [name[0] - b'a', name[1] - b'1'].map(|axis| if symmetry & 1 == 1 { 7 - axis } else { axis });
        axes.rotate_left(symmetry >> 1 & 1);
        [char::from(b'a' + axes[0]), char::from(b'1' + axes[1])]
    };
    transcript.as_bytes().chunks(2).flat_map(square).collect()
}

fn canonical(transcript: &str) -> String {
    (0..4).map(|symmetry| image(transcript, symmetry)).min().unwrap()
}

fn transcripts(workspace: &Workspace, export: &str) -> Vec<String> {
    workspace.run(&format!("export {export} --out t.txt --force"));
    workspace.read("t.txt").lines().map(String::from).collect()
}

fn table(workspace: &Workspace, export: &str) -> Vec<Record> {
    workspace.run(&format!("export {export} --out t.csv --force"));
    workspace.csv("t.csv")
}

/// Rewrites a JSON file of ours as version 1, which has no checksum.
fn as_version_1(workspace: &Workspace, file: &str, change: impl FnOnce(&mut Map<String, Value>)) {
    let mut stored: Map<String, Value> = serde_json::from_str(&workspace.read(file)).unwrap();
    stored.remove("checksum");
    stored["version"] = 1.into();
    change(&mut stored);
    workspace.write(file, Value::Object(stored).to_string());
}

/// Makes an import one that is split by its games' numbers.
fn age(workspace: &Workspace, data: &str) {
    as_version_1(workspace, &format!("{data}/manifest.json"), |manifest| {
        manifest["import"].as_object_mut().unwrap().remove("split_by_moves").unwrap();
    });
}

/// The metrics of `mean`, with no report to draw.
fn metrics(workspace: &Workspace, data: &[&str], change: impl FnOnce(&mut TrainRequest)) -> Vec<MetricRow> {
    let mut request = TrainRequest::new(data.iter().map(|data| workspace.path(data)));
    request.models = vec!["mean".into()];
    change(&mut request);
    train(&request, &Control::default()).unwrap().metrics
}

fn rows(metrics: &[MetricRow], turn: u8, split: &str) -> u64 {
    metrics.iter().find(|row| row.turn == turn && row.split == split).unwrap().rows
}

/// The games `played`, and imports that overlap each other and repeat some of their own games.
fn overlapping(seed: usize) -> Workspace {
    let workspace = Workspace::new();
    workspace.run(&format!("generate --games 120 --players random --seed {seed} --out played"));
    let games = transcripts(&workspace, "played");
    for (offset, name) in ["new", "other", "old", "older"].into_iter().enumerate() {
        let copy =
            |index: usize| image(&games[(20 * offset + index * 7 % 90) % 120], (seed + index / 5) % 4) + "\n";
        workspace.write("in.txt", (0..110).map(copy).collect::<String>());
        workspace.run(&format!("import in.txt --keep-duplicates --seed {} --out {name}", offset / 3));
    }
    age(&workspace, "old");
    age(&workspace, "older");
    workspace.run("export played --split train --with game --every 20 --out samples.csv");
    workspace.run("import samples.csv --out samples");
    workspace
}

#[test]
fn no_path_puts_one_imported_game_on_two_sides() {
    for seed in 0..2 {
        let workspace = overlapping(seed);
        let pools: [&[&str]; 6] = [
            &["new", "other"],
            &["old"],
            &["old", "older"],
            &["older", "new"],
            &["played", "old"],
            &["samples", "other", "played"],
        ];
        for (pool, folds) in pools.into_iter().flat_map(|pool| [(pool, None), (pool, Some(3))]) {
            let found = metrics(&workspace, pool, |request| {
                request.turns = vec!["40".parse().unwrap()];
                request.folds = folds;
                request.split_seed = (seed > 0).then_some(7);
            });
            // Random games that meet at turn 40 are one game.
            assert!(rows(&found, 40, "test") > 10, "{pool:?}");
            assert_eq!(rows(&found, 40, "unseen"), rows(&found, 40, "test"), "{pool:?} {folds:?}");
        }

        for together in [&["new", "other"][..], &["old"]] {
            let mut places = HashMap::new();
            for data in together {
                let games = transcripts(&workspace, data);
                let validation = transcripts(&workspace, &format!("{data} --split validation"));
                let folded = table(&workspace, &format!("{data} --every 30 --with game,fold --folds 4"));
                let split = table(&workspace, &format!("{data} --every 30 --with split"));
                for (folded, split) in folded.iter().zip(&split) {
                    let game = &games[number(folded, "game") as usize];
                    let place = (folded["fold"].clone(), split["split"].clone(), validation.contains(game));
                    assert_eq!(*places.entry(canonical(game)).or_insert(place.clone()), place, "{data}");
                }
                let tested = split.iter().filter(|row| row["split"] == "test" && row["turn"] == "30");
                assert_eq!(rows(&metrics(&workspace, &[data], |_| ()), 30, "test"), tested.count() as u64);
            }
        }
    }
}

#[test]
fn a_stored_import_keeps_its_split_when_it_is_imported_again() {
    let workspace = Workspace::new();
    workspace.run("generate --games 60 --players random --out played");
    workspace.run("export played --out in.txt");
    workspace.run("import in.txt --out d");
    let by_moves = transcripts(&workspace, "d --split test");
    age(&workspace, "d");
    workspace.run("import in.txt --out d");
    let by_number = transcripts(&workspace, "d --split test");
    assert!(by_number == transcripts(&workspace, "played --split test") && by_number != by_moves);
}

#[test]
fn validation_and_fit_divide_the_training_games_in_files_and_batches() {
    let workspace = Workspace::new();
    workspace.run("generate --games 1500 --players random --out d");
    let [train, validation, fit] = ["train", "validation", "fit"]
        .map(|part| BTreeSet::from_iter(transcripts(&workspace, &format!("d --split {part}"))));
    assert!(&validation | &fit == train && validation.is_disjoint(&fit));
    assert!(validation.len().abs_diff(train.len() / 10) < 30, "{}", validation.len());

    let games = transcripts(&workspace, "d");
    let mut selection = Selection::new(ArrayLayout::Tokens);
    selection.split = Some("validation".parse().unwrap());
    let batches = Dataset::open(workspace.path("d")).unwrap().batches(&selection, &Batching::new(5000));
    let Elements::I64(numbers) = &batches.unwrap().next().unwrap().unwrap()[1].elements else { panic!() };
    assert_eq!(BTreeSet::from_iter(numbers.iter().map(|&game| games[game as usize].clone())), validation);
}

#[test]
fn an_export_has_the_test_and_the_unseen_rows_of_every_split() {
    let workspace = Workspace::new();
    workspace.run("generate --games 300 --every 6 --out d");
    let dataset = Dataset::open(workspace.path("d")).unwrap();
    for (flags, by, folds) in
        [("", "game", None), ("--folds 3", "game", Some(3)), ("--split-by position", "position", None)]
    {
        let found = metrics(&workspace, &["d"], |request| {
            request.split = by.parse().unwrap();
            request.folds = folds;
        });
        let exported = table(&workspace, &format!("d --with game,split,unseen {flags}"));
        for turn in [6, 12, 36] {
            let count = |column: &str, cell: &str| {
                exported
                    .iter()
                    .filter(|row| number(row, "turn") == f64::from(turn) && row[column] == cell)
                    .count() as u64
            };
            assert_eq!(count("unseen", "true"), rows(&found, turn, "unseen"), "{flags}");
            assert_eq!(count("split", "train"), rows(&found, turn, "train"), "{flags}");
        }
        let mut tested = exported.clone();
        tested.retain(|row| row["split"] == "test");
        for replay in ["", ",action"] {
            let kept = table(&workspace, &format!("d --with game{replay} --split test {flags}"));
            let key = |row: &Record| (row["game"].clone(), row["turn"].clone());
            assert!(kept.iter().map(key).eq(tested.iter().map(key)), "{flags} {replay}");
        }

        let mut planes = Selection::new(ArrayLayout::Planes);
        planes.with = vec![ExportColumn::Unseen];
        planes.every = Some(6);
        planes.split_by = by.parse().unwrap();
        planes.folds = folds;
        let arrays = dataset.arrays(&planes, &Control::default()).unwrap();
        let (Elements::I32(turns), Elements::Bool(unseen)) = (&arrays[5].elements, &arrays[7].elements)
        else {
            panic!()
        };
        let at_turn_6 = turns.iter().zip(unseen).filter(|&(&turn, &unseen)| turn == 6 && unseen);
        assert_eq!(at_turn_6.count() as u64, rows(&found, 6, "unseen"), "{flags}");
    }
    workspace.refuses("export d --with fold --out none.csv", 2, "--with fold needs --folds");
    workspace.refuses("export d --split-by position --out none.txt", 2, "holds whole games");
}

#[test]
fn tokens_have_the_side_to_move_and_unseen_after_each_move() {
    let workspace = Workspace::new();
    workspace.run("generate --games 100 --out d");
    let mut tokens = Selection::new(ArrayLayout::Tokens);
    tokens.with = vec![ExportColumn::ToMove, ExportColumn::Fold, ExportColumn::Unseen];
    tokens.folds = Some(3);
    let arrays = Dataset::open(workspace.path("d")).unwrap().arrays(&tokens, &Control::default()).unwrap();
    let [Elements::I8(to_move), Elements::I32(folds), Elements::Bool(unseen)] =
        [3, 4, 5].map(|index| &arrays[index].elements)
    else {
        panic!()
    };
    let mut expected = vec![(-1, false); 100 * 60];
    for row in table(&workspace, "d --every 1 --folds 3 --with game,to_move,fold,unseen") {
        let game = number(&row, "game") as usize;
        let side = ["", "black", "white"].iter().position(|name| row["to_move"] == *name).unwrap() as i8 - 1;
        expected[60 * game + number(&row, "turn") as usize - 1] = (side, row["unseen"] == "true");
        assert_eq!(f64::from(folds[game]), number(&row, "fold"));
    }
    assert!(to_move.iter().copied().zip(unseen.iter().copied()).eq(expected));
}

#[test]
fn predictions_must_show_that_they_are_for_this_split() {
    let workspace = Workspace::new();
    workspace.run("generate --games 100 --every 30 --out d");
    let predict = |export: &str, column: &str| {
        let line = |row: &Record| format!("{},{},0,{}\n", row["game"], row["turn"], row[column]);
        let lines: String = table(&workspace, &format!("d --with game,{export}")).iter().map(line).collect();
        workspace.write("p.csv", format!("game,turn,prediction,{column}\n{lines}"));
    };
    let train =
        |flags: &str| format!("train d --models mean --predictions mine=p.csv --out r --force {flags}");
    let others = [
        ("--split-seed 1", "split --split-seed 1", "split"),
        ("--test-fraction 0.5", "split --test-fraction 0.5", "split"),
        ("--split position", "split --split-by position", "split"),
        ("--folds 5", "fold --folds 5", "fold"),
    ];
    for (flags, export, column) in others {
        predict("split", "last_score");
        workspace.refuses(&train(flags), 1, &format!("the column {column}"));
        predict(if column == "fold" { "fold --folds 4" } else { "split" }, column);
        workspace.refuses(&train(flags), 1, &format!("rows have another {column} than in this run"));
        predict(export, column);
        workspace.refuses(&train(""), 1, if column == "fold" { "needs --folds" } else { "another split" });
        workspace.run(&train(flags));
    }
    predict("split", "last_score");
    workspace.run(&train("--split-seed 0"));
    workspace.write("p.csv", "game,turn,prediction,split\n0,30,0,holdout\n");
    workspace.refuses(&train(""), 1, "line 2: 1 row has a split that is not train or test");
}

#[test]
fn no_fit_spans_the_turns_of_a_table_whose_games_are_unknown() {
    let workspace = Workspace::new();
    workspace.run("generate --games 60 --players random --out played");
    for (name, with, is_shuffled) in
        [("unknown", "", true), ("numbered", "--with game", true), ("ordered", "", false)]
    {
        workspace.run(&format!("export played --every 2 {with} --out {name}.csv"));
        let text = workspace.read(&format!("{name}.csv"));
        let mut lines: Vec<&str> = text.lines().collect();
        if is_shuffled {
            lines[1..].sort_by_key(|line| {
                line.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(31) ^ u32::from(byte))
            });
            lines.truncate(1500);
        }
        workspace.write("in.csv", lines.join("\n"));
        workspace.run(&format!("import in.csv --out {name}"));
    }
    let range =
        |data: &str| format!("train {data} --turns 22-40 --every 2 --models mean --out {data}-report");
    workspace.refuses(&range("unknown"), 1, "export the table --with game");
    assert_eq!(workspace.json(&range("ordered"))["distinct_games"], 60);
    workspace.run(&range("numbered"));
    workspace.refuses("train unknown played --out none", 1, "--with game");

    // A network has one fit for all the turns, unless that would give results away.
    let network = |turns: &[&str]| {
        metrics(&workspace, &["unknown"], |request| {
            request.models = vec!["network".into()];
            request.turns = turns.iter().map(|turn| turn.parse().unwrap()).collect();
        })
    };
    let mut both = network(&["30", "32"]);
    both.retain(|row| row.turn == 30);
    assert_eq!(both, network(&["30"]));
}

#[test]
fn a_report_counts_its_distinct_games_whatever_its_turns() {
    let workspace = Workspace::new();
    let run = "generate --games 400 --players table,nleast";
    workspace.run(&format!("{run} --out d"));
    let distinct =
        transcripts(&workspace, "d").iter().map(|game| canonical(game)).collect::<HashSet<_>>().len();
    assert!(distinct < 400);
    assert_eq!(workspace.json("train d --turns 10 --models mean --out r")["distinct_games"], distinct);
    assert!(workspace.read("r/report.md").contains(&format!("400 games ({distinct} distinct)")));
}

/// The games that `compare` leaves out of `on`.
fn left_out(workspace: &Workspace, report: &str, on: &str) -> u64 {
    workspace.json(&format!("compare {report} {report} --on {on} --out c --force"))["left_out"]
        .as_u64()
        .unwrap()
}

#[test]
fn compare_leaves_out_training_games_even_when_their_dataset_is_gone() {
    let workspace = Workspace::new();
    workspace.write("openings.txt", "f5d6\nf5f6\n");
    let options = "--turns 30 --models ridge";
    // The first are played again from their seed, and the others are listed in their report.
    for (name, source) in [("seeded", ""), ("listed", "--openings openings.txt"), ("imported", "")] {
        workspace.run(&format!("generate --games 80 --players random {source} --out d"));
        if name == "imported" {
            workspace.run("export d --out in.txt");
            workspace.run("import in.txt --out d --force");
        }
        workspace.run(&format!("train d {options} --out {name}"));
        assert_eq!(workspace.path(&format!("{name}/models/training.games")).exists(), name != "seeded");
        let training = transcripts(&workspace, "d --split train");
        assert_eq!(left_out(&workspace, name, "d"), training.len() as u64, "{name}");

        let turned =
            |games: &[String]| games.iter().rev().map(|game| image(game, 3) + "\n").collect::<String>();
        workspace.write("all.txt", turned(&transcripts(&workspace, "d")));
        workspace.write("trained.txt", turned(&training));
        workspace.run("export d --with game --out samples.csv --force");
        std::fs::remove_dir_all(workspace.path("d")).unwrap();
        for file in ["all.txt", "samples.csv"] {
            workspace.run(&format!("import {file} --out on --force"));
            assert_eq!(left_out(&workspace, name, "on"), training.len() as u64, "{name} {file}");
        }
        // What is left of the samples is the report's own test side.
        let own = workspace.csv(&format!("{name}/metrics.csv"));
        let scored = workspace.csv("c/comparison.csv");
        let own =
            own.iter().find(|row| row["model"] == scored[0]["model"] && row["split"] == "test").unwrap();
        assert!((number(own, "mae") - number(&scored[0], "mae")).abs() < 1e-6, "{name}");

        workspace.run("import trained.txt --out on --force");
        workspace.refuses(&format!("compare {name} {name} --on on --out c --force"), 1, "no game left");
    }

    // A report with no list can be checked only against its own import.
    as_version_1(&workspace, "imported/report.json", |index| {
        index.remove("checksums");
        index["files"].as_array_mut().unwrap().retain(|file| file != "models/training.games");
    });
    workspace.refuses("compare imported imported --on on --out c --force", 1, "train it again");
}

#[test]
fn shards_give_their_report_its_distinct_and_its_training_games() {
    let workspace = Workspace::new();
    workspace.write("openings.txt", "f5d6\nf5f6\n");
    let run = "generate --games 100 --players table --openings openings.txt";
    let options = "--turns 30 --models mean";
    for shard in 1..=2 {
        workspace.run(&format!("{run} --shard {shard}/2 --out {shard}"));
        workspace.run(&format!("stats gather {shard} {options} --out {shard}.sums"));
    }
    workspace.run("stats add 1.sums 2.sums --out all.sums");
    for shard in 1..=2 {
        workspace.run(&format!("stats measure {shard} --sums all.sums --out {shard}.errors"));
    }
    let apart = workspace.json("stats report 1.errors 2.errors --sums all.sums --out apart");
    workspace.run(&format!("{run} --out whole"));
    let together = workspace.json(&format!("train whole {options} --out together"));
    assert!(apart["distinct_games"].is_u64() && apart["distinct_games"] == together["distinct_games"]);
    workspace.assert_same_files("apart/models", "together/models");

    // These players repeat themselves under any seed, and such repeats are fair draws.
    workspace.run(&format!("{run} --seed 1 --out fresh"));
    assert_eq!(left_out(&workspace, "apart", "fresh"), 0);
}

#[test]
fn a_swapped_model_and_an_index_without_its_checksum_are_refused() {
    let workspace = Workspace::new();
    workspace.run("--games 50 --turns 30 --models ridge --data d --report a");
    workspace.run("train d --turns 30 --models ridge --alpha 9 --out b");
    std::fs::copy(workspace.path("a/models/ridge.model"), workspace.path("b/models/ridge.model")).unwrap();
    workspace.refuses("compare a b --on d --out c", 1, "b/models/ridge.model: is not the file");

    let mut index: Map<String, Value> = serde_json::from_str(&workspace.read("a/report.json")).unwrap();
    index.remove("checksum");
    for version in 1..=3 {
        index["version"] = version.into();
        workspace.write("a/report.json", Value::Object(index.clone()).to_string());
        workspace.refuses("compare a a --out c", 1, "it has no checksum");
    }
}

#[test]
fn the_interval_of_folds_holds_the_mean_of_many_seeds() {
    let workspace = Workspace::new();
    let of_seed = |seed: u64| {
        let mut request = GenerateRequest::new(400, workspace.path(&seed.to_string()));
        request.seed = seed;
        generate(&request, &Control::default()).unwrap();
        let mut found = metrics(&workspace, &[&seed.to_string()], |request| {
            request.models = vec!["ridge".into()];
            request.turns = vec!["30".parse().unwrap()];
            request.folds = Some(3);
        });
        found.swap_remove(1)
    };
    let tests: Vec<MetricRow> = (0..150).map(of_seed).collect();
    let truth = Some(tests.iter().filter_map(|row| row.mae).sum::<f64>() / 150.0);
    // 95% is 142, with a standard deviation of 3. An interval for independent rows holds about 125.
    let covered = tests.iter().filter(|row| row.mae_low <= truth && truth <= row.mae_high).count();
    assert!((136..150).contains(&covered), "{covered}");
}
