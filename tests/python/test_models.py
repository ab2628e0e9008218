"""`train` against scikit-learn, and on the predictions that other programs save."""

import json
import subprocess
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import LinearSVR
from sklearn.tree import DecisionTreeRegressor


def selfplay(command):
    return subprocess.run(["selfplay", *command.split()], capture_output=True, text=True, check=False)


def errors_on_test_rows(options):
    done = selfplay(f"train d --turns 30 --out r --force --json {options}")
    assert done.returncode == 0, done.stderr
    return {row["model"]: row["mae"] for row in json.loads(done.stdout)["metrics"] if row["split"] == "test"}


@pytest.fixture
def rows():
    assert selfplay("generate --games 1500 --every 30 --out d").returncode == 0
    assert selfplay("export d --out rows.parquet --with game,split").returncode == 0
    return pd.read_parquet("rows.parquet").query("turn == 30").reset_index(drop=True)


def test_keyed_models_match_scikit_learn(rows):
    # Ties between splits and between neighbours are broken in other ways, which the tolerances allow.
    peers = {
        "tree:depth=4:leaf=20:task=regress": (DecisionTreeRegressor(max_depth=4, min_samples_leaf=20), 1e-4),
        "knn:k=25:task=regress": (KNeighborsRegressor(25), 0.15),
        "svm:c=0.3:task=regress": (LinearSVR(C=0.3, max_iter=100_000, random_state=0), 0.02),
        "logistic:c=0.1": (LogisticRegression(C=0.1, tol=1e-6, max_iter=1000), 0.3),
    }
    ours = errors_on_test_rows("--models " + ",".join(peers))
    discs, scores = rows.loc[:, "b0":"w63"].to_numpy(float), rows["last_score"].to_numpy()
    test = (rows["split"] == "test").to_numpy()
    for name, (peer, tolerance) in peers.items():
        theirs = np.abs(peer.fit(discs[~test], scores[~test]).predict(discs[test]) - scores[test]).mean()
        assert ours[name] == pytest.approx(theirs, abs=tolerance), name


WRITERS = {
    "pandas.csv": lambda frame, file: frame.to_csv(file),
    "excel.csv": lambda frame, file: frame.to_csv(file, sep=";", decimal=",", index=False),
    "pandas.parquet": lambda frame, file: frame.to_parquet(file),
    "pages.parquet": lambda frame, file: frame.astype({"prediction": "float32", "turn": "uint8"}).to_parquet(
        file, compression="gzip", data_page_version="2.0", row_group_size=500, data_page_size=100
    ),
    "polars.parquet": lambda frame, file: pl.from_pandas(frame).write_parquet(file),
    "duckdb.parquet": lambda frame, file: duckdb.from_df(frame).to_parquet(file),
    "decimal.parquet": lambda frame, file: (
        duckdb.from_df(frame).select("game, turn, prediction::DECIMAL(9, 3) AS prediction").to_parquet(file)
    ),
}


def test_predictions_are_read_as_each_program_saves_them(rows):
    noise = np.random.default_rng(0).integers(-80, 81, len(rows)) / 8
    frame = rows[["split", "turn", "game"]].assign(prediction=rows["last_score"] + noise)
    for file, write in WRITERS.items():
        write(frame.sample(frac=1, random_state=0), file)
    ours = errors_on_test_rows("--models mean " + " ".join(f"--predictions {file}={file}" for file in WRITERS))
    for file in WRITERS:
        assert ours[file] == pytest.approx(np.abs(noise[rows["split"] == "test"]).mean(), abs=1e-8), file

    frame.loc[[7, 900], "prediction"] = None
    for file, write in WRITERS.items():
        write(frame, file)
        refusal = selfplay(f"train d --models mean --predictions a={file} --out bad").stderr
        assert f"2 rows have a prediction that is not a finite number; the first is game {frame.game[7]}," in refusal


def test_a_damaged_parquet_file_is_refused_or_read_and_never_a_panic(rows):
    random = np.random.default_rng(0)
    for file in ["pandas.parquet", "polars.parquet"]:
        WRITERS[file](rows[["game", "turn"]].head(30).assign(prediction=1.5), file)
        whole = Path(file).read_bytes()
        for _ in range(40):
            damaged = bytearray(whole)
            damaged[random.integers(len(whole))] = random.integers(256)
            Path("bad").write_bytes(damaged)
            done = selfplay("train d --turns 30 --models mean --predictions a=bad --out r")
            assert done.returncode == 1 and "bad" in done.stderr and "panicked" not in done.stderr, done.stderr
