"""A report's figures, worked out again from its table of predictions."""

import numpy as np
import polars as pl
import pytest
from conftest import run_script
from scipy import stats

import selfplay as sp


def boards_of(rows):
    return sp.Boards.from_bitboards(rows["black_board"].to_numpy(), rows["white_board"].to_numpy(), rows["to_move"])


def error(model):
    return (pl.col(model).cast(pl.Float64) - pl.col("actual")).abs()


def interval(values):
    return stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    data = sp.generate(4000, folder / "data")
    return sp.train(data, out=folder / "report", models=["ridge", "features", "playout:rollouts=16"], turns=["50"])


def test_differences_and_slices_follow_from_the_predictions(report):
    rows = report.predictions
    assert rows.equals(pl.read_parquet(f"{report.report}/predictions.parquet"))
    assert len(report.differences) == 3 and len(report.slices) == 4 * (25 + 4)
    for row in report.differences:
        paired = rows.select(error(row.model) - error(row.against)).to_series().to_numpy()
        assert (row.difference_low, row.difference_high) == pytest.approx(interval(paired), abs=1e-3)
    for row in report.slices:
        if row.by == "pairing":
            group = rows.filter(pl.col("black") + " v " + pl.col("white") == row.group)
        else:
            group = rows.filter(pl.col("actual").abs().is_between(*map(int, row.group.split("-"))))
        errors = group.select(error(row.model)).to_series().to_numpy()
        assert row.rows == len(errors) and (row.mae, row.mae_high) == pytest.approx(
            (errors.mean(), interval(errors)[1]), abs=0.01
        )


def test_an_interval_holds_four_scores_in_five_as_the_report_says(report):
    rows = report.predictions
    for metric in [row for row in report.metrics if row.split == "test" and row.model != "mean"]:
        names = {"black": rows["black"], "white": rows["white"]} if "playout" in metric.model else {}
        model = report.models[metric.model]
        assert model.predict(boards_of(rows), **names) == pytest.approx(rows[metric.model].to_numpy(), abs=1e-4)
        low, high = model.predict_interval(boards_of(rows), **names).T
        held = (low - 1e-6 <= rows["actual"].to_numpy()) & (rows["actual"].to_numpy() <= high + 1e-6)
        assert 0.73 < held.mean() < 0.87
        assert (held.mean(), (high - low).mean()) == pytest.approx((metric.coverage, metric.width), abs=0.02)
    with pytest.raises(ValueError, match="has no intervals"):
        sp.Model.load("built-in").predict_interval(sp.Board())


def test_playouts_are_sure_where_the_game_is_settled_and_their_chances_come_true(report):
    rows, model = report.predictions, report.models["playout:rollouts=16"]
    names = {"black": rows["black"], "white": rows["white"]}
    widths = np.diff(model.predict_interval(boards_of(rows), **names))[:, 0]
    at_random = (rows["black"] == "random") & (rows["white"] == "random")
    by_rule = rows["black"].is_in(["table", "nmost"]) & rows["white"].is_in(["table", "nmost"])
    assert np.quantile(widths[by_rule.to_numpy()], 0.25) < np.quantile(widths[at_random.to_numpy()], 0.25) / 2

    chances, won = model.predict_win(boards_of(rows), **names), rows["actual"].to_numpy() > 0
    for low, high in [(0, 0.2), (0.2, 0.8), (0.8, 1)]:
        group = (low <= chances) & (chances <= high)
        assert chances[group].mean() == pytest.approx(won[group].mean(), abs=3 * 0.5 / group.sum() ** 0.5)

    shares = model.predict_distribution(boards_of(rows), **names)
    assert np.allclose(shares.sum(axis=1), 1) and np.corrcoef(shares @ np.arange(-64, 65), rows["actual"])[0, 1] > 0.85
    assert np.isnan(report.models["ridge"].predict_distribution(sp.Board())).all()


def test_a_forked_child_trains_after_its_parent_has():
    script = """
import os
import selfplay as sp

data = sp.generate(300, "data")
sp.train(data, models=["ridge"])
if os.fork() == 0:
    os._exit(len(sp.train(data, models=["ridge"]).slices) > 0)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run_script(script, timeout=60) == "1\n"
