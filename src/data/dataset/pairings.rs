//! Who met whom in a dataset, and how those games ended.

use std::cmp::Reverse;
use std::collections::HashMap;

use rayon::prelude::*;

use super::{Dataset, frames, part};
use crate::base::error::Result;
use crate::data::generate::Summary;
use crate::data::record::Roster;

/// Real games have thousands of pairings. The commonest are kept apart, and the rest pooled.
const MOST_NAMED: usize = 20;

impl Dataset {
    /// The results of each pairing of the settings. This checks the checksum of every file.
    pub(super) fn summary(&self) -> Result<Summary> {
        let summaries = self.parts().par_iter().map(|part| part::summarise(&self.path, part, self.run()));
        summaries.try_reduce(|| self.run().empty_summary(), |all, part| Ok(all.merged(part)))
    }

    /// Each pairing's results, and each game's index among them. That list is read in a cycle.
    pub(crate) fn pairings(&self) -> Result<(Summary, Vec<u16>)> {
        let summary = self.summary()?;
        if self.run().settings().is_some() {
            let indexes = (0..summary.pairings.len() as u16).collect();
            return Ok((summary, indexes));
        }
        let (roster, scores) = self.read_roster()?;
        let mut met: HashMap<[&str; 2], usize> = HashMap::new();
        (0..roster.games()).for_each(|game| *met.entry(roster.players(game)).or_default() += 1);
        let mut named: Vec<[&str; 2]> = met.keys().copied().collect();
        named.sort_by_key(|players| (Reverse(met[players]), *players));
        if named.len() > MOST_NAMED {
            named.truncate(MOST_NAMED);
            named.push(["(all others)"; 2]);
        }
        let index = |game| {
            named.iter().position(|players| *players == roster.players(game)).unwrap_or(MOST_NAMED) as u16
        };
        let indexes: Vec<u16> = (0..roster.games()).map(index).collect();
        let shown = |name: &str| if name.is_empty() { "(unknown)" } else { name }.to_owned();
        let mut summary = Summary::of_pairings(named.iter().map(|players| players.map(shown)));
        indexes
            .iter()
            .zip(scores)
            .for_each(|(&index, score)| summary.pairings[usize::from(index)].add(score));
        Ok((summary, indexes))
    }

    pub(super) fn roster(&self) -> Result<Roster> {
        self.run().settings().map_or_else(|| Ok(self.read_roster()?.0), |settings| Ok(settings.roster()))
    }

    /// The players and the score of every stored game.
    fn read_roster(&self) -> Result<(Roster, Vec<i32>)> {
        let (mut roster, mut scores) = (Roster::default(), Vec::new());
        for file in self.parts().iter().map(|part| &part.games) {
            for frame in
                part::row_groups(&self.path, file, Some(&["black", "white", "last_score"]), |frame| {
                    Ok(frame.clone())
                })?
            {
                let (frame, damaged) = (frame?, |cause| part::damaged(&self.path, file, cause));
                frames::players_of(&frame).map_err(damaged)?.for_each(|players| roster.push(players));
                scores.extend(frames::scores_of(&frame).map_err(damaged)?);
            }
        }
        Ok((roster, scores))
    }
}
