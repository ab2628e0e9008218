//! A line for each model and each player of a run.

use super::TrainingReport;
use crate::learn::spec::kinds::ModelKind;
use crate::learn::spec::model::ModelSpec;
use crate::report::draw::TextTable;

pub fn models(report: &TrainingReport) -> TextTable {
    let is_shown = |model: &&ModelSpec| model.kind != ModelKind::Floor || report.has_floor();
    let rows =
        report.baseline_and_models().filter(is_shown).map(|model| vec![model.to_string(), model.summary()]);
    TextTable::new(["Model", "What it is"], rows)
}

/// `None` if no player is one of ours, as in imported games.
pub fn players(report: &TrainingReport) -> Option<TextTable> {
    let mut rows = Vec::new();
    for settings in report.experiment.datasets.iter().filter_map(|run| run.origin().settings()) {
        for player in settings.black.iter().chain(&settings.white) {
            let name = player.to_string();
            let Some(manner) = manner_of_play(player.text().split(':').next().unwrap_or_default()) else {
                continue;
            };
            let row = vec![name, manner.to_owned()];
            if !rows.contains(&row) {
                rows.push(row);
            }
        }
    }
    (!rows.is_empty()).then(|| TextTable::new(["Player", "How it chooses a move"], rows))
}

fn manner_of_play(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "random" => "Any legal move, at random",
        "nhand" => "For the most discs",
        "table" => "For the best squares, by a table of weights",
        "nleast" => "To leave the opponent the fewest moves",
        "nmost" => "To keep the most moves for itself",
        "model" => "By a search on a trained model's predictions",
        "expert" => "By a deep, selective search, and perfectly near the end",
        "mcts" | "own-mcts" => "By a Monte Carlo tree search, which explores",
        "search" => "By an alpha-beta search with a simple evaluation",
        "perfect" => "By solving the game",
        "book" => "From an opening book",
        "study" => "From a table that it learned by play",
        "gtp" | "nboard" => "By asking an outside engine",
        _ => return None,
    })
}
