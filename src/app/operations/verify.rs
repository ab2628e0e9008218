//! `verify`.

use std::path::PathBuf;

use serde::Serialize;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::data::dataset::{Dataset, Fault};

/// The dataset that [`verify`] checks.
#[derive(Clone, Debug)]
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
    /// The number of parts that it lists.
    pub parts: u64,
    /// The first fault of each damaged part, and then each file that is not listed.
    pub faults: Vec<Fault>,
}

/// Checks every checksum of a dataset, replays every game, and recomputes its score and samples.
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
        parts: dataset.parts().len() as u64,
        faults,
    })
}
