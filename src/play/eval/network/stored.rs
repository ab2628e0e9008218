//! A network in a model's file. The `V1` types are its layout, and must never change.

use serde::{Deserialize, Serialize};

use super::Network;
use super::layers::{Layers, MOST_TILES};
use super::tile::Tile;
use crate::play::eval::patterns;

#[derive(Serialize, Deserialize)]
pub struct NetworkV1 {
    /// The width of an embedding, in tiles of 32.
    tiles: u8,
    /// A bit for each turn that it was trained on.
    turns: u64,
    players: Vec<String>,
    /// Only the tiles that are not all zeros. Most patterns never occur in a small dataset.
    embeddings: Vec<EmbeddingTileV1>,
    features: Vec<[f32; 32]>,
    first: Vec<[f32; 32]>,
    second: Vec<[f32; 32]>,
    contexts: Vec<[f32; 32]>,
}

#[derive(Serialize, Deserialize)]
struct EmbeddingTileV1 {
    /// The tiles of zeros between the last stored one and this.
    skipped: u32,
    /// In 512ths.
    steps: [i16; 32],
}

impl NetworkV1 {
    pub fn new(network: &Network) -> Self {
        let mut embeddings = Vec::new();
        let mut skipped = 0;
        for &steps in network.embeddings.iter() {
            if steps == [0; 32] {
                skipped += 1;
            } else {
                embeddings.push(EmbeddingTileV1 { skipped, steps });
                skipped = 0;
            }
        }
        let layers = &network.layers;
        let floats = |tiles: &[Tile]| tiles.iter().map(|tile| tile.0).collect();
        Self {
            tiles: layers.tiles as u8,
            turns: network.turns,
            players: network.players.clone(),
            embeddings,
            features: floats(&layers.features),
            first: floats(&layers.first),
            second: floats(&layers.second),
            contexts: floats(&layers.contexts),
        }
    }

    pub fn read(self) -> Option<Network> {
        let tiles = usize::from(self.tiles);
        if tiles > MOST_TILES {
            return None;
        }
        let mut embeddings = vec![[0; 32]; patterns::weight_count() * tiles];
        let mut unread = embeddings.iter_mut();
        for stored in self.embeddings {
            *unread.nth(stored.skipped as usize)? = stored.steps;
        }
        let matrix = |floats: Vec<[f32; 32]>| floats.into_iter().map(Tile).collect();
        let layers = Layers {
            tiles,
            features: matrix(self.features),
            first: matrix(self.first),
            second: matrix(self.second),
            contexts: matrix(self.contexts),
        };
        Network::new(embeddings, layers, self.turns, self.players)
    }
}
