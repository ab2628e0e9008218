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
    let overall = &compared["verdicts"][0];
    let of_best = |row: &&Value| row["report"] == "s0" && row["model"] == "features" && row["turn"] != 60;
    let mean = rows(&compared).iter().filter(of_best).map(|row| figure(row, "difference")).sum::<f64>() / 2.0;
    assert!(overall["model"] == "features" && overall["against_model"] == "features");
    assert!(overall["report"] == "s0" && (figure(overall, "difference") - mean).abs() < 0.02);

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
        assert!(["difference_low", "difference_high"].iter().all(|key| row[key] == 0.0), "{row}");
        assert_eq!(row["luck"].as_f64(), (row["turn"] != 60).then_some(0.0));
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
    let turns = turns.filter(|word| word.starts_with(char::is_numeric));
    assert_eq!(turns.collect::<Vec<_>>(), ["8-12", "10", "15", "20", "30", "40", "45", "50", "60"]);
    assert!(
        text.contains("range gets no verdict against ten: they were measured at no turn in common"),
        "{text}"
    );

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
fn a_report_of_the_first_release_is_paired_with_itself() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let compared = workspace.json("compare report-v1 report-v1 --out c");
    assert_eq!(compared["verdicts"][0]["reason"], "they have fewer than ten test games");
    let mut differences = rows(&compared).iter().filter(|row| !row["against"].is_null());
    assert!(differences.all(|row| row["difference_high"] == 0.0));
}

#[test]
fn easier_games_get_no_verdict_until_both_are_scored_on_the_same_ones() {
    let workspace = Workspace::new();
    workspace.run("--games 600 --models ridge,floor --report mix");
    workspace.run("--games 600 --models ridge,floor --players random --seed 4 --report easy");
    let compared = workspace.json("compare mix easy --out c");
    let overall = &compared["verdicts"][0];
    assert!(
        overall["verdict"].is_null() && overall["reason"].as_str().unwrap().contains("other players' games")
    );
    assert!(rows(&compared).iter().all(|row| row["verdict"].is_null()));

    workspace.run("generate --games 500 --seed 9 --out fresh-games");
    assert_ne!(verdict(&workspace.json("compare mix easy --on fresh-games --out on")), "better");
    let page = workspace.read("on/report.md");
    assert!(
        page.contains("scored on fresh-games")
            && page.contains("500 were scored")
            && page.contains("difference")
    );
    assert!(workspace.files("on/charts").keys().any(|name| name.starts_with("difference")));
}

#[test]
fn a_comparison_says_how_many_games_it_scored() {
    let workspace = Workspace::new();
    workspace.run("--games 200 --models mean --players random --turns 30 --report r");
    workspace.run("generate --games 210000 --players random --every 30 --seed 1 --out many");
    let (text, _) = workspace.run("compare r --on many --out c");
    assert!(text.contains("At most 199,827 of the 210,000 were scored"), "{text}");
}

#[test]
fn a_finished_board_decides_no_verdict() {
    let workspace = Workspace::new();
    workspace.run("generate --games 2000 --out d");
    workspace.run("generate --games 1000 --seed 1 --out fresh");
    workspace.run("train d --models ridge --out plain");
    workspace.run("train d --models ridge --turns 1-15,16-30,31-45,46-60 --out ranges");
    let compared = workspace.json("compare plain ranges --on fresh --out c");
    let at_the_end =
        rows(&compared).iter().find(|row| row["against"] == "plain" && row["first_turn"] == 60).unwrap();
    assert!(figure(at_the_end, "difference") > 5.0 && at_the_end["verdict"].is_null());
    assert!(
        figure(&compared["verdicts"][0], "difference").abs() < 0.5
            && compared["verdicts"][0]["comparisons"] == 5
    );
}

#[test]
fn the_headline_is_best_against_best_and_each_model_has_its_own_verdict() {
    let workspace = Workspace::new();
    workspace.run("generate --games 2000 --out d");
    workspace.run("train d --models ridge --out one");
    workspace.run("train d --models ridge,tree,features --out more");
    let compared = workspace.json("compare one more --out c");
    let overall = &compared["verdicts"][0];
    assert!(
        verdict(&compared) == "better"
            && overall["model"] == "features"
            && overall["against_model"] == "ridge"
    );
    let models = overall["models"].as_array().unwrap();
    assert_eq!(Vec::from_iter(models.iter().map(|model| &model["verdict"])), ["unclear", "worse", "better"]);
}
