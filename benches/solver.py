"""Times the exact solver beside Zebra on one thread, and fails if a score is not the file's."""

import argparse
import json
import re
import statistics
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from timing import build_selfplay, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("positions", type=Path, help="an OBF file with scores, such as FFO 40-59")
    parser.add_argument("scrzebra", type=Path, help="Zebra's script solver, with its weights beside it")
    parser.add_argument("--first", type=int, default=5, help="the number of positions to take")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    binary, zebra = build_selfplay(), arguments.scrzebra.resolve()
    lines = [line for line in arguments.positions.read_text().splitlines() if ";" in line][: arguments.first]
    listed = [max(map(int, re.findall(r"[A-H]\d:([-+]\d+)", line))) for line in lines]

    with tempfile.TemporaryDirectory() as folder, chdir(zebra.parent):
        boards, answers = Path(folder) / "boards.txt", Path(folder) / "answers.txt"
        boards.write_text("".join(f"{line.split(';')[0]}\n" for line in lines))
        commands: dict[str, list[object]] = {
            "Zebra, one thread": [zebra, "-e", 0, "-n", 1, "-b", 0, "-script", boards, answers],
            "selfplay, one thread": [binary, "solve", boards, "--json", "--threads", 1],
            "selfplay, one thread, portable": [binary, "solve", boards, "--json", "--threads", 1, "--simd", "portable"],
            "selfplay, all threads": [binary, "solve", boards, "--json"],
        }
        rounds = [{name: timed(*command) for name, command in commands.items()} for _ in range(arguments.repeats)]

    print(f"{'':32}{'seconds':>10}{'CPU':>10}{'of Zebra':>10}")
    theirs = statistics.median(timings["Zebra, one thread"].cpu_seconds for timings in rounds)
    for name in commands:
        wall = statistics.median(timings[name].wall_seconds for timings in rounds)
        cpu = statistics.median(timings[name].cpu_seconds for timings in rounds)
        print(f"{name:32}{wall:10.2f}{cpu:10.2f}{cpu / theirs:10.2f}")
        found = rounds[0][name].output.splitlines()
        if name.startswith("selfplay") and [json.loads(line)["score"] for line in found] != listed:
            sys.exit(f"{name}: the scores are not those of the file")


if __name__ == "__main__":
    main()
