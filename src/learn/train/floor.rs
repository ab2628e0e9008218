//! The noise floor: the error that is left when a position's whole range of outcomes is known.
//!
//! Test positions are played out many times by their own players. The best guess for absolute
//! error is the median outcome, so the floor is the mean distance from it.

use super::corpus::Corpus;
use super::results::ModelOutcome;
use crate::base::error::{Error, Result};
use crate::base::random::{Purpose, Stream, mix};
use crate::data::generate::{Rollout, Settings, rollouts};
use crate::learn::spec::model::ModelSpec;
use crate::learn::spec::options::Target;
use crate::learn::spec::turns::TurnRange;
use crate::learn::stats::clusters::GroupedSums;
use crate::learn::stats::measure::Measure;
use crate::learn::stats::observation::{Observation, by_game, subsample};
use crate::learn::stats::sums::Sums;
use crate::play::player::Pairing;
use crate::rules::othello::Board;

/// The rollouts of one position: an even number.
const ROLLOUTS: usize = 32;
/// The rollouts of a run follow its games, within these bounds.
const ROLLOUTS_PER_GAME: f64 = 16.0;
const FEWEST_ROLLOUTS: f64 = 60_000.0;
const MOST_ROLLOUTS: f64 = 1_000_000.0;
/// Players who look at more positions a game than this get fewer rollouts.
const ORDINARY_COST: f64 = 1500.0;
const FEWEST_POSITIONS: usize = 10;

/// How many positions of each turn the run can afford to play out.
fn affordable_positions(corpus: &Corpus, pairings: &[Pairing]) -> usize {
    let cost = pairings.iter().map(Pairing::positions_per_game).sum::<f64>() / pairings.len() as f64;
    let ordinary = (ROLLOUTS_PER_GAME * corpus.games as f64).clamp(FEWEST_ROLLOUTS, MOST_ROLLOUTS);
    let affordable = ordinary * (ORDINARY_COST / cost).min(1.0);
    affordable as usize / ROLLOUTS / corpus.turns.len()
}

/// The players of each pairing, and how many positions they play out.
struct RolloutPlan<'a> {
    pairings: Vec<Pairing<'a>>,
    positions: usize,
}

/// The error says why this turn has no floor.
fn plan<'a>(corpus: &Corpus<'a>, turns: TurnRange) -> Result<RolloutPlan<'a>, String> {
    let pairings: Option<Vec<Pairing>> = corpus.pairings.iter().copied().collect();
    let pairings = pairings.ok_or("imported games cannot be played again")?;
    for player in pairings.iter().flat_map(|pairing| [pairing.black, pairing.white]) {
        player.check_alone(&Board::START).map_err(|cause| cause.to_string())?;
    }
    if corpus.options.target == Target::ExactScore {
        return Err("a position has only one exact score".into());
    }
    let mut settings = corpus.runs.iter().filter_map(|run| run.origin().settings());
    if !corpus.options.skip_opening && settings.any(|settings| is_in_openings(settings, turns.first)) {
        return Err("the openings still decide the moves".into());
    }
    let positions = affordable_positions(corpus, &pairings);
    if positions < FEWEST_POSITIONS {
        return Err("these players are too slow to replay".into());
    }
    Ok(RolloutPlan { pairings, positions })
}

fn is_in_openings(settings: &Settings, turn: u8) -> bool {
    let Some(openings) = &settings.openings else { return false };
    turn < openings.longest.saturating_add(settings.opening_moves)
}

/// The floor of some turns. Where there can be none, the outcome's note says why.
pub fn measure(
    corpus: &Corpus,
    model: &ModelSpec,
    turns: TurnRange,
    test: &[Observation],
) -> Result<ModelOutcome> {
    let plan = match plan(corpus, turns) {
        Ok(plan) => plan,
        Err(cause) => {
            return Ok(ModelOutcome::skipped(model, format!("there is no noise floor, as {cause}")));
        }
    };
    if test.is_empty() {
        return Ok(ModelOutcome::skipped(model, "there are no test rows"));
    }
    let rows = subsample(test, plan.positions);
    let mut games = Vec::new();
    for (index, row) in (0u64..).zip(rows.iter()) {
        let seed = mix(corpus.options.seed) ^ mix(index << 8 | u64::from(row.turn()));
        for number in 0..ROLLOUTS as u64 {
            let stream = Stream::new(Purpose::Rollout, seed, number);
            games.push(Rollout { start: row.board(), pairing: row.pairing.into(), stream });
        }
    }
    let scores = match rollouts(&plan.pairings, &games, corpus.control) {
        Ok(scores) => scores,
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(cause) => return Ok(ModelOutcome::skipped(model, cause)),
    };
    let mut sums = Sums::default();
    let mut grouped = GroupedSums::default();
    for (row, &scores) in rows.iter().zip(scores.as_chunks().0) {
        let distance = distance_from_median(scores);
        sums.add(distance);
        grouped.add(row.group, distance);
    }
    let has_clusters = corpus.has_clusters(turns);
    let mae = if has_clusters { sums.clustered_estimate(&grouped) } else { sums.estimate() };
    let test = Measure { rows: sums.count, games: by_game(&rows).count() as u64, mae, ..Measure::default() };
    Ok(ModelOutcome { test, ..ModelOutcome::empty(model, None) })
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
