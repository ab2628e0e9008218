//! `improve`.

use std::fs;
use std::process::Stdio;

use crate::workspace::{Workspace, number, wait_until};

const LOOP: &str = "improve --games 300 --depth 2 --exact 6 --match-games 100 --window 2";

#[test]
fn a_killed_loop_resumes_and_ends_with_the_same_stronger_model() {
    let workspace = Workspace::new();
    let result = workspace.json(&format!("{LOOP} --rounds 3 --out whole/m.model --threads 1"));
    for round in result["rounds"].as_array().unwrap() {
        assert_eq!(round["kept"], round["wins"].as_u64() > round["losses"].as_u64());
    }
    let rounds = workspace.csv("whole/m.model.report/rounds.csv");
    assert!(rounds.len() == 3 && number(&rounds[2], "rating") > 200.0 && number(&rounds[2], "mae") > 1.0);
    assert!(
        workspace.json("match model:file=whole/m.model random --games 200")["score"].as_f64() > Some(0.7)
    );

    let mut child = workspace
        .command(&format!("{LOOP} --rounds 9999 --out cut/m.model"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| workspace.path("cut/m.model.rounds/state").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(workspace.run(&format!("{LOOP} --rounds 3 --out cut/m.model")).1.contains("already played"));
    assert!(workspace.files("whole")["m.model"] == workspace.files("cut")["m.model"]);

    assert_eq!(
        workspace.json(&format!("{LOOP} --minutes 0.0001 --out cut/m.model"))["rounds"][3]["round"],
        4
    );
    workspace.refuses(&format!("{LOOP} --seed 1 --out cut/m.model"), 1, "--seed 0, not 1");
}

#[test]
fn a_file_that_the_loop_did_not_write_is_left_alone() {
    let workspace = Workspace::with_copy_of("tests/fixtures/report-v1/models");
    workspace.write("notes.txt", "mine");
    workspace.refuses(&format!("{LOOP} --out notes.txt --force"), 1, "selfplay did not write it");
    workspace.refuses(&format!("{LOOP} --out ridge.model"), 1, "a model from another run");
    workspace.refuses(
        &format!("{LOOP} --out ridge.model --from ridge.model --force"),
        1,
        "both an input and the output",
    );
}

const SMALL_LOOP: &str = "improve --games 20 --depth 1 --exact 4 --match-games 20";

#[test]
fn the_loop_goes_on_without_a_round_that_is_damaged_or_missing() {
    let workspace = Workspace::new();
    workspace.run(&format!("{SMALL_LOOP} --rounds 2 --out m.model"));
    workspace.edit("m.model.rounds/round-00002/values/part-00000.parquet", |values| values.truncate(100));
    fs::remove_dir_all(workspace.path("m.model.rounds/round-00001")).unwrap();
    workspace.write("m.model.rounds/round-00003/manifest.json", "{");
    let (_, stderr) = workspace.run(&format!("{SMALL_LOOP} --rounds 3 --out m.model"));
    assert!(stderr.contains("round 1 are left out") && stderr.contains("round 2 are left out"), "{stderr}");
    assert_eq!(workspace.csv("m.model.report/rounds.csv").len(), 3);

    // A damaged round is removed in its turn, like any other.
    workspace.run(&format!("{SMALL_LOOP} --rounds 6 --out m.model"));
    assert!(!workspace.path("m.model.rounds/round-00002").exists());
}

#[test]
fn the_latest_rounds_are_labelled_datasets_like_any_other() {
    let workspace = Workspace::new();
    let command = "improve --games 40 --depth 2 --exact 4 --match-games 20 --window 2 --out m";
    workspace.run(&format!("{command} --rounds 2"));
    workspace.write("m.rounds/round-00001/notes.txt", "mine");
    fs::copy(workspace.path("m"), workspace.path("champion")).unwrap();
    workspace.run(&format!("{command} --rounds 3"));
    assert_eq!(workspace.files("m.rounds/round-00001").keys().collect::<Vec<_>>(), ["notes.txt"]);

    assert_eq!(workspace.json("verify m.rounds/round-00003")["games"], 40);
    workspace.run("label m.rounds/round-00003 --player model:depth=2:exact=4:file=champion --out again");
    workspace.assert_same_files("m.rounds/round-00003/values", "again/values");
    workspace.run("train m.rounds/round-00002 m.rounds/round-00003 --models mean,ridge --out r");
    assert!(workspace.read("r/report.md").contains("--match-games 20 --rounds 3 --out m\n"));
    workspace.refuses("train m.rounds/round-00003 again --out twice", 1, "game 0");
}

/// Plays one more round of a released loop, which must differ from that of a loop that lost its files of games.
fn assert_fits_to_its_files(player: &str, model: &str) -> Workspace {
    let [whole, lacking] = [(); 2].map(|()| Workspace::with_copy_of("tests/fixtures"));
    for name in lacking.files(&format!("{model}.rounds")).keys().filter(|name| name.starts_with("games-")) {
        fs::remove_file(lacking.path(&format!("{model}.rounds/{name}"))).unwrap();
    }
    let command = format!("{SMALL_LOOP} --player {player} --rounds 3 --out {model}");
    assert_ne!(whole.json(&command)["rounds"][2]["mae"], lacking.json(&command)["rounds"][2]["mae"]);
    whole
}

#[test]
fn a_loop_of_the_first_release_still_fits_to_the_games_in_its_files() {
    let workspace = assert_fits_to_its_files("model", "improved-v1.model");
    workspace.edit("improved-v1.model.rounds/games-00001", |games| games.truncate(100));
    let (_, stderr) = workspace.run(&format!("{SMALL_LOOP} --rounds 4 --out improved-v1.model"));
    assert!(stderr.contains("games-00001: is cut"), "{stderr}");
    assert!(!workspace.path("improved-v1.model.rounds/games-00001").exists());
}

#[test]
fn a_rerun_mends_the_model_and_clears_only_what_a_kill_left() {
    let workspace = Workspace::new();
    let command = format!("{SMALL_LOOP} --window 2 --rounds 2 --out m.model");
    workspace.run(&command);
    workspace.write("m.model.rounds/games-mine", "mine");
    let expected = workspace.files("");

    workspace.edit("m.model", |model| model.truncate(5));
    for left in [
        ".m.model.123.selfplay-tmp",
        "m.model.rounds/.state.123.selfplay-tmp",
        "m.model.rounds/games-00001",
        "m.model.rounds/games-00003",
        "m.model.rounds/round-00004/values/part-00000.parquet",
        "m.model.report/charts/.rating.svg.123.selfplay-tmp",
    ] {
        workspace.write(left, "left over");
    }
    workspace.run(&command);
    assert!(workspace.files("") == expected);
}

#[test]
fn a_damaged_state_is_given_up_only_by_force() {
    for length in [0, 5, 100] {
        let workspace = Workspace::new();
        let command = format!("{SMALL_LOOP} --rounds 1 --out m.model");
        workspace.run(&command);
        let model = workspace.files("")["m.model"].clone();
        workspace.edit("m.model.rounds/state", |state| state.truncate(length));
        workspace.refuses(&command, 1, "state: is cut short");
        workspace.run(&format!("{command} --force"));
        assert!(workspace.files("")["m.model"] == model);
    }
}

#[test]
fn rounds_that_would_take_years_or_are_out_of_range_are_refused() {
    let workspace = Workspace::new();
    for (options, expected) in [
        ("--depth 16", "CPU years"),
        ("--exact 30", "CPU years"),
        ("--minutes 1000000", "CPU years"),
        ("--games 19", "--games must be from 20 to 5000000"),
        ("--window 0", "--window must be from 1 to 100"),
    ] {
        workspace.refuses(&format!("improve --out m.model {options}"), 2, expected);
    }
}

#[test]
fn a_seed_gives_one_model_on_any_threads_and_instruction_set_and_an_experts_rounds_are_datasets_too() {
    let workspace = Workspace::new();
    let improve = "improve --games 60 --depth 2 --exact 4 --match-games 20 --rounds 3 --window 2";
    for (player, out) in [("model", "m"), ("expert", "e")] {
        workspace.run(&format!("{improve} --player {player} --out {out} --threads 3"));
        workspace.run(&format!("{improve} --player {player} --out {out}2 --threads 1 --simd portable"));
        let [one, other] =
            [out.into(), format!("{out}2")].map(|name| fs::read(workspace.path(&name)).unwrap());
        assert!(one == other, "{player}");
    }
    assert_eq!(workspace.json("verify e.rounds/round-00003")["games"], 60);
    workspace.run("export e.rounds/round-00003 --layout planes --out planes.npz");
    workspace.run("label e.rounds/round-00003 --player model --out all");
    assert_eq!(workspace.json("verify all")["games"], 60);
    workspace.run("train e.rounds/round-00002 e.rounds/round-00003 --models mean,ridge --out r");
}

#[test]
fn an_expert_still_fits_to_the_games_that_a_release_kept_in_files() {
    assert_fits_to_its_files("expert", "improved-v2.model");
}

#[test]
fn the_report_leads_with_the_rating_and_claims_no_more_than_its_games_show() {
    let workspace = Workspace::new();
    let command = "improve --games 20 --depth 1 --exact 0 --rounds 2";
    let (table, _) = workspace.run(&format!("{command} --match-games 20 --seed 21 --out m"));
    assert!(table.split_whitespace().take(2).eq(["Round", "Rating"]) && !table.contains("Elo"), "{table}");
    let rounds = workspace.csv("m.report/rounds.csv");
    assert!(rounds[1]["wins"] == "11" && rounds[1]["losses"] == "9" && !rounds[1].contains_key("elo"));
    let page = workspace.read("m.report/report.md");
    assert!(page.contains("The best model is rated -20 ± "), "{page}");
    assert!(page.contains("2 won the match, and 1 by more than chance"), "{page}");
    let chart = workspace.read("m.report/charts/rating.svg");
    assert!(chart.contains(">-") && !chart.contains("beyond the axis"));

    workspace.run(&format!("{command} --match-games 300 --out more"));
    assert!(workspace.read("more.report/report.md").contains("from 200 games against the ladder"));
}
