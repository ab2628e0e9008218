"""Refits the six classic models, and three of them as regressors, in scikit-learn on selfplay's exported split.

Prints both MAEs and the CPU times, and fails if the MAEs disagree.
"""

import argparse
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from threadpoolctl import threadpool_limits
from timing import build_selfplay, timed

# The estimators of each model, and how far in discs their mean MAE may be from ours.
MODELS: dict[str, tuple[list[Any], float]] = {
    "linear": ([LinearRegression()], 1e-6),
    "ridge": ([Ridge()], 1e-6),
    "logistic": ([LogisticRegression()], 1.0),
    "tree": ([DecisionTreeClassifier(random_state=seed) for seed in range(5)], 1.0),
    "knn": ([KNeighborsClassifier()], 1.0),
    "svm": ([LinearSVC(random_state=0)], 1.0),
}
# These are checked, and left out of the times.
REGRESSORS: dict[str, tuple[list[Any], float]] = {
    "tree:depth=8:task=regress": ([DecisionTreeRegressor(max_depth=8, random_state=seed) for seed in range(5)], 0.2),
    "knn:k=25:task=regress": ([KNeighborsRegressor(25)], 0.2),
    "svm:task=regress": ([LinearSVR(random_state=0)], 0.2),
}


def refit(estimator: Any, rows: pd.DataFrame) -> tuple[float, float]:
    """The test MAE, and the CPU seconds to fit and to predict the test rows."""
    discs, scores = rows.loc[:, "b0":"w63"].to_numpy(float), rows["last_score"].to_numpy()
    test = (rows["split"] == "test").to_numpy()
    started = time.process_time()
    predicted = estimator.fit(discs[~test], scores[~test]).predict(discs[test])
    return float(np.abs(predicted - scores[test]).mean()), time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--binary", type=Path, help="use this selfplay, and do not build one")
    arguments = parser.parse_args()
    binary = arguments.binary or build_selfplay()
    with tempfile.TemporaryDirectory() as name:
        data, report, six, table = (Path(name) / part for part in ["data", "report", "six", "table.parquet"])
        job = timed(binary, "--games", arguments.games, "--data", data, "--report", report, "--threads", 1)
        train = timed(binary, "train", data, "--models", ",".join(MODELS), "--out", six, "--threads", 1)
        timed(binary, "export", data, "--out", table, "--with", "split")
        timed(binary, "train", data, "--models", ",".join(MODELS | REGRESSORS), "--out", six, "--force")
        ours = pd.read_csv(six / "metrics.csv").set_index(["model", "turn", "split"])["mae"]
        turns = pd.read_parquet(table).groupby("turn")

    warnings.simplefilter("ignore")
    their_seconds, disagreements = 0.0, 0
    print(f"{'model':26}{'turn':>4}{'selfplay':>12}{'sklearn':>12}{'difference':>12}")
    for model, (estimators, tolerance) in (MODELS | REGRESSORS).items():
        for turn, rows in turns:
            with threadpool_limits(1):
                errors, seconds = zip(*(refit(estimator, rows) for estimator in estimators), strict=True)
            their_seconds += statistics.fmean(seconds) if model in MODELS else 0.0
            mae, theirs = ours[model, turn, "test"], statistics.fmean(errors)
            agrees = abs(mae - theirs) <= tolerance
            disagreements += not agrees
            print(f"{model:26}{turn:4}{mae:12.6f}{theirs:12.6f}{mae - theirs:12.1e}{'' if agrees else '  too far'}")

    print(f"\nscikit-learn's six models: {their_seconds:.1f} CPU s")
    for title, timing in [("selfplay train, the same six", train), ("selfplay's whole main job", job)]:
        print(f"{title}: {timing.cpu_seconds:.1f} CPU s, {timing.cpu_seconds / their_seconds:.3f} of that")
    if disagreements:
        sys.exit(f"{disagreements} of the MAEs disagree")


if __name__ == "__main__":
    main()
