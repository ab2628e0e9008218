"""Reading a dataset."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from selfplay import _native
from selfplay._results import StrPath

if TYPE_CHECKING:
    import polars

Layout = Literal["planes", "tokens"]
Split = Literal["train", "test"]
Shard = tuple[int, int] | str


class Dataset:
    """A dataset's folder. It holds no open file, so it can be pickled, and it serves wherever a path does."""

    path: Path
    games: int
    samples: int
    has_values: bool
    """Whether `label` has given it the value of every legal move."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        vars(self).update(_native.dataset_contents(self.path))

    def frame(self, table: Literal["games", "samples", "values"] = "samples") -> "polars.DataFrame":
        """A whole table as a polars dataframe, once its files' checksums are checked."""
        try:
            import polars
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("Dataset.frame needs polars: pip install polars", name="polars") from error
        files = [file.absolute() for file in _native.table_files(self.path, table)]
        return polars.read_parquet(files, glob=False, hive_partitioning=False)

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
        split_seed: int | None = None,
        threads: int | None = None,
    ) -> dict[str, NDArray[Any]]:
        """The arrays that `export` writes, in memory and in order.

        Args:
            layout: `"planes"` has a row for each position, and `"tokens"` a row for each game.
            split: Keeps the games of one side of the split that `train` uses.
            every: Keeps the turns that are multiples of this.
            augment: Gives each row in all eight symmetries.
            skip_opening: Leaves out the turns that were played at random or from a list.
            with_: More arrays, such as `"boards"` and `"legal"` for tokens.
            test_fraction: The share of the games on the test side.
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
        split_seed: int | None = None,
        seed: int = 0,
        shard: Shard | None = None,
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """One shuffled pass over the rows of `arrays`, in bounded memory.

        Args:
            rows: The rows of each batch. The last may have fewer.
            seed: The seed of the order. Give each epoch its own.
            shard: `(i, n)` gives only the i-th of n shares, counted from 1: one for each worker of a data loader.
        """
        return _native.Batches(self.path, locals())

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __repr__(self) -> str:
        return f"<selfplay.Dataset {os.fspath(self)!r}: {self.games:,} games, {self.samples:,} samples>"
