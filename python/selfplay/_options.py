"""The keyword arguments of each operation. `.ci/write_options.py` writes them from the library's requests."""

from collections.abc import Iterable
from typing import TypedDict

from selfplay._results import StrPath


class AnalyseOptions(TypedDict, total=False):
    moves: str | None
    board: str | None
    game: int | None
    player: str
    out: StrPath | None
    force: bool
    threads: int | None


class ArraysOptions(TypedDict, total=False):
    with_: str | Iterable[str] | None
    every: int | None
    split: str | None
    test_fraction: float
    folds: int | None
    split_by: str
    split_seed: int | None
    augment: bool
    skip_opening: bool
    threads: int | None


class BatchesOptions(TypedDict, total=False):
    layout: str | None
    with_: str | Iterable[str] | None
    every: int | None
    split: str | None
    test_fraction: float
    folds: int | None
    split_by: str
    split_seed: int | None
    augment: bool
    skip_opening: bool


class CompareOptions(TypedDict, total=False):
    on: StrPath | None
    png: bool
    seed: int
    force: bool
    threads: int | None


class ExportOptions(TypedDict, total=False):
    layout: str | None
    with_: str | Iterable[str] | None
    every: int | None
    split: str | None
    test_fraction: float
    folds: int | None
    split_by: str
    split_seed: int | None
    augment: bool
    skip_opening: bool
    force: bool
    threads: int | None


class GenerateOptions(TypedDict, total=False):
    every: int
    opening_moves: int | None
    openings: StrPath | None
    exact_empties: int | None
    part_games: int
    shard: float | str | Iterable[float | str] | None
    seed: int
    force: bool
    threads: int | None


class ImportGamesOptions(TypedDict, total=False):
    format: str | None
    every: int | None
    skip_bad: bool
    keep_duplicates: bool
    seed: int
    force: bool
    threads: int | None


class ImproveOptions(TypedDict, total=False):
    player: str
    rounds: int
    minutes: float | None
    games: int
    depth: int
    exact: int
    window: int
    match_games: int
    from_: StrPath | None
    report: StrPath | None
    seed: int
    force: bool
    threads: int | None


class LabelOptions(TypedDict, total=False):
    every: int
    part_games: int | None
    shard: float | str | Iterable[float | str] | None
    force: bool
    threads: int | None


class MatchOptions(TypedDict, total=False):
    rules: str
    opening_moves: int | None
    openings: StrPath | None
    colour: str | None
    sprt: float | str | Iterable[float | str] | None
    out: StrPath | None
    save: StrPath | None
    seed: int
    force: bool
    threads: int | None


class MergeOptions(TypedDict, total=False):
    force: bool
    threads: int | None


class RateOptions(TypedDict, total=False):
    games: int | None
    seed: int
    threads: int | None


class SelectOptions(TypedDict, total=False):
    where: str | Iterable[str] | None
    games: int | Iterable[int] | None
    force: bool
    threads: int | None


class SolveOptions(TypedDict, total=False):
    all_moves: bool
    time_limit: float | None
    table_size: int | None
    threads: int | None


class TrainOptions(TypedDict, total=False):
    models: str | Iterable[str] | None
    columns: str | None
    every: int | None
    turns: float | str | Iterable[float | str] | None
    skip_opening: bool
    test_fraction: float
    folds: int | None
    split: str
    split_seed: int | None
    alpha: float | str
    target: str
    curve: bool
    png: bool
    seed: int
    force: bool
    threads: int | None


class VerifyOptions(TypedDict, total=False):
    threads: int | None
