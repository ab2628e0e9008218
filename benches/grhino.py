"""Plays the built-in model against GRhino, and gives each side's CPU time. Needs Linux."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from timing import build_selfplay

MATCHES = [("model:depth=4:exact=8", 2), ("model:depth=6:exact=14", 3), ("model:depth=8:exact=16", 5)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path, help="a list of transcripts, such as XOT")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--levels", type=int, nargs="+", default=[2, 3], help="5 takes minutes a game")
    parser.add_argument("--grhino", default="/usr/games/gtp-rhino")
    arguments = parser.parse_args()
    binary = build_selfplay()
    for player, level in (match for match in MATCHES if match[1] in arguments.levels):
        engine = f"gtp:timeout=3600:cmd={arguments.grhino} -b 0 -l {level}"
        command: list[str | Path] = [
            binary,
            "match",
            player,
            engine,
            "--games",
            str(arguments.games),
            "--openings",
            arguments.openings,
        ]
        with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as match:
            output = match.stdout.read() if match.stdout else b""
            # Until it is reaped, its own time and its children's can be told apart.
            os.waitid(os.P_PID, match.pid, os.WEXITED | os.WNOWAIT)
            ticks = [int(field) for field in Path(f"/proc/{match.pid}/stat").read_text().split()[13:17]]
        if match.returncode != 0:
            sys.exit(match.returncode)
        ours, theirs = (sum(pair) / os.sysconf("SC_CLK_TCK") for pair in (ticks[:2], ticks[2:]))
        result = json.loads(output)
        tally = "-".join(str(result[key]) for key in ("wins", "draws", "losses"))
        print(f"{player} against level {level}: {tally}, {result['score']:.1%}", end="; ")
        print(f"{ours:.1f} CPU s against {theirs:.1f}, {ours / theirs:.2f} of GRhino's", flush=True)


if __name__ == "__main__":
    main()
