//! What stands in for `chart.rs` in a build that cannot draw.

use std::path::{Path, PathBuf};

use super::{MatchRequest, PlayerRating};
use crate::base::error::{Error, Result};
use crate::play::arena::Match;

pub enum RatingsChart {}

impl RatingsChart {
    pub fn check_name(_: &Path) -> Result<()> {
        Err(Error::Invalid("a chart needs selfplay's feature `report`".into()))
    }

    pub fn open(_: &MatchRequest, _: &Match) -> Result<Option<Self>> {
        Ok(None)
    }

    pub fn save(self, _: &str, _: &[PlayerRating]) -> Result<PathBuf> {
        match self {}
    }
}
