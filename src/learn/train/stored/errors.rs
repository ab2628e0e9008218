//! The file of errors: what the second pass found.

use serde::{Deserialize, Serialize};

use super::{PassV1, SumsV1};
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::learn::stats::clusters::{GroupSum, GroupedSums};
use crate::learn::stats::measure::ErrorTally;
use crate::learn::train::corpus::TrainTest;
use crate::learn::train::passes::Measured;
use crate::learn::train::shards::Pass;

impl Stored for Pass<Measured> {
    const FORMAT: FileFormat = FileFormat { name: "selfplay errors", version: 2 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(&PassV1::new(self, MeasuredV2::new))
    }

    fn decode(version: u32, body: &[u8]) -> Option<Self> {
        match version {
            1 => PassV1::decode(body, |turn: MeasuredV1| Some(turn.read())),
            _ => PassV1::decode(body, MeasuredV2::read),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StreamedV1<T> {
    train: T,
    test: T,
}

#[derive(Deserialize)]
struct MeasuredV1 {
    /// Padded with empty ones.
    streamed: [StreamedV1<TallyV1>; 3],
    seen: Vec<bool>,
}

impl MeasuredV1 {
    fn read(self) -> Measured {
        let tallies =
            |stored: &StreamedV1<TallyV1>| TrainTest { train: stored.train.read(), test: stored.test.read() };
        Measured { tallies: self.streamed.iter().map(tallies).collect(), seen: self.seen }
    }
}

#[derive(Serialize, Deserialize)]
struct MeasuredV2 {
    streamed: Vec<StreamedV1<TallyV2>>,
    seen: Vec<bool>,
}

impl MeasuredV2 {
    fn new(measured: &Measured) -> Self {
        let streamed = |tallies: &TrainTest<ErrorTally>| StreamedV1 {
            train: TallyV2::new(&tallies.train),
            test: TallyV2::new(&tallies.test),
        };
        Self { streamed: measured.tallies.iter().map(streamed).collect(), seen: measured.seen.clone() }
    }

    fn read(self) -> Option<Measured> {
        let tallies = |stored: &StreamedV1<TallyV2>| {
            Some(TrainTest { train: stored.train.read()?, test: stored.test.read()? })
        };
        Some(Measured { tallies: self.streamed.iter().map(tallies).collect::<Option<_>>()?, seen: self.seen })
    }
}

#[derive(Serialize, Deserialize)]
struct TallyV1 {
    errors: SumsV1,
    gains: SumsV1,
    labels: SumsV1,
    hits: SumsV1,
    log_losses: SumsV1,
    /// No longer used, and written empty.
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
            by_pairing: Vec::new(),
        }
    }

    fn read(&self) -> ErrorTally {
        ErrorTally {
            errors: self.errors.read(),
            gains: self.gains.read(),
            labels: self.labels.read(),
            hits: self.hits.read(),
            log_losses: self.log_losses.read(),
            games: self.labels.count,
            ..ErrorTally::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
struct TallyV2 {
    sums: TallyV1,
    games: u64,
    grouped_errors: Vec<GroupV2>,
    grouped_gains: Vec<GroupV2>,
}

impl TallyV2 {
    fn new(tally: &ErrorTally) -> Self {
        Self {
            sums: TallyV1::new(tally),
            games: tally.games,
            grouped_errors: GroupV2::all_of(&tally.grouped_errors),
            grouped_gains: GroupV2::all_of(&tally.grouped_gains),
        }
    }

    fn read(&self) -> Option<ErrorTally> {
        Some(ErrorTally {
            games: self.games,
            grouped_errors: GroupV2::read_all(&self.grouped_errors)?,
            grouped_gains: GroupV2::read_all(&self.grouped_gains)?,
            ..self.sums.read()
        })
    }
}

/// An empty group is left out.
#[derive(Serialize, Deserialize)]
struct GroupV2 {
    number: u16,
    rows: u64,
    sum: i64,
}

impl GroupV2 {
    fn all_of(sums: &GroupedSums) -> Vec<Self> {
        sums.groups().map(|(number, &GroupSum { rows, sum })| Self { number, rows, sum }).collect()
    }

    fn read_all(groups: &[Self]) -> Option<GroupedSums> {
        GroupedSums::from_groups(
            groups.iter().map(|&Self { number, rows, sum }| (number, GroupSum { rows, sum })),
        )
    }
}
