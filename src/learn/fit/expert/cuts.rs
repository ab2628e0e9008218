//! Measuring how well a network's shallow searches foretell its deep ones.

use std::sync::Arc;

use rayon::prelude::*;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::play::eval::DISC;
use crate::play::eval::position::Discs;
use crate::play::eval::probcut::{Cut, ProbCut};
use crate::play::eval::views::ExpertWeights;
use crate::play::eval::views::stages::StagedNetwork;
use crate::play::search::endgame::PROBCUT_FROM;
use crate::play::search::selective::{LeafEvaluator, SelectiveSearch};
use crate::play::search::transposition::{INFINITY, Memory};
use crate::play::solve;
use crate::rules::game::until_cancelled;

/// The empty squares at which searches that stop short of the end are compared.
const MIDGAME_EMPTIES: [u8; 7] = [52, 44, 36, 30, 24, 19, 14];
/// The searches that are measured go this much further than those of the games, up to a limit.
const FURTHER: u8 = 5;
const DEEPEST: u8 = 10;
const MOST_EMPTIES: u8 = 18;

/// A deviation from this many positions is good to 4%. With fewer than the least there is no cut.
const POSITIONS_PER_CUT: usize = 300;
const FEWEST_POSITIONS: usize = 5;
const TABLE_BYTES: usize = 64 << 10;

/// How far the games were searched.
#[derive(Clone, Copy)]
pub struct CutPlan {
    pub depth: u8,
    pub exact: u8,
}

impl CutPlan {
    /// Each depth is measured with the cuts of those before it, as it will be searched.
    pub(super) fn measure(
        self,
        network: &StagedNetwork,
        positions: &[Discs],
        control: &Control,
    ) -> Result<ProbCut> {
        let deepest = (self.depth + FURTHER).min(DEEPEST);
        let endings = PROBCUT_FROM as u8..=(self.exact + FURTHER).min(MOST_EMPTIES);
        control.start("Measuring ProbCut", u64::from(deepest) + endings.len() as u64);
        let mut cuts = Vec::new();
        for depth in 1..=deepest {
            let evaluator = evaluator_with(network, &cuts);
            let probe_depth = if depth == 1 { 0 } else { (depth / 4 * 2 + depth % 2).min(depth - 2) };
            for empties in MIDGAME_EMPTIES {
                cuts.extend(
                    Comparison { empties, depth, probe_depth }.measure(&evaluator, positions, control)?,
                );
            }
            control.advance(1);
        }
        let evaluator = evaluator_with(network, &cuts);
        for empties in endings {
            let probe_depth = (empties - 8) / 4 * 2 + empties % 2;
            cuts.extend(
                Comparison { empties, depth: empties, probe_depth }
                    .measure(&evaluator, positions, control)?,
            );
            control.advance(1);
        }
        Ok(sound(cuts))
    }
}

fn sound(cuts: Vec<Cut>) -> ProbCut {
    ProbCut::new(cuts).expect("every probe is shallower than its search")
}

fn evaluator_with(network: &StagedNetwork, cuts: &[Cut]) -> LeafEvaluator {
    LeafEvaluator::of(Arc::new(ExpertWeights { network: network.clone(), probcut: sound(cuts.to_vec()) }))
}

/// Two searches of the positions with some number of empty squares.
#[derive(Clone, Copy)]
struct Comparison {
    empties: u8,
    depth: u8,
    probe_depth: u8,
}

impl Comparison {
    fn measure(
        self,
        evaluator: &LeafEvaluator,
        positions: &[Discs],
        control: &Control,
    ) -> Result<Option<Cut>> {
        let Self { empties, depth, probe_depth } = self;
        // A midgame cut serves both sides, so it is measured on both.
        let is_wanted = |discs: &&Discs| {
            let found = discs.empty_count() as u8;
            found == empties || (depth < empties && found == empties + 1)
        };
        let chosen: Vec<Discs> =
            positions.iter().filter(is_wanted).take(POSITIONS_PER_CUT).copied().collect();
        if chosen.len() < FEWEST_POSITIONS {
            return Ok(None);
        }
        let gaps: Vec<f64> =
            chosen.par_iter().map(|&discs| self.gap(evaluator, discs, control)).collect::<Result<_>>()?;
        let bias = gaps.iter().sum::<f64>() / gaps.len() as f64;
        let variance = gaps.iter().map(|gap| (gap - bias).powi(2)).sum::<f64>() / (gaps.len() - 1) as f64;
        Ok(Some(Cut {
            empties,
            depth,
            probe_depth,
            bias: bias.round() as i16,
            deviation: variance.sqrt().round() as i16,
        }))
    }

    /// The deep value less the probe's.
    fn gap(self, evaluator: &LeafEvaluator, discs: Discs, control: &Control) -> Result<f64> {
        let memory = Memory::new(TABLE_BYTES).expect("a small table");
        let value_at = |depth| {
            until_cancelled(control, |stop| {
                let mut search = SelectiveSearch::new(evaluator, &memory, control.simd(), stop);
                let node = search.node(discs);
                search.search(node, depth, -INFINITY, INFINITY)
            })
        };
        let probe = value_at(self.probe_depth)?;
        let deep = match self.depth == self.empties {
            true => DISC * solve::exact_score(&discs.board(), control)?,
            false => value_at(self.depth)?,
        };
        Ok((deep - probe).into())
    }
}
