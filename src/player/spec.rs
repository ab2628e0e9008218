//! Players as text, `name[:key=value]...`, and as they are stored in a manifest.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::lookahead::{Goal, Search};
use super::table::Table;
use super::{AVERAGE_LIMIT, Player, Strategy};
use crate::error::{Error, Result, quoted, unknown_name};
use crate::files;
use crate::search::Book;
use crate::tabular;

const NAMES: [&str; 10] =
    ["random", "nhand", "table", "nleast", "nmost", "search", "perfect", "book", "study", "human"];
const KEYS: [&str; 3] = ["depth", "epsilon", "file"];

/// What a player's file gives it, and the hash of that.
type Loaded = (Strategy, String);

fn load(name: &str, path: &Path, plies: u8) -> Result<Loaded> {
    match name {
        "book" => Book::load(path).map(|(book, hash)| (Strategy::Book(Arc::new(book)), hash)),
        "study" => tabular::Table::load(path).map(|(table, hash)| (Strategy::Study(Arc::new(table)), hash)),
        _ => Ok(weighted(Table::read(path)?, plies)),
    }
}

/// The hash is of the weights, so a table saved in another form is still the same table.
fn weighted(table: Table, plies: u8) -> Loaded {
    let bytes: Vec<u8> = table.weights().iter().flat_map(|weight| weight.to_le_bytes()).collect();
    (Strategy::Average(Search { goal: Goal::Weights(table), plies }), files::checksum(&bytes))
}

impl Player {
    /// Reads a comma-separated list, such as `random,nleast:depth=2`.
    pub fn list(text: &str) -> Result<Vec<Self>> {
        text.split(',').map(str::parse).collect()
    }

    /// The name, and with it the content hash of any file. Players are the same when this is.
    pub(crate) fn identity(&self) -> String {
        self.content_hash.as_ref().map_or(self.name.clone(), |hash| format!("{} (content {hash})", self.name))
    }

    fn parse(text: &str, load: impl FnOnce(&str, &Path, u8) -> Result<Loaded>) -> Result<Self> {
        let text = text.trim();
        let (name, rest) = text.split_once(':').unwrap_or((text, ""));
        let name = if name == "nhand_custom" { "table" } else { name };
        let keys: &[&str] = match name {
            "random" | "perfect" | "human" => &["epsilon"],
            "book" | "study" => &["epsilon", "file"],
            "nhand" | "nleast" | "nmost" | "search" => &["depth", "epsilon"],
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
        let (usual, most_plies) = if name == "search" { (5, 64) } else { (1, AVERAGE_LIMIT) };
        let deepest = (1..=most_plies).take_while(|&depth| plies(depth) <= most_plies).last().unwrap_or(1);
        let depth = setting("depth").map_or(Some(usual), |depth| depth.parse().ok());
        let depth = depth.filter(|depth| (1..=deepest).contains(depth));
        let depth = depth
            .ok_or_else(|| invalid("depth", &format!("from 1 to {deepest} (deeper would never finish)")))?;
        let epsilon = setting("epsilon").map_or(Some(0.0), |epsilon| epsilon.parse::<f64>().ok());
        let epsilon = epsilon.filter(|epsilon| (0.0..=1.0).contains(epsilon));
        let epsilon = epsilon.ok_or_else(|| invalid("epsilon", "a chance from 0 to 1"))?;

        let average = |goal| Strategy::Average(Search { goal, plies: plies(depth) });
        let mut content_hash = None;
        let strategy = match (name, setting("file")) {
            (_, Some("")) | ("book" | "study", None) => return Err(invalid("file", "a path")),
            (_, Some(file)) => {
                let (strategy, hash) = load(name, Path::new(file), plies(depth))?;
                content_hash = Some(hash);
                strategy
            }
            ("nhand", _) => average(Goal::Weights(Table::all_ones())),
            ("table", _) => average(Goal::Weights(Table::standard())),
            ("nleast" | "nmost", _) => average(Goal::Mobility),
            ("search", _) => Strategy::AlphaBeta { depth },
            ("perfect", _) => Strategy::Perfect,
            ("human", _) => Strategy::Human,
            _ => Strategy::Random,
        };
        let parts = [
            Some(name.to_owned()),
            (depth != usual).then(|| format!("depth={depth}")),
            (epsilon != 0.0).then(|| format!("epsilon={epsilon}")),
            setting("file").map(|file| format!("file={file}")),
        ];
        let name = parts.into_iter().flatten().collect::<Vec<_>>().join(":");
        Ok(Self { name, content_hash, strategy, epsilon })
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
        Self::parse(text, load)
    }
}

/// Writes text that reads back as the same player, with default settings left out.
impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

/// A player as a manifest holds it. One with a table can be restored without its file.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Stored {
    Name(String),
    WithFile {
        name: String,
        content_hash: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        weights: Vec<i64>,
    },
}

impl From<Player> for Stored {
    fn from(Player { name, content_hash, strategy, .. }: Player) -> Self {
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

impl TryFrom<Stored> for Player {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        let (name, content_hash, weights) = match stored {
            Stored::Name(name) => (name, String::new(), Vec::new()),
            Stored::WithFile { name, content_hash, weights } => (name, content_hash, weights),
        };
        let table = weights.try_into().ok().and_then(Table::new);
        Self::parse(&name, |_, _, plies| {
            Ok(table.map_or((Strategy::Absent, content_hash), |table| weighted(table, plies)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_table(text: &str) -> Player {
        let table = Table::new(std::array::from_fn(|square| square as i64 - 9)).unwrap();
        Player::parse(text, |_, _, plies| Ok(weighted(table, plies))).unwrap()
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
