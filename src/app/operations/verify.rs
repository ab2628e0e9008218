//! `verify`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::store::{Dataset, Fault};

/// The dataset that [`verify`] checks.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct VerifyRequest {
    /// The dataset's folder.
    pub data: PathBuf,
}

impl VerifyRequest {
    /// Checks the dataset in `data`.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self { data: data.into() }
    }
}

/// What [`verify`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// Whether there is no fault.
    pub ok: bool,
    /// The number of games that the manifest lists.
    pub games: u64,
    /// The number of samples that it lists.
    pub samples: u64,
    /// The number of values that it lists, if the dataset is labelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<u64>,
    /// The number of parts that it lists.
    pub parts: u64,
    /// The first fault of each damaged part, and then each file that is not listed.
    pub faults: Vec<Fault>,
}

/// Checks every checksum of a dataset, replays every game, and recomputes its score and samples.
///
/// Values must be those of the legal moves, and the exact ones must agree with each other and with how
/// the game ended. The first game of each part is labelled again, if the player needs no file.
///
/// ```
/// use selfplay::Control;
/// use selfplay::operations::{VerifyRequest, verify};
///
/// let verified = verify(&VerifyRequest::new("data/example"), &Control::default())?;
/// assert!(verified.ok && verified.faults.is_empty());
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`File`](crate::Error::File) if the manifest is missing or damaged, or the run is unfinished. A
/// damaged part is no error: it is one of the [`faults`](Verified::faults).
pub fn verify(request: &VerifyRequest, control: &Control) -> Result<Verified> {
    let dataset = Dataset::open(&request.data)?;
    let faults = dataset.faults(control)?;
    Ok(Verified {
        ok: faults.is_empty(),
        games: dataset.game_count(),
        samples: dataset.sample_count(),
        values: dataset.has_values().then(|| dataset.value_count()),
        parts: dataset.parts().len() as u64,
        faults,
    })
}
