//! How long `expert` thinks, and the stages of its search.

use std::time::Duration;

use crate::play::eval::position::Discs;
use crate::play::eval::probcut::Confidence;
use crate::play::search::endgame::{self, PROBCUT_FROM};
use crate::play::search::transposition::Effort;

/// A round figure for one core.
const NODES_PER_SECOND: f64 = 1e7;
/// A search that can reach the end stops deepening this many plies short of it, and solves instead.
const SOLVING_GAP: u8 = 9;

/// A search ends at the first of these that it meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    pub depth: Option<u8>,
    pub nodes: Option<u64>,
    pub time: Option<Duration>,
    /// With up to this many empty squares, `depth` and `nodes` give way, and the position is solved.
    pub exact: u8,
    /// Whether no one asked for this limit, so that a game's clock or a GUI may replace it.
    pub is_default: bool,
}

impl Limit {
    /// It ends only when the position is solved.
    pub const NONE: Self = Self { depth: None, nodes: None, time: None, exact: 0, is_default: false };

    /// A few milliseconds a move, and the same moves on every machine.
    pub const USUAL: Self = Self { is_default: true, ..Self::nodes(100_000, 0) };

    pub const fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::NONE }
    }

    pub const fn depth(depth: u8, exact: u8) -> Self {
        Self { depth: Some(depth), exact, ..Self::NONE }
    }

    pub const fn nodes(nodes: u64, exact: u8) -> Self {
        Self { nodes: Some(nodes), exact, ..Self::NONE }
    }

    /// The limit that holds in one position.
    pub(super) fn at(self, discs: Discs) -> Self {
        if discs.empty_count() <= self.exact.into() {
            Self { depth: None, nodes: None, ..self }
        } else {
            self
        }
    }

    /// Iterative deepening, and then the endgame at rising confidence.
    pub(super) fn stages(self, discs: Discs) -> Vec<Effort> {
        let empties = discs.empty_count() as u8;
        let short_of_end = self.depth.filter(|&depth| depth < empties);
        let deepest = short_of_end.unwrap_or(empties.saturating_sub(SOLVING_GAP).max(1));
        // Where any stage may be the last, each is worth having. Otherwise every other one is quicker.
        let may_be_cut_short = self.nodes.is_some() || self.time.is_some();
        let is_wanted = |depth: &u8| may_be_cut_short || (deepest - depth).is_multiple_of(2);
        let depths = (1..=deepest).filter(|&depth| depth < empties).filter(is_wanted);
        let mut stages: Vec<Effort> =
            depths.map(|depth| Effort { depth, confidence: Confidence::USUAL }).collect();
        if short_of_end.is_none() {
            // Each level prepares the next, but only a large ending repays that.
            let is_wanted = |confidence: &Confidence| {
                let needed =
                    PROBCUT_FROM + if may_be_cut_short { 2 } else { 6 } + 2 * u32::from(confidence.0);
                *confidence == Confidence::CERTAIN || u32::from(empties) >= needed
            };
            stages.extend(
                Confidence::rising()
                    .filter(is_wanted)
                    .map(|confidence| Effort { depth: empties, confidence }),
            );
        }
        stages
    }

    /// Roughly how many seconds a move takes with this many empty squares.
    pub fn seconds(self, empties: usize) -> f64 {
        let mut seconds = endgame::seconds_to_solve(empties);
        if empties > self.exact.into() {
            if let Some(depth) = self.depth.filter(|&depth| usize::from(depth) < empties) {
                seconds = 20.0 * 2f64.powi(depth.into()) / NODES_PER_SECOND;
            }
            if let Some(nodes) = self.nodes {
                seconds = seconds.min(nodes as f64 / NODES_PER_SECOND);
            }
        }
        self.time.map_or(seconds, |time| seconds.min(time.as_secs_f64()))
    }

    /// Roughly how long one side thinks in a game.
    pub fn seconds_per_game(self) -> f64 {
        (1..=60).map(|empties| self.seconds(empties)).sum::<f64>() / 2.0
    }

    /// A table that is larger than it need be takes time to clear, and misses the CPU's caches. Its
    /// size has a say in the moves, so a change here changes the games that a seed names.
    pub(super) fn table_bytes(self) -> usize {
        const SMALLEST: u64 = 16 << 10;
        const LARGEST: u64 = 64 << 20;
        const BYTES_PER_NODE: u64 = 4;
        const BYTES_PER_MILLISECOND: u64 = 40_000;
        let by_depth = self.depth.map_or(LARGEST, |depth| 128 << depth.min(32));
        let by_nodes = self.nodes.map_or(LARGEST, |nodes| nodes.saturating_mul(BYTES_PER_NODE));
        let by_time = self.time.map_or(LARGEST, |time| time.as_millis() as u64 * BYTES_PER_MILLISECOND);
        let for_ending = 4 << self.exact.min(32);
        by_depth.min(by_nodes).max(for_ending).min(by_time).clamp(SMALLEST, LARGEST) as usize
    }
}
