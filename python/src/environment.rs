//! A batch of games that step together.

use std::sync::Arc;

use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyArray4};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use selfplay::Control;
use selfplay::environment::{Environment, Settings};
use selfplay::othello;
use selfplay::player::Player;

use crate::arrays::{self, collected, column};
use crate::board::Board;
use crate::boards::{Boards, BoardsArg};
use crate::error::OrRaise;
use crate::policy::{self, PlayerArg};
use crate::work;

/// A batch of Othello games, each of which takes an action at every step.
///
/// An action is a square's index (a1 = 0, h8 = 63), or 64 for a pass. A forced pass is a step of its
/// own. A call that raises changes nothing. It can be copied and pickled, with its random state.
///
/// `seed` decides the players' choices among equal moves. Without one, each environment differs.
/// `opponent` is a player's text, an `Mcts` or a policy
/// that answers every action, so that only the learner's turns are shown. `colour` is then the
/// learner's: "black", "white", "both" (Black in the even slots), or "mover", the side to move at the
/// reset. `reward` is "win" for 1, 0 or -1, or "discs" for the final lead. With `auto_reset`, a
/// finished game's slot reports its reward and `terminated`, and already shows the next game.
#[pyclass(module = "selfplay")]
pub struct VecEnv {
    environment: Environment,
    /// As it was given. The player of a policy shares this one reference, so that the garbage
    /// collector can be told of it.
    opponent: Option<Arc<Py<PyAny>>>,
}

impl VecEnv {
    /// Makes a change in which `player` may choose moves.
    ///
    /// Slow work runs on a copy. So Ctrl-C leaves the games as they were, and a policy can read them.
    fn change<T: Send>(
        slf: &Bound<'_, Self>,
        player: Option<&Player>,
        change: impl FnOnce(&mut Environment, &Control) -> selfplay::Result<T> + Send,
    ) -> PyResult<T> {
        let mut this = slf.try_borrow_mut()?;
        if player.is_none_or(|player| this.environment.is_quick(player)) {
            return change(&mut this.environment, &Control::default()).or_raise();
        }
        let mut copy = this.environment.clone();
        drop(this);
        let result = work::run(slf.py(), None, |control| change(&mut copy, control))?;
        slf.try_borrow_mut()?.environment = copy;
        Ok(result)
    }

    /// Makes a change that the opponent answers.
    fn advance(
        slf: &Bound<'_, Self>,
        change: impl FnOnce(&mut Environment, &Control) -> selfplay::Result<()> + Send,
    ) -> PyResult<State> {
        let opponent = slf.try_borrow()?.environment.settings().opponent.clone();
        Self::change(slf, opponent.as_ref(), change)?;
        slf.try_borrow()?.state(slf.py())
    }
}

#[pymethods]
impl VecEnv {
    #[new]
    #[pyo3(signature = (
        num_envs, seed = None, *, opponent = None, colour = "mover", reward = "win", auto_reset = true
    ))]
    fn new(
        num_envs: &Bound<'_, PyAny>,
        seed: Option<&Bound<'_, PyAny>>,
        opponent: Option<Py<PyAny>>,
        colour: &str,
        reward: &str,
        auto_reset: bool,
    ) -> PyResult<Self> {
        let py = num_envs.py();
        let games = num_envs.extract().map_err(|_: PyErr| {
            PyValueError::new_err(format!("num_envs must be a positive integer, not {num_envs:?}"))
        })?;
        let seed = match seed {
            Some(seed) => arrays::unsigned(seed, "seed")?,
            None => py.import("secrets")?.call_method1("randbits", (64,))?.extract()?,
        };
        let opponent = opponent.map(Arc::new);
        let mut settings = Settings::default();
        settings.opponent = opponent.as_ref().map(|source| policy::player(py, source)).transpose()?;
        settings.colour = colour.parse().or_raise()?;
        settings.reward = reward.parse().or_raise()?;
        settings.auto_reset = auto_reset;
        let environment = match opponent {
            Some(_) => work::run(py, None, |control| Environment::new(games, seed, settings, control))?,
            None => Environment::new(games, seed, settings, &Control::default()).or_raise()?,
        };
        Ok(Self { environment, opponent })
    }

    /// Starts new games: from the standard start, from one `Board` in every slot, or from a board for
    /// each. With no `seed`, the random choices go on from where they were.
    #[pyo3(signature = (boards = None, *, seed = None))]
    fn reset(
        slf: &Bound<'_, Self>,
        boards: Option<&Bound<'_, PyAny>>,
        seed: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<State> {
        let games = slf.try_borrow()?.num_envs();
        let boards = match boards {
            None => vec![othello::Board::START; games],
            Some(boards) => match boards.cast::<Board>() {
                Ok(board) => vec![board.get().0; games],
                Err(_) => boards.extract::<BoardsArg>()?.to_vec(),
            },
        };
        let seed = seed.map(|seed| arrays::unsigned(seed, "seed")).transpose()?;
        Self::advance(slf, |environment, control| environment.reset(&boards, seed, control))
    }

    /// Makes an action in each game, and then the opponent's. Raises `ValueError` for an illegal
    /// action, or a wrong shape or dtype. Without `auto_reset`, a finished game takes only 64.
    fn step(slf: &Bound<'_, Self>, actions: &Bound<'_, PyAny>) -> PyResult<State> {
        let games = slf.try_borrow()?.num_envs();
        let actions = arrays::actions(actions, games, None)?;
        Self::advance(slf, |environment, control| environment.step(&actions, control))
    }

    /// The action that a player takes on each board: (N,), int64. `player` is text, such as
    /// "nleast:depth=2", or a policy. The boards stay as they are.
    fn act<'py>(slf: &Bound<'py, Self>, player: PlayerArg) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let player = &player.0;
        let actions =
            Self::change(slf, Some(player), |environment, control| environment.act(player, control))?;
        column(slf.py(), actions.into_iter().map(i64::from))
    }

    /// The number of games.
    #[getter]
    fn num_envs(&self) -> usize {
        self.environment.games()
    }

    /// The current boards.
    #[getter]
    fn boards(&self) -> PyResult<Boards> {
        collected(self.environment.boards()).map(Boards::from)
    }

    /// What the last `reset` or `step` gave, in new arrays.
    #[getter]
    fn state(&self, py: Python<'_>) -> PyResult<State> {
        let environment = &self.environment;
        let rewards = collected(environment.rewards())?.into_flattened();
        Ok(State {
            observation: arrays::observations(py, environment.observations())?.unbind(),
            legal_action_mask: arrays::masks(py, environment.legal_action_masks())?.unbind(),
            current_player: column(py, environment.to_move().map(|side| side as i32))?.unbind(),
            rewards: arrays::shaped(py, [environment.games(), 2], rewards).unbind(),
            terminated: PyArray1::from_slice(py, environment.terminated()).unbind(),
        })
    }

    /// An environment of its own that goes on exactly as this one would.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        let source = self.opponent.as_ref().map(|source| source.clone_ref(py));
        match source {
            Some(policy) if !policy.bind(py).is_instance_of::<PyString>() => {
                Self::_restore(py, &self.environment.snapshot(), Some(policy))
            }
            text => Ok(Self { environment: self.environment.clone(), opponent: text.map(Arc::new) }),
        }
    }

    /// Stored pickles name this function.
    #[staticmethod]
    fn _restore(py: Python<'_>, snapshot: &[u8], opponent: Option<Py<PyAny>>) -> PyResult<Self> {
        let opponent = opponent.map(Arc::new);
        let player = opponent.as_ref().map(|source| policy::player(py, source)).transpose()?;
        Ok(Self { environment: Environment::restore(snapshot, player).or_raise()?, opponent })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let restore = py.get_type::<Self>().getattr("_restore")?;
        let snapshot = PyBytes::new(py, &self.environment.snapshot());
        (restore, (snapshot, self.opponent.as_deref())).into_pyobject(py)
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __len__(&self) -> usize {
        self.num_envs()
    }

    fn __repr__(&self) -> String {
        let opponent = self.environment.settings().opponent.as_ref();
        let against = opponent.map(|opponent| format!(" against {opponent}")).unwrap_or_default();
        format!("<VecEnv of {}{against}>", self.num_envs())
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.opponent.as_deref())
    }
}

/// What an environment shows after a reset or a step. Later steps leave its arrays as they are.
#[pyclass(module = "selfplay", frozen, get_all)]
pub struct State {
    /// The discs by row, column and owner, with the mover's first: (N, 8, 8, 2), bool.
    observation: Py<PyArray4<bool>>,
    /// Whether each action is legal: (N, 65), bool. With no move, only 64 is.
    legal_action_mask: Py<PyArray2<bool>>,
    /// The side to move, 0 for Black and 1 for White: (N,), int32.
    current_player: Py<PyArray1<i32>>,
    /// What this step paid Black and White: (N, 2), float32.
    rewards: Py<PyArray2<f32>>,
    /// Whether the game has ended: (N,), bool.
    terminated: Py<PyArray1<bool>>,
}

#[pymethods]
impl State {
    #[new]
    fn new(
        observation: Py<PyArray4<bool>>,
        legal_action_mask: Py<PyArray2<bool>>,
        current_player: Py<PyArray1<i32>>,
        rewards: Py<PyArray2<f32>>,
        terminated: Py<PyArray1<bool>>,
    ) -> Self {
        Self { observation, legal_action_mask, current_player, rewards, terminated }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let Self { observation, legal_action_mask, current_player, rewards, terminated } = self;
        (observation, legal_action_mask, current_player, rewards, terminated).into_pyobject(py)
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        format!("<State of {}>", self.terminated.bind(py).len())
    }
}
