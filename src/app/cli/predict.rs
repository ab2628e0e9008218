//! `predict`.

use std::borrow::Cow;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::Context;
use super::task::Answer;
use crate::app::operations::predict::untrained_turn;
use crate::app::operations::{PredictRequest, Predicted, PredictedMove, predict};
use crate::base::error::{Result, printable};
use crate::base::files::table::Columns;
use crate::data::import::{PositionSource, read_positions};
use crate::play::eval::Players;
use crate::play::model::Model;
use crate::play::model::playout::belief::InferredPlayers;
use crate::report::draw::{TextTable, decimal, signed};
use crate::rules::game::Side;
use crate::rules::notation::{diagram, given_line};
use crate::rules::othello::Board;

/// A long file is answered this many positions at a time, which bounds the memory of the results.
const BATCH: usize = 1 << 16;

/// The width of a square in the diagram, which has room for a score such as `-12.5`.
const SQUARE_WIDTH: usize = 5;

/// The scores that share a bar of the histogram, and the length of a bar that has every playout.
const BAR_DISCS: i8 = 8;
const FULL_BAR: f64 = 50.0;

#[derive(Args)]
#[command(group(ArgGroup::new("position").required(true).multiple(true)))]
#[command(override_usage = "selfplay predict <MODEL> (--moves <MOVES> | --board <BOARD> | <FILE>) [OPTIONS]")]
pub struct PredictArgs {
    /// A model's file, as train or improve writes it, or the word built-in
    pub model: PathBuf,
    /// A file of positions or of games, or - for standard input
    #[arg(group = "position", conflicts_with_all = ["moves", "board"])]
    pub file: Option<PathBuf>,
    /// The moves from the start or from --board, such as f5d6c3
    #[arg(long, group = "position")]
    pub moves: Option<String>,
    /// 64 of X, O and -, then the side to move
    #[arg(long, group = "position", allow_hyphen_values = true)]
    pub board: Option<String>,
    /// The columns to read from a table, where their names do not say, as in board=fen,to_move=side
    #[arg(long, value_name = "ROLE=NAME,...", conflicts_with_all = ["moves", "board"])]
    pub columns: Option<Columns>,
    /// Who plays Black, for a playout or network-players model. Without names, playout infers them from --moves
    #[arg(long, value_name = "NAME", requires = "white")]
    pub black: Option<String>,
    /// Who plays White
    #[arg(long, value_name = "NAME", requires = "black")]
    pub white: Option<String>,
}

pub fn run(context: &Context, args: &PredictArgs) -> Result<()> {
    let source = PositionSource {
        file: args.file.as_deref(),
        board: args.board.as_deref(),
        moves: args.moves.as_deref(),
        columns: args.columns.as_ref(),
    };
    let boards = read_positions(Board::START, source, &context.control)?;
    let model = if args.model.as_os_str() == "built-in" {
        Cow::Borrowed(Model::built_in())
    } else {
        Cow::Owned(Model::load(&args.model)?)
    };

    let names = args.black.as_deref().zip(args.white.as_deref());
    let history = given_line(Board::START, source.board, source.moves)?;
    let mut request = PredictRequest::new(&model, &[]);
    request.history = &history;
    request.notes_turns = false;
    request.players = names.map(|(black, white)| Players { black, white });

    let mut separator = "";
    for batch in boards.chunks(BATCH) {
        request.boards = batch;
        let results = predict(&request, &context.control)?;
        // Players that are of no use are noted once, and not for every batch.
        request.players = request.players.filter(|_| results[0].players_used);
        for (given, predicted) in batch.iter().zip(&results) {
            let text = format!("{separator}{}", describe(predicted, given, &model));
            context.console.answer(Answer::new(predicted, text))?;
            separator = "\n";
        }
    }
    Ok(())
}

fn describe(predicted: &Predicted, given: &Board, model: &Model) -> String {
    let turn = predicted.turn;
    let diagram = diagram_with_scores(predicted);
    let Some(side) = predicted.to_move else {
        let score = signed(predicted.black_score, 0);
        return format!("{diagram}\nThe game is over at turn {turn}. Black's final score is {score}.\n");
    };
    let mover = if side == Side::Black { "Black (X)" } else { "White (O)" };
    let passed = if predicted.board == *given { "" } else { " after a forced pass" };
    let score = signed(predicted.black_score, 1);
    let chance = percent(predicted.black_win);
    let expectation = format!("Expected final score for Black: {score}. Black wins: {chance}.");
    let interval = interval_line(predicted).unwrap_or_default();
    let substitutions = substitutions(predicted, model);
    let players = predicted.inferred_players.as_ref().map(players_line).unwrap_or_default();
    let playouts = playouts(predicted, model);
    let table = table_of_moves(&predicted.moves, side);
    format!(
        "{diagram}\nTurn {turn}, {mover} to move{passed}. {expectation}\n{interval}{substitutions}{players}{playouts}\n{table}"
    )
}

fn interval_line(predicted: &Predicted) -> Option<String> {
    let [low, high] = [predicted.black_score_low?, predicted.black_score_high?].map(|end| signed(end, 1));
    Some(format!("Four times in five, it ends between {low} and {high}.\n"))
}

fn players_line(players: &InferredPlayers) -> String {
    let [black, white] = [&players.black, &players.white].map(|guess| {
        let name = guess.name.as_deref().map_or("one of the players with few games".into(), printable);
        format!("{name} ({})", percent(guess.chance))
    });
    format!("By their moves, Black is {black} and White is {white}.\n")
}

/// A histogram of how the playouts ended.
fn playouts(predicted: &Predicted, model: &Model) -> String {
    if predicted.distribution.is_empty() {
        let note = "Playouts earned no weight at this turn, so this is the network's prediction.\n";
        return model.playout().map_or("", |_| note).into();
    }
    // A draw has a bar to itself.
    let bar_of = |score: i8| score.signum() * ((score.abs() + BAR_DISCS - 1) / BAR_DISCS);
    let row = |scores: &[(i8, f64)]| {
        let share: f64 = scores.iter().map(|(_, share)| share).sum();
        let mut ends = vec![scores[0].0, scores[scores.len() - 1].0];
        ends.dedup();
        let ends: Vec<String> = ends.into_iter().map(|end| signed(end.into(), 0)).collect();
        vec![ends.join(" to "), percent(share), "#".repeat((FULL_BAR * share).ceil() as usize)]
    };
    let bars = predicted.distribution.chunk_by(|a, b| bar_of(a.0) == bar_of(b.0));
    format!("\n{}", TextTable::new(["Black's score", "Playouts", ""], bars.map(row)))
}

/// The board, with each legal move showing Black's expected score after it.
fn diagram_with_scores(predicted: &Predicted) -> String {
    let score = |square| {
        let after = predicted.moves.iter().find(|after| after.square == square)?;
        Some(signed(after.black_score, 1))
    };
    diagram(&predicted.board, SQUARE_WIDTH, score)
}

/// A line for each turn that another turn's fit had to answer.
fn substitutions(predicted: &Predicted, model: &Model) -> String {
    let line = |asked: u8, used: Option<u8>, purpose: &str| {
        untrained_turn(model, asked, used).map(|note| format!("{note}{purpose}.\n")).unwrap_or_default()
    };
    let of_position = line(predicted.turn, predicted.turn_used, "");
    let of_moves = line(predicted.turn + 1, predicted.moves_turn_used, " for the moves");
    of_position + &of_moves
}

/// The best move for `mover` comes first.
fn table_of_moves(moves: &[PredictedMove], mover: Side) -> TextTable {
    let for_mover = |after: &PredictedMove| f64::from(mover.sign()) * after.black_score;
    let mut moves = moves.to_vec();
    moves.sort_by(|a, b| for_mover(b).total_cmp(&for_mover(a)));
    let cells = |after: &PredictedMove| {
        vec![after.square.to_string(), signed(after.black_score, 1), percent(after.black_win)]
    };
    TextTable::new(["Move", "Black's score", "Black wins"], moves.iter().map(cells))
}

fn percent(chance: f64) -> String {
    format!("{}%", decimal(100.0 * chance, 0))
}
