//! The stored form of a manifest, and of a run wherever it is stored. These structs are frozen: a
//! change needs a new version with structs of its own.

use serde::{Deserialize, Serialize};

use super::manifest::{Manifest, Part, PartFile};
use super::run::LoopRound;
use super::{Import, Labelling, Run, Shard, Source};
use crate::base::error::Result;
use crate::base::files::{StoredJson, to_checked_json};
use crate::data::generate::Settings;
use crate::play::player::Player;
use crate::rules::notation::Openings;

pub const FORMAT: &str = "selfplay dataset";
pub const VERSION: u64 = 2;

/// Only a labelled dataset takes version 2, so that earlier releases still read the others.
pub fn encode(manifest: &Manifest) -> Vec<u8> {
    let format = FORMAT.into();
    let run = manifest.run.clone().into();
    let parts = manifest.parts.iter().cloned();
    let Some(Labelling { player, every }) = manifest.labelling.clone() else {
        return to_checked_json(&ManifestV1 {
            format,
            version: 1,
            run,
            parts: parts.map(PartV1::from).collect(),
        });
    };
    let labels = LabellingV2 { player, every };
    to_checked_json(&ManifestV2 { format, version: 2, run, labels, parts: parts.map(PartV2::from).collect() })
}

pub fn decode(json: StoredJson) -> Result<Manifest> {
    match json.version {
        1 => {
            let ManifestV1 { run, parts, .. } = json.decode()?;
            let parts = parts.into_iter().map(Part::from).collect();
            Ok(Manifest { run: run.into(), labelling: None, parts })
        }
        2 => {
            let ManifestV2 { run, labels: LabellingV2 { player, every }, parts, .. } = json.decode()?;
            let parts = parts.into_iter().map(Part::from).collect();
            Ok(Manifest { run: run.into(), labelling: Some(Labelling { player, every }), parts })
        }
        version => unreachable!("version {version} was refused when the file was read"),
    }
}

#[derive(Serialize, Deserialize)]
struct ManifestV1 {
    format: String,
    version: u64,
    #[serde(flatten)]
    run: RunV1,
    parts: Vec<PartV1>,
}

#[derive(Serialize, Deserialize)]
struct ManifestV2 {
    format: String,
    version: u64,
    #[serde(flatten)]
    run: RunV1,
    labels: LabellingV2,
    parts: Vec<PartV2>,
}

#[derive(Serialize, Deserialize)]
struct LabellingV2 {
    player: Player,
    every: u8,
}

#[derive(Serialize, Deserialize)]
struct PartV2 {
    #[serde(flatten)]
    unlabelled: PartV1,
    values: PartFileV1,
}

#[derive(Serialize, Deserialize)]
pub struct RunV1 {
    games: u64,
    part_games: u64,
    shard: Option<ShardV1>,
    #[serde(flatten)]
    source: SourceV1,
}

#[derive(Serialize, Deserialize)]
struct ShardV1 {
    index: u32,
    count: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SourceV1 {
    /// A player and a list of openings have stored forms of their own.
    Settings {
        seed: u64,
        black: Vec<Player>,
        white: Vec<Player>,
        every: u8,
        opening_moves: u8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        openings: Option<Openings>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        exact_empties: Option<u8>,
    },
    Import {
        seed: u64,
        every: u8,
        content_hash: String,
        has_moves: bool,
        arguments: Vec<String>,
    },
    /// Only a manifest of version 2 has it.
    Round {
        seed: u64,
        every: u8,
        content_hash: String,
        opening_moves: u8,
        arguments: Vec<String>,
    },
}

#[derive(Serialize, Deserialize)]
struct PartV1 {
    first_game: u64,
    games: PartFileV1,
    samples: PartFileV1,
}

#[derive(Serialize, Deserialize)]
struct PartFileV1 {
    file: String,
    rows: u64,
    bytes: u64,
    checksum: String,
}

impl From<Run> for RunV1 {
    fn from(Run { games, part_games, shard, source }: Run) -> Self {
        let source = match source {
            Source::Played(Settings {
                seed,
                black,
                white,
                every,
                opening_moves,
                openings,
                exact_empties,
            }) => SourceV1::Settings { seed, black, white, every, opening_moves, openings, exact_empties },
            Source::Imported(Import { seed, every, content_hash, has_moves, arguments }) => {
                SourceV1::Import { seed, every, content_hash, has_moves, arguments }
            }
            Source::Round(LoopRound { seed, every, content_hash, opening_moves, arguments }) => {
                SourceV1::Round { seed, every, content_hash, opening_moves, arguments }
            }
        };
        let shard = shard.map(|Shard { index, count }| ShardV1 { index, count });
        Self { games, part_games, shard, source }
    }
}

impl From<RunV1> for Run {
    fn from(RunV1 { games, part_games, shard, source }: RunV1) -> Self {
        let source = match source {
            SourceV1::Settings { seed, black, white, every, opening_moves, openings, exact_empties } => {
                Source::Played(Settings { seed, black, white, every, opening_moves, openings, exact_empties })
            }
            SourceV1::Import { seed, every, content_hash, has_moves, arguments } => {
                Source::Imported(Import { seed, every, content_hash, has_moves, arguments })
            }
            SourceV1::Round { seed, every, content_hash, opening_moves, arguments } => {
                Source::Round(LoopRound { seed, every, content_hash, opening_moves, arguments })
            }
        };
        let shard = shard.map(|ShardV1 { index, count }| Shard { index, count });
        Self { games, part_games, shard, source }
    }
}

impl From<Part> for PartV1 {
    fn from(Part { first_game, games, samples, .. }: Part) -> Self {
        Self { first_game, games: games.into(), samples: samples.into() }
    }
}

impl From<PartV1> for Part {
    fn from(PartV1 { first_game, games, samples }: PartV1) -> Self {
        Self { first_game, games: games.into(), samples: samples.into(), values: None }
    }
}

impl From<Part> for PartV2 {
    fn from(mut part: Part) -> Self {
        let values = part.values.take().expect("a labelled dataset's parts have values");
        Self { values: values.into(), unlabelled: part.into() }
    }
}

impl From<PartV2> for Part {
    fn from(PartV2 { unlabelled, values }: PartV2) -> Self {
        Self { values: Some(values.into()), ..unlabelled.into() }
    }
}

impl From<PartFile> for PartFileV1 {
    fn from(PartFile { file, rows, bytes, checksum }: PartFile) -> Self {
        Self { file, rows, bytes, checksum }
    }
}

impl From<PartFileV1> for PartFile {
    fn from(PartFileV1 { file, rows, bytes, checksum }: PartFileV1) -> Self {
        Self { file, rows, bytes, checksum }
    }
}
