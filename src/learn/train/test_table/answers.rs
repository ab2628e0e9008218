//! Which models are level, where each is wrong, and the worst misses.

use polars::prelude::{Int64Chunked, IntoGroupsType, PlSmallStr};

use super::{GameFacts, TestBlock, TestTable};
use crate::base::error::{Error, Result};
use crate::data::store::UNKNOWN_PLAYER;
use crate::learn::stats::clusters::GroupedSums;
use crate::learn::stats::estimate::Estimate;
use crate::learn::stats::folds::PAIRED_WIDENING;
use crate::learn::stats::observation::Observation;
use crate::learn::stats::sums::Sums;
use crate::learn::stats::verdict::Verdict;
use crate::rules::othello::Board;

/// A group with fewer test games than this has no figure.
pub const FEWEST_SLICE_GAMES: u64 = 30;

/// The largest margin of each band, in discs.
const MARGIN_BANDS: [i64; 4] = [9, 19, 39, 64];

/// The misses that are kept of each range of turns.
const MISSES: usize = 10;

/// What the test rows of one range of turns show.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Of every model but the best.
    pub differences: Vec<PairedDifference>,
    pub slices: Vec<Slice>,
    /// The best model's, the worst first, and no two of one game.
    pub misses: Vec<Miss>,
}

/// A model's error minus the best model's, on the rows that both were measured on.
#[derive(Clone, Debug)]
pub struct PairedDifference {
    pub model: String,
    pub difference: Estimate,
}

impl PairedDifference {
    pub fn is_worse(&self) -> bool {
        Verdict::of(self.difference) == Verdict::Worse
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SliceBy {
    Pairing,
    Margin,
    Year,
}

impl SliceBy {
    pub const ALL: [Self; 3] = [Self::Pairing, Self::Margin, Self::Year];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pairing => "pairing",
            Self::Margin => "margin",
            Self::Year => "year",
        }
    }

    /// What the rows of one group share. `None` for a row that is in no group.
    fn key(self, table: &TestTable, row: &Observation, game: &GameFacts) -> Option<i64> {
        match self {
            Self::Pairing => {
                let is_named = game.players.iter().any(|&name| table.names.known(name).is_some());
                is_named.then(|| i64::from(game.players[0]) << u32::BITS | i64::from(game.players[1]))
            }
            Self::Margin => MARGIN_BANDS.into_iter().find(|&most| i64::from(row.label).abs() <= most),
            Self::Year => game.year.map(i64::from),
        }
    }

    fn label(self, table: &TestTable, key: i64) -> String {
        match self {
            Self::Pairing => table.pairing_label([(key >> u32::BITS) as u32, key as u32]),
            Self::Margin => {
                let least = MARGIN_BANDS.into_iter().rfind(|&most| most < key).map_or(0, |most| most + 1);
                format!("{least}-{key}")
            }
            Self::Year => key.to_string(),
        }
    }
}

/// One model's error on one group of rows.
#[derive(Clone, Debug)]
pub struct Slice {
    pub model: String,
    pub by: SliceBy,
    pub group: String,
    pub rows: u64,
    pub games: u64,
    pub mae: Estimate,
}

#[derive(Clone, Debug)]
pub struct Miss {
    pub model: String,
    /// An index among the run's datasets.
    pub dataset: u16,
    pub game: u32,
    /// `None` if neither player is known.
    pub pairing: Option<String>,
    pub board: Board,
    pub predicted: f64,
    pub actual: i8,
}

impl Miss {
    pub fn size(&self) -> f64 {
        (self.predicted - f64::from(self.actual)).abs()
    }
}

/// The mean of a value that some rows have.
#[derive(Default)]
struct Mean {
    sums: Sums,
    by_cluster: GroupedSums,
    games: u64,
}

impl Mean {
    /// The rows are in order, so those of a game are together.
    fn of(
        block: &TestBlock,
        rows: impl Iterator<Item = usize>,
        value: impl Fn(usize) -> Option<f64>,
    ) -> Self {
        let mut mean = Self::default();
        let mut latest_game = None;
        for index in rows {
            let Some(value) = value(index) else { continue };
            let row = &block.rows[index];
            mean.sums.add(value);
            mean.by_cluster.add(row.group, value);
            mean.games += u64::from(latest_game.replace(row.game) != Some(row.game));
        }
        mean
    }

    fn estimate(&self, has_clusters: bool) -> Option<Estimate> {
        if has_clusters { self.sums.clustered_estimate(&self.by_cluster) } else { self.sums.estimate() }
    }
}

impl TestTable {
    /// Those of one range of turns, whose best model has the name `best`.
    pub fn answers(&self, turn_index: usize, best: &str, has_clusters: bool) -> Result<Answers> {
        let block = &self.blocks[turn_index];
        let best = self.models.iter().position(|model| model.name() == best).expect("it has a column");
        let mut slices = Vec::new();
        for by in SliceBy::ALL {
            slices.extend(self.slices(block, by, has_clusters)?);
        }
        let differences = self.differences(block, best, has_clusters);
        Ok(Answers { differences, slices, misses: self.misses(block, best) })
    }

    fn models_with_errors(&self) -> impl Iterator<Item = usize> {
        (0..self.models.len()).filter(|&model| self.models[model].has_mae())
    }

    fn differences(&self, block: &TestBlock, best: usize, has_clusters: bool) -> Vec<PairedDifference> {
        let widening = if self.has_folds { PAIRED_WIDENING } else { 1.0 };
        let difference = |model: usize| {
            let of_row = |row| Some(block.absolute_error(model, row)? - block.absolute_error(best, row)?);
            let mean = Mean::of(block, 0..block.rows.len(), of_row).estimate(has_clusters)?;
            Some(PairedDifference {
                model: self.models[model].to_string(),
                difference: mean.widened(widening),
            })
        };
        self.models_with_errors().filter(|&model| model != best).filter_map(difference).collect()
    }

    fn slices(&self, block: &TestBlock, by: SliceBy, has_clusters: bool) -> Result<Vec<Slice>> {
        let keys = block.rows.iter().zip(&block.games).map(|(row, game)| by.key(self, row, game));
        let mut slices = Vec::new();
        for Group { key, rows } in groups(keys.collect())? {
            for model in self.models_with_errors() {
                let mean = Mean::of(block, rows.iter().copied(), |row| block.absolute_error(model, row));
                let mae = mean.estimate(has_clusters).filter(|_| mean.games >= FEWEST_SLICE_GAMES);
                slices.extend(mae.map(|mae| Slice {
                    model: self.models[model].to_string(),
                    by,
                    group: by.label(self, key),
                    rows: mean.sums.count,
                    games: mean.games,
                    mae,
                }));
            }
        }
        if by == SliceBy::Pairing {
            slices.sort_by(|a, b| a.group.cmp(&b.group));
        }
        Ok(slices)
    }

    fn misses(&self, block: &TestBlock, model: usize) -> Vec<Miss> {
        let is_open = |&row: &usize| block.rows[row].to_move.is_some();
        let sized = |row| Some((block.absolute_error(model, row)?, row));
        let mut worst: Vec<(f64, usize)> = (0..block.rows.len()).filter(is_open).filter_map(sized).collect();
        worst.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut misses: Vec<Miss> = Vec::new();
        for (_, index) in worst {
            let row = &block.rows[index];
            if misses.len() == MISSES {
                break;
            } else if misses.iter().any(|miss| (miss.dataset, miss.game) == (row.dataset, row.game)) {
                continue;
            }
            let game = &block.games[index];
            misses.push(Miss {
                model: self.models[model].to_string(),
                dataset: row.dataset,
                game: row.game,
                pairing: SliceBy::Pairing.key(self, row, game).map(|_| self.pairing_label(game.players)),
                board: row.board(),
                predicted: block.predictions[model][index].into(),
                actual: row.label,
            });
        }
        misses
    }

    fn pairing_label(&self, players: [u32; 2]) -> String {
        let name = |index| self.names.known(index).map_or(UNKNOWN_PLAYER, |index| self.names.get(index));
        players.map(name).join(" v ")
    }
}

struct Group {
    key: i64,
    rows: Vec<usize>,
}

/// The groups that have rows enough for a figure, in order of their keys.
fn groups(keys: Vec<Option<i64>>) -> Result<Vec<Group>> {
    const NO_KEY: i64 = -1;
    if keys.iter().all(Option::is_none) {
        return Ok(Vec::new());
    }
    let column =
        Int64Chunked::from_vec(PlSmallStr::EMPTY, keys.iter().map(|key| key.unwrap_or(NO_KEY)).collect());
    // polars' own threads would ignore the run's number, and a forked process would inherit them dead.
    let [is_threaded, is_sorted] = [false; 2];
    let grouped =
        column.group_tuples(is_threaded, is_sorted).map_err(|cause| Error::failed(cause.to_string()))?;

    let mut groups = Vec::new();
    for rows in grouped.unwrap_idx().all().iter().filter(|rows| rows.len() as u64 >= FEWEST_SLICE_GAMES) {
        let rows: Vec<usize> = rows.iter().map(|&row| row as usize).collect();
        groups.extend(keys[rows[0]].map(|key| Group { key, rows }));
    }
    groups.sort_by_key(|group| group.key);
    Ok(groups)
}
