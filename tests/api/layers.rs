//! Dependencies point one way: a layer imports only from those before it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 7] = ["base", "rules", "play", "data", "learn", "report", "app"];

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

/// The first name of each path in `source` that starts at the crate's root, by `crate::` or by
/// climbing all the `depth` modules above it. A path into braces gives an empty name.
fn names_from_the_root(source: &str, depth: usize) -> Vec<&str> {
    let climb = "super::".repeat(depth);
    let mut names = Vec::new();
    for line in source.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for rest in line.split("crate::").skip(1).chain(line.split(&climb).skip(1)) {
            let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
            names.push(&rest[..length]);
        }
    }
    names
}

/// The imports of one file that name a later layer, or go round the layers by a re-export.
fn upward_imports<'a>(file: &Path, source: &'a str) -> Vec<&'a str> {
    let layer = LAYERS.iter().position(|layer| file.starts_with(layer)).unwrap();
    let depth = file.components().count() - usize::from(file.ends_with("mod.rs"));
    // Inline tests are one module deeper than their file.
    let (code, tests) = source.split_once("mod tests {").unwrap_or((source, ""));
    let mut names = names_from_the_root(code, depth);
    names.extend(names_from_the_root(tests, depth + 1));
    names.retain(|name| !LAYERS[..=layer].contains(name));
    names
}

#[test]
fn no_layer_imports_from_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for path in rust_files(&root) {
        let file = path.strip_prefix(&root).unwrap();
        if file == Path::new("lib.rs") || file == Path::new("main.rs") {
            continue;
        }
        assert!(LAYERS.iter().any(|layer| file.starts_with(layer)), "{} is in no layer", file.display());
        for name in upward_imports(file, &fs::read_to_string(&path).unwrap()) {
            faults.push(format!("{} imports crate::{name}", file.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_way_of_importing_upwards_is_seen() {
    let source = "
        use crate::base::error::Error;
        use crate::data::record::Sample;
        use crate::{dataset, learn};
        use super::super::report::Chart;
        // See crate::app.
        fn run() { crate::cli::main() }
    ";
    assert_eq!(upward_imports(Path::new("play/midgame.rs"), source), ["data", "", "report", "cli"]);
}
