//! Runs the tutorial's commands as they stand, and compares what they print with what it shows.

use crate::workspace::Workspace;

const TUTORIAL: &str = include_str!("../../docs/01-tutorial.md");

/// A shown line that stands for any number of printed ones.
const ELISION: &str = "...";

struct Block<'a> {
    language: &'a str,
    text: &'a str,
}

/// The fenced blocks of a page, in order.
fn blocks(page: &str) -> Vec<Block<'_>> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .map(|block| {
            let (language, text) = block.split_once('\n').unwrap();
            Block { language, text }
        })
        .collect()
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim_end).collect()
}

fn agrees(shown: &[&str], printed: &[&str]) -> bool {
    let Some((first, rest)) = shown.split_first() else {
        return printed.is_empty();
    };
    if *first == ELISION {
        return (0..=printed.len()).any(|skipped| agrees(rest, &printed[skipped..]));
    }
    printed.first() == Some(first) && agrees(rest, &printed[1..])
}

#[test]
fn only_an_elision_stands_for_other_lines() {
    assert!(agrees(&["a", ELISION, "d"], &["a", "b", "c", "d"]));
    assert!(!agrees(&["a", ELISION, "c"], &["a", "b", "c", "d"]));
    assert!(!agrees(&["a", "c"], &["a", "b", "c"]));
    assert!(!agrees(&["a", "b"], &["a"]));
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let workspace = Workspace::new();
    let page = blocks(TUTORIAL);
    let mut count = 0;
    for (at, block) in page.iter().enumerate() {
        let Some(arguments) = block.text.trim_end().strip_prefix("selfplay ") else {
            continue;
        };
        let shown = &page[at + 1];
        assert_eq!((block.language, shown.language), ("sh", "text"), "{arguments} must show its output");
        let (printed, _) = workspace.run(arguments);
        assert!(agrees(&lines(shown.text), &lines(&printed)), "{arguments} printed:\n{printed}");
        count += 1;
    }
    assert!(count >= 5);
}
