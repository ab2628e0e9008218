"""Times random games in OpenSpiel and pgx beside selfplay, in turn, and prints the ratios."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import pgx
import pyspiel
from timing import build_selfplay, timed

ROUNDS = 3


def open_spiel_games() -> Callable[[], int]:
    """The games and the players run in C++, with one call from Python a game."""
    games = 2000
    othello = pyspiel.load_game("othello")
    bots = [pyspiel.make_uniform_random_bot(side, side) for side in range(2)]

    def play() -> int:
        for seed in range(games):
            pyspiel.evaluate_bots(othello.new_initial_state(), bots, seed)
        return games

    return play


def pgx_games() -> Callable[[], int]:
    """Whole batches are compiled, and the compiling is left out of the time."""
    batch, batches = 1024, 8
    environment = pgx.make("othello")

    def step(carried: tuple[Any, Any]) -> tuple[Any, Any]:
        states, key = carried
        key, draw = jax.random.split(key)
        actions = jax.random.categorical(draw, jax.numpy.log(states.legal_action_mask))
        return jax.vmap(environment.step)(states, actions), key

    def play_batch(key: Any) -> Any:
        states = jax.vmap(environment.init)(jax.random.split(key, batch))
        return jax.lax.while_loop(lambda carried: ~carried[0].terminated.all(), step, (states, key))[0]

    compiled = jax.jit(play_batch)

    def play() -> int:
        for seed in range(batches):
            compiled(jax.random.key(seed)).rewards.block_until_ready()
        return batch * batches

    play()
    return play


def main() -> None:
    binary, games = build_selfplay(), 2_000_000
    for name, play in {"OpenSpiel": open_spiel_games(), "pgx": pgx_games()}.items():
        ours, theirs = [], []
        for _ in range(ROUNDS):
            options = ["--players", "random", "--summary-only", "--threads", 1]
            ours.append(games / timed(binary, "generate", "--games", games, *options).cpu_seconds)
            started = time.process_time()
            theirs.append(play() / (time.process_time() - started))
        rate = statistics.median(theirs)
        print(f"{name}: {rate:,.0f} games per CPU second; selfplay is {statistics.median(ours) / rate:,.0f}x that")


if __name__ == "__main__":
    main()
