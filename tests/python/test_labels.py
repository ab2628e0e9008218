"""The `values` table must read exactly in other programs. The truth is `predict` and `solve`."""

import json
import subprocess
from pathlib import Path

import numpy as np
from test_readers import READERS, read_table, selfplay

EXACT = 9
START = "-" * 27 + "OX------XO" + "-" * 27 + " X"


def answers(command, transcripts):
    Path("positions.txt").write_text("\n".join(transcripts))
    done = subprocess.run(["selfplay", *command.split(), "positions.txt", "--json"], check=True, capture_output=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def index_of(square):
    return "abcdefgh".index(square[0]) + 8 * (int(square[1]) - 1)


def test_every_reader_gives_the_values_that_predict_and_solve_give():
    selfplay("generate --games 1100 --players random --out games")
    selfplay(f"label games --player model:exact={EXACT} --every 26 --part-games 1050 --out d")
    selfplay("export d --out games.txt")
    truth = []
    for turn in [0, 26, 52]:
        games = {game: moves for game, moves in enumerate(Path("games.txt").read_text().split()) if moves[2 * turn :]}
        exact = 60 - turn <= EXACT
        transcripts = [moves[: 2 * turn] or START for moves in games.values()]
        results = answers("solve --all-moves" if exact else "predict built-in", transcripts)
        for game, result in zip(games, results, strict=True):
            sign = 1 if exact or result["to_move"] == "black" else -1
            moves = result["moves"].items()
            truth += [(game, turn, index_of(square), float(np.float32(sign * value)), exact) for square, value in moves]

    for name, reader in READERS.items():
        table = read_table(reader, "d/values")
        assert list(table) == ["game", "turn", "square", "value", "exact"], name
        assert list(zip(*table.values(), strict=True)) == sorted(truth), name
