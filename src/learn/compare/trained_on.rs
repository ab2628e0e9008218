//! Which games of a dataset some reports were trained on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::rescore::StoredModels;
use crate::base::control::Control;
use crate::base::error::{Error, Result, message, shown};
use crate::data::generate::Settings;
use crate::data::split::{GameKey, Identity, SplitRule, Unit};
use crate::data::store::{Dataset, Run};

#[derive(Clone, Debug, Default)]
pub struct TrainedOn {
    /// The numbers of the games that any report was trained on.
    pub games: FxHashSet<u64>,
    /// The reports, by index, that have imported training games and no list of them.
    pub unchecked: Vec<usize>,
}

impl TrainedOn {
    /// It is an error if no other game is left, or if imported games cannot be checked.
    pub fn find(reports: &[StoredModels], dataset: &Dataset, control: &Control) -> Result<Self> {
        let search = Search { dataset, identity: Identity::of(dataset, control)?, control };
        let mut found = Self::default();
        for (place, report) in reports.iter().enumerate() {
            for index in 0..report.experiment.datasets.len() {
                match search.games_from(report, index)? {
                    Some(games) => found.games.extend(games),
                    None if dataset.run().is_imported() => return Err(search.cannot_tell(report, index)),
                    None => found.unchecked.push(place),
                }
            }
        }
        found.unchecked.dedup();
        if found.games.len() as u64 >= dataset.game_count() {
            let cause = "has no game left to score: the reports were trained on every one";
            return Err(Error::file(dataset.path(), cause).saying(message!("; give {} other games", "on")));
        }
        Ok(found)
    }
}

/// A search of one dataset.
struct Search<'a> {
    dataset: &'a Dataset,
    identity: Option<Identity>,
    control: &'a Control,
}

impl Search<'_> {
    /// The games that a report learned from its dataset of this index. `None` if that cannot be told.
    fn games_from(&self, report: &StoredModels, index: usize) -> Result<Option<Vec<u64>>> {
        let own = self.dataset.run();
        let run = &report.experiment.datasets[index];
        let rule = report.experiment.options.split;
        let by_number = || own.shared_games(run).filter(|&game| is_trained_on(run, rule, game));
        // Another draw that happens to give the same moves is a fair test.
        if !own.is_imported() && !run.is_imported() {
            return self.generated_games_from(report, index).map(Some);
        }
        let is_split_by_number = !run.is_split_by_moves() && !run.is_subset();
        let is_same_import = is_split_by_number && own.shared_games(run).next().is_some();
        let Some(identity) = self.identity else { return Ok(is_same_import.then(|| by_number().collect())) };

        let mut lists = report.training_games.0.iter().filter(|list| list.dataset == index);
        if let Some(list) = lists.find(|list| list.identity.follows_from(identity)) {
            return self.games_where(list.identity, &|key| list.contains(key)).map(Some);
        }
        let keys = match run.settings() {
            Some(settings) if settings.check_players().is_ok() => {
                self.replayed_keys(run, settings, rule, identity)?
            }
            None if is_same_import => self.keys_of(&by_number().collect(), identity)?,
            _ => return Ok(None),
        };
        self.games_where(identity, &|key| keys.contains(&key)).map(Some)
    }

    /// As [`games_from`](Self::games_from), where neither dataset was imported.
    fn generated_games_from(&self, report: &StoredModels, index: usize) -> Result<Vec<u64>> {
        let run = &report.experiment.datasets[index];
        let rule = report.experiment.options.split;
        let mut games = Vec::new();
        self.dataset.visit_origins(self.control, &mut |game, origin| {
            let is_shared = self.dataset.run().origin().shares_game(run.origin(), origin);
            games.extend((is_shared && is_trained_on(run, rule, origin)).then_some(game));
        })?;
        // A selection has only some of its run's training games.
        let list = report.training_games.0.iter().find(|list| list.dataset == index);
        if let Some(list) = list.filter(|_| run.is_subset() && !games.is_empty()) {
            let listed = self.games_where(list.identity, &|key| list.contains(key))?;
            games.retain(|game| listed.binary_search(game).is_ok());
        }
        Ok(games)
    }

    fn games_where(&self, identity: Identity, is_wanted: &dyn Fn(u64) -> bool) -> Result<Vec<u64>> {
        let mut games = Vec::new();
        identity.visit_keys(self.dataset, self.control, &mut |GameKey { game, key }| {
            games.extend(is_wanted(key).then_some(game));
        })?;
        Ok(games)
    }

    fn keys_of(&self, games: &FxHashSet<u64>, identity: Identity) -> Result<FxHashSet<u64>> {
        let mut keys = FxHashSet::default();
        identity.visit_keys(self.dataset, self.control, &mut |GameKey { game, key }| {
            keys.extend(games.contains(&game).then_some(key));
        })?;
        Ok(keys)
    }

    /// The keys of this dataset that a run's training games also have, found by playing them again.
    fn replayed_keys(
        &self,
        run: &Run,
        settings: &Settings,
        rule: SplitRule,
        identity: Identity,
    ) -> Result<FxHashSet<u64>> {
        let mut is_found = FxHashMap::default();
        identity.visit_keys(self.dataset, self.control, &mut |game| is_found.extend([(game.key, false)]))?;
        run.workload().announce_hours(self.control);
        self.control.start("Replaying the training games", run.game_count());
        let key = |game, record: &_| is_trained_on(run, rule, game).then(|| identity.key_of(record))?;
        settings.visit_played(run.game_range(), self.control, &key, &mut |key| {
            is_found.entry(key).and_modify(|found| *found = true);
        })?;
        Ok(is_found.into_iter().filter(|&(_, found)| found).map(|(key, _)| key).collect())
    }

    fn cannot_tell(&self, report: &StoredModels, index: usize) -> Error {
        let folder = shown(report.folder);
        let is_listed = report.training_games.0.iter().any(|list| list.dataset == index);
        if self.identity.is_none() || is_listed {
            let cause =
                format!("has too few of each game's samples to tell whether {folder} was trained on them");
            return Error::file(self.dataset.path(), cause).saying(message!("; give {} whole games", "on"));
        }
        let cause = "does not list its training games, so they cannot be kept out of imported ones";
        Error::file(report.folder, cause)
            .saying(message!("; train it again, or give {} generated games", "on"))
    }
}

/// For a run that is split by its games' numbers.
fn is_trained_on(run: &Run, rule: SplitRule, game: u64) -> bool {
    rule.trains_on(Unit { seed: run.seed(), key: game })
}
