//! The datasets that a run refuses.

use crate::base::error::{Error, Result, message};
use crate::data::store::Dataset;
use crate::learn::spec::options::TrainingOptions;

/// A table of samples cannot be replayed for other turns than its own.
pub fn check_has_turns(dataset: &Dataset, options: &TrainingOptions) -> Result<()> {
    let every = dataset.run().every();
    if options.turns.is_empty() || dataset.run().has_moves() || options.stride().is_multiple_of(every) {
        return Ok(());
    }
    let advice =
        message!(", so {} must be multiples of {every}, or ranges with {} {every}", "turns", "every");
    Err(Error::file(dataset.path(), "was imported from a table of samples").saying(advice))
}

/// Counting a game twice would make every interval too narrow.
pub fn refuse_repeats(datasets: &[Dataset]) -> Result<()> {
    for (index, dataset) in datasets.iter().enumerate() {
        for earlier in &datasets[..index] {
            if let Some(game) = dataset.run().shared_games(earlier.run()).next() {
                let earlier = earlier.path().display();
                let advice = message!("; leave one out, or generate it with another {}", "seed");
                let cause = format!("repeats games of {earlier}, from game {game}");
                return Err(Error::file(dataset.path(), cause).saying(advice));
            }
        }
    }
    Ok(())
}

/// For a table whose games are unknown, and so may each lie on both sides of the split.
pub fn refuse_ranges(dataset: &Dataset, options: &TrainingOptions) -> Result<()> {
    let Some(range) = options.turns.iter().find(|&&range| options.spans_turns(range)) else { return Ok(()) };
    let consequence = message!(
        ", so one fit to {} {range} would learn the results of its test rows; export the table {} game",
        "turns",
        "with"
    );
    Err(Error::file(dataset.path(), "does not say which rows are of one game").saying(consequence))
}
