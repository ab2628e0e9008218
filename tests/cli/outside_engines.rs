//! The `gtp` and `nboard` players, against our own engine, mocks and GRhino.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::workspace::{BINARY, Workspace, skip, wait_until};

#[test]
fn a_player_behind_a_protocol_plays_the_games_that_it_plays_directly() {
    let workspace = Workspace::new();
    let [gtp, nboard] = ["gtp", "nboard"].map(|protocol| {
        format!("\"{protocol}:cmd='{BINARY}' engine --protocol {protocol} --player search:depth=2\"")
    });
    let results = ["search:depth=2", &gtp, &nboard].map(|player| {
        let name = player.len();
        workspace.run(&format!("generate --games 30 --black {player},random --white {player},table --opening-moves 3 --out {name}"));
        workspace.run(&format!("export {name} --out {name}.txt"));
        let result = workspace.json(&format!("match {player} nleast --games 40"));
        (workspace.read(&format!("{name}.txt")), result["wins"].clone(), result["elo_low"].clone())
    });
    assert_eq!(results[0], results[1]);
    assert_eq!(results[0], results[2]);
}

/// An engine that accepts everything, and runs `genmove` for a move. It leaves a child behind it.
fn mock(genmove: &str) -> Workspace {
    let workspace = Workspace::new();
    let script = format!(
        "sleep 600 >/dev/null 2>&1 &\necho $$ $! >> pids\necho A banner\n\
         while read command rest; do if [ $command = genmove ]; then {genmove}; else printf '= \\r\\n\\r\\n'; fi; done\n"
    );
    workspace.write("mock.sh", script);
    workspace
}

fn assert_all_ended(workspace: &Workspace) {
    let is_running = |pid: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
        !matches!(state.trim_ascii().first(), None | Some(b'Z'))
    };
    assert!(is_running(&std::process::id().to_string()));
    wait_until(|| !workspace.read("pids").split_whitespace().any(is_running));
}

#[test]
fn an_engine_that_fails_loses_the_game_with_the_reason_and_is_not_left_running() {
    for (genmove, expected) in [
        (
            "echo out of memory >&2; exit 3",
            "exited before it answered 'genmove black' (exit status: 3), saying 'out of memory'",
        ),
        ("trap '' TERM; sleep 600", "did not answer 'genmove black' within its timeout of 2 s"),
        ("yes thinking", "did not answer"),
        ("printf '= resign\\n\\n'", "resigned at the start"),
    ] {
        let workspace = mock(genmove);
        let (stdout, stderr) =
            workspace.run("match 'gtp:timeout=2:cmd=sh mock.sh' random --games 2 --opening-moves 0 --json");
        let result: Value = stdout.parse().unwrap();
        assert!(
            result["losses"] == 2 && result["forfeits"] == 2 && stderr.contains(expected),
            "{result} {stderr}"
        );
        assert_all_ended(&workspace);
    }
}

#[test]
fn an_engine_that_is_out_of_step_is_an_error_and_no_result() {
    for (genmove, expected) in [
        ("printf '= A1\\n\\n'", "played 'A1' at the start, which is an illegal move"),
        ("printf '= pass\\n\\n'", "played 'pass' at the start"),
        ("printf '? \\033[2Jno\\n\\n'", "refused 'genmove black': '\\u{1b}[2Jno'"),
    ] {
        let workspace = mock(genmove);
        let arguments = "match 'gtp:cmd=sh mock.sh' random --games 2 --opening-moves 0 --threads 1";
        let output = workspace.command(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(stderr.contains(&format!("is out of step: it {expected}")), "{stderr}");
        assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{output:?}");
        assert_all_ended(&workspace);
    }
}

/// Our own engine, which hears each line as the `cases` of a shell leave it.
fn nboard_engine_behind(cases: &str) -> Workspace {
    let workspace = Workspace::new();
    let filter = format!("while read -r line; do case $line in {cases} *) echo \"$line\";; esac; done");
    workspace.write("engine.sh", format!("{filter} | '{BINARY}' engine --protocol nboard --player expert\n"));
    workspace
}

#[test]
fn an_engine_that_knows_its_settings_only_without_set_plays_the_same_games() {
    let arguments = "match 'nboard:depth=2:cmd=sh engine.sh' table --games 8 --threads 1";
    let without_set =
        nboard_engine_behind("set*) ;; game*|depth*) echo \"set $line\";;").match_json(arguments);
    assert_eq!(without_set["forfeits"], 0);
    assert_eq!(without_set, nboard_engine_behind("").match_json(arguments));
    nboard_engine_behind("*game*) ;;").refuses(arguments, 1, "is out of step");
}

#[test]
fn an_engine_is_restarted_after_a_forfeit_and_plays_on() {
    let workspace = Workspace::new();
    let script = format!(
        "if [ -e crashed ]; then exec '{BINARY}' engine --protocol gtp --player model; fi\n\
         touch crashed; read boardsize; printf '=\\n\\n'\n"
    );
    workspace.write("flaky.sh", script);
    let arguments = "match random 'gtp:cmd=sh flaky.sh' --games 6 --threads 1";
    let result = workspace.json(arguments);
    assert_eq!([&result["games"], &result["wins"], &result["forfeits"]], [6, 1, 1]);
    assert_eq!(result["forfeits_by_player"], json!([0, 1]));

    std::fs::remove_file(workspace.path("crashed")).unwrap();
    assert!(workspace.run(arguments).0.contains("\n1 forfeit by gtp:cmd=sh flaky.sh against random\n"));
}

#[test]
fn an_engine_that_cannot_start_is_an_error_and_so_is_a_forfeit_in_a_dataset() {
    for (arguments, expected) in [
        ("generate --games 5 --players gtp:cmd=./absent --summary-only", "cannot start './absent'"),
        (r"match 'gtp:cmd=C:\Edax\edax.exe -gtp' random --games 2", r"cannot start 'C:\Edax\edax.exe'"),
        ("match 'gtp:cmd=sh absent.sh' random --games 2", "exited before it answered 'boardsize 8'"),
    ] {
        Workspace::new().refuses(arguments, 1, expected);
    }
    let workspace = mock("printf '= resign\\n\\n'");
    let output = workspace
        .command("generate --games 2 --players 'gtp:cmd=sh mock.sh' --summary-only")
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("resigned"));
    assert_all_ended(&workspace);
}

#[test]
fn a_signal_ends_the_engine_too() {
    for signal in ["-INT", "-TERM"] {
        let workspace = mock("touch thinking; sleep 600");
        let mut child = workspace
            .command("match 'gtp:cmd=sh mock.sh' random --games 2")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| workspace.path("thinking").exists());
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert!(!child.wait().unwrap().success());
        assert_all_ended(&workspace);
    }
}

#[test]
fn the_model_player_beats_grhino_at_the_same_depth() {
    const GRHINO: &str = "/usr/games/gtp-rhino";
    if !Path::new(GRHINO).exists() {
        return skip("Debian's grhino is not installed");
    }
    let result = Workspace::new().json(&format!(
        "match model:depth=4:exact=8 'gtp:cmd={GRHINO} -b 0 -l 2' --games 60 --opening-moves 6"
    ));
    assert!(result["score"].as_f64() > Some(0.5) && result["distinct_games"].as_u64() > Some(50), "{result}");
}

#[test]
fn an_nboard_engine_is_given_its_depth_and_is_rated_with_its_forfeits() {
    let workspace = Workspace::new();
    let script = "while read line; do echo \"$line\" >> heard\n\
                  case $line in ping*) echo pong 1;; go) echo status thinking; echo '=== resign/1.5/0.1';; esac; done\n";
    workspace.write("mock.sh", script);
    let rated = workspace.json("rate 'nboard:depth=7:cmd=sh mock.sh' --games 4 --threads 1");
    assert!(
        rated["forfeits"] == 4 && workspace.read("heard").starts_with("nboard 2\nset depth 7\n"),
        "{rated}"
    );
}
