//! Runs the `selfplay` commands that the README and the docs show, each page's in order.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::workspace::{BINARY, Workspace, skip};

fn commands(page: &str) -> Vec<String> {
    let blocks =
        page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap().replace("\\\n", " "));
    let lines: Vec<String> =
        blocks.flat_map(|block| block.lines().map(str::to_owned).collect::<Vec<_>>()).collect();
    let as_installed = |line: &String| line.replace("cargo run --release --", "selfplay");
    lines.iter().map(as_installed).filter(|line| line.starts_with("selfplay ")).collect()
}

/// The same command, with less work to do.
fn shrunk(command: &str) -> String {
    let is_slow = ["gtp:", " improve ", " rate "].iter().any(|word| command.contains(word));
    let most_games = if is_slow { 20 } else { 300 };
    let mut words: Vec<String> = command.split(' ').map(str::to_owned).collect();
    for at in 1..words.len() {
        words[at] = match words[at - 1].as_str() {
            "--games" => words[at].parse::<u64>().unwrap().min(most_games).to_string(),
            "--minutes" | "--time-limit" => "0.01 ".into(),
            "improve" if !command.contains("--games") => format!("--games 20 --match-games 2 {}", words[at]),
            "improve" => format!("--match-games 2 {}", words[at]),
            "analyse" if !command.contains("--player") => format!("--player expert:depth=2 {}", words[at]),
            "explore" => format!("--port 0 {}", words[at]),
            _ => continue,
        };
    }
    words.join(" ")
}

/// The checkout's own files, and stand-ins for those that a reader brings.
fn furnished() -> Workspace {
    let workspace = Workspace::new();
    for folder in ["data/example", "reports/example", "pipelines"] {
        for (name, bytes) in Workspace::with_copy_of(folder).files("") {
            workspace.write(&format!("{folder}/{name}"), bytes);
        }
    }
    workspace.run("export data/example --out games.txt");
    let games = workspace.read("games.txt");
    workspace.write("games.pgn", games.lines().take(200).collect::<Vec<_>>().join("\n"));
    for (year, share) in [2001, 2010, 2014].into_iter().zip(1..) {
        let rows: String =
            games.lines().skip(200 * share).take(200).map(|moves| format!("{year},{moves}\n")).collect();
        workspace.write(&format!("wthor/WTH_{year}.wtb"), format!("year,moves\n{rows}"));
    }
    workspace.write("xot.txt", "f5d6c4d3c2b3b4b5\n");
    workspace.write("endgames.obf", "--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X;");
    workspace
}

#[test]
fn the_documented_commands_work() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    let mut failures = Vec::new();
    for page in
        docs.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|kind| kind == "md"))
    {
        let workspace = furnished();
        for command in commands(&std::fs::read_to_string(&page).unwrap()) {
            if command.contains("gtp-rhino") && !Path::new("/usr/games/gtp-rhino").exists() {
                skip(&format!("grhino is not installed: {command}"));
                continue;
            }
            let mut shell = Command::new("sh");
            shell
                .args(["-c", &format!("exec {}", shrunk(&command))])
                .env("PATH", &path)
                .current_dir(workspace.path(""));
            let mut child =
                shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            let is_serving = command.starts_with("selfplay explore")
                && BufReader::new(child.stdout.take().unwrap())
                    .lines()
                    .next()
                    .is_some_and(|url| url.unwrap().starts_with("http://"))
                && child.kill().is_ok();
            let output = child.wait_with_output().unwrap();
            if !is_serving && !output.status.success() {
                let message = String::from_utf8_lossy(&output.stderr);
                failures.push(format!("{}: {command}: {message}", page.display()));
            }
            count += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.concat());
    assert!(count > 50);
}
