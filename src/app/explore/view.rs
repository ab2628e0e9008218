//! What the page shows of a position, and the computer's reply in it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::catalogue::Catalogue;
use super::request::Query;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::play::any_game::subtree::{NodeValue, ShownNode, Subtree};
use crate::report::tree::TreeDrawing;
use crate::rules::game::{Rules, Side, Square, Squares, moves_along, notation, transcripts};
use crate::rules::rulebook::{AnyGame, with_start};

/// The tree shows the position's children, and reaches this many moves back.
const ANCESTORS: usize = 1;

#[derive(Serialize)]
pub struct PositionView {
    /// The moves from the start.
    history: Vec<String>,
    /// Who is to move in each position of the game so far, unless it is over.
    sides: Vec<Option<Side>>,
    cells: Vec<BoardCell>,
    /// The value after each legal move.
    moves: BTreeMap<String, NodeValue>,
    black_score: Option<i32>,
    /// The value of each position of the game so far.
    line: Vec<NodeValue>,
    /// The moves from the start to each node of the tree.
    nodes: Vec<Vec<String>>,
    /// As SVG.
    tree: String,
}

#[derive(Serialize)]
struct BoardCell {
    square: String,
    owner: Option<Side>,
}

#[derive(Serialize)]
pub struct ComputerMove {
    #[serde(rename = "move")]
    square: String,
}

pub fn view(catalogue: &Catalogue, query: &Query) -> Result<PositionView> {
    with_start!(game_of(catalogue, query)?, |start| view_of(&line_of(start, query)?, catalogue, query))
}

pub fn reply(catalogue: &Catalogue, query: &Query, control: &Control) -> Result<ComputerMove> {
    with_start!(game_of(catalogue, query)?, |start| {
        let line = line_of(start, query)?;
        let player = catalogue.player(&start, query.get("player"))?;
        let position = line[line.len() - 1];
        if position.final_score().is_some() {
            return Err(Error::Invalid("the game is over".into()));
        }
        let square = player.choose(&position, &moves_along(&line), &mut catalogue.next_stream(), control)?;
        Ok(ComputerMove { square: square.to_string() })
    })
}

fn game_of(catalogue: &Catalogue, query: &Query) -> Result<AnyGame> {
    query.get("rules").map_or(Ok(catalogue.first_game), str::parse)
}

fn line_of<G: Rules>(start: G, query: &Query) -> Result<Vec<G>> {
    notation::line_from(start, transcripts::without_name(query.get("moves").unwrap_or("")))
}

fn view_of<G: Rules>(line: &[G], catalogue: &Catalogue, query: &Query) -> Result<PositionView> {
    let position = line[line.len() - 1];
    let history = moves_along(line);
    let root = line.len().saturating_sub(ANCESTORS + 1);
    let mut tree = Subtree::around(&line[root..], position.turn() + 1)?;
    tree.nodes[0].square = history[..root].last().copied();
    let selected = tree.find(&line[root..]).expect("the tree is built around it");
    let nodes = &tree.nodes;

    let valuer = catalogue.valuer(&line[0], query.get("values"))?;
    let all_values = valuer.values(&[&tree.positions(), line].concat());
    let (values, along_line) = all_values.split_at(nodes.len());
    let value_of_move = |&child: &usize| Some((nodes[child].square?.to_string(), values[child]));
    let cell = |square: Square| BoardCell { square: square.to_string(), owner: position.owner(square) };
    Ok(PositionView {
        history: names(&history),
        sides: line
            .iter()
            .map(|position| position.final_score().is_none().then(|| position.to_move()))
            .collect(),
        cells: Squares(position.area()).map(cell).collect(),
        moves: nodes[selected].children.iter().filter_map(value_of_move).collect(),
        black_score: position.final_score(),
        line: along_line.to_vec(),
        nodes: paths(nodes, &history[..root]),
        tree: TreeDrawing { nodes, values, selected, estimates: valuer.description() }.figure().svg,
    })
}

fn names(squares: &[Square]) -> Vec<String> {
    squares.iter().map(Square::to_string).collect()
}

/// The moves from the start to each node.
fn paths<G: Rules>(nodes: &[ShownNode<G>], to_root: &[Square]) -> Vec<Vec<String>> {
    let mut paths = vec![names(to_root); nodes.len()];
    for (parent, node) in nodes.iter().enumerate() {
        for &child in &node.children {
            paths[child] = [paths[parent].clone(), names(nodes[child].square.as_slice())].concat();
        }
    }
    paths
}
