//! Which games a run has: how many differ, and which of them its models learn from.

use super::corpus::Corpus;
use crate::base::error::Result;
use crate::data::record::TurnSet;
use crate::data::split::{DatasetSplit, GameKey, Identity};
use crate::data::store::{Dataset, Run};
use crate::learn::stats::distinct::DistinctHashes;

/// The training games of a generated run take about 11 bytes for each of its games.
const MOST_LISTED_GAMES: u64 = 50_000_000;

/// Players who look at more positions a game than this are not played again to find their games.
const MOST_REPLAYED_COST: f64 = 20_000.0;

#[derive(Default)]
pub struct Census {
    /// `None` if the games are not known.
    pub distinct: Option<DistinctHashes>,
    pub training: TrainingGames,
}

/// The games that a run's saved models learned from, as far as their seeds do not name them.
#[derive(Clone, Debug, Default)]
pub struct TrainingGames(pub Vec<GameList>);

/// The training games of one dataset, known in one way.
#[derive(Clone, Debug)]
pub struct GameList {
    /// An index among the run's datasets.
    pub dataset: usize,
    pub identity: Identity,
    /// Sorted, each once.
    pub keys: Vec<u64>,
}

impl Census {
    pub fn take(corpus: &Corpus) -> Result<Self> {
        let Some(identity) = corpus.identity else { return Ok(Self::default()) };
        let mut distinct = DistinctHashes::default();
        let mut lists = Vec::new();
        for (index, (dataset, split)) in corpus.splits().enumerate() {
            identity.visit_keys(dataset, corpus.control, &mut |game| distinct.add(game.key))?;
            for identity in listed_identities(dataset, split) {
                let mut list = GameList { dataset: index, identity, keys: Vec::new() };
                identity.visit_keys(dataset, corpus.control, &mut |GameKey { game, key }| {
                    list.keys.extend(split.is_trained_on(game).then_some(key));
                })?;
                list.sort();
                lists.push(list);
            }
        }
        distinct.compact();
        Ok(Self { distinct: Some(distinct), training: TrainingGames(lists) })
    }

    /// Adds another shard of the same run. What either lacks, the sum lacks.
    pub fn merge(&mut self, other: Self) {
        self.distinct = self.distinct.take().zip(other.distinct).map(|(mut ours, theirs)| {
            ours.merge(theirs);
            ours
        });
        self.training.0.truncate(other.training.0.len());
        for (ours, theirs) in self.training.0.iter_mut().zip(other.training.0) {
            ours.keys.extend(theirs.keys);
            ours.sort();
        }
    }
}

impl GameList {
    fn sort(&mut self) {
        // A stable sort only has to merge two lists that are each in order.
        self.keys.sort();
        self.keys.dedup();
    }

    pub fn contains(&self, key: u64) -> bool {
        self.keys.binary_search(&key).is_ok()
    }
}

/// Games with moves are also listed by their samples, to be found in a table of those.
fn listed_identities(dataset: &Dataset, split: &DatasetSplit) -> Vec<Identity> {
    let run = dataset.run();
    match split.identity {
        _ if is_named_by_seed(run) || !run.is_imported() && run.games > MOST_LISTED_GAMES => Vec::new(),
        Some(Identity::Moves) => vec![Identity::Moves, Identity::Samples(TurnSet::multiples_of(run.every()))],
        own => Vec::from_iter(own),
    }
}

/// Whether any release can play a run's games again from its manifest alone, and quickly.
fn is_named_by_seed(run: &Run) -> bool {
    run.settings().is_some_and(|settings| {
        let mut players = settings.black.iter().chain(&settings.white);
        settings.openings.is_none()
            && players.all(|player| player.is_basic() && player.positions_per_game() <= MOST_REPLAYED_COST)
    })
}
