//! The result of a match or a round robin.

use std::borrow::Cow;
use std::path::PathBuf;

use serde::{Serialize, Serializer};

use super::MatchRequest;
use crate::play::arena::{self, Hypothesis, PlayedPair, Sprt};
use crate::play::player::Player;

/// What [`play_match`](super::play_match) found. It serialises to the command's JSON, in which a
/// lone pair's keys stand at the top.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchPlayed {
    /// The first player against each later one, then the second against each later one, and so on.
    pub pairs: Vec<PairResult>,
    /// The games of all the pairs that were lost by forfeit.
    pub forfeits: u64,
    /// Where the sequential test stood, if one was asked for.
    pub sprt: Option<SprtResult>,
    /// Best first. It is empty for two players, unless a chart was asked for.
    pub ratings: Vec<PlayerRating>,
    /// The chart that was written, if any.
    pub chart: Option<PathBuf>,
}

/// The games of two players, from the first one's side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairResult {
    /// The first player and the second.
    pub players: [String; 2],
    /// The games played, which a test may have cut short.
    pub games: u64,
    /// The games that the first player won.
    pub wins: u64,
    /// The games that were drawn.
    pub draws: u64,
    /// The games that the first player lost.
    pub losses: u64,
    /// Its points a game, from 0 to 1. A draw is half a point.
    pub score: f64,
    /// Its lead in Elo, unless it won or lost every game.
    pub elo: Option<f64>,
    /// The lower end of the lead's 95% interval, if that has one.
    pub elo_low: Option<f64>,
    /// The upper end, if it has one.
    pub elo_high: Option<f64>,
    /// The random moves with which each opening started. There are none with a file of openings.
    pub opening_moves: u8,
    /// The games that differ in their moves, or in who had which colour.
    pub distinct_games: u64,
    /// The games, among the wins and losses, in which an outside engine resigned or went wrong.
    pub forfeits: u64,
    /// How many of those each of `players` lost.
    pub forfeits_by_player: [u64; 2],
    /// The CPU time that each of `players` took over its moves. A policy's is that of the whole process
    /// while it was being asked, as it may use threads of its own.
    pub cpu_seconds: [f64; 2],
}

/// Where a sequential test stood when the match ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SprtResult {
    /// The log-likelihood ratio of `elo1` to `elo0`.
    pub llr: f64,
    /// The test ends when the ratio is this far from zero.
    pub bound: f64,
    /// `None` if the games ran out first.
    pub accepted: Option<Hypothesis>,
}

/// A player's Bradley-Terry rating.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlayerRating {
    /// Its name.
    pub player: String,
    /// Its Elo above the mean of the players.
    pub elo: f64,
    /// The lower end of the 95% interval.
    pub elo_low: f64,
    /// The upper end.
    pub elo_high: f64,
    /// Half the interval's width.
    #[serde(skip)]
    pub margin: f64,
}

impl MatchPlayed {
    pub(super) fn new(request: &MatchRequest, pairs: &[PlayedPair]) -> Self {
        let tally = &pairs[0].outcome.tally;
        let tested = |sprt: Sprt| SprtResult {
            llr: sprt.log_likelihood_ratio(tally),
            bound: Sprt::bound(),
            accepted: sprt.accepted(tally),
        };
        let is_rated = request.is_round_robin() || request.out.is_some();
        Self {
            pairs: pairs.iter().map(|pair| PairResult::new(&request.players, pair)).collect(),
            forfeits: pairs.iter().map(|pair| pair.outcome.forfeits()).sum(),
            sprt: request.sprt.map(tested),
            ratings: if is_rated { ranked(&request.players, pairs) } else { Vec::new() },
            chart: None,
        }
    }
}

impl PairResult {
    fn new(players: &[Player], PlayedPair { first, second, outcome }: &PlayedPair) -> Self {
        let elo = outcome.tally.elo();
        Self {
            players: [players[*first].to_string(), players[*second].to_string()],
            games: outcome.tally.games(),
            wins: outcome.wins(),
            draws: outcome.draws(),
            losses: outcome.losses(),
            score: outcome.score(),
            elo: elo.value,
            elo_low: elo.low,
            elo_high: elo.high,
            opening_moves: outcome.opening_moves,
            distinct_games: outcome.distinct_games,
            forfeits: outcome.forfeits(),
            forfeits_by_player: outcome.forfeits.each_ref().map(|forfeits| forfeits.games),
            cpu_seconds: outcome.cpu_seconds,
        }
    }
}

fn ranked(players: &[Player], pairs: &[PlayedPair]) -> Vec<PlayerRating> {
    let mut ranked = Vec::new();
    for (player, arena::Rating { elo, margin }) in players.iter().zip(arena::rate_pairs(players.len(), pairs))
    {
        ranked.push(PlayerRating {
            player: player.to_string(),
            elo,
            elo_low: elo - margin,
            elo_high: elo + margin,
            margin,
        });
    }
    ranked.sort_by(|a, b| b.elo.total_cmp(&a.elo));
    ranked
}

#[derive(Serialize)]
struct MatchJson<'a> {
    #[serde(flatten)]
    pairs: PairsJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sprt: Option<SprtResult>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    ratings: &'a [PlayerRating],
    #[serde(skip_serializing_if = "Option::is_none")]
    chart: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum PairsJson<'a> {
    One(&'a PairResult),
    Many { pairs: &'a [PairResult], forfeits: u64 },
}

impl Serialize for MatchPlayed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = match &self.pairs[..] {
            [pair] => PairsJson::One(pair),
            pairs => PairsJson::Many { pairs, forfeits: self.forfeits },
        };
        let chart = self.chart.as_ref().map(|path| path.to_string_lossy());
        MatchJson { pairs, sprt: self.sprt, ratings: &self.ratings, chart }.serialize(serializer)
    }
}
