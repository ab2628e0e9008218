//! `improve`.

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
    assert!(rounds.len() == 3 && number(&rounds[2], "elo") > 200.0 && number(&rounds[2], "mae") > 1.0);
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
