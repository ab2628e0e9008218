use std::collections::HashSet;

use serde_json::{Map, Value};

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
    assert_eq!(metrics.len(), 6 * (13 * 3 + 1));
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

const QUICK: &str = "--games 40 --every 30 --data d";

/// One command for each kind of report, all into the folder `r`.
const EVERY_KIND: [&str; 4] = [
    "train d --models ridge --out r",
    "compare a --out r a",
    "stats report d.errors --sums d.sums --out r",
    "improve --games 20 --depth 1 --exact 4 --match-games 2 --rounds 1 --out m.model --report r",
];

/// A workspace with the inputs of [`EVERY_KIND`], in which one of them has been run.
fn with_report_of(command: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.run(&format!("{QUICK} --models ridge --report a"));
    workspace.run("stats gather d --models ridge --out d.sums");
    workspace.run("stats measure d --sums d.sums --out d.errors");
    workspace.run(command);
    workspace
}

/// Makes a report's index one of version 1, which has no checksums.
fn drop_checksums(workspace: &Workspace, report: &str) {
    let file = format!("{report}/report.json");
    let mut index: Map<String, Value> = serde_json::from_str(&workspace.read(&file)).unwrap();
    assert!(index.remove("checksum").is_some() && index.remove("checksums").is_some());
    index["version"] = 1.into();
    workspace.write(&file, Value::Object(index).to_string());
}

#[test]
fn notes_added_to_any_kind_of_report_are_replaced_only_by_force() {
    for command in EVERY_KIND {
        let workspace = with_report_of(command);
        let written = workspace.files("r");
        workspace.edit("r/report.md", |text| text.extend(b"\nMy notes.\n"));
        workspace.refuses(command, 1, "r/report.md: was changed");
        drop_checksums(&workspace, "r");
        workspace.refuses(command, 1, "has no checksum to show whether it was changed");
        workspace.run(&format!("{command} --force"));
        assert!(workspace.files("r") == written, "{command}");
    }
}

#[test]
fn a_cut_index_never_costs_a_user_a_file() {
    let workspace = Workspace::new();
    workspace.run(&format!("{QUICK} --models ridge --report r"));
    workspace.edit("r/report.json", |index| index.truncate(9));
    workspace.write("r/curve.csv", "my,own,curve\n1,2,3\n");
    let command = "train d --models ridge --curve --out r";
    workspace.refuses(command, 1, "cannot be opened");
    workspace.refuses(&format!("{command} --force"), 1, "r/curve.csv: is in the way");

    std::fs::remove_file(workspace.path("r/curve.csv")).unwrap();
    workspace.run(&format!("{command} --force"));
    assert_eq!(workspace.csv("r/curve.csv")[0]["model"], "ridge");
}

#[test]
fn a_changed_figure_in_an_index_is_not_believed() {
    let workspace = Workspace::new();
    workspace.run(&format!("{QUICK} --models ridge --report r"));
    let mut index: Value = serde_json::from_str(&workspace.read("r/report.json")).unwrap();
    *index.pointer_mut("/content/results/turns/0/outcomes/0/test/mae/value").unwrap() = 0.5.into();
    workspace.write("r/report.json", index.to_string());
    workspace.refuses("compare r r --out c", 1, "r/report.json: is damaged or was edited");
}

#[test]
fn a_default_run_takes_a_new_folder_where_its_own_holds_other_defaults() {
    let workspace = Workspace::new();
    let data = workspace.json("--games 30 --models mean")["data"][0].as_str().unwrap().to_owned();
    let taken = data.replacen("data", "reports", 1);
    workspace.run(&format!("--games 30 --models mean,ridge --report '{taken}'"));
    let earlier = workspace.files(&taken);

    let report = workspace.json("--games 30")["report"].as_str().unwrap().to_owned();
    assert!(report.starts_with(&format!("{taken}-")) && workspace.files(&taken) == earlier, "{report}");
    assert!(workspace.path(&format!("{report}/models/network.model")).exists());
}

#[test]
fn a_csv_file_holds_the_rows_of_its_commands_json() {
    for (command, key, file) in [
        (EVERY_KIND[0], "metrics", "metrics.csv"),
        (EVERY_KIND[1], "comparison", "comparison.csv"),
        (EVERY_KIND[3], "rounds", "rounds.csv"),
    ] {
        let workspace = with_report_of(command);
        let printed = workspace.json(command);
        let mut printed = printed[key].as_array().unwrap().clone();
        let mut written = workspace.csv(&format!("r/{file}"));
        printed.sort_by_key(|row| row["model"].as_str().map(str::to_owned));
        written.sort_by_key(|record| record.get("model").cloned());
        assert!(!written.is_empty() && written.len() == printed.len());
        for (record, row) in written.iter().zip(printed) {
            assert_eq!(record.len(), row.as_object().unwrap().len());
            for (column, cell) in record {
                match &row[column] {
                    Value::Null => assert_eq!(cell, ""),
                    Value::String(text) => assert_eq!(cell, text),
                    Value::Bool(flag) => assert_eq!(*cell, flag.to_string()),
                    value => assert!(
                        cell.parse::<f64>()
                            .is_ok_and(|number| (number - value.as_f64().unwrap()).abs() < 1e-9),
                        "{command}: {column}: {cell}, {value}"
                    ),
                }
            }
        }
    }
}

#[test]
fn a_comparison_needs_two_reports() {
    Workspace::new().refuses("compare a --out c", 2, "at least 2 reports");
}

#[test]
fn training_that_would_solve_for_years_is_refused() {
    let workspace = Workspace::new();
    // The stored samples are full boards, but those of other turns would have to be solved.
    workspace.run("generate --games 20000 --players random --every 60 --exact-empties 30 --out d");
    let command = "train d --target exact_score --models mean";
    workspace.run(&format!("{command} --out quick"));
    workspace.refuses(&format!("{command} --every 1 --out slow"), 2, "CPU years");
}

#[cfg(unix)]
#[test]
fn unprintable_characters_in_a_name_reach_no_page_or_chart() {
    const NAME: &str = "a\u{1b}\u{7}\u{ffff}z";
    let workspace = Workspace::new();
    workspace.write(&format!("{NAME}.csv"), corner_table(1));
    workspace.run(&format!("{QUICK} --players table:file={NAME}.csv --models mean --report {NAME}"));
    workspace.run(&format!("compare {NAME} {NAME} --on d --out c"));
    workspace
        .run(&format!("{} --report i --out {NAME}.model", EVERY_KIND[3].split(" --out").next().unwrap()));
    for (file, bytes) in workspace.files("") {
        if [".svg", ".html", ".md"].iter().any(|extension| file.ends_with(extension)) {
            let text = String::from_utf8(bytes).unwrap();
            assert!(!text.contains(['\u{1b}', '\u{7}', '\u{ffff}']), "{file}");
        }
    }
    assert!(workspace.read("c/index.html").contains(r"a\u{1b}\u{7}\u{ffff}z"));
}

#[test]
fn paired_differences_part_close_models_and_call_equal_ones_level() {
    let workspace = Workspace::new();
    workspace.run("--games 3000 --turns 50 --models ridge,ridge:alpha=1.01:name=twin,ridge:alpha=1000:name=stiff --report r");
    let differences = workspace.csv("r/differences.csv");
    let verdict =
        |model: &str| differences.iter().find(|row| row["model"] == model).map(|row| row["verdict"].as_str());
    assert_eq!(verdict("stiff"), Some("worse"));
    assert_eq!(verdict("ridge").or(verdict("twin")), Some("unclear"));
    let metrics = workspace.csv("r/metrics.csv");
    let [ridge, stiff] = ["ridge", "stiff"].map(|model| metric(&metrics, model, 50, "test"));
    assert!(number(stiff, "mae_low") < number(ridge, "mae_high"), "their own intervals overlap");
    let page = workspace.read("r/report.md");
    assert!(page.contains("ridge and twin are level") && !page.contains("the best model is ridge"), "{page}");
    assert_eq!(workspace.files("r/charts").keys().filter(|name| name.starts_with("miss")).count(), 10);
}

#[test]
fn a_report_of_win_alone_or_of_full_boards_reads_true() {
    let workspace = Workspace::new();
    for (options, expected) in [
        ("--models win", "win tells whether Black wins in"),
        ("--models ridge,tree --turns 60", "so no model is called best. It is read exactly by"),
    ] {
        workspace.run(&format!("--games 2000 {options} --report r --force"));
        let page = workspace.read("r/report.md");
        assert!(page.contains(expected) && !page.contains("No model clearly beats"), "{page}");
        assert!(
            page.contains("| mean |")
                && workspace.csv("r/metrics.csv").iter().any(|row| row["model"] == "mean")
        );
    }
}
