//! What each kind of fit leaves behind, and how it predicts Black's final score.

use serde::{Deserialize, Serialize};

use super::classes::ClassWeights;
use super::discs::{COLUMNS, DiscWeights, Discs};
use super::features::{self, Features};
use super::patterns::PatternWeights;
use super::rounded;
use crate::base::simd::{Lanes, Simd, WIDEST, with_lanes};
use crate::rules::game::{Game, Side};
use crate::rules::othello::Board;

const NEIGHBOURS: usize = 5;

/// Model files store the variants by position, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Predictor {
    Constant(f64),
    Discs(DiscWeights),
    Classes(ClassWeights),
    Tree(Vec<Node>),
    Neighbours(Neighbours),
    /// Weights on [`black_features`].
    Features(Vec<f64>),
    Patterns(PatternWeights),
    Rounded(#[serde(with = "rounded")] PatternWeights),
}

impl Predictor {
    /// The same predictor in a form that stores smaller, if it has one.
    pub fn rounded(self) -> Self {
        match self {
            Self::Patterns(weights) => Self::Rounded(rounded::round(weights)),
            other => other,
        }
    }

    pub fn patterns(&self) -> Option<&PatternWeights> {
        match self {
            Self::Patterns(weights) | Self::Rounded(weights) => Some(weights),
            _ => None,
        }
    }

    pub fn predict(&self, board: &Board, simd: Simd) -> f64 {
        match self {
            Self::Constant(score) => *score,
            Self::Discs(weights) => weights.predict(board.into()),
            Self::Classes(classes) => with_lanes!(simd, |_| classes.predict(board.into())).into(),
            Self::Tree(nodes) => descend(nodes, board.into()).into(),
            Self::Neighbours(rows) => with_lanes!(simd, |lanes| rows.vote(lanes, board.into())).into(),
            Self::Features(weights) => {
                let features = with_lanes!(simd, |_| black_features(board));
                features.iter().zip(weights).map(|(&feature, weight)| f64::from(feature) * weight).sum()
            }
            Self::Patterns(weights) | Self::Rounded(weights) => with_lanes!(simd, |_| weights.predict(board)),
        }
    }

    /// Whether predicting is sure to end, and to stay within its tables.
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Discs(_) => true,
            Self::Classes(classes) => classes.is_sound(),
            Self::Tree(nodes) => {
                let leads_on = |(at, node): (usize, &Node)| match *node {
                    Node::Leaf(_) => true,
                    Node::Split { column, present } => {
                        usize::from(column) < COLUMNS && (at + 1..nodes.len()).contains(&(present as usize))
                    }
                };
                !nodes.is_empty() && nodes.iter().enumerate().all(leads_on)
            }
            Self::Neighbours(Neighbours { black, white, scores }) => {
                !scores.is_empty()
                    && black.len() == white.len()
                    && black.len() == scores.len().next_multiple_of(WIDEST)
            }
            Self::Features(weights) => weights.len() == features::COUNT,
            Self::Patterns(weights) | Self::Rounded(weights) => weights.is_sound(),
        }
    }
}

/// The features from Black's side. The side feature is 0 unless passes have upset the usual order:
/// then it is 1 with Black to move, and -1 with White. So a fit also suits the next turn.
#[inline(always)]
pub fn black_features(board: &Board) -> Features {
    let side = i8::from(board.to_move() == Side::Black) - i8::from(board.turn().is_multiple_of(2));
    features::features(board.discs(Side::Black).0, board.discs(Side::White).0, side)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Leaf(i8),
    /// Goes to node `present` if the column is 1, and otherwise to the next node.
    Split {
        column: u8,
        present: u32,
    },
}

fn descend(nodes: &[Node], discs: Discs) -> i8 {
    let mut at = 0;
    loop {
        match nodes[at] {
            Node::Leaf(score) => return score,
            Node::Split { column, present } => {
                at = if discs.has(column.into()) { present as usize } else { at + 1 }
            }
        }
    }
}

/// Training rows in game order. The boards are padded to whole vectors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbours {
    pub black: Vec<u64>,
    pub white: Vec<u64>,
    pub scores: Vec<i8>,
}

impl Neighbours {
    /// Among equally near rows the earliest wins, and a tied vote goes to the lowest score.
    #[inline(always)]
    fn vote<V: Lanes>(&self, lanes: V, discs: Discs) -> i8 {
        const FAR: u64 = COLUMNS as u64 + 1;
        let mut nearest = [(FAR, 0); NEIGHBOURS];
        let (black, white, mut limit) =
            (lanes.splat(discs.black), lanes.splat(discs.white), lanes.splat(FAR));
        let vectors = self.black.chunks_exact(V::WIDTH).zip(self.white.chunks_exact(V::WIDTH));
        for (vector, (blacks, whites)) in vectors.enumerate() {
            let distance = (lanes.load(blacks) ^ black).popcount() + (lanes.load(whites) ^ white).popcount();
            if limit.greater_mask(distance).all_zero() {
                continue;
            }
            let mut distances = [FAR; WIDEST];
            distance.store(&mut distances);
            for (&distance, &score) in distances.iter().zip(self.scores.iter().skip(vector * V::WIDTH)) {
                if let Some(rank) = nearest.iter().position(|near| distance < near.0) {
                    nearest[rank..].rotate_right(1);
                    nearest[rank] = (distance, score);
                }
            }
            limit = lanes.splat(nearest[NEIGHBOURS - 1].0);
        }
        let voters = &nearest[..NEIGHBOURS.min(self.scores.len())];
        let votes = |score| voters.iter().filter(|voter| voter.1 == score).count();
        voters
            .iter()
            .map(|voter| voter.1)
            .min_by_key(|&score| (NEIGHBOURS - votes(score), score))
            .unwrap_or(0)
    }
}
