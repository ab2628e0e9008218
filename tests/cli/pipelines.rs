//! `run`, and the pipelines that are shipped.

use serde_json::Value;

use crate::workspace::{Workspace, corner_table};

const SWEEP: &str = r#"
seed = 5

[variables]
games = [60, 90]

[generate]
games = "{games}"
players = ["random", "table:file=corners.csv"]
out = "data/{games}"

[train]
data = "data/{games}"
models = ["mean", "ridge"]
test_fraction = 0.25
png = false
out = "reports/{games}"

[compare]
reports = "reports/{games}"
out = "reports/both"

[import]
files = "games.txt"
skip-bad = true
out = "real"

[match]
players = ["nleast", "random"]
games = 10
seed = 6
"#;

fn statuses(result: &Value) -> String {
    result["stages"].as_array().unwrap().iter().map(|stage| &stage["status"].as_str().unwrap()[..1]).collect()
}

#[test]
fn a_dry_run_prints_the_commands_and_needs_no_input() {
    let workspace = Workspace::new();
    workspace.write("lab/sweep.toml", SWEEP);
    let expected = "\
selfplay generate --games 60 --players random,table:file=lab/corners.csv --out data/60 --seed 5
selfplay generate --games 90 --players random,table:file=lab/corners.csv --out data/90 --seed 5
selfplay train data/60 --models mean,ridge --test-fraction 0.25 --out reports/60 --seed 5
selfplay train data/90 --models mean,ridge --test-fraction 0.25 --out reports/90 --seed 5
selfplay compare reports/60 reports/90 --out reports/both --seed 5
selfplay import lab/games.txt --skip-bad --out real --seed 5
selfplay match nleast random --games 10 --seed 6
";
    assert_eq!(workspace.run("run lab/sweep.toml --dry-run").0, expected);
    assert_eq!(workspace.files("").len(), 1);
    workspace.refuses("run lab/sweep.toml", 1, "line 9: lab/corners.csv does not exist");
}

#[test]
fn a_stage_is_skipped_until_what_it_reads_or_wrote_changes() {
    let workspace = Workspace::new();
    workspace.write("lab/sweep.toml", SWEEP);
    workspace.write("lab/corners.csv", corner_table(5));
    workspace.write("lab/games.txt", "f5d6c5f6e7f4g5e6e3");
    let first = workspace.json("run lab/sweep.toml");
    assert_eq!(statuses(&first), "rrrrrrr");
    let mut played = first["stages"][6]["result"].clone();
    played.as_object_mut().unwrap().remove("cpu_seconds").unwrap();
    assert_eq!(played, workspace.match_json("match nleast random --games 10 --seed 6"));

    let again = workspace.json("run lab/sweep.toml --threads 1");
    assert_eq!(
        (statuses(&again), &again["stages"][6]["result"]),
        ("sssssss".into(), &first["stages"][6]["result"])
    );
    std::fs::remove_file(workspace.path("reports/90/metrics.csv")).unwrap();
    assert_eq!(statuses(&workspace.json("run lab/sweep.toml --dry-run")), "sssppss");
    assert_eq!(statuses(&workspace.json("run lab/sweep.toml")), "sssrrss");
    workspace.write("lab/corners.csv", corner_table(-5));
    workspace.refuses("run lab/sweep.toml", 1, "holds another run");
    assert_eq!(statuses(&workspace.json("run lab/sweep.toml --force")), "rrrrrss");
}

#[test]
fn a_mistake_is_named_with_its_line_before_any_work() {
    for (right, wrong, expected) in [
        (
            "test_fraction",
            "test_fracton",
            "line 15: unknown key of train 'test_fracton'; did you mean 'test-fraction'?",
        ),
        ("[compare]", "[compair]", "line 19: unknown key 'compair'; did you mean 'compare'?"),
        ("games = 10", "games = 0", "line 30: games must be from 1"),
        ("games = 10", "games = [1, 2]", "line 30: games takes one value"),
        ("games = 10", "", "line 28: games is required"),
        ("games = 10", "games = ten", "line 30: is not TOML"),
        ("\"nleast\"", "\"nlest\"", "line 29: unknown player 'nlest'"),
        ("\"ridge\"", "\"rigde\"", "line 14: models: unknown model 'rigde'"),
        ("png = false", "png = 1", "line 16: png must be true or false"),
        (
            "s = \"reports/{games}",
            "s = \"reports/{game}",
            "line 20: unknown variable 'game'; did you mean 'games'?",
        ),
        ("out = \"data/{games}", "out = \"data", "line 7: data is written twice"),
        ("seed = 5", "version = 2", "a newer selfplay wrote it"),
        ("seed = 5", "simd = 'avx9'", "line 2: simd: unknown SIMD level 'avx9'"),
        ("[generate]", "[generate]\npart-games = 0", "line 8: part-games must be from 1"),
        ("[generate]", "[generate]\nblack = 'nmost'", "cannot be used with"),
        ("[\"nleast\", \"random\"]", "'nleast'", "line 28: a match has from 2"),
        ("[\"nleast\", \"random\"]", "'nleast,human'", "human can play only"),
        ("[match]", "[export]\ndata = 'real'\nout = 'x.xlsx'\n[match]", "must end in .csv"),
        ("[match]", "[export]\ndata = 'real'\nout = 'x.txt'\nwith = 'split'\n[match]", "does not apply"),
        ("[match]", "[improve]\nout = 'm'\ndepth = 16\ngames = 5000000\n[match]", "CPU years"),
    ] {
        let workspace = Workspace::new();
        workspace.write("sweep.toml", SWEEP.replace(right, wrong));
        workspace.refuses("run sweep.toml", 1, expected);
        workspace.refuses("run sweep.toml --dry-run", 1, expected);
    }
}

#[test]
fn a_stage_runs_again_when_its_default_chart_is_gone() {
    let workspace = Workspace::new();
    workspace.write("three.toml", "[match]\nplayers = ['random', 'nhand', 'table']\ngames = 10");
    let first = workspace.json("run three.toml");
    let chart = workspace.path(first["stages"][0]["result"]["chart"].as_str().unwrap());
    assert_eq!(statuses(&workspace.json("run three.toml")), "s");
    std::fs::remove_file(&chart).unwrap();
    assert_eq!(statuses(&workspace.json("run three.toml")), "r");
    assert!(chart.exists());
}

#[test]
fn a_closed_pipe_ends_only_the_printing() {
    let workspace = Workspace::new();
    let status_with_no_reader = |arguments: &str| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = workspace.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().code()
    };
    let stages =
        "[generate]\ngames = 5\nout = 'd'\n[verify]\ndata = 'd'\n[export]\ndata = 'd'\nout = 'd.txt'";
    workspace.write("stages.toml", stages);
    assert_eq!(status_with_no_reader("run stages.toml"), Some(0));
    assert_eq!(workspace.read("d.txt").lines().count(), 5);

    workspace.edit("d/games/part-00000.parquet", |bytes| bytes[20] ^= 1);
    assert_eq!(status_with_no_reader("verify d --json"), Some(1));
}

#[test]
fn every_shipped_pipeline_runs_at_a_small_size() {
    let workspace = Workspace::with_copy_of("pipelines");
    let runs = [
        ("built-in-model", "first_games=20 later_games=20 match_games=2", "models/built-in.model"),
        ("classic", "games=250", "reports/classic-250/index.html"),
        ("default", "games=200", "reports/default-200/index.html"),
        (
            "expert",
            "first_games=20 middle_games=20 late_games=20 last_games=20 match_games=2 last_match_games=2",
            "models/expert.model",
        ),
        ("learning-curve", "games=[100,300] test_games=100", "reports/learning-curve/comparison.csv"),
        ("weak-against-strong", "games=60 match_games=10", "reports/weak-against-strong/comparison.csv"),
    ];
    assert_eq!(workspace.files("").keys().filter(|name| name.ends_with(".toml")).count(), runs.len() + 1);
    for (name, sizes, output) in runs {
        workspace.run(&format!("run {name}.toml --set {}", sizes.replace(' ', " --set ")));
        assert!(workspace.path(output).exists());
    }
    let sizes =
        ["quickest", "quick", "middle", "slow", "slower", "slowest"].map(|name| format!("--set {name}=2"));
    assert_eq!(statuses(&workspace.json(&format!("run ladder.toml {}", sizes.join(" ")))), "r".repeat(11));
}
