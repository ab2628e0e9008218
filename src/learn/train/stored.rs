//! The files of sums and of errors. The `V1` types are their layout, and must never change.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::passes::{Gathered, Measured};
use super::shards::Pass;
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::learn::corpus::{Pool, TrainTest};
use crate::learn::fit::{Moments, TrainingMoments};
use crate::learn::measure::{ErrorTally, Sums};
use crate::learn::observation::Observation;
use crate::learn::options::Experiment;
use crate::play::eval::discs::DiscColumns;
use crate::rules::game::Side;

impl Stored for Pass<Gathered> {
    const FORMAT: FileFormat = FileFormat { name: "selfplay sums", version: 1 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(&PassV1::new(self, GatheredV1::new))
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        postcard::from_bytes::<PassV1<_>>(body).ok()?.read(GatheredV1::read)
    }
}

impl Stored for Pass<Measured> {
    const FORMAT: FileFormat = FileFormat { name: "selfplay errors", version: 1 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(&PassV1::new(self, MeasuredV1::new))
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        postcard::from_bytes::<PassV1<_>>(body).ok()?.read(|turn: MeasuredV1| Some(turn.read()))
    }
}

#[derive(Serialize, Deserialize)]
struct PassV1<T> {
    /// JSON, as in a report's index.
    experiment: String,
    first_game: u64,
    end_game: u64,
    pairings: Vec<PairingV1>,
    turns: Vec<T>,
}

impl<T> PassV1<T> {
    fn new<W>(pass: &Pass<W>, turn: impl Fn(&W) -> T) -> Self {
        Self {
            experiment: serde_json::to_string(&pass.experiment).expect("our types have text keys"),
            first_game: pass.games.start,
            end_game: pass.games.end,
            pairings: by_field_names(&pass.pairings).expect("a summary has the stored fields"),
            turns: pass.turns.iter().map(turn).collect(),
        }
    }

    fn read<W>(self, turn: impl Fn(T) -> Option<W>) -> Option<Pass<W>> {
        let experiment: Experiment = serde_json::from_str(&self.experiment).ok()?;
        let [run] = &experiment.datasets[..] else { return None };
        run.check().ok()?;
        Some(Pass {
            experiment,
            games: self.first_game..self.end_game,
            pairings: by_field_names(&self.pairings)?,
            turns: self.turns.into_iter().map(turn).collect::<Option<_>>()?,
        })
    }
}

/// Its fields have the names that a pairing's summary has in a report's index.
#[derive(Serialize, Deserialize)]
struct PairingV1 {
    black: String,
    white: String,
    games: u64,
    black_wins: u64,
    draws: u64,
    score_sum: i64,
}

fn by_field_names<T: DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    serde_json::to_value(value).and_then(serde_json::from_value).ok()
}

#[derive(Serialize, Deserialize)]
struct GatheredV1 {
    train: Vec<ObservationV1>,
    test: Vec<ObservationV1>,
    labels: SumsV1,
    moments: Option<MomentsV1>,
}

impl GatheredV1 {
    fn new(gathered: &Gathered) -> Self {
        Self {
            train: gathered.pool.train.iter().map(ObservationV1::new).collect(),
            test: gathered.pool.test.iter().map(ObservationV1::new).collect(),
            labels: SumsV1::new(&gathered.labels),
            moments: gathered.moments.as_ref().map(MomentsV1::new),
        }
    }

    fn read(self) -> Option<Gathered> {
        let pool = Pool {
            train: self.train.into_iter().map(ObservationV1::read).collect(),
            test: self.test.into_iter().map(ObservationV1::read).collect(),
        };
        let moments = match self.moments {
            Some(moments) => Some(moments.read()?),
            None => None,
        };
        Some(Gathered { pool, labels: self.labels.read(), moments })
    }
}

#[derive(Serialize, Deserialize)]
struct ObservationV1 {
    black: u64,
    white: u64,
    white_to_move: Option<bool>,
    label: i8,
    validation: bool,
    unseen: bool,
    rank: u16,
    pairing: u16,
}

impl ObservationV1 {
    fn new(row: &Observation) -> Self {
        Self {
            black: row.discs.black,
            white: row.discs.white,
            white_to_move: row.to_move.map(|side| side == Side::White),
            label: row.label,
            validation: row.validation,
            unseen: row.unseen,
            rank: row.rank,
            pairing: row.pairing,
        }
    }

    fn read(self) -> Observation {
        Observation {
            discs: DiscColumns { black: self.black, white: self.white },
            to_move: self.white_to_move.map(|white| if white { Side::White } else { Side::Black }),
            label: self.label,
            validation: self.validation,
            unseen: self.unseen,
            rank: self.rank,
            pairing: self.pairing,
        }
    }
}

/// Each is 129 rows of 137 counts, as [`Moments::counts`] gives them.
#[derive(Serialize, Deserialize)]
struct MomentsV1 {
    fitting: Vec<i64>,
    validation: Vec<i64>,
}

impl MomentsV1 {
    fn new(moments: &TrainingMoments) -> Self {
        Self { fitting: moments.fitting.counts().to_vec(), validation: moments.validation.counts().to_vec() }
    }

    fn read(self) -> Option<TrainingMoments> {
        Some(TrainingMoments {
            fitting: Moments::from_counts(&self.fitting)?,
            validation: Moments::from_counts(&self.validation)?,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct SumsV1 {
    count: u64,
    sum: i128,
    squares: i128,
}

impl SumsV1 {
    fn new(sums: &Sums) -> Self {
        Self { count: sums.count, sum: sums.sum, squares: sums.squares }
    }

    fn read(&self) -> Sums {
        Sums { count: self.count, sum: self.sum, squares: self.squares }
    }
}

/// A fourth streamed model needs a new version.
const STREAMED_V1: usize = 3;

#[derive(Serialize, Deserialize)]
struct MeasuredV1 {
    streamed: [StreamedV1; STREAMED_V1],
    seen: Vec<bool>,
}

#[derive(Serialize, Deserialize)]
struct StreamedV1 {
    train: TallyV1,
    test: TallyV1,
}

impl MeasuredV1 {
    fn new(measured: &Measured) -> Self {
        let streamed = |index| {
            let tallies: TrainTest<ErrorTally> = measured.tallies.get(index).cloned().unwrap_or_default();
            StreamedV1 { train: TallyV1::new(&tallies.train), test: TallyV1::new(&tallies.test) }
        };
        Self { streamed: std::array::from_fn(streamed), seen: measured.seen.clone() }
    }

    fn read(self) -> Measured {
        let tallies =
            |stored: &StreamedV1| TrainTest { train: stored.train.read(), test: stored.test.read() };
        Measured { tallies: self.streamed.iter().map(tallies).collect(), seen: self.seen }
    }
}

#[derive(Serialize, Deserialize)]
struct TallyV1 {
    errors: SumsV1,
    gains: SumsV1,
    labels: SumsV1,
    hits: SumsV1,
    log_losses: SumsV1,
    by_pairing: Vec<SumsV1>,
}

impl TallyV1 {
    fn new(tally: &ErrorTally) -> Self {
        Self {
            errors: SumsV1::new(&tally.errors),
            gains: SumsV1::new(&tally.gains),
            labels: SumsV1::new(&tally.labels),
            hits: SumsV1::new(&tally.hits),
            log_losses: SumsV1::new(&tally.log_losses),
            by_pairing: tally.by_pairing.iter().map(SumsV1::new).collect(),
        }
    }

    fn read(&self) -> ErrorTally {
        ErrorTally {
            errors: self.errors.read(),
            gains: self.gains.read(),
            labels: self.labels.read(),
            hits: self.hits.read(),
            log_losses: self.log_losses.read(),
            by_pairing: self.by_pairing.iter().map(SumsV1::read).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::learn::kinds::{FitMethod, ModelKind};

    fn assert_written_as_read<T: Stored>(fixture: &[u8]) {
        let value = T::from_file_bytes(fixture, Path::new("fixture")).unwrap();
        assert!(value.to_file_bytes() == fixture);
    }

    #[test]
    fn released_files_are_written_again_byte_for_byte() {
        assert_written_as_read::<Pass<Gathered>>(include_bytes!("../../../tests/fixtures/dataset-v1.sums"));
        assert_written_as_read::<Pass<Measured>>(include_bytes!("../../../tests/fixtures/dataset-v1.errors"));
    }

    #[test]
    fn a_file_of_errors_has_room_for_every_streamed_model() {
        let streams =
            |kind: &ModelKind| matches!(kind.method(), FitMethod::Baseline | FitMethod::Streamed(_));
        assert!(ModelKind::ALL.into_iter().filter(streams).count() <= STREAMED_V1);
    }
}
