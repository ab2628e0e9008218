//! What the page calls each report.

use std::path::{Path, PathBuf};

/// Longer folders than this lose the start that they all share.
const LONGEST_PLAIN_FOLDER: usize = 20;

/// Each report's folder, shortened if it is long, and numbered if it is given again.
pub fn labels(folders: &[String]) -> Vec<String> {
    let is_long = folders.iter().any(|folder| folder.chars().count() > LONGEST_PLAIN_FOLDER);
    let holds_all = |parent: &&Path| {
        folders.iter().all(|folder| Path::new(folder).parent().is_some_and(|own| own.starts_with(parent)))
    };
    let shared = Path::new(&folders[0]).ancestors().find(holds_all).filter(|_| is_long);
    let shortened = |folder: &String| -> PathBuf {
        let folder = Path::new(folder);
        shared.and_then(|shared| folder.strip_prefix(shared).ok()).unwrap_or(folder).components().collect()
    };
    let short: Vec<PathBuf> = folders.iter().map(shortened).collect();
    let label = |(index, folder): (usize, &PathBuf)| match short[..=index]
        .iter()
        .filter(|one| *one == folder)
        .count()
    {
        1 => folder.display().to_string(),
        copy => format!("{} ({copy})", folder.display()),
    };
    short.iter().enumerate().map(label).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_the_part_of_a_folder_that_tells_it_apart() {
        for (folders, expected) in [
            (["reports/a", "reports/b/"], ["reports/a", "reports/b"]),
            (["/home/me/othello/reports/small", "/home/me/othello/reports/large"], ["small", "large"]),
            (
                ["experiments/monday/report", "experiments/tuesday/report"],
                ["monday/report", "tuesday/report"],
            ),
            (["reports/2000-games-2b31dbff"; 2], ["2000-games-2b31dbff", "2000-games-2b31dbff (2)"]),
            (["/home/me/othello/reports/small", "."], ["/home/me/othello/reports/small", "."]),
        ] {
            assert_eq!(labels(&folders.map(String::from)), expected);
        }
    }
}
