use std::collections::HashSet;

use crate::workspace::{Record, Workspace, board_of, corner_table, metric, number};

fn assert_all_finite(workspace: &Workspace, report: &str) {
    for (name, bytes) in workspace
        .files(report)
        .iter()
        .filter(|(name, _)| [".svg", ".csv", ".md"].iter().any(|end| name.ends_with(end)))
    {
        let text = String::from_utf8_lossy(bytes);
        assert!(
            !text.split(|c: char| !c.is_alphabetic()).any(|word| word == "NaN" || word == "inf"),
            "{name}"
        );
    }
}

#[test]
fn the_main_job_writes_a_whole_report_that_its_command_reproduces() {
    let workspace = Workspace::new();
    let (stdout, _) = workspace.run("--games 250 --threads 3");
    let report =
        stdout.lines().last().unwrap().strip_prefix("Report: ").unwrap().strip_suffix("/index.html").unwrap();
    assert!(report.starts_with("reports/250-games-") && stdout.contains("\npatterns "), "{stdout}");
    let files = workspace.files(report);
    for file in [
        "report.md",
        "models/win.model",
        "charts/mae.svg",
        "charts/score.svg",
        "charts/mae-turn-10.svg",
        "charts/score-turn-60.svg",
        "charts/mae-model-knn.svg",
        "charts/score-model-win.svg",
        "charts/weights-turn-30.svg",
        "charts/predicted-turn-50.svg",
        "charts/calibration.svg",
    ] {
        assert!(files.contains_key(file), "{file}");
    }
    assert_all_finite(&workspace, report);

    let metrics = workspace.csv(&format!("{report}/metrics.csv"));
    assert_eq!(metrics.len(), 6 * (10 * 3 + 1));
    let page = workspace.read(&format!("{report}/index.html"));
    for model in ["linear", "ridge", "logistic", "tree", "knn", "svm"] {
        assert!(
            number(metric(&metrics, model, 20, "test"), "mae")
                > number(metric(&metrics, "mean", 20, "test"), "mae")
        );
        assert!(
            page.split("These models lose to mean: ")
                .nth(1)
                .unwrap()
                .split('<')
                .next()
                .unwrap()
                .contains(model)
        );
    }
    assert!(!page.contains("http"));

    let command = page.split("<code>selfplay ").nth(1).unwrap().split('<').next().unwrap();
    let (_, stderr) = workspace.run(&format!("{command} --threads 1 --simd portable"));
    assert!(stderr.contains("Keeping the 250 games") && workspace.files(report) == files);
}

#[test]
fn different_runs_get_different_folders_and_share_their_games() {
    let workspace = Workspace::new();
    let runs = ["--games 30", "--games 20", "--games 30 --seed 1", "--games 30 --alpha 5"];
    let results = runs.map(|run| workspace.json(&format!("{run} --models ridge")));
    let distinct = |key| results.iter().map(|result| result[key].to_string()).collect::<HashSet<_>>().len();
    assert_eq!((distinct("data"), distinct("report")), (3, 4));
}

#[test]
fn tiny_runs_give_finite_results_or_stated_skips() {
    let workspace = Workspace::new();
    for (index, run) in [
        "--games 1",
        "--games 1 --test-fraction 0.999",
        "--games 3 --every 60",
        "--games 6 --split position --alpha auto --curve",
    ]
    .iter()
    .enumerate()
    {
        workspace.run(&format!("{run} --report r{index}"));
        assert_all_finite(&workspace, &format!("r{index}"));
        for row in
            workspace.csv(&format!("r{index}/metrics.csv")).iter().filter(|row| row["split"] != "unseen")
        {
            let result = if row["model"] == "win" { "log_loss" } else { "mae" };
            assert!(
                !row[result].is_empty() || (row["rows"] == "0" && !row["note"].is_empty()),
                "{run}: {row:?}"
            );
        }
    }
}

/// The least of a board's eight images, worked out from coordinates.
fn canonical(row: &Record) -> Vec<u8> {
    let text = board_of(row).to_string().into_bytes();
    let image = |flips: usize| {
        let flipped = |line: usize, bit: usize| if flips & bit == 0 { line } else { 7 - line };
        let cell = |(row, column)| text[if flips & 4 == 0 { 8 * row + column } else { 8 * column + row }];
        (0..64).map(|square| cell((flipped(square / 8, 1), flipped(square % 8, 2)))).collect()
    };
    (0..8).map(image).min().unwrap()
}

#[test]
fn the_metrics_follow_from_the_exported_split() {
    let workspace = Workspace::new();
    workspace
        .run("--games 1500 --part-games 400 --seed 3 --test-fraction 0.4 --models mean --data d --report r");
    workspace.run("export d --out t.csv --with split,to_move --test-fraction 0.4");
    let (rows, metrics) = (workspace.csv("t.csv"), workspace.csv("r/metrics.csv"));
    for turn in [10, 30, 60] {
        let (test, train): (Vec<_>, Vec<_>) =
            rows.iter().filter(|row| row["turn"] == turn.to_string()).partition(|row| row["split"] == "test");
        assert!((0.35..0.45).contains(&(test.len() as f64 / (test.len() + train.len()) as f64)));
        let mean = train.iter().map(|row| number(row, "last_score")).sum::<f64>() / train.len() as f64;
        let seen: HashSet<_> = train.iter().map(|row| canonical(row)).collect();
        let unseen: Vec<_> = test.iter().copied().filter(|row| !seen.contains(&canonical(row))).collect();
        assert!(unseen.len() < test.len());
        for (split, rows) in [("train", train), ("test", test), ("unseen", unseen)] {
            let (found, count) = (metric(&metrics, "mean", turn, split), rows.len() as f64);
            let errors = || rows.iter().map(|row| (number(row, "last_score") - mean).abs());
            let mae = errors().sum::<f64>() / count;
            let margin = 1.96
                * (errors().map(|error| (error - mae).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt();
            assert!(number(found, "rows") == count && (number(found, "mae") - mae).abs() < 1e-8, "{found:?}");
            assert!((number(found, "mae_high") - mae - margin).abs() < 0.01 * margin, "{found:?}");
        }
    }
}

#[test]
fn a_split_by_position_repeats_nothing_and_leaks_nothing_between_turns() {
    let workspace = Workspace::new();
    workspace.run("generate --games 1200 --out d");
    workspace.run("train d --out sparse --models patterns --split position");
    workspace.run("train d --out dense --models patterns --split position --every 2");
    let [sparse, dense] = ["sparse", "dense"].map(|report| workspace.csv(&format!("{report}/metrics.csv")));
    for turn in [10, 40] {
        assert_eq!(
            metric(&sparse, "patterns", turn, "test")["rows"],
            metric(&sparse, "patterns", turn, "unseen")["rows"]
        );
        assert_eq!(metric(&sparse, "patterns", turn, "test"), metric(&dense, "patterns", turn, "test"));
    }
}

#[test]
fn the_noise_floor_matches_independent_rollouts() {
    let workspace = Workspace::new();
    workspace.run("--games 12000 --models floor --report r");
    let metrics = workspace.csv("r/metrics.csv");
    for (turn, reference) in [(10, 16.9), (20, 15.0), (30, 12.5), (40, 9.8), (50, 6.3), (60, 0.0)] {
        let floor = metric(&metrics, "floor", turn, "test");
        assert!(
            (number(floor, "mae") - reference).abs()
                <= 2.0 * (number(floor, "mae_high") - number(floor, "mae")),
            "{floor:?}"
        );
    }
    let (_, stderr) =
        workspace.run("--games 2 --black table:depth=5 --white random --models floor --report slow");
    assert!(
        stderr.contains("there is no noise floor")
            && workspace.read("slow/report.md").contains("no noise floor")
    );
}

#[test]
fn another_report_is_replaced_only_by_force_and_other_files_stay() {
    let workspace = Workspace::new();
    workspace.run("--games 400 --every 30 --models ridge,tree --data d --report r --png --curve");
    assert!(workspace.files("r")["charts/mae.png"].starts_with(b"\x89PNG"));
    let curve: Vec<_> = workspace
        .csv("r/curve.csv")
        .into_iter()
        .filter(|row| row["model"] == "ridge" && row["turn"] == "30")
        .collect();
    assert!(curve[0]["games"] == "100" && number(&curve[0], "mae") > number(&curve[1], "mae"));

    workspace.write("r/charts/mine.svg", "mine");
    workspace.refuses("train d --out r --models ridge", 1, "train --models ridge,tree, not ridge");
    workspace.run("train d --out r --models ridge --force");
    let files = workspace.files("r");
    assert!(
        files.contains_key("charts/mine.svg")
            && files.keys().all(|name| !name.contains("tree") && !name.contains("png"))
    );
    workspace.run("--games 500 --every 30 --models ridge --data d --report r");
    workspace.write("site/index.html", "mine");
    workspace.refuses("train d --out site --force", 1, "site/index.html: is in the way");
}

#[cfg(unix)]
#[test]
fn a_users_text_stays_text() {
    let workspace = Workspace::new();
    workspace.write("<b>$(x)|.csv", corner_table(1));
    workspace.run("generate --games 30 --players 'table:file=<b>$(x)|.csv' --out 'my data'");
    workspace.run("train 'my data' --models mean --out '=<i>'");
    workspace.run("compare '=<i>' '=<i>' --out c");
    for page in ["=<i>/index.html", "c/index.html"].map(|page| workspace.read(page)) {
        assert!(page.contains("&lt;i&gt;") && !page.contains("<b>") && !page.contains("<i>"));
    }
    assert_eq!(workspace.csv("c/comparison.csv")[0]["report"], "'=<i>");
    let before = workspace.files("");
    for command in
        workspace.read("=<i>/report.md").lines().filter_map(|line| line.strip_prefix("    selfplay "))
    {
        workspace.run(command);
    }
    assert!(workspace.files("") == before);
}
