//! A split of some datasets together, in which all the copies of an imported game have one place.

use rustc_hash::FxHashMap;

use super::identity::{GameKey, Identity, position_key};
use super::rule::{Placement, SplitBy, SplitRule, Unit};
use crate::base::control::Control;
use crate::base::error::{Error, Result, message};
use crate::data::store::{Dataset, StoredGame};

#[derive(Default)]
pub struct Division {
    /// One for each dataset.
    pub datasets: Vec<DatasetSplit>,
    /// What the games of them all are known by. `None` only for a lone table that has none.
    pub identity: Option<Identity>,
    /// Whether an imported game occurs twice, so that games are not independent.
    pub has_copies: bool,
}

/// Where the games and the positions of one dataset are.
pub struct DatasetSplit {
    /// The fullest that its games have.
    pub identity: Option<Identity>,
    rule: SplitRule,
    seed: u64,
    /// One for all the datasets, or a position that two of them have could be on both sides.
    position_seed: u64,
    first_game: u64,
    /// Each game's, unless it is placed by its number.
    keys: Vec<u64>,
    /// The games that go where a copy of theirs does.
    moved: FxHashMap<u64, Unit>,
}

impl Division {
    pub fn new(datasets: &[Dataset], rule: SplitRule, control: &Control) -> Result<Self> {
        let mut division = Self { identity: Some(Identity::Moves), ..Self::default() };
        for dataset in datasets {
            let split = DatasetSplit::alone(dataset, rule, datasets[0].run().seed(), control)?;
            division.identity = division.identity.zip(split.identity).and_then(|(a, b)| a.shared_with(b));
            if division.identity.is_none() && datasets.len() > 1 {
                let cause = "has too few of each game's samples to find its copies in the other datasets";
                let advice = message!("; import whole games, or their samples exported {} game", "with");
                return Err(Error::file(dataset.path(), cause).saying(advice));
            }
            division.datasets.push(split);
        }
        if let Some(identity) = division.identity {
            division.join_copies(datasets, identity, control)?;
        }
        Ok(division)
    }

    /// Moves each copy of an imported game to the least of their units, which the order of the datasets
    /// does not change. A game with no copy stays where its own dataset has it.
    fn join_copies(&mut self, datasets: &[Dataset], identity: Identity, control: &Control) -> Result<()> {
        let mut places: FxHashMap<u64, Unit> = FxHashMap::default();
        for (dataset, split) in datasets.iter().zip(&self.datasets) {
            if dataset.run().is_imported() {
                identity.visit_keys(dataset, control, &mut |GameKey { game, key }| {
                    let unit = split.unit(game);
                    places.entry(key).and_modify(|least| *least = unit.min(*least)).or_insert(unit);
                })?;
            }
        }
        if places.is_empty() {
            return Ok(());
        }
        let mut occurrences = 0;
        for (dataset, split) in datasets.iter().zip(&mut self.datasets) {
            identity.visit_keys(dataset, control, &mut |GameKey { game, key }| {
                let Some(&place) = places.get(&key) else { return };
                occurrences += 1;
                if place != split.unit(game) {
                    split.moved.insert(game, place);
                }
            })?;
        }
        self.has_copies = occurrences > places.len();
        Ok(())
    }
}

impl DatasetSplit {
    /// As `train` splits this dataset when it is given no other.
    pub fn of(dataset: &Dataset, rule: SplitRule, control: &Control) -> Result<Self> {
        Ok(Division::new(std::slice::from_ref(dataset), rule, control)?.datasets.remove(0))
    }

    /// With no regard for copies.
    fn alone(dataset: &Dataset, rule: SplitRule, position_seed: u64, control: &Control) -> Result<Self> {
        let run = dataset.run();
        let mut keys = Vec::new();
        if run.is_subset() {
            let mut add = |game: &StoredGame| keys.push(game.entry.origin.split_key);
            dataset.visit_stored_games("Identifying games", control, &mut add)?;
        } else if run.is_split_by_moves() {
            Identity::Moves.visit_keys(dataset, control, &mut |game| keys.push(game.key))?;
        }
        Ok(Self {
            identity: Identity::of(dataset, control)?,
            rule,
            seed: run.seed(),
            position_seed,
            first_game: run.game_range().start,
            keys,
            moved: FxHashMap::default(),
        })
    }

    #[inline]
    pub fn unit(&self, game: u64) -> Unit {
        let key = self.keys.get(game.wrapping_sub(self.first_game) as usize).copied().unwrap_or(game);
        self.moved.get(&game).copied().unwrap_or(Unit { seed: self.seed, key })
    }

    /// In a split by position, a game has no place of its own but its hash.
    #[inline]
    pub fn of_game(&self, game: u64) -> Placement {
        self.rule.place(self.unit(game))
    }

    /// The place of a position, given that of its game.
    #[inline]
    pub fn of_position(&self, game: Placement, black: u64, white: u64) -> Placement {
        match self.rule.by {
            SplitBy::Game => game,
            SplitBy::Position => {
                self.rule.place(Unit { seed: self.position_seed, key: position_key(black, white) })
            }
        }
    }

    pub fn of_row(&self, game: u64, black: u64, white: u64) -> Placement {
        self.of_position(self.of_game(game), black, white)
    }

    /// Whether the saved models may have learned from any position of a game.
    pub fn is_trained_on(&self, game: u64) -> bool {
        self.rule.trains_on(self.unit(game))
    }
}
