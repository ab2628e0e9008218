"""Finding where games were won and lost."""

from typing import Unpack

from selfplay import _native, _options
from selfplay._requests import with_options
from selfplay._results import Result, Row, StrPath


class AnalysedGame(Result):
    """One game of `analyse`. Values and losses are in discs, for the side that made the move."""

    game: int
    """Its place in its file, from 1."""
    black: str
    white: str
    exact_score: int | None
    """Black's final lead, unless the game is unfinished."""
    black_loss: float
    white_loss: float
    black_worst: list[int]
    """The turns of Black's three worst mistakes at most, the worst first."""
    white_worst: list[int]
    deciding_move: int | None
    """The turn of the last move before which its side stood to get a better result than it got."""
    moves: list[Row]
    """Each move's `turn`, `side`, `played`, `best`, `value`, `loss`, `exact`, `depth`, `line` and `mistake`."""


@with_options
def analyse(file: StrPath | None = None, **options: Unpack[_options.AnalyseOptions]) -> list[AnalysedGame]:
    """Finds the best move and the loss at every move of each game. The games run in parallel."""
    if (file is None) == (options.get("moves") is None):
        raise TypeError("analyse() takes either a file or moves")
    return [AnalysedGame(text) for text in _native.analyse(dict(options, file=file))]
