"""Sets the playout model against the network and the noise floor, and times it beside the players that it imitates.

It takes about ten minutes, and needs the Python package as a release build.
"""

import tempfile
import time
from pathlib import Path

import polars as pl

import selfplay as sp

MIXES = {
    "The five basic players": "random,nhand,table,nleast,nmost",
    "Five deeper players": "search:depth=2:epsilon=0.05,model:epsilon=0.05,table:depth=2,nleast:epsilon=0.2,nhand:depth=3",
}
GAMES, FRESH_GAMES, ROLLOUTS = 10_000, 25_000, 64
TURNS = [10, 20, 30, 40, 50]


def show(name: str, rows: list[tuple[float, float]]) -> None:
    print(f"{name:18}" + "".join(f"{mae:8.2f} ±{high - mae:.2f}" for mae, high in rows), flush=True)


def time_playouts(model: sp.Model, fresh: sp.Dataset, players: str) -> None:
    rows = fresh.frame("samples").filter(pl.col("turn").is_in(TURNS), pl.col("game") < 2000)
    rows = rows.join(fresh.frame("games").select("game", "black", "white"), on="game", maintain_order="left")
    boards = sp.Boards.from_bitboards(rows["black_board"].to_numpy(), rows["white_board"].to_numpy(), rows["to_move"])
    started = time.process_time()
    model.predict(boards, black=rows["black"], white=rows["white"], threads=1)
    playouts = ROLLOUTS * len(rows) / (time.process_time() - started)
    started = time.process_time()
    sp.generate(100_000, fresh.path.parent / "timed", players=players, threads=1)
    games = 100_000 / (time.process_time() - started)
    print(f"{playouts:,.0f} playouts a CPU second, which is {playouts / games:.1f} for each game of the true players")


def main() -> None:
    for index, (title, players) in enumerate(MIXES.items()):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            data = sp.generate(GAMES, folder / "data", players=players)
            fresh = sp.generate(FRESH_GAMES, folder / "fresh", players=players, seed=1)
            report = sp.train(data, out=folder / "report", models=["network-players", "playout"])
            scored = sp.compare([report], out=folder / "scored", on=fresh).comparison
            floor = sp.train(fresh, models=["floor"]).metrics
            print(f"{title:18}")
            for model, rows in [("network-players", scored), ("playout", scored), ("floor", floor)]:
                show(model, [(row.mae, row.mae_high) for row in rows if row.model == model and row.turn in TURNS])
            if index == 0:
                time_playouts(report.models["playout"], fresh, players)


if __name__ == "__main__":
    main()
