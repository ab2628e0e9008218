//! `manifest.json`: what run a dataset is, and which of its parts are finished.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files;
use crate::generate::Settings;
use crate::player::Player;

pub const FILE: &str = "manifest.json";
pub const FORMAT: &str = "selfplay dataset";
const VERSION: u64 = 1;

pub const DEFAULT_PART_GAMES: u64 = 100_000;
const MAX_PART_GAMES: u64 = 10_000_000;
/// File names have five digits, so that they sort in game order.
const MAX_PARTS: u64 = 100_000;

/// One of several equal, consecutive shares of a run's games.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// Counted from 1.
    index: u32,
    count: u32,
}

impl Shard {
    fn is_valid(self) -> bool {
        (1..=self.count).contains(&self.index)
    }

    /// `None` for the one shard that is the whole run.
    pub fn unless_whole(self) -> Option<Self> {
        (self.count > 1).then_some(self)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let shard = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        shard
            .filter(|shard| shard.is_valid())
            .ok_or_else(|| Error::Invalid("a shard is I/N, with I from 1 to N".into()))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// All that decides the bytes of a dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// In the whole run, over all shards.
    pub games: u64,
    pub part_games: u64,
    pub shard: Option<Shard>,
    pub settings: Settings,
}

impl Run {
    pub fn check(&self) -> Result<()> {
        self.settings.check(self.games)?;
        let problem = if self.games == 0 {
            "a run needs at least one game".to_owned()
        } else if !(1..=MAX_PART_GAMES).contains(&self.part_games) {
            format!("a part holds from 1 to {MAX_PART_GAMES} games, not {}", self.part_games)
        } else if self.games.div_ceil(self.part_games) > MAX_PARTS {
            format!(
                "{} games in parts of {} are more than the limit of {MAX_PARTS} parts; lower --games or raise --part-games",
                self.games, self.part_games
            )
        } else if let Some(shard) = self.shard.filter(|shard| !shard.is_valid()) {
            format!("there is no shard {shard}")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem))
    }

    /// The numbers of the games that this dataset holds.
    pub fn game_range(&self) -> Range<u64> {
        let Shard { index, count } = self.shard.unwrap_or(Shard { index: 1, count: 1 });
        let boundary = |shards: u32| (u128::from(self.games) * u128::from(shards) / u128::from(count)) as u64;
        boundary(index - 1)..boundary(index)
    }

    pub fn game_count(&self) -> u64 {
        self.game_range().end - self.game_range().start
    }

    /// The games of each part. Shards cut the whole run's parts, so most merge by a plain copy.
    pub(super) fn part_ranges(&self) -> impl Iterator<Item = Range<u64>> + '_ {
        let games = self.game_range();
        let indexes = games.start / self.part_games..games.end.div_ceil(self.part_games);
        indexes.map(|index| self.part_range(index)).filter(|range| !range.is_empty())
    }

    fn part_range(&self, index: u64) -> Range<u64> {
        let (games, start) = (self.game_range(), index * self.part_games);
        games.start.max(start)..games.end.min(start.saturating_add(self.part_games))
    }

    /// The path of a table's part, within the dataset.
    pub(super) fn file_name(&self, table: &str, games: &Range<u64>) -> String {
        format!("{table}/part-{:05}.parquet", games.start / self.part_games)
    }

    /// Whether `part` is one that this run has.
    pub(super) fn includes(&self, part: &Part) -> bool {
        let games = part.range();
        !games.is_empty()
            && self.part_range(games.start / self.part_games) == games
            && part.games.file == self.file_name("games", &games)
            && part.samples.file == self.file_name("samples", &games)
    }

    /// The numbers of the games that both runs hold, move for move.
    pub fn shared_games<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u64> + 'a {
        let (ours, theirs) = (self.game_range(), other.game_range());
        let end = if self.settings.seed == other.settings.seed { ours.end.min(theirs.end) } else { 0 };
        (ours.start.max(theirs.start)..end)
            .filter(|&game| self.settings.pairing(game) == other.settings.pairing(game))
    }

    /// Each setting's flag and value. Runs are the same when these are.
    pub fn flags(&self) -> [(&'static str, String); 8] {
        self.flags_with(Player::identity)
    }

    /// As [`flags`](Self::flags), with the players spelled by `name`.
    pub fn flags_with(&self, name: fn(&Player) -> String) -> [(&'static str, String); 8] {
        let names = |players: &[Player]| players.iter().map(name).collect::<Vec<_>>().join(",");
        [
            ("--games", self.games.to_string()),
            ("--seed", self.settings.seed.to_string()),
            ("--black", names(&self.settings.black)),
            ("--white", names(&self.settings.white)),
            ("--every", self.settings.every.to_string()),
            ("--opening-moves", self.settings.opening_moves.to_string()),
            ("--part-games", self.part_games.to_string()),
            ("--shard", self.shard.map_or("1/1".into(), |shard| shard.to_string())),
        ]
    }

    /// The settings that differ, as in "--seed 1, not 2", unless there are none.
    pub fn differences(&self, other: &Self) -> Option<String> {
        let pairs = self.flags().into_iter().zip(other.flags()).filter(|(ours, theirs)| ours != theirs);
        let each: Vec<_> =
            pairs.map(|((flag, ours), (_, theirs))| format!("{flag} {ours}, not {theirs}")).collect();
        (!each.is_empty()).then(|| each.join("; "))
    }
}

/// One Parquet file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartFile {
    pub file: String,
    pub rows: u64,
    pub bytes: u64,
    pub checksum: String,
}

/// Consecutive games, in one file of each table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub first_game: u64,
    pub games: PartFile,
    pub samples: PartFile,
}

impl Part {
    pub fn range(&self) -> Range<u64> {
        self.first_game..self.first_game.saturating_add(self.games.rows)
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    format: String,
    version: u64,
    #[serde(flatten)]
    pub run: Run,
    /// The finished parts, in game order.
    pub parts: Vec<Part>,
}

impl Manifest {
    pub fn new(run: Run, parts: Vec<Part>) -> Self {
        Self { format: FORMAT.into(), version: VERSION, run, parts }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        if !path.exists() {
            let cause = if folder.exists() {
                format!("is not a dataset: it has no {FILE}")
            } else {
                "does not exist".into()
            };
            return Err(Error::file(folder, cause));
        }
        let manifest: Self = files::read_versioned_json(&path, FORMAT, VERSION)?;
        manifest.run.check().map_err(|cause| Error::file(&path, format_args!("is damaged: {cause}")))?;
        let in_order = manifest.parts.is_sorted_by(|a, b| a.first_game < b.first_game);
        if !in_order || !manifest.parts.iter().all(|part| manifest.run.includes(part)) {
            return Err(Error::file(&path, "is damaged: its parts do not fit its settings"));
        }
        Ok(manifest)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        files::write_whole(&folder.join(FILE), &files::to_json(self))
    }

    pub fn files(&self) -> HashSet<&str> {
        self.parts.iter().flat_map(|part| [part.games.file.as_str(), &part.samples.file]).collect()
    }

    pub fn stored_games(&self) -> u64 {
        self.parts.iter().map(|part| part.games.rows).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_all_shards_cover_each_game_once() {
        for (games, part_games, count) in
            [(1, 10, 3), (100, 10, 1), (100, 10, 7), (101, 1000, 4), (99, 1, 100)]
        {
            let run = |index| Run {
                games,
                part_games,
                shard: Some(Shard { index, count }),
                settings: Settings::default(),
            };
            let covered =
                (1..=count).flat_map(|index| run(index).part_ranges().flatten().collect::<Vec<_>>());
            assert!(covered.eq(0..games));
        }
    }
}
