//! Training a network over pattern embeddings.
//!
//! A seed gives the same network, bit for bit, on any threads and any instruction set.

mod float;
mod loss;
mod matrix;
mod optimiser;
mod options;
mod shuffle;
mod trace;
mod tracer;
mod trainer;
mod trajectory;
mod vocabulary;

pub use options::NetworkOptions;
pub use trajectory::{TrainingGame, Trajectory};

use self::float::FloatNetwork;
use self::shuffle::{ShuffleBuffer, Trajectories};
use self::trainer::Trainer;
use self::vocabulary::PlayerVocabulary;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream};
use crate::data::generate::PairingSummary;
use crate::learn::stats::observation::Observation;
use crate::play::eval::network::Network;

/// The memory for shuffling, which holds nearly four million games.
const SHUFFLED_BYTES: usize = 1 << 28;

/// Visits every training game, in the same order each time that it is called.
pub type TrainingGames<'a> = Trajectories<'a, TrainingGame>;

/// Fits one network to every turn of some games. It knows the players of `pairings`.
pub fn fit_games(
    games: TrainingGames,
    pairings: &[PairingSummary],
    options: &NetworkOptions,
    control: &Control,
) -> Result<Network> {
    let buffer = ShuffleBuffer::read(games, options.seed, SHUFFLED_BYTES / size_of::<TrainingGame>())?;
    train(buffer, pairings, options, control)
}

/// As [`fit_games`], where there are only rows. They may be of any turns.
pub fn fit_rows(
    rows: &[Observation],
    pairings: &[PairingSummary],
    options: &NetworkOptions,
    control: &Control,
) -> Result<Network> {
    let source = |visit: &mut dyn FnMut(Observation)| {
        rows.iter().copied().for_each(visit);
        Ok(())
    };
    let buffer = ShuffleBuffer::read(&source, options.seed, SHUFFLED_BYTES / size_of::<Observation>())?;
    if buffer.size.rows == 0 && !rows.is_empty() {
        // Every game was over, as at turn 60. Any network reads such a result from the board.
        return Ok(Network::blank());
    }
    train(buffer, pairings, options, control)
}

fn train<T: Trajectory>(
    mut buffer: ShuffleBuffer<T>,
    pairings: &[PairingSummary],
    options: &NetworkOptions,
    control: &Control,
) -> Result<Network> {
    options.check()?;
    if buffer.size.rows == 0 {
        return Err(Error::Failed("there are no training rows".into()));
    }
    let plan = options.plan(buffer.size);
    plan.workload.refuse_years()?;
    plan.workload.announce_hours(control);

    let vocabulary = PlayerVocabulary::new(pairings);
    let mut stream = Stream::new(Purpose::Network, options.seed, u64::MAX);
    let network = FloatNetwork::new(plan.tiles, vocabulary.layout(), buffer.shuffled(0, 0)?, &mut stream);
    let mut trainer = Trainer::new(network, &vocabulary, plan.pace, options.seed, control.simd());

    let total = buffer.size.trajectories * u64::from(plan.epochs);
    control.start("Training the network", total);
    for epoch in 0..plan.epochs {
        for chunk in 0..buffer.chunks {
            let trajectories = buffer.shuffled(epoch, chunk)?;
            // From one of rayon's own threads, handing out each batch's work is much cheaper.
            rayon::scope(|_| -> Result<()> {
                for batch in trajectories.chunks(plan.batch_trajectories) {
                    control.stop_if_cancelled()?;
                    trainer.train_batch(batch, total);
                    control.advance(batch.len() as u64);
                }
                Ok(())
            })?;
        }
    }
    trainer.finish().ok_or_else(|| Error::Failed("the network's training diverged".into()))
}

#[cfg(test)]
mod tests;
