//! Which ranges of turns share a fit.

use super::corpus::Corpus;
use super::passes::TurnBucket;
use crate::learn::fit::phases::Phases;
use crate::learn::spec::kinds::FitMethod;
use crate::learn::spec::model::ModelSpec;

/// The runs of buckets that have one fit each.
pub fn groups<'a>(corpus: &Corpus, model: &ModelSpec, buckets: &'a [TurnBucket]) -> Vec<&'a [TurnBucket]> {
    let options = corpus.options;
    let are_together = |a: &TurnBucket, b: &TurnBucket| match model.kind.method() {
        FitMethod::Network => true,
        FitMethod::ByPhase(_) => {
            options.turns.is_empty() && Phases::AROUND_FIVES.are_together(a.turns.last, b.turns.last)
        }
        _ => false,
    };
    buckets.chunk_by(|a, b| corpus.keeps_games_whole() && are_together(a, b)).collect()
}
