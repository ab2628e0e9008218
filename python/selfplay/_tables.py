"""Dataframes, and games in memory as the table of text that `import_games` reads."""

import math
import os
import re
from collections.abc import Mapping
from typing import Any

Table = tuple[list[str], list[list[str]]]

_TWO_MOVES = re.compile(r"[a-h][1-8][\W\d]*[a-h][1-8]|\d[, ]+\d", re.IGNORECASE)


def import_polars(user: str) -> Any:
    try:
        import polars
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{user} needs polars: pip install polars", name="polars") from error
    return polars


def is_frame(source: object) -> bool:
    """Whether it is a dataframe of polars or of pandas, neither of which need be installed."""
    return hasattr(source, "iter_rows") or hasattr(source, "itertuples")


def is_game(item: object) -> bool:
    """Whether an item of a list is a game, and not the path of a file."""
    if not isinstance(item, str):
        return not isinstance(item, os.PathLike)
    return bool(_TWO_MOVES.search(item)) and not re.search(r"[/\\]|\.[a-zA-Z]{2}", item) and not os.path.exists(item)


def of_frame(frame: Any) -> Table:
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        # A named index is a column, such as the game's id.
        frame = frame.reset_index(drop=not any(frame.index.names)).astype(object)
        rows = frame.where(frame.notna(), None).itertuples(index=False, name=None)
    return [str(name) for name in frame.columns], [[_text(cell) for cell in row] for row in rows]


def of_games(games: list[Any]) -> Table:
    """Each game is a transcript, a sequence of moves, or a mapping from the names of columns."""
    rows = [game if isinstance(game, Mapping) else {"moves": game} for game in games]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return [str(name) for name in names], [[_text(row.get(name)) for name in names] for row in rows]


def _text(cell: Any) -> str:
    if hasattr(cell, "tolist"):
        cell = cell.tolist()
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    return " ".join(map(_text, cell)) if isinstance(cell, list | tuple | bytes) else str(cell)
