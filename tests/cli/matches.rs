use std::io::Write;
use std::process::Stdio;

use selfplay::game::{Game, Next};
use serde_json::Value;

use crate::workspace::Workspace;

fn share(result: &Value, key: &str) -> f64 {
    result[key].as_f64().unwrap() / result["games"].as_f64().unwrap()
}

#[test]
fn random_play_has_its_known_odds_on_every_board() {
    let workspace = Workspace::new();
    for (rules, wins, draws) in [
        ("othello", 0.4541, 0.0417),
        ("othello6", 0.4360, 0.0567),
        ("othello4", 0.35205, 0.09663),
        ("tictactoe", 737.0 / 1260.0, 160.0 / 1260.0),
    ] {
        let result =
            workspace.json(&format!("match random random --games 40000 --colour black --rules {rules}"));
        assert!(
            (share(&result, "wins") - wins).abs() < 0.01 && (share(&result, "draws") - draws).abs() < 0.006,
            "{rules}: {result}"
        );
    }
}

#[test]
fn paired_openings_cancel_between_equal_players_on_any_threads() {
    let workspace = Workspace::new();
    let result = workspace.json("match search:depth=2 search:depth=2 --games 60");
    assert!(
        result["wins"] == result["losses"]
            && result["elo"] == 0.0
            && result["elo_low"].as_f64() < Some(-10.0),
        "{result}"
    );
    let [one, three] = [1, 3]
        .map(|threads| workspace.match_json(&format!("match nleast table --games 301 --threads {threads}")));
    assert!(one == three && one["games"] == 301 && one["distinct_games"].as_u64() > Some(290));
}

#[test]
fn a_clean_sweep_is_a_bound_and_one_game_played_fifty_times_is_one_game() {
    let workspace = Workspace::new();
    let sweep = |games| {
        workspace
            .json(&format!("match perfect search:depth=1 --rules knights5 --colour black --games {games}"))
    };
    let [once, often] = [1, 50].map(sweep);
    assert!(often["score"] == 1.0 && often["elo"].is_null() && often["elo_high"].is_null(), "{often}");
    assert!(often["distinct_games"] == 1 && often["elo_low"] == once["elo_low"], "{often}");
}

fn width(result: &Value) -> f64 {
    result["elo_high"].as_f64().unwrap() - result["elo_low"].as_f64().unwrap()
}

#[test]
fn players_who_never_vary_get_enough_openings_for_their_games() {
    let workspace = Workspace::new();
    let result = workspace.json("match expert:depth=1 expert:depth=2 --games 4000");
    assert!(share(&result, "distinct_games") > 0.98 && result["opening_moves"] == 8, "{result}");
    assert!((-220.0..-170.0).contains(&result["elo"].as_f64().unwrap()) && width(&result) < 30.0, "{result}");

    let small = workspace.json("match search:depth=1 search:depth=2 --games 200 --rules othello6");
    assert!(share(&small, "distinct_games") > 0.9, "{small}");
}

#[test]
fn replays_neither_narrow_the_interval_nor_decide_the_sequential_test() {
    let workspace = Workspace::new();
    workspace.write(
        "three.txt",
        "f5d6c3d3
f5f6e6f4
f5f4e3f6
",
    );
    let play = |rest: &str| workspace.json(&format!("match {rest} --openings three.txt"));
    let once = play("search:depth=3 search:depth=2 --games 6");
    let tested = play("search:depth=3 search:depth=2 --games 600 --sprt 0,20");
    assert!(tested["distinct_games"] == 6 && tested["sprt"]["accepted"].is_null(), "{tested}");
    assert!((width(&tested) - width(&once)).abs() < 1e-6, "{tested} {once}");

    // These differ in their choices among equal endings, and in little else.
    let solving = play("model:depth=2:exact=8 model:exact=8 --games 600 --sprt 0,20");
    assert!(
        solving["distinct_games"].as_u64() > Some(6) && solving["sprt"]["accepted"].is_null(),
        "{solving}"
    );
}

/// The interval is the textbook one for so many independent games.
#[test]
fn chance_repeats_are_fair_draws() {
    let workspace = Workspace::new();
    for players in ["random random", "search:depth=1:epsilon=0.1 search:depth=1", "nhand nhand"] {
        let result =
            workspace.json(&format!("match {players} --rules tictactoe --colour black --games 4000"));
        assert!(result["distinct_games"].as_u64() < Some(4000), "{result}");
        let score = result["score"].as_f64().unwrap();
        let variance = share(&result, "wins") + share(&result, "draws") / 4.0 - score * score;
        let low = score - 1.959_964 * (variance / 4000.0).sqrt();
        let elo_low = 400.0 * (low / (1.0 - low)).log10();
        assert!((result["elo_low"].as_f64().unwrap() - elo_low).abs() < 0.01, "{result}");
    }
}

#[test]
fn each_pair_of_a_round_robin_has_its_own_games_and_keeps_them_when_a_player_joins() {
    let workspace = Workspace::new();
    let play =
        |players: usize| workspace.match_json(&format!("match {} --games 2000", "random ".repeat(players)));
    let [two, three, four] = [2, 3, 4].map(play);
    let [three, four] = [&three, &four].map(|result| result["pairs"].as_array().unwrap());
    assert!(three[0] == two && three[0] != three[1] && three[1] != three[2]);
    assert!(three.iter().all(|pair| four.contains(pair)));
}

#[test]
fn the_sequential_test_stops_early_on_the_right_side() {
    let workspace = Workspace::new();
    for (players, accepted) in [("table random", "elo1"), ("random table", "elo0")] {
        let [result, again] = [1, 4].map(|threads| {
            workspace.match_json(&format!("match {players} --games 100000 --sprt -5,20 --threads {threads}"))
        });
        assert!(
            result["sprt"]["accepted"] == accepted && result["games"].as_u64() < Some(300) && result == again,
            "{result}"
        );
    }
}

#[test]
fn a_round_robin_rates_and_draws_its_players() {
    let workspace = Workspace::new();
    let result = workspace.json("match random search:depth=3 nhand --games 300");
    let ranked: Vec<_> =
        result["ratings"].as_array().unwrap().iter().map(|rating| &rating["player"]).collect();
    assert_eq!(ranked, ["search:depth=3", "nhand", "random"]);
    assert_eq!(result["pairs"].as_array().unwrap().len(), 3);
    assert!(workspace.read(result["chart"].as_str().unwrap()).contains(">search:depth=3<"));
}

#[test]
fn players_who_cannot_play_are_refused() {
    let workspace = Workspace::new();
    for (arguments, expected) in [
        ("match random --games 2", "from 2 to"),
        ("match perfect random --games 2", "perfect cannot play"),
        ("match human random --games 2", "only in selfplay play"),
        ("match search:depth=20 random --games 2", "would never finish"),
        ("match study random --games 2", "file of study must be a path"),
        ("match random nhand --games 2 --sprt 5,0", "the first below the second"),
        ("match random nhand --games 2 --rules knights9", "did you mean 'knights"),
        ("generate --games 2 --players perfect --out d", "perfect cannot play"),
    ] {
        workspace.refuses(arguments, 2, expected);
    }
}

fn play(arguments: &str, typed: &str) -> String {
    let workspace = Workspace::new();
    let mut child = workspace
        .command(&format!("play {arguments}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_person_can_mistype_undo_and_ask_for_hints() {
    let typed = format!("undo\nB2\r\nb2\nz9\n{}\na1\nundo\nb1\na1\na2\nhint\nc3\n", "x".repeat(5000));
    let shown = play("--rules tictactoe --black human --white human", &typed);
    for expected in [
        "1 * * *",
        "no move of yours",
        "b2 is not a legal move",
        "'z9' is not a square",
        "with perfect play it scores +1",
        "Black (O), human, wins.",
    ] {
        assert!(shown.contains(expected), "{expected}: {shown}");
    }
    assert!(shown.ends_with("Transcript: b2b1a1a2c3\n"), "{shown}");
}

#[test]
fn undo_takes_back_the_computers_reply_and_a_pass_is_announced() {
    assert!(play("", "f5\nundo\nd3\nundo\n").ends_with("The game is unfinished.\nTranscript: \n"));
    let shown = play("--black human --white human --moves f5f6d3g5h5h4f7", "h6\nc5\n");
    assert!(shown.contains("Black (X) has no move, and passes.") && shown.ends_with("f7h6c5\n"), "{shown}");
    let result: Value = play("--rules othello4 --black perfect --white perfect --json", "").parse().unwrap();
    assert_eq!(result["winner"], "white");
}

#[test]
fn a_dry_run_finds_a_matchs_mistakes_without_reading_its_files() {
    let workspace = Workspace::new();
    let write = |keys: &str| workspace.write("p.toml", format!("[match]\ngames = 2\n{keys}\n"));
    for (keys, expected) in [
        ("players = 'random'", "from 2 to 32 players"),
        ("players = 'model:file=later.model,random'\nrules = 'othello4'", "plays only othello"),
        ("players = 'table,random'\nout = 'chart.pdf'", ".svg or .png"),
    ] {
        write(keys);
        let output = workspace.command("run p.toml --dry-run").output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(expected), "{stderr}");
    }
    write("players = 'study:file=later.study,model:file=later.model'");
    workspace.run("run p.toml --dry-run");
}

#[test]
fn saved_games_are_those_of_the_result_in_every_format() {
    let workspace = Workspace::new();
    for name in ["games.txt", "games.pgn", "games.ggf"] {
        let result = workspace.json(&format!("match table nleast --games 50 --colour black --save {name}"));
        workspace.run(&format!("import {name} --out {name}.data"));
        workspace.run(&format!("export {name}.data --out {name}.again.txt"));
        let games = workspace.read(&format!("{name}.again.txt"));
        let ends = games.lines().map(|moves| selfplay::othello::Board::from_moves(moves).unwrap());
        let wins = ends.filter(|end| matches!(end.next(), Next::Over { black_score: 1.. })).count();
        assert!(games.lines().count() == 50 && result["wins"] == wins, "{name}: {result}");
    }
    workspace.refuses("match table random --games 50 --save games.pgn", 1, "--force");
    workspace.refuses("match table random --games 2 --save games.csv", 2, ".pgn");
}

#[test]
fn cpu_seconds_are_in_the_order_of_the_players() {
    let result = Workspace::new().json("match random expert:depth=6:exact=10 --games 4");
    let [random, expert] = [0, 1].map(|player| result["cpu_seconds"][player].as_f64().unwrap());
    assert!(random < expert, "{result}");
}
