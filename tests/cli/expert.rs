//! The `expert` player, and `rate`.

use crate::workspace::Workspace;

#[test]
fn a_seed_names_the_same_games_and_labels_on_any_threads_and_instruction_set() {
    let workspace = Workspace::new();
    for (name, options) in [("one", "--threads 1 --simd portable"), ("three", "--threads 3")] {
        let players = "expert:depth=3:exact=8,expert:nodes=500";
        workspace.run(&format!(
            "generate --games 24 --players {players} --opening-moves 4 --out {name} {options}"
        ));
        workspace.run(&format!("label {name} --player expert:nodes=500 --out {name}-labels {options}"));
    }
    workspace.assert_same_files("one", "three");
    workspace.assert_same_files("one-labels", "three-labels");
}

#[test]
fn datasets_refuse_a_search_that_varies_and_a_player_has_one_limit() {
    let workspace = Workspace::new();
    workspace.run("generate --games 2 --out games");
    for (arguments, expected) in [
        ("generate --games 2 --players expert:time=5 --out timed", "time"),
        ("generate --games 2 --players expert:threads=2 --out threaded", "thread"),
        ("label games --player expert:time=5 --out timed", "time"),
        ("match expert:depth=4:nodes=100 random --games 2", "one"),
    ] {
        workspace.refuses(arguments, 2, expected);
    }
}

#[test]
fn expert_beats_the_model_at_the_same_depth() {
    let result = Workspace::new().json("match expert:depth=3:exact=8 model:depth=3:exact=8 --games 200");
    assert!(result["score"].as_f64() > Some(0.6), "{result}");
}

#[test]
fn a_rating_is_the_same_on_any_threads_and_agrees_with_a_match() {
    let workspace = Workspace::new();
    let [one, three] =
        [1, 3].map(|threads| workspace.json(&format!("rate nleast --games 2000 --threads {threads}")));
    assert_eq!(one, three);
    let games: u64 =
        one["opponents"].as_array().unwrap().iter().map(|rung| rung["games"].as_u64().unwrap()).sum();
    let direct =
        workspace.json("match nleast random --games 4000 --opening-moves 6")["elo"].as_f64().unwrap();
    assert!(games == 2000 && (one["elo"].as_f64().unwrap() - direct).abs() < 60.0, "{one} {direct}");
    workspace.refuses("rate perfect", 2, "perfect cannot play");
}

#[test]
fn improve_trains_an_expert_that_plays_and_resumes_to_the_same_model() {
    let workspace = Workspace::new();
    let improve = "improve --player expert --games 200 --depth 1 --exact 4 --match-games 40";
    workspace.run(&format!("{improve} --rounds 2 --out whole.model --threads 1"));
    workspace.run(&format!("{improve} --rounds 1 --out resumed.model"));
    workspace.run(&format!("{improve} --rounds 2 --out resumed.model"));
    let files = workspace.files("");
    assert!(files["whole.model"] == files["resumed.model"]);
    let result = workspace.json("match expert:depth=1:file=whole.model random --games 200");
    assert!(result["score"].as_f64() > Some(0.6), "{result}");
}
