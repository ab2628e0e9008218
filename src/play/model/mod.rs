//! A model for all its turns.

pub(crate) mod guide;
pub(crate) mod lookahead;
pub(crate) mod outlook;
pub(crate) mod playout;
pub(crate) mod predictor;
mod searching;
pub(crate) mod stored;
pub mod tabular;

use std::path::Path;
use std::sync::{Arc, LazyLock};

pub(crate) use self::searching::{SearchModel, expert};

pub(crate) use self::outlook::Calibration;
use self::outlook::{Outlook, Question};
use self::playout::Playout;
use self::predictor::Predictor;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::files::{self, Stored};
use crate::play::eval::Players;
use crate::play::eval::views::ExpertWeights;
use crate::rules::game::{Game, Next, Rules};
use crate::rules::othello::{Board, MAX_TURNS};

/// Made by `pipelines/built-in-model.toml`.
const BUILT_IN: &[u8] = include_bytes!("built-in.model");
/// Made by `pipelines/expert.toml`.
const EXPERT: &[u8] = include_bytes!("expert.model");

static BUILT_IN_MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
    let model = Model::from_file_bytes(BUILT_IN, Path::new("built-in.model"));
    Arc::new(model.expect("the built-in model is sound"))
});

/// A turn that a model was trained on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrainedTurn {
    pub turn: u8,
    /// Among the model's predictors, which neighbouring turns may share.
    pub predictor_index: usize,
    pub calibration: Calibration,
    /// What is added to both ends of an outlook's own interval, if that was calibrated.
    pub interval_margin: Option<f64>,
}

impl TrainedTurn {
    /// With no interval.
    pub fn new(turn: u8, predictor_index: usize, calibration: Calibration) -> Self {
        Self { turn, predictor_index, calibration, interval_margin: None }
    }
}

/// A trained model, as `selfplay train` saves it.
///
/// ```
/// use selfplay::{eval::Model, othello::Board};
///
/// let model = Model::load("reports/example/models/ridge.model")?;
/// let prediction = model.predict(&Board::from_moves("f5d6c3d3c4f4f6f3e6e7")?);
/// assert_eq!(prediction.turn_used, Some(10));
/// println!("Black by {:+.1}, winning {:.0}%", prediction.black_score, 100.0 * prediction.black_win);
/// # Ok::<(), selfplay::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    name: String,
    /// In turn order.
    trained_turns: Vec<TrainedTurn>,
    predictors: Vec<Predictor>,
}

/// What a model expects of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Black's discs minus White's at the end. Empty squares count for no one.
    pub black_score: f64,
    /// The low end of an interval that holds the final score four times in five. Only a model from
    /// `train` has one, and not if its file is of version 1 or 2.
    pub black_score_low: Option<f64>,
    /// The high end of that interval.
    pub black_score_high: Option<f64>,
    /// The chance that Black wins. A draw is not a win.
    pub black_win: f64,
    /// The trained turn that answered: the nearest, and the earlier of two. `None` for a finished
    /// game, whose result is read from the board.
    pub turn_used: Option<u8>,
}

impl Model {
    /// `None` unless there is a trained turn, and every one can predict.
    pub(crate) fn new(
        name: String,
        trained_turns: Vec<TrainedTurn>,
        predictors: Vec<Predictor>,
    ) -> Option<Self> {
        let is_linked = trained_turns.iter().all(|trained| trained.predictor_index < predictors.len());
        let is_sound = !trained_turns.is_empty() && is_linked && predictors.iter().all(Predictor::is_sound);
        is_sound.then_some(Self { name, trained_turns, predictors })
    }

    /// Reads a model's file. One that is cut, damaged, foreign or from a newer release is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref())
    }

    /// The model that `selfplay improve` trained on its own games, for every turn. The `model`
    /// player uses it.
    pub fn built_in() -> &'static Self {
        &BUILT_IN_MODEL
    }

    /// The checksum of the built-in model's file.
    pub(crate) fn built_in_hash() -> &'static str {
        static HASH: LazyLock<String> = LazyLock::new(|| files::checksum(BUILT_IN));
        &HASH
    }

    /// The model of the `expert` player.
    pub(crate) fn expert() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            Model::from_file_bytes(EXPERT, Path::new("expert.model")).expect("the expert's model is sound")
        });
        &MODEL
    }

    /// The checksum of that model's file.
    pub(crate) fn expert_hash() -> &'static str {
        static HASH: LazyLock<String> = LazyLock::new(|| files::checksum(EXPERT));
        &HASH
    }

    /// Its weights, if `improve` made it for the `expert` player.
    pub(crate) fn expert_weights(&self) -> Option<&Arc<ExpertWeights>> {
        match &self.predictors[..] {
            [Predictor::Expert(weights)] => Some(weights),
            _ => None,
        }
    }

    /// A model that expects a draw everywhere.
    pub(crate) fn untrained() -> Self {
        let calibration = Calibration { slope: 0.0, intercept: 0.0 };
        Self {
            name: "untrained".into(),
            trained_turns: vec![TrainedTurn::new(0, 0, calibration)],
            predictors: vec![Predictor::Constant(0.0)],
        }
    }

    /// Writes the model's file. If that fails, an older file is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), &self.to_file_bytes())
    }

    /// The content of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_file_bytes()
    }

    /// As [`load`](Self::load), from the content of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_file_bytes(bytes, Path::new("the model's bytes"))
    }

    /// The kind of model, such as `ridge`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The turns that it was trained on, in order.
    pub fn turns(&self) -> impl Iterator<Item = u8> + '_ {
        self.trained_turns.iter().map(|trained| trained.turn)
    }

    /// Predicts the end of the game from any position.
    pub fn predict(&self, board: &Board) -> Prediction {
        self.predict_all(&[(*board).into()], &Control::default())[0]
    }

    /// As [`predict`](Self::predict), for a game between these players. Unless both are among the
    /// model's [`players`](Self::players), it predicts from the board alone.
    pub fn predict_between(&self, board: &Board, players: Players) -> Prediction {
        self.predict_all(&[Question { players: Some(players), ..(*board).into() }], &Control::default())[0]
    }

    /// The players that it knows, those with the most games first. Only `network-players` and
    /// `playout` know any.
    pub fn players(&self) -> &[String] {
        let networks = self.predictors.iter().filter_map(Predictor::network);
        networks.map(|network| network.players()).next().unwrap_or_default()
    }

    pub(crate) fn playout(&self) -> Option<&Playout> {
        self.predictors.iter().find_map(Predictor::playout)
    }

    /// One for each question, on this thread. They mean nothing once `control` is cancelled.
    pub(crate) fn predict_all(&self, questions: &[Question], control: &Control) -> Vec<Prediction> {
        let index_for = |question: &Question| self.nearest(question.board.turn()).predictor_index;
        let mut predictions = Vec::with_capacity(questions.len());
        for alike in questions.chunk_by(|a, b| index_for(a) == index_for(b)) {
            let after_pass = |question: &Question<'_>| question.board.after_forced_pass();
            let alike: Vec<Question> =
                alike.iter().map(|one| Question { board: after_pass(one), ..*one }).collect();
            let outlooks = self.predictors[index_for(&alike[0])].outlooks(&alike, control);
            predictions.extend(
                alike.iter().zip(outlooks).map(|(one, outlook)| self.calibrated(&one.board, outlook)),
            );
        }
        predictions
    }

    fn calibrated(&self, board: &Board, outlook: Outlook) -> Prediction {
        // What holds of a full board says nothing of one that still has a move.
        let before_the_end =
            self.trained_turns.iter().filter(|trained| usize::from(trained.turn) < MAX_TURNS);
        let nearest_open = before_the_end.min_by_key(|trained| trained.turn.abs_diff(board.turn()));
        let margin = nearest_open.and_then(|trained| trained.interval_margin);
        if let Next::Over { black_score } = board.next() {
            let end = margin.map(|_| black_score.into());
            return Prediction {
                black_score: black_score.into(),
                black_score_low: end,
                black_score_high: end,
                black_win: (black_score > 0).into(),
                turn_used: None,
            };
        }
        let trained = self.nearest(board.turn());
        // A network learns the turns between those at which it was measured and calibrated.
        let network = self.predictor(trained).network();
        let calibration = nearest_open.filter(|_| network.is_some()).unwrap_or(trained).calibration;
        let interval = margin.map(|margin| outlook.interval(margin));
        Prediction {
            black_score: outlook.score,
            black_score_low: interval.map(|interval| interval.low),
            black_score_high: interval.map(|interval| interval.high),
            black_win: calibration.black_win(outlook.evidence()),
            turn_used: Some(network.map_or(trained.turn, |network| network.nearest_turn(board.turn()))),
        }
    }

    pub(super) fn trained_turns(&self) -> &[TrainedTurn] {
        &self.trained_turns
    }

    pub(super) fn predictors(&self) -> &[Predictor] {
        &self.predictors
    }

    /// The earlier of two that are equally near.
    pub(crate) fn nearest(&self, turn: u8) -> &TrainedTurn {
        let nearest = self.trained_turns.iter().min_by_key(|trained| trained.turn.abs_diff(turn));
        nearest.expect("a model has a trained turn")
    }

    pub(crate) fn predictor(&self, trained: &TrainedTurn) -> &Predictor {
        &self.predictors[trained.predictor_index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::Stream;
    use crate::play::eval::classes::ClassWeights;
    use crate::play::eval::discs::{DiscColumns, DiscWeights};
    use crate::play::eval::neighbours::Neighbours;
    use crate::play::eval::tree::{DecisionTree, TreeNode};

    fn small_model() -> Model {
        let nodes = vec![TreeNode::Split { column: 28, present: 2 }, TreeNode::Leaf(-4), TreeNode::Leaf(6)];
        let rows = [8, 8, -2].map(|score| (DiscColumns { black: 1, white: 2 }, score));
        let predictors = vec![
            Predictor::Constant(2.5),
            Predictor::Tree(DecisionTree { nodes }),
            Predictor::Neighbours(Neighbours::new(rows.into_iter())),
            Predictor::Classes(ClassWeights::new(vec![3], |_, _| 0.5)),
            Predictor::Discs(DiscWeights::new([1.0; 129])),
        ];
        let calibration = Calibration { slope: 0.1, intercept: 0.0 };
        let trained = |index| TrainedTurn::new(2 * index as u8, index, calibration);
        Model::new("mixed".into(), (0..5).map(trained).collect(), predictors).unwrap()
    }

    fn predictions(model: &Model) -> Vec<Prediction> {
        (0..=9)
            .map(|turn| model.predict(&Board::from_moves(&"f5d6c5f6e7f4g5e6e3"[..2 * turn]).unwrap()))
            .collect()
    }

    #[test]
    fn the_nearest_turn_answers_and_a_finished_game_needs_none() {
        let answers: Vec<_> =
            predictions(&small_model()).iter().map(|p| (p.turn_used, p.black_score)).collect();
        let expected =
            [(0, 2.5), (0, 2.5), (2, 6.0), (2, 6.0), (4, 8.0), (4, 8.0), (6, 3.0), (6, 3.0), (8, 13.0)];
        assert_eq!(answers[..9], expected.map(|(turn, score)| (Some(turn), score)));
        assert_eq!(answers[9], (None, 13.0));
    }

    #[test]
    fn cut_foreign_and_newer_files_are_named() {
        let bytes = small_model().to_file_bytes();
        let read = |bytes: &[u8]| {
            Model::from_file_bytes(bytes, Path::new("m.model")).map_err(|error| error.to_string())
        };
        assert_eq!(read(&bytes), Ok(small_model()));
        for length in (0..50).chain([bytes.len() - 1]) {
            assert!(read(&bytes[..length]).unwrap_err().contains("m.model: is cut short"));
        }
        assert!(read(b"PAR1 and so on").unwrap_err().contains("not a selfplay model"));
        let mut newer = bytes;
        newer[Model::FORMAT.name.len() + 1] = 4;
        assert!(read(&newer).unwrap_err().contains("a newer selfplay"));
    }

    #[test]
    fn a_body_changed_under_a_right_checksum_is_refused_or_still_predicts() {
        let body = small_model().encode();
        let mut stream = Stream::for_test(0);
        let mut refused = 0;
        for _ in 0..5000 {
            let mut body = body.clone();
            body[stream.below(180) as usize] = stream.draw() as u8;
            match Model::from_file_bytes(&Model::FORMAT.frame(&body), Path::new("m.model")) {
                Ok(model) => assert_eq!(predictions(&model).len(), 10),
                Err(_) => refused += 1,
            }
        }
        assert!((1..5000).contains(&refused));
    }
}
