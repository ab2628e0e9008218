//! The network in a model's file. These types are its layouts, and must never change.

use serde::{Deserialize, Serialize};

use super::inputs::ROWS;
use super::{Units, ViewNetwork};

/// A row's weights are multiples of this, a 256th of 1. Most then take one byte in a file.
pub const STEP: i16 = 16;

#[derive(Serialize, Deserialize)]
pub struct ViewNetworkV1 {
    /// In steps. `None` for a row of zeros, whose pattern was never seen.
    rows: Vec<Option<[i16; 32]>>,
    outputs: Vec<[i16; 32]>,
    biases: Vec<i16>,
}

impl ViewNetworkV1 {
    pub fn new(network: &ViewNetwork) -> Self {
        let in_steps = |row: &Units| (*row != Units::default()).then(|| row.0.map(|weight| weight / STEP));
        Self {
            rows: network.rows().iter().map(in_steps).collect(),
            outputs: network.outputs.iter().map(|weights| weights.0).collect(),
            biases: network.biases.to_vec(),
        }
    }

    pub fn read(self) -> Option<ViewNetwork> {
        let mut network = ViewNetwork::zeros();
        if self.rows.len() != network.rows().len() {
            return None;
        }
        for (row, steps) in network.rows_mut().iter_mut().zip(self.rows) {
            row.0 = steps.unwrap_or_default().map(|steps| steps.saturating_mul(STEP));
        }
        network.outputs = self.outputs.into_iter().map(Units).collect::<Vec<_>>().try_into().ok()?;
        network.biases = self.biases.try_into().ok()?;
        Some(network)
    }
}

/// One stage's network.
#[derive(Serialize, Deserialize)]
pub struct ViewNetworkV3 {
    /// A bit for each row, lowest first: whether it is among `rows`. The others are zeros.
    used: Vec<u8>,
    rows: Vec<[i16; 32]>,
    outputs: Vec<[i16; 32]>,
    biases: Vec<i16>,
}

impl ViewNetworkV3 {
    pub fn new(network: &ViewNetwork) -> Self {
        let ViewNetworkV1 { rows, outputs, biases } = ViewNetworkV1::new(network);
        let byte =
            |eight: &[Option<_>]| eight.iter().rfold(0, |byte, row| byte << 1 | u8::from(row.is_some()));
        let used = rows.chunks(8).map(byte).collect();
        Self { used, rows: rows.into_iter().flatten().collect(), outputs, biases }
    }

    pub fn read(self) -> Option<ViewNetwork> {
        let Self { used, rows, outputs, biases } = self;
        let mut stored = rows.into_iter();
        let row = |index: usize| match used.get(index / 8)? >> (index % 8) & 1 {
            0 => Some(None),
            _ => stored.next().map(Some),
        };
        ViewNetworkV1 { rows: (0..ROWS).map(row).collect::<Option<_>>()?, outputs, biases }.read()
    }
}
