use crate::workspace::{Workspace, corner_table};

#[test]
fn a_wrong_command_line_exits_with_2_and_writes_nothing() {
    let workspace = Workspace::new();
    for (arguments, expected) in [
        ("", "Usage"),
        ("--games 0", "from 1 to"),
        ("--games -5", "from 1 to"),
        ("--games 99999999999999999999", "from 1 to"),
        ("--games 99999999999", "limit of 100000 parts"),
        ("--games 10 --every 0", "--every"),
        ("--games 10 --every 61", "--every"),
        ("--games 10 --threads 0", "--threads"),
        ("--games 10 --part-games 0", "--part-games must be from 1"),
        ("--games 10 --test-fraction 1", "below 1"),
        ("--games 10 --alpha -1", "alpha must be"),
        ("--games 10 --simd avx", "did you mean 'avx2'?"),
        ("--games 10 --players random,nleest", "did you mean 'nleast'?"),
        ("--games 10 --models mean,rigde", "did you mean 'ridge'?"),
        ("--games 10 --players nmost:depth=30", "would never finish"),
        ("--games 100000000 --players nmost:depth=4", "CPU years"),
        ("--games 10 --players random --black table", "cannot be used with"),
        ("--games 10 generate --games 5 --summary-only", "options go after its name"),
        ("generate --games 10", "--out"),
        ("generate --games 10 --shard 0/2 --out d", "I from 1 to N"),
        ("generate --games 10 --shard 3/2 --out d", "I from 1 to N"),
        ("perft 40", "at most 15"),
        ("predict m.model --moves f5d3", "move 2: d3 is not a legal move"),
        ("predict m.model --board XO", "65 characters"),
    ] {
        workspace.refuses(arguments, 2, expected);
    }
    assert_eq!(std::fs::read_dir(workspace.path("")).unwrap().count(), 0);
}

#[test]
fn bad_files_are_named_with_their_cause() {
    let workspace = Workspace::new();
    workspace.run("generate --games 20 --out d");
    let manifest = workspace.read("d/manifest.json");
    workspace.write("bad.csv", corner_table(1).replacen("\n0,0", "\n0,zero", 1));
    workspace.write("foreign/manifest.json", "{\"name\": \"a web app\", \"version\": \"1.0\"}");
    workspace.write("cut/manifest.json", &manifest[..100]);
    workspace.write("newer/manifest.json", manifest.replace("\"version\": 3", "\"version\": 99"));
    workspace.write("unsealed/manifest.json", manifest.replace("\n  \"checksum\"", "\n  \"x\""));
    // The first release's manifests have no checksum to give an edit away.
    let unchecked = include_str!("../fixtures/dataset-v1/manifest.json");
    workspace.write("astray/manifest.json", unchecked.replace("games/part", "../d/games/part"));
    workspace.write("empty/notes.txt", "");
    for (arguments, expected) in [
        ("--games 10 --players table:file=bad.csv", "bad.csv, line 2: cell 2: 'zero' is not a number"),
        ("--games 10 --players table:file=absent.csv", "absent.csv: cannot read"),
        ("generate --games 10 --out bad.csv", "bad.csv: is a file"),
        ("generate --games 10 --out bad.csv/d", "bad.csv/d: cannot write"),
        (
            "generate --games 90000000000 --part-games 1000000 --every 1 --players random --out huge",
            "not enough space",
        ),
        ("--games 10 --report bad.csv/r", "bad.csv/r: cannot write"),
        ("train absent --out r", "absent: does not exist"),
        ("train empty --out r", "empty: is not a dataset"),
        ("train foreign --out r", "is not from a selfplay dataset"),
        ("train cut --out r", "cut/manifest.json: is damaged"),
        ("train unsealed --out r", "it has no checksum"),
        ("train newer --out r", "a newer selfplay wrote it"),
        ("train astray --out r", "its parts do not fit"),
        ("train d d --out r", "repeats games of d"),
        ("export d --out d/games/t.parquet", "among the dataset's own parts"),
        ("export d --out bad.csv", "--force"),
        ("compare d d --out c", "d: is not a report"),
        ("predict bad.csv --moves f5", "bad.csv: is not a selfplay model"),
    ] {
        workspace.refuses(arguments, 1, expected);
    }
    workspace.refuses("export d --out t.xlsx", 2, "must end in .csv");
    workspace.refuses("export d --out t.csv --with gmae", 2, "did you mean 'game'?");
}

#[test]
fn perft_counts_leaves() {
    assert_eq!(Workspace::new().json("perft 9")["leaves"], 3_005_288);
}
