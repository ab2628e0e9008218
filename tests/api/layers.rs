//! Imports run one way: from a layer to those before it, and from a folder to those before it in its layer.

use std::fs;
use std::path::{Path, PathBuf};

/// Each layer, with its folders in order.
const LAYERS: [(&str, &[&str]); 7] = [
    ("base", &["error", "shell", "cpu_time", "simd", "random", "control", "workload", "files"]),
    ("rules", &["game", "notation", "othello", "small"]),
    ("play", &["eval", "search", "model", "solve", "player", "arena", "environment", "small"]),
    ("data", &["record", "generate", "store", "split", "select", "import", "export"]),
    ("learn", &["stats", "fit", "spec", "train", "compare", "improve"]),
    ("report", &["draw", "pages"]),
    ("app", &["operations", "arguments", "protocol", "explore", "pipeline", "cli", "fuzzing"]),
];

/// The place of a path's folder in the whole order. A path that stops at a layer, or goes round the
/// folders by a re-export, has none.
fn place(path: &[&str]) -> Option<usize> {
    let mut folders =
        LAYERS.iter().flat_map(|(layer, folders)| folders.iter().map(|folder| [*layer, *folder]));
    folders.position(|folder| path.starts_with(&folder))
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// Each path of `source` that starts with `crate` or `super`, from the crate's root and up to any brace.
fn paths<'a>(module: &[&'a str], source: &'a str) -> Vec<Vec<&'a str>> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':'));
    let from_the_root = |word: &'a str| {
        let mut path = module.to_vec();
        for name in word.split("::") {
            match name {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                _ => path.push(name),
            }
        }
        path
    };
    words
        .filter(|word| word.starts_with("crate::") || word.starts_with("super::"))
        .map(from_the_root)
        .collect()
}

/// The imports of one file that run the wrong way. A test may use what it likes of its own layer, such
/// as a real model with which to check a search.
fn upward_imports(module: &[&str], source: &str) -> Vec<String> {
    let own = place(module).unwrap_or_else(|| panic!("{module:?} is in no folder"));
    let is_earlier = |path: &[&str]| place(path).is_some_and(|place| place <= own);
    let (code, tests) = source.split_once("mod tests {").unwrap_or((source, ""));
    let inline_tests = [module, &["tests"]].concat();

    let mut upward = Vec::new();
    for (module, source) in [(module, code), (&inline_tests[..], tests)] {
        let is_test = module.contains(&"tests");
        for path in paths(module, source) {
            if !(is_earlier(&path) || is_test && path[0] == module[0]) {
                upward.push(path.join("::"));
            }
        }
    }
    upward
}

#[test]
fn no_folder_imports_from_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for path in rust_files(&root) {
        let file = path.strip_prefix(&root).unwrap().with_extension("");
        let names = file.iter().map(|name| name.to_str().unwrap());
        let module: Vec<&str> = names.filter(|name| *name != "mod").collect();
        // The crate's root and a layer's own file only declare modules, and choose what is public.
        if module.len() == 1 {
            continue;
        }
        for import in upward_imports(&module, &fs::read_to_string(&path).unwrap()) {
            faults.push(format!("{} imports {import}", file.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_way_of_importing_upwards_is_seen() {
    let source = "
        use crate::base::error::Error;
        use crate::play::eval::{DISC, Evaluator};
        use crate::data::record::Sample;
        use crate::play::{eval, model};
        use super::super::model::Model;
        use super::transposition::Memory;
        // See crate::app.
        fn run() { crate::cli::main() }
        mod tests {
            use crate::play::player::Player;
            use crate::learn::fit::Fit;
        }
    ";
    let upward = ["data::record::Sample", "play::", "play::model::Model", "cli::main", "learn::fit::Fit"];
    assert_eq!(upward_imports(&["play", "search", "midgame"], source), upward);
}
