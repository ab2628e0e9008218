"""What the two adapters have in common."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay._native import Board

GYMNASIUM_ID = "selfplay/Othello-v0"
ENTRY_POINT = "selfplay.envs:gymnasium_env"
ACTIONS = 65
PLANES = (8, 8, 2)
RENDER_MODES = ["ansi", "human"]


def check_choice(name: str, value: object, choices: list[Any]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {choices}, not {value!r}")


def start_of(options: dict[str, Any] | None) -> Board:
    """The board that a reset asks for."""
    board = (options or {}).get("board", Board())
    if not isinstance(board, Board):
        raise TypeError(f"the option 'board' must be a Board, not {type(board).__name__}")
    if board.terminated:
        raise ValueError("the option 'board' is a finished game")
    return board


def batch_of_one(action: Any) -> NDArray[Any]:
    return np.asarray(action).reshape(-1)


def render(board: Board, mode: str | None) -> str | None:
    if mode == "human":
        print(board.diagram(), end="\n\n")
    return board.diagram() if mode == "ansi" else None
