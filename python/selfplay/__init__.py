"""Fast Othello environments, training data, an exact solver and score predictors."""

from selfplay._native import Board, Boards, Children, State, VecEnv, __version__
from selfplay._progress import show_progress

__all__ = [
    "Board",
    "Boards",
    "Children",
    "State",
    "VecEnv",
    "__version__",
    "show_progress",
]
