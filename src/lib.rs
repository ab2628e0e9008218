//! Fast Othello self-play, and models that predict how a game will end.
//!
//! Play a game move by move:
//!
//! ```
//! use selfplay::game::{Game, Next};
//! use selfplay::{othello::Board, player::Player};
//!
//! let player: Player = "nleast:depth=2".parse()?;
//! let mut board = Board::START;
//! while let Some(square) = player.best_moves(&board).next() {
//!     board = board.play(square)?;
//! }
//! assert!(matches!(board.next(), Next::Over { .. }));
//! # Ok::<(), selfplay::Error>(())
//! ```
//!
//! Or play thousands at once, on every core and SIMD lane:
//!
//! ```
//! use selfplay::operations::{GenerateRequest, generate};
//! use selfplay::{Control, dataset::Dataset};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! generate(&GenerateRequest::new(5000, folder.path()), &Control::default())?;
//! let mut black_wins = 0;
//! Dataset::open(folder.path())?.for_each_game(|_, game| black_wins += u32::from(game.last_score() > 0))?;
//! assert!(black_wins > 2000);
//! # Ok::<(), selfplay::Error>(())
//! ```
//!
//! [`operations`] has a function for each command, such as `generate`, `train`, `solve` and `rate`.
//! [`player::Player::from_fn`] makes a player of your own, and [`arena::Match`] plays it against another.
//! [`environment::Environment`] steps a batch of games for reinforcement learning.
//! [`eval::Model`] predicts from the built-in model, or from one that `selfplay` saved. Datasets,
//! learning, reports and the binary are Cargo features, which are all on by default.

#![deny(unsafe_code)]
#![warn(missing_docs)]
// A feature gates whole modules, so a smaller build has items that only a larger one calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each layer imports only from those before it.
mod base;

mod rules;

mod play;

mod data;

#[cfg(feature = "learn")]
pub mod learn;

#[cfg(feature = "report")]
mod report;

mod app;

#[cfg(fuzzing)]
#[doc(hidden)]
pub use app::fuzzing;
pub use app::operations;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use app::{arguments, cli};
pub use base::control::{Control, Progress};
pub use base::error::{Error, Message, Result, Setting};
pub use base::simd::Simd;
pub use data::{generate, record};
pub use play::{arena, environment, player};
pub use rules::{game, othello};

/// Datasets on disk: Parquet parts under a manifest.
///
/// [`operations::generate()`] writes one, and [`Dataset`](dataset::Dataset) reads it: row by row, as polars
/// dataframes, or as the arrays that networks train on.
#[cfg(feature = "dataset")]
pub mod dataset {
    /// The version of polars whose dataframes a [`Dataset`] gives.
    #[cfg(feature = "frames")]
    pub use polars;
    #[doc(no_inline)]
    #[cfg(feature = "frames")]
    pub use polars::frame::DataFrame;

    pub use crate::data::export::{
        Array, ArrayLayout, Batching, Elements, ExportColumn, Selection, ShuffledBatches,
    };
    pub use crate::data::split::{Split, SplitBy};
    pub use crate::data::store::{Dataset, DatasetTable, Fault, FaultKind, Shard};
}

/// Tree search with your own evaluator, such as a neural network.
pub mod mcts {
    pub use crate::play::search::mcts::{ACTIONS, Evaluations, Evaluator, Found, Mcts, Method};
}

/// Predicting from stored models. This needs neither polars nor linfa.
pub mod eval {
    pub use crate::play::eval::Players;
    pub use crate::play::model::playout::belief::{Guess, InferredPlayers};
    pub use crate::play::model::{Model, Prediction};
}

#[cfg(all(doctest, feature = "learn"))]
#[doc = include_str!("../docs/07-rust.md")]
struct LibraryGuide;
