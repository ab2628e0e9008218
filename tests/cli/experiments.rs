//! The experiments that users design: model keys, ranges of turns, folds and other splits.

use std::collections::BTreeMap;

use selfplay::eval::Model;

use crate::workspace::{Record, Workspace, board_of, metric, number};

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn margin(row: &Record) -> f64 {
    number(row, "mae_high") - number(row, "mae")
}

fn metrics_of(workspace: &Workspace, command: &str) -> Vec<Record> {
    workspace.run(&format!("{command} --out r --force"));
    workspace.csv("r/metrics.csv")
}

#[test]
fn skipping_the_opening_leaves_out_its_turns_in_every_way_to_train() {
    let workspace = Workspace::new();
    let play = "--games 60 --every 5 --opening-moves 15";
    workspace.run(&format!("{play} --models ridge --skip-opening --data d --report job"));
    workspace.write("p.toml", "[train]\ndata = 'd'\nout = 'piped'\nmodels = 'ridge'\nskip-opening = true\n");
    workspace.run("run p.toml");
    let skipped = workspace.csv("job/metrics.csv");
    assert_eq!(skipped, workspace.csv("piped/metrics.csv"));
    assert!(workspace.read("job/report.md").contains(" --skip-opening --data d"));

    let mut whole = metrics_of(&workspace, "train d --models ridge");
    whole.retain(|row| number(row, "turn") >= 15.0);
    assert!(skipped == whole && skipped[0]["turn"] == "15");
    workspace.refuses("train d --models ridge --skip-opening --out r", 1, "--skip-opening unset, not on");

    let rows = |command| number(&metrics_of(&workspace, command)[0], "rows");
    assert_eq!(
        rows("train d --models mean --turns 1-16 --skip-opening"),
        rows("train d --models mean --turns 15-16")
    );
    workspace.refuses("train d --turns 1-14 --skip-opening --out none", 2, "leaves nothing of --turns 1-14");
}

#[test]
fn one_report_holds_a_sweep_whose_models_load_and_compare() {
    let workspace = Workspace::new();
    let models =
        "ridge:alpha=500,ridge,knn:k=9:task=regress,tree:depth=3:task=regress:name=small tree,knn:k=1";
    workspace.run(&format!("--games 300 --every 30 --models '{models}' --data d --report sweep"));
    let sweep = workspace.csv("sweep/metrics.csv");
    let plain = metrics_of(&workspace, "train d --models ridge --alpha 500");
    let mae = |metrics: &[Record], model: &str| number(metric(metrics, model, 30, "test"), "mae");
    assert_eq!(mae(&sweep, "ridge:alpha=500"), mae(&plain, "ridge"));
    assert_ne!(mae(&sweep, "ridge"), mae(&plain, "ridge"));

    workspace.run("export d --out t.csv --with split,to_move");
    let mut test = workspace.csv("t.csv");
    test.retain(|row| row["turn"] == "30" && row["split"] == "test");
    for (name, file) in [
        ("knn:k=9:task=regress", "knn-k-9-task-regress"),
        ("knn:k=1", "knn-k-1"),
        ("small tree", "small-tree"),
    ] {
        let model = Model::load(workspace.path(&format!("sweep/models/{file}.model"))).unwrap();
        let error = |row| (model.predict(&board_of(row)).black_score - number(row, "last_score")).abs();
        assert!(
            model.name() == name && (mean(test.iter().map(error)) - mae(&sweep, name)).abs() < 1e-8,
            "{name}"
        );
        assert!(workspace.path(&format!("sweep/charts/mae-model-{file}.svg")).exists());
    }

    let files = workspace.files("sweep");
    let page = workspace.read("sweep/report.md");
    workspace.run(page.split("    selfplay ").nth(1).unwrap());
    assert!(workspace.files("sweep") == files && page.contains("as a regressor (depth=3, task=regress)"));
    assert!(workspace.json("compare sweep sweep --out c").to_string().contains("small tree"));
    workspace.refuses("train d --models ridge:name=a,tree:name=a --out none", 2, "two models are named");
}

#[test]
fn a_range_is_one_fit_whose_interval_takes_a_game_as_one_cluster() {
    let workspace = Workspace::new();
    workspace.run("generate --games 400 --every 1 --out dense");
    workspace.run("generate --games 400 --out d");
    let metrics = metrics_of(&workspace, "train d --turns 7,31-45 --models mean,ridge,tree,floor --curve");
    assert_eq!(workspace.csv("r/curve.csv")[2]["games"], "100");
    assert_eq!(metric(&metrics, "tree", 7, "test")["first_turn"], "7");

    workspace.run("export dense --out t.csv --with game,split,to_move");
    let mut rows = workspace.csv("t.csv");
    rows.retain(|row| row["split"] == "test" && (31.0..=45.0).contains(&number(row, "turn")));
    for name in ["mean", "ridge", "tree"] {
        let model = Model::load(workspace.path(&format!("r/models/{name}.model"))).unwrap();
        let mut games: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for row in &rows {
            let predicted = model.predict(&board_of(row)).black_score;
            games.entry(&row["game"]).or_default().push((predicted - number(row, "last_score")).abs());
        }
        let mae = mean(games.values().flatten().copied());
        let squares: f64 =
            games.values().map(|errors| errors.iter().map(|error| error - mae).sum::<f64>().powi(2)).sum();
        let clustered = 2.0 * squares.sqrt() / rows.len() as f64;

        // A model answers a game that ends within the range from its board, which `train` does not.
        let found = metric(&metrics, name, 45, "test");
        assert!(found["first_turn"] == "31" && number(found, "rows") == rows.len() as f64);
        assert!((number(found, "mae") - mae).abs() < 0.1, "{found:?} {mae}");
        assert!((margin(found) / clustered - 1.0).abs() < 0.15, "{found:?} {clustered}");
    }

    let listed = metrics_of(&workspace, "train d --turns 20,40 --models ridge,patterns");
    let mut sampled = metrics_of(&workspace, "train d --every 20 --models ridge,patterns");
    sampled.retain(|row| row["turn"] != "60");
    assert_eq!(listed, sampled);
    workspace.refuses("train d --turns 1-15 --split position --out none", 2, "no ranges");
    workspace.refuses("train d --turns 11-14 --every 5 --out none", 2, "has no sample");
}

#[test]
fn folds_test_every_game_once_and_a_split_seed_draws_other_games() {
    let workspace = Workspace::new();
    workspace.run("generate --games 300 --every 20 --seed 5 --out d");
    let folded = metrics_of(&workspace, "train d --models mean --folds 3");

    // The games that a third, two thirds and all of the split hold out are the first folds.
    let mut rows = Vec::new();
    let mut folds = vec![0; 300];
    for (index, share) in [1.0 / 3.0, 2.0 / 3.0].into_iter().enumerate() {
        workspace.run(&format!("export d --out {index}.csv --with game,split --test-fraction {share}"));
        rows = workspace.csv(&format!("{index}.csv"));
        rows.retain(|row| row["turn"] == "20");
        rows.iter()
            .filter(|row| row["split"] == "train")
            .for_each(|row| folds[number(row, "game") as usize] += 1);
    }
    let fold = |row: &Record| folds[number(row, "game") as usize];
    let error = |row: &Record| {
        let others = rows.iter().filter(|other| fold(other) != fold(row));
        (mean(others.map(|other| number(other, "last_score"))) - number(row, "last_score")).abs()
    };
    let found = metric(&folded, "mean", 20, "test");
    assert_eq!(number(found, "rows"), rows.len() as f64);
    assert!((number(found, "mae") - mean(rows.iter().map(error))).abs() < 1e-8);
    workspace.refuses("train d --folds 1 --out none", 2, "--folds must be from 2");
    workspace.refuses("stats gather d --folds 3 --out none", 2, "use train");

    let split = |flag: &str| metrics_of(&workspace, &format!("train d --models mean {flag}"));
    assert!(split("") == split("--split-seed 5") && split("") != split("--split-seed 6"));
}

#[test]
fn the_interval_of_a_split_by_position_holds_the_error_of_all_the_splits() {
    let workspace = Workspace::new();
    workspace.run("generate --games 3000 --out d");
    let mut runs = Vec::new();
    for seed in 0..20 {
        let command = format!("train d --turns 30 --models mean --split position --split-seed {seed}");
        runs.push(metric(&metrics_of(&workspace, &command), "mean", 30, "test").clone());
    }
    let truth = mean(runs.iter().map(|row| number(row, "mae")));
    let covered = runs.iter().filter(|row| (number(row, "mae") - truth).abs() <= margin(row)).count();
    let spread = mean(runs.iter().map(|row| (number(row, "mae") - truth).powi(2))).sqrt();
    assert!(covered >= 18 && mean(runs.iter().map(margin)) < 6.0 * spread, "{covered} {spread}");
}

/// A workspace with the dataset `d`, and the lines of a file that has ridge's own predictions.
fn with_predictions() -> (Workspace, Vec<String>) {
    let workspace = Workspace::new();
    workspace.run("--games 200 --every 20 --models ridge --data d --report first");
    workspace.run("export d --out t.csv --with game,split,to_move");
    let model = Model::load(workspace.path("first/models/ridge.model")).unwrap();
    let mut lines = vec!["game,turn,prediction".to_owned()];
    for row in workspace.csv("t.csv").iter().filter(|row| row["split"] == "test") {
        lines.push(format!("{},{},{}", row["game"], row["turn"], model.predict(&board_of(row)).black_score));
    }
    (workspace, lines)
}

#[test]
fn own_predictions_are_measured_as_the_model_that_made_them() {
    let (workspace, lines) = with_predictions();
    workspace.write("in/mine.csv", lines.join("\n"));
    let metrics = metrics_of(&workspace, "train d --models ridge --predictions 'my model=in/mine.csv'");
    for split in ["test", "unseen"] {
        for column in ["rows", "score", "mae", "mae_high"] {
            assert_eq!(
                metric(&metrics, "my model", 20, split)[column],
                metric(&metrics, "ridge", 20, split)[column]
            );
        }
    }
    for file in ["report.md", "charts/mae.svg", "charts/score-turn-20.svg", "charts/mae-model-my-model.svg"] {
        assert!(workspace.read(&format!("r/{file}")).contains("my model"), "{file}");
    }
    workspace.run(workspace.read("r/report.md").split("    selfplay ").nth(2).unwrap());
    assert!(workspace.json("compare r r --out c").to_string().contains("my model"));

    let stage = "[train]\ndata = '../d'\nout = 'piped'\nmodels = 'mean'\npredictions = ['a=mine.csv', 'b=mine.csv']\n";
    workspace.write("in/p.toml", stage);
    workspace.run("run in/p.toml");
    assert_eq!(
        metric(&workspace.csv("piped/metrics.csv"), "b", 20, "test")["mae"],
        metric(&metrics, "ridge", 20, "test")["mae"]
    );

    workspace.write("in/mine.csv", format!("{}\n9999,20,1", lines.join("\n")));
    workspace.refuses(
        "train d --models ridge --predictions 'my model=in/mine.csv' --out r",
        1,
        "another run",
    );
}

#[test]
fn a_model_that_is_clearly_below_the_floor_is_called_into_question() {
    let (workspace, _) = with_predictions();
    let answer = |row: &Record| format!("{},{},{}\n", row["game"], row["turn"], row["last_score"]);
    let answers: String = workspace.csv("t.csv").iter().map(answer).collect();
    workspace.write("p.csv", format!("game,turn,prediction\n{answers}"));
    let metrics = metrics_of(&workspace, "train d --turns 20 --models floor --predictions seer=p.csv");
    assert_eq!(number(metric(&metrics, "seer", 20, "train"), "mae"), 0.0);
    assert!(workspace.read("r/report.md").contains("check that the model has not seen the test games"));
}

#[test]
fn wrong_predictions_are_counted_and_the_first_is_named() {
    let (workspace, lines) = with_predictions();
    let game = lines[1].split(',').next().unwrap();
    let later = lines[3..].join("\n");
    let all = lines[1..].join("\n");
    for (rows, expected) in [
        (later.clone(), format!("2 test rows have no prediction; the first missing is game {game}, turn 20")),
        (
            format!("{}\n{}\n{all}", lines[2], lines[2]),
            format!(
                "line 3: 2 rows have repeated the game and turn of an earlier row; the first is game {game}, turn 40"
            ),
        ),
        (
            format!("{game},20,inf\n{game},40,\n{later}"),
            format!(
                "line 2: 2 rows have a prediction that is not a finite number; the first is game {game}, turn 20"
            ),
        ),
        (format!("1.5,20,0\n{all}"), "line 2: 1 row has no game's number".into()),
        (format!("9999,20,1e9\n{all}"), "a prediction beyond".into()),
        (format!("9999,20,1,5\n{all}"), "line 2: has more cells".into()),
    ] {
        workspace.write("p.csv", format!("{}\n{rows}\n", lines[0]));
        workspace.refuses("train d --models mean --predictions a=p.csv --out r", 1, &expected);
    }
    workspace.refuses("train d --predictions a=t.csv --out r", 1, "t.csv: has no column prediction");
    workspace.refuses("train d --predictions p.csv --out r", 2, "NAME=FILE");
    workspace.refuses("train d --predictions ridge=p.csv --out r", 2, "two models are named");
    workspace.write("p.csv", lines.join("\n"));
    workspace.run("generate --games 20 --seed 1 --out other");
    workspace.refuses("train d other --predictions a=p.csv --out r", 2, "the same numbers");
}

#[test]
fn shards_give_the_figures_of_train_for_ranges_and_keys() {
    let workspace = Workspace::new();
    let options = "--turns 5-20,30 --split-seed 2 --models linear,ridge,ridge:alpha=9,ridge:alpha=auto,knn:task=regress";
    for shard in 1..=2 {
        workspace.run(&format!("generate --games 200 --shard {shard}/2 --out {shard}"));
        workspace.run(&format!("stats gather {shard} {options} --out {shard}.sums"));
    }
    workspace.run("stats add 1.sums 2.sums --out all.sums");
    for shard in 1..=2 {
        workspace.run(&format!("stats measure {shard} --sums all.sums --out {shard}.errors"));
    }
    workspace.run("stats report 1.errors 2.errors --sums all.sums --out apart");
    workspace.run(&format!("--games 200 {options} --report together"));
    assert_eq!(workspace.read("apart/metrics.csv"), workspace.read("together/metrics.csv"));
}

#[test]
fn the_page_says_why() {
    let workspace = Workspace::new();
    let (_, stderr) =
        workspace.run("--games 2000 --players table --turns 10,50,60 --models ridge,knn,floor --report r");
    assert!(stderr.contains("the games repeat"), "{stderr}");
    workspace.run("--games 300 --turns 20,30,60 --models ridge,knn,features,floor --report mix");
    let page = workspace.read("mix/report.md");
    for expected in [
        "knn is a classifier",
        "| nleast | To leave",
        "| features | Least squares on 40",
        "Above the floor",
        "squares-turn-30.svg",
        "above-floor.svg",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(!page.contains("turn-60") && !page.contains("\n| 60 |"));
    assert!(!workspace.read("mix/charts/score.svg").contains("knn"));
    assert!(!workspace.read("mix/charts/accuracy.svg").contains("ridge"));
}

#[test]
fn only_one_network_knows_the_players_and_neither_sees_a_test_game() {
    let workspace = Workspace::new();
    // The board says little at turn 2, but the players say much.
    workspace.run("generate --games 600 --players random,nleast:epsilon=0.1 --out d");
    let metrics = metrics_of(&workspace, "train d --turns 2,41-50 --models network,network-players --curve");
    let mae = |model| number(metric(&metrics, model, 2, "test"), "mae");
    assert!(mae("network-players") < mae("network") - 0.5, "{metrics:?}");
    assert!(workspace.read("r/report.md").contains("Only network-players is told who is playing"));
    assert!(
        workspace.csv("r/curve.csv").iter().any(|row| row["model"] == "network" && row["games"] == "100")
    );
    let players =
        |name| Model::load(workspace.path(&format!("r/models/{name}.model"))).unwrap().players().len();
    assert_eq!(["network", "network-players"].map(players), [0, 2]);

    // A long fit to a few games learns them by heart, and no others.
    workspace.run("generate --games 60 --players random --out few");
    let metrics = metrics_of(&workspace, "train few --turns 30 --models network:epochs=30:name=long");
    let mae = |split| number(metric(&metrics, "long", 30, split), "mae");
    assert!(mae("train") < mae("test") / 2.0, "{metrics:?}");
}

#[test]
fn a_version_2_report_and_its_models_open() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let compared = workspace.json("compare report-v2 report-v2 --out c");
    let mut stored = workspace.csv("report-v2/metrics.csv");
    stored.retain(|row| row["split"] == "test");
    assert_eq!(stored.len(), 8);
    for row in stored {
        let mut lines = compared["comparison"].as_array().unwrap().iter();
        let line = lines.find(|line| line["model"] == *row["model"] && line["turn"] == number(&row, "turn"));
        assert!((line.unwrap()["mae"].as_f64().unwrap() - number(&row, "mae")).abs() < 1e-8, "{row:?}");
    }
    for (file, score) in [("tree-depth-2-task-regress", -13.0), ("knn-k-3-task-regress", -40.0 / 3.0)] {
        let command = format!("predict report-v2/models/{file}.model --moves f5d6c3d3c4f4f6f3e6e7");
        assert_eq!(workspace.json(&command)["black_score"], score);
    }
}

#[test]
fn version_2_sums_and_errors_give_the_metrics_of_their_dataset() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.run("stats report ranges-v2.errors --sums ranges-v2.sums --out stored");
    let direct = metrics_of(&workspace, "train dataset-v1 --turns 21-40 --every 10 --models mean,knn:k=3");
    assert_eq!(workspace.csv("stored/metrics.csv"), direct);
}

#[test]
fn the_columns_of_predictions_can_be_named() {
    let workspace = Workspace::new();
    workspace.run("generate --games 60 --out d");
    workspace.run("export d --with game --out rows.csv");
    let train = "train d --models mean --predictions truth=rows.csv --out r --columns";
    workspace.refuses(&format!("{train} guess=last_score"), 2, "guess");
    workspace.run(&format!("{train} prediction=last_score"));
    assert_eq!(number(metric(&workspace.csv("r/metrics.csv"), "truth", 30, "test"), "mae"), 0.0);
}
