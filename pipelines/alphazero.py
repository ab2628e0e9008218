"""Trains a small network from its own searched games, as AlphaZero does. Run it again to go on."""

import argparse
import pickle
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

import selfplay as sp

# The board's eight symmetries share one first layer: a weight for each square of five planes, and a table
# for each way to fill an edge, a corner's block and a diagonal.
GRID = np.arange(64).reshape(8, 8)
VIEWS = np.array([np.rot90(grid, turns).ravel() for grid in (GRID, GRID.T) for turns in range(4)])
PATTERNS = VIEWS[:, np.array([GRID[0], GRID[:2, :4].ravel(), GRID.diagonal()])]
DIGITS = np.einsum("vpds,d->svp", np.eye(64)[PATTERNS], 3 ** np.arange(8))
ROW, COLUMN = np.divmod(np.arange(64), 8)
NEIGHBOURS = np.maximum(abs(ROW[:, None] - ROW), abs(COLUMN[:, None] - COLUMN)) == 1
SHAPES = {"squares": (5, 64, 16), "patterns": (3, 3**8, 16), "hidden": (8 * 16, 128), "output": (128, 65 + 1)}
WINDOW = 3  # The rounds whose games are trained on
LAMBDA = 0.85
SOFTENING = 0.8  # Each search sharpens the logits, and without this the late rounds grow weaker.
optimiser = optax.scale_by_adam()


def forward(net: Any, observation: Any, legal: Any) -> tuple[Any, Any]:
    own, other = observation.reshape(-1, 64, 2).astype(jnp.float32).transpose(2, 0, 1)
    frontier = (1 - own - other) @ NEIGHBOURS > 0
    planes = jnp.stack([own, other, legal[:, :64], own * frontier, other * frontier], axis=1) - 0.25
    codes = jnp.tensordot(own + 2 * other, DIGITS, 1).astype(jnp.int32)
    views = jnp.tensordot(planes, net["squares"][:, VIEWS.T]) + 0.3 * net["patterns"][np.arange(3), codes].sum(axis=2)
    output = jax.nn.relu(jax.nn.relu(views).reshape(len(views), -1) @ net["hidden"]) @ net["output"]
    return jnp.where(legal, output[:, :65], -1e9), jnp.tanh(output[:, 65]).clip(-1, 1)


def loss(net: Any, batch: dict[str, Any]) -> Any:
    logits, value = forward(net, batch["observation"], batch["legal_action_mask"])
    return (optax.softmax_cross_entropy(logits, batch["policy"]) + 8 * (value - batch["target"]) ** 2).mean()


def step(net: Any, state: Any, batch: dict[str, Any], rate: float) -> tuple[Any, Any]:
    updates, state = optimiser.update(jax.grad(loss)(net, batch), state)
    return jax.tree.map(lambda weights, update: weights - rate * update, net, updates), state


fast_forward, fast_step = jax.jit(forward), jax.jit(step)


def batches(data: sp.Dataset, seed: int) -> Iterator[dict[str, Any]]:
    """A result is a noisy target, so it is blended with the later searches' values, by TD(λ)."""
    rows = data.arrays()
    sign = 1 - 2 * rows["current_player"]
    returns = np.zeros((rows["game"].max() + 1, 61), np.float32)  # Black's, by game and turn
    returns[rows["game"]] = np.tanh(sign * rows["outcome"] / 20)[:, None]
    returns[rows["game"], rows["turn"]] = sign * rows["search_value"]
    for turn in reversed(range(60)):
        returns[:, turn] += LAMBDA * (returns[:, turn + 1] - returns[:, turn])
    for batch in data.batches(512, augment=True, seed=seed):
        yield batch | {"target": returns[batch["game"], batch["turn"]] * (1 - 2 * batch["current_player"])}


def player(net: Any, simulations: int, name: str) -> sp.Mcts:
    def evaluate(observation: Any, legal: Any) -> tuple[Any, Any]:
        # JAX compiles once for each shape, so a batch is padded to one of a few sizes.
        count = len(observation)
        rows = np.arange(count + -count % 128) % count
        logits, value = fast_forward(net, observation[rows], legal[rows])
        return SOFTENING * np.asarray(logits)[:count], np.asarray(value)[:count]

    return sp.Mcts(evaluate, simulations, name=name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("data/alphazero"))
    parser.add_argument("--rounds", type=int, default=80)
    parser.add_argument("--games", type=int, default=1024, help="in each round")
    args = parser.parse_args()

    random = np.random.default_rng(0)
    net = {name: jnp.array(random.normal(0, 0.08, shape)) for name, shape in SHAPES.items()}
    net["patterns"] *= 0
    saved = args.out / "network.pickle"
    done, net, state = pickle.loads(saved.read_bytes()) if saved.exists() else (0, net, optimiser.init(net))
    for number in range(done + 1, args.rounds + 1):
        sp.generate(args.games, args.out / f"round-{number}", players=player(net, 16, f"round-{number}"), seed=number)
        recent = [sp.Dataset(args.out / f"round-{at}") for at in range(max(number - WINDOW, 0) + 1, number + 1)]
        for source in islice(cycle([batches(data, number) for data in recent]), args.games // 4):
            net, state = fast_step(net, state, next(source), 4e-3 * (1.05 - number / args.rounds))
        saved.with_suffix(".new").write_bytes(pickle.dumps((number, net, state)))
        saved.with_suffix(".new").replace(saved)
        if number % 16 == 0 or number == args.rounds:
            rated = sp.rate(player(net, 100, "mine"), games=max(args.games // 2, 4), seed=number)
            print(f"Round {number}: {rated.elo:.0f} ({rated.elo_low:.0f} to {rated.elo_high:.0f})", end=", ")
            print(f"after {time.process_time() / 60:.1f} CPU minutes", flush=True)


if __name__ == "__main__":
    main()
