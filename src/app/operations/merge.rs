//! `merge`.

use std::path::PathBuf;

use clap::Args;

use super::Generated;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::data::store::{self, Dataset};

/// The shards that [`merge`] joins, and where the whole goes.
#[derive(Args, Clone, Debug)]
#[non_exhaustive]
pub struct MergeRequest {
    /// The shards' folders, in any order.
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The folder of the whole dataset.
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Replace a dataset that holds another run.
    #[arg(long)]
    pub force: bool,
}

impl MergeRequest {
    /// Joins the shards in `data` into the folder `out`.
    pub fn new(data: impl IntoIterator<Item = impl Into<PathBuf>>, out: impl Into<PathBuf>) -> Self {
        Self { data: data.into_iter().map(Into::into).collect(), out: out.into(), force: false }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.data.is_empty() { Err(Error::Invalid("there is nothing to merge".into())) } else { Ok(()) }
    }
}

/// Joins the shards of [`generate`](super::generate()) or [`label`](super::label()) into the dataset
/// that one run would have written.
///
/// ```
/// use selfplay::operations::{GenerateRequest, MergeRequest, generate, merge};
/// use selfplay::{Control, dataset::Shard};
///
/// let folder = tempfile::tempdir().unwrap();
/// let shards = ["first", "second"].map(|name| folder.path().join(name));
/// for (index, out) in (1..).zip(&shards) {
///     let mut request = GenerateRequest::new(100, out);
///     request.shard = Some(Shard::new(index, 2)?);
///     generate(&request, &Control::default())?;
/// }
/// let merged = merge(&MergeRequest::new(shards, folder.path().join("whole")), &Control::default())?;
/// assert_eq!(merged.games, 100);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Failed`](Error::Failed) if the shards leave a gap or overlap. [`File`](Error::File) if a shard is
/// damaged or has other settings, or the output holds another run, has another writer or cannot be
/// written. [`Cancelled`](Error::Cancelled) keeps the finished parts.
pub fn merge(request: &MergeRequest, control: &Control) -> Result<Generated> {
    request.check()?;
    let shards = request.data.iter().map(Dataset::open).collect::<Result<_>>()?;
    let summary = store::merge(shards, &request.out, request.force, control)?;
    Ok(Generated::new(summary, control))
}
