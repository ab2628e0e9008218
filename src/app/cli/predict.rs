//! `predict`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use super::Context;
use crate::base::error::{Error, Result, printable};
use crate::play::eval::{Model, Prediction};
use crate::report::{Table, decimal, signed};
use crate::rules::game::notation::{diagram, read_positions};
use crate::rules::game::{Game, Rules, Side, Square};
use crate::rules::othello::Board;

#[derive(Args)]
#[command(group(clap::ArgGroup::new("position").required(true)))]
#[command(override_usage = "selfplay predict <MODEL> (--moves <MOVES> | --board <BOARD> | <FILE>) [OPTIONS]")]
pub struct PredictArgs {
    /// A model's file, as train or improve writes it, or the word built-in
    pub model: PathBuf,
    /// A file with one position a line, as moves or as a board
    #[arg(group = "position")]
    pub file: Option<PathBuf>,
    /// The moves from the start, such as f5d6c3
    #[arg(long, group = "position")]
    pub moves: Option<String>,
    /// 64 of X, O and -, then the side to move
    #[arg(long, group = "position", allow_hyphen_values = true)]
    pub board: Option<String>,
}

pub fn run(context: &Context, args: &PredictArgs) -> Result<()> {
    let boards = match (&args.moves, &args.board, &args.file) {
        (Some(moves), _, _) => vec![Board::from_moves(moves)?],
        (_, Some(board), _) => vec![board.parse()?],
        (_, _, Some(file)) => read_positions(Board::START, file)?,
        _ => return Err(Error::Invalid("give a position with --moves, --board or a file".into())),
    };
    let loaded = (args.model.as_os_str() != "built-in").then(|| Model::load(&args.model)).transpose()?;
    let model = loaded.as_ref().unwrap_or_else(|| Model::built_in());
    boards.iter().enumerate().try_for_each(|(index, given)| {
        let board = given.after_forced_pass();
        let moves = board.moves().map(|square| (square, model.predict(&board.place(square)))).collect();
        let answer =
            Answer { model, board, passed: board != *given, prediction: model.predict(&board), moves };
        context
            .console
            .result(&answer.json(), &format!("{}{}", if index > 0 { "\n" } else { "" }, answer.text()))
    })
}

struct Answer<'a> {
    model: &'a Model,
    /// After any forced pass.
    board: Board,
    passed: bool,
    prediction: Prediction,
    moves: Vec<(Square, Prediction)>,
}

impl Answer<'_> {
    fn json(&self) -> Value {
        let by_move = |value: fn(&Prediction) -> Value| {
            self.moves.iter().map(|(square, after)| (square.to_string(), value(after))).collect::<Map<_, _>>()
        };
        json!({
            "board": self.board.to_string(),
            "to_move": (!self.moves.is_empty()).then(|| self.board.to_move().name()),
            "turn": self.board.turn(),
            "turn_used": self.prediction.turn_used,
            "black_score": self.prediction.black_score,
            "black_win": self.prediction.black_win,
            "moves": by_move(|after| after.black_score.into()),
            "moves_black_win": by_move(|after| after.black_win.into()),
            "moves_turn_used": self.turn_used_for_moves(),
        })
    }

    fn turn_used_for_moves(&self) -> Option<u8> {
        self.moves.iter().find_map(|(_, after)| after.turn_used)
    }

    fn text(&self) -> String {
        let (turn, score) = (self.board.turn(), self.prediction.black_score);
        if self.moves.is_empty() {
            return format!(
                "{}\nThe game is over at turn {turn}. Black's final score is {}.\n",
                self.diagram(),
                signed(score, 0)
            );
        }
        let percent = |prediction: &Prediction| format!("{}%", decimal(100.0 * prediction.black_win, 0));
        let (side, sign) =
            if self.board.to_move() == Side::Black { ("Black (X)", -1.0) } else { ("White (O)", 1.0) };
        let passed = if self.passed { " after a forced pass" } else { "" };
        let mut best_first = self.moves.clone();
        best_first.sort_by(|a, b| (sign * a.1.black_score).total_cmp(&(sign * b.1.black_score)));
        let rows = best_first
            .iter()
            .map(|(square, after)| vec![square.to_string(), signed(after.black_score, 1), percent(after)]);
        format!(
            "{}\nTurn {turn}, {side} to move{passed}. Expected final score for Black: {}. Black wins: {}.\n{}\n{}",
            self.diagram(),
            signed(score, 1),
            percent(&self.prediction),
            self.substitutions(),
            Table::new(["Move", "Black's score", "Black wins"], rows),
        )
    }

    /// A line for each turn that another turn's fit had to answer.
    fn substitutions(&self) -> String {
        let turn = self.board.turn();
        let asked: BTreeSet<_> =
            [(turn, self.prediction.turn_used), (turn + 1, self.turn_used_for_moves())].into();
        let line = |(asked, used): (u8, Option<u8>)| {
            let (name, used) = (printable(self.model.name()), used.filter(|&used| used != asked)?);
            Some(format!(
                "{name} was not trained on turn {asked}, so it used turn {used}{}.\n",
                if asked > turn { " for the moves" } else { "" }
            ))
        };
        asked.into_iter().filter_map(line).collect()
    }

    /// The board, with each legal move showing Black's expected score after it.
    fn diagram(&self) -> String {
        let score = |square| {
            self.moves
                .iter()
                .find(|(candidate, _)| *candidate == square)
                .map(|(_, after)| signed(after.black_score, 1))
        };
        diagram(&self.board, 5, score)
    }
}
