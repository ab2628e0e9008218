"""Solving positions, playing matches, and rating players."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from selfplay import _native, _options
from selfplay._mcts import Player
from selfplay._native import Board, Boards
from selfplay._requests import with_options
from selfplay._results import Result, Row


@dataclass(frozen=True, eq=False)
class Solved:
    """The results of `solve`, with a row for each board.

    A score is the mover's final lead in discs, with the empty squares given to the winner.
    """

    score: NDArray[np.int32]
    """The score under perfect play, or an estimate of it if time ran out."""
    best: NDArray[np.int64]
    """A best action: a square, or 64 if the mover has no move."""
    score_low: NDArray[np.int32]
    """The least that the score is proved to be."""
    score_high: NDArray[np.int32]
    """The most that the score is proved to be."""
    exact: NDArray[np.bool_]
    """Whether every score that was asked for is exact."""
    depth: NDArray[np.uint8]
    """The plies that the search behind an estimate looked ahead, and 0 where the score is exact."""
    nodes: NDArray[np.uint64]
    """The positions searched."""
    move_values: NDArray[np.float32] | None
    """With `all_moves`, each action's score, and NaN where it is illegal. Its shape is (N, 65)."""


class MatchPlayed(Result):
    """The result of `match`, from the first player's side.

    A round robin has `pairs`, with these keys for each pair, and `ratings`.
    """

    players: list[str]
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    """Points a game, from 0 to 1. A draw is half a point."""
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    opening_moves: int
    distinct_games: int
    forfeits: int
    forfeits_by_player: list[int]
    cpu_seconds: list[float]
    """The CPU time of each player's moves. A policy's is the whole process's while it runs."""
    pairs: list[Row]
    ratings: list[Row]
    sprt: Row
    """Only if a test was asked for."""
    chart: str
    """Only with `out`."""


class Rated(Result):
    """The result of `rate`."""

    player: str
    elo: float
    """The rating, on a scale where `random` has 0."""
    elo_low: float
    """The lower end of its 95% interval."""
    elo_high: float
    games: int
    forfeits: int
    opponents: list[Row]
    """The results against each rung of the ladder that it played."""


@with_options
def solve(boards: Boards | Board | Iterable[Board], **options: Unpack[_options.SolveOptions]) -> Solved:
    """Finds each board's score and best action under perfect play."""
    return Solved(**_native.solve(boards, dict(options)))


@with_options
def match(*players: Player, games: int, **options: Unpack[_options.MatchOptions]) -> MatchPlayed:
    """Plays two players against each other, or more in a round robin.

    Each is a player's text, such as `"nleast:depth=2"`, or in Othello an `Mcts`, or a function that is called with
    whole batches: `policy(observation, legal_action_mask) -> actions`.
    """
    return MatchPlayed(_native.play_match(players, dict(options, games=games)))


@with_options
def rate(player: Player, **options: Unpack[_options.RateOptions]) -> Rated:
    """Places any player that `match` takes on a fixed ladder from `random` to `expert`."""
    return Rated(_native.rate(player, dict(options, player="random")))
