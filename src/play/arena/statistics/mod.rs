//! Scores, Elo and the sequential test. The games of one opening depend on each other, so the
//! opening is the unit of every interval.

mod likelihood;
mod replays;
mod sprt;

use std::cmp::Ordering;

use statrs::distribution::{ContinuousCDF, Normal};

use self::likelihood::furthest_score;
#[cfg(test)]
pub use self::replays::tests::Replayers;
pub use self::replays::{Fingerprint, Scoresheet};
pub use self::sprt::{Hypothesis, Sprt};

/// The chance that a 95% interval misses on one side.
const TAIL: f64 = 0.025;

/// If either player has fewer points, the score is too far from normal for the usual interval.
const FEWEST_POINTS: f64 = 25.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// For openings played once and twice, how many gave each number of half points.
    openings: [[u64; 5]; 2],
    /// The ways to choose two of those openings of which one is a replay of the other.
    replay_pairs: u64,
}

/// A difference in rating and its 95% interval. A value without bound is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Elo {
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// The standard errors on each side of a 95% interval.
pub(super) fn normal_quantile() -> f64 {
    Normal::standard().inverse_cdf(1.0 - TAIL)
}

pub(super) fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The 95% interval of a score.
pub struct ScoreInterval {
    pub low: f64,
    pub high: f64,
}

/// The openings that had one result.
struct OpeningResult {
    games_each: f64,
    points_each: f64,
    /// Their effective number.
    openings: f64,
}

impl OpeningResult {
    fn score(&self) -> f64 {
        self.points_each / self.games_each
    }
}

/// An Elo that exists even when one player won every game.
pub struct FiniteElo {
    pub value: f64,
    /// Half the width of its interval.
    pub margin: f64,
}

impl Tally {
    /// Adds the final scores of one opening's one or two games.
    pub fn add(&mut self, scores: impl Iterator<Item = i32>) {
        let mut games = 0;
        let mut half_points = 0;
        for score in scores {
            games += 1;
            match score.cmp(&0) {
                Ordering::Less => self.losses += 1,
                Ordering::Equal => {
                    self.draws += 1;
                    half_points += 1;
                }
                Ordering::Greater => {
                    self.wins += 1;
                    half_points += 2;
                }
            }
        }
        self.openings[games - 1][half_points] += 1;
    }

    pub fn games(&self) -> u64 {
        self.wins + self.draws + self.losses
    }

    /// Points a game, from 0 to 1.
    pub fn score(&self) -> f64 {
        (self.wins as f64 + self.draws as f64 / 2.0) / self.games() as f64
    }

    /// The number of games with no replay that would say as much.
    pub fn effective_games(&self) -> f64 {
        self.games() as f64 / self.design_effect()
    }

    /// Kish's factor by which replays raise the score's variance. It is `n` if each opening came `n` times.
    fn design_effect(&self) -> f64 {
        let openings: u64 = self.openings.as_flattened().iter().sum();
        1.0 + 2.0 * self.replay_pairs as f64 / openings as f64
    }

    /// The results that occurred.
    fn opening_results(&self) -> impl Iterator<Item = OpeningResult> {
        let design_effect = self.design_effect();
        (1u8..).zip(self.openings).flat_map(move |(games, counts)| {
            let occurred = (0u8..).zip(counts).filter(|&(_, count)| count > 0);
            occurred.map(move |(half_points, count)| OpeningResult {
                games_each: games.into(),
                points_each: f64::from(half_points) / 2.0,
                openings: count as f64 / design_effect,
            })
        })
    }

    /// The variance of the score, by the pentanomial model.
    fn variance(&self) -> f64 {
        let squared_error = |result: OpeningResult| {
            result.openings * (result.points_each - result.games_each * self.score()).powi(2)
        };
        self.opening_results().map(squared_error).sum::<f64>() / self.effective_games().powi(2)
    }

    pub fn score_interval(&self) -> ScoreInterval {
        let score = self.score();
        let margin = normal_quantile() * self.variance().sqrt();
        let openings: f64 = self.opening_results().map(|result| result.openings).sum();
        if margin == 0.0 {
            // Every opening had the same result, so the usual interval has no width. This is the
            // Clopper-Pearson bound on the share of openings that could have another.
            let others = 1.0 - TAIL.powf(1.0 / openings);
            return ScoreInterval { low: score * (1.0 - others), high: score + others * (1.0 - score) };
        }
        if score.min(1.0 - score) * self.effective_games() >= FEWEST_POINTS {
            return ScoreInterval { low: score - margin, high: score + margin };
        }
        // Wilks's threshold, raised for few openings much as Student's t is above the normal.
        let evidence = normal_quantile().powi(2) / 2.0 * (1.0 + 2.0 / openings);
        ScoreInterval { low: furthest_score(self, 0.0, evidence), high: furthest_score(self, 1.0, evidence) }
    }

    /// With every score kept half a game from 0 and 1.
    pub fn finite_elo(&self) -> FiniteElo {
        let least = 0.5 / (self.games() + 1) as f64;
        let elo = |score: f64| elo_of(score.clamp(least, 1.0 - least));
        let ScoreInterval { low, high } = self.score_interval();
        FiniteElo { value: elo(self.score()), margin: (elo(high) - elo(low)) / 2.0 }
    }

    pub fn elo(&self) -> Elo {
        let elo = |score: f64| (score > 0.0 && score < 1.0).then(|| elo_of(score));
        let ScoreInterval { low, high } = self.score_interval();
        Elo { value: elo(self.score()), low: elo(low), high: elo(high) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    /// How many openings gave each number of half points.
    pub fn of_pairs(counts: [usize; 5]) -> Tally {
        let mut tally = Tally::default();
        for (count, results) in counts.into_iter().zip([[-1, -1], [-1, 0], [0, 0], [1, 0], [1, 1]]) {
            for _ in 0..count {
                tally.add(results.into_iter());
            }
        }
        tally
    }

    /// The final scores of a player whose true score is `score`. Up to 4% of its games are drawn.
    pub fn simulate_games(score: f64, games: usize, stream: &mut Stream) -> Vec<i32> {
        let draws = (score.min(1.0 - score) / 2.0).min(0.04);
        let wins_of_the_rest = (score - draws / 2.0) / (1.0 - draws);
        let game = |_| match (stream.happens(draws), stream.happens(wins_of_the_rest)) {
            (true, _) => 0,
            (false, true) => 1,
            (false, false) => -1,
        };
        (0..games).map(game).collect()
    }

    pub fn simulate_opening(tally: &mut Tally, score: f64, games: usize, stream: &mut Stream) {
        tally.add(simulate_games(score, games, stream).into_iter());
    }

    /// The reference values here are those of fastchess's tests.
    #[test]
    fn elo_and_its_margin_match_fastchess() {
        let mut singles = Tally::default();
        for result in [vec![1; 136], vec![0; 111], vec![-1; 96]].concat() {
            singles.add([result].into_iter());
        }
        for (tally, expected, margin) in [
            (of_pairs([34, 54, 63, 64, 75]), 55.58, 27.65),
            (of_pairs([332, 433, 498, 333, 334]), -8.64, 10.33),
            (singles, 40.70, 30.43),
        ] {
            let Elo { value: Some(value), low: Some(low), high: Some(high) } = tally.elo() else {
                panic!("unbounded")
            };
            assert!(
                (value - expected).abs() < 0.01 && ((high - low) / 2.0 - margin).abs() < 0.01,
                "{value} {low} {high}"
            );
        }
    }

    #[test]
    fn equal_results_give_bounds_and_not_certainty() {
        // Of 50 openings all won, the exact lower bound on the chance is 0.9289.
        let Elo { value: None, low: Some(low), high: None } = of_pairs([0, 0, 0, 0, 50]).elo() else {
            panic!("not a bound")
        };
        assert!((expected_score(low) - 0.9289).abs() < 1e-4);
        let drawn = of_pairs([0, 0, 50, 0, 0]).elo();
        assert!(drawn.value == Some(0.0) && drawn.low < Some(-20.0) && drawn.high > Some(20.0));
    }

    #[test]
    fn the_interval_holds_the_true_score_in_short_and_in_lopsided_matches() {
        let mut stream = Stream::for_test(0);
        for games_each in [1, 2] {
            for (openings, score) in [(10, 0.5), (10, 0.8), (25, 0.9), (50, 0.97), (200, 0.99), (200, 0.6)] {
                let covers = |_: &u32| {
                    let mut tally = Tally::default();
                    (0..openings).for_each(|_| simulate_opening(&mut tally, score, games_each, &mut stream));
                    let ScoreInterval { low, high } = tally.score_interval();
                    (low..=high).contains(&score)
                };
                let covered = (0..1000).filter(covers).count();
                println!("{openings} openings of {games_each} games at {score}: {covered} of 1,000");
                assert!((930..1000).contains(&covered));
            }
        }
    }
}
