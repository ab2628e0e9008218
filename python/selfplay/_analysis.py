"""Finding where games were won and lost."""

from selfplay import _native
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
    moves: list[Row]
    """Each move's `turn`, `side`, `played`, `best`, `value`, `loss`, `exact`, `depth`, `line` and `mistake`."""


def analyse(
    file: StrPath | None = None,
    *,
    moves: str | None = None,
    game: int | None = None,
    player: str = "expert:nodes=1000000:exact=20",
    out: StrPath | None = None,
    force: bool = False,
    threads: int | None = None,
) -> list[AnalysedGame]:
    """Finds the best move and the loss at every move of each game. The games run in parallel.

    Args:
        file: Games in any format that `import_games` reads.
        moves: In place of a file, one game, such as `"f5d6c3"`. A board before the moves is the game's start.
        game: Only this game of the file, counting from 1.
        player: The `expert` or `model` player that values the moves.
        out: A folder in which to write a page, with each game's graph and a board for each mistake.
        force: Replaces the page of another analysis.
    """
    return [AnalysedGame(text) for text in _native.analyse(locals())]
