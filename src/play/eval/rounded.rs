//! Pattern weights stored in 64ths of a disc. Most then take one byte, and not four.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::patterns::PatternWeights;

const STEPS_PER_DISC: f32 = 64.0;

fn steps(weight: f32) -> i16 {
    (weight * STEPS_PER_DISC).round() as i16
}

fn weight(steps: i16) -> f32 {
    f32::from(steps) / STEPS_PER_DISC
}

/// The weights as they will read back.
pub fn round(mut weights: PatternWeights) -> PatternWeights {
    weights.sparse.iter_mut().for_each(|exact| *exact = weight(steps(*exact)));
    weights
}

pub fn serialize<S: Serializer>(weights: &PatternWeights, serializer: S) -> Result<S::Ok, S::Error> {
    (weights.sparse.iter().copied().map(steps).collect::<Vec<_>>(), &weights.turns).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PatternWeights, D::Error> {
    let (sparse, turns): (Vec<i16>, _) = Deserialize::deserialize(deserializer)?;
    Ok(PatternWeights { sparse: sparse.into_iter().map(weight).collect(), turns })
}
