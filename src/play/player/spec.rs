//! Players as text, `name[:key=value]...`, and as they are stored in a manifest.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::gtp::Engine;
use super::lookahead::{Goal, Search};
use super::table::Table;
use super::{AVERAGE_LIMIT, DEEPEST, MOST_EMPTIES, Player, Searcher, Strategy};
use crate::base::error::{Error, Result, find_named, quoted, unknown_name};
use crate::base::files;
use crate::play::any_game::Book;
use crate::play::any_game::tabular;
use crate::play::eval::Model;

/// Each player, and its keys in the order that its name lists them.
const PLAYERS: [(&str, &[&str]); 12] = [
    ("random", &["epsilon"]),
    ("nhand", &["depth", "epsilon"]),
    ("table", &["depth", "epsilon", "file"]),
    ("nleast", &["depth", "epsilon"]),
    ("nmost", &["depth", "epsilon"]),
    ("model", &["depth", "exact", "epsilon", "file"]),
    ("search", &["depth", "epsilon"]),
    ("perfect", &["epsilon"]),
    ("book", &["epsilon", "file"]),
    ("study", &["epsilon", "file"]),
    ("gtp", &["epsilon", "timeout", "cmd"]),
    ("human", &["epsilon"]),
];

/// What a player's file gives it, and the hash of that.
type Loaded = (Strategy, String);

/// How far a player looks.
#[derive(Clone, Copy)]
struct Reach {
    plies: u8,
    exact: u8,
}

fn load(name: &str, path: &Path, Reach { plies, exact }: Reach) -> Result<Loaded> {
    match name {
        "book" => Book::load(path).map(|(book, hash)| (Strategy::Book(Arc::new(book)), hash)),
        "study" => tabular::Table::load(path).map(|(table, hash)| (Strategy::Study(Arc::new(table)), hash)),
        "model" => Model::load_with_hash(path)
            .map(|(model, hash)| (Strategy::Model(Searcher::new(Some(model), plies, exact)), hash)),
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
        Self::split_list(text).iter().map(|player| player.parse()).collect()
    }

    /// Checks a list without reading any file, and gives it with each path as `locate` puts it.
    pub(crate) fn relocate(text: &str, mut locate: impl FnMut(&Path) -> String) -> Result<String> {
        let relocate = |player: String| {
            let mut moved = player.clone();
            Self::parse(&player, |_, path, _| {
                moved = player.replacen(
                    &format!(":file={}", path.display()),
                    &format!(":file={}", locate(path)),
                    1,
                );
                Ok((Strategy::Absent, String::new()))
            })?;
            Ok(moved)
        };
        Ok(Self::split_list(text).into_iter().map(relocate).collect::<Result<Vec<_>>>()?.join(","))
    }

    fn split_list(text: &str) -> Vec<String> {
        let mut players: Vec<String> = Vec::new();
        for piece in text.split(',') {
            let starts_player = PLAYERS.iter().any(|(name, _)| *name == name_and_settings(piece).0);
            match players.last_mut() {
                // An engine's arguments may hold commas.
                Some(last) if last.contains(":cmd=") && !starts_player => last.extend([",", piece]),
                _ => players.push(piece.to_owned()),
            }
        }
        players
    }

    /// The name, and with it the content hash of any file. Players are the same when this is.
    pub(crate) fn identity(&self) -> String {
        self.content_hash.as_ref().map_or(self.name.clone(), |hash| format!("{} (content {hash})", self.name))
    }

    fn parse(text: &str, load: impl FnOnce(&str, &Path, Reach) -> Result<Loaded>) -> Result<Self> {
        let (name, rest) = name_and_settings(text);
        let mut settings = Settings::split(rest, name, find_named("player", name, PLAYERS)?)?;

        // The mobility players count their depth in turns of one side, which is two plies.
        let (usual, deepest) = match name {
            "search" => (5, 64),
            "model" => (1, DEEPEST),
            "nleast" | "nmost" => (1, AVERAGE_LIMIT / 2),
            _ => (1, AVERAGE_LIMIT),
        };
        let depth = settings.number("depth", usual, 1..=deepest, " (deeper would never finish)")?;
        let plies = match name {
            "nleast" => 2 * depth - 1,
            "nmost" => 2 * depth,
            _ => depth,
        };
        let exact = settings.number("exact", 0, 0..=MOST_EMPTIES, " empty squares")?;
        let epsilon = settings.number("epsilon", 0.0, 0.0..=1.0, "")?;
        let timeout = settings.number("timeout", 30.0, 0.01..=86400.0, " seconds")?;

        let average = |goal| Strategy::Average(Search { goal, plies });
        let (strategy, content_hash) = match (name, settings.text("file")) {
            (_, Some("")) | ("book" | "study", None) => return Err(settings.invalid("file", "a path")),
            (_, Some(file)) => load(name, Path::new(file), Reach { plies, exact })
                .map(|(strategy, hash)| (strategy, Some(hash)))?,
            ("model", _) => {
                (Strategy::Model(Searcher::new(None, depth, exact)), Some(Model::built_in_hash().to_owned()))
            }
            ("gtp", _) => {
                let engine =
                    Engine::new(settings.text("cmd").unwrap_or(""), Duration::from_secs_f64(timeout));
                let engine =
                    engine.ok_or_else(|| settings.invalid("cmd", "a command, with its quotes closed"))?;
                (Strategy::Gtp(Arc::new(engine)), None)
            }
            ("nhand", _) => (average(Goal::Weights(Table::all_ones())), None),
            ("table", _) => (average(Goal::Weights(Table::standard())), None),
            ("nleast" | "nmost", _) => (average(Goal::Mobility), None),
            ("search", _) => (Strategy::AlphaBeta { depth }, None),
            ("perfect", _) => (Strategy::Perfect, None),
            ("human", _) => (Strategy::Human, None),
            _ => (Strategy::Random, None),
        };
        Ok(Self { name: settings.spelling(), content_hash, strategy, epsilon })
    }
}

fn name_and_settings(text: &str) -> (&str, &str) {
    match text.trim().split_once(':').unwrap_or((text.trim(), "")) {
        ("nhand_custom", rest) => ("table", rest),
        parts => parts,
    }
}

/// The keys that a player was given, with their values.
struct Settings<'a> {
    player: &'a str,
    keys: &'a [&'a str],
    given: Vec<(&'a str, String)>,
}

impl<'a> Settings<'a> {
    /// Splits `key=value:key=value`. Within a path or a command, a colon starts a new key only
    /// before one of the player's own.
    fn split(text: &'a str, player: &'a str, keys: &'a [&'a str]) -> Result<Self> {
        let mut given: Vec<(&str, String)> = Vec::new();
        for piece in text.split(':').filter(|_| !text.is_empty()) {
            let (key, value) = piece.split_once('=').unwrap_or((piece, ""));
            let starts_key = keys.contains(&key) && piece.contains('=');
            if let Some(("file" | "cmd", text)) = given.last_mut().filter(|_| !starts_key) {
                text.extend([":", piece]);
            } else if !keys.contains(&key) {
                return Err(unknown_name(&format!("key of {player}"), key, keys));
            } else if given.iter().any(|(earlier, _)| *earlier == key) {
                return Err(Error::Invalid(format!("{key} of {player} is given twice")));
            } else {
                given.push((key, value.to_owned()));
            }
        }
        Ok(Self { player, keys, given })
    }

    fn text(&self, wanted: &str) -> Option<&str> {
        self.given.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value.as_str())
    }

    fn invalid(&self, key: &str, expected: &str) -> Error {
        let (player, found) = (self.player, quoted(self.text(key).unwrap_or("")));
        Error::Invalid(format!("{key} of {player} must be {expected}, not {found}"))
    }

    /// Also gives the value its one spelling, or drops it if it is the usual one.
    fn number<T>(&mut self, key: &'a str, usual: T, range: RangeInclusive<T>, remark: &str) -> Result<T>
    where
        T: FromStr + PartialOrd + fmt::Display + Copy,
    {
        let value = self.text(key).map_or(Some(usual), |text| text.parse().ok());
        let value = value.filter(|value| range.contains(value)).ok_or_else(|| {
            self.invalid(key, &format!("from {} to {}{remark}", range.start(), range.end()))
        })?;
        self.given.retain(|(given, _)| *given != key);
        self.given.extend((value != usual).then(|| (key, value.to_string())));
        Ok(value)
    }

    fn spelling(&self) -> String {
        let settings = self.keys.iter().filter_map(|key| Some(format!(":{key}={}", self.text(key)?)));
        format!("{}{}", self.player, settings.collect::<String>())
    }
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
        let mut player = Self::parse(&name, |_, _, reach| {
            Ok(table.map_or((Strategy::Absent, content_hash.clone()), |table| weighted(table, reach.plies)))
        })?;
        // Another release may have had another built-in model.
        if matches!(player.strategy, Strategy::Model(_))
            && player.content_hash.as_ref() != Some(&content_hash)
        {
            (player.strategy, player.content_hash) = (Strategy::Absent, Some(content_hash));
        } else if player.needs_history() {
            player.strategy = Strategy::Absent;
        }
        Ok(player)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_table(text: &str) -> Player {
        let table = Table::new(std::array::from_fn(|square| square as i64 - 9)).unwrap();
        Player::parse(text, |_, _, reach| Ok(weighted(table, reach.plies))).unwrap()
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
    fn a_command_keeps_its_colons_and_commas() {
        let players = Player::list("gtp:cmd=go -x a,b:c:timeout=2.0,model:exact=8:depth=4").unwrap();
        let names: Vec<_> = players.iter().map(Player::to_string).collect();
        assert_eq!(names, ["gtp:timeout=2:cmd=go -x a,b:c", "model:depth=4:exact=8"]);
    }

    #[test]
    fn a_manifest_neither_starts_a_program_nor_swaps_a_model() {
        let can_play = |json: &str| {
            serde_json::from_str::<Player>(json).unwrap().check(&crate::rules::othello::Board::START).is_ok()
        };
        assert!(can_play(&serde_json::to_string(&with_table("model")).unwrap()));
        assert!(!can_play(r#"{"name": "model", "content_hash": "0123456789abcdef"}"#));
        assert!(!can_play(r#""gtp:cmd=engine""#));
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
            ("model:exact=31", "from 0 to 30"),
            ("gtp", "must be a command"),
            ("gtp:cmd='open", "quotes closed"),
            ("table:file=", "must be a path"),
            ("table:file=absent.csv", "absent.csv: cannot read"),
        ] {
            let message = Player::list(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }
}
