"""Reading a dataset."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from selfplay import _native
from selfplay._results import StrPath

if TYPE_CHECKING:
    import polars

Layout = Literal["planes", "tokens"]
Split = Literal["train", "test", "validation", "fit"]
SplitBy = Literal["game", "position"]
Shard = tuple[int, int] | str


class Dataset:
    """A dataset's folder. It holds no open file, so it can be pickled, and it serves wherever a path does."""

    path: Path
    """It is absolute, so a change of the working directory does no harm."""
    games: int
    samples: int
    has_values: bool
    """Whether `label` has given it the value of every legal move."""
    _given_path = Path()

    def __init__(self, path: StrPath) -> None:
        self._given_path = Path(path)
        self.path = self._given_path.absolute()
        vars(self).update(_native.dataset_contents(self._given_path))

    def frame(self, table: Literal["games", "samples", "values"] = "samples") -> "polars.DataFrame":
        """A whole table as a polars dataframe, once its files' checksums are checked."""
        try:
            import polars
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("Dataset.frame needs polars: pip install polars", name="polars") from error
        return polars.read_parquet(_native.table_files(self.path, table), glob=False, hive_partitioning=False)

    def arrays(
        self,
        layout: Layout = "planes",
        *,
        split: Split | None = None,
        every: int | None = None,
        augment: bool = False,
        skip_opening: bool = False,
        with_: str | Iterable[str] = (),
        test_fraction: float = 0.3,
        folds: int | None = None,
        split_by: SplitBy = "game",
        split_seed: int | None = None,
        threads: int | None = None,
    ) -> dict[str, NDArray[Any]]:
        """The arrays that `export` writes, in memory and in order.

        Args:
            layout: `"planes"` has a row for each position, and `"tokens"` a row for each game.
            split: Keeps one part of the split that `train` uses. `"validation"` is a tenth of the training games,
                and `"fit"` is the rest of them.
            every: Keeps the turns that are multiples of this. By default that is every turn, or in a labelled
                dataset those that have values.
            augment: Gives each row in all eight symmetries.
            skip_opening: Leaves out the turns that were played at random or from a list.
            with_: More arrays, such as `"fold"` and `"unseen"`, or for tokens `"boards"`, `"legal"` and `"to_move"`.
            test_fraction: The share of the games on the test side.
            folds: Splits into this many folds instead. The test side is fold 0.
            split_by: What stays whole on one side of the split.
            split_seed: The seed of the split, in place of the dataset's own.
        """
        return _native.dataset_arrays(self.path, locals())

    def batches(
        self,
        rows: int,
        *,
        layout: Layout = "planes",
        split: Split | None = None,
        every: int | None = None,
        augment: bool = False,
        skip_opening: bool = False,
        with_: str | Iterable[str] = (),
        test_fraction: float = 0.3,
        folds: int | None = None,
        split_by: SplitBy = "game",
        split_seed: int | None = None,
        seed: int | None = None,
        shard: Shard | None = None,
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """One shuffled pass over the rows of `arrays`, in bounded memory.

        Args:
            rows: The rows of each batch. The last may have fewer.
            seed: Makes the order repeatable. Without one, each pass has an order of its own.
            shard: `(i, n)` gives only the i-th of n shares, counted from 1. By default a worker of a PyTorch
                `DataLoader` gives its own share, so that the workers together give each row once.
        """
        return _Batches(self.path, dict(locals()))

    def __fspath__(self) -> str:
        # Reports record their paths, and a relative one still works on another machine.
        return os.fspath(self._given_path if self._given_path.absolute() == self.path else self.path)

    def __repr__(self) -> str:
        return f"<selfplay.Dataset {os.fspath(self)!r}: {self.games:,} games, {self.samples:,} samples>"


class _Batches(Iterator[dict[str, NDArray[Any]]]):
    """The seed and the shard are settled by the first batch, since a worker may inherit the iterator."""

    def __init__(self, path: Path, arguments: dict[str, Any]) -> None:
        self._path = path
        self._arguments = arguments
        self._started: list[_native.Batches] = []
        # It may be an iterator, and is read twice.
        if not isinstance(arguments["with_"], str):
            arguments["with_"] = list(arguments["with_"])
        # A wrong argument is an error now, and not in some worker.
        self._start()

    def _start(self) -> _native.Batches:
        defaults = {"seed": secrets.randbits(64), "shard": _shard_of_worker()}
        unset = {name: value for name, value in defaults.items() if self._arguments[name] is None}
        return _native.Batches(self._path, self._arguments | unset)

    def __next__(self) -> dict[str, NDArray[Any]]:
        # Threads that start together all go on with the first in the list.
        if not self._started:
            self._started.append(self._start())
        return next(self._started[0])


def _shard_of_worker() -> Shard | None:
    """A worker's process has imported PyTorch already, and no other should have to."""
    loaders = sys.modules.get("torch.utils.data")
    worker = loaders.get_worker_info() if loaders else None
    return (worker.id + 1, worker.num_workers) if worker else None
