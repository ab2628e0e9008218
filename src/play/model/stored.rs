//! A model's file. The `V1` types are its layout, and must never change. The one exception is a
//! new predictor, which goes at the end of its enum, with the format's version raised.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lookahead::{Blend, Lookahead};
use super::playout::stored::PlayoutV3;
use super::predictor::Predictor;
use super::{Calibration, Model, TrainedTurn};
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::play::eval::classes::ClassWeights;
use crate::play::eval::discs::{COLUMNS, DiscColumns, DiscWeights};
use crate::play::eval::neighbours::{Neighbours, Poll};
use crate::play::eval::network::stored::NetworkV1;
use crate::play::eval::patterns::{PatternWeights, TurnWeights, from_steps, to_steps};
use crate::play::eval::probcut::{Cut, ProbCut};
use crate::play::eval::tree::{DecisionTree, TreeNode};
use crate::play::eval::views::ExpertWeights;
use crate::play::eval::views::stages::StagedNetwork;
use crate::play::eval::views::stored::{ViewNetworkV1, ViewNetworkV3};

impl Stored for Model {
    const FORMAT: FileFormat = FileFormat { name: "selfplay model", version: 3 };

    /// In the oldest version that can hold it, so that a model keeps the checksum by which manifests name it.
    fn to_file_bytes(&self) -> Vec<u8> {
        let has_intervals = self.trained_turns().iter().any(|trained| trained.interval_margin.is_some());
        let version = self.predictors().iter().map(first_version).max().unwrap_or(1);
        if has_intervals || version == 3 {
            return Self::FORMAT.frame(&self.encode());
        }
        FileFormat { version, ..Self::FORMAT }.frame(&to_postcard(&ModelV1::new(self)))
    }

    fn encode(&self) -> Vec<u8> {
        let interval_margins = self.trained_turns().iter().map(|trained| trained.interval_margin).collect();
        to_postcard(&ModelV3 { model: ModelV1::new(self), interval_margins })
    }

    fn decode(version: u32, body: &[u8]) -> Option<Self> {
        let ModelV3 { model, interval_margins } = match version {
            ..3 => ModelV3 { model: postcard::from_bytes(body).ok()?, interval_margins: Vec::new() },
            _ => postcard::from_bytes(body).ok()?,
        };
        let mut turns: Vec<TrainedTurn> = model.turns.into_iter().map(TrainedTurnV1::read).collect();
        for (trained, margin) in turns.iter_mut().zip(interval_margins) {
            trained.interval_margin = margin;
        }
        let predictors = model.predictors.into_iter().map(PredictorV1::read).collect::<Option<_>>()?;
        Self::new(model.name, turns, predictors)
    }
}

/// The oldest version of the file that can hold it.
fn first_version(predictor: &Predictor) -> u32 {
    match predictor {
        Predictor::Playout(_) => 3,
        Predictor::Expert(weights) if !weights.network.is_uniform() => 3,
        Predictor::Network(_) | Predictor::Expert(_) | Predictor::Lookahead(_) => 2,
        Predictor::Tree(tree) if tree.nodes.iter().any(|node| matches!(node, TreeNode::Mean(_))) => 2,
        Predictor::Neighbours(rows) if rows.poll() != Poll::default() => 2,
        _ => 1,
    }
}

#[derive(Serialize, Deserialize)]
struct ModelV1 {
    name: String,
    turns: Vec<TrainedTurnV1>,
    predictors: Vec<PredictorV1>,
}

impl ModelV1 {
    fn new(model: &Model) -> Self {
        Self {
            name: model.name().to_owned(),
            turns: model.trained_turns().iter().map(TrainedTurnV1::new).collect(),
            predictors: model.predictors().iter().map(PredictorV1::new).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct ModelV3 {
    model: ModelV1,
    /// One for each of its turns.
    interval_margins: Vec<Option<f64>>,
}

#[derive(Serialize, Deserialize)]
struct TrainedTurnV1 {
    turn: u8,
    predictor_index: usize,
    slope: f64,
    intercept: f64,
}

impl TrainedTurnV1 {
    fn new(trained: &TrainedTurn) -> Self {
        let Calibration { slope, intercept } = trained.calibration;
        Self { turn: trained.turn, predictor_index: trained.predictor_index, slope, intercept }
    }

    fn read(self) -> TrainedTurn {
        let calibration = Calibration { slope: self.slope, intercept: self.intercept };
        TrainedTurn::new(self.turn, self.predictor_index, calibration)
    }
}

#[derive(Serialize, Deserialize)]
enum PredictorV1 {
    Constant(f64),
    /// A weight for each disc column, and then the intercept.
    Discs(Vec<f64>),
    Classes(ClassesV1),
    Tree(Vec<TreeNodeV1>),
    Neighbours(NeighboursV1),
    Features(Vec<f64>),
    Patterns(PatternsV1<f32>),
    /// In 64ths of a disc.
    Rounded(PatternsV1<i16>),
    /// From version 2.
    Network(NetworkV1),
    /// From version 2.
    Polled {
        rows: NeighboursV1,
        voters: usize,
        averages: bool,
    },
    /// From version 2.
    Expert {
        network: ViewNetworkV1,
        cuts: Vec<CutV1>,
    },
    /// From version 2.
    Lookahead {
        patterns: PatternsV1<f32>,
        blends: Vec<BlendV1>,
    },
    /// From version 3.
    Playout(PlayoutV3),
    /// From version 3.
    StagedExpert {
        stages: Vec<ViewNetworkV3>,
        cuts: Vec<CutV1>,
    },
}

impl PredictorV1 {
    fn new(predictor: &Predictor) -> Self {
        match predictor {
            Predictor::Constant(score) => Self::Constant(*score),
            Predictor::Discs(discs) => Self::Discs(discs.weights().to_vec()),
            Predictor::Classes(classes) => Self::Classes(ClassesV1::new(classes)),
            Predictor::Tree(tree) => Self::Tree(tree.nodes.iter().copied().map(TreeNodeV1::new).collect()),
            Predictor::Neighbours(rows) if rows.poll() == Poll::default() => {
                Self::Neighbours(NeighboursV1::new(rows))
            }
            Predictor::Neighbours(rows) => {
                let Poll { voters, averages } = rows.poll();
                Self::Polled { rows: NeighboursV1::new(rows), voters, averages }
            }
            Predictor::Features(weights) => Self::Features(weights.clone()),
            Predictor::Patterns(weights) => Self::Patterns(PatternsV1::new(weights, |weight| weight)),
            Predictor::Rounded(weights) => Self::Rounded(PatternsV1::new(weights, to_steps)),
            Predictor::Network(network) => Self::Network(NetworkV1::new(network)),
            Predictor::Expert(weights) => {
                let networks = &weights.network.0;
                let cuts = weights.probcut.cuts().iter().map(CutV1::new).collect();
                if weights.network.is_uniform() {
                    return Self::Expert { network: ViewNetworkV1::new(&networks[0]), cuts };
                }
                Self::StagedExpert {
                    stages: networks.iter().map(|stage| ViewNetworkV3::new(stage)).collect(),
                    cuts,
                }
            }
            Predictor::Lookahead(lookahead) => Self::Lookahead {
                patterns: PatternsV1::new(&lookahead.patterns, |weight| weight),
                blends: lookahead.blends.iter().map(BlendV1::new).collect(),
            },
            Predictor::Playout(playout) => Self::Playout(PlayoutV3::new(playout)),
        }
    }

    fn read(self) -> Option<Predictor> {
        Some(match self {
            Self::Constant(score) => Predictor::Constant(score),
            Self::Discs(weights) => Predictor::Discs(DiscWeights::new(weights.try_into().ok()?)),
            Self::Classes(classes) => Predictor::Classes(classes.read()?),
            Self::Tree(nodes) => {
                Predictor::Tree(DecisionTree { nodes: nodes.into_iter().map(TreeNodeV1::read).collect() })
            }
            Self::Neighbours(rows) => Predictor::Neighbours(rows.read()?),
            Self::Polled { rows, voters, averages } => {
                Predictor::Neighbours(rows.read()?.with_poll(Poll { voters, averages }))
            }
            Self::Features(weights) => Predictor::Features(weights),
            Self::Patterns(weights) => Predictor::Patterns(weights.read(|weight| weight)),
            Self::Rounded(weights) => Predictor::Rounded(weights.read(from_steps)),
            Self::Network(network) => Predictor::Network(network.read()?),
            Self::Expert { network, cuts } => read_expert(StagedNetwork::uniform(network.read()?), cuts)?,
            Self::StagedExpert { stages, cuts } => {
                let networks: Option<Vec<_>> =
                    stages.into_iter().map(|stage| stage.read().map(Arc::new)).collect();
                read_expert(StagedNetwork(networks?.try_into().ok()?), cuts)?
            }
            Self::Lookahead { patterns, blends } => Predictor::Lookahead(Lookahead {
                patterns: patterns.read(|weight| weight),
                blends: blends.into_iter().map(BlendV1::read).collect(),
            }),
            Self::Playout(playout) => Predictor::Playout(Arc::new(playout.read()?)),
        })
    }
}

fn read_expert(network: StagedNetwork, cuts: Vec<CutV1>) -> Option<Predictor> {
    let probcut = ProbCut::new(cuts.into_iter().map(CutV1::read).collect())?;
    Some(Predictor::Expert(Arc::new(ExpertWeights { network, probcut })))
}

#[derive(Serialize, Deserialize)]
struct BlendV1 {
    turn: u8,
    patterns: f64,
    search: f64,
}

impl BlendV1 {
    fn new(&Blend { turn, patterns, search }: &Blend) -> Self {
        Self { turn, patterns, search }
    }

    fn read(self) -> Blend {
        Blend { turn: self.turn, patterns: self.patterns, search: self.search }
    }
}

#[derive(Serialize, Deserialize)]
struct CutV1 {
    empties: u8,
    depth: u8,
    probe_depth: u8,
    bias: i16,
    deviation: i16,
}

impl CutV1 {
    fn new(&Cut { empties, depth, probe_depth, bias, deviation }: &Cut) -> Self {
        Self { empties, depth, probe_depth, bias, deviation }
    }

    fn read(self) -> Cut {
        let Self { empties, depth, probe_depth, bias, deviation } = self;
        Cut { empties, depth, probe_depth, bias, deviation }
    }
}

#[derive(Serialize, Deserialize)]
struct ClassesV1 {
    scores: Vec<i8>,
    /// For each group of classes: their weights on each column, and then their intercepts. The last
    /// group is padded with zeros.
    weights: Vec<[f32; Self::GROUP]>,
}

impl ClassesV1 {
    const GROUP: usize = 32;

    fn new(classes: &ClassWeights) -> Self {
        let count = classes.scores.len();
        let mut weights = vec![[0.0; Self::GROUP]; Self::length(count)];
        for class in 0..count {
            for column in 0..=COLUMNS {
                weights[Self::index(column, class)][class % Self::GROUP] = classes.weight(column, class);
            }
        }
        Self { scores: classes.scores.clone(), weights }
    }

    fn read(self) -> Option<ClassWeights> {
        if self.weights.len() != Self::length(self.scores.len()) {
            return None;
        }
        let weight = |column, class| self.weights[Self::index(column, class)][class % Self::GROUP];
        Some(ClassWeights::new(self.scores, weight))
    }

    fn length(classes: usize) -> usize {
        classes.div_ceil(Self::GROUP) * (COLUMNS + 1)
    }

    fn index(column: usize, class: usize) -> usize {
        class / Self::GROUP * (COLUMNS + 1) + column
    }
}

#[derive(Serialize, Deserialize)]
enum TreeNodeV1 {
    Leaf(i8),
    Split {
        column: u8,
        present: u32,
    },
    /// From version 2.
    Mean(f32),
}

impl TreeNodeV1 {
    fn new(node: TreeNode) -> Self {
        match node {
            TreeNode::Leaf(score) => Self::Leaf(score),
            TreeNode::Mean(score) => Self::Mean(score),
            TreeNode::Split { column, present } => Self::Split { column, present },
        }
    }

    fn read(self) -> TreeNode {
        match self {
            Self::Leaf(score) => TreeNode::Leaf(score),
            Self::Mean(score) => TreeNode::Mean(score),
            Self::Split { column, present } => TreeNode::Split { column, present },
        }
    }
}

#[derive(Serialize, Deserialize)]
struct NeighboursV1 {
    black: Vec<u64>,
    white: Vec<u64>,
    scores: Vec<i8>,
}

impl NeighboursV1 {
    /// The boards are padded with empty ones to a multiple of this many.
    const PADDING: usize = 8;

    fn new(rows: &Neighbours) -> Self {
        let mut boards: Vec<DiscColumns> = rows.boards().collect();
        boards.resize(boards.len().next_multiple_of(Self::PADDING), DiscColumns::default());
        Self {
            black: boards.iter().map(|discs| discs.black).collect(),
            white: boards.iter().map(|discs| discs.white).collect(),
            scores: rows.scores().to_vec(),
        }
    }

    fn read(self) -> Option<Neighbours> {
        let padded = self.scores.len().next_multiple_of(Self::PADDING);
        if self.black.len() != padded || self.white.len() != padded {
            return None;
        }
        let boards =
            self.black.into_iter().zip(self.white).map(|(black, white)| DiscColumns { black, white });
        Some(Neighbours::new(boards.zip(self.scores)))
    }
}

#[derive(Serialize, Deserialize)]
struct PatternsV1<W> {
    sparse: Vec<W>,
    turns: Vec<TurnWeightsV1>,
}

#[derive(Serialize, Deserialize)]
struct TurnWeightsV1 {
    turn: u8,
    dense: Vec<f32>,
}

impl<W> PatternsV1<W> {
    fn new(weights: &PatternWeights, store: impl Fn(f32) -> W) -> Self {
        let turn = |weights: &TurnWeights| TurnWeightsV1 { turn: weights.turn, dense: weights.dense.clone() };
        Self {
            sparse: weights.sparse.iter().copied().map(store).collect(),
            turns: weights.turns.iter().map(turn).collect(),
        }
    }

    fn read(self, weight: impl Fn(W) -> f32) -> PatternWeights {
        let turn = |stored: TurnWeightsV1| TurnWeights { turn: stored.turn, dense: stored.dense };
        PatternWeights {
            sparse: self.sparse.into_iter().map(weight).collect(),
            turns: self.turns.into_iter().map(turn).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;

    #[test]
    fn released_files_are_written_again_byte_for_byte() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let fixtures = fs::read_dir(root.join("tests/fixtures/report-v1/models")).unwrap();
        let mut paths: Vec<_> = fixtures.map(|entry| entry.unwrap().path()).collect();
        paths.push(root.join("src/play/model/built-in.model"));
        assert_eq!(paths.len(), 11);
        for path in paths {
            let model = Model::load(&path).unwrap();
            assert!(model.to_file_bytes() == fs::read(&path).unwrap(), "{}", path.display());
        }
    }
}
