//! The players that can say what each move is worth.

use super::{Player, Searcher, Strategy};
use crate::base::error::{Error, Result};

impl Player {
    /// The `model` player of a model that has no file of its own, and so is known by its checksum alone.
    #[cfg(feature = "learn")]
    pub(crate) fn of_unsaved_model(searcher: Searcher, checksum: String) -> Result<Self> {
        let named: Self = format!("model:depth={}:exact={}", searcher.depth, searcher.exact).parse()?;
        Ok(Self { strategy: Strategy::Model(searcher), content_hash: Some(checksum), ..named })
    }

    /// What values this player's moves in discs. Its `epsilon` plays no part in that.
    pub(crate) fn valuer(&self) -> Result<&Searcher> {
        let reason = match &self.strategy {
            Strategy::Model(searcher) => return Ok(searcher),
            Strategy::Perfect => "would never solve an opening",
            Strategy::Absent => "cannot be restored from a dataset alone",
            _ => "has no values in discs for its moves",
        };
        Err(Error::Invalid(format!("{self} {reason}; use a model, such as model:depth=4:exact=12")))
    }
}
