//! `Model`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use selfplay::eval::{self, Players};
use selfplay::operations::{self, PredictRequest, Predicted};
use selfplay::othello::Board;

use crate::arrays::shaped;
use crate::boards::BoardsArg;
use crate::error::OrRaise;
use crate::work;

/// The leads from -64 to 64.
const SCORES: usize = 129;

type Guess = (Option<String>, f64);

/// A trained model of the final score: the built-in one, or one from `train` or `improve`.
#[pyclass(frozen, eq, module = "selfplay")]
#[derive(PartialEq)]
pub struct Model(Cow<'static, eval::Model>);

impl From<eval::Model> for Model {
    fn from(model: eval::Model) -> Self {
        Self(Cow::Owned(model))
    }
}

#[pymethods]
impl Model {
    /// Reads a model's file. `"built-in"` names the model that comes with the package.
    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        if path == Path::new("built-in") {
            return Ok(Self(Cow::Borrowed(eval::Model::built_in())));
        }
        py.detach(|| eval::Model::load(path)).map(Self::from).or_raise()
    }

    /// Writes the model's file, which a player can then name as `model:file=PATH`.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    /// Its name, such as `"ridge"`.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// The turns that it was trained on. The nearest one answers for any other.
    #[getter]
    fn turns(&self) -> Vec<u32> {
        self.0.turns().map(u32::from).collect()
    }

    /// Black's expected final lead in discs, for each board.
    ///
    /// `black` and `white` name the players, for a model that was told who is playing: one name each, or
    /// one for each board. A turn that the model was not trained on is logged as a warning.
    #[pyo3(signature = (boards, *, black=None, white=None, threads=None))]
    fn predict<'py>(
        &self,
        py: Python<'py>,
        boards: BoardsArg,
        black: Option<Names>,
        white: Option<Names>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let predicted = self.predictions(py, self.request(&boards), black, white, threads)?;
        Ok(PyArray1::from_iter(py, predicted.iter().map(|predicted| predicted.black_score)))
    }

    /// The chance that Black wins, for each board. A draw is not a win.
    #[pyo3(signature = (boards, *, black=None, white=None, threads=None))]
    fn predict_win<'py>(
        &self,
        py: Python<'py>,
        boards: BoardsArg,
        black: Option<Names>,
        white: Option<Names>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let predicted = self.predictions(py, self.request(&boards), black, white, threads)?;
        Ok(PyArray1::from_iter(py, predicted.iter().map(|predicted| predicted.black_win)))
    }

    /// For each board, the two ends of an interval that holds Black's final lead four times in five.
    ///
    /// It is a `ValueError` if the model has none: one from `improve`, the built-in one, or an older file.
    #[pyo3(signature = (boards, *, black=None, white=None, threads=None))]
    fn predict_interval<'py>(
        &self,
        py: Python<'py>,
        boards: BoardsArg,
        black: Option<Names>,
        white: Option<Names>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let predicted = self.predictions(py, self.request(&boards), black, white, threads)?;
        let ends = predicted.iter().flat_map(|one| [one.black_score_low, one.black_score_high]);
        let no_interval =
            || PyValueError::new_err(format!("{} has no intervals; train gives them", self.0.name()));
        Ok(shaped(py, vec![boards.len(), 2], ends.collect::<Option<_>>().ok_or_else(no_interval)?))
    }

    /// For each board, the share of the playouts that ended with each lead for Black, from -64 to 64.
    ///
    /// A row is NaN if none was played: by a model other than `playout`, or at a turn where they have no weight.
    #[pyo3(signature = (boards, *, black=None, white=None, threads=None))]
    fn predict_distribution<'py>(
        &self,
        py: Python<'py>,
        boards: BoardsArg,
        black: Option<Names>,
        white: Option<Names>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let mut request = self.request(&boards);
        request.distributions = true;
        let row = |predicted: Predicted| {
            let mut shares = [if predicted.distribution.is_empty() { f64::NAN } else { 0.0 }; SCORES];
            for (score, share) in predicted.distribution {
                shares[(SCORES / 2).wrapping_add_signed(score.into())] = share;
            }
            shares
        };
        let shares = self.predictions(py, request, black, white, threads)?.into_iter().flat_map(row);
        Ok(shaped(py, vec![boards.len(), SCORES], shares.collect()))
    }

    /// Who a `playout` model thinks played some moves: `(name, chance)` for Black, and then for White.
    ///
    /// The name is `None` for one of the players that had too few games to be told apart.
    fn infer_players(&self, py: Python<'_>, moves: &str) -> PyResult<(Guess, Guess)> {
        let players = py.detach(|| operations::infer_players(&self.0, moves)).or_raise()?;
        Ok([players.black, players.white].map(|guess| (guess.name, guess.chance)).into())
    }

    #[staticmethod]
    fn _from_bytes(bytes: &[u8]) -> PyResult<Self> {
        eval::Model::from_bytes(bytes).map(Self::from).or_raise()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>().getattr("_from_bytes")?, (self.0.to_bytes(),)))
    }

    fn __repr__(&self) -> String {
        format!("<selfplay.Model {:?}>", self.0.name())
    }
}

impl Model {
    fn request<'a>(&'a self, boards: &'a [Board]) -> PredictRequest<'a> {
        let mut request = PredictRequest::new(&self.0, boards);
        request.all_moves = false;
        request.distributions = false;
        request
    }

    fn predictions(
        &self,
        py: Python<'_>,
        request: PredictRequest,
        black: Option<Names>,
        white: Option<Names>,
        threads: Option<usize>,
    ) -> PyResult<Vec<Predicted>> {
        let mut request = request;
        let players = match (&black, &white) {
            (Some(black), Some(white)) => Some(pairs(black, white, request.boards.len())?),
            (None, None) => None,
            _ => return Err(PyValueError::new_err("give both black and white, or neither")),
        };
        request.players_of_each = players.as_deref();
        work::run(py, threads, |control| operations::predict(&request, control))
    }
}

/// One name for all the boards, or a name for each.
enum Names {
    One(String),
    Each(Vec<String>),
}

impl FromPyObject<'_, '_> for Names {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(name) = value.extract() {
            return Ok(Self::One(name));
        }
        value.try_iter()?.map(|name| name?.extract()).collect::<PyResult<_>>().map(Self::Each)
    }
}

impl Names {
    fn of_boards(&self, colour: &str, boards: usize) -> PyResult<Vec<&str>> {
        match self {
            Self::One(name) => Ok(vec![name; boards]),
            Self::Each(names) if names.len() == boards => Ok(names.iter().map(String::as_str).collect()),
            Self::Each(names) => {
                Err(PyValueError::new_err(format!("{colour} has {} names for {boards} boards", names.len())))
            }
        }
    }
}

fn pairs<'a>(black: &'a Names, white: &'a Names, boards: usize) -> PyResult<Vec<Players<'a>>> {
    let names = black.of_boards("black", boards)?.into_iter().zip(white.of_boards("white", boards)?);
    Ok(names.map(|(black, white)| Players { black, white }).collect())
}
