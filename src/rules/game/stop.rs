//! How a search is told to give up.

use crate::base::control::Control;
use crate::base::error::{Error, Result};

/// Says whether a search should give up. It is asked every few thousand positions at most, and a
/// search that gives up returns `None`.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

pub const NEVER: Stop = &|| false;

/// Runs a search that gives up only when `control` is cancelled.
pub fn until_cancelled<T>(control: &Control, search: impl FnOnce(Stop) -> Option<T>) -> Result<T> {
    control.stop_if_cancelled()?;
    search(&|| control.is_cancelled()).ok_or(Error::Cancelled)
}
