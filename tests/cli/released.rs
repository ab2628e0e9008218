//! What releases printed and played. Their binaries wrote the fixtures, which never change.

use serde::Deserialize;
use serde_json::Value;

use crate::workspace::Workspace;

fn lines_of<T: for<'a> Deserialize<'a>>(workspace: &Workspace, fixture: &str) -> Vec<T> {
    workspace.read(fixture).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[derive(Deserialize)]
struct SeededGames {
    command: String,
    /// The transcript of the first game, which shows where a difference starts.
    first: String,
    /// The number of bytes in the transcripts of all the games, and their FNV-1a hash.
    all: String,
}

fn digest(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{} {:016x}", text.len(), text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

#[test]
fn a_seed_names_the_released_games_for_every_kind_of_player() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    let cases: Vec<SeededGames> = lines_of(&workspace, "seeds-v1.jsonl");
    assert!(cases.len() > 25);
    for SeededGames { command, first, all } in cases {
        let transcripts = if command.starts_with("generate") {
            // The fixtures' games start from the first move, unless their command says otherwise.
            let can_repeat = ["model", "search"].iter().any(|player| command.contains(player));
            let opening = if can_repeat && !command.contains("--opening") { "--opening-moves 0" } else { "" };
            workspace.run(&format!("{command} {opening} --out games --force"));
            workspace.run("export games --out games.txt --force");
            workspace.read("games.txt")
        } else {
            workspace.json(&command)["transcript"].as_str().unwrap().to_owned()
        };
        assert_eq!(transcripts.lines().next(), Some(first.as_str()), "{command}");
        assert_eq!(digest(&transcripts), all, "{command}");
    }
}

#[derive(Deserialize)]
struct PrintedKeys {
    command: String,
    /// Each as `path: type`, such as `pairings[].games: integer`.
    keys: Vec<String>,
}

fn collect_keys(value: &Value, path: &str, keys: &mut Vec<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "text",
        Value::Array(items) => {
            items.iter().for_each(|item| collect_keys(item, &format!("{path}[]"), keys));
            "list"
        }
        Value::Object(entries) => {
            entries.iter().for_each(|(key, item)| collect_keys(item, &format!("{path}.{key}"), keys));
            "object"
        }
    };
    keys.push(format!("{}: {kind}", path.trim_start_matches('.')));
}

#[test]
fn every_command_still_prints_its_released_json_keys() {
    let workspace = Workspace::with_copy_of("tests/fixtures");
    workspace.write("two.toml", "[generate]\ngames = 10\nout = 'piped'\n[verify]\ndata = 'piped'\n");
    let cases: Vec<PrintedKeys> = lines_of(&workspace, "json-keys-v1.jsonl");
    assert!(cases.len() > 20);
    for PrintedKeys { command, keys } in cases {
        let mut printed = Vec::new();
        collect_keys(&workspace.json(&command), "", &mut printed);
        // A `null` is an absent number, which a corrected result may have.
        let is_printed =
            |key: &String| printed.contains(key) || printed.contains(&key.replace(": null", ": float"));
        // The sum of a loop's gains was a wrong result.
        let is_withdrawn = |key: &String| key == "rounds[].elo: float";
        let missing: Vec<&String> =
            keys.iter().filter(|key| !is_printed(key) && !is_withdrawn(key)).collect();
        assert!(missing.is_empty(), "{command} no longer prints {missing:?}");
    }
}
