//! Players as text: `name[:key=value]...`, in lists with commas between.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use super::Player;
use super::Strategy;
use super::kinds::{Built, KINDS, MCTS, PlayerKind};
use super::outside::EngineCommand;
use crate::base::error::{Error, Result, find_named, quoted, unknown_name};

const LONGEST_NAME: usize = 60;

/// A setting that a kind of player takes.
pub enum PlayerKey {
    Whole(NumberKey<u64>),
    Real(NumberKey<f64>),
    /// A whole number that has no default.
    Optional(NumberKey<u64, ()>),
    /// One of some words, of which the first is the default.
    Word {
        name: &'static str,
        words: &'static [&'static str],
    },
    Name,
    OptionalFile,
    RequiredFile,
    Command,
}

pub struct NumberKey<T, Default = T> {
    pub name: &'static str,
    pub default: Default,
    pub range: RangeInclusive<T>,
    /// Follows the range in an error, to give its unit or its reason.
    pub remark: &'static str,
}

impl PlayerKey {
    fn name(&self) -> &'static str {
        match self {
            Self::Whole(key) => key.name,
            Self::Real(key) => key.name,
            Self::Optional(key) => key.name,
            Self::Word { name, .. } => name,
            Self::Name => "name",
            Self::OptionalFile | Self::RequiredFile => "file",
            Self::Command => "cmd",
        }
    }

    /// Whether its value may hold colons.
    fn takes_text(&self) -> bool {
        matches!(self, Self::OptionalFile | Self::RequiredFile | Self::Command)
    }

    /// The one spelling of a value, or `None` for the default. The error is what was expected.
    fn respell(&self, given: Option<&str>) -> Result<Option<String>, String> {
        match (self, given) {
            (Self::Whole(key), Some(text)) => key.respell(text),
            (Self::Real(key), Some(text)) => key.respell(text),
            (Self::Optional(key), Some(text)) => key.read(text).map(|value| Some(value.to_string())),
            (Self::Word { words, .. }, Some(text)) if !words.contains(&text) => Err(words.join(" or ")),
            (Self::Word { words, .. }, Some(text)) if text == words[0] => Ok(None),
            (Self::Name, Some(text)) if !is_name(text) => Err(format!(
                "up to {LONGEST_NAME} printable characters, with no comma and no space at either end"
            )),
            (Self::OptionalFile | Self::RequiredFile, Some("")) | (Self::RequiredFile, None) => {
                Err("a path".into())
            }
            (Self::Command, _) if given.and_then(EngineCommand::split).is_none() => {
                Err("a command, with its quotes closed".into())
            }
            _ => Ok(given.map(str::to_owned)),
        }
    }
}

fn is_name(text: &str) -> bool {
    let is_plain =
        text.trim() == text && !text.contains(|character: char| character.is_control() || character == ',');
    is_plain && (1..=LONGEST_NAME).contains(&text.chars().count())
}

impl<T: FromStr + PartialOrd + fmt::Display, Default> NumberKey<T, Default> {
    fn read(&self, text: &str) -> Result<T, String> {
        let value = text.parse().ok().filter(|value| self.range.contains(value));
        value.ok_or_else(|| format!("from {} to {}{}", self.range.start(), self.range.end(), self.remark))
    }
}

impl<T: FromStr + PartialOrd + fmt::Display> NumberKey<T> {
    fn respell(&self, text: &str) -> Result<Option<String>, String> {
        let value = self.read(text)?;
        Ok((value != self.default).then(|| value.to_string()))
    }
}

/// A player's text, checked. Its file has not been read.
#[derive(Clone)]
pub struct PlayerSpec {
    pub kind: &'static PlayerKind,
    /// For each of the kind's keys, its value, unless that is the default.
    values: Vec<Option<String>>,
}

impl PlayerSpec {
    pub fn parse(text: &str) -> Result<Self> {
        let (name, settings) = text.trim().split_once(':').unwrap_or((text.trim(), ""));
        let kind = kind_named(name)?;
        let mut values = Vec::new();
        for (key, given) in kind.all_keys().zip(split_settings(kind, settings)?) {
            values.push(key.respell(given.as_deref()).map_err(|expected| {
                let found = quoted(given.as_deref().unwrap_or(""));
                Error::invalid(format!("{} of {} must be {expected}, not {found}", key.name(), kind.name))
            })?);
        }
        Ok(Self { kind, values })
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        self.kind.all_keys().position(|key| key.name() == name)
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        self.values[self.place_of(name)?].as_deref()
    }

    /// The kind must have this key, with a range that fits `T`.
    pub fn whole<T: TryFrom<u64>>(&self, name: &str) -> T {
        let Some(PlayerKey::Whole(key)) = self.place_of(name).map(|place| &self.kind.keys[place]) else {
            panic!("{} has no whole number called {name}", self.kind.name)
        };
        let value = self.given(name).map_or(key.default, |text| text.parse().expect("it was checked"));
        T::try_from(value).ok().expect("the key's range fits the type")
    }

    pub fn optional(&self, name: &str) -> Option<u64> {
        self.given(name).map(|text| text.parse().expect("it was checked"))
    }

    /// The kind must have this key.
    pub fn real(&self, name: &str) -> f64 {
        let Some(PlayerKey::Real(key)) = self.place_of(name).map(|place| &self.kind.keys[place]) else {
            panic!("{} has no real number called {name}", self.kind.name)
        };
        self.given(name).map_or(key.default, |text| text.parse().expect("it was checked"))
    }

    pub fn file(&self) -> Option<&Path> {
        self.given("file").map(Path::new)
    }

    /// The kind must have this key.
    pub fn command(&self) -> EngineCommand {
        self.given("cmd").and_then(EngineCommand::split).expect("it was checked")
    }

    pub fn build(&self) -> Result<Player> {
        Ok(self.player((self.kind.build)(self)?))
    }

    pub fn player(&self, Built { strategy, content_hash }: Built) -> Player {
        let mut text = self.kind.name.to_owned();
        for (key, value) in self.kind.all_keys().zip(&self.values) {
            if let Some(value) = value {
                text += &format!(":{}={value}", key.name());
            }
        }
        let name = self.given("name").unwrap_or(&text).to_owned();
        let searches = self.kind.name == MCTS;
        Player { name, text, content_hash, strategy, epsilon: self.real("epsilon"), is_own: false, searches }
    }

    /// As near to the player as can be built without reading its file.
    fn stand_in(&self) -> Result<Player> {
        let mut without_file = self.clone();
        if let Some(place) = self.place_of("file") {
            if let PlayerKey::RequiredFile = self.kind.keys[place] {
                return Ok(self.player(Strategy::Random.into()));
            }
            without_file.values[place] = None;
        }
        Ok(self.player((self.kind.build)(&without_file)?))
    }
}

fn kind_named(name: &str) -> Result<&'static PlayerKind> {
    match KINDS.iter().find(|kind| kind.alias == Some(name)) {
        Some(kind) => Ok(kind),
        None => find_named("player", name, KINDS.iter().map(|kind| (kind.name, kind))),
    }
}

/// Splits `key=value:key=value` into a value for each of the kind's keys. Within a path or a
/// command, a colon starts a new key only before one of the kind's own.
fn split_settings(kind: &PlayerKind, text: &str) -> Result<Vec<Option<String>>> {
    let names: Vec<&str> = kind.all_keys().map(PlayerKey::name).collect();
    let mut values: Vec<Option<String>> = vec![None; names.len()];
    if text.is_empty() {
        return Ok(values);
    }
    let mut open_text: Option<usize> = None;
    for piece in text.split(':') {
        let (name, value) = piece.split_once('=').unwrap_or((piece, ""));
        let place = names.iter().position(|&known| known == name);
        let in_command =
            open_text.filter(|&open| names[open] == "cmd").and_then(|open| values[open].as_deref());
        let is_of_served_player = name == "depth" && in_command.is_some_and(ends_with_player);
        let starts_key = place.is_some() && piece.contains('=') && !is_of_served_player;
        if !starts_key && let Some(open) = open_text {
            values[open].get_or_insert_default().extend([":", piece]);
            continue;
        }
        let place = place.ok_or_else(|| unknown_name(&format!("key of {}", kind.name), name, &names))?;
        if values[place].replace(value.to_owned()).is_some() {
            return Err(Error::invalid(format!("{name} of {} is given twice", kind.name)));
        }
        open_text = kind.keys.get(place).is_some_and(PlayerKey::takes_text).then_some(place);
    }
    Ok(values)
}

fn starts_player(text: &str) -> bool {
    text.trim().split(':').next().is_some_and(|name| kind_named(name).is_ok())
}

/// As `selfplay engine --player search` does.
fn ends_with_player(command: &str) -> bool {
    let last_argument = command.rsplit_once(' ').map_or("", |(_, argument)| argument);
    starts_player(last_argument.trim_start_matches("--player=").trim_start_matches(['"', '\'']))
}

fn split_list(text: &str) -> Vec<String> {
    let mut players: Vec<String> = Vec::new();
    for piece in text.split(',') {
        match players.last_mut() {
            // An engine's arguments may hold commas.
            Some(last) if last.contains(":cmd=") && !starts_player(piece) => last.extend([",", piece]),
            _ => players.push(piece.to_owned()),
        }
    }
    players
}

impl Player {
    /// Reads a comma-separated list, such as `random,nleast:depth=2`.
    pub fn list(text: &str) -> Result<Vec<Self>> {
        split_list(text).iter().map(|player| player.parse()).collect()
    }

    /// As [`list`](Self::list), but it reads no file. The players are good only for checking a request.
    pub(crate) fn stand_ins(text: &str) -> Result<Vec<Self>> {
        split_list(text).iter().map(|player| Self::stand_in(player)).collect()
    }

    pub(crate) fn stand_in(text: &str) -> Result<Self> {
        PlayerSpec::parse(text)?.stand_in()
    }

    /// Checks a list without reading any file, and gives it with each path as `locate` puts it.
    pub(crate) fn relocate(text: &str, mut locate: impl FnMut(&Path) -> String) -> Result<String> {
        let mut players = split_list(text);
        for player in &mut players {
            if let Some(file) = PlayerSpec::parse(player)?.file() {
                let written = format!(":file={}", file.display());
                *player = player.replacen(&written, &format!(":file={}", locate(file)), 1);
            }
        }
        Ok(players.join(","))
    }
}

impl FromStr for Player {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        PlayerSpec::parse(text)?.build()
    }
}

/// Writes its `name=`. Without one, it writes text that reads back as the same player, with default settings
/// left out.
impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::player::kinds::with_own_weights;

    #[test]
    fn a_depth_belongs_to_the_player_that_a_command_serves() {
        for served in ["--player search", "--player=expert:exact=8", "--player model:file=a"] {
            let command = format!("selfplay engine {served}:depth=2");
            let spec = PlayerSpec::parse(&format!("nboard:cmd={command}:timeout=5")).unwrap();
            assert_eq!((spec.given("cmd"), spec.optional("depth")), (Some(command.as_str()), None));
        }
        let spec = PlayerSpec::parse("nboard:cmd=./ntest x:depth=2").unwrap();
        assert_eq!((spec.given("cmd"), spec.optional("depth")), (Some("./ntest x"), Some(2)));
    }
    use crate::play::eval::table::Table;
    use crate::rules::othello::Board;

    fn with_table(text: &str) -> Player {
        let table = Table::new(std::array::from_fn(|square| square as i64 - 9)).unwrap();
        let spec = PlayerSpec::parse(text).unwrap();
        if spec.file().is_some() {
            spec.player(with_own_weights(&spec, table))
        } else {
            spec.build().unwrap()
        }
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
        let can_play =
            |json: &str| serde_json::from_str::<Player>(json).unwrap().check(&Board::START).is_ok();
        assert!(can_play(&serde_json::to_string(&with_table("model")).unwrap()));
        assert!(!can_play(r#"{"name": "model", "content_hash": "0123456789abcdef"}"#));
        assert!(!can_play(r#""gtp:cmd=engine""#));
    }

    #[test]
    fn every_kind_and_key_is_in_the_manual() {
        let manual = std::fs::read_to_string("docs/04-players.md").unwrap();
        for kind in KINDS {
            for word in kind.all_keys().map(PlayerKey::name).chain([kind.name]).chain(kind.alias) {
                assert!(manual.contains(&format!("`{word}`")), "{word}");
            }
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
            ("model:exact=31", "from 0 to 30"),
            ("expert:depth=0", "from 1 to 60"),
            ("expert:depth=4:time=10", "only one of depth, nodes and time"),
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
