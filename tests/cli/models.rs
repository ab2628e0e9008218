use selfplay::eval::Model;
use selfplay::game::Game;
use selfplay::othello::Board;
use serde_json::Value;

use crate::workspace::{Record, Workspace, board_of, metric, number};

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn error(model: &Model, row: &Record) -> f64 {
    (model.predict(&board_of(row)).black_score - number(row, "last_score")).abs()
}

fn rows_at(workspace: &Workspace, data: &str, turn: u8) -> Vec<Record> {
    workspace.run(&format!("export {data} --out {data}.csv --with split,to_move"));
    workspace.csv(&format!("{data}.csv")).into_iter().filter(|row| row["turn"] == turn.to_string()).collect()
}

#[test]
fn every_loaded_model_gives_the_errors_of_its_report() {
    let workspace = Workspace::new();
    workspace.run("--games 500 --every 20 --alpha auto --data d --report r");
    let metrics = workspace.csv("r/metrics.csv");
    let mut test = rows_at(&workspace, "d", 20);
    test.retain(|row| row["split"] == "test");
    for name in
        ["mean", "linear", "ridge", "logistic", "tree", "knn", "svm", "features", "patterns", "network"]
    {
        let model = Model::load(workspace.path(&format!("r/models/{name}.model"))).unwrap();
        let mae = mean(test.iter().map(|row| error(&model, row)));
        assert!((mae - number(metric(&metrics, name, 20, "test"), "mae")).abs() < 1e-8, "{name}");
    }
    let win = Model::load(workspace.path("r/models/win.model")).unwrap();
    let loss = |row: &Record| {
        let chance = win.predict(&board_of(row)).black_win;
        -(if number(row, "last_score") > 0.0 { chance } else { 1.0 - chance }).ln()
    };
    assert!(
        (mean(test.iter().map(loss)) - number(metric(&metrics, "win", 20, "test"), "log_loss")).abs() < 1e-8
    );
    assert!(number(metric(&metrics, "ridge", 20, "test"), "penalty") > 1.0);
}

#[test]
fn threads_and_instructions_change_no_figure_and_no_model() {
    let workspace = Workspace::new();
    workspace.run("generate --games 300 --every 30 --out d");
    workspace.run("train d --threads 3 --out fast");
    workspace.run("train d --threads 1 --simd portable --out plain");
    assert_eq!(workspace.read("fast/metrics.csv"), workspace.read("plain/metrics.csv"));
    workspace.assert_same_files("fast/models", "plain/models");
}

#[test]
fn sampling_again_at_every_turn_equals_sampling_at_first() {
    let workspace = Workspace::new();
    workspace.run("--games 900 --every 1 --models mean,patterns --report direct");
    workspace.run("generate --games 900 --out d");
    workspace.run("train d --every 1 --models mean,patterns --out r");
    assert_eq!(workspace.read("direct/metrics.csv"), workspace.read("r/metrics.csv"));

    // With the colours swapped, the other side is to move, and the score should swap too.
    let model = Model::load(workspace.path("r/models/patterns.model")).unwrap();
    assert!(model.turns().eq(1..=60));
    let swapped_error = |row: &Record| {
        let swapped: Board =
            board_of(row).to_string().replace('X', "#").replace('O', "X").replace('#', "O").parse().unwrap();
        (model.predict(&swapped).black_score + number(row, "last_score")).abs()
    };
    let test: Vec<_> =
        rows_at(&workspace, "d", 50).into_iter().filter(|row| row["split"] == "test").collect();
    assert!(mean(test.iter().map(swapped_error)) < mean(test.iter().map(|row| error(&model, row))) + 1.0);
    assert!(mean(test.iter().map(swapped_error)) < 13.0);
}

#[test]
fn predict_answers_for_a_position_and_each_move() {
    let workspace = Workspace::with_copy_of("reports/example/models");
    let model = Model::load(workspace.path("ridge.model")).unwrap();
    let board = Board::from_moves("f5d6c3").unwrap();
    let answer = workspace.json("predict ridge.model --moves f5d6c3");
    assert_eq!(
        (&answer["black_score"], &answer["turn_used"]),
        (&model.predict(&board).black_score.into(), &10.into())
    );
    assert_eq!(answer["moves"].as_object().unwrap().len(), board.moves().len());
    for square in board.moves() {
        assert_eq!(answer["moves"][square.to_string()], model.predict(&board.place(square)).black_score);
    }
    assert_eq!(workspace.json(&format!("predict ridge.model --board '{board}'")), answer);
    let after_f5 = Board::from_moves("f5").unwrap();
    assert_eq!(workspace.json(&format!("predict ridge.model --board '{after_f5}' --moves d6c3")), answer);
    workspace.refuses("predict ridge.model p.txt --moves f5", 2, "cannot be used with");
    assert!(
        workspace
            .run("predict ridge.model --moves f5d6c3")
            .0
            .contains("ridge was not trained on turn 3, so it used turn 10.")
    );

    workspace.write(
        "p.txt",
        format!(
            "\u{feff}# mine\r\nF5 D6 C3\r\n\r\n{board}; D3:+0;\r\nf5d6c5f6e7f4g5e6e3\r\nf5f6d3g5h5h4f7h6\r\n"
        ),
    );
    let answers: Vec<Value> = workspace
        .run("predict ridge.model p.txt --json")
        .0
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    assert_eq!(answers[..2], [answer.clone(), answer]);
    assert_eq!([&answers[2]["black_score"], &answers[2]["black_win"]], [13.0, 1.0]);
    assert_eq!(answers[3]["moves"].as_object().unwrap().keys().collect::<Vec<_>>(), ["c5", "e7"]);
    workspace.write("p.txt", "f5\nf5d3\n");
    workspace.refuses("predict ridge.model p.txt", 1, "p.txt, line 2: move 2: d3 is not a legal move");
    workspace.edit("ridge.model", |bytes| bytes.truncate(500));
    workspace.refuses("predict ridge.model --moves f5", 1, "ridge.model: is cut short");
}

#[test]
fn compare_gives_differences_that_are_paired_on_shared_games() {
    let workspace = Workspace::new();
    workspace.run("--games 300 --models ridge --data small --report a");
    workspace.run("--games 900 --models ridge,tree --data large --report b");
    workspace.run("generate --games 400 --seed 1 --out fresh");
    let line = |folder: &str| {
        let lines = workspace.csv(&format!("{folder}/comparison.csv"));
        lines
            .into_iter()
            .find(|row| row["model"] == "ridge" && row["turn"] == "30" && row["report"] == "b")
            .unwrap()
    };

    workspace.run("compare a b --out plain");
    let [a, b] = ["a", "b"].map(|report| {
        number(metric(&workspace.csv(&format!("{report}/metrics.csv")), "ridge", 30, "test"), "mae")
    });
    assert!((number(&line("plain"), "difference") - (b - a)).abs() < 1e-8);
    assert!(workspace.read("plain/report.md").contains("| data --games | 300 | 900 |"));

    assert_eq!(workspace.json("compare a b --on fresh --out paired")["warnings"], Value::Array(Vec::new()));
    let [a, b] = ["a", "b"]
        .map(|report| Model::load(workspace.path(&format!("{report}/models/ridge.model"))).unwrap());
    let difference = mean(rows_at(&workspace, "fresh", 30).iter().map(|row| error(&b, row) - error(&a, row)));
    let width = |line: Record| number(&line, "difference_high") - number(&line, "difference_low");
    assert!((number(&line("paired"), "difference") - difference).abs() < 1e-8);
    assert!(width(line("paired")) < width(line("plain")) / 2.0);

    let trained = rows_at(&workspace, "large", 10).iter().filter(|row| row["split"] == "train").count();
    let (text, _) = workspace.run("compare a b --on large --out own");
    assert!(
        text.contains(&format!("leaves out {trained} games that"))
            && text.contains(&format!("{} were scored", 900 - trained)),
        "{text}"
    );
    workspace.refuses("compare b a --out plain", 1, "--force");
    workspace.refuses("train small --out plain", 1, "holds another kind of report");
}
