//! Predicting the final scores of many positions.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use crate::base::control::Control;
use crate::base::error::{Error, Result, printable};
use crate::play::eval::Players;
use crate::play::model::outlook::Question;
use crate::play::model::playout::belief::{Belief, InferredPlayers};
use crate::play::model::playout::endings::Endings;
use crate::play::model::{Model, Prediction};
use crate::rules::game::{Game, Rules, Side, Square, Squares};
use crate::rules::notation::line_from;
use crate::rules::othello::Board;

/// The boards that one thread takes at a time.
const TASK_BOARDS: usize = 64;

/// What [`predict`] is asked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PredictRequest<'a> {
    /// The model, such as [`Model::built_in`] or one from [`Model::load`].
    pub model: &'a Model,
    /// The positions.
    pub boards: &'a [Board],
    /// Whether to predict the position after each legal move too, which is about ten times the work.
    pub all_moves: bool,
    /// Who is playing. Unless the model [knows](Model::players) them both, it predicts from the board
    /// alone, and the control is given a note.
    pub players: Option<Players<'a>>,
    /// In place of `players`, those of each board.
    pub players_of_each: Option<&'a [Players<'a>]>,
    /// The positions of the game so far, in order. Unless the players are named, `playout` infers them from
    /// these.
    pub history: &'a [Board],
    /// Whether to give the distribution of a `playout` model's playouts.
    pub distributions: bool,
    /// Whether the control is told of turns that the model was not trained on. The command says it
    /// under each board.
    pub(crate) notes_turns: bool,
}

impl<'a> PredictRequest<'a> {
    /// A request for each board and each of its moves, as `selfplay predict` makes.
    pub fn new(model: &'a Model, boards: &'a [Board]) -> Self {
        Self {
            model,
            boards,
            all_moves: true,
            players: None,
            players_of_each: None,
            history: &[],
            distributions: true,
            notes_turns: true,
        }
    }

    fn question(&self, index: usize, belief: Option<&'a Belief>) -> Question<'a> {
        let players = self.players_of_each.map(|players| players[index]).or(self.players);
        Question { board: self.boards[index].after_forced_pass(), players, belief }
    }

    fn infer_players(&self, control: &Control) -> Result<Option<Belief>> {
        let is_wanted = self.history.len() > 1 && self.players.is_none() && self.players_of_each.is_none();
        let playout = self.model.playout().filter(|_| is_wanted);
        playout.map(|playout| playout.infer(self.history, control)).transpose()
    }

    /// Those that are to be predicted.
    fn moves_of(&self, board: &Board) -> Squares {
        if self.all_moves { board.moves() } else { Squares(0) }
    }

    /// The first of two players that the model does not know.
    fn stranger<'b>(&self, Players { black, white }: Players<'b>) -> Option<&'b str> {
        [black, white].into_iter().find(|name| !self.model.players().iter().any(|known| known == name))
    }

    fn note_stranger(&self, control: &Control) {
        let named = self.players_of_each.unwrap_or(self.players.as_slice());
        let Some(stranger) = named.iter().find_map(|&players| self.stranger(players)) else { return };
        let model = self.model.name();
        let cause = match self.model.players() {
            [] => format!("{model} knows no players"),
            known => format!("{model} does not know '{stranger}' (it knows {})", known.join(", ")),
        };
        control.note(&printable(&format!("{cause}, so it predicts from the board alone")));
    }
}

/// What a model expects of one position. It serialises to a line of `selfplay predict --json`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Predicted {
    /// The position, after any forced pass.
    pub board: Board,
    /// The side to move, or `None` if the game is over.
    pub to_move: Option<Side>,
    /// The number of moves that have been played.
    pub turn: u8,
    /// The trained turn that answered, or `None` if the game is over.
    pub turn_used: Option<u8>,
    /// Black's discs minus White's, as expected at the end.
    pub black_score: f64,
    /// The low end of an interval that holds the final score four times in five, if the model has one.
    pub black_score_low: Option<f64>,
    /// The high end of that interval.
    pub black_score_high: Option<f64>,
    /// The chance that Black wins. A draw is not a win.
    pub black_win: f64,
    /// The legal moves, from a1 to h8. Empty unless the request has `all_moves`.
    pub moves: Vec<PredictedMove>,
    /// The trained turn that answered for the moves, or `None` if none needed the model.
    pub moves_turn_used: Option<u8>,
    /// Whether the request named two players that the model knows.
    pub players_used: bool,
    /// Who a `playout` model thinks is playing, if the request has a history and no names.
    pub inferred_players: Option<InferredPlayers>,
    /// Each final score of a `playout` model's playouts, from the lowest, with its share of them. Empty for
    /// another model, and at a turn where playouts have no weight.
    pub distribution: Vec<(i8, f64)>,
}

/// What a model expects after one legal move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictedMove {
    /// The move.
    pub square: Square,
    /// Black's expected final score after it, whichever side plays it.
    pub black_score: f64,
    /// The chance that Black wins after it.
    pub black_win: f64,
}

/// Predicts the final score of each board, on every thread. The results are in the boards' order.
///
/// ```
/// use selfplay::operations::{PredictRequest, predict};
/// use selfplay::{Control, eval::Model, othello::Board};
///
/// let boards = [Board::START, Board::from_moves("f5d6c3")?];
/// let predicted = predict(&PredictRequest::new(Model::built_in(), &boards), &Control::default())?;
/// assert_eq!(predicted[0].moves.len(), 4);
/// println!("After f5 d6 c3, Black is expected to end {:+.1}", predicted[1].black_score);
/// # Ok::<(), selfplay::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Invalid`] unless `players_of_each` is as long as `boards`. [`Error::Cancelled`] if the control is cancelled.
pub fn predict(request: &PredictRequest, control: &Control) -> Result<Vec<Predicted>> {
    if let Some(players) = request.players_of_each.filter(|players| players.len() != request.boards.len()) {
        let (pairs, boards) = (players.len(), request.boards.len());
        return Err(Error::invalid(format!("there are {boards} boards, and the players of {pairs}")));
    }
    request.note_stranger(control);
    let belief = request.infer_players(control)?;
    control.start("Predicting", request.boards.len() as u64);
    let task = |(task, boards): (usize, &[Board])| {
        control.stop_if_cancelled()?;
        let indexes = TASK_BOARDS * task..TASK_BOARDS * task + boards.len();
        let questions: Vec<Question> =
            indexes.map(|index| request.question(index, belief.as_ref())).collect();
        let predicted = Predicted::all_of(request, &questions, control)?;
        control.advance(boards.len() as u64);
        control.stop_if_cancelled().map(|()| predicted)
    };
    let tasks: Vec<Vec<Predicted>> =
        request.boards.par_chunks(TASK_BOARDS).enumerate().map(task).collect::<Result<_>>()?;
    let predicted: Vec<Predicted> = tasks.into_iter().flatten().collect();
    if request.notes_turns {
        note_untrained_turns(&predicted, request.model, control);
    }
    Ok(predicted)
}

/// Who a `playout` model thinks played these moves, such as `f5d6c3`, from the standard start.
///
/// # Errors
///
/// [`Error::Invalid`] for an illegal move, or a model of another kind.
pub fn infer_players(model: &Model, moves: &str) -> Result<InferredPlayers> {
    let no_policies =
        || Error::invalid(format!("{} cannot infer players; playout can", printable(model.name())));
    let playout = model.playout().ok_or_else(no_policies)?;
    Ok(playout.infer(&line_from(Board::START, moves)?, &Control::default())?.players(&playout.policies))
}

/// One note, of the board whose turn is farthest from the one that answered.
fn note_untrained_turns(predicted: &[Predicted], model: &Model, control: &Control) {
    let distance =
        |predicted: &&Predicted| predicted.turn_used.map_or(0, |used| used.abs_diff(predicted.turn));
    let Some(farthest) = predicted.iter().max_by_key(distance) else { return };
    let Some(mut note) = untrained_turn(model, farthest.turn, farthest.turn_used) else { return };
    if predicted.iter().any(|other| other.turn != farthest.turn && distance(&other) > 0) {
        note += ", and the nearest trained turn for other boards too";
    }
    control.note(&note);
}

/// Says which turn's fit answered, if it was not that of the turn that was asked.
pub(crate) fn untrained_turn(model: &Model, asked: u8, used: Option<u8>) -> Option<String> {
    let used = used.filter(|&used| used != asked)?;
    Some(format!("{} was not trained on turn {asked}, so it used turn {used}", printable(model.name())))
}

impl Predicted {
    /// The model is asked once for them all, and for their moves.
    fn all_of(request: &PredictRequest, questions: &[Question], control: &Control) -> Result<Vec<Self>> {
        let mut after_moves = Vec::new();
        for question in questions {
            let after = |square| Question { board: question.board.place(square), ..*question };
            after_moves.extend(request.moves_of(&question.board).map(after));
        }
        let mut after_moves = request.model.predict_all(&after_moves, control).into_iter();
        let answered = questions.iter().zip(request.model.predict_all(questions, control));
        let new = |(question, prediction)| Self::new(request, question, prediction, &mut after_moves);
        let mut all: Vec<Self> = answered.map(new).collect();
        if let Some(playout) = request.model.playout().filter(|_| request.distributions) {
            for (predicted, endings) in all.iter_mut().zip(playout.endings(questions, control)?) {
                predicted.distribution = endings.iter().flat_map(Endings::shares).collect();
            }
        }
        Ok(all)
    }

    fn new(
        request: &PredictRequest,
        question: &Question,
        prediction: Prediction,
        after_moves: &mut dyn Iterator<Item = Prediction>,
    ) -> Self {
        let Prediction { black_score, black_score_low, black_score_high, black_win, turn_used } = prediction;
        let board = question.board;
        let mut moves = Vec::new();
        let mut moves_turn_used = None;
        for (square, after) in request.moves_of(&board).zip(after_moves) {
            moves.push(PredictedMove { square, black_score: after.black_score, black_win: after.black_win });
            moves_turn_used = moves_turn_used.or(after.turn_used);
        }
        Self {
            board,
            to_move: (!board.moves().is_empty()).then(|| board.to_move()),
            turn: board.turn(),
            turn_used,
            black_score,
            black_score_low,
            black_score_high,
            black_win,
            moves,
            moves_turn_used,
            players_used: question.players.is_some_and(|players| request.stranger(players).is_none()),
            inferred_players: question
                .belief
                .zip(request.model.playout())
                .map(|(belief, playout)| belief.players(&playout.policies)),
            distribution: Vec::new(),
        }
    }

    fn by_square(&self, value: impl Fn(&PredictedMove) -> f64) -> BTreeMap<String, f64> {
        self.moves.iter().map(|after| (after.square.to_string(), value(after))).collect()
    }
}

#[derive(Serialize)]
struct PredictedJson {
    board: String,
    to_move: Option<Side>,
    turn: u8,
    turn_used: Option<u8>,
    black_score: f64,
    black_score_low: Option<f64>,
    black_score_high: Option<f64>,
    black_win: f64,
    moves: BTreeMap<String, f64>,
    moves_black_win: BTreeMap<String, f64>,
    moves_turn_used: Option<u8>,
    players_used: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    inferred_players: Option<InferredPlayers>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    distribution: BTreeMap<i8, f64>,
}

impl Serialize for Predicted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = PredictedJson {
            board: self.board.to_string(),
            to_move: self.to_move,
            turn: self.turn,
            turn_used: self.turn_used,
            black_score: self.black_score,
            black_score_low: self.black_score_low,
            black_score_high: self.black_score_high,
            black_win: self.black_win,
            moves: self.by_square(|after| after.black_score),
            moves_black_win: self.by_square(|after| after.black_win),
            moves_turn_used: self.moves_turn_used,
            players_used: self.players_used,
            inferred_players: self.inferred_players.clone(),
            distribution: self.distribution.iter().copied().collect(),
        };
        json.serialize(serializer)
    }
}
