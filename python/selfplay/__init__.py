"""Fast Othello environments, training data, an exact solver and score predictors."""

from selfplay._native import __version__
from selfplay._progress import show_progress

__all__ = [
    "__version__",
    "show_progress",
]
