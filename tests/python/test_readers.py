"""Datasets and exports must read exactly in other programs. The truth is the CSV export and the transcripts."""

import csv
import subprocess
import zipfile
from pathlib import Path

import duckdb
import fastparquet
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

WITH = "game,split,to_move,black,white"
RUNS = {
    "mix": "--games 700 --part-games 300",
    "exact": "--games 60 --every 7 --exact-empties 6",
    "one game": "--games 1 --every 60 --players random",
    "two row groups": "--games 13000 --every 60",
    "high numbers": "--games 100000000000 --part-games 1000000 --shard 999999999/1000000000 --players random",
}


def with_fastparquet(file):
    frame = fastparquet.ParquetFile(str(file)).to_pandas()
    return {name: [None if pd.isna(cell) else cell for cell in frame[name].tolist()] for name in frame}


def with_duckdb(file):
    relation = duckdb.read_parquet(str(file))
    return dict(zip(relation.columns, map(list, zip(*relation.fetchall(), strict=True)), strict=True))


READERS = {
    "polars": lambda file: pl.read_parquet(file).to_dict(as_series=False),
    "pyarrow": lambda file: pq.read_table(file).to_pydict(),
    "fastparquet": with_fastparquet,
    "duckdb": with_duckdb,
}


def selfplay(arguments):
    subprocess.run(["selfplay", *arguments.split()], check=True, capture_output=True)


def read_table(reader, folder):
    parts = [reader(file) for file in sorted(Path(folder).iterdir())]
    return {name: [cell for part in parts for cell in part[name]] for name in parts[0]}


def csv_cell(text):
    if text.lstrip("-").isdigit():
        return int(text)
    return text or None


def read_csv(file):
    with open(file, newline="") as source:
        header, *rows = csv.reader(source)
    return {name: [csv_cell(row[place]) for row in rows] for place, name in enumerate(header)}


def bitboards(table, colour):
    squares = [table[f"{colour}{square}"] for square in range(64)]
    return [sum(bit << square for square, bit in enumerate(row)) for row in zip(*squares, strict=True)]


def transcript(moves):
    return "".join("abcdefgh"[square % 8] + str(square // 8 + 1) for square in moves)


@pytest.mark.parametrize("run", RUNS)
def test_every_reader_gives_the_exact_values(run):
    selfplay(f"generate {RUNS[run]} --out d")
    exact = ["exact_score"] if run == "exact" else []
    for extension in ["csv", "parquet"]:
        selfplay(f"export d --out t.{extension} --with {','.join([WITH, *exact])}")
    selfplay("export d --out t.txt")
    truth = read_csv("t.csv")
    samples = {name: truth[name] for name in ["game", "turn", "to_move", "last_score", *exact]}
    samples |= {"black_board": bitboards(truth, "b"), "white_board": bitboards(truth, "w")}

    for name, reader in READERS.items():
        assert reader("t.parquet") == truth, name
        assert read_table(reader, "d/samples") == samples, name
        games = read_table(reader, "d/games")
        assert list(map(transcript, games["moves"])) == Path("t.txt").read_text().split(), name
        first = games["game"][0]
        assert games["game"] == list(range(first, first + len(games["game"]))), name
        for column in ["black", "white", "last_score"]:
            assert [games[column][game - first] for game in truth["game"]] == truth[column], name
        leads = [black - white for black, white in zip(games["black_discs"], games["white_discs"], strict=True)]
        assert leads == games["last_score"], name


def test_an_imported_table_reads_with_its_nulls():
    selfplay("generate --games 30 --out played")
    selfplay("export played --out t.csv --with game")
    selfplay("import t.csv --out d")
    for name, reader in READERS.items():
        games = read_table(reader, "d/games")
        assert games["last_score"] == read_table(reader, "played/games")["last_score"], name
        for column in ["black", "white", "moves", "black_discs", "white_discs"]:
            assert games[column] == [None] * 30, name


def test_numpy_loads_an_archive_of_many_blocks():
    selfplay("generate --games 900 --part-games 40 --out d")
    for extension in ["csv", "npz"]:
        selfplay(f"export d --out t.{extension} --with {WITH}")
    truth = read_csv("t.csv")
    assert zipfile.ZipFile("t.npz").testzip() is None
    arrays = np.load("t.npz")
    assert arrays["discs"].T.tolist() == [truth[f"{colour}{square}"] for square in range(64) for colour in "bw"]
    for name in ["turn", "last_score", *WITH.split(",")]:
        assert [None if cell == "" else cell for cell in arrays[name].tolist()] == truth[name]
