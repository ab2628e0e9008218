"""Trains a small network from its own searched games, as AlphaZero does. Run it again to go on."""

import argparse
import pickle
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

import selfplay as sp

SIZES = [128 + 65, 256, 128, 65 + 1]
WINDOW = 3  # The rounds whose games are trained on
ROWS = 512
optimiser = optax.scale_by_adam()


def forward(layers: Any, observation: Any, legal: Any) -> tuple[Any, Any]:
    hidden = jnp.hstack([observation.reshape(-1, 128), legal]).astype(jnp.float32) - 0.25
    for weights, bias in layers[:-1]:
        hidden = jax.nn.relu(hidden @ weights + bias)
    output = hidden @ layers[-1][0] + layers[-1][1]
    return jnp.where(legal, output[:, :65], -1e9), jnp.tanh(output[:, 65]).clip(-1, 1)


def loss(layers: Any, batch: dict[str, Any]) -> Any:
    logits, value = forward(layers, batch["observation"], batch["legal_action_mask"])
    target = (batch["search_value"] + jnp.tanh(batch["outcome"] / 12)) / 2
    return (optax.softmax_cross_entropy(logits, batch["policy"]) + 4 * (value - target) ** 2).mean()


def step(layers: Any, state: Any, batch: dict[str, Any], rate: float) -> tuple[Any, Any]:
    updates, state = optimiser.update(jax.grad(loss)(layers, batch), state)
    return jax.tree.map(lambda weights, update: weights - rate * update, layers, updates), state


fast_forward, fast_step = jax.jit(forward), jax.jit(step)


def player(layers: Any, simulations: int, name: str) -> sp.Mcts:
    def evaluate(observation: Any, legal: Any) -> tuple[Any, Any]:
        # JAX compiles once for each shape, so a batch is padded to one of a few sizes.
        count = len(observation)
        rows = np.arange(count + -count % 128) % count
        logits, value = fast_forward(layers, observation[rows], legal[rows])
        return np.asarray(logits)[:count], np.asarray(value)[:count]

    return sp.Mcts(evaluate, simulations, name=name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("data/alphazero"))
    parser.add_argument("--rounds", type=int, default=72)
    parser.add_argument("--games", type=int, default=2048, help="in each round")
    args = parser.parse_args()

    draw = jax.nn.initializers.lecun_normal()
    layers = [(draw(jax.random.key(at), SIZES[at : at + 2]), jnp.zeros(SIZES[at + 1])) for at in range(len(SIZES) - 1)]
    saved = args.out / "network.pickle"
    done, layers, state = pickle.loads(saved.read_bytes()) if saved.exists() else (0, layers, optimiser.init(layers))
    for number in range(done + 1, args.rounds + 1):
        sp.generate(
            args.games, args.out / f"round-{number}", players=player(layers, 16, f"round-{number}"), seed=number
        )
        recent = [sp.Dataset(args.out / f"round-{at}") for at in range(max(number - WINDOW, 0) + 1, number + 1)]
        passes = [data.batches(ROWS, augment=True, seed=number) for data in recent]
        for batches in islice(cycle(passes), args.games * 3 // 4):
            layers, state = fast_step(layers, state, next(batches), 3e-3 * (1.05 - number / args.rounds))
        saved.with_suffix(".new").write_bytes(pickle.dumps((number, layers, state)))
        saved.with_suffix(".new").replace(saved)
        if number % 12 == 0 or number == args.rounds:
            rated = sp.rate(player(layers, 100, "mine"), games=max(args.games // 8, 4), seed=number)
            print(f"Round {number}: {rated.elo:.0f} ({rated.elo_low:.0f} to {rated.elo_high:.0f})", end=", ")
            print(f"after {time.process_time() / 60:.1f} CPU minutes", flush=True)


if __name__ == "__main__":
    main()
