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
    Work("Random games, summary only", "random", False, 10_000_000, 300_000),
    Work("Random games, written to disk", "random", True, 4_000_000, 300_000),
    Work("Five-player mix, written to disk", "mix", True, 1_000_000, 15_000),
]

SELF_PLAY_GAMES = {"nhand": 500_000, "table": 500_000, "nleast": 500_000, "nmost": 60_000}


def claim_memory(games: int) -> None:
    """A virtual machine is slow to supply pages that it has not used lately, so a larger file goes before a write."""
    with tempfile.TemporaryFile() as file:
        for _ in range(games // 4000):
            file.write(bytes(1 << 20))


def generate(binary: Path, work: Work, level: str, threads: int = 1) -> Timing:
    if work.to_disk:
        claim_memory(work.games)
    with tempfile.TemporaryDirectory() as folder:
        players = [] if work.players == "mix" else ["--players", work.players]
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


def report_two_threads(binary: Path, work: Work, rounds: int) -> None:
    gains = []
    peak_megabytes = 0.0
    for _ in range(rounds):
        alone = generate(binary, work, "auto", threads=1)
        together = generate(binary, work, "auto", threads=2)
        gains.append(alone.wall_seconds / together.wall_seconds)
        peak_megabytes = max(peak_megabytes, together.peak_megabytes)
    print(f"  two threads: {statistics.median(gains):.2f} times as fast as one, in {peak_megabytes:.0f} MB")


def report_rates(work: Work, rates: dict[str, float]) -> None:
    print(f"\n{work.title:34}{'games/CPU s':>12}" + "".join(f"{'x ' + peer:>11}" for peer in PEERS))
    for name, rate in rates.items():
        print(f"  {name:32}{rate:12,.0f}" + "".join(f"{rate / rates[peer]:11.1f}" for peer in PEERS))


def report_self_play(binary: Path, levels: list[str], rounds: int) -> None:
    """Each player against itself. These have no peer, and show where the mix spends its time."""
    print(f"\n{'Against itself, summary only':34}" + "".join(f"{level:>12}" for level in levels))
    for player, games in SELF_PLAY_GAMES.items():
        work = Work(player, player, to_disk=False, games=games, peer_games=0)
        rates = []
        for level in levels:
            seconds = statistics.median(generate(binary, work, level).cpu_seconds for _ in range(rounds))
            rates.append(games / seconds)
        print(f"  {player:32}" + "".join(f"{rate:12,.0f}" for rate in rates))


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
            label = f"{name} crate" if name in PEERS else f"selfplay {name}"
            colour = "#999" if name in PEERS else "#0072b2"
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
        results[work] = measure(binary, yardstick, work, levels, arguments.rounds)
        report_rates(work, results[work])
        report_two_threads(binary, work, arguments.rounds)
    report_self_play(binary, levels, arguments.rounds)
    if arguments.chart:
        arguments.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
