"""The operations that write and check datasets."""

import json
import logging
from collections.abc import Iterable

from selfplay import _native
from selfplay._dataset import Dataset, Layout, Shard, Split
from selfplay._results import Result, Row, StrPath


class _WrittenDataset(Dataset, Result):
    def __init__(self, path: StrPath, text: str) -> None:
        Result.__init__(self, text)
        Dataset.__init__(self, path)


class Generated(_WrittenDataset):
    """The dataset that `generate` or `merge` wrote, and how its games ended."""

    pairings: list[Row]
    simd: str


class Imported(_WrittenDataset):
    """The dataset that `import_games` wrote, and what became of each record."""

    read: int
    imported: int
    duplicates: int
    unfinished: int
    other_size: int
    anti: int
    other_start: int
    bad: int
    disagreeing: int
    faults: list[str]
    assumptions: list[str]


class Labelled(_WrittenDataset):
    """The dataset that `label` wrote."""

    values: int
    player: str
    every: int
    dataset: str


class Exported(Result):
    """The file that `export` wrote."""

    rows: int
    file: str


class Verified(Result):
    """What `verify` found. It is true if there is no fault."""

    ok: bool
    games: int
    samples: int
    parts: int
    faults: list[str]

    def __bool__(self) -> bool:
        return self.ok


def generate(
    games: int,
    out: StrPath,
    *,
    players: str | Iterable[str] | None = None,
    black: str | Iterable[str] | None = None,
    white: str | Iterable[str] | None = None,
    every: int = 10,
    opening_moves: int = 0,
    openings: StrPath | None = None,
    exact_empties: int | None = None,
    part_games: int | None = None,
    shard: Shard | None = None,
    seed: int = 0,
    force: bool = False,
    threads: int | None = None,
) -> Generated:
    """Plays games into the folder `out`. The same call resumes it, and one with more games extends it.

    Args:
        players: The players of both colours, who meet in every pairing. By default, the five simple ones.
        black: Black's players, in place of `players`.
        white: White's players.
        every: Stores the board after every this many turns.
        opening_moves: The number of first moves that are random.
        openings: A file of transcripts that the games start from.
        exact_empties: Solves the samples that have at most this many empty squares.
        part_games: The games in each file.
        shard: `(i, n)` plays only the i-th of n shares, counted from 1, for `merge` to join.
        force: Replaces a dataset that holds another run.
    """
    return Generated(out, _native.generate(locals()))


def import_games(
    files: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    format: str | None = None,
    every: int | None = None,
    skip_bad: bool = False,
    keep_duplicates: bool = False,
    seed: int = 0,
    force: bool = False,
    threads: int | None = None,
) -> Imported:
    """Reads recorded games into the folder `out`: WTHOR, PGN, GGF, transcripts or CSV.

    Args:
        files: Files, or folders of them.
        format: The format of every file. By default each file's content decides.
        every: Stores the board after every this many turns.
        skip_bad: Lists illegal and damaged games in `faults`. Otherwise the first raises `ValueError`.
        keep_duplicates: Keeps every copy of a game.
        seed: The seed of the split into training and test games.
        force: Replaces another dataset.
    """
    text = _native.import_games(locals())
    found = json.loads(text)
    if found["games"] == 0:
        raise ValueError(f"there is no finished game to import, so nothing was written: {Result(text)}")
    for assumption in found["assumptions"]:
        logging.getLogger("selfplay").warning("%s", assumption)
    return Imported(out, text)


def label(
    data: StrPath,
    player: str,
    out: StrPath,
    *,
    every: int = 1,
    part_games: int | None = None,
    shard: Shard | None = None,
    force: bool = False,
    threads: int | None = None,
) -> Labelled:
    """Writes a dataset's games into the folder `out`, with every legal move's value. The same call resumes it.

    Args:
        player: A player that has values, such as `"model:depth=4:exact=12"`.
        every: Labels the turns that are multiples of this.
        part_games: The games in each file.
        shard: `(i, n)` labels only the i-th of n shares, counted from 1, for `merge` to join.
        force: Replaces a dataset that holds another run.
    """
    return Labelled(out, _native.label(locals()))


def export(
    data: StrPath,
    out: StrPath,
    *,
    layout: Layout | None = None,
    split: Split | None = None,
    every: int | None = None,
    augment: bool = False,
    skip_opening: bool = False,
    with_: str | Iterable[str] = (),
    test_fraction: float = 0.3,
    split_seed: int | None = None,
    force: bool = False,
    threads: int | None = None,
) -> Exported:
    """Writes a dataset as one file: `.csv`, `.parquet` or `.npz`, or whole games as `.txt`, `.pgn` or `.ggf`.

    With no `layout`, it is a table of the samples, to which `with_` adds columns such as `"game"` and `"split"`.
    The other arguments are those of `Dataset.arrays`.
    """
    return Exported(_native.export(locals()))


def merge(data: Iterable[StrPath], out: StrPath, *, force: bool = False, threads: int | None = None) -> Generated:
    """Joins the shards of one run into the folder `out`."""
    return Generated(out, _native.merge(locals()))


def verify(data: StrPath, *, threads: int | None = None) -> Verified:
    """Checks a dataset's checksums, replays its games and recomputes its samples. Damage is listed, not raised."""
    return Verified(_native.verify(locals()))
