//! Players as text, `name[:key=value]...`, and as they are stored in a manifest.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Player;
use super::lookahead::{Goal, Search};
use super::table::Table;
use crate::error::{Error, Result, quoted, unknown_name};
use crate::files;

const NAMES: [&str; 5] = ["random", "nhand", "table", "nleast", "nmost"];
const KEYS: [&str; 3] = ["depth", "epsilon", "file"];

/// Each ply multiplies the work by about ten, and at this many a game already takes a minute.
const MAX_PLIES: u8 = 8;

impl Player {
    /// Reads a comma-separated list, such as `random,nleast:depth=2`.
    pub fn list(text: &str) -> Result<Vec<Self>> {
        text.split(',').map(str::parse).collect()
    }

    /// The name, and with it the content hash of any file. Players are the same when this is.
    pub(crate) fn identity(&self) -> String {
        match self.clone().into() {
            Stored::Name(name) => name,
            Stored::WithTable { name, content_hash, .. } => format!("{name} (content {content_hash})"),
        }
    }

    fn parse(text: &str, read_table: impl FnOnce(&Path) -> Result<Table>) -> Result<Self> {
        let text = text.trim();
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let name = if name == "nhand_custom" { "table" } else { name };
        let keys: &[&str] = match name {
            "random" => &["epsilon"],
            "nhand" | "nleast" | "nmost" => &["depth", "epsilon"],
            "table" => &KEYS,
            _ => return Err(unknown_name("player", name, &NAMES)),
        };
        let settings = split_settings(rest, name, keys)?;
        let setting =
            |wanted| settings.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value.as_str());
        let invalid = |key, range: &str| {
            Error::Invalid(format!(
                "{key} of {name} must be {range}, not {}",
                quoted(setting(key).unwrap_or(""))
            ))
        };

        // The mobility players count their depth in turns of one side, which is two plies.
        let plies = |depth: u8| match name {
            "nleast" => 2 * depth - 1,
            "nmost" => 2 * depth,
            _ => depth,
        };
        let deepest = (1..=MAX_PLIES).take_while(|&depth| plies(depth) <= MAX_PLIES).last().unwrap_or(1);
        let depth = setting("depth").map_or(Some(1), |depth| depth.parse().ok());
        let depth = depth.filter(|depth| (1..=deepest).contains(depth));
        let depth = depth
            .ok_or_else(|| invalid("depth", &format!("from 1 to {deepest} (deeper would never finish)")))?;
        let epsilon = setting("epsilon").map_or(Some(0.0), |epsilon| epsilon.parse::<f64>().ok());
        let epsilon = epsilon.filter(|epsilon| (0.0..=1.0).contains(epsilon));
        let epsilon = epsilon.ok_or_else(|| invalid("epsilon", "a chance from 0 to 1"))?;

        let goal = match (name, setting("file")) {
            ("random", _) => None,
            ("nhand", _) => Some(Goal::Weights(Table::all_ones())),
            ("table", None) => Some(Goal::Weights(Table::standard())),
            ("table", Some("")) => return Err(invalid("file", "a path")),
            ("table", Some(file)) => Some(Goal::Weights(read_table(Path::new(file))?)),
            _ => Some(Goal::Mobility),
        };
        let parts = [
            Some(name.to_owned()),
            (depth != 1).then(|| format!("depth={depth}")),
            (epsilon != 0.0).then(|| format!("epsilon={epsilon}")),
            setting("file").map(|file| format!("file={file}")),
        ];
        let name = parts.into_iter().flatten().collect::<Vec<_>>().join(":");
        Ok(Self { name, search: goal.map(|goal| Search { goal, plies: plies(depth) }), epsilon })
    }
}

/// Splits `key=value:key=value`. Within a path, a colon starts a new key only before a known one.
fn split_settings<'a>(text: &'a str, player: &str, keys: &[&str]) -> Result<Vec<(&'a str, String)>> {
    let mut settings: Vec<(&str, String)> = Vec::new();
    for piece in text.split(':').filter(|_| !text.is_empty()) {
        let (key, value) = piece.split_once('=').unwrap_or((piece, ""));
        let starts_key = KEYS.contains(&key) && piece.contains('=');
        if let Some(("file", path)) = settings.last_mut().filter(|_| !starts_key) {
            path.extend([":", piece]);
        } else if !keys.contains(&key) {
            return Err(unknown_name(&format!("key of {player}"), key, keys));
        } else if settings.iter().any(|(earlier, _)| *earlier == key) {
            return Err(Error::Invalid(format!("{key} of {player} is given twice")));
        } else {
            settings.push((key, value.to_owned()));
        }
    }
    Ok(settings)
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Table::read)
    }
}

/// Writes text that reads back as the same player, with default settings left out.
impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// A player that can be restored without its file.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stored {
    Name(String),
    WithTable { name: String, content_hash: String, weights: Vec<i64> },
}

impl From<Player> for Stored {
    fn from(player: Player) -> Self {
        let Some(weights) = player.own_table().map(|table| table.weights().to_vec()) else {
            return Self::Name(player.name);
        };
        let bytes: Vec<u8> = weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        Self::WithTable { name: player.name, content_hash: files::checksum(&bytes), weights }
    }
}

impl TryFrom<Stored> for Player {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        let (name, weights) = match stored {
            Stored::Name(name) => (name, Vec::new()),
            Stored::WithTable { name, weights, .. } => (name, weights),
        };
        let table = weights.try_into().ok().and_then(Table::new);
        Self::parse(&name, |_| {
            table.ok_or_else(|| Error::Failed(format!("{} lacks its 64 weights", quoted(&name))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_table(text: &str) -> Player {
        Player::parse(text, |_| Ok(Table::new(std::array::from_fn(|square| square as i64 - 9)).unwrap()))
            .unwrap()
    }

    #[test]
    fn a_player_has_one_spelling() {
        for (text, name) in [
            (" nhand_custom:depth=1:epsilon=0 ", "table"),
            ("nmost:epsilon=.50:depth=2", "nmost:depth=2:epsilon=0.5"),
            (r"table:file=C:\my:depth\t.csv:depth=3", r"table:depth=3:file=C:\my:depth\t.csv"),
        ] {
            assert_eq!(with_table(text).to_string(), name);
            assert_eq!(with_table(name), with_table(text));
        }
    }

    #[test]
    fn a_stored_player_needs_no_file() {
        for player in ["nleast:depth=2", "table:file=gone.csv"].map(with_table) {
            let json = serde_json::to_string(&player).unwrap();
            assert_eq!(serde_json::from_str::<Player>(&json).unwrap(), player);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, expected) in [
            ("nlest", "did you mean 'nleast'?"),
            ("random,", "unknown player ''"),
            ("table:dept=2", "did you mean 'depth'?"),
            ("nhand:depth=2:epsilom=1", "did you mean 'epsilon'?"),
            ("random:depth=2", "unknown key of random 'depth'"),
            ("nhand:depth=0", "from 1 to 8"),
            ("nmost:depth=5", "from 1 to 4"),
            ("nleast:depth=99999999999", "from 1 to 4"),
            ("nhand:epsilon=NaN", "from 0 to 1"),
            ("nhand:depth=1:depth=2", "given twice"),
            ("table:file=", "must be a path"),
            ("table:file=absent.csv", "absent.csv: cannot read"),
        ] {
            let message = Player::list(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
