"""The operations that write and check datasets."""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from selfplay import _native, _options, _tables
from selfplay._dataset import Dataset
from selfplay._mcts import Player
from selfplay._requests import with_options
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
    mirrored: int
    columns: list[Row]
    faults: list[str]
    assumptions: list[str]


class Selected(_WrittenDataset):
    """The dataset that `select` wrote."""

    read: int
    dataset: str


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


@with_options
def generate(
    games: int,
    out: StrPath,
    *,
    players: Player | Iterable[Player] | None = None,
    black: Player | Iterable[Player] | None = None,
    white: Player | Iterable[Player] | None = None,
    **options: Unpack[_options.GenerateOptions],
) -> Generated:
    """Plays games into the folder `out`. The same call resumes it, and one with more games extends it.

    A player is anything that `match` takes. A function or an `Mcts` is known by its name and its settings alone, so
    give a changed network another name or another folder.
    """
    lists = {"players": _listed(players), "black": _listed(black), "white": _listed(white)}
    stand_ins = {name: listed and "random" for name, listed in lists.items()}
    request = dict(options, games=games, out=os.fspath(out), **stand_ins)
    return Generated(out, _native.generate(list(lists.values()), request))


def _listed(players: Player | Iterable[Player] | None) -> list[Player] | None:
    if players is None:
        return None
    return (
        [players] if isinstance(players, str) or callable(players) or not isinstance(players, Iterable) else [*players]
    )


@with_options
def import_games(
    files: StrPath | Iterable[Any],
    out: StrPath,
    *,
    columns: str | Mapping[str, str] | None = None,
    **options: Unpack[_options.ImportGamesOptions],
) -> Imported:
    """Reads recorded games into the folder `out`: WTHOR, PGN, GGF, SGF, JSON, transcripts, tables or tokens.

    In place of files, it takes a list of transcripts, an array of tokens, or a dataframe of polars or pandas.
    """
    table = None
    if _tables.is_frame(files):
        table = _tables.of_frame(files)
    elif not isinstance(files, str | os.PathLike):
        files = list(files)
        table = _tables.of_games(files) if any(map(_tables.is_game, files)) else None
    if isinstance(columns, Mapping):
        columns = ",".join(f"{role}={name}" for role, name in columns.items())
    text = _native.import_games(dict(options, files="-" if table else files, out=out, columns=columns), table)
    found = json.loads(text)
    if found["games"] == 0:
        raise ValueError(f"there is no finished game to import, so nothing was written: {Result(text)}")
    for assumption in found["assumptions"]:
        logging.getLogger("selfplay").warning("%s", assumption)
    return Imported(out, text)


@with_options
def select(data: StrPath, out: StrPath, **options: Unpack[_options.SelectOptions]) -> Selected:
    """Copies the games that meet every condition into the folder `out`. Each stays on its side of the split."""
    return Selected(out, _native.select(dict(options, data=data, out=out)))


@with_options
def label(data: StrPath, player: str, out: StrPath, **options: Unpack[_options.LabelOptions]) -> Labelled:
    """Writes a dataset's games into the folder `out`, with every legal move's value. The same call resumes it."""
    return Labelled(out, _native.label(dict(options, data=data, player=player, out=out)))


@with_options
def export(data: StrPath, out: StrPath, **options: Unpack[_options.ExportOptions]) -> Exported:
    """Writes a dataset as one file: a table of its samples, arrays for a network, or whole games."""
    return Exported(_native.export(dict(options, data=data, out=out)))


@with_options
def merge(data: Iterable[StrPath], out: StrPath, **options: Unpack[_options.MergeOptions]) -> Generated:
    """Joins the shards of one run into the folder `out`."""
    return Generated(out, _native.merge(dict(options, data=data, out=out)))


@with_options
def verify(data: StrPath, **options: Unpack[_options.VerifyOptions]) -> Verified:
    """Checks a dataset's checksums, replays its games and recomputes its samples. Damage is listed, not raised."""
    return Verified(_native.verify(dict(options, data=data)))
