//! Players as a manifest holds them.

use serde::{Deserialize, Serialize};

use super::kinds::{Built, EXPERT_SEARCH, with_own_weights};
use super::spec::PlayerSpec;
use super::{Player, Strategy};
use crate::base::error::{Error, Result};
use crate::play::eval::table::Table;
use crate::play::search::lookahead::{Goal, Search};

/// Frozen. A player with square weights of its own can be restored without its file.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum PlayerV1 {
    Name(String),
    WithFile {
        name: String,
        content_hash: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        weights: Vec<i64>,
    },
    /// Since version 3 of a manifest: a user's function, and the settings of any search with it.
    Own {
        own: String,
        name: String,
        searches: bool,
    },
}

impl From<Player> for PlayerV1 {
    fn from(player: Player) -> Self {
        if player.is_own {
            return Self::Own { own: player.text, name: player.name, searches: player.searches };
        }
        let Player { text: name, content_hash, strategy, .. } = player;
        let weights = match strategy {
            Strategy::Average(Search { goal: Goal::Weights(table), .. }) => table.weights().to_vec(),
            _ => Vec::new(),
        };
        match content_hash {
            Some(content_hash) => Self::WithFile { name, content_hash, weights },
            None => Self::Name(name),
        }
    }
}

/// It reads no file, and gives no player that could start a program.
impl TryFrom<PlayerV1> for Player {
    type Error = Error;

    fn try_from(stored: PlayerV1) -> Result<Self> {
        let (name, content_hash, weights) = match stored {
            PlayerV1::Name(name) => (name, String::new(), Vec::new()),
            PlayerV1::WithFile { name, content_hash, weights } => (name, content_hash, weights),
            PlayerV1::Own { own, name, searches } => {
                return Ok(Self { text: own, searches, ..Self::own(&name, Strategy::Absent) });
            }
        };
        let spec = PlayerSpec::parse(&name)?;
        let absent = Built { strategy: Strategy::Absent, content_hash: Some(content_hash) };
        if spec.file().is_some() {
            let table = weights.try_into().ok().and_then(Table::new).filter(|_| spec.kind.name == "table");
            return Ok(spec.player(table.map_or(absent, |table| with_own_weights(&spec, table))));
        }
        let mut player = spec.build()?;
        // Another release may have had another built-in model.
        if player.content_hash.is_some() && player.content_hash != absent.content_hash {
            player = spec.player(absent);
        } else if player.needs_history() {
            player.strategy = Strategy::Absent;
        }
        Ok(player)
    }
}

impl Player {
    /// What it had of another release, if it was read from a manifest and can no longer be played.
    pub(crate) fn outdated_part(&self) -> Option<&'static str> {
        let hash = self.content_hash.as_ref().filter(|_| matches!(self.strategy, Strategy::Absent))?;
        let spec = PlayerSpec::parse(&self.text).ok()?;
        if spec.file().is_none() {
            return Some("built-in model");
        }
        (spec.kind.name == "expert" && !hash.ends_with(EXPERT_SEARCH)).then_some("search")
    }
}
