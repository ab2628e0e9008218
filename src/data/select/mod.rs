//! Chooses some of a dataset's games, each of which keeps its place in the split.

mod condition;

pub use self::condition::Condition;
use std::hash::Hasher;

use twox_hash::XxHash3_64;

use crate::base::control::Control;
use crate::base::error::{Error, Result, message, quoted};
use crate::base::files::fingerprint;
use crate::data::record::{Origin, Roster, RosterEntry};
use crate::data::split::{DatasetSplit, SplitRule};
use crate::data::store::{Dataset, Provenance, Run, Subset};

/// Some games of a dataset.
pub struct ChosenGames {
    /// In order.
    pub numbers: Vec<u64>,
    pub roster: Roster,
}

impl ChosenGames {
    /// Those that meet every condition, and are among `listed` unless that is empty. There is at least one.
    pub fn find(
        dataset: &Dataset,
        conditions: &[Condition],
        listed: &[u64],
        control: &Control,
    ) -> Result<Self> {
        conditions.iter().try_for_each(|condition| check_has_column(dataset, condition))?;
        let listed = sorted_games(dataset, listed)?;
        let split = DatasetSplit::of(dataset, SplitRule::default(), control)?;
        let mut chosen = Self { numbers: Vec::new(), roster: Roster::default() };
        // The most conditions, from the first on, that any game meets.
        let mut most_met = 0;
        dataset.visit_stored_games("Selecting", control, &mut |game| {
            if !listed.is_empty() && listed.binary_search(&game.number).is_err() {
                return;
            }
            let met = conditions.iter().take_while(|condition| condition.holds(game)).count();
            most_met = most_met.max(met);
            if met == conditions.len() {
                let first_number =
                    if dataset.run().is_subset() { game.entry.origin.game } else { game.number };
                let origin = Origin { game: first_number, split_key: split.unit(game.number).key };
                chosen.numbers.push(game.number);
                chosen.roster.push(RosterEntry { origin, ..game.entry });
            }
        })?;
        if !chosen.numbers.is_empty() {
            return Ok(chosen);
        }
        let unmet = conditions.get(most_met).map(|condition| quoted(&condition.to_string()));
        let cause = match unmet {
            Some(unmet) if most_met > 0 => format!("has no game with {unmet} and the conditions before it"),
            Some(unmet) if listed.is_empty() => format!("has no game with {unmet}"),
            Some(unmet) => format!("has no game with {unmet} among those that are listed"),
            None => "has no game".into(),
        };
        Err(Error::file(dataset.path(), format_args!("{cause}, so nothing was written")))
    }

    /// The run of a dataset of these games. `arguments` are those of the command that chose them.
    pub fn run(&self, source: &Run, arguments: Vec<String>) -> Run {
        let from = source.origin().clone();
        let mut hasher = XxHash3_64::new();
        hasher.write(fingerprint(&from.flags()).as_bytes());
        for game in 0..self.roster.games() {
            hasher.write(&self.roster.row(game).origin.game.to_le_bytes());
        }
        let content_hash = format!("{:016x}", hasher.finish());
        Run {
            games: self.roster.games(),
            part_games: source.part_games,
            shard: None,
            source: Provenance::Selected(Subset { from: Box::new(from), content_hash, arguments }),
        }
    }
}

fn check_has_column(dataset: &Dataset, condition: &Condition) -> Result<()> {
    let column = condition.stored_column();
    if dataset.has_games_column(column) {
        return Ok(());
    }
    let lack = Error::file(dataset.path(), format_args!("has no {column} of its games"));
    let is_older_import = dataset.run().is_imported() && ["year", "event"].contains(&column);
    Err(if is_older_import { lack.saying(message!("; import them again, with {}", "force")) } else { lack })
}

fn sorted_games(dataset: &Dataset, listed: &[u64]) -> Result<Vec<u64>> {
    let held = dataset.run().game_range();
    if let Some(absent) = listed.iter().find(|game| !held.contains(game)) {
        let cause =
            format!("has games {} to {}, and no game {absent}", held.start, held.end.saturating_sub(1));
        return Err(Error::file(dataset.path(), cause));
    }
    let mut sorted = listed.to_vec();
    sorted.sort_unstable();
    Ok(sorted)
}
