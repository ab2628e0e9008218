//! What the page shows of a position, the computer's reply in it, and the worth of the move before it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::catalogue::{Catalogue, EFFORTS};
use super::request::Query;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::play::model;
use crate::play::player::MoveValuer;
use crate::play::player::review::{AnalysedMove, PlayedMove, Reviewer, USUAL_LIMIT};
use crate::play::small::subtree::{NodeValue, ShownNode, Subtree, Valuer};
use crate::report::pages::tree::TreeDrawing;
use crate::rules::game::{Rules, Side, Square, Squares, moves_along, until_cancelled};
use crate::rules::notation;
use crate::rules::notation::transcripts;
use crate::rules::othello::{Board, as_othello};
use crate::rules::small::rulebook::with_start;

/// The tree shows the position's children, and reaches this many moves back.
const ANCESTORS: usize = 1;

#[derive(Serialize)]
pub struct PositionView {
    /// All the moves that were given, which may go on past the position.
    line: Vec<String>,
    /// How many of them lead to the position.
    turn: usize,
    /// Who is to move in each position of the line, unless the game is over.
    sides: Vec<Option<Side>>,
    /// The value of each position of the line.
    graph: Vec<NodeValue>,
    cells: Vec<BoardCell>,
    /// The value after each legal move.
    moves: BTreeMap<String, NodeValue>,
    /// Whether a greater effort may change those.
    can_deepen: bool,
    /// Why they are not to be trusted.
    warning: Option<String>,
    black_score: Option<i32>,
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

pub fn view(catalogue: &Catalogue, query: &Query, control: &Control) -> Result<PositionView> {
    with_start!(catalogue.game(query.get("rules"))?, |start| {
        view_of(&line_of(start, query)?, catalogue, query, control)
    })
}

pub fn reply(catalogue: &Catalogue, query: &Query, control: &Control) -> Result<ComputerMove> {
    with_start!(catalogue.game(query.get("rules"))?, |start| {
        let line = line_of(start, query)?;
        let player = catalogue.player(&start, query.get("player"))?;
        let position = line[line.len() - 1];
        if position.final_score().is_some() {
            return Err(Error::Invalid("the game is over".into()));
        }
        if line[0] != start {
            player.check_alone(&position)?;
        }
        let square = player.choose(&position, &moves_along(&line), &mut catalogue.next_stream(), control)?;
        Ok(ComputerMove { square: square.to_string() })
    })
}

/// The last move of a game of Othello, as `analyse` sees it.
pub fn review(query: &Query, control: &Control) -> Result<AnalysedMove> {
    let line = line_of(Board::START, query)?;
    let last = PlayedMove::all_of(line[0], &moves_along(&line)).pop();
    let played = last.ok_or_else(|| Error::Invalid("there is no move to review".into()))?;
    let valuer = MoveValuer::Expert(model::expert(None, USUAL_LIMIT));
    until_cancelled(control, |stop| Reviewer::new(&valuer, control.simd()).review(played, stop))
}

fn line_of<G: Rules>(usual_start: G, query: &Query) -> Result<Vec<G>> {
    let start = match query.get("board") {
        None | Some("") => usual_start,
        Some(board) => notation::parse_board(&usual_start, board)?,
    };
    notation::line_from(start, transcripts::without_name(query.get("moves").unwrap_or("")))
}

fn view_of<G: Rules>(
    line: &[G],
    catalogue: &Catalogue,
    query: &Query,
    control: &Control,
) -> Result<PositionView> {
    let moves = moves_along(line);
    let turn = query.number_up_to("turn", moves.len())?.unwrap_or(moves.len());
    let position = line[turn];
    let root = turn.saturating_sub(ANCESTORS);
    let mut tree = Subtree::around(&line[root..=turn], position.turn() + 1)?;
    tree.nodes[0].square = moves[..root].last().copied();
    let selected = tree.find(&line[root..=turn]).expect("the tree is built around it");
    let nodes = &tree.nodes;

    let effort = query.number_up_to("effort", EFFORTS.len() - 1)?.unwrap_or(0);
    let quick_valuer = catalogue.valuer(&line[0], query.get("values"))?;
    let is_search = matches!(quick_valuer, Valuer::Expert(_));
    let valuer = if is_search { Valuer::Expert(EFFORTS[effort]) } else { quick_valuer };
    let values = &valuer.values(&tree.positions(), control)?;
    let children = &nodes[selected].children;
    let estimated_child = children.iter().find(|&&child| !values[child].exact);

    let value_of_move = |&child: &usize| Some((nodes[child].square?.to_string(), values[child]));
    let cell = |square: Square| BoardCell { square: square.to_string(), owner: position.owner(square) };
    let mover = |position: &G| position.final_score().is_none().then(|| position.to_move());
    Ok(PositionView {
        line: names(&moves),
        turn,
        sides: line.iter().map(mover).collect(),
        graph: quick_valuer.values(line, control)?,
        cells: Squares(position.area()).map(cell).collect(),
        moves: children.iter().filter_map(value_of_move).collect(),
        can_deepen: is_search && effort + 1 < EFFORTS.len() && estimated_child.is_some(),
        warning: estimated_child.and_then(|&child| untrained_turn(valuer, &nodes[child].position)),
        black_score: position.final_score(),
        nodes: paths(nodes, &moves[..root]),
        tree: TreeDrawing { nodes, values, selected, estimates: valuer.description() }.figure().svg,
    })
}

/// A warning, if a model is to value a position at a turn that it was not trained on.
fn untrained_turn<G: Rules>(valuer: Valuer, position: &G) -> Option<String> {
    let Valuer::Model(model) = valuer else { return None };
    let turn = position.turn();
    let used = model.predict(as_othello(position)?).turn_used.filter(|&used| used != turn)?;
    Some(format!(
        "This model was not trained on turn {turn}. It answers as at turn {used}, and may be far off."
    ))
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
