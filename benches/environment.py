"""Times the Python package's environment beside pgx, in turn and on one thread, and a dataset's batches."""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import selfplay as sp

GAMES = 1024
ROUNDS = 5

# It does some work, and gives the number of steps or rows.
Work = Callable[[], int]


def selfplay_steps(player: str, opponent: str | None = None) -> Work:
    """Every step makes the observation and the mask, and restarts the games that have ended."""
    steps = 6000
    env = sp.VecEnv(GAMES, seed=0, opponent=opponent)

    def work() -> int:
        for _ in range(steps):
            state = env.step(env.act(player))
        return steps * len(state.observation)

    return work


def pgx_steps() -> Work:
    """Choosing and stepping are one compiled call. The compiling is not timed, and no game is restarted."""
    import jax
    import pgx

    steps = 60
    othello = pgx.make("othello")
    start = jax.jit(jax.vmap(othello.init))(jax.random.split(jax.random.key(0), GAMES))

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        key, draw = jax.random.split(key)
        actions = jax.random.categorical(draw, jax.numpy.log(state.legal_action_mask))
        return jax.vmap(othello.step)(state, actions), key

    compiled = jax.jit(step)

    def work() -> int:
        state, key = start, jax.random.key(1)
        for _ in range(steps):
            state, key = compiled(state, key)
        state.observation.block_until_ready()
        return steps * GAMES

    return work


def dataset_rows(folder: Path) -> Work:
    """A shuffled pass over the training games of a dataset on disk, in all eight symmetries."""
    sp.generate(games=100_000, out=folder, threads=1)
    data = sp.Dataset(folder)
    return lambda: sum(len(batch["action"]) for batch in data.batches(4096, split="train", augment=True))


def rates(*works: Work) -> list[float]:
    """Each one's median rate per CPU second. They take turns, after a round to warm up."""

    def rate(work: Work) -> float:
        started = time.process_time()
        return work() / (time.process_time() - started)

    rounds = [[rate(work) for work in works] for _ in range(1 + ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def main() -> None:
    # JAX sizes its threads by the cores that the process may use.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    os.environ["JAX_PLATFORMS"] = "cpu"

    theirs, ours, against = rates(pgx_steps(), selfplay_steps("random"), selfplay_steps("random", "nleast"))
    print(f"pgx: {theirs:,.0f} steps per CPU second")
    print(f"VecEnv: {ours:,.0f} steps per CPU second, {ours / theirs:,.0f}x pgx")
    print(f"VecEnv against nleast: {against:,.0f} steps per CPU second, each with a reply")
    with tempfile.TemporaryDirectory() as folder:
        (rows,) = rates(dataset_rows(Path(folder) / "games"))
    print(f"Dataset.batches: {rows:,.0f} augmented rows per CPU second")


if __name__ == "__main__":
    main()
