//! Finds the games in a JSON value.

use serde_json::{Map, Value};

use crate::base::error::{Result, quoted};
use crate::base::files::table::heading;
use crate::data::import::lists::{BLACK, WHITE};
use crate::data::import::recorded::Recorded;
use crate::data::import::verdict::{LeftOut, PlayerNames, Verdict};
use crate::rules::notation::transcripts::{Aside, PassedOver};
use crate::rules::notation::words::{FEWEST_IN_A_GAME, squares_in};
use crate::rules::notation::{Line, Replay};
use crate::rules::othello::Board;

/// The keys of a game's moves, as [`heading`] gives them.
pub const MOVES: [&str; 5] = ["moves", "transcript", "gamemoves", "actions", "kifu"];

type Object = Map<String, Value>;

pub fn starts_like_game(transcript: &str) -> bool {
    Replay::legal_part(Board::START, transcript).moves.len() >= 3
}

/// The move that an item of a list stands for. Othello Quest's items are `{"m": "f5"}`, and
/// `{"s": "LOSE:RESIGN"}` for an ending.
pub fn as_move(item: &Value) -> Option<String> {
    match item {
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) if text.len() <= "pass".len() && squares_in(text) <= 1 => Some(text.clone()),
        Value::Object(object) => match object.get("m").or(object.get("move")) {
            Some(inner) => as_move(inner),
            None => object.contains_key("s").then(String::new),
        },
        _ => None,
    }
}

/// A transcript, or a list of moves as one. An item that is no move stays in, to be reported.
fn transcript(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) if items.first().is_none_or(|first| as_move(first).is_some()) => {
            let has_only_time =
                |item: &&Value| item.as_object().is_some_and(|object| object.keys().all(|key| key == "t"));
            let moves = items.iter().filter(|item| !has_only_time(item));
            Some(moves.map(|item| as_move(item).unwrap_or_else(|| item.to_string()) + " ").collect())
        }
        _ => None,
    }
}

fn field<'a>(object: &'a Object, names: &[&str]) -> Option<&'a Value> {
    object.iter().find(|(key, _)| names.contains(&heading(key).as_str())).map(|(_, value)| value)
}

/// Othello Quest has the moves and the start in an inner object.
fn position(object: &Object) -> &Object {
    object.get("position").and_then(Value::as_object).unwrap_or(object)
}

/// Under a key such as `moves`. A number there is a count of them.
fn moves_field(object: &Object) -> Option<&Value> {
    let named = position(object).iter().filter(|(key, _)| MOVES.contains(&heading(key).as_str()));
    named.map(|(_, value)| value).find(|value| value.is_string() || value.is_array())
}

pub fn has_games(value: &Value) -> bool {
    match (value, transcript(value)) {
        (_, Some(moves)) => starts_like_game(&moves),
        (Value::Array(items), _) => items.iter().any(has_games),
        (Value::Object(object), _) => moves_field(object).is_some() || object.values().any(has_games),
        _ => false,
    }
}

/// Finds the games in one value of the file.
pub struct JsonGames<'a, 'b> {
    pub line: usize,
    pub passed_over: &'a mut PassedOver,
    pub sink: &'a mut (dyn FnMut(Verdict) -> Result<()> + 'b),
}

impl JsonGames<'_, '_> {
    pub fn read(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Object(object) if has_games(value) => self.read_object(object),
            _ => self.read_moves(value, &Object::new()),
        }
    }

    /// An object is a game, or else holds games under keys that we do not know.
    fn read_object(&mut self, object: &Object) -> Result<()> {
        let moves = moves_field(object);
        if let Some(moves) = moves {
            self.read_moves(moves, object)?;
        }
        let is_like_game = |value: &Value| {
            has_games(value) || value.as_str().is_some_and(|text| squares_in(text) >= FEWEST_IN_A_GAME)
        };
        for other in position(object).values().filter(|&value| Some(value) != moves && is_like_game(value)) {
            if moves.is_some() {
                self.passed_over.add(Aside::Moves, self.line, &other.to_string());
            } else if other.is_object() {
                self.read(other)?;
            } else {
                self.read_moves(other, object)?;
            }
        }
        Ok(())
    }

    /// Reads one game's moves, or a list of games. `game` has the names and the result.
    fn read_moves(&mut self, value: &Value, game: &Object) -> Result<()> {
        let verdict = match (transcript(value), value) {
            (Some(moves), _) => {
                self.verdict(&moves, game).unwrap_or_else(|cause| Verdict::bad(self.line, cause))
            }
            (None, Value::Array(items)) => return items.iter().try_for_each(|item| self.read(item)),
            (None, _) => Verdict::bad(self.line, format_args!("{} has no moves", quoted(&value.to_string()))),
        };
        (self.sink)(verdict)
    }

    fn verdict(&mut self, moves: &str, game: &Object) -> Result<Verdict> {
        if position(game).get("size").is_some_and(|size| size.is_number() && size != 8) {
            return Ok(Verdict::left_out(LeftOut::OtherSize));
        }
        let mut replay = match position(game).get("startPos").and_then(Value::as_str) {
            None => Replay::new(Board::START),
            Some(start) => {
                match Line::parse(Board::START, start).and_then(|line| line.replay(Board::START)) {
                    Ok(replay) => replay,
                    Err(_) => return Ok(Verdict::left_out(LeftOut::OtherStart)),
                }
            }
        };
        let line = Line::parse(Board::START, moves)?;
        self.passed_over.add_around(self.line, &line);
        if let Some(board) = line.board {
            replay = Replay::new(board);
        }
        replay.extend(line.moves)?;

        let name = |headings: &[&str], seat: usize| {
            let players = game.get("players");
            let player = field(game, headings).or_else(|| players?.get(seat).or(players?.get(headings[0])));
            player.and_then(|player| player.get("name").unwrap_or(player).as_str()).unwrap_or("")
        };
        Ok(Verdict::of(&replay, PlayerNames::new(name(&BLACK, 0), name(&WHITE, 1)), recorded(game)))
    }
}

fn recorded(game: &Object) -> Recorded {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let plain = game.iter().filter(|(_, value)| value.is_string() || value.is_number());
    let fields: Vec<(String, String)> = plain.map(|(key, value)| (heading(key), text(value))).collect();
    Recorded::from_fields(|names| {
        let found = names.iter().find_map(|name| fields.iter().find(|(key, _)| key == name));
        found.map_or("", |(_, value)| value)
    })
}
