//! What stands in for `publish.rs` in a build that cannot draw.

use std::path::PathBuf;

use super::ImproveRequest;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::learn::improve::{History, LoopSettings};

pub struct LoopPublisher;

impl LoopPublisher {
    pub fn claim(request: &ImproveRequest, _: &LoopSettings) -> Result<Self> {
        match request.report {
            Some(_) => Err(Error::Invalid("a report needs selfplay's feature `report`".into())),
            None => Ok(Self),
        }
    }

    pub fn publish(&mut self, _: &History, _: &Control) -> Result<()> {
        Ok(())
    }

    pub fn into_path(self) -> Option<PathBuf> {
        None
    }
}
