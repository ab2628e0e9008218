//! The noise floor: the error that is left when a position's whole range of outcomes is known.
//!
//! Test positions are played out many times by their own players. The best guess for absolute
//! error is the median outcome, so the floor is the mean distance from it.

use rayon::prelude::*;

use super::corpus::Corpus;
use super::measure::Sums;
use super::options::{Kind, Target};
use super::results::{Measure, Outcome};
use super::row::{Row, subsample};
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream, mix};
use crate::data::generate::{Settings, Worker};
use crate::play::player::Pairing;
use crate::rules::othello::Board;

/// The rollouts of one position: an even number, and at most a batch.
const ROLLOUTS: usize = 32;
/// The rollouts of a run follow its games, within these bounds.
const ROLLOUTS_PER_GAME: f64 = 16.0;
const BUDGET: (f64, f64) = (60_000.0, 1_000_000.0);
/// Players who look at more positions a game than this get fewer rollouts.
const ORDINARY_COST: f64 = 1500.0;
const FEWEST_POSITIONS: usize = 10;

/// How many positions of each turn the run can afford to play out.
fn affordable_positions(corpus: &Corpus, pairings: &[Pairing]) -> usize {
    let cost = pairings.iter().map(Pairing::positions_per_game).sum::<f64>() / pairings.len() as f64;
    let budget =
        (ROLLOUTS_PER_GAME * corpus.games as f64).clamp(BUDGET.0, BUDGET.1) * (ORDINARY_COST / cost).min(1.0);
    budget as usize / ROLLOUTS / corpus.turns.len()
}

/// The pairings, and how many positions to play out, or else why this turn has no floor.
fn plan<'a>(corpus: &Corpus<'a>, turn: u8) -> Result<(Vec<Pairing<'a>>, usize), String> {
    let pairings: Option<Vec<Pairing>> = corpus.pairings.iter().copied().collect();
    let pairings = pairings.ok_or("imported games cannot be played again")?;
    let mut players = pairings.iter().flat_map(|pairing| [pairing.black, pairing.white]);
    players.try_for_each(|player| player.check_alone(&Board::START)).map_err(|cause| cause.to_string())?;
    let in_opening = |settings: &Settings| {
        settings
            .openings
            .as_ref()
            .is_some_and(|openings| turn < openings.longest.saturating_add(settings.opening_moves))
    };
    match affordable_positions(corpus, &pairings) {
        _ if corpus.options.target == Target::ExactScore => Err("a position has only one exact score".into()),
        _ if corpus.runs.iter().filter_map(|run| run.settings()).any(in_opening) => {
            Err("the openings still decide the moves".into())
        }
        ..FEWEST_POSITIONS => Err("these players are too slow to replay".into()),
        positions => Ok((pairings, positions)),
    }
}

pub fn measure(corpus: &Corpus, turn: u8, test: &[Row]) -> Outcome {
    let (pairings, positions) = match plan(corpus, turn) {
        Err(cause) => {
            return Outcome::skipped(Kind::Floor, format_args!("there is no noise floor, as {cause}"));
        }
        Ok(_) if test.is_empty() => return Outcome::skipped(Kind::Floor, "there are no test rows"),
        Ok(plan) => plan,
    };
    let spread = |(index, row): (usize, &Row)| {
        let seed = mix(corpus.options.seed) ^ mix((index as u64) << 8 | u64::from(row.turn()));
        let streams = (0..ROLLOUTS as u64).map(|rollout| Stream::new(Purpose::Rollout, seed, rollout));
        Worker::with(corpus.simd, |worker| {
            let batch = worker.play(pairings[usize::from(row.pairing)], (row.board(), &[]), streams)?;
            Ok(distance_from_median(std::array::from_fn(|lane| batch.last_board(lane).black_lead())))
        })
    };
    let sums: Sums =
        match subsample(test, positions).par_iter().enumerate().map(spread).collect::<Result<Vec<_>>>() {
            Ok(spreads) => spreads.into_iter().collect(),
            Err(cause) => return Outcome::skipped(Kind::Floor, cause),
        };
    Outcome {
        test: Measure { rows: sums.count, mae: sums.estimate(), ..Measure::default() },
        ..Outcome::empty(Kind::Floor, None)
    }
}

/// The distance from the sample's own median reads low, and leaving each score out of its median
/// reads high by as much. This is their midpoint.
fn distance_from_median(mut scores: [i32; ROLLOUTS]) -> f64 {
    scores.sort_unstable();
    let (lower, upper) = scores.split_at(ROLLOUTS / 2);
    let in_sample = f64::from(upper.iter().sum::<i32>() - lower.iter().sum::<i32>()) / ROLLOUTS as f64;
    // Without a score, the median is the middle score of the other half.
    let left_out = in_sample + f64::from(upper[0] - lower[ROLLOUTS / 2 - 1]) / 2.0;
    (in_sample + left_out) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_is_unbiased_for_a_known_distribution() {
        // Scores spread evenly from -40 to 40 lie 40 x 41 / 81 from their median, on average.
        let mut stream = Stream::for_test(0);
        let estimates =
            (0..40_000).map(|_| distance_from_median(std::array::from_fn(|_| stream.below(81) as i32 - 40)));
        let mean = estimates.collect::<Sums>().mean().unwrap();
        assert!((mean - 40.0 * 41.0 / 81.0).abs() < 0.05, "{mean}");
    }
}
