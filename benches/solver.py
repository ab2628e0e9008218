"""Times the exact solver beside Zebra on one thread, and fails if a score is not the expected one."""

import argparse
import json
import re
import statistics
import sys
import tempfile
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path

from timing import build_selfplay, timed

SMALL_EMPTIES = 14
SMALL_GAMES = 2000


@dataclass(frozen=True)
class Endings:
    title: str
    boards: list[str]
    scores: list[int]


def listed_endings(file: Path, count: int) -> Endings:
    lines = [line for line in file.read_text().splitlines() if ";" in line][:count]
    scores = [max(map(int, re.findall(r"[A-H]\d:([-+]\d+)", line))) for line in lines]
    return Endings(f"{len(lines)} of {file.name}", [line.split(";")[0] for line in lines], scores)


def small_endings(binary: Path, folder: Path) -> Endings:
    """From games between fair players. Their scores are our own, so they only check that the runs agree."""
    games = folder / "games.txt"
    players = ["model:depth=2:epsilon=0.05", "model:depth=2"]
    timed(binary, "match", *players, "--games", SMALL_GAMES, "--opening-moves", 8, "--save", games)
    letters = 2 * (60 - SMALL_EMPTIES)
    games.write_text("".join(f"{game[:letters]}\n" for game in games.read_text().split() if len(game) > letters))
    solved = [json.loads(line) for line in timed(binary, "solve", games, "--json").output.splitlines()]
    title = f"{len(solved):,} of {SMALL_EMPTIES} empties"
    return Endings(title, [ending["board"] for ending in solved], [ending["score"] for ending in solved])


def compare(endings: Endings, binary: Path, zebra: Path, folder: Path, repeats: int) -> None:
    boards = folder / "boards.txt"
    boards.write_text("".join(f"{board}\n" for board in endings.boards))
    commands: dict[str, list[object]] = {
        "Zebra, one thread": [zebra, "-e", 0, "-n", 1, "-b", 0, "-script", boards, folder / "answers.txt"],
        "selfplay, one thread": [binary, "solve", boards, "--json", "--threads", 1],
        "selfplay, one thread, portable": [binary, "solve", boards, "--json", "--threads", 1, "--simd", "portable"],
        "selfplay, all threads": [binary, "solve", boards, "--json"],
    }
    with chdir(zebra.parent):
        rounds = [{name: timed(*command) for name, command in commands.items()} for _ in range(repeats)]

    print(f"{endings.title:32}{'seconds':>10}{'CPU':>10}{'of Zebra':>10}")
    theirs = statistics.median(timings["Zebra, one thread"].cpu_seconds for timings in rounds)
    for name in commands:
        wall = statistics.median(timings[name].wall_seconds for timings in rounds)
        cpu = statistics.median(timings[name].cpu_seconds for timings in rounds)
        print(f"{name:32}{wall:10.2f}{cpu:10.2f}{cpu / theirs:10.2f}")
        found = rounds[0][name].output.splitlines()
        if name.startswith("selfplay") and [json.loads(line)["score"] for line in found] != endings.scores:
            sys.exit(f"{name}: the scores are not the expected ones")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path, help="an OBF file with scores, such as FFO 40-59")
    parser.add_argument("scrzebra", type=Path, help="Zebra's script solver, with its weights beside it")
    parser.add_argument("--first", type=int, default=5, help="the number of positions to take")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    binary = build_selfplay()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for endings in [listed_endings(arguments.positions, arguments.first), small_endings(binary, folder)]:
            compare(endings, binary, arguments.scrzebra.resolve(), folder, arguments.repeats)


if __name__ == "__main__":
    main()
