//! Files written by a released version must open in every later one. Never rewrite a fixture.

use selfplay::dataset::{Dataset, DatasetTable};

use crate::labels::{MoveKey, MoveValue, stored_values};
use crate::workspace::{Workspace, number};

#[test]
fn a_version_1_dataset_opens_and_extends() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let found = workspace.json("verify dataset-v1");
    assert_eq!([&found["games"], &found["parts"]], [30, 2]);
    workspace.run("export dataset-v1 --out games.txt");
    assert_eq!(workspace.read("games.txt"), workspace.read("dataset-v1.txt"));

    // The same seed must still name the same games.
    let run = "generate --games 45 --part-games 20 --seed 7 --opening-moves 2 --black random,nmost,table:file=table.csv --white nleast:epsilon=0.1,nhand:depth=2";
    for out in ["dataset-v1", "fresh"] {
        workspace.run(&format!("{run} --out {out}"));
        workspace.run(&format!("export {out} --out {out}-45.txt"));
        assert!(workspace.read(&format!("{out}-45.txt")).starts_with(&workspace.read("games.txt")));
    }
}

#[test]
fn a_version_2_dataset_opens_with_its_values() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("verify labelled-v2");
    let rows = workspace.csv("labelled-v2-values.csv");
    let expected = rows.iter().map(|row| {
        let whole = |column| number(row, column) as i32;
        let key = MoveKey { game: whole("game").into(), turn: whole("turn"), square: whole("square") };
        (key, MoveValue { value: row["value"].parse().unwrap(), exact: row["exact"] == "true" })
    });
    assert_eq!(stored_values(&workspace, "labelled-v2"), expected.collect());
}

#[test]
fn a_version_3_dataset_opens() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let found = workspace.json("verify dataset-v3");
    assert!(found["ok"] == true && found["games"] == 5, "{found}");
}

#[test]
fn version_1_models_predict_what_they_did() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let expected = workspace.csv("report-v1-predictions.csv");
    assert_eq!(expected.len(), 10);
    for row in expected {
        let answer = workspace
            .json(&format!("predict report-v1/models/{}.model --moves {}", row["model"], row["moves"]));
        for key in ["black_score", "black_win"] {
            assert!((answer[key].as_f64().unwrap() - number(&row, key)).abs() < 1e-6, "{row:?}");
        }
    }
}

#[test]
fn a_version_1_report_can_be_compared() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    for options in ["--out reported", "--on dataset-v1 --out scored"] {
        let result = workspace.json(&format!("compare report-v1 report-v1 {options}"));
        let differences = result["comparison"].as_array().unwrap().iter().map(|line| &line["difference"]);
        assert!(differences.filter(|difference| **difference == 0.0).count() >= 9 * 2);
    }
}

#[test]
fn a_version_1_table_and_book_still_play() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    assert_eq!(
        workspace.json("match study:file=tictactoe-v1.study perfect --rules tictactoe --games 200")["draws"],
        200
    );
    assert_eq!(
        workspace.json("study --rules tictactoe --side black --games 10 --out tictactoe-v1.study")["games"],
        50_010
    );
    assert_eq!(
        workspace.json("match book:file=knights5-v1.book random --rules knights5 --colour black --games 50")
            ["wins"],
        50
    );
}

#[test]
fn version_1_datasets_from_openings_files_and_tables_open_whole() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    for (name, exact) in [("exact-v1", ",exact_score"), ("import-v1", ""), ("import-table-v1", "")] {
        workspace.run(&format!("verify {name}"));
        workspace
            .run(&format!("export {name} --with game,split,to_move,black,white{exact} --out {name}-now.csv"));
        assert_eq!(workspace.read(&format!("{name}-now.csv")), workspace.read(&format!("{name}.csv")));
        workspace.run(&format!("train {name} --models ridge,floor --out {name}-report"));
    }
}

#[test]
fn a_version_1_loop_gives_its_model_and_goes_on() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let command = "improve --games 20 --depth 1 --exact 4 --match-games 20 --out improved-v1.model";
    workspace.run(&format!("{command} --rounds 1"));
    let answer = workspace.json("predict improved-v1.model --moves f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6");
    assert!((answer["black_score"].as_f64().unwrap() - (-5.27202)).abs() < 1e-4, "{answer}");
    assert_eq!(workspace.json(&format!("{command} --rounds 2"))["rounds"][1]["round"], 2);
}

#[test]
fn a_version_2_loop_gives_its_expert_and_goes_on() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let command =
        "improve --player expert --games 20 --depth 1 --exact 4 --match-games 20 --out improved-v2.model";
    let first = &workspace.json(&format!("{command} --rounds 1"))["rounds"][0];
    assert!(first["wins"] == 13 && first["rating"].as_f64().unwrap().round() == 337.0, "{first}");
    let answer = workspace.json("predict improved-v2.model --moves f5d6c3d3c4f4f6f3e6e7d7c5b6d8c6c7d2b5a5a6");
    assert_eq!(answer["black_score"], 3.21875);
    assert_eq!(workspace.json(&format!("{command} --rounds 2"))["rounds"][1]["round"], 2);
}

/// It was fitted to endings that were played perfectly, so its search has all the weight.
#[test]
fn a_version_2_lookahead_model_gives_the_exact_score() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let board = "--board='OOOOOOOOOXXOOX--OXOOXOXXOXXOOXXXOOXOOX--OXOOOX--OXXXXX--OOXXXX-- X'";
    assert_eq!(workspace.json(&format!("solve {board}"))["score"], -38);
    assert_eq!(workspace.json(&format!("predict lookahead-v2.model {board}"))["black_score"], -38.0);
}

#[test]
fn version_1_sums_and_errors_give_the_metrics_of_their_dataset() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("stats measure dataset-v1 --sums dataset-v1.sums --out now.errors");
    workspace.run("train dataset-v1 --every 30 --models mean,ridge --out direct");
    for errors in ["dataset-v1.errors", "now.errors"] {
        workspace.run(&format!("stats report {errors} --sums dataset-v1.sums --out {errors}-report"));
        assert_eq!(
            workspace.read(&format!("{errors}-report/metrics.csv")),
            workspace.read("direct/metrics.csv")
        );
    }
}

#[test]
fn a_version_1_pipeline_gives_the_same_commands() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    assert_eq!(workspace.run("run pipeline-v1.toml --dry-run").0, workspace.read("pipeline-v1.txt"));
}

#[test]
fn a_version_3_import_keeps_its_split_and_its_report_knows_its_games() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("export import-v3 --split test --out test.txt");
    assert_eq!(workspace.read("test.txt"), workspace.read("import-v3-test.txt"));
    let compared = workspace.json("compare report-v3 report-v3 --on dataset-v1 --out c");
    assert_eq!(compared["left_out"], 30 - workspace.read("test.txt").lines().count());
}

#[test]
fn version_3_sums_hold_their_distinct_and_their_training_games() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("stats measure exact-v1 --sums exact-v3.sums --out now.errors");
    let stored = workspace.json("stats report now.errors --sums exact-v3.sums --out stored");
    let direct = workspace.json("train exact-v1 --models mean --turns 30 --out direct");
    assert!(stored["distinct_games"].is_u64() && stored["distinct_games"] == direct["distinct_games"]);
    workspace.assert_same_files("stored/models", "direct/models");
}

#[test]
fn a_version_3_playout_model_predicts_what_it_did() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let moves = "c4c3d3e3f3c5c6c7b7g3c8a8a6g2h1a7a5c2b3a4a3f2e2g1b5e1c1g4h3h4h5b4d1f1d2b1a1b2a2f4f5b6d6d7e6e7e8d8b8g5";
    let answer = workspace.json(&format!("predict playout-v3.model --moves {moves}"));
    let figures = ["black_score_low", "black_score", "black_score_high"].map(|key| &answer[key]);
    assert_eq!(figures, [-35.25, -33.833_007_812_5, -14.0]);
    assert_eq!(answer["inferred_players"]["white"]["name"], "table:epsilon=0.1");
}

#[test]
fn a_version_3_selection_keeps_its_years_and_its_split() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("verify selected-v3");
    assert_eq!(
        workspace.json("select selected-v3 --where year=2003 --where event=Open --out one")["games"],
        1
    );
    assert_eq!(workspace.json("export one --split test --out test.txt")["rows"], 1);
    assert_eq!(workspace.json("export selected-v3 --split train --out train.txt")["rows"], 3);
}

#[test]
fn a_version_3_dataset_of_a_users_search_opens_with_its_policies() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("verify searched-v3");
    let dataset = Dataset::open(workspace.path("searched-v3")).unwrap();
    let policies = dataset.frame(DatasetTable::Policies).unwrap();
    assert_eq!((policies.height(), policies["policy"].f32().unwrap().get(0)), (450, Some(0.25)));
}

#[test]
fn version_4_sums_hold_the_games_of_a_network() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("stats measure dataset-v1 --sums whole-v4.sums --out now.errors");
    workspace.run("stats report now.errors --sums whole-v4.sums --out stored");
    workspace.run("train dataset-v1 --models network --turns 30 --out direct");
    workspace.assert_same_files("stored/models", "direct/models");
}

#[test]
fn the_games_of_an_earlier_expert_open_and_verify_and_are_not_extended() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    assert_eq!(workspace.json("verify old-expert-v2")["games"], 4);
    assert_eq!(workspace.json("export old-expert-v2 --out games.txt")["rows"], 4);
    let extend = "generate --games 8 --players expert:depth=1:epsilon=0.1 --out old-expert-v2";
    workspace.refuses(extend, 1, "the built-in model of another release");

    assert_eq!(workspace.json("verify old-search-v2")["games"], 4);
    let extend = "generate --games 8 --players expert:depth=2:file=network-v2.model --out old-search-v2";
    workspace.refuses(extend, 1, "the search of another release");
}

#[test]
fn a_version_3_expert_has_a_network_for_each_stage() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let moves = "c4c3d3e3f3c5c6c7b7g3c8a8a6g2h1a7a5c2b3a4a3f2e2g1b5e1c1g4h3h4h5b4d1f1d2b1a1b2a2f4f5b6d6d7e6e7e8d8b8g5";
    let score = |turn: usize| {
        workspace.json(&format!("predict expert-v3.model --moves {}", &moves[..2 * turn]))["black_score"]
            .clone()
    };
    assert_eq!([10, 30, 40, 50].map(score), [-1.292_968_75, 1.988_281_25, 1.5625, -10.851_562_5]);
}
