"""Fast Othello environments, training data, an exact solver and score predictors."""

import importlib
import sys

from selfplay._analysis import AnalysedGame, analyse
from selfplay._data import (
    Exported,
    Generated,
    Imported,
    Labelled,
    Selected,
    Verified,
    export,
    generate,
    import_games,
    label,
    merge,
    select,
    verify,
)
from selfplay._dataset import Dataset
from selfplay._learning import Compared, Improved, Trained, compare, improve, train
from selfplay._mcts import Mcts, Searched
from selfplay._native import Board, Boards, Children, Model, State, VecEnv, __version__
from selfplay._playing import MatchPlayed, Rated, Solved, match, rate, solve
from selfplay._progress import show_progress

__all__ = [
    "AnalysedGame",
    "Board",
    "Boards",
    "Children",
    "Compared",
    "Dataset",
    "Exported",
    "Generated",
    "Imported",
    "Improved",
    "Labelled",
    "MatchPlayed",
    "Mcts",
    "Model",
    "Rated",
    "Searched",
    "Selected",
    "Solved",
    "State",
    "Trained",
    "VecEnv",
    "Verified",
    "__version__",
    "analyse",
    "compare",
    "export",
    "generate",
    "import_games",
    "improve",
    "label",
    "match",
    "merge",
    "rate",
    "select",
    "show_progress",
    "solve",
    "train",
    "verify",
]

# This registers the environment for those who use Gymnasium. Others do not wait for it to load.
if sys.modules.get("gymnasium"):
    importlib.import_module("selfplay.envs")
