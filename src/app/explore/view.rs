//! What the page shows of a position, and the computer's reply in it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::analysis::{Analyses, AnalysisView};
use super::line::line_of;
use super::menus::{EFFORTS, Menus};
use super::request::Query;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::play::player::review::AnalysedMove;
use crate::play::small::subtree::{Estimator, NodeValue, ShownNode, Subtree};
use crate::report::pages::tree::TreeDrawing;
use crate::rules::game::{Rules, Side, Square, Squares, moves_along};
use crate::rules::othello::as_othello;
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
    /// As far as it has got, if the values are `expert`'s.
    analysis: Option<AnalysisView>,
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

pub fn view(menus: &Menus, analyses: &Analyses, query: &Query, control: &Control) -> Result<PositionView> {
    with_start!(menus.game(query.get("rules"))?, |start| {
        view_of(&line_of(start, query, "moves")?, menus, analyses, query, control)
    })
}

pub fn reply(menus: &Menus, query: &Query, control: &Control) -> Result<ComputerMove> {
    with_start!(menus.game(query.get("rules"))?, |start| {
        let line = line_of(start, query, "moves")?;
        let player = menus.player(&start, query.get("player"))?;
        let position = line[line.len() - 1];
        if position.final_score().is_some() {
            return Err(Error::Invalid("the game is over".into()));
        }
        if line[0] != start {
            player.check_alone(&position)?;
        }
        let square = player.choose(&position, &moves_along(&line), &mut menus.next_stream(), control)?;
        Ok(ComputerMove { square: square.to_string() })
    })
}

fn view_of<G: Rules>(
    line: &[G],
    menus: &Menus,
    analyses: &Analyses,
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
    let quick_estimator = menus.estimator(&line[0], query.get("values"))?;
    let is_search = matches!(quick_estimator, Estimator::Expert(_));
    let estimator = if is_search { Estimator::Expert(EFFORTS[effort]) } else { quick_estimator };
    let mut values = estimator.values(&tree.positions(), control)?;
    let analysis = if is_search { Some(analyses.of(query)?.view()) } else { None };
    for (node, turn) in [(0, root), (selected, turn)] {
        if let Some(analysed) = analysis.as_ref().and_then(|analysis| analysis.move_after(turn)) {
            agree_with(analysed, node, nodes, &mut values);
        }
    }
    let values = &values;
    let children = &nodes[selected].children;
    let estimated_child = children.iter().find(|&&child| !values[child].exact);

    let value_of_move = |&child: &usize| Some((nodes[child].square?.to_string(), values[child]));
    let cell = |square: Square| BoardCell { square: square.to_string(), owner: position.owner(square) };
    let mover = |position: &G| position.final_score().is_none().then(|| position.to_move());
    Ok(PositionView {
        line: names(&moves),
        turn,
        sides: line.iter().map(mover).collect(),
        graph: quick_estimator.values(line, control)?,
        analysis,
        cells: Squares(position.area()).map(cell).collect(),
        moves: children.iter().filter_map(value_of_move).collect(),
        can_deepen: is_search && effort + 1 < EFFORTS.len() && estimated_child.is_some(),
        warning: estimated_child.and_then(|&child| untrained_turn(estimator, &nodes[child].position)),
        black_score: position.final_score(),
        nodes: paths(nodes, &moves[..root]),
        tree: TreeDrawing { nodes, values, selected, estimates: estimator.description() }.figure().svg,
    })
}

/// Replaces the estimates at a node and its children with what the analysis found there. That sees
/// further, and the board must not contradict it.
fn agree_with<G>(analysed: &AnalysedMove, node: usize, nodes: &[ShownNode<G>], values: &mut [NodeValue]) {
    /// Keeps an estimate from tying with the best move. It is too small to show.
    const MARGIN: f64 = 0.01;
    let found = |value| NodeValue { value: analysed.for_black(value), exact: analysed.exact };
    if !values[node].exact {
        values[node] = found(analysed.value);
    }
    for &child in &nodes[node].children {
        let NodeValue { value, exact: false } = values[child] else { continue };
        values[child] = match nodes[child].square {
            Some(square) if square == analysed.best => found(analysed.value),
            Some(square) if square == analysed.played => found(analysed.played_value()),
            _ => {
                let for_mover = f64::from(analysed.side.sign()) * value;
                NodeValue { exact: false, ..found(for_mover.min(analysed.value - MARGIN)) }
            }
        };
    }
}

/// A warning, if a model is to value a position at a turn that it was not trained on.
fn untrained_turn<G: Rules>(estimator: Estimator, position: &G) -> Option<String> {
    let Estimator::Model(model) = estimator else { return None };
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
