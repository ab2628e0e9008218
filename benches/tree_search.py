"""Times Gumbel search beside mctx on pgx, in turn, with an evaluator that costs nothing."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx

import selfplay as sp

GAMES, SIMULATIONS, TURN, ROUNDS = 256, 32, 20, 5
generator = np.random.default_rng(0)
LOGITS = generator.normal(size=(GAMES, 65)).astype(np.float32)
VALUES = generator.uniform(-0.5, 0.5, GAMES).astype(np.float32)


def searches() -> dict[str, Callable[[], object]]:
    """Both search the same positions of random games. Compiling is left out of the time."""
    ours, theirs = sp.VecEnv(GAMES, seed=0, auto_reset=False), pgx.make("othello")
    ours.reset()
    advance = jax.jit(jax.vmap(theirs.step))
    states = jax.vmap(theirs.init)(jax.random.split(jax.random.key(0), GAMES))
    for _ in range(TURN):
        actions = ours.act("random")
        ours.step(actions)
        states = advance(states, actions)

    def legal_logits(states: Any) -> Any:
        return jnp.where(states.legal_action_mask, LOGITS, -1e9)

    def expand(_params: None, _key: Any, actions: Any, before: Any) -> tuple[Any, Any]:
        after = advance(before, actions)
        going_on = 1.0 - after.terminated
        reward = after.rewards[jnp.arange(GAMES), before.current_player]
        value = going_on * VALUES
        output = mctx.RecurrentFnOutput(
            reward=reward, discount=-going_on, prior_logits=legal_logits(after), value=value
        )
        return output, after

    def search(states: Any, key: Any) -> Any:
        root = mctx.RootFnOutput(prior_logits=legal_logits(states), value=VALUES, embedding=states)
        return mctx.gumbel_muzero_policy(None, key, root, expand, SIMULATIONS, ~states.legal_action_mask).action_weights

    compiled = jax.jit(search)
    mine = sp.Mcts(lambda observation, _: (LOGITS[: len(observation)], VALUES[: len(observation)]), SIMULATIONS)
    boards = ours.boards
    return {
        "mctx on pgx": lambda: compiled(states, jax.random.key(1)).block_until_ready(),
        "selfplay, one thread": lambda: mine.search(boards, explore=True, threads=1),
        "selfplay, every core": lambda: mine.search(boards, explore=True),
    }


def simulations_a_cpu_second(search: Callable[[], object]) -> float:
    search()
    started, calls = time.process_time(), 0
    while time.process_time() < started + 1:
        search()
        calls += 1
    return calls * GAMES * SIMULATIONS / (time.process_time() - started)


def main() -> None:
    all_searches = searches()
    rounds = [[simulations_a_cpu_second(search) for search in all_searches.values()] for _ in range(ROUNDS)]
    for index, name in enumerate(all_searches):
        rate = statistics.median(rates[index] for rates in rounds)
        ratio = statistics.median(rates[index] / rates[0] for rates in rounds)
        print(f"{name:24}{rate:12,.0f} simulations a CPU second{ratio:8.1f} times mctx")


if __name__ == "__main__":
    main()
