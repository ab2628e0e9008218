"""Tree search with your own network."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selfplay import _native
from selfplay._native import Board, Boards

Policy = Callable[[NDArray[np.bool_], NDArray[np.bool_]], ArrayLike]
Evaluate = Callable[[NDArray[np.bool_], NDArray[np.bool_]], tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True, eq=False)
class Searched:
    """The results of `Mcts.search`, with a row for each board."""

    action: NDArray[np.int64]
    """The action to take: a square, or 64 if the mover has no move."""
    policy: NDArray[np.float32]
    """The improved policy, which is a network's target. Its shape is (N, 65)."""
    value: NDArray[np.float32]
    """The mover's value under that policy, from -1 to 1."""
    visits: NDArray[np.int32]
    """The simulations that began with each action. Its shape is (N, 65)."""


@dataclass(frozen=True)
class Mcts:
    """Monte Carlo tree search, which is a player in `generate`, `match`, `rate` and `VecEnv`.

    `evaluate(observation, legal_action_mask)` is given arrays of shapes (N, 8, 8, 2) and (N, 65), on the calling
    thread. It returns logits of shape (N, 65), and the mover's value from -1 to 1, of shape (N,). N varies.

    It explores in `generate`, which stores its policies, and elsewhere plays its best move. A dataset knows it by
    its `name` and its settings alone.
    """

    evaluate: Evaluate
    simulations: int = 32
    """For each move, from 1 to 100,000."""
    method: Literal["gumbel", "puct"] = "gumbel"
    name: str = "mcts"

    def __post_init__(self) -> None:
        if not callable(self.evaluate):
            raise TypeError(f"evaluate must be a function, not {type(self.evaluate).__name__}")
        # A wrong setting is an error now, and not at the first move.
        self.search([])

    def search(
        self,
        boards: Boards | Board | Iterable[Board],
        *,
        explore: bool = False,
        seed: int = 0,
        threads: int | None = None,
    ) -> Searched:
        """Searches each board. With `explore` it adds the noise of self-play, which `seed` decides."""
        return Searched(**_native.search(self, boards, seed if explore else None, threads))


Player = str | Policy | Mcts
