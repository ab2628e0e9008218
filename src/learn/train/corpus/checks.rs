//! The datasets that a run refuses.

use crate::base::control::Control;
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
pub fn refuse_repeats(datasets: &[Dataset], control: &Control) -> Result<()> {
    for (index, dataset) in datasets.iter().enumerate() {
        for earlier in &datasets[..index] {
            if let Some(game) = first_shared_game(dataset, earlier, control)? {
                let earlier = earlier.path().display();
                let advice = message!("; leave one out, or generate it with another {}", "seed");
                let cause = format!("repeats games of {earlier}, from game {game}");
                return Err(Error::file(dataset.path(), cause).saying(advice));
            }
        }
    }
    Ok(())
}

fn first_shared_game(dataset: &Dataset, earlier: &Dataset, control: &Control) -> Result<Option<u64>> {
    let [ours, theirs] = [dataset, earlier].map(|dataset| dataset.run().origin());
    let first_shared = ours.shared_games(theirs).next();
    if first_shared.is_none() || !dataset.run().is_subset() && !earlier.run().is_subset() {
        return Ok(first_shared);
    }
    let mut held = Vec::new();
    earlier.visit_origins(control, &mut |_, origin| held.push(origin))?;
    let mut first = None;
    dataset.visit_origins(control, &mut |game, origin| {
        if first.is_none() && held.binary_search(&origin).is_ok() && ours.shares_game(theirs, origin) {
            first = Some(game);
        }
    })?;
    Ok(first)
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
