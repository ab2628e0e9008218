"""Sets the playout model against the network and the noise floor, and times it beside the players that it imitates.

It takes about ten minutes, and needs the Python package as a release build.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

import selfplay as sp

MIXES = {
    "The five basic players": "random,nhand,table,nleast,nmost",
    "Five deeper players": "search:depth=2:epsilon=0.05,model:epsilon=0.05,table:depth=2,nleast:epsilon=0.2,nhand:depth=3",
}
GAMES, ROLLOUTS = 10_000, 64
FRESH_GAMES = [100_000, 25_000]
TURNS = [10, 20, 30, 40, 50]


def show(name: str, cells: list[tuple[float, float]]) -> None:
    print(f"{name:24}" + "".join(f"{mean:8.2f} ±{margin:.2f}" for mean, margin in cells), flush=True)


def errors(model: sp.Model, rows: pl.DataFrame) -> NDArray[np.float64]:
    boards = sp.Boards.from_bitboards(rows["black_board"].to_numpy(), rows["white_board"].to_numpy(), rows["to_move"])
    predicted = model.predict(boards, black=rows["black"], white=rows["white"])
    return np.asarray(np.abs(predicted - rows["last_score"].to_numpy()))


def mean_and_margin(values: NDArray[np.float64]) -> tuple[float, float]:
    return values.mean(), 1.96 * values.std() / len(values) ** 0.5


def floor_at(turn: int, fresh: sp.Dataset) -> tuple[float, float]:
    """A run of one turn spends all its rollouts there."""
    [row] = [row for row in sp.train(fresh, models=["floor"], turns=[str(turn)]).metrics if row.model == "floor"]
    return row.mae, row.mae_high - row.mae


def measure(players: str, fresh_games: int, folder: Path) -> None:
    models = sp.train(
        sp.generate(GAMES, folder / "data", players=players), models=["network-players", "playout"]
    ).models
    started = time.process_time()
    fresh = sp.generate(fresh_games, folder / "fresh", players=players, seed=1)
    games = fresh_games / (time.process_time() - started)
    rows = fresh.frame("samples").join(fresh.frame("games").select("game", "black", "white"), on="game")
    turns = [rows.filter(turn=turn) for turn in TURNS]

    by_network = [errors(models["network-players"], turn) for turn in turns]
    started = time.process_time()
    by_playout = [errors(models["playout"], turn) for turn in turns]
    rate = sum(map(len, turns)) / (time.process_time() - started)
    show("network-players", [*map(mean_and_margin, by_network)])
    show("playout", [*map(mean_and_margin, by_playout)])
    show("playout minus network", [mean_and_margin(a - b) for a, b in zip(by_playout, by_network, strict=True)])
    show("floor", [floor_at(turn, fresh) for turn in TURNS])
    playouts = ROLLOUTS * rate
    print(f"{playouts:,.0f} playouts a CPU second, if every turn has them: {playouts / games:.1f} times the true games")


def main() -> None:
    for (title, players), fresh_games in zip(MIXES.items(), FRESH_GAMES, strict=True):
        print(title)
        with tempfile.TemporaryDirectory() as folder:
            measure(players, fresh_games, Path(folder))


if __name__ == "__main__":
    main()
