"""Times selfplay beside the fastest Othello crates, in turn, and prints the ratios.

Needs only Python and Rust: python3 benches/speed.py [--rounds N] [--chart FILE.svg]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from timing import ROOT, Timing, build, build_selfplay, timed

LEVELS = ["avx512", "avx2", "portable"]
PEERS = ["othello", "magpie"]


@dataclass(frozen=True)
class Work:
    title: str
    players: str
    to_disk: bool
    games: int
    peer_games: int


WORKS = [
    Work("Random games, summary only", "random", False, 2_000_000, 100_000),
    Work("Random games, written to disk", "random", True, 2_000_000, 100_000),
    Work("Five-player mix, written to disk", "mix", True, 100_000, 5_000),
]


def generate(binary: Path, work: Work, level: str, threads: int = 1) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        players = ["--players", "random"] if work.players == "random" else []
        output = ["--out", folder] if work.to_disk else ["--summary-only"]
        options = ["--games", work.games, "--simd", level, "--threads", threads, "--json"]
        return timed(binary, "generate", *players, *output, *options)


def check_same_players(ours: Timing, peer: Timing, work: Work) -> None:
    """A peer that played other games would be no yardstick."""
    mean = statistics.fmean(pairing["mean_score"] for pairing in json.loads(ours.output)["pairings"])
    standard_error = 25 / work.peer_games**0.5
    if abs(float(peer.output) - mean) > 4 * standard_error:
        sys.exit(f"a peer's mean score is {peer.output.strip()}, and ours is {mean:.2f}")


def measure(binary: Path, yardstick: Path, work: Work, levels: list[str], rounds: int) -> dict[str, float]:
    """The median games per CPU second of each level and peer."""
    rates = defaultdict(list)
    for _ in range(rounds):
        for level in levels:
            ours = generate(binary, work, level)
            rates[level].append(work.games / ours.cpu_seconds)
        for peer in PEERS:
            theirs = timed(yardstick, peer, work.players, work.peer_games)
            check_same_players(ours, theirs, work)
            rates[peer].append(work.peer_games / theirs.cpu_seconds)
    return {name: statistics.median(values) for name, values in rates.items()}


def two_thread_gain(binary: Path, work: Work, rounds: int) -> float:
    def wall_seconds(threads: int) -> float:
        return generate(binary, work, "auto", threads).wall_seconds

    return statistics.median(wall_seconds(1) / wall_seconds(2) for _ in range(rounds))


def chart(results: dict[Work, dict[str, float]]) -> str:
    """Horizontal bars, each kind of work on its own scale."""
    shapes = ['<text x="10" y="22" font-size="16">Games per CPU second, one thread</text>']
    y = 30
    for work, rates in results.items():
        y += 26
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{work.title}</text>')
        for name, rate in rates.items():
            y += 22
            width = 330 * rate / max(rates.values())
            label, colour = (f"{name} crate", "#999") if name in PEERS else (f"selfplay {name}", "#0072b2")
            shapes += [
                f'<text x="140" y="{y}" text-anchor="end">{label}</text>',
                f'<rect x="148" y="{y - 13}" width="{width:.0f}" height="17" fill="{colour}"/>',
                f'<text x="{width + 154:.0f}" y="{y}">{rate:,.0f}</text>',
            ]
    size = f'width="570" height="{y + 16}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="#fff"/>', *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="also draw the rates in this SVG file")
    arguments = parser.parse_args()
    binary = build_selfplay()
    yardstick = build(ROOT / "benches" / "yardstick", "examples/yardstick", "-C target-cpu=native")

    def runs(level: str) -> bool:
        command = [str(binary), "perft", "1", "--simd", level]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    levels = [level for level in LEVELS if runs(level)]
    results = {}
    for work in WORKS:
        rates = results[work] = measure(binary, yardstick, work, levels, arguments.rounds)
        print(f"\n{work.title:34}{'games/CPU s':>12}" + "".join(f"{'x ' + peer:>11}" for peer in PEERS))
        for name, rate in rates.items():
            print(f"  {name:32}{rate:12,.0f}" + "".join(f"{rate / rates[peer]:11.1f}" for peer in PEERS))
        print(f"  two threads against one: {two_thread_gain(binary, work, arguments.rounds):.2f}x")
    if arguments.chart:
        arguments.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
