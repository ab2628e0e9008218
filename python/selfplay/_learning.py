"""The operations that fit and compare models."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Number
from typing import TYPE_CHECKING, Any, Protocol, Unpack

import numpy as np
from numpy.typing import DTypeLike, NDArray

from selfplay import _native, _options
from selfplay._requests import with_options
from selfplay._results import Result, Row, StrPath
from selfplay._tables import import_polars

if TYPE_CHECKING:
    import polars


class Frame(Protocol):
    """Columns by name: a polars or pandas dataframe, an Arrow table, or a dict of arrays."""

    def __getitem__(self, column: str, /) -> Any: ...


class Trained(Result):
    """The models that `train` fitted, and how well each predicts. It serves as its report's path."""

    games: int
    distinct_games: int | None
    pairings: list[Row]
    data: list[str]
    report: str | None
    metrics: list[Row]
    """The rows of `metrics.csv`: one for each turn, model and side of the split."""
    differences: list[Row]
    """The rows of `differences.csv`: each model against the best at each turn, paired."""
    slices: list[Row]
    """The rows of `slices.csv`: each model's error by pairing, by final margin and by year."""
    warnings: list[str]
    models: dict[str, _native.Model]

    def __init__(self, json: str, models: dict[str, _native.Model], predictions: bytes) -> None:
        super().__init__(json)
        self.models = models
        self._predictions = predictions

    @cached_property
    def predictions(self) -> "polars.DataFrame":
        """`predictions.parquet` as a polars dataframe: each test row, with a column for each model."""
        return import_polars("Trained.predictions").read_parquet(self._predictions)

    def __fspath__(self) -> str:
        if self.report is None:
            raise ValueError("this training wrote no report; give train an out")
        return self.report


class Compared(Result):
    """The errors of each report's models, and their differences from the first report's."""

    report: str
    paired: bool
    left_out: int
    """The games of `on` that were not scored, because a report was trained on them."""
    warnings: list[str]
    comparison: list[Row]
    verdicts: list[Row]


class Improved(Result):
    """What each round of `improve` achieved."""

    file: str
    report: str | None
    rounds: list[Row]


@with_options
def train(
    data: StrPath | Iterable[StrPath],
    out: StrPath | None = None,
    *,
    predictions: Mapping[str, Frame | StrPath] | None = None,
    **options: Unpack[_options.TrainOptions],
) -> Trained:
    """Fits models that predict the final score, and measures each on games that it never saw.

    With no `out`, nothing is written. `predictions` maps a name to a dataframe or a file, with the columns `game`,
    `turn` and `prediction`. For any split but the default, it also needs the export's `split` or `fold`.
    """
    sources = [(name, _file_or_columns(name, source)) for name, source in (predictions or {}).items()]
    return Trained(**_native.train(sources, dict(options, data=data, out=out)))


def _file_or_columns(name: str, source: Frame | StrPath) -> StrPath | dict[str, NDArray[Any]]:
    if isinstance(source, str | os.PathLike):
        return source
    columns = {}
    dtypes: dict[str, DTypeLike] = {"game": np.int64, "turn": np.int64, "prediction": np.float64}
    for column, dtype in dtypes.items():
        values = _column(source, column)
        if values is None:
            raise ValueError(f"the predictions {name!r} have no column {column!r}")
        columns[column] = _numbers(values, dtype, f"the column {column!r} of the predictions {name!r}")
    folds = _column(source, "fold")
    splits = _column(source, "split")
    return columns | {
        "fold": _numbers(np.ma.zeros(0, int) if folds is None else folds, np.int64, f"the folds of {name!r}"),
        "is_test": np.zeros(0, bool) if splits is None else _are_test_rows(splits, name),
    }


def _column(source: Frame, column: str) -> NDArray[Any] | None:
    try:
        return np.ma.asarray(source[column])
    # Each library has its own error for a missing column.
    except Exception:  # noqa: BLE001
        return None


def _numbers(values: NDArray[Any], dtype: DTypeLike, subject: str) -> NDArray[Any]:
    # Decimals, and numbers with a None among them, come as objects.
    if values.dtype == object and all(isinstance(value, Number | None) for value in np.ma.compressed(values)):
        numbers = values.astype(np.float64)
        values = numbers.astype(dtype) if np.all(numbers % 1 == 0) else numbers
    if values.ndim != 1 or not np.can_cast(values.dtype, dtype, "same_kind"):
        raise ValueError(
            f"{subject} must hold one {np.dtype(dtype)} a row, and has dtype {values.dtype} and shape {values.shape}"
        )
    # No game, turn or fold is -1, so a masked value is refused as a missing one is.
    return np.asarray(np.ma.filled(values.astype(dtype), np.nan if dtype is np.float64 else -1))


def _are_test_rows(splits: NDArray[Any], name: str) -> NDArray[np.bool_]:
    parts = np.ma.filled(splits.astype(str), "")
    if parts.ndim != 1 or not np.isin(parts, ["train", "test", "validation", "fit"]).all():
        raise ValueError(f"the column 'split' of the predictions {name!r} must hold 'train' or 'test' in each row")
    return np.asarray(parts == "test")


@with_options
def compare(reports: Iterable[StrPath], out: StrPath, **options: Unpack[_options.CompareOptions]) -> Compared:
    """Sets reports of `train` side by side, or scores one `on` other games, and writes a page into `out`."""
    return Compared(_native.compare(dict(options, reports=reports, out=out)))


@with_options
def improve(out: StrPath, **options: Unpack[_options.ImproveOptions]) -> Improved:
    """Trains a player by self-play, and keeps its best model in the file `out`. The same call resumes it."""
    return Improved(_native.improve(dict(options, out=out)))
