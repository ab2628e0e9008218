//! One rating for each player of a round robin, by the Bradley-Terry model.

use super::Tally;

/// Elo about a mean of zero, and the half-width of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Rating {
    pub elo: f64,
    pub margin: f64,
}

/// `results` holds each pair of players' indexes, and the tally of the first.
pub fn ratings(players: usize, results: &[([usize; 2], &Tally)]) -> Vec<Rating> {
    let scores: Vec<f64> = results.iter().map(|(_, tally)| tally.score()).collect();
    let fitted = fit(players, results, &scores);
    // The pairs are independent, so the shifts that each one's own interval causes add in squares.
    let mut squares = vec![0.0; players];
    for (pair, (_, tally)) in results.iter().enumerate() {
        let (low, high) = tally.score_interval();
        let [lower, higher] = [low, high].map(|bound| {
            let mut moved = scores.clone();
            moved[pair] = bound.clamp(0.0, 1.0);
            fit(players, results, &moved)
        });
        (0..players).for_each(|player| squares[player] += ((higher[player] - lower[player]) / 2.0).powi(2));
    }
    fitted.into_iter().zip(squares).map(|(elo, squares)| Rating { elo, margin: squares.sqrt() }).collect()
}

/// Zermelo's iteration, in Newman's faster form. Each pair is given one imagined draw, which keeps
/// the rating of a player who wins every game finite.
fn fit(players: usize, results: &[([usize; 2], &Tally)], scores: &[f64]) -> Vec<f64> {
    let mut points = vec![vec![0.0; players]; players];
    for (&([first, second], tally), score) in results.iter().zip(scores) {
        points[first][second] = 0.5 + score * tally.games() as f64;
        points[second][first] = 0.5 + (1.0 - score) * tally.games() as f64;
    }
    let mut strengths = vec![1.0f64; players];
    for _ in 0..100_000 {
        let mut change = 0.0f64;
        for player in 0..players {
            let total = |other: usize| strengths[player] + strengths[other];
            let won: f64 =
                (0..players).map(|other| points[player][other] * strengths[other] / total(other)).sum();
            let lost: f64 = (0..players).map(|other| points[other][player] / total(other)).sum();
            change = change.max((won / lost / strengths[player] - 1.0).abs());
            strengths[player] = won / lost;
        }
        if change < 1e-10 {
            break;
        }
    }
    let mean = strengths.iter().map(|strength| strength.log10()).sum::<f64>() / players as f64;
    strengths.iter().map(|strength| 400.0 * (strength.log10() - mean)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::statistics::expected_score;
    use super::*;
    use crate::base::random::Stream;

    #[test]
    fn the_intervals_hold_the_true_ratings_19_times_in_20() {
        let (truth, mut stream, mut covered) = ([150.0, -30.0, -120.0], Stream::for_test(0), 0);
        for _ in 0..600 {
            let pairs = [[0, 1], [0, 2], [1, 2]];
            let tallies = pairs.map(|[first, second]| {
                let mut tally = Tally::default();
                let mut game =
                    || if stream.happens(expected_score(truth[first] - truth[second])) { 1 } else { -1 };
                (0..200).for_each(|_| tally.add([game(), game()].into_iter()));
                tally
            });
            let found = ratings(3, &pairs.into_iter().zip(&tallies).collect::<Vec<_>>());
            covered += found
                .iter()
                .zip(truth)
                .filter(|(rating, truth)| (rating.elo - truth).abs() <= rating.margin)
                .count();
        }
        assert!((1670..1750).contains(&covered), "{covered} of 1800");
    }
}
