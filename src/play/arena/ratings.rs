//! One rating for each player of a round robin, by the Bradley-Terry model.

use super::Tally;

/// Elo about a mean of zero, and the half-width of its 95% interval.
#[derive(Clone, Copy, Debug)]
pub struct Rating {
    pub elo: f64,
    pub margin: f64,
}

/// Two players' indexes, and the results of the first against the second.
pub struct PairTally<'a> {
    pub first: usize,
    pub second: usize,
    pub tally: &'a Tally,
}

pub fn ratings(players: usize, pairs: &[PairTally]) -> Vec<Rating> {
    let scores: Vec<f64> = pairs.iter().map(|pair| pair.tally.score()).collect();
    // The pairs are independent, so the shifts that each one's own interval causes add in squares.
    let mut squared_margins = vec![0.0; players];
    for (index, pair) in pairs.iter().enumerate() {
        let fit_with = |score: f64| {
            let mut scores = scores.clone();
            scores[index] = score.clamp(0.0, 1.0);
            fit(players, pairs, &scores)
        };
        let interval = pair.tally.score_interval();
        let lower = fit_with(interval.low);
        let higher = fit_with(interval.high);
        for player in 0..players {
            squared_margins[player] += ((higher[player] - lower[player]) / 2.0).powi(2);
        }
    }
    let fitted = fit(players, pairs, &scores).into_iter().zip(squared_margins);
    fitted.map(|(elo, squared)| Rating { elo, margin: squared.sqrt() }).collect()
}

/// Zermelo's iteration, in Newman's faster form. Each pair is given one imagined draw, which keeps
/// the rating of a player who wins every game finite.
fn fit(players: usize, pairs: &[PairTally], scores: &[f64]) -> Vec<f64> {
    const MOST_ROUNDS: u32 = 100_000;
    const TOLERANCE: f64 = 1e-10;
    let mut points = vec![vec![0.0; players]; players];
    for (&PairTally { first, second, tally }, score) in pairs.iter().zip(scores) {
        points[first][second] = 0.5 + score * tally.effective_games();
        points[second][first] = 0.5 + (1.0 - score) * tally.effective_games();
    }
    let mut strengths = vec![1.0f64; players];
    for _ in 0..MOST_ROUNDS {
        let mut change = 0.0f64;
        for player in 0..players {
            let total = |other: usize| strengths[player] + strengths[other];
            let won: f64 =
                (0..players).map(|other| points[player][other] * strengths[other] / total(other)).sum();
            let lost: f64 = (0..players).map(|other| points[other][player] / total(other)).sum();
            change = change.max((won / lost / strengths[player] - 1.0).abs());
            strengths[player] = won / lost;
        }
        if change < TOLERANCE {
            break;
        }
    }
    let mean = strengths.iter().map(|strength| strength.log10()).sum::<f64>() / players as f64;
    strengths.iter().map(|strength| 400.0 * (strength.log10() - mean)).collect()
}

#[cfg(test)]
mod tests {
    use super::super::statistics::{Replayers, expected_score};
    use super::*;
    use crate::base::random::Stream;

    /// How many of 1,800 intervals hold the truth, where `play` gives the tally of a true score.
    fn covered(mut play: impl FnMut(f64) -> Tally) -> usize {
        let truth = [150.0, -30.0, -120.0];
        let mut covered = 0;
        for _ in 0..600 {
            let pairs = [[0, 1], [0, 2], [1, 2]];
            let tallies = pairs.map(|[first, second]| play(expected_score(truth[first] - truth[second])));
            let pair = |([first, second], tally): ([usize; 2], _)| PairTally { first, second, tally };
            let found = ratings(3, &pairs.into_iter().zip(&tallies).map(pair).collect::<Vec<_>>());
            let holds = |(rating, truth): &(&Rating, f64)| (rating.elo - truth).abs() <= rating.margin;
            covered += found.iter().zip(truth).filter(holds).count();
        }
        covered
    }

    #[test]
    fn the_intervals_hold_the_true_ratings_19_times_in_20() {
        let mut stream = Stream::for_test(0);
        let fresh = covered(|score| {
            let mut tally = Tally::default();
            let mut game = || if stream.happens(score) { 1 } else { -1 };
            (0..200).for_each(|_| tally.add([game(), game()].into_iter()));
            tally
        });
        let replayed = covered(|score| Replayers::new(60, score, &mut stream).tally(300, &mut stream));
        println!("of 1,800 ratings, {fresh} hold with fresh games and {replayed} with replays");
        assert!([fresh, replayed].iter().all(|covered| (1670..1750).contains(covered)));
    }
}
