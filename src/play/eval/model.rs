//! A model for all its turns, and its file.

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::predictor::Predictor;
use crate::base::error::Result;
use crate::base::files::{self, Format, Stored};
use crate::base::simd::Simd;
use crate::rules::game::{Game, Next, Rules};
use crate::rules::othello::Board;

/// Made by `pipelines/built-in-model.toml`.
const BUILT_IN: &[u8] = include_bytes!("built-in.model");

/// A logistic curve from a predicted score to the chance that Black wins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub slope: f64,
    pub intercept: f64,
}

impl Calibration {
    pub fn black_win(self, black_score: f64) -> f64 {
        1.0 / (1.0 + (-self.slope * black_score - self.intercept).exp())
    }
}

/// One trained turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub turn: u8,
    /// An index into the model's predictors, which neighbouring turns may share.
    pub predictor: usize,
    pub calibration: Calibration,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ModelV1 {
    name: String,
    /// In turn order.
    stages: Vec<Stage>,
    predictors: Vec<Predictor>,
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
pub struct Model(ModelV1);

/// What a model expects of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Black's discs minus White's at the end. Empty squares count for no one.
    pub black_score: f64,
    /// The chance that Black wins. A draw is not a win.
    pub black_win: f64,
    /// The trained turn that answered: the nearest, and the earlier of two. `None` for a finished
    /// game, whose result is read from the board.
    pub turn_used: Option<u8>,
}

impl Stored for Model {
    const FORMAT: Format = Format { name: "selfplay model", version: 1 };

    fn encode(&self) -> Vec<u8> {
        files::to_postcard(&self.0)
    }

    fn decode(_version: u32, body: &[u8]) -> Option<Self> {
        let stored: ModelV1 = postcard::from_bytes(body).ok()?;
        Self::new(stored.name, stored.stages, stored.predictors)
    }
}

impl Model {
    /// `None` unless there is a stage, and every stage can predict.
    pub(crate) fn new(name: String, stages: Vec<Stage>, predictors: Vec<Predictor>) -> Option<Self> {
        let linked = !stages.is_empty() && stages.iter().all(|stage| stage.predictor < predictors.len());
        (linked && predictors.iter().all(Predictor::is_sound)).then_some(Self(ModelV1 {
            name,
            stages,
            predictors,
        }))
    }

    /// Reads a model's file. One that is cut, damaged, foreign or from a newer release is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&Format::read_bytes(path.as_ref())?, path.as_ref())
    }

    /// The model that `selfplay improve` trained on its own games, for every turn. A later release
    /// may have a stronger one.
    pub fn built_in() -> &'static Self {
        static MODEL: LazyLock<Model> = LazyLock::new(|| {
            Model::from_bytes(BUILT_IN, Path::new("built-in.model")).expect("the built-in model is sound")
        });
        &MODEL
    }

    /// The checksum of the built-in model's file.
    pub(crate) fn built_in_hash() -> &'static str {
        static HASH: LazyLock<String> = LazyLock::new(|| files::checksum(BUILT_IN));
        &HASH
    }

    /// A model, and the checksum of its file.
    pub(crate) fn load_with_hash(path: &Path) -> Result<(Self, String)> {
        let bytes = Format::read_bytes(path)?;
        Ok((Self::from_bytes(&bytes, path)?, files::checksum(&bytes)))
    }

    /// A model that expects a draw everywhere.
    pub(crate) fn untrained() -> Self {
        let stage = Stage { turn: 0, predictor: 0, calibration: Calibration { slope: 0.0, intercept: 0.0 } };
        Self(ModelV1 {
            name: "untrained".into(),
            stages: vec![stage],
            predictors: vec![Predictor::Constant(0.0)],
        })
    }

    pub(crate) fn from_bytes(bytes: &[u8], path: &Path) -> Result<Self> {
        Self::from_file_bytes(bytes, path)
    }

    /// Writes the model's file. If that fails, an older file is left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_whole(path.as_ref(), &self.to_bytes())
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.to_file_bytes()
    }

    /// The kind of model, such as `ridge`.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The turns that it was trained on, in order.
    pub fn turns(&self) -> impl Iterator<Item = u8> + '_ {
        self.0.stages.iter().map(|stage| stage.turn)
    }

    /// Predicts the end of the game from any position.
    pub fn predict(&self, board: &Board) -> Prediction {
        if let Next::Over { black_score } = board.next() {
            return Prediction {
                black_score: black_score.into(),
                black_win: (black_score > 0).into(),
                turn_used: None,
            };
        }
        let (stage, predictor) = self.nearest(board.turn());
        let black_score = predictor.predict(&board.after_forced_pass(), Simd::default());
        Prediction {
            black_score,
            black_win: stage.calibration.black_win(black_score),
            turn_used: Some(stage.turn),
        }
    }

    pub(super) fn predictors(&self) -> &[Predictor] {
        &self.0.predictors
    }

    pub(crate) fn nearest(&self, turn: u8) -> (&Stage, &Predictor) {
        let stage =
            self.0.stages.iter().min_by_key(|stage| stage.turn.abs_diff(turn)).expect("a model has a stage");
        (stage, &self.0.predictors[stage.predictor])
    }
}

#[cfg(test)]
mod tests {
    use super::super::classes::ClassWeights;
    use super::super::discs::DiscWeights;
    use super::super::predictor::{Neighbours, Node};
    use super::*;
    use crate::base::random::Stream;

    fn small_model() -> Model {
        let predictors = vec![
            Predictor::Constant(2.5),
            Predictor::Tree(vec![Node::Split { column: 28, present: 2 }, Node::Leaf(-4), Node::Leaf(6)]),
            Predictor::Neighbours(Neighbours {
                black: vec![1; 8],
                white: vec![2; 8],
                scores: vec![8, 8, -2],
            }),
            Predictor::Classes(ClassWeights::new(vec![3], |_, _| 0.5)),
            Predictor::Discs(DiscWeights::new([1.0; 129])),
        ];
        let calibration = Calibration { slope: 0.1, intercept: 0.0 };
        let stages =
            (0..5).map(|index| Stage { turn: 2 * index as u8, predictor: index, calibration }).collect();
        Model::new("mixed".into(), stages, predictors).unwrap()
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
        let bytes = small_model().to_bytes();
        let read =
            |bytes: &[u8]| Model::from_bytes(bytes, Path::new("m.model")).map_err(|error| error.to_string());
        assert_eq!(read(&bytes), Ok(small_model()));
        for length in (0..50).chain([bytes.len() - 1]) {
            assert!(read(&bytes[..length]).unwrap_err().contains("m.model: is cut short"));
        }
        assert!(read(b"PAR1 and so on").unwrap_err().contains("not a selfplay model"));
        let mut newer = bytes;
        newer[Model::FORMAT.name.len() + 1] = 2;
        assert!(read(&newer).unwrap_err().contains("a newer selfplay"));
    }

    #[test]
    fn a_body_changed_under_a_right_checksum_is_refused_or_still_predicts() {
        let body = postcard::to_allocvec(&small_model().0).unwrap();
        let (mut stream, mut refused) = (Stream::for_test(0), 0);
        for _ in 0..5000 {
            let mut body = body.clone();
            body[stream.below(180) as usize] = stream.draw() as u8;
            match Model::from_bytes(&Model::FORMAT.frame(&body), Path::new("m.model")) {
                Ok(model) => assert_eq!(predictions(&model).len(), 10),
                Err(_) => refused += 1,
            }
        }
        assert!((1..5000).contains(&refused));
    }
}
