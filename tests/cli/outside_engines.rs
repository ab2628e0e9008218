//! The `gtp` player, against our own engine, mocks and GRhino.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::workspace::{BINARY, Workspace, wait_until};

#[test]
fn a_player_behind_gtp_plays_the_games_that_it_plays_directly() {
    let workspace = Workspace::new();
    let served = format!("\"gtp:cmd='{BINARY}' engine --protocol gtp --player search:depth=2\"");
    let results = ["search:depth=2", &served].map(|player| {
        let name = player.len();
        workspace.run(&format!("generate --games 30 --black {player},random --white {player},table --opening-moves 3 --out {name}"));
        workspace.run(&format!("export {name} --out {name}.txt"));
        let result = workspace.json(&format!("match {player} nleast --games 40"));
        (workspace.read(&format!("{name}.txt")), result["wins"].clone(), result["elo_low"].clone())
    });
    assert_eq!(results[0], results[1]);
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
fn an_engine_that_fails_ends_the_match_with_the_reason_and_is_not_left_running() {
    for (genmove, expected) in [
        (
            "echo out of memory >&2; exit 3",
            "exited before it answered 'genmove black' (exit status: 3), saying 'out of memory'",
        ),
        ("trap '' TERM; sleep 600", "did not answer 'genmove black' within its timeout of 2 s"),
        ("yes thinking", "did not answer"),
        ("printf '= A1\\n\\n'", "played 'A1' at the start, which is an illegal move"),
        ("printf '= pass\\n\\n'", "played 'pass' at the start"),
        ("printf '? \\033[2Jno\\n\\n'", "refused 'genmove black': '\\u{1b}[2Jno'"),
    ] {
        let workspace = mock(genmove);
        let output = workspace
            .command("match 'gtp:timeout=2:cmd=sh mock.sh' random --games 100 --opening-moves 0")
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && stderr.contains(expected), "{stderr}");
        assert_all_ended(&workspace);
    }
    Workspace::new().refuses(
        "generate --games 5 --players gtp:cmd=./absent --summary-only",
        1,
        "cannot start './absent'",
    );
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
        return eprintln!("skipped: Debian's grhino is not installed");
    }
    let result = Workspace::new().json(&format!(
        "match model:depth=4:exact=8 'gtp:cmd={GRHINO} -b 0 -l 2' --games 60 --opening-moves 6"
    ));
    assert!(result["score"].as_f64() > Some(0.5) && result["distinct_games"].as_u64() > Some(50), "{result}");
}
