"""The operations that fit and compare models."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from selfplay import _native
from selfplay._results import Result, Row, StrPath


class Frame(Protocol):
    """Columns by name: a polars or pandas dataframe, an Arrow table, or a dict of arrays."""

    def __getitem__(self, column: str, /) -> Any: ...


class Trained(Result):
    """The models that `train` fitted, and how well each predicts. It serves as its report's path."""

    games: int
    pairings: list[Row]
    data: list[str]
    report: str | None
    metrics: list[Row]
    """The rows of `metrics.csv`: one for each turn, model and side of the split."""
    warnings: list[str]
    models: dict[str, _native.Model]

    def __init__(self, text: str, models: dict[str, _native.Model]) -> None:
        super().__init__(text)
        self.models = models

    def __fspath__(self) -> str:
        if self.report is None:
            raise ValueError("this training wrote no report; give train an out")
        return self.report


class Compared(Result):
    """The errors of each report's models, and their differences from the first report's."""

    report: str
    paired: bool
    warnings: list[str]
    comparison: list[Row]
    verdicts: list[Row]


class Improved(Result):
    """What each round of `improve` achieved."""

    file: str
    report: str | None
    rounds: list[Row]


def train(
    data: StrPath | Iterable[StrPath],
    out: StrPath | None = None,
    *,
    models: str | Iterable[str] | None = None,
    predictions: Mapping[str, Frame | StrPath] | None = None,
    every: int | None = None,
    turns: str | Iterable[int | str] | None = None,
    skip_opening: bool = False,
    target: Literal["last_score", "exact_score"] = "last_score",
    test_fraction: float = 0.3,
    split: Literal["game", "position"] = "game",
    split_seed: int | None = None,
    folds: int | None = None,
    alpha: float | Literal["auto"] = 1.0,
    curve: bool = False,
    png: bool = False,
    seed: int = 0,
    force: bool = False,
    threads: int | None = None,
) -> Trained:
    """Fits models that predict the final score, and measures each on games that it never saw.

    Args:
        data: A dataset, or several whose games are pooled.
        out: The report's folder. With `None`, nothing is written.
        models: The models, such as `["patterns", "ridge:alpha=10"]`.
        predictions: Your own models by name, to be measured beside them. Each is a frame, or a CSV or Parquet file,
            with the columns `game`, `turn` and `prediction`.
        every: Fits at the turns that are multiples of this.
        turns: The turns to fit at, such as `[10, 25]`. A range, such as `"1-15"`, is one fit.
        skip_opening: Leaves out the turns that were played at random or from a list.
        target: The column to predict.
        test_fraction: The share of the games that is held out.
        split: What stays whole on one side of the split.
        split_seed: The seed of the split, in place of each dataset's own.
        folds: Cross-validates with this many folds.
        alpha: Ridge's penalty. `"auto"` chooses it on validation games.
        curve: Adds learning curves to the report.
        png: Also writes each chart as PNG.
        force: Replaces a report that is of another run, or was edited.
    """
    if isinstance(turns, Iterable) and not isinstance(turns, str):
        turns = ",".join(map(str, turns))
    elif turns is not None:
        turns = str(turns)
    sources = [(name, _file_or_columns(name, source)) for name, source in (predictions or {}).items()]
    return Trained(*_native.train(locals() | {"prediction_sources": sources}))


def _file_or_columns(name: str, source: Frame | StrPath) -> StrPath | dict[str, NDArray[Any]]:
    if isinstance(source, str | os.PathLike):
        return source
    columns = {}
    for column, dtype in {"game": np.int64, "turn": np.int64, "prediction": np.float64}.items():
        try:
            values = np.asarray(source[column])
        # Each library has its own error for a missing column.
        except Exception as error:
            raise ValueError(f"the predictions {name!r} have no column {column!r}") from error
        if values.ndim != 1 or not np.can_cast(values.dtype, dtype, "same_kind"):
            raise ValueError(
                f"the column {column!r} of the predictions {name!r} must hold one {dtype.__name__} a row, "
                f"and has dtype {values.dtype} and shape {values.shape}"
            )
        columns[column] = values.astype(dtype)
    return columns


def compare(
    reports: Iterable[StrPath],
    out: StrPath,
    *,
    on: StrPath | None = None,
    png: bool = False,
    seed: int = 0,
    force: bool = False,
    threads: int | None = None,
) -> Compared:
    """Sets reports of `train` side by side, and writes a page of their differences into the folder `out`.

    Args:
        on: A dataset on which every report's models are scored again, row by row.
        png: Also writes each chart as PNG.
        force: Replaces a report that is of something else, or was edited.
    """
    return Compared(_native.compare(locals()))


def improve(
    out: StrPath,
    *,
    player: Literal["model", "expert"] = "model",
    rounds: int = 10,
    minutes: float | None = None,
    games: int = 5000,
    depth: int = 3,
    exact: int = 10,
    window: int = 4,
    match_games: int = 1000,
    from_: StrPath | None = None,
    report: StrPath | None = None,
    seed: int = 0,
    force: bool = False,
    threads: int | None = None,
) -> Improved:
    """Trains a player by self-play, and keeps its best model in the file `out`. The same call resumes it.

    Args:
        player: The player that the model is for.
        rounds: Stops at this many rounds, with those of earlier calls.
        minutes: In place of `rounds`, plays as many more as fit in this time.
        games: The games of each round.
        depth: The plies that each move is searched.
        exact: Solves endings from this many empty squares.
        window: Fits each model to the games of this many latest rounds.
        match_games: The games of the match that a new model must win.
        from_: The file of a model to start from.
        report: The report's folder. By default it is beside `out`.
        force: Replaces a loop, a model or a report that is of another run.
    """
    return Improved(_native.improve(locals()))
