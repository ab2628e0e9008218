//! What run a dataset is: where its games come from, and how they are cut into shards and parts.

use std::ops::Range;

use super::shard::Shard;
use super::table::DatasetTable;
use crate::base::error::{Error, Result, check_range, message};
use crate::base::files::Flags;
use crate::base::workload::Workload;
use crate::data::generate::{Settings, Summary};
use crate::play::player::{POSITIONS_PER_SECOND, Player};
use crate::rules::othello::MAX_TURNS;

pub const DEFAULT_PART_GAMES: u64 = 100_000;
const MAX_PART_GAMES: u64 = 10_000_000;
/// File names have five digits, so that they sort in game order.
pub(super) const MAX_PARTS: u64 = 100_000;

/// Where a run's games come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Provenance {
    Played(Settings),
    Imported(Import),
    Round(LoopRound),
    Selected(Subset),
}

/// Games that `select` took from another dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Subset {
    /// The run that first held them.
    pub from: Box<Run>,
    /// Of that run, and of their numbers in it.
    pub content_hash: String,
    /// The dataset and the conditions that `select` was given.
    pub arguments: Vec<String>,
}

/// The games of one round of `improve`.
#[derive(Clone, Debug, PartialEq)]
pub struct LoopRound {
    /// Of the games and of their split.
    pub seed: u64,
    pub every: u8,
    /// Of all that decides the games.
    pub content_hash: String,
    /// The most random moves that a game opens with.
    pub opening_moves: u8,
    /// Those of the `improve` that ends with this round.
    pub arguments: Vec<String>,
}

/// Games that were read from files.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// Of the split.
    pub seed: u64,
    pub every: u8,
    /// Of the games and their players. Imports are the same when this is, whatever their files.
    pub content_hash: String,
    /// Of the games' years and events. An import that was made without those columns has none.
    pub occasions_hash: Option<String>,
    /// Of the policies that were given with the games, if any were.
    pub policies_hash: Option<String>,
    /// A table of samples has none.
    pub has_moves: bool,
    /// Whether its games are split by their moves, and not by their numbers.
    pub split_by_moves: bool,
    /// Whether a table of samples said which game each row is of.
    pub has_game_column: bool,
    /// The files and the switches that `import` was given.
    pub arguments: Vec<String>,
}

/// All that decides the bytes of a dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// In the whole run, over all shards.
    pub games: u64,
    pub part_games: u64,
    pub shard: Option<Shard>,
    pub source: Provenance,
}

impl Run {
    /// How the games were played, if `generate` played them.
    pub fn settings(&self) -> Option<&Settings> {
        if let Provenance::Played(settings) = &self.source { Some(settings) } else { None }
    }

    /// The run that first held its games: itself, unless they were selected.
    pub fn origin(&self) -> &Self {
        if let Provenance::Selected(subset) = &self.source { subset.from.origin() } else { self }
    }

    pub fn is_subset(&self) -> bool {
        matches!(self.source, Provenance::Selected(_))
    }

    pub fn playable_settings(&self) -> Result<&Settings> {
        self.settings().ok_or_else(|| Error::Invalid("imported games cannot be played".into()))
    }

    pub fn seed(&self) -> u64 {
        match self.source {
            Provenance::Played(Settings { seed, .. })
            | Provenance::Imported(Import { seed, .. })
            | Provenance::Round(LoopRound { seed, .. }) => seed,
            Provenance::Selected(_) => self.origin().seed(),
        }
    }

    pub fn every(&self) -> u8 {
        match self.source {
            Provenance::Played(Settings { every, .. })
            | Provenance::Imported(Import { every, .. })
            | Provenance::Round(LoopRound { every, .. }) => every,
            Provenance::Selected(_) => self.origin().every(),
        }
    }

    pub fn exact_empties(&self) -> Option<u8> {
        self.origin().settings()?.exact_empties
    }

    /// No game has more first moves than this that were played at random or from a list. A manifest
    /// knows only the longest line of its list.
    pub fn opening_turns(&self) -> u8 {
        let settings = match &self.source {
            Provenance::Played(settings) => settings,
            Provenance::Imported(_) => return 0,
            Provenance::Round(round) => return round.opening_moves,
            Provenance::Selected(subset) => return subset.from.opening_turns(),
        };
        let listed = settings.openings.as_ref().map_or(0, |openings| openings.longest);
        listed.saturating_add(settings.opening_moves).min(MAX_TURNS as u8)
    }

    pub fn is_imported(&self) -> bool {
        matches!(self.origin().source, Provenance::Imported(_))
    }

    pub fn is_split_by_moves(&self) -> bool {
        matches!(self.origin().source, Provenance::Imported(Import { split_by_moves: true, .. }))
    }

    pub fn has_game_column(&self) -> bool {
        matches!(self.origin().source, Provenance::Imported(Import { has_game_column: true, .. }))
    }

    /// Whether its games have the columns `year` and `event`.
    pub fn has_occasions(&self) -> bool {
        matches!(self.origin().source, Provenance::Imported(Import { occasions_hash: Some(_), .. }))
    }

    pub fn has_policies(&self) -> bool {
        let origin = self.origin();
        matches!(origin.source, Provenance::Imported(Import { policies_hash: Some(_), .. }))
            || origin.settings().is_some_and(Settings::has_policies)
    }

    pub fn has_moves(&self) -> bool {
        !matches!(self.origin().source, Provenance::Imported(Import { has_moves: false, .. }))
    }

    /// With no games yet. All the games of an import count as one pairing.
    pub fn empty_summary(&self) -> Summary {
        self.settings().map_or_else(|| Summary::of_pairings([["(all)"; 2].map(String::from)]), Summary::new)
    }

    pub fn check(&self) -> Result<()> {
        self.check_settings()?;
        self.check_part_count()
    }

    /// All that must hold even if nothing is written.
    pub fn check_settings(&self) -> Result<()> {
        if let Some(settings) = self.origin().settings() {
            settings.check(self.games)?;
        }
        check_range("every", self.every(), 1..=MAX_TURNS as u8)?;
        let problem = if self.games == 0 {
            "a run needs at least one game".into()
        } else if let Some(shard) = self.shard.filter(|shard| !shard.is_valid()) {
            format!("there is no shard {shard}").into()
        } else {
            return Ok(());
        };
        Err(Error::Invalid(problem))
    }

    pub fn check_part_count(&self) -> Result<()> {
        let Self { games, part_games, .. } = *self;
        check_part_games(part_games)?;
        if games.div_ceil(part_games) > MAX_PARTS {
            return Err(Error::Invalid(message!(
                "{games} games in parts of {part_games} are more than the limit of {MAX_PARTS} parts; \
                 lower {} or raise {}",
                "games",
                "part_games"
            )));
        }
        Ok(())
    }

    /// The work of playing this dataset's games.
    pub fn workload(&self) -> Workload {
        let positions = self.game_count() as f64 * self.settings().map_or(0.0, Settings::positions_per_game);
        Workload {
            subject: "these games",
            cpu_seconds: positions / POSITIONS_PER_SECOND,
            advice: message!("lower {} or the players' depth", "games"),
        }
    }

    /// The numbers of the games that this dataset holds.
    pub fn game_range(&self) -> Range<u64> {
        let Shard { index, count } = self.shard.unwrap_or(Shard::WHOLE);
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
        let games = self.game_range();
        let start = index * self.part_games;
        games.start.max(start)..games.end.min(start.saturating_add(self.part_games))
    }

    /// The path of a table's part, within the dataset.
    pub(super) fn file_name(&self, table: DatasetTable, games: &Range<u64>) -> String {
        format!("{table}/part-{:05}.parquet", games.start / self.part_games)
    }

    /// Whether these games are one of its parts.
    pub(super) fn has_part(&self, games: &Range<u64>) -> bool {
        !games.is_empty() && self.part_range(games.start / self.part_games) == *games
    }

    /// The numbers of the games that both runs hold, move for move.
    pub fn shared_games<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u64> + 'a {
        let games = if self.is_related_to(other) { self.game_range() } else { 0..0 };
        let games = games.start.max(other.game_range().start)..games.end.min(other.game_range().end);
        games.filter(|&game| self.shares_game(other, game))
    }

    /// Whether both runs hold a game of this number, move for move.
    pub fn shares_game(&self, other: &Self, game: u64) -> bool {
        let [ours, theirs] = [self, other].map(|run| run.settings().map(|settings| settings.pairing(game)));
        let is_held = self.game_range().contains(&game) && other.game_range().contains(&game);
        is_held && self.is_related_to(other) && ours == theirs
    }

    /// Whether games of one number and one pairing are the same in both.
    pub fn is_related_to(&self, other: &Self) -> bool {
        match (&self.source, &other.source) {
            (Provenance::Played(ours), Provenance::Played(theirs)) => {
                ours.seed == theirs.seed && ours.openings == theirs.openings
            }
            (Provenance::Imported(ours), Provenance::Imported(theirs)) => {
                ours.content_hash == theirs.content_hash
            }
            (Provenance::Round(ours), Provenance::Round(theirs)) => ours.content_hash == theirs.content_hash,
            (Provenance::Selected(ours), Provenance::Selected(theirs)) => {
                ours.content_hash == theirs.content_hash
            }
            _ => false,
        }
    }

    /// Each setting's flag and value. Runs are the same when these are.
    pub fn flags(&self) -> Flags {
        self.flags_with(true)
    }

    /// As [`flags`](Self::flags), with or without the content hashes of files.
    pub fn flags_with(&self, hashes: bool) -> Flags {
        let mut flags = vec![("--games", self.games.to_string()), ("--seed", self.seed().to_string())];
        let every = ("--every", self.every().to_string());
        let settings = match &self.source {
            Provenance::Played(settings) => settings,
            Provenance::Imported(Import { content_hash, occasions_hash, policies_hash, .. }) => {
                flags.extend([every, ("imported content", content_hash.clone())]);
                flags.extend(occasions_hash.clone().map(|hash| ("imported years and events", hash)));
                flags.extend(policies_hash.clone().map(|hash| ("imported policies", hash)));
                return [flags, self.cuts()].concat();
            }
            Provenance::Selected(Subset { content_hash, .. }) => {
                return [flags, vec![every, ("selected content", content_hash.clone())], self.cuts()]
                    .concat();
            }
            Provenance::Round(LoopRound { content_hash, .. }) => {
                return [flags, vec![every, ("round", content_hash.clone())], self.cuts()].concat();
            }
        };
        let name = |player: &Player| if hashes { player.identity() } else { player.text().to_owned() };
        let names = |players: &[Player]| players.iter().map(name).collect::<Vec<_>>().join(",");
        flags.extend([
            ("--black", names(&settings.black)),
            ("--white", names(&settings.white)),
            every,
            ("--opening-moves", settings.opening_moves.to_string()),
            ("--part-games", self.part_games.to_string()),
            ("--shard", self.shard.map_or("1/1".into(), |shard| shard.to_string())),
        ]);
        if let Some(openings) = &settings.openings {
            let value =
                if hashes { format!("(content {})", openings.content_hash) } else { openings.file.clone() };
            flags.push(("--openings", value));
        }
        if let Some(empties) = settings.exact_empties {
            flags.push(("--exact-empties", empties.to_string()));
        }
        flags
    }

    /// The flags of its parts and its shard, unless they are those of an import.
    fn cuts(&self) -> Flags {
        let part_games = Some(self.part_games).filter(|&games| games != DEFAULT_PART_GAMES);
        let part_games = part_games.map(|games| ("--part-games", games.to_string()));
        part_games.into_iter().chain(self.shard.map(|shard| ("--shard", shard.to_string()))).collect()
    }
}

pub fn check_part_games(part_games: u64) -> Result<()> {
    check_range("part_games", part_games, 1..=MAX_PART_GAMES)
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
                source: Provenance::Played(Settings::default()),
            };
            let covered =
                (1..=count).flat_map(|index| run(index).part_ranges().flatten().collect::<Vec<_>>());
            assert!(covered.eq(0..games));
        }
    }
}
