use serde_json::Value;

use crate::workspace::Workspace;

fn rows(compared: &Value) -> &[Value] {
    compared["comparison"].as_array().unwrap()
}

fn verdict(compared: &Value) -> &str {
    compared["verdicts"][0]["verdict"].as_str().unwrap()
}

fn figure(object: &Value, key: &str) -> f64 {
    object[key].as_f64().unwrap()
}

#[test]
fn another_seed_is_unclear_and_ten_times_the_games_is_better() {
    let workspace = Workspace::new();
    let train = |games: u32, seed: u32, name: &str| {
        let models = "--models mean,ridge,tree,features --every 20";
        workspace.run(&format!("--games {games} --seed {seed} {models} --data {name}-data --report {name}"));
    };
    let compare = |arguments: &str| workspace.json(&format!("compare {arguments} --out c --force"));
    workspace.run("generate --games 4000 --every 20 --seed 99 --out fresh");
    (0..=10).for_each(|seed| train(300, seed, &format!("s{seed}")));

    for on in ["", "--on fresh"] {
        let all: Vec<Value> = (0..10).map(|seed| compare(&format!("s{seed} s{} {on}", seed + 1))).collect();
        assert!(all.iter().filter(|compared| verdict(compared) == "unclear").count() >= 9, "{on}");
        // The fits do differ, which is all that the test games can show.
        let differs = |row: &&Value| row["difference_low"].as_f64() > Some(0.0);
        assert!(on.is_empty() || all.iter().flat_map(rows).filter(differs).count() > 10);
    }

    train(3000, 11, "large");
    for seed in 0..3 {
        assert_eq!(verdict(&compare(&format!("s{seed} large --on fresh"))), "better");
    }
    let compared = compare("large s0 large --on fresh");
    assert!(verdict(&compared) == "worse" && compared["verdicts"][1]["verdict"] == "unclear");
    let counted = rows(&compared).iter().filter(|row| row["report"] == "s0" && row["model"] != "mean");
    let mean = counted.map(|row| figure(row, "difference")).sum::<f64>() / 9.0;
    let overall = &compared["verdicts"][0];
    assert!(overall["report"] == "s0" && (figure(overall, "difference") - mean).abs() < 1e-9);

    let (text, _) = workspace.run("compare s0 large --on fresh --out c --force");
    assert!(text.starts_with("large is better than s0: its error is "), "{text}");
    assert!(text.lines().any(|line| line.starts_with("ridge") && line.ends_with("better")), "{text}");
    assert!(workspace.read("c/report.md").lines().nth(2).unwrap().starts_with("**large is better"));
    assert!(workspace.read("c/charts/mae-model-ridge.svg").contains(">large<"));
}

#[test]
fn reports_with_the_same_test_games_are_paired_as_their_rows_would_be() {
    let workspace = Workspace::new();
    workspace.run("generate --games 1500 --every 30 --out d");
    workspace.run("train d --models mean,ridge --out a");
    workspace.run("train d --models mean,ridge --alpha 300 --out b");
    let compared = workspace.json("compare a b --out c");
    assert_eq!(compared["paired"], true);
    for row in rows(&compared).iter().filter(|row| row["report"] == "b" && row["model"] == "mean") {
        assert!(["difference_low", "difference_high", "luck"].iter().all(|key| row[key] == 0.0), "{row}");
    }

    // Their own dataset gives the same rows, with nearly a group for each.
    let again = workspace.json("compare a b --on d --out on");
    for (kept, scored) in rows(&compared).iter().zip(rows(&again)).filter(|(row, _)| row["report"] == "b") {
        let margin = |row| figure(row, "difference_high") - figure(row, "difference");
        assert!((figure(kept, "difference") - figure(scored, "difference")).abs() < 1e-6);
        assert!((margin(kept) - margin(scored)).abs() <= 0.25 * margin(scored), "{kept} {scored}");
    }

    for (options, paired) in
        [("--split-seed 0 --seed 5", true), ("--split-seed 1", false), ("--folds 2", false)]
    {
        workspace.run(&format!("train d --models ridge {options} --out other --force"));
        assert_eq!(workspace.json("compare a other --out c --force")["paired"], paired, "{options}");
    }
}

#[test]
fn every_turn_of_any_report_is_shown() {
    let workspace = Workspace::new();
    workspace.run("generate --games 100 --out d");
    for (name, options) in [("ten", "--every 10"), ("fifteen", "--every 15"), ("range", "--turns 8-12")] {
        workspace.run(&format!("train d --models ridge {options} --out {name}"));
    }
    let (text, _) = workspace.run("compare ten ten fifteen range --out c");
    let turns = text.lines().filter_map(|line| line.strip_prefix("ridge")?.split_whitespace().next());
    assert_eq!(turns.collect::<Vec<_>>(), ["8-12", "10", "15", "20", "30", "40", "45", "50", "60"]);
    assert!(text.contains("range against ten is unclear: they share no model and turn"), "{text}");

    // The fit to the range can be scored at turn 10 alone.
    workspace.run("generate --games 100 --seed 1 --out fresh");
    let compared = workspace.json("compare ten range --on fresh --out on");
    let row = rows(&compared).iter().find(|row| row["against"] == "ten").unwrap();
    assert!(row["first_turn"] == 10 && row["turn"] == 10 && compared["verdicts"][0]["comparisons"] == 1);
}

#[test]
fn a_reports_only_model_is_set_against_the_first_reports() {
    let workspace = Workspace::new();
    workspace.run("generate --games 1000 --every 50 --out d");
    workspace.run("train d --models tree --out 'a$b$'");
    workspace.run("train d --models mean,features --out later");
    let compared = workspace.json("compare 'a$b$' later --out c");
    let row = rows(&compared).iter().find(|row| row["model"] == "features").unwrap();
    assert!(verdict(&compared) == "better" && row["against_model"] == "tree" && row["verdict"] == "better");
    let chart = workspace.read("c/charts/mae-model-tree.svg");
    assert!(chart.contains(">a$b$<") && chart.contains(">later: features<"));
}

#[test]
fn a_report_of_the_first_release_gets_a_verdict() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let compared = workspace.json("compare report-v1 report-v1 --out c");
    assert!(verdict(&compared) == "unclear" && compared["paired"] == true);
    let mut differences = rows(&compared).iter().filter(|row| !row["against"].is_null());
    assert!(differences.all(|row| row["difference_high"] == 0.0));
}
