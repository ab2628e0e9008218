//! Files written by a released version must open in every later one. Never rewrite a fixture.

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
