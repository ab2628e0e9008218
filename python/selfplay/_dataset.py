"""Reading a dataset."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selfplay import _native, _options
from selfplay._requests import with_options
from selfplay._results import StrPath
from selfplay._tables import import_polars

if TYPE_CHECKING:
    import polars

Layout = Literal["planes", "tokens"]
Shard = tuple[int, int] | str


class Dataset:
    """A dataset's folder. It holds no open file, so it can be pickled, and it serves wherever a path does."""

    path: Path
    """It is absolute, so a change of the working directory does no harm."""
    games: int
    samples: int
    has_values: bool
    """Whether `label` has given it the value of every legal move."""
    has_policies: bool
    """Whether it holds the policies of a tree search."""
    _given_path = Path()

    def __init__(self, path: StrPath) -> None:
        self._given_path = Path(path)
        self.path = self._given_path.absolute()
        vars(self).update(_native.dataset_contents(self._given_path))

    @staticmethod
    def from_games(
        moves: ArrayLike,
        out: StrPath,
        *,
        black: str | Iterable[str] = "",
        white: str | Iterable[str] = "",
        policy: ArrayLike | None = None,
        search_value: ArrayLike | None = None,
        every: int = 10,
        seed: int = 0,
        force: bool = False,
    ) -> "Dataset":
        """Replays games that were played elsewhere, and stores them all, in order, in the folder `out`.

        `moves` has shape (G, 60), as in the `tokens` layout: squares, with no passes, and then -1. `black` and `white`
        are one name, or a name for each game. `policy` has shape (G, 60, 65), with a row of zeros for a move that no
        search chose. `search_value` has shape (G, 60), and is the mover's.
        """
        moves = np.asarray(moves)
        games = len(np.atleast_1d(moves))
        names = [[given] * games if isinstance(given, str) else list(given) for given in (black, white)]
        if any(len(listed) != games for listed in names):
            raise ValueError(f"black and white must each be one name, or a name for each of the {games} games")
        given = {
            "moves": moves,
            "players": list(zip(*names, strict=True)),
            "policy": policy,
            "search_value": search_value,
        }
        _native.store_games(dict(given, out=out, every=every, seed=seed, force=force))
        return Dataset(out)

    def frame(self, table: Literal["games", "samples", "values", "policies"] = "samples") -> "polars.DataFrame":
        """A whole table as a polars dataframe, once its files' checksums are checked."""
        files = _native.table_files(self.path, table)
        return import_polars("Dataset.frame").read_parquet(files, glob=False, hive_partitioning=False)

    @with_options
    def arrays(self, layout: Layout = "planes", **options: Unpack[_options.ArraysOptions]) -> dict[str, NDArray[Any]]:
        """The arrays that `export` writes, in memory and in order."""
        return _native.dataset_arrays(self._as_export(dict(options, layout=layout)))

    @with_options
    def batches(
        self,
        rows: int,
        *,
        seed: int | None = None,
        shard: Shard | None = None,
        **options: Unpack[_options.BatchesOptions],
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """One shuffled pass over the rows of `arrays`, in bounded memory, `rows` at a time. The last batch may have fewer.

        `seed` makes the order repeatable. Without one, each pass has an order of its own.

        `shard=(i, n)` gives only the i-th of n shares, counted from 1. By default a worker of a PyTorch `DataLoader`
        gives its own share, so that the workers together give each row once.
        """
        return _Batches(self._as_export(dict(options)), rows, seed, shard)

    def _as_export(self, options: dict[str, Any]) -> dict[str, Any]:
        """The request of an export, whose file is never written."""
        return dict(options, data=self.path, out="arrays.npz")

    def __fspath__(self) -> str:
        # Reports record their paths, and a relative one still works on another machine.
        return os.fspath(self._given_path if self._given_path.absolute() == self.path else self.path)

    def __repr__(self) -> str:
        return f"<selfplay.Dataset {os.fspath(self)!r}: {self.games:,} games, {self.samples:,} samples>"


class _Batches(Iterator[dict[str, NDArray[Any]]]):
    """The seed and the shard are settled by the first batch, since a worker may inherit the iterator."""

    def __init__(self, options: dict[str, Any], rows: int, seed: int | None, shard: Shard | None) -> None:
        self._options = options
        self._rows = rows
        self._seed = seed
        self._shard = shard
        self._started: list[_native.Batches] = []
        # It may be an iterator, and is read twice.
        if isinstance(options.get("with_"), Iterator):
            options["with_"] = list(options["with_"])
        # A wrong argument is an error now, and not in some worker.
        self._start()

    def _start(self) -> _native.Batches:
        seed = secrets.randbits(64) if self._seed is None else self._seed
        shard = _shard_of_worker() if self._shard is None else self._shard
        text = shard if shard is None or isinstance(shard, str) else "/".join(map(str, shard))
        return _native.Batches(self._options, self._rows, seed, text)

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
