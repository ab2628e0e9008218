//! A training run: every model at every range of turns, fitted and measured.
//!
//! The data is read twice for each fold. The first pass sums what the streamed models need, and fills
//! a bounded pool of rows for the rest. The second measures the streamed models on every row, and
//! finds the test positions that the training data also has.

mod assess;
pub(crate) mod census;
pub(crate) mod corpus;
mod curves;
mod effects;
mod floor;
mod fold;
mod groups;
mod held_out;
pub(crate) mod learner;
mod models;
mod networks;
mod passes;
pub(crate) mod predictions;
pub(crate) mod results;
mod scored;
pub mod shards;
pub(crate) mod stored;
pub(crate) mod test_table;

use self::census::Census;
use self::corpus::Corpus;
pub use self::fold::FittedModels;
use self::fold::Fold;
use self::predictions::PredictionTable;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::Dataset;
use crate::learn::spec::options::TrainingOptions;

/// With `curve`, it also measures learning curves. With folds, the test figures are over all of
/// them, and everything else is the first's.
pub fn train_models(
    datasets: &[Dataset],
    options: &TrainingOptions,
    own: &[PredictionTable],
    curve: bool,
    control: &Control,
) -> Result<FittedModels> {
    let mut corpus = Corpus::open(datasets, options, control)?;
    own.iter().try_for_each(|table| table.check(&corpus))?;
    let census = Census::take(&corpus)?;
    let mut all = Fold::train(&corpus, own, curve)?;
    for fold in 1..options.split.folds.unwrap_or(1) {
        corpus.fold = fold;
        all.add(Fold::train(&corpus, own, false)?);
    }
    all.finish(corpus, census)
}

#[cfg(test)]
mod tests;
