//! A rating from games against players whose ratings are known.

use crate::play::arena::statistics::{NORMAL_QUANTILE, expected_score};

/// No rating is looked for further than this from an opponent's.
const REACH: f64 = 4000.0;

/// The games against one opponent.
#[derive(Clone, Copy)]
pub struct Evidence {
    pub opponent_elo: f64,
    pub games: f64,
    pub points: f64,
}

/// A rating, and its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct LadderRating {
    pub elo: f64,
    pub low: f64,
    pub high: f64,
}

/// The likeliest rating, with the likelihood-ratio interval. One imagined draw, shared among the games,
/// keeps it finite. There must be a game.
pub fn estimate(evidence: &[Evidence]) -> LadderRating {
    let all_games: f64 = evidence.iter().map(|against| against.games).sum();
    let with_draw = |against: &Evidence| {
        let share = against.games / all_games;
        Evidence { games: against.games + share, points: against.points + share / 2.0, ..*against }
    };
    let evidence: Vec<Evidence> = evidence.iter().map(with_draw).collect();
    let surplus = |elo: f64| -> f64 {
        evidence
            .iter()
            .map(|against| against.points - against.games * expected_score(elo - against.opponent_elo))
            .sum()
    };
    let log_likelihood =
        |elo: f64| -> f64 { evidence.iter().map(|against| against.log_likelihood(elo)).sum() };

    let middle =
        evidence.iter().map(|against| against.opponent_elo * against.games).sum::<f64>() / (all_games + 1.0);
    let elo = bisect(middle - REACH, middle + REACH, |elo| surplus(elo) > 0.0);
    let least = log_likelihood(elo) - NORMAL_QUANTILE.powi(2) / 2.0;
    let end = |outer: f64| bisect(elo, outer, |elo| log_likelihood(elo) > least);
    LadderRating { elo, low: end(elo - REACH), high: end(elo + REACH) }
}

impl Evidence {
    fn log_likelihood(&self, elo: f64) -> f64 {
        let lead = elo - self.opponent_elo;
        self.points * expected_score(lead).ln() + (self.games - self.points) * expected_score(-lead).ln()
    }
}

/// Where `holds` stops being true, between `inside` and `outside`.
fn bisect(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while (inside - outside).abs() > 1e-6 {
        let middle = inside.midpoint(outside);
        if holds(middle) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    inside
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn one_opponent_gives_the_usual_elo_formula() {
        // With the imagined draw this is 75%, which is 190.85 Elo.
        let rating = estimate(&[Evidence { opponent_elo: 1000.0, games: 399.0, points: 299.5 }]);
        assert!((rating.elo - 1190.85).abs() < 0.01, "{rating:?}");
    }

    #[test]
    fn the_interval_holds_the_true_rating_19_times_in_20() {
        let truth = 720.0;
        let mut stream = Stream::for_test(0);
        let covers = |_: &u32| {
            let evidence = [(300.0, 10), (600.0, 100), (900.0, 100)].map(|(opponent_elo, games)| {
                let wins =
                    (0..games).filter(|_| stream.happens(expected_score(truth - opponent_elo))).count();
                Evidence { opponent_elo, games: games.into(), points: wins as f64 }
            });
            let rating = estimate(&evidence);
            (rating.low..=rating.high).contains(&truth)
        };
        let covered = (0..2000).filter(covers).count();
        println!("{covered} of 2,000");
        assert!((1870..1930).contains(&covered));
    }
}
