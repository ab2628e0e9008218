//! Who met whom in a dataset, and how those games ended.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::dataset::Dataset;
use super::table::DatasetTable;
use super::tables::games::{read_entries, read_scores};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::generate::Summary;
use crate::data::record::{Roster, RosterEntry};

/// Real games have thousands of pairings. Among more players than this, as many of the commonest pairings
/// are kept apart, and the rest pooled.
const MOST_NAMED: usize = 20;

/// What a summary has in place of a name.
pub const UNKNOWN_PLAYER: &str = "(unknown)";
pub const OTHER_PLAYERS: &str = "(all others)";

/// The pairings of a dataset.
pub struct Pairings {
    pub summary: Summary,
    /// Each game's index among the summary's pairings. The list is read in a cycle.
    pub of_games: Vec<u16>,
    /// Unless the games were generated.
    pub roster: Option<Roster>,
}

impl Dataset {
    /// The results of each pairing of the settings. This checks the files of the games and the samples.
    fn summary(&self, control: &Control) -> Result<Summary> {
        let summaries = self.parts().par_iter().map(|part| self.reader().summarise(part, control));
        summaries.try_reduce(|| self.run().empty_summary(), |all, part| Ok(all.merged(part)))
    }

    /// This checks the files of the games and the samples.
    pub(crate) fn read_pairings(&self, control: &Control) -> Result<Pairings> {
        let summary = self.summary(control)?;
        if self.run().settings().is_some() {
            let of_games = (0..summary.pairings.len() as u16).collect();
            return Ok(Pairings { summary, of_games, roster: None });
        }
        let roster = self.roster(control)?;
        let played = self.run().origin().settings();
        let named = if played.is_some() { Vec::new() } else { commonest_pairings(&roster) };
        let shown = |name: &str| if name.is_empty() { UNKNOWN_PLAYER } else { name }.to_owned();
        let of_named = || Summary::of_pairings(named.iter().map(|players| players.map(shown)));
        let mut summary = played.map_or_else(of_named, Summary::new);
        let places: HashMap<[&str; 2], usize> = named.iter().copied().zip(0..).collect();
        let index_of = |entry: RosterEntry| match played {
            Some(settings) => settings.pairing_index(entry.origin.game),
            None => places.get(&entry.players).copied().unwrap_or(MOST_NAMED),
        };
        let games = self.run().game_range();
        let mut of_games = Vec::new();
        for group in self.row_groups(DatasetTable::Games, control) {
            control.stop_if_cancelled()?;
            for score in read_scores(&group?)? {
                let index = index_of(roster.entry(games.start + of_games.len() as u64));
                summary.pairings[index].add(score);
                of_games.push(index as u16);
            }
        }
        // A shard's first game is not game 0.
        let first_place = games.start.checked_rem(of_games.len() as u64).unwrap_or(0);
        of_games.rotate_right(first_place as usize);
        Ok(Pairings { summary, of_games, roster: Some(roster) })
    }

    /// The players of every game.
    pub(crate) fn roster(&self, control: &Control) -> Result<Roster> {
        if let Some(settings) = self.run().settings() {
            return Ok(settings.roster());
        }
        let mut roster = Roster::default();
        self.add_players(&mut roster, control)?;
        roster.start_at(self.run().game_range().start);
        Ok(roster)
    }

    pub(super) fn add_players(&self, roster: &mut Roster, control: &Control) -> Result<()> {
        for group in self.row_groups(DatasetTable::Games, control) {
            control.stop_if_cancelled()?;
            read_entries(&group?, &mut |entry| {
                roster.push(entry);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// The commonest first, and then one for all the others if there are more.
fn commonest_pairings(roster: &Roster) -> Vec<[&str; 2]> {
    let mut meetings: HashMap<[&str; 2], usize> = HashMap::new();
    for game in 0..roster.games() {
        *meetings.entry(roster.players(game)).or_default() += 1;
    }
    let mut named: Vec<[&str; 2]> = meetings.keys().copied().collect();
    named.sort_by_key(|players| (Reverse(meetings[players]), *players));
    let players: HashSet<&str> = named.iter().flatten().copied().collect();
    if players.len() > MOST_NAMED && named.len() > MOST_NAMED {
        named.truncate(MOST_NAMED);
        named.push([OTHER_PLAYERS; 2]);
    }
    named
}
