//! Differences in mean absolute error (MAE) between training runs, and which of them are more than luck.

mod counterparts;
mod difference;
mod errors;
mod findings;
mod games;
mod overall;
mod rescore;
mod trained_on;

pub use self::difference::SharedRows;
pub use self::errors::{TestError, as_reported};
pub use self::findings::{ComparedError, Findings};
pub use self::games::{Obstacle, Relation};
pub use self::overall::{Judgement, Overall};
pub use self::rescore::{StoredModels, on_dataset};
pub use self::trained_on::TrainedOn;
