use std::fs;

use selfplay::Simd;
use serde_json::Value;

use crate::workspace::{Workspace, corner_table};

const RUN: &str = "generate --games 1003 --part-games 200 --seed 5 --opening-moves 2";

fn modified(workspace: &Workspace, file: &str) -> std::time::SystemTime {
    fs::metadata(workspace.path(file)).unwrap().modified().unwrap()
}

#[test]
fn the_bytes_do_not_depend_on_threads_or_instructions() {
    let workspace = Workspace::new();
    let summary = workspace.json(&format!("{RUN} --out first"));
    for (threads, simd) in (1..).zip(Simd::available()).chain([(7, Simd::default())]) {
        workspace.run(&format!("{RUN} --threads {threads} --simd {simd} --out {simd}{threads}"));
        workspace.assert_same_files("first", &format!("{simd}{threads}"));
    }
    assert_eq!(summary["games"], 1003);
    assert_eq!([&summary["pairings"][2]["games"], &summary["pairings"][3]["games"]], [41, 40]);
    assert_eq!([&summary["pairings"][7]["black"], &summary["pairings"][7]["white"]], ["nhand", "table"]);
    assert_eq!(workspace.json(&format!("{RUN} --summary-only")), summary);
    assert_eq!(workspace.json(&format!("{RUN} --out first")), summary);
}

#[test]
fn raising_the_games_extends_a_dataset_and_keeps_its_parts() {
    let workspace = Workspace::new();
    workspace.run(&format!("{RUN} --out whole"));
    workspace.run(&format!("{} --out grown", RUN.replace("1003", "450")));
    let before = modified(&workspace, "grown/samples/part-00001.parquet");
    workspace.run(&format!("{RUN} --out grown"));
    workspace.assert_same_files("whole", "grown");
    assert_eq!(modified(&workspace, "grown/samples/part-00001.parquet"), before);
    workspace.refuses(&format!("{} --out grown", RUN.replace("1003", "450")), 1, "--games 1003, not 450");
}

#[test]
fn merged_shards_are_the_bytes_of_one_run() {
    let workspace = Workspace::new();
    for (run, count) in
        [(RUN, 3), ("generate --games 2", 4), ("generate --games 7000 --players random --every 3", 2)]
    {
        workspace.run(&format!("{run} --out whole --force"));
        let shards: Vec<String> = (1..=count).rev().map(|index| format!("shard{index}")).collect();
        for index in 1..=count {
            workspace.run(&format!("{run} --shard {index}/{count} --out shard{index} --force"));
            workspace.run(&format!("verify shard{index}"));
        }
        workspace.run(&format!("merge {} --out merged --force", shards.join(" ")));
        workspace.assert_same_files("whole", "merged");
    }
}

#[test]
fn merge_names_gaps_overlaps_and_other_settings() {
    let workspace = Workspace::new();
    for (out, options) in [
        ("a", "--shard 1/3"),
        ("b", "--shard 2/3"),
        ("c", "--shard 3/3"),
        ("half", "--shard 1/2"),
        ("other", "--shard 2/3 --seed 1"),
    ] {
        workspace.run(&format!("generate --games 90 {options} --out {out}"));
    }
    workspace.refuses("merge a c --out m", 1, "a gap: no input holds games 30 to 59");
    workspace.refuses("merge a b --out m", 1, "a gap: no input holds games 60 to 89");
    workspace.refuses("merge half b c --out m", 1, "an overlap: half and b both hold games 30 to 44");
    workspace.refuses("merge a other c --out m", 1, "other: has other settings than a: --seed 1, not 0");
    workspace.refuses("merge a b c --out b --force", 1, "both an input and the output");
    workspace.edit("c/games/part-00000.parquet", |bytes| bytes[50] ^= 1);
    workspace.refuses("merge a b c --out m", 1, "c/games/part-00000.parquet: is damaged");
}

#[test]
fn a_damaged_part_is_named_refused_and_rebuilt_alone() {
    let workspace = Workspace::new();
    workspace.run(&format!("{RUN} --out sound"));
    workspace.run(&format!("{RUN} --out d"));
    let before = modified(&workspace, "d/games/part-00000.parquet");
    type Damage = fn(&mut Vec<u8>);
    let damages: [(&str, Damage); 3] = [
        ("d/samples/part-00002.parquet", |bytes| bytes[999] ^= 4),
        ("d/games/part-00005.parquet", |bytes| bytes.truncate(100)),
        ("d/games/part-00001.parquet", Vec::clear),
    ];
    for (file, damage) in damages {
        workspace.edit(file, damage);
        let export = if file.contains("games") { "export d --out t.txt" } else { "export d --out t.csv" };
        for command in ["verify d", "train d --out r --models mean", export] {
            workspace.refuses(command, 1, &format!("{file}: is damaged"));
        }
        workspace.run(&format!("{RUN} --out d"));
        workspace.assert_same_files("sound", "d");
    }
    fs::remove_file(workspace.path("d/samples/part-00003.parquet")).unwrap();
    workspace.refuses("verify d", 1, "d/samples/part-00003.parquet: cannot read");
    workspace.run(&format!("{RUN} --out d"));
    assert_eq!(workspace.json("verify d")["ok"], true);
    assert_eq!(modified(&workspace, "d/games/part-00000.parquet"), before);
}

#[test]
fn verify_sees_through_right_checksums() {
    let workspace = Workspace::new();
    workspace.run("generate --games 50 --seed 1 --out other");
    for (tables, expected) in [
        (&["samples"][..], "the samples of game 0 are not those of its moves"),
        (&["games", "samples"], "game 0 is not the one"),
    ] {
        workspace.run("generate --games 50 --out d");
        let [mut manifest, other] = ["d", "other"]
            .map(|folder| workspace.read(&format!("{folder}/manifest.json")).parse::<Value>().unwrap());
        for table in tables {
            let file = format!("{table}/part-00000.parquet");
            fs::copy(workspace.path("other").join(&file), workspace.path("d").join(&file)).unwrap();
            manifest["parts"][0][table] = other["parts"][0][table].clone();
        }
        // A manifest of the first release has no checksum of its own.
        manifest["version"] = 1.into();
        manifest.as_object_mut().unwrap().remove("checksum");
        workspace.write("d/manifest.json", manifest.to_string());
        workspace.refuses("verify d", 1, expected);
    }
    workspace.write("other/games/part-00009.parquet", "");
    workspace.refuses("verify other", 1, "part-00009.parquet: is not in the manifest");
}

#[test]
fn another_run_is_replaced_only_by_force_and_other_files_stay() {
    let workspace = Workspace::new();
    workspace.run(&format!("{RUN} --out d"));
    workspace.write("d/games/notes.txt", "mine");
    workspace.refuses(
        "generate --games 1003 --part-games 200 --opening-moves 2 --out d",
        1,
        "--seed 5, not 0",
    );
    for out in ["d", "fresh"] {
        workspace.run(&format!("generate --games 10 --out {out} --force"));
    }
    workspace.write("fresh/games/notes.txt", "mine");
    workspace.assert_same_files("d", "fresh");

    for file in ["a/manifest.json", "b/games/part-00000.parquet"] {
        workspace.write(file, "{\"name\": \"mine\"}");
        workspace.refuses(
            &format!("generate --games 10 --out {} --force", &file[..1]),
            1,
            "selfplay did not write it",
        );
    }
    workspace.edit("d/manifest.json", |bytes| bytes.truncate(90));
    workspace.refuses("generate --games 10 --out d", 1, "--force");
    workspace.run("generate --games 10 --out d --force");
    workspace.assert_same_files("d", "fresh");
}

#[test]
fn a_table_file_counts_by_its_content_and_is_not_needed_again() {
    let workspace = Workspace::new();
    let run = "generate --games 60 --black table:file=t.csv --white random --out d";
    workspace.write("t.csv", corner_table(1));
    workspace.run(run);
    workspace.write("t.csv", corner_table(1).replace(',', ";").replace('\n', "\r\n"));
    workspace.run(run);
    workspace.write("t.csv", corner_table(-1));
    workspace.refuses(run, 1, "holds another run, with --black table:file=t.csv (content");
    fs::remove_file(workspace.path("t.csv")).unwrap();
    workspace.run("verify d");
    assert!(workspace.json("train d --out r --models floor")["metrics"][0]["mae"].as_f64().unwrap() > 5.0);
}

#[test]
fn an_edited_manifest_is_not_believed() {
    let workspace = Workspace::new();
    workspace.run("generate --games 50 --out d");
    workspace
        .write("d/manifest.json", workspace.read("d/manifest.json").replace("\"seed\": 0", "\"seed\": 1"));
    for command in ["export d --out t.csv --with split", "train d --out r", "generate --games 50 --out d"] {
        workspace.refuses(command, 1, "d/manifest.json: is damaged or was edited");
    }
}

#[test]
fn a_part_file_of_another_program_is_never_removed() {
    let workspace = Workspace::new();
    workspace.run("generate --games 50 --out d");
    for (file, content) in [
        ("d/samples/part-00007.parquet", "mine"),
        ("d/games/part-00001.parquet", "PAR1 mine PAR1"),
        ("d/games/part-00000.parquet", "PAR1 in the place of a listed part PAR1"),
    ] {
        workspace.write(file, content);
        for options in ["--games 50", "--games 60", "--games 50 --seed 1 --force"] {
            workspace.refuses(&format!("generate {options} --out d"), 1, &format!("{file}: is in the way"));
        }
        fs::remove_file(workspace.path(file)).unwrap();
    }
}

#[test]
fn parts_of_the_first_release_merge_with_new_ones() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let players = "--black random,nmost,table:file=table.csv --white nleast:epsilon=0.1,nhand:depth=2";
    let run = format!("generate --games 60 --part-games 20 --seed 7 --opening-moves 2 {players}");
    // The fixture's 30 games are the first of two shards of 60: a part to copy, and half of one.
    let mut manifest: Value = workspace.read("dataset-v1/manifest.json").parse().unwrap();
    manifest["games"] = 60.into();
    manifest["shard"] = serde_json::json!({ "index": 1, "count": 2 });
    workspace.write("dataset-v1/manifest.json", manifest.to_string());
    workspace.run(&format!("{run} --shard 2/2 --out second"));
    workspace.run("merge second dataset-v1 --out merged");
    workspace.run(&format!("{run} --out whole"));
    for name in ["merged", "whole"] {
        workspace.run(&format!("verify {name}"));
        workspace.run(&format!("export {name} --with game,to_move,black,white --out {name}.csv"));
    }
    assert!(workspace.read("merged.csv") == workspace.read("whole.csv"));
}

#[test]
fn a_dry_run_finds_the_mistakes_that_need_no_input() {
    let workspace = Workspace::new();
    for (stage, expected) in [
        ("[generate]\ngames = 10\npart-games = 0\nout = 'd'", "line 3: part-games must be from 1"),
        ("[generate]\ngames = 10\nplayers = 'human'\nout = 'd'", "human can play only"),
        ("[export]\ndata = 'd'\nout = 'x.xlsx'", "must end in .csv"),
    ] {
        workspace.write("p.toml", stage);
        let output = workspace.command("run p.toml --dry-run").output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(expected), "{stderr}");
    }
}

#[test]
fn players_who_never_vary_get_random_openings() {
    let workspace = Workspace::new();
    let distinct_games = |arguments: &str| {
        workspace.run(&format!("generate {arguments}"));
        let folder = arguments.rsplit(' ').next().unwrap();
        workspace.run(&format!("export {folder} --out games.txt --force"));
        workspace.read("games.txt").lines().collect::<std::collections::HashSet<_>>().len()
    };
    for player in ["expert:depth=1", "model", "search:depth=2"] {
        assert_eq!(distinct_games(&format!("--games 50 --players {player} --force --out opened")), 50);
        assert!(workspace.read("opened/manifest.json").contains("\"opening_moves\": 10"), "{player}");
    }
    assert_eq!(distinct_games("--games 60 --players search:depth=2 --out opened"), 60);

    assert_eq!(distinct_games("--games 5 --players search:depth=2 --opening-moves 0 --out plain"), 1);
    assert_eq!(distinct_games("--games 9 --players search:depth=2 --out plain"), 1);
    workspace.run("train plain --models mean --out report");
    assert!(workspace.read("report/report.md").contains("--opening-moves 0"));

    workspace.run("generate --games 5 --black model --white model:epsilon=0.1 --out varied");
    assert!(workspace.read("varied/manifest.json").contains("\"opening_moves\": 0"));
}
