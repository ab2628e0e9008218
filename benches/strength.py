"""Plays `expert` against other engines, with a node limit at which it takes less CPU time than they do. Needs Linux."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from timing import build_selfplay, timed

# Each side makes about this many moves after an opening of eight.
MOVES_PER_GAME = 26
# Short matches find the limit. They aim below the opponent's time, as a longer match will differ a little.
TRIAL_GAMES = [10, 30]
SHARE_OF_TIME = 0.88
FIRST_NODES = 20_000


@dataclass(frozen=True)
class Played:
    tally: str
    score: float
    our_seconds: float
    their_seconds: float


@dataclass(frozen=True)
class Arena:
    binary: Path
    openings: Path

    def play(self, nodes: int, opponent: str, games: int, seed: int) -> Played:
        options = ["--openings", self.openings, "--games", games, "--seed", seed, "--json"]
        result = json.loads(timed(self.binary, "match", f"expert:nodes={nodes}", opponent, *options).output)
        if result["forfeits"]:
            raise SystemExit(f"{opponent} forfeited {result['forfeits']} games")
        tally = ", ".join(str(result[key]) for key in ("wins", "draws", "losses"))
        return Played(tally, result["score"], *result["cpu_seconds"])

    def nodes_in_the_time_of(self, opponent: str) -> int:
        nodes = FIRST_NODES
        for games in TRIAL_GAMES:
            trial = self.play(nodes, opponent, games, seed=1)
            nodes = int(float(f"{nodes * SHARE_OF_TIME * trial.their_seconds / trial.our_seconds:.2g}"))
        return nodes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path, help="a list of transcripts, such as XOT")
    parser.add_argument("opponents", nargs="+", help="players, such as nboard:depth=12:cmd=./ntest")
    parser.add_argument("--games", type=int, default=400)
    arguments = parser.parse_args()
    arena = Arena(build_selfplay(), arguments.openings)

    print("| Against | Its ms a move | Our nodes | Our CPU time, of its | Wins, draws, losses | Score |")
    for opponent in arguments.opponents:
        nodes = arena.nodes_in_the_time_of(opponent)
        played = arena.play(nodes, opponent, arguments.games, seed=0)
        milliseconds = 1000 * played.their_seconds / (arguments.games * MOVES_PER_GAME)
        share = played.our_seconds / played.their_seconds
        print(
            f"| {opponent} | {milliseconds:.1f} | {nodes:,} | {share:.2f} | {played.tally} | {played.score:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
