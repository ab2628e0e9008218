"""Measures time and peak memory as runs grow. It takes about ten minutes and 4 GB of disk."""

import tempfile
from pathlib import Path

from timing import build_selfplay, timed

COMMANDS = [
    "generate --games 1000000 --out @/1m",
    "generate --games 10000000 --out @/10m",
    "generate --games 100000000 --players random --summary-only",
    "verify @/10m",
    "train @/10m --models mean,linear,ridge --out @/streamed",
    "export @/10m --out @/10m.parquet",
    "train @/10m --models patterns --out @/pooled",
    "train @/1m --models patterns --out @/patterns",
    "train @/1m --models patterns --every 1 --out @/every",
    "train @/1m --models network-players --out @/network",
    "--games 1000000 --data @/job --report @/report",
]


def main() -> None:
    binary = build_selfplay()
    print(f"{'':60}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            words = [Path(folder) / word[2:] if word.startswith("@/") else word for word in command.split()]
            timing = timed(binary, *words)
            figures = f"{timing.wall_seconds:8.1f}{timing.cpu_seconds:8.1f}{timing.peak_megabytes:9.0f}"
            print(f"{command.replace('@/', ''):60}{figures}", flush=True)


if __name__ == "__main__":
    main()
