//! The file of sums: what the first pass found.

use serde::{Deserialize, Serialize};

use super::census::CensusV3;
use super::games::WholeGamesV4;
use super::{PassV1, SumsV1};
use crate::base::files::{FileFormat, Stored, to_postcard};
use crate::learn::fit::{Moments, TrainingMoments};
use crate::learn::stats::clusters::NO_GROUP;
use crate::learn::stats::observation::Observation;
use crate::learn::train::corpus::Pool;
use crate::learn::train::passes::Gathered;
use crate::learn::train::shards::Pass;
use crate::play::eval::discs::DiscColumns;
use crate::rules::game::Side;

impl Stored for Pass<Gathered> {
    const FORMAT: FileFormat = FileFormat { name: "selfplay sums", version: 4 };

    fn encode(&self) -> Vec<u8> {
        to_postcard(&(
            WholeGamesV4::new(&self.whole_games),
            CensusV3::new(&self.census),
            PassV1::new(self, GatheredV1::new),
        ))
    }

    fn decode(version: u32, body: &[u8]) -> Option<Self> {
        // Version 4 is whole games, and then the body of version 3.
        if version > 3 {
            let (games, rest): (WholeGamesV4, _) = postcard::take_from_bytes(body).ok()?;
            let pass = Self::decode(3, rest)?;
            return Some(Self { whole_games: games.read(pass.pairings.len())?, ..pass });
        }
        // Version 3 is a census, and then the body of version 2.
        if version == 3 {
            let (census, rest): (CensusV3, _) = postcard::take_from_bytes(body).ok()?;
            return Some(Self { census: census.read(), ..Self::decode(2, rest)? });
        }
        if version == 2 {
            return PassV1::decode(body, |turn: GatheredV1<_>| turn.read(ObservationV2::read));
        }
        // Version 1 had no ranges of turns, so each row of a pool is of another game.
        let mut game = 0u32;
        PassV1::decode(body, |turn: GatheredV1<_>| {
            turn.read(|row| {
                game = game.wrapping_add(1);
                ObservationV2 { row, group: NO_GROUP, game }.read()
            })
        })
    }
}

#[derive(Serialize, Deserialize)]
struct GatheredV1<R> {
    train: Vec<R>,
    test: Vec<R>,
    labels: SumsV1,
    moments: Option<MomentsV1>,
}

impl GatheredV1<ObservationV2> {
    fn new(gathered: &Gathered) -> Self {
        Self {
            train: gathered.pool.train.iter().map(ObservationV2::new).collect(),
            test: gathered.pool.test.iter().map(ObservationV2::new).collect(),
            labels: SumsV1::new(&gathered.labels),
            moments: gathered.moments.as_ref().map(MomentsV1::new),
        }
    }
}

impl<R> GatheredV1<R> {
    fn read(self, mut read_row: impl FnMut(R) -> Observation) -> Option<Gathered> {
        let pool = Pool {
            train: self.train.into_iter().map(&mut read_row).collect(),
            test: self.test.into_iter().map(&mut read_row).collect(),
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

#[derive(Serialize, Deserialize)]
struct ObservationV2 {
    row: ObservationV1,
    group: u16,
    game: u32,
}

impl ObservationV2 {
    fn new(observation: &Observation) -> Self {
        let Observation { discs, to_move, label, validation, unseen, rank, pairing, group, game, .. } =
            *observation;
        let DiscColumns { black, white } = discs;
        let white_to_move = to_move.map(|side| side == Side::White);
        let row = ObservationV1 { black, white, white_to_move, label, validation, unseen, rank, pairing };
        Self { row, group, game }
    }

    fn read(self) -> Observation {
        let Self { row, group, game } = self;
        let ObservationV1 { black, white, white_to_move, label, validation, unseen, rank, pairing } = row;
        let discs = DiscColumns { black, white };
        let to_move = white_to_move.map(|white| if white { Side::White } else { Side::Black });
        Observation { discs, to_move, label, validation, unseen, rank, pairing, group, game, dataset: 0 }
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
