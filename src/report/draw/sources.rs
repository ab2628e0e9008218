//! Where a run's games came from, in words.

use super::text::{counted, listed};
use crate::data::store::{Provenance, Run};
use crate::play::player::Player;

/// A longer list of files is cut short.
const MOST_FILES: usize = 4;

/// "2,000 games played by table and random, with seed 0".
pub fn described(run: &Run) -> String {
    format!("{} {}", counted(run.game_count(), "game"), source(run))
}

fn source(run: &Run) -> String {
    match &run.source {
        Provenance::Played(settings) => {
            let names = |players: &[Player]| listed(players);
            let players = if settings.black == settings.white {
                names(&settings.black)
            } else {
                format!("{} as Black, and {} as White", names(&settings.black), names(&settings.white))
            };
            format!("played by {players}, with seed {}", settings.seed)
        }
        Provenance::Imported(import) => format!("imported from {}", files(&import.arguments)),
        Provenance::Round(_) => "of a round of improve".into(),
        Provenance::Selected(subset) => {
            let conditions = subset.arguments.iter().filter_map(|word| word.strip_prefix("--where="));
            let conditions: Vec<&str> = conditions.collect();
            let how = if conditions.is_empty() {
                "by number".into()
            } else {
                format!("by {}", listed(&conditions))
            };
            format!("selected {how} from {}", described(&subset.from))
        }
    }
}

fn files(arguments: &[String]) -> String {
    let files = arguments.iter().filter(|word| !word.starts_with("--"));
    let mut names: Vec<String> =
        files.map(|file| if file == "-" { "a stream" } else { file }.into()).collect();
    if names.len() > MOST_FILES {
        let more = names.split_off(MOST_FILES - 1).len();
        names.push(format!("{more} more files"));
    }
    listed(&names)
}
