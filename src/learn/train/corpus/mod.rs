//! The rows of some datasets, by turn and by side of the split, read as a stream.

mod checks;
mod games;
mod pool;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::checks::{check_has_turns, refuse_ranges, refuse_repeats};
pub use self::games::WholeGames;
pub use self::pool::{Pool, RowBlock, TrainTest};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, hash};
use crate::data::generate::PairingSummary;
use crate::data::record::{Roster, RosterEntry, Sample};
use crate::data::split::{DatasetSplit, Division, Identity, SplitBy};
use crate::data::store::{Dataset, Part, Run, Sampling};
use crate::learn::spec::options::{Target, TrainingOptions};
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::clusters::group_of;
use crate::learn::stats::observation::Observation;
use crate::play::player::Pairing;
use crate::rules::othello::MAX_TURNS;

/// The most rows of a [`RowBlock`].
const BLOCK_ROWS: usize = 4096;

/// Bounds the memory of a scan on a large machine.
const MAX_READERS: usize = 8;

pub struct Corpus<'a> {
    pub options: &'a TrainingOptions,
    pub control: &'a Control,
    /// Each has its own fits.
    pub turns: Vec<TurnRange>,
    /// The fold that is held out for testing, from 0.
    pub fold: u8,
    /// In all the datasets, or in the whole run where they are only a share of it.
    pub games: u64,
    /// What the datasets are.
    pub runs: Vec<&'a Run>,
    /// The distinct pairings of all the datasets, which [`Observation::pairing`] indexes. An
    /// imported one has no players that could play again.
    pub pairings: Vec<Option<Pairing<'a>>>,
    pub summaries: Vec<PairingSummary>,
    /// What the games are known by, if by anything.
    pub identity: Option<Identity>,
    /// In place of the datasets, where they were read elsewhere.
    pub carried: WholeGames,
    /// Whether it is known which samples are of one game.
    knows_games: bool,
    /// Whether an imported game occurs twice.
    has_copies: bool,
    members: Vec<Member<'a>>,
    /// For each turn that is sampled, the index of its range.
    range_indexes: [Option<u8>; MAX_TURNS + 1],
    /// The greatest number that divides every sampled turn.
    stride: u8,
    /// The validation games of the groups below this are held out from the networks.
    held_out_groups: u16,
}

/// A dataset of a corpus.
struct Member<'a> {
    /// Its place among the members.
    index: u16,
    dataset: &'a Dataset,
    /// `None` for generated games, whose pairings say all that it would.
    roster: Option<Roster>,
    split: DatasetSplit,
    /// The games that give no rows.
    left_out: FxHashSet<u64>,
    /// The corpus's index of each game's pairing, to be read in a cycle.
    game_pairings: Vec<u16>,
}

impl Member<'_> {
    fn pairing(&self, game: u64) -> u16 {
        self.game_pairings[(game % self.game_pairings.len() as u64) as usize]
    }
}

impl<'a> Corpus<'a> {
    /// Checks every file of the datasets.
    pub fn open(datasets: &'a [Dataset], options: &'a TrainingOptions, control: &'a Control) -> Result<Self> {
        refuse_repeats(datasets, control)?;
        if options.target == Target::ExactScore {
            datasets.iter().try_for_each(Dataset::check_has_exact_score)?;
        }
        let mut corpus = Self::without_data(datasets.iter().map(Dataset::run).collect(), options, control)?;
        let Division { datasets: splits, identity, has_copies } =
            Division::new(datasets, options.split, control)?;
        corpus.identity = identity;
        corpus.has_copies = has_copies;
        for (index, (dataset, split)) in datasets.iter().zip(splits).enumerate() {
            let index =
                index.try_into().map_err(|_| Error::invalid("a run takes at most 65,536 datasets"))?;
            check_has_turns(dataset, options)?;
            if split.identity.is_none() && !dataset.run().has_game_column() {
                refuse_ranges(dataset, options)?;
                corpus.knows_games = false;
            }
            let own = dataset.read_pairings(control)?;
            let indexes = corpus.add_pairings(dataset.run(), own.summary.pairings)?;
            let game_pairings = own.of_games.into_iter().map(|index| indexes[usize::from(index)]).collect();
            let left_out = FxHashSet::default();
            corpus.members.push(Member {
                index,
                dataset,
                roster: own.roster,
                split,
                left_out,
                game_pairings,
            });
        }
        Ok(corpus)
    }

    /// A corpus that cannot be scanned, for fitting to what was gathered elsewhere.
    pub fn without_data(
        runs: Vec<&'a Run>,
        options: &'a TrainingOptions,
        control: &'a Control,
    ) -> Result<Self> {
        let turns = options.turns(&runs)?;
        let mut range_indexes = [None; MAX_TURNS + 1];
        for (index, range) in (0..).zip(&turns) {
            for turn in range.sampled(options.every) {
                range_indexes[usize::from(turn)] = Some(index);
            }
        }
        let mut corpus = Self {
            options,
            control,
            turns,
            fold: 0,
            games: runs.iter().map(|run| run.game_count()).sum(),
            runs,
            pairings: Vec::new(),
            summaries: Vec::new(),
            identity: None,
            carried: WholeGames::default(),
            knows_games: true,
            has_copies: false,
            members: Vec::new(),
            range_indexes,
            stride: options.stride(),
            held_out_groups: 0,
        };
        corpus.set_games(corpus.games);
        Ok(corpus)
    }

    /// For datasets that are only a share of a run of this many games.
    pub fn set_games(&mut self, games: u64) {
        self.games = games;
        self.held_out_groups = self.groups_to_hold_out();
    }

    /// The players of a row's game, and its year.
    pub fn entry_of(&self, row: &Observation) -> RosterEntry<'_> {
        let roster = self.members.get(usize::from(row.dataset)).and_then(|member| member.roster.as_ref());
        let pairing = &self.summaries[usize::from(row.pairing)];
        roster.map_or([pairing.black.as_str(), &pairing.white].into(), |roster| roster.entry(row.game.into()))
    }

    /// The fold that tests a row, whose game's number must be under 2³².
    pub fn fold_of(&self, row: &Observation) -> Option<u8> {
        let split = &self.members[usize::from(row.dataset)].split;
        split.of_row(row.game.into(), row.discs.black, row.discs.white).test_fold
    }

    /// The rows that a range of turns would have if every game reached its end.
    pub fn most_rows(&self, turn_index: usize) -> u64 {
        self.games * self.turns[turn_index].sampled(self.options.every).count() as u64
    }

    pub fn splits(&self) -> impl Iterator<Item = (&Dataset, &DatasetSplit)> {
        self.members.iter().map(|member| (member.dataset, &member.split))
    }

    /// Drops some games of the first dataset.
    pub fn leave_out(&mut self, games: FxHashSet<u64>) {
        self.games -= games.len() as u64;
        self.members[0].left_out = games;
    }

    /// Whether the rows of these turns come in clusters, and so are not independent.
    pub fn has_clusters(&self, range: TurnRange) -> bool {
        self.has_copies || self.options.split.by == SplitBy::Position || self.options.spans_turns(range)
    }

    /// Whether all the rows of a game are on one side. If not, a fit across turns would give a test
    /// row's result away.
    pub fn keeps_games_whole(&self) -> bool {
        self.knows_games && self.options.split.by == SplitBy::Game
    }

    /// Gives the index that each of a run's pairings has here.
    pub fn add_pairings(&mut self, run: &'a Run, summaries: Vec<PairingSummary>) -> Result<Vec<u16>> {
        let pairing = |game| run.origin().settings().map(|settings| settings.pairing(game));
        (0..).zip(summaries).map(|(game, summary)| self.add_pairing(pairing(game), summary)).collect()
    }

    fn add_pairing(&mut self, pairing: Option<Pairing<'a>>, summary: PairingSummary) -> Result<u16> {
        let is_same = |(known, named): (&Option<Pairing>, &PairingSummary)| {
            *known == pairing && named.black == summary.black && named.white == summary.white
        };
        let index = match self.pairings.iter().zip(&self.summaries).position(is_same) {
            Some(index) => {
                self.summaries[index].merge(&summary);
                index
            }
            None => {
                self.pairings.push(pairing);
                self.summaries.push(summary);
                self.pairings.len() - 1
            }
        };
        index.try_into().map_err(|_| Error::Failed("the datasets have more than 65536 pairings".into()))
    }

    /// Folds every row into one value for each range of turns. Parts are read in parallel and merged in
    /// order, so the result does not depend on the threads.
    pub fn scan<T: Default + Send>(
        &self,
        stage: &str,
        add: impl Fn(&mut T, RowBlock) + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<Vec<T>> {
        self.control.start(stage, self.members.iter().map(|member| member.dataset.game_count()).sum());
        let mut parts = Vec::new();
        for member in &self.members {
            parts.extend(member.dataset.parts().iter().map(|part| (member, part)));
        }
        let mut totals: Vec<T> = self.turns.iter().map(|_| T::default()).collect();
        for wave in parts.chunks(rayon::current_num_threads().min(MAX_READERS)) {
            let scanned: Vec<_> =
                wave.par_iter().map(|(member, part)| self.scan_part(member, part, &add)).collect();
            for part_totals in scanned {
                totals.par_iter_mut().zip(part_totals?).for_each(|(total, later)| merge(total, later));
            }
        }
        Ok(totals)
    }

    /// One thread reads the part, and all share its ranges of turns.
    fn scan_part<T: Default + Send>(
        &self,
        member: &Member,
        part: &Part,
        add: &(impl Fn(&mut T, RowBlock) + Sync),
    ) -> Result<Vec<T>> {
        let mut totals: Vec<T> = self.turns.iter().map(|_| T::default()).collect();
        let mut waiting = vec![Pool::default(); self.turns.len()];
        // The blocks are cut without regard to the row groups, and so is the rounding of their sums.
        let mut add_blocks = |waiting: &mut [Pool], are_last: bool| {
            totals.par_iter_mut().zip(waiting).enumerate().for_each(|(turn_index, (total, waiting))| {
                for is_test in [false, true] {
                    let rows = waiting.side(is_test);
                    let whole = rows.len() - rows.len() % BLOCK_ROWS;
                    for rows in rows[..whole].chunks(BLOCK_ROWS).chain(are_last.then(|| &rows[whole..])) {
                        add(total, RowBlock { turn_index, is_test, rows });
                    }
                    rows.drain(..whole);
                }
            });
        };
        let add_samples = |samples: &[Sample]| {
            let games = samples.chunk_by(|a, b| a.game == b.game);
            for game in games.take_while(|_| !self.control.is_cancelled()) {
                self.for_each_row(member, game, |range, is_test, row| waiting[range].side(is_test).push(row));
            }
            add_blocks(&mut waiting, false);
        };
        let exact = self.options.target == Target::ExactScore;
        member.dataset.visit_samples(
            part,
            Sampling { every: self.stride, exact },
            self.control,
            add_samples,
        )?;
        self.control.stop_if_cancelled()?;
        add_blocks(&mut waiting, true);
        self.control.advance(part.games.rows);
        Ok(totals)
    }

    /// Visits one game's samples as rows, each after its turn's index and whether it is a test row.
    fn for_each_row(
        &self,
        member: &Member,
        samples: &[Sample],
        mut visit: impl FnMut(usize, bool, Observation),
    ) {
        let options = self.options;
        let game = samples[0].game;
        if member.left_out.contains(&game) {
            return;
        }
        let pairing = member.pairing(game);
        let of_game = member.split.of_game(game);
        let first_turn = options.first_turn(member.dataset.run());
        for sample in samples.iter().filter(|sample| sample.turn >= first_turn) {
            let Some(&Some(turn_index)) = self.range_indexes.get(usize::from(sample.turn)) else { continue };
            let Some(label) = options.target.label(sample) else { continue };
            let place = member.split.of_position(of_game, sample.black_board, sample.white_board);
            let row = Observation {
                label,
                validation: place.chooses_penalty(),
                dataset: member.index,
                // Each turn draws other games, so that turns which share weights see more of them.
                rank: hash(Purpose::Subsample, options.seed, of_game.hash ^ u64::from(sample.turn)) as u16,
                pairing,
                group: group_of(place.hash),
                ..Observation::of_sample(sample)
            };
            visit(turn_index.into(), place.test_fold == Some(self.fold), row);
        }
    }
}
