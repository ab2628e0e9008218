//! The stored form of a manifest, and of a run wherever it is stored. These structs are frozen: a
//! change needs a new version with structs of its own.

use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::labelling::Labelling;
use super::manifest::{Manifest, Part, PartFile};
use super::run::{Import, LoopRound, Provenance, Run, Subset};
use super::shard::Shard;
use super::tables::row_group::damaged;
use crate::base::error::{Error, Result};
use crate::base::files::{Folder, StoredJson, to_checked_json};
use crate::data::generate::Settings;
use crate::play::player::Player;
use crate::rules::notation::Openings;

pub const FILE: &str = "manifest.json";
pub const FORMAT: &str = "selfplay dataset";
const VERSION: u64 = 3;

/// The run that a folder holds, finished or not, if it holds one.
pub fn stored_run(folder: &Path) -> Option<Run> {
    read(folder).ok().map(|manifest| manifest.run)
}

/// The manifest in a dataset's folder.
pub fn read(folder: &Path) -> Result<Manifest> {
    let path = folder.join(FILE);
    if !folder.exists() {
        return Err(Error::io(folder, ErrorKind::NotFound, "does not exist"));
    }
    if !path.exists() {
        let cause = format_args!("is not a dataset: it has no {FILE}");
        return Err(Error::io(folder, ErrorKind::NotFound, cause));
    }
    let json = StoredJson::read(&path, FORMAT, VERSION)?;
    if json.version > 1 && !json.has_checksum {
        return Err(Error::file(&path, "is damaged or was edited: it has no checksum"));
    }
    let manifest = decode(json)?;
    manifest.run.check().map_err(|cause| damaged(&path, cause))?;
    if let Some(labelling) = &manifest.labelling {
        labelling.check_interval().map_err(|cause| damaged(&path, cause))?;
    }
    let in_order = manifest.parts.is_sorted_by(|a, b| a.first_game < b.first_game);
    if !in_order || !manifest.parts.iter().all(|part| manifest.includes(part)) {
        return Err(damaged(&path, "its parts do not fit its settings"));
    }
    Ok(manifest)
}

/// It fails if the folder's lock is lost, and so never replaces another writer's manifest.
pub fn write(manifest: &Manifest, folder: &Folder) -> Result<()> {
    let stored = ManifestV3 {
        format: FORMAT.into(),
        version: VERSION,
        run: manifest.run.clone().into(),
        labels: manifest.labelling.clone().map(|Labelling { player, every, best_only }| LabellingV3 {
            player,
            every,
            best_only,
        }),
        parts: manifest.parts.iter().cloned().map(PartV3::from).collect(),
    };
    folder.save(FILE, &to_checked_json(&stored))
}

/// Each version only adds to the one before. Version 1 has no labels, and version 2 always has them.
fn decode(json: StoredJson) -> Result<Manifest> {
    let ManifestV3 { run, labels, parts, .. } = json.decode()?;
    Ok(Manifest {
        run: run.into(),
        labelling: labels.map(|LabellingV3 { player, every, best_only }| Labelling {
            player,
            every,
            best_only,
        }),
        parts: parts.into_iter().map(Part::from).collect(),
    })
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        RunV1::from(self.clone()).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Run {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        RunV1::deserialize(from).map(Self::from)
    }
}

#[derive(Serialize, Deserialize)]
struct ManifestV3 {
    format: String,
    version: u64,
    #[serde(flatten)]
    run: RunV1,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    labels: Option<LabellingV3>,
    parts: Vec<PartV3>,
}

#[derive(Serialize, Deserialize)]
struct LabellingV3 {
    player: Player,
    every: u8,
    /// Since version 3.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    best_only: bool,
}

#[derive(Serialize, Deserialize)]
struct RunV1 {
    games: u64,
    part_games: u64,
    shard: Option<ShardV1>,
    #[serde(flatten)]
    source: ProvenanceV1,
}

#[derive(Serialize, Deserialize)]
struct ShardV1 {
    index: u32,
    count: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ProvenanceV1 {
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
        /// Since version 3, as are the next three.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        occasions_hash: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        policies_hash: Option<String>,
        #[serde(default)]
        split_by_moves: bool,
        #[serde(default)]
        has_game_column: bool,
        arguments: Vec<String>,
    },
    /// Since version 2.
    Round { seed: u64, every: u8, content_hash: String, opening_moves: u8, arguments: Vec<String> },
    /// Since version 3.
    Selection { from: Box<Run>, content_hash: String, arguments: Vec<String> },
}

#[derive(Serialize, Deserialize)]
struct PartV3 {
    first_game: u64,
    games: PartFileV1,
    samples: PartFileV1,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    values: Option<PartFileV1>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    policies: Option<PartFileV1>,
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
            Provenance::Played(Settings {
                seed,
                black,
                white,
                every,
                opening_moves,
                openings,
                exact_empties,
            }) => {
                ProvenanceV1::Settings { seed, black, white, every, opening_moves, openings, exact_empties }
            }
            Provenance::Imported(Import {
                seed,
                every,
                content_hash,
                has_moves,
                occasions_hash,
                policies_hash,
                split_by_moves,
                has_game_column,
                arguments,
            }) => ProvenanceV1::Import {
                seed,
                every,
                content_hash,
                has_moves,
                occasions_hash,
                policies_hash,
                split_by_moves,
                has_game_column,
                arguments,
            },
            Provenance::Round(LoopRound { seed, every, content_hash, opening_moves, arguments }) => {
                ProvenanceV1::Round { seed, every, content_hash, opening_moves, arguments }
            }
            Provenance::Selected(Subset { from, content_hash, arguments }) => {
                ProvenanceV1::Selection { from, content_hash, arguments }
            }
        };
        let shard = shard.map(|Shard { index, count }| ShardV1 { index, count });
        Self { games, part_games, shard, source }
    }
}

impl From<RunV1> for Run {
    fn from(RunV1 { games, part_games, shard, source }: RunV1) -> Self {
        let source = match source {
            ProvenanceV1::Settings { seed, black, white, every, opening_moves, openings, exact_empties } => {
                Provenance::Played(Settings {
                    seed,
                    black,
                    white,
                    every,
                    opening_moves,
                    openings,
                    exact_empties,
                })
            }
            ProvenanceV1::Import {
                seed,
                every,
                content_hash,
                has_moves,
                occasions_hash,
                policies_hash,
                split_by_moves,
                has_game_column,
                arguments,
            } => Provenance::Imported(Import {
                seed,
                every,
                content_hash,
                has_moves,
                occasions_hash,
                policies_hash,
                split_by_moves,
                has_game_column,
                arguments,
            }),
            ProvenanceV1::Round { seed, every, content_hash, opening_moves, arguments } => {
                Provenance::Round(LoopRound { seed, every, content_hash, opening_moves, arguments })
            }
            ProvenanceV1::Selection { from, content_hash, arguments } => {
                Provenance::Selected(Subset { from, content_hash, arguments })
            }
        };
        let shard = shard.map(|ShardV1 { index, count }| Shard { index, count });
        Self { games, part_games, shard, source }
    }
}

impl From<Part> for PartV3 {
    fn from(Part { first_game, games, samples, values, policies }: Part) -> Self {
        Self {
            first_game,
            games: games.into(),
            samples: samples.into(),
            values: values.map(Into::into),
            policies: policies.map(Into::into),
        }
    }
}

impl From<PartV3> for Part {
    fn from(PartV3 { first_game, games, samples, values, policies }: PartV3) -> Self {
        Self {
            first_game,
            games: games.into(),
            samples: samples.into(),
            values: values.map(Into::into),
            policies: policies.map(Into::into),
        }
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
