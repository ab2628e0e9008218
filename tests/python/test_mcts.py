"""Tree search with a Python evaluator: against mctx, as a player, and as a source of datasets."""

import pickle
import subprocess
import sys
import threading

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import polars as pl
import pytest
from conftest import ROOT, contents

import selfplay as sp

# Whole weights make the sums exact, so that a row's answer is the same in any batch.
WEIGHTS = np.random.default_rng(0).integers(-1000, 1000, size=(128, 66)).astype(np.float64)


def evaluate(observation, legal_action_mask):
    output = observation.reshape(-1, 128) @ WEIGHTS
    return output[:, :65] / 4096, np.clip(output[:, 65] / 16384, -1, 1)


def random_boards(games, steps):
    env = sp.VecEnv(games, seed=steps, auto_reset=False)
    env.reset()
    for _ in range(steps):
        env.step(env.act("random"))
    return env.boards


def searched_by_mctx(boards, simulations, method):
    """A node's embedding is its place in a list of boards."""
    known = list(boards)

    def outputs(batch):
        logits, value = evaluate(batch.observation, batch.legal_action_mask)
        return np.where(batch.legal_action_mask, logits, -1e9).astype(np.float32), value.astype(np.float32)

    def expand(actions, places):
        before = sp.Boards([known[place] for place in np.asarray(places)])
        # Under a finished game, mctx goes on expanding nodes that count for nothing.
        after = before.step(np.where(before.terminated, 64, actions))
        known.extend(after)
        logits, value = outputs(after)
        reward = np.sign(after.black_lead) * (1 - 2 * before.current_player) * (after.terminated & ~before.terminated)
        going_on = (~after.terminated).astype(np.float32)
        new_places = np.arange(len(known) - len(after), len(known), dtype=np.int32)
        return reward.astype(np.float32), -going_on, logits, value * going_on, new_places

    logits, value = outputs(boards)
    places = jnp.arange(len(boards))

    def recurrent(_params, _key, actions, embedding):
        shapes = (value, value, logits, value, places)
        reward, discount, prior, leaf, embedding = jax.pure_callback(expand, shapes, actions, embedding)
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, prior_logits=prior, value=leaf), embedding

    root = mctx.RootFnOutput(prior_logits=jnp.array(logits), value=jnp.array(value), embedding=places)
    arguments = (None, jax.random.key(0), root, recurrent, simulations, jnp.array(~boards.legal_action_mask))
    if method == "gumbel":
        return mctx.gumbel_muzero_policy(*arguments, gumbel_scale=0.0)
    return mctx.muzero_policy(*arguments, dirichlet_fraction=0.0)


@pytest.mark.parametrize(("method", "simulations"), [("gumbel", 5), ("gumbel", 32), ("gumbel", 150), ("puct", 50)])
def test_visits_and_policies_agree_with_mctx(method, simulations):
    boards = sp.Boards([board for steps in (3, 25, 45, 56) for board in random_boards(40, steps)])
    boards = boards[~boards.terminated]
    ours = sp.Mcts(evaluate, simulations, method).search(boards)
    theirs = searched_by_mctx(boards, simulations, method)
    same = (ours.visits == theirs.search_tree.summary().visit_counts).all(axis=1)
    # Rounding can decide between two actions that are all but equal.
    assert same.mean() > 0.97
    assert np.abs(ours.policy - theirs.action_weights)[same].max() < 2e-3
    assert method == "puct" or (ours.action == theirs.action)[same].mean() > 0.99


def test_exploring_follows_the_seed_and_the_evaluator_runs_on_the_calling_thread():
    threads = set()

    def watched(observation, legal_action_mask):
        threads.add(threading.get_ident())
        return evaluate(observation, legal_action_mask)

    boards = random_boards(300, 10)
    for method in ["gumbel", "puct"]:
        mine = sp.Mcts(watched, 16, method)
        best, one, again, other = (mine.search(boards, explore=seed > 0, seed=seed).action for seed in (0, 1, 1, 2))
        assert (one == again).all() and 0.1 < (one != best).mean() and 0.1 < (one != other).mean()
    sp.generate(300, "data", players=mine, part_games=100, threads=3)
    assert threads == {threading.get_ident()}


@pytest.mark.parametrize("method", ["gumbel", "puct"])
def test_the_same_games_come_on_any_threads_and_shards(method):
    run = {"players": [sp.Mcts(evaluate, 8, method, name="mine"), "table"], "part_games": 200}
    whole = sp.generate(300, "whole", threads=1, **run)
    shards = [sp.generate(300, f"shard-{index}", shard=f"{index}/7", threads=3, **run) for index in range(1, 8)]
    assert contents(sp.merge(shards, "merged").path) == contents("whole")
    assert sp.verify(whole) and whole.has_policies and set(whole.frame("games")["black"]) == {"mine", "table"}


def test_arrays_hold_the_tables_policies_and_turn_them_with_the_board():
    data = sp.generate(40, "data", black=sp.Mcts(evaluate, 8), white="random")
    table, arrays = data.frame("policies"), data.arrays()
    assert table.columns == ["game", "turn", "square", "policy", "search_value"]
    rows = {key: row for row, key in enumerate(zip(arrays["game"], arrays["turn"], strict=True))}
    expected = np.zeros_like(arrays["policy"])
    for game, turn, square, share, value in table.iter_rows():
        expected[rows[game, turn], square] = share
        assert arrays["search_value"][rows[game, turn]] == value
    searched = arrays["current_player"] == 0
    assert (arrays["policy"] == expected).all() and np.allclose(expected.sum(axis=1), searched)
    assert (np.isnan(arrays["search_value"]) == ~searched).all()

    turned = data.arrays(augment=True)
    assert (
        turned["policy"][5::8, :64].reshape(-1, 8, 8) == np.rot90(expected[:, :64].reshape(-1, 8, 8), 1, (1, 2))
    ).all()
    [batch] = data.batches(1 << 16, augment=True, seed=0)
    order = np.lexsort((batch["symmetry"], batch["turn"], batch["game"]))
    assert (batch["policy"][order] == turned["policy"]).all()

    sp.export(data, "planes.npz", layout="planes")
    sp.export(data, "planes.parquet", layout="planes")
    for name, array in np.load("planes.npz").items():
        np.testing.assert_array_equal(array, arrays[name])
    np.testing.assert_array_equal(pl.read_parquet("planes.parquet")["search_value"].to_numpy(), arrays["search_value"])
    assert (pl.read_parquet("planes.parquet").select(r"^p\d+$").fill_null(0).to_numpy() == expected[:, :64]).all()

    labelled = sp.label(sp.select(data, "some", games=[3, 17]), "model", "labelled")
    assert sp.verify(labelled) and (labelled.arrays()["policy"] == expected[np.isin(arrays["game"], [3, 17])]).all()
    assert (~np.isnan(labelled.arrays()["move_values"]) == labelled.arrays()["legal_action_mask"]).all()


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_keeps_the_finished_parts_and_a_resume_needs_the_same_name(failure):
    calls = []

    def failing(observation, legal_action_mask):
        calls.append(1)
        if len(calls) > 400:
            raise failure
        return evaluate(observation, legal_action_mask)

    with pytest.raises(failure):
        sp.generate(300, "data", players=sp.Mcts(failing, 4, name="mine"), part_games=100)
    kept = contents("data/policies")
    assert len(kept) == 1
    for other in [sp.Mcts(evaluate, 4, name="yours"), sp.Mcts(evaluate, 5, name="mine")]:
        with pytest.raises(FileExistsError):
            sp.generate(300, "data", players=other, part_games=100)
    for out in ["data", "unbroken"]:
        sp.generate(300, out, players=sp.Mcts(evaluate, 4, name="mine"), part_games=100)
    assert contents("data") == contents("unbroken") and kept.items() <= contents("data/policies").items()


@pytest.mark.parametrize(
    ("spoil", "expected"),
    [
        (lambda logits, value: logits, r"must return \(logits, value\)"),
        (lambda logits, value: (logits[:, :64], value), r"logits of evaluate must have shape \(5, 65\)"),
        (lambda logits, value: (logits, value[:, None]), r"value of evaluate must have shape \(5,\)"),
        (lambda logits, value: (logits, np.where(np.arange(5) == 3, 1.5, value)), "value 1.5.* in row 3 of 5"),
        (lambda logits, value: (logits * np.array([[1, np.nan, 1, 1, 1]]).T, value), "logit NaN.* in row 1 of 5"),
    ],
)
def test_a_bad_evaluation_is_an_error_that_names_it(spoil, expected):
    with pytest.raises(ValueError, match=expected):
        sp.Mcts(lambda *inputs: spoil(*evaluate(*inputs))).search(random_boards(5, 10))


@pytest.mark.parametrize("settings", [{"simulations": 0}, {"simulations": 10**6}, {"method": "uct"}])
def test_a_bad_setting_is_refused_at_once(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        sp.Mcts(evaluate, **settings)


def test_it_plays_in_matches_ratings_and_environments():
    sizes = []

    def corners(observation, legal_action_mask):
        sizes.append(len(observation))
        held = observation[:, ::7, ::7].sum(axis=(1, 2))
        return np.zeros(legal_action_mask.shape), (held[:, 0] - held[:, 1]) / 5

    mine = sp.Mcts(corners, 32, name="mine")
    played = sp.match(mine, "random", games=200)
    assert played.players == ["mine", "random"] and played.score > 0.8
    sizes.clear()
    assert sp.rate(sp.Mcts(corners, 8), games=2000).elo > 100 and np.median(sizes) > 500

    env = sp.VecEnv(64, seed=0, opponent=sp.Mcts(evaluate, 4))
    env.reset()
    assert (env.act(mine) == mine.search(env.boards).action).all()
    copy = pickle.loads(pickle.dumps(env))
    assert (env.step(env.act("table")).observation == copy.step(copy.act("table")).observation).all()


def test_a_plain_policy_is_a_player_of_a_dataset():
    def lowest(observation, legal_action_mask):
        return legal_action_mask.argmax(axis=1)

    data = sp.generate(60, "data", black=lowest, white=[lowest, "random"], opening_moves=0)
    arrays = data.arrays()
    own = (arrays["current_player"] == 0) | (arrays["game"] % 2 == 0)
    assert (arrays["action"] == arrays["legal_action_mask"].argmax(axis=1))[own].all()
    assert sp.verify(data) and not data.has_policies and data.pairings[1].black == "lowest"
    with pytest.raises(ValueError, match="two different players are named"):
        sp.generate(10, "none", players=[lambda *inputs: lowest(*inputs), lambda *inputs: lowest(*inputs)])


def test_games_from_elsewhere_are_replayed_and_stored_with_their_policies():
    played = sp.generate(30, "played", players=sp.Mcts(evaluate, 4))
    planes, moves = played.arrays(), played.arrays("tokens")["tokens"]
    policy, value = np.zeros((30, 60, 65)), np.zeros((30, 60))
    policy[planes["game"], planes["turn"]], value[planes["game"], planes["turn"]] = (
        planes["policy"],
        planes["search_value"],
    )
    data = sp.Dataset.from_games(moves, "data", black="a", white=["b", "c"] * 15, policy=policy, search_value=value)
    assert sp.verify(data) and data.frame("policies").equals(played.frame("policies"))
    assert data.frame("samples").equals(played.frame("samples")) and data.frame("games")["white"][3] == "c"
    assert not sp.Dataset.from_games(moves, "bare").has_policies

    def changed(array, index, to):
        array = array.copy()
        array[index] = to
        return array

    for given, expected in [
        ({"moves": changed(moves, (2, 5), 27)}, "game 2, turn 5: 27 .d4. is not a legal move"),
        ({"moves": changed(moves, (4, slice(20, 60)), -1)}, "game 4, turn 20: the game stops before its end"),
        ({"policy": changed(policy, (7, 3), policy[7, 3] / 2)}, "game 7, turn 3: the policy sums to 0.5"),
        ({"policy": policy, "search_value": changed(value, (1, 9), 3)}, "game 1, turn 9: the search value is 3"),
        ({"policy": policy[:, :, :64]}, "policy must have shape"),
        ({"black": ["a"]}, "a name for each of the 30 games"),
    ]:
        with pytest.raises(ValueError, match=expected):
            sp.Dataset.from_games(**{"moves": moves, "out": "none"} | given)
    with pytest.raises(FileNotFoundError):
        sp.Dataset("none")


def test_the_recipe_runs_a_round_and_goes_on_from_it():
    for rounds in [1, 2]:
        command = [sys.executable, ROOT / "pipelines" / "alphazero.py", "--games", "16", "--rounds", str(rounds)]
        [line] = subprocess.check_output(command, text=True).splitlines()
        assert line.startswith(f"Round {rounds}: ")
    assert sp.Dataset("data/alphazero/round-2").frame("games")["black"][0] == "round-2"


def test_a_policy_that_starts_badly_is_still_rated_on_two_rungs():
    def last_move(observation, legal):
        return 64 - np.argmax(legal[:, ::-1], axis=1)

    for seed in range(6):
        games = {row["player"]: row["games"] for row in sp.rate(last_move, games=400, seed=seed).opponents}
        assert games["random"] > 100 and games["table"] > 100
