"""Times each stage on one thread and on two, and finds its serial share: python3 benches/threads.py

The serial share is the time for which one of two threads is idle, over all the work. Amdahl's law turns it into the most
that sixteen cores could gain.
"""

import tempfile
from pathlib import Path

from timing import Timing, build_selfplay, timed

STAGES = {
    "Generate 2 million games": "generate --games 2000000 --out OUT",
    "patterns, 200,000 games": "train DATA --models patterns --out OUT",
    "network-players, 200,000 games": "train DATA --models network-players --out OUT",
    "A round of expert": "improve --player expert --rounds 1 --games 40000 --depth 2 --out OUT/expert.model",
    "The main job, 10,000 games": "--games 10000 --data OUT/data --report OUT/report",
}


def run(binary: Path, arguments: str, data: str, threads: int) -> Timing:
    with tempfile.TemporaryDirectory() as out:
        words = [word.replace("DATA", data).replace("OUT", out) for word in arguments.split()]
        return timed(binary, *words, "--threads", threads)


def main() -> None:
    binary = build_selfplay()
    with tempfile.TemporaryDirectory() as data:
        timed(binary, "generate", "--games", 200_000, "--out", data)
        for title, arguments in STAGES.items():
            one, two = (run(binary, arguments, data, threads) for threads in (1, 2))
            serial = 2 * two.wall_seconds / two.cpu_seconds - 1
            print(f"{title}: {one.cpu_seconds:.1f} CPU seconds; two threads gain", end=" ")
            print(f"{one.wall_seconds / two.wall_seconds:.2f}; {serial:.1%} serial;", end=" ")
            print(f"sixteen could gain {1 / (serial + (1 - serial) / 16):.1f}", flush=True)


if __name__ == "__main__":
    main()
