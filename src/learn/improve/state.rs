//! All that a loop needs to go on, but for its games.

use super::history::History;
use crate::base::files;

pub struct LoopState {
    pub history: History,
    /// The file of the best model so far.
    pub best: Vec<u8>,
    /// The checksum of the best before it, which a killed run may have left as the output.
    pub previous: String,
}

impl LoopState {
    /// Whether a file is a copy of one of this loop's models, whole or cut short.
    pub(super) fn wrote(&self, model_file: &[u8]) -> bool {
        self.best.starts_with(model_file) || files::checksum(model_file) == self.previous
    }
}
