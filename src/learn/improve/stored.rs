//! A loop's state, and the files in which earlier releases kept a round's games. The `V1` and `V2` structs
//! are frozen: a change needs a new version.

use serde::{Deserialize, Serialize};

use super::games::{RoundGames, SearchedGame};
use super::history::{History, LoopSettings, Round, Trainee};
use super::state::LoopState;
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::learn::stats::estimate::Estimate;

impl Stored for LoopState {
    const FORMAT: FileFormat = FileFormat { name: "selfplay rounds", version: 2 };

    fn encode(&self) -> Vec<u8> {
        let history = HistoryV1::of(&self.history);
        let mut body = to_postcard(&LoopStateV1 { history, best: &self.best, previous: &self.previous });
        body.extend(to_postcard(&AdditionsV2::of(&self.history)));
        body
    }

    fn decode(version: u32, body: &[u8]) -> Option<Self> {
        let (stored, rest): (LoopStateV1, _) = postcard::take_from_bytes(body).ok()?;
        let additions =
            if version == 1 { AdditionsV2::default() } else { postcard::from_bytes(rest).ok()? };
        Some(Self {
            history: HistoryV2 { first: stored.history, additions }.restore(),
            best: stored.best.into(),
            previous: stored.previous.into(),
        })
    }
}

/// As the loop's `report.json` holds it. One of version 1 has no additions.
#[derive(Serialize, Deserialize)]
pub struct HistoryV2 {
    #[serde(flatten)]
    first: HistoryV1,
    #[serde(flatten)]
    additions: AdditionsV2,
}

impl HistoryV2 {
    pub fn of(history: &History) -> Self {
        Self { first: HistoryV1::of(history), additions: AdditionsV2::of(history) }
    }

    pub fn restore(self) -> History {
        let mut history = self.first.restore();
        if self.additions.is_expert {
            history.settings.player = Trainee::Expert;
        }
        for (round, rating) in history.rounds.iter_mut().zip(self.additions.ratings) {
            round.rating = rating.map(EstimateV1::restore);
        }
        history
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct AdditionsV2 {
    is_expert: bool,
    /// One for each round.
    ratings: Vec<Option<EstimateV1>>,
}

impl AdditionsV2 {
    fn of(history: &History) -> Self {
        Self {
            is_expert: history.settings.player == Trainee::Expert,
            ratings: history.rounds.iter().map(|round| round.rating.map(EstimateV1::of)).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct LoopStateV1<'a> {
    history: HistoryV1,
    best: &'a [u8],
    previous: &'a str,
}

#[derive(Serialize, Deserialize)]
struct HistoryV1 {
    settings: LoopSettingsV1,
    rounds: Vec<RoundV1>,
}

impl HistoryV1 {
    fn of(history: &History) -> Self {
        let mut rounds: Vec<RoundV1> = Vec::new();
        for round in &history.rounds {
            rounds.push(RoundV1::of(round, rounds.last()));
        }
        Self { settings: LoopSettingsV1::of(&history.settings), rounds }
    }

    fn restore(self) -> History {
        let rounds = self.rounds.into_iter().map(RoundV1::restore).collect();
        History { settings: self.settings.restore(), rounds }
    }
}

#[derive(Serialize, Deserialize)]
struct LoopSettingsV1 {
    seed: u64,
    games: u32,
    depth: u8,
    exact: u8,
    window: u8,
    match_games: u32,
    from: Option<String>,
}

impl LoopSettingsV1 {
    fn of(settings: &LoopSettings) -> Self {
        let LoopSettings { seed, games, depth, exact, window, match_games, from, .. } = settings.clone();
        Self { seed, games, depth, exact, window, match_games, from }
    }

    fn restore(self) -> LoopSettings {
        let Self { seed, games, depth, exact, window, match_games, from } = self;
        LoopSettings { player: Trainee::Model, seed, games, depth, exact, window, match_games, from }
    }
}

#[derive(Serialize, Deserialize)]
struct RoundV1 {
    round: usize,
    /// Wins, draws and losses.
    results: [u64; 3],
    gain: EstimateV1,
    kept: bool,
    /// The sum of the kept models' gains. Nothing reads it, as lucky gains are the ones that are kept.
    elo: f64,
    mae: Option<EstimateV1>,
    mae_by_turn: [Option<EstimateV1>; 5],
    seconds: f64,
}

impl RoundV1 {
    fn of(round: &Round, before: Option<&Self>) -> Self {
        Self {
            round: round.number,
            results: [round.wins, round.draws, round.losses],
            gain: EstimateV1::of(round.gain),
            kept: round.kept,
            elo: before.map_or(0.0, |before| before.elo) + if round.kept { round.gain.value } else { 0.0 },
            mae: round.mae.map(|value| EstimateV1 { value, margin: None }),
            mae_by_turn: round.mae_by_turn.map(|mae| mae.map(EstimateV1::of)),
            seconds: round.seconds,
        }
    }

    fn restore(self) -> Round {
        let [wins, draws, losses] = self.results;
        Round {
            number: self.round,
            wins,
            draws,
            losses,
            gain: self.gain.restore(),
            kept: self.kept,
            rating: None,
            mae: self.mae.map(|mae| mae.value),
            mae_by_turn: self.mae_by_turn.map(|mae| mae.map(EstimateV1::restore)),
            seconds: self.seconds,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct EstimateV1 {
    value: f64,
    margin: Option<f64>,
}

impl EstimateV1 {
    fn of(estimate: Estimate) -> Self {
        Self { value: estimate.value, margin: estimate.margin }
    }

    fn restore(self) -> Estimate {
        Estimate { value: self.value, margin: self.margin }
    }
}

/// A round that an earlier release kept as one file. Rounds are now written as datasets.
#[derive(Serialize, Deserialize)]
pub struct RoundGamesV1(Vec<SearchedGameV1>);

impl Stored for RoundGamesV1 {
    const FORMAT: FileFormat = FileFormat { name: "selfplay searched games", version: 1 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(self)
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        postcard::from_bytes(body).ok()
    }
}

impl RoundGamesV1 {
    pub fn restore(self) -> RoundGames {
        let restore =
            |SearchedGameV1 { moves, labels, last_score, .. }| SearchedGame { moves, labels, last_score };
        RoundGames(self.0.into_iter().map(restore).collect())
    }
}

#[derive(Serialize, Deserialize)]
struct SearchedGameV1 {
    moves: Vec<u8>,
    labels: Vec<i8>,
    /// Nothing reads it.
    random_opening: u8,
    last_score: i8,
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::base::random::Stream;

    /// A later version only adds to the end of the body.
    fn assert_body_written_back<T: Stored>(name: &str) {
        let path = Path::new("tests/fixtures/improved-v1.model.rounds").join(name);
        let header = T::FORMAT.frame(&[]).len();
        assert!(T::read(&path).unwrap().encode().starts_with(&std::fs::read(&path).unwrap()[header..]));
    }

    #[test]
    fn version_1_files_lose_nothing_when_they_are_read() {
        assert_body_written_back::<LoopState>("state");
        assert_body_written_back::<RoundGamesV1>("games-00001");
    }

    #[test]
    fn games_changed_under_a_right_checksum_are_refused_or_give_sound_examples() {
        let path = Path::new("tests/fixtures/improved-v1.model.rounds/games-00001");
        let body = RoundGamesV1::read(path).unwrap().encode();
        let mut stream = Stream::for_test(0);
        let mut refused = 0;
        for _ in 0..2000 {
            let mut body = body.clone();
            let at = stream.below(body.len() as u64) as usize;
            body[at] = stream.draw() as u8;
            match RoundGamesV1::decode(1, &body).map(RoundGamesV1::restore) {
                Some(games) => {
                    assert!(games.training_examples(0..60).all(|example| example.black_score.abs() <= 64));
                }
                None => refused += 1,
            }
        }
        assert!((1..2000).contains(&refused));
    }
}
