"""Importing games that are held in memory."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import selfplay as sp


@pytest.fixture
def transcripts():
    sp.export(sp.generate(12, "played", opening_moves=8), "games.txt")
    return Path("games.txt").read_text().split()


def imported(source, **options):
    data = sp.import_games(source, "imported", force=True, **options)
    sp.export(data, "again.txt", force=True)
    return data, Path("again.txt").read_text().split()


def test_a_list_holds_transcripts_moves_records_or_paths(transcripts):
    tokens = sp.Dataset("played").arrays("tokens")["tokens"]
    np.save("tokens.npy", tokens)
    np.savez_compressed("tokens.npz", tokens=tokens.astype(np.float32))
    Path("f5d6").write_text("\n".join(transcripts))
    records = [{"black": "Ada", "moves": game} for game in transcripts]
    for source in [
        transcripts,
        iter(transcripts),
        tokens,
        tokens.tolist(),
        records,
        "tokens.npy",
        ["tokens.npz"],
        ["f5d6"],
    ]:
        assert imported(source)[1] == transcripts


@pytest.mark.parametrize("library", [pl, pd])
def test_a_dataframe_is_read_by_its_columns(transcripts, library):
    frame = library.DataFrame({"p1": ["Ada", None] * 6, "opening": ["f5d6"] * 12, "line": transcripts})
    with pytest.raises(ValueError, match="could be moves: 'opening', 'line'; choose one with columns"):
        imported(frame)
    for columns in ["moves=line,black=p1", {"moves": "line", "black": "p1"}]:
        data, games = imported(frame, columns=columns)
        assert games == transcripts
        assert data.frame("games")["black"].to_list() == ["Ada", None] * 6


def test_a_datasets_own_table_and_a_parquet_file_of_lists_are_read(transcripts):
    played = sp.Dataset("played")
    pl.DataFrame({"actions": played.arrays("tokens")["tokens"].tolist()}).write_parquet("lists.parquet")
    for source in [played.frame("games"), "lists.parquet"]:
        assert imported(source)[1] == transcripts


def test_a_bad_transcript_names_its_place(transcripts):
    with pytest.raises(ValueError, match="game 13: move 2: d3 is not a legal move"):
        imported([*transcripts, "f5d3"])
    with pytest.raises(FileNotFoundError):
        imported(["a1.pgn"])
