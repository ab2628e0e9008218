//! Turns JSON values into the rows of a table, with a column for each key.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Map, Value};

use crate::base::error::quoted;
use crate::base::files::table::{Columns, Row, Table, VisitRow, heading};
use crate::data::import::parsed::ParsedGame;
use crate::rules::game::Side;
use crate::rules::notation::tables::Recogniser;
use crate::rules::notation::tables::cells::{SideCode, flag, is_one_move, named_squares};
use crate::rules::notation::tables::roles::{MOVE, MOVES, ROW};
use crate::rules::notation::words::squares_in;
use crate::rules::othello::Board;

/// Further keys are ids and not fields, and every row would have a cell for each.
const MOST_COLUMNS: usize = 1000;

type Object = Map<String, Value>;

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => transcript(value).unwrap_or_else(|| value.to_string()),
    }
}

/// The move that an item of a list stands for, alone or as a row and a column. Othello Quest's items
/// are `{"m": "f5"}`, and `{"s": "LOSE:RESIGN"}` or only a time for an ending.
pub fn as_move(item: &Value) -> Option<[String; 2]> {
    match item {
        Value::Number(_) | Value::Null => Some([text(item), String::new()]),
        Value::String(text) if text.len() <= "pass".len() && squares_in(text) <= 1 => {
            Some([text.clone(), String::new()])
        }
        Value::Array(pair) => match &pair[..] {
            [row, column] if pair.iter().all(|number| number.as_i64().is_some_and(|number| number <= 8)) => {
                Some([row, column].map(text))
            }
            _ => None,
        },
        Value::Object(object) => {
            let any = |keys: &[&str]| keys.iter().find_map(|key| object.get(*key));
            match (any(&["m", "move", "square", "action"]), any(&["row", "y"]), any(&["col", "column", "x"]))
            {
                (Some(inner), ..) => as_move(inner),
                (_, Some(row), Some(column)) => Some([row, column].map(text)),
                _ => (object.contains_key("s") || object.keys().eq(["t"])).then(Default::default),
            }
        }
        _ => None,
    }
}

/// A transcript, or a list of moves as one. An item that is no move stays in, to be reported.
fn transcript(value: &Value) -> Option<String> {
    let Value::Array(items) = value else { return value.as_str().map(String::from) };
    if items.first().is_some_and(|first| as_move(first).is_none()) {
        return None;
    }
    let moves: Vec<[String; 2]> =
        items.iter().map(|item| as_move(item).unwrap_or_else(|| [item.to_string(), String::new()])).collect();
    let moves: Vec<[&str; 2]> = moves.iter().map(|[first, second]| [first.as_str(), second]).collect();
    Some(named_squares(&moves, 8).join(" "))
}

pub fn is_record(text: &str) -> bool {
    Board::START.legal_moves_in(text) > 1 || Board::START.is_board(text)
}

/// Whether an object has the moves, a move or the board of one record, by their keys.
fn is_named_record(object: &Object) -> bool {
    object.iter().any(|(key, value)| match value {
        Value::Object(inner) => key == "position" && is_named_record(inner),
        _ if MOVES.distance(key).is_some() => transcript(value).is_some(),
        _ => MOVE.distance(key).or(ROW.distance(key)).is_some() && is_one_move(&text(value)),
    })
}

pub fn has_records(value: &Value) -> bool {
    match (value, transcript(value)) {
        (_, Some(moves)) => is_record(&moves),
        (Value::Array(items), _) => items.iter().any(has_records),
        (Value::Object(object), _) => is_named_record(object) || object.values().any(has_records),
        _ => false,
    }
}

/// The items of a list, or the values of an object.
fn items(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        Value::Object(object) => object.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    }
}

/// The sides of a game's two players: as their colours say, or else Black first. `None` if the colours
/// cannot be told.
fn sides(players: &[Value; 2]) -> Option<[Side; 2]> {
    let code = |player: &Value| {
        player.as_object()?.iter().find_map(|(key, value)| match heading(key).as_str() {
            "color" | "colour" | "side" | "disc" | "disk" | "piece" | "stone" => {
                Some(SideCode::parse(&text(value)))
            }
            "isblack" | "black" => Some(flag(&text(value)).map(SideCode::of_is_black)),
            _ => None,
        })
    };
    let [Some(first), Some(second)] = players.each_ref().map(code) else {
        return Some([Side::Black, Side::White]);
    };
    let other = first?.telling_number().or(second?.telling_number());
    Some([first?.side::<Board>(other)?, second?.side::<Board>(other)?])
        .filter(|[first, second]| first != second)
}

/// Adds a cell for each value. Those of an inner object are named as `black.name` is.
fn flatten(name: String, value: &Value, cells: &mut Vec<(String, String)>) -> Option<()> {
    match value {
        Value::Object(object) => object.iter().try_for_each(|(key, value)| {
            // Othello Quest has the moves and the start in `position`.
            let inner =
                if name.is_empty() || name == "position" { key.clone() } else { format!("{name}.{key}") };
            flatten(inner, value, cells)
        }),
        Value::Array(list) if name == "players" && list.len() == 2 => {
            let mut seated = sides(list.first_chunk()?)?.into_iter().zip(list);
            seated.try_for_each(|(side, player)| flatten(format!("players.{}", side.name()), player, cells))
        }
        _ => {
            cells.push((name, text(value)));
            Some(())
        }
    }
}

pub struct JsonRows<'a> {
    chosen: &'a Columns,
    columns: HashMap<String, usize>,
    rows: Vec<Row<'static>>,
    /// The values that made no row, each with the number of rows before it.
    faults: Vec<(usize, ParsedGame)>,
}

impl<'a> JsonRows<'a> {
    pub fn new(chosen: &'a Columns) -> Self {
        Self { chosen, columns: HashMap::new(), rows: Vec::new(), faults: Vec::new() }
    }

    pub fn add_fault(&mut self, fault: ParsedGame) {
        self.faults.push((self.rows.len(), fault));
    }

    /// Adds a record, or those that a list or an object holds.
    pub fn add(&mut self, line: usize, value: &Value) {
        match (value, transcript(value)) {
            (_, Some(moves)) => self.add_row(line, vec![(MOVES.name.into(), moves)]),
            (Value::Array(items), _) => items.iter().for_each(|item| self.add(line, item)),
            (Value::Object(object), _) if self.add_contents(line, object) => {}
            _ => self.add_record(line, value),
        }
    }

    /// Adds the records that an object holds, and says whether it holds any and is not one itself.
    fn add_contents(&mut self, line: usize, object: &Object) -> bool {
        let is_of_games = |value: &Value| {
            let games = items(value);
            let is_game =
                |(_, game): &(String, &Value)| transcript(game).is_some_and(|moves| is_record(&moves));
            2 * games.iter().filter(|game| is_game(game)).count() > games.len()
        };
        let is_main = |key: &str| MOVES.distance(key).is_some() || self.chosen.get(MOVES.name) == Some(key);
        // pandas writes a table a column at a time.
        if let Some((_, games)) = object.iter().find(|(key, value)| is_main(key) && is_of_games(value)) {
            for (index, _) in items(games) {
                let cell = |column: &Value| {
                    column.get(&index).or_else(|| column.get(index.parse::<usize>().ok()?)).cloned()
                };
                let row = object.iter().filter_map(|(key, column)| Some((key.clone(), cell(column)?)));
                self.add_record(line, &Value::Object(row.collect()));
            }
            return true;
        } else if is_named_record(object) || object.keys().any(|key| self.chosen.mentions(key)) {
            return false;
        }
        // Several transcripts and nothing else are games under their ids.
        let are_all_games = object.len() > 1 && object.values().all(has_records);
        let holds_records =
            |value: &&Value| are_all_games || transcript(value).is_none() && has_records(value);
        let contents: Vec<&Value> = object.values().filter(holds_records).collect();
        contents.iter().for_each(|value| self.add(line, value));
        !contents.is_empty()
    }

    fn add_record(&mut self, line: usize, value: &Value) {
        let mut cells = Vec::new();
        let has_moves = |(_, cell): &(String, String)| squares_in(cell) > 0 || is_record(cell);
        let cause = if flatten(String::new(), value, &mut cells).is_none() {
            "has players whose colours are not black and white"
        } else if value.as_object().is_some_and(is_named_record) || cells.iter().any(has_moves) {
            return self.add_row(line, cells);
        } else {
            "has no moves"
        };
        self.add_fault(ParsedGame::bad(line, format_args!("{} {cause}", quoted(&value.to_string()))));
    }

    fn add_row(&mut self, line: usize, cells: Vec<(String, String)>) {
        let mut row = Vec::new();
        for (name, cell) in cells {
            let next = self.columns.len();
            if next < MOST_COLUMNS || self.columns.contains_key(&name) {
                let column = *self.columns.entry(name).or_insert(next);
                row.resize(row.len().max(column + 1), String::new());
                row[column] = cell;
            }
        }
        self.rows.push(Row::new(line, row));
    }

    pub fn finish(self, path: &Path) -> (Table<'_>, Vec<(usize, ParsedGame)>) {
        let Self { columns, rows, faults, .. } = self;
        let mut names = vec![String::new(); columns.len()];
        for (name, column) in columns {
            names[column] = name;
        }
        (Table::new(path, names, move |visit: VisitRow| rows.iter().try_for_each(&mut *visit)), faults)
    }
}
