//! A rating from games against players whose ratings are known.

use crate::play::arena::statistics::{Tally, expected_score, normal_quantile};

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
    let least = log_likelihood(elo) - normal_quantile().powi(2) / 2.0;
    let end = |outer: f64| bisect(elo, outer, |elo| log_likelihood(elo) > least);
    LadderRating { elo, low: end(elo - REACH), high: end(elo + REACH) }
}

impl Evidence {
    pub fn of(tally: &Tally, opponent_elo: f64) -> Self {
        let games = tally.effective_games();
        Self { opponent_elo, games, points: games * tally.score() }
    }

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
    use crate::play::arena::statistics::Replayers;

    #[test]
    fn one_opponent_gives_the_usual_elo_formula() {
        // With the imagined draw this is 75%, which is 190.85 Elo.
        let rating = estimate(&[Evidence { opponent_elo: 1000.0, games: 399.0, points: 299.5 }]);
        assert!((rating.elo - 1190.85).abs() < 0.01, "{rating:?}");
    }

    #[test]
    fn replays_do_not_narrow_the_interval() {
        let mut stream = Stream::for_test(0);
        let truth = 720.0;
        let covers = |_: &u32| {
            let rating = estimate(&[600.0, 900.0].map(|elo| {
                let players = Replayers::new(60, expected_score(truth - elo), &mut stream);
                Evidence::of(&players.tally(300, &mut stream), elo)
            }));
            (rating.low..=rating.high).contains(&truth)
        };
        let covered = (0..1000).filter(covers).count();
        println!("with replays, a rating is held {covered} times in 1,000");
        assert!((930..975).contains(&covered));
    }

    /// The chance of each number of wins, from none to all.
    fn binomial(games: usize, chance: f64) -> Vec<f64> {
        let mut chances = vec![(1.0 - chance).powi(games as i32)];
        for wins in 0..games {
            chances.push(chances[wins] * (games - wins) as f64 / (wins + 1) as f64 * chance / (1.0 - chance));
        }
        chances
    }

    /// It goes through every result of two matches, so there is no luck in it.
    #[test]
    fn the_interval_holds_the_true_rating_19_times_in_20() {
        const GAMES: usize = 50;
        let opponents = [600.0, 900.0];
        for truth in [550.0, 720.0, 880.0] {
            let [first, second] = opponents.map(|elo| binomial(GAMES, expected_score(truth - elo)));
            let mut covered = 0.0;
            for (first_wins, first_chance) in first.iter().enumerate() {
                for (second_wins, second_chance) in second.iter().enumerate() {
                    let wins = [first_wins, second_wins];
                    let rating = estimate(&[0, 1].map(|at| Evidence {
                        opponent_elo: opponents[at],
                        games: GAMES as f64,
                        points: wins[at] as f64,
                    }));
                    if (rating.low..=rating.high).contains(&truth) {
                        covered += first_chance * second_chance;
                    }
                }
            }
            println!("a rating of {truth} is held with a chance of {covered:.3}");
            assert!((0.935..0.965).contains(&covered));
        }
    }
}
