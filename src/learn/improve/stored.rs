//! A loop's state, and a round's games as the first release stored them. The `V1` structs are frozen:
//! a change needs a new version.

use serde::{Deserialize, Serialize};

use super::games::{RoundGames, SearchedGame};
use super::history::{History, LoopSettings, Round};
use super::store::LoopState;
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::learn::results::Estimate;

impl Stored for LoopState {
    const FORMAT: FileFormat = FileFormat { name: "selfplay rounds", version: 1 };

    fn encode(&self) -> Vec<u8> {
        let history = HistoryV1::of(&self.history);
        to_postcard(&LoopStateV1 { history, best: &self.best, previous: &self.previous })
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        let stored: LoopStateV1 = postcard::from_bytes(body).ok()?;
        Some(Self {
            history: stored.history.restore(),
            best: stored.best.into(),
            previous: stored.previous.into(),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct LoopStateV1<'a> {
    history: HistoryV1,
    best: &'a [u8],
    previous: &'a str,
}

/// The loop's `report.json` holds this too.
#[derive(Serialize, Deserialize)]
pub struct HistoryV1 {
    settings: LoopSettingsV1,
    rounds: Vec<RoundV1>,
}

impl HistoryV1 {
    pub fn of(history: &History) -> Self {
        let rounds = history.rounds.iter().map(RoundV1::of).collect();
        Self { settings: LoopSettingsV1::of(&history.settings), rounds }
    }

    pub fn restore(self) -> History {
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
        let LoopSettings { seed, games, depth, exact, window, match_games, from } = settings.clone();
        Self { seed, games, depth, exact, window, match_games, from }
    }

    fn restore(self) -> LoopSettings {
        let Self { seed, games, depth, exact, window, match_games, from } = self;
        LoopSettings { seed, games, depth, exact, window, match_games, from }
    }
}

#[derive(Serialize, Deserialize)]
struct RoundV1 {
    round: usize,
    /// Wins, draws and losses.
    results: [u64; 3],
    gain: EstimateV1,
    kept: bool,
    elo: f64,
    mae: Option<EstimateV1>,
    mae_by_turn: [Option<EstimateV1>; 5],
    seconds: f64,
}

impl RoundV1 {
    fn of(round: &Round) -> Self {
        Self {
            round: round.number,
            results: [round.wins, round.draws, round.losses],
            gain: EstimateV1::of(round.gain),
            kept: round.kept,
            elo: round.elo,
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
            elo: self.elo,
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

/// A round is now a dataset, so these files are only read.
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
    random_opening: u8,
    last_score: i8,
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::base::random::Stream;

    fn assert_written_back_unchanged<T: Stored>(name: &str) {
        let path = Path::new("tests/fixtures/improved-v1.model.rounds").join(name);
        assert!(T::read(&path).unwrap().to_file_bytes() == std::fs::read(&path).unwrap());
    }

    #[test]
    fn version_1_files_lose_nothing_when_they_are_read() {
        assert_written_back_unchanged::<LoopState>("state");
        assert_written_back_unchanged::<RoundGamesV1>("games-00001");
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
