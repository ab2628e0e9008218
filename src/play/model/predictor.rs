//! What each kind of fit leaves behind, and how it predicts Black's final score.

use std::sync::Arc;

use super::lookahead::Lookahead;
use super::outlook::{Outlook, Question};
use super::playout::Playout;
use crate::base::control::Control;
use crate::base::simd::{Simd, with_lanes};
use crate::play::eval::Players;
use crate::play::eval::classes::ClassWeights;
use crate::play::eval::discs::DiscWeights;
use crate::play::eval::features::{self, black_features};
use crate::play::eval::neighbours::Neighbours;
use crate::play::eval::network::Network;
use crate::play::eval::patterns::{PatternInputs, PatternWeights};
use crate::play::eval::tree::DecisionTree;
use crate::play::eval::views::ExpertWeights;
use crate::rules::othello::Board;

#[derive(Clone, Debug, PartialEq)]
pub enum Predictor {
    Constant(f64),
    Discs(DiscWeights),
    Classes(ClassWeights),
    Tree(DecisionTree),
    Neighbours(Neighbours),
    /// Weights on [`black_features`].
    Features(Vec<f64>),
    Patterns(PatternWeights),
    /// Pattern weights after [`PatternWeights::rounded`], which store smaller.
    Rounded(PatternWeights),
    Network(Network),
    Expert(Arc<ExpertWeights>),
    Lookahead(Lookahead),
    Playout(Arc<Playout>),
}

impl Predictor {
    /// The same predictor in a form that stores smaller, if it has one.
    pub fn rounded(self) -> Self {
        match self {
            Self::Patterns(weights) => Self::Rounded(weights.rounded()),
            other => other,
        }
    }

    pub fn patterns(&self) -> Option<&PatternWeights> {
        match self {
            Self::Patterns(weights) | Self::Rounded(weights) => Some(weights),
            _ => None,
        }
    }

    pub fn network(&self) -> Option<&Network> {
        match self {
            Self::Network(network) => Some(network),
            Self::Playout(playout) => Some(&playout.network),
            _ => None,
        }
    }

    pub fn playout(&self) -> Option<&Playout> {
        match self {
            Self::Playout(playout) => Some(playout),
            _ => None,
        }
    }

    /// From the board alone.
    pub fn predict(&self, board: &Board, simd: Simd) -> f64 {
        self.predict_between(board, None, simd)
    }

    /// Only a network and the playouts read the players.
    pub fn predict_between(&self, board: &Board, players: Option<Players>, simd: Simd) -> f64 {
        match self {
            Self::Network(network) => network.predict(board, players, simd),
            Self::Playout(_) => {
                let question = Question { players, ..(*board).into() };
                self.outlooks(&[question], &Control::default().with_simd(simd))[0].score
            }
            Self::Expert(weights) => weights.network.predict(board, simd),
            Self::Lookahead(lookahead) => lookahead.predict(board, simd),
            Self::Constant(score) => *score,
            Self::Discs(weights) => weights.predict(board.into()),
            Self::Classes(classes) => with_lanes!(simd, |_| classes.predict(board.into())).into(),
            Self::Tree(tree) => tree.predict(board.into()),
            Self::Neighbours(rows) => with_lanes!(simd, |lanes| rows.predict(lanes, board.into())),
            Self::Features(weights) => {
                let features = with_lanes!(simd, |_| black_features(board));
                features.iter().zip(weights).map(|(&feature, weight)| f64::from(feature) * weight).sum()
            }
            Self::Patterns(weights) | Self::Rounded(weights) => with_lanes!(simd, |_| weights.predict(board)),
        }
    }

    /// One for each question, on this thread. They mean nothing once `control` is cancelled.
    pub fn outlooks(&self, questions: &[Question], control: &Control) -> Vec<Outlook> {
        if let Self::Playout(playout) = self {
            return playout
                .outlooks(questions, control)
                .unwrap_or_else(|_| vec![Outlook::default(); questions.len()]);
        }
        if let Self::Patterns(weights) = self {
            let boards: Vec<Board> = questions.iter().map(|question| question.board).collect();
            let mut outlooks = Vec::with_capacity(boards.len());
            with_lanes!(control.simd(), |lanes| PatternInputs::for_each(
                lanes,
                &boards,
                #[inline(always)]
                |index, inputs| outlooks.push(weights.predict_from(&boards[index], &inputs).into())
            ));
            return outlooks;
        }
        let score =
            |question: &Question| self.predict_between(&question.board, question.players, control.simd());
        questions.iter().map(|question| score(question).into()).collect()
    }

    /// Whether predicting is sure to end, and to stay within its tables.
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Discs(_) | Self::Network(_) | Self::Expert(_) => true,
            Self::Classes(classes) => classes.is_sound(),
            Self::Tree(tree) => tree.is_sound(),
            Self::Neighbours(rows) => rows.is_sound(),
            Self::Features(weights) => weights.len() == features::COUNT,
            Self::Patterns(weights) | Self::Rounded(weights) => weights.is_sound(),
            Self::Lookahead(lookahead) => lookahead.patterns.is_sound(),
            Self::Playout(playout) => playout.is_sound(),
        }
    }
}
