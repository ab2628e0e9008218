//! One function for each thing that `selfplay` does. The command line, pipelines and Python call these.
//!
//! Each takes a request and a [`Control`](crate::Control), and returns a result that serialises to
//! the JSON of its command. None prints or exits. Each stops within a second of being cancelled, and
//! the same request then resumes from what was saved.
//!
//! A request's fields are its command's options, its pipeline stage's keys and its Python function's
//! arguments. In Rust it is made by its `new`, and then changed field by field:
//!
//! ```
//! use selfplay::Control;
//! use selfplay::operations::{MatchRequest, play_match};
//!
//! let mut request = MatchRequest::new(["table".parse()?, "random".parse()?], 100);
//! request.seed = 7;
//! let played = play_match(&request, &Control::default())?;
//! println!("{}", serde_json::to_string(&played).unwrap());
//! # Ok::<(), selfplay::Error>(())
//! ```

#[cfg(feature = "report")]
pub(crate) mod analyse;
#[cfg(feature = "report")]
pub(crate) mod compare;
mod defaults;
#[cfg(feature = "dataset")]
pub(crate) mod export;
#[cfg(feature = "dataset")]
pub(crate) mod generate;
#[cfg(feature = "dataset")]
pub(crate) mod import;
#[cfg(feature = "learn")]
pub(crate) mod improve;
#[cfg(feature = "dataset")]
pub(crate) mod label;
pub(crate) mod matches;
#[cfg(feature = "dataset")]
pub(crate) mod merge;
#[cfg(feature = "dataset")]
mod paths;
pub(crate) mod predict;
pub(crate) mod rate;
#[cfg(feature = "dataset")]
pub(crate) mod select;
pub(crate) mod solve;
#[cfg(feature = "dataset")]
mod store_games;
#[cfg(feature = "learn")]
pub(crate) mod train;
#[cfg(feature = "dataset")]
pub(crate) mod verify;

#[cfg(feature = "report")]
pub use self::{
    analyse::{AnalyseRequest, AnalysedGame, AnalysedMove, analyse},
    compare::{CompareRequest, Compared, ComparisonRow, ModelVerdict, ReportVerdict, compare},
};
#[cfg(feature = "dataset")]
pub use self::{
    export::{ExportRequest, Exported, export},
    generate::{GenerateRequest, Generated, generate},
    import::{GameTable, ImportFormat, ImportRequest, Imported, import},
    label::{LabelRequest, Labelled, label},
    merge::{MergeRequest, merge},
    select::{Condition, SelectRequest, Selected, select},
    store_games::{StoreGamesRequest, store_games},
    verify::{Verified, VerifyRequest, verify},
};
#[cfg(feature = "learn")]
pub use self::{
    improve::{ImproveRequest, Improved, RoundRow, Trainee, improve},
    train::{
        Alpha, DifferenceRow, MetricRow, Predictions, SliceRow, SplitBy, Target, TrainRequest, Trained,
        TurnRange, Verdict, train,
    },
};
pub use self::{
    matches::{MatchPlayed, MatchRequest, PairResult, PlayerRating, SprtResult, play_match},
    predict::{PredictRequest, Predicted, PredictedMove, infer_players, predict},
    rate::{RateRequest, Rated, RungResult, rate},
    solve::{GamePosition, SolveRequest, Solved, SolvedMove, solve},
};
pub use crate::base::files::table::Columns;
