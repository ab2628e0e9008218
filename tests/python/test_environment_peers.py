"""`VecEnv` beside pgx and OpenSpiel, and the adapters under PettingZoo's and Gymnasium's own checks."""

import doctest
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import selfplay as sp
from selfplay.envs import gymnasium_env, pettingzoo_env

GAMES = 200
PASS = 64
# A wipe-out, and a game in which both sides are stuck with 49 squares empty.
EARLY_ENDS = ["f5d6c5f6e7f4g5e6e3", "f5f4c3e6f7g6g4e8g8g5h5"]


def action_of(name):
    return "abcdefgh".index(name[0]) + 8 * (int(name[1]) - 1)


def random_steps():
    """Each step's actions and the state after them, until every game has ended."""
    env = sp.VecEnv(GAMES, 0, auto_reset=False)
    steps = []
    while not env.state.terminated.all():
        actions = env.act("random")
        for game, moves in enumerate(EARLY_ENDS):
            if move := moves[2 * len(steps) :][:2]:
                actions[game] = action_of(move)
        steps.append((actions, env.step(actions)))
    assert sum((state.legal_action_mask[:, PASS] & ~state.terminated).sum() for _, state in steps) > 50
    assert 0 in env.boards.black_lead
    return steps


def test_every_step_agrees_with_open_spiel():
    pyspiel = pytest.importorskip("pyspiel")
    othello = pyspiel.load_game("othello")
    games = [othello.new_initial_state() for _ in range(GAMES)]
    for actions, ours in random_steps():
        for game, theirs in enumerate(games):
            if theirs.is_terminal():
                assert ours.terminated[game] and not ours.rewards[game].any()
                continue
            theirs.apply_action(actions[game])
            assert ours.terminated[game] == theirs.is_terminal()
            assert ours.rewards[game].tolist() == theirs.returns()
            # Its planes are the empty squares, the observer's discs and the other side's.
            planes = np.reshape(theirs.observation_tensor(ours.current_player[game]), (3, 8, 8))
            assert np.array_equal(ours.observation[game], planes[1:].transpose(1, 2, 0))
            if not theirs.is_terminal():
                assert ours.current_player[game] == theirs.current_player()
                assert np.flatnonzero(ours.legal_action_mask[game]).tolist() == theirs.legal_actions()


def test_every_step_agrees_with_pgx():
    jax = pytest.importorskip("jax")
    othello = pytest.importorskip("pgx").make("othello")
    step = jax.jit(jax.vmap(othello.step))
    theirs = jax.jit(jax.vmap(othello.init))(jax.random.split(jax.random.key(0), GAMES))
    # pgx draws which of its two players is Black.
    theirs = theirs.replace(current_player=0 * theirs.current_player)
    our_rewards, their_rewards = np.zeros((2, GAMES, 2))
    was_playing = np.ones(GAMES, bool)
    for actions, ours in random_steps():
        theirs = step(theirs, actions.astype(np.int32))
        for name in ["observation", "current_player"]:
            assert np.array_equal(getattr(ours, name)[was_playing], np.asarray(getattr(theirs, name))[was_playing])
        playing = ~ours.terminated
        assert np.array_equal(ours.legal_action_mask[playing], np.asarray(theirs.legal_action_mask)[playing])
        assert not np.asarray(theirs.terminated)[playing].any() and not ours.rewards[playing].any()
        # Where both sides are stuck on a board with both colours, pgx ends only after two passes.
        is_late = was_playing & ours.terminated & ~np.asarray(theirs.terminated)
        assert not ours.observation[is_late].any(axis=3).all(axis=(1, 2)).any()
        assert np.asarray(theirs.legal_action_mask)[is_late, PASS].all()
        our_rewards += ours.rewards
        their_rewards += np.asarray(theirs.rewards)
        was_playing = playing
    for _ in range(2):
        theirs = step(theirs, np.full(GAMES, PASS, np.int32))
        their_rewards += np.asarray(theirs.rewards)
    assert theirs.terminated.all() and np.array_equal(our_rewards, their_rewards)


def test_the_adapters_libraries_are_optional():
    program = """
import sys
sys.modules["gymnasium"] = None
import selfplay.envs
assert "pettingzoo" not in sys.modules
selfplay.envs.gymnasium_env()
"""
    stderr = subprocess.run([sys.executable, "-c", program], check=False, capture_output=True, text=True).stderr
    assert stderr.endswith("pip install gymnasium\n"), stderr


# These warnings are about any observation that holds an action mask.
@pytest.mark.filterwarnings("error", "ignore:Observation is not a NumPy array", "ignore:Observation space for each")
def test_pettingzoo_passes_its_own_checks():
    checks = pytest.importorskip("pettingzoo.test")
    checks.api_test(pettingzoo_env(), num_cycles=200)
    checks.seed_test(pettingzoo_env)
    checks.render_test(pettingzoo_env)


def test_pettingzoo_shows_and_pays_each_agent_its_own():
    pytest.importorskip("pettingzoo")
    env = pettingzoo_env(reward="discs")
    env.reset(options={"board": sp.Board.from_moves(EARLY_ENDS[1][:-4])})
    assert env.agent_selection == "player_1"
    with pytest.raises(ValueError, match="not legal"):
        env.step(0)
    assert not env.observe("player_0")["action_mask"].any()
    env.step(action_of("g5"))
    env.step(action_of("h5"))
    seen = {}
    for agent in env.agent_iter():
        observation, reward, terminated, _, _ = env.last()
        seen[agent] = (observation["observation"].sum(axis=(0, 1)).tolist(), reward, terminated)
        env.step(None)
    assert seen == {"player_0": ([14, 1], 13, True), "player_1": ([1, 14], -13, True)}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"opponent": "nleast", "colour": "both", "reward": "discs"}])
def test_gymnasium_passes_its_own_checks(settings):
    pytest.importorskip("gymnasium.utils.env_checker").check_env(gymnasium_env(**settings))


def test_gymnasium_pays_the_learner_in_either_colour():
    pytest.importorskip("gymnasium")
    env = gymnasium_env("table", colour="both", reward="discs", illegal="raise")
    env = pickle.loads(pickle.dumps(env))
    env.action_space.seed(0)
    colours = set()
    for seed in range(8):
        _, info = env.reset(seed=seed)
        colour, terminated = env.board.to_move, False
        colours.add(colour)
        while not terminated:
            observation, reward, terminated, _, info = env.step(env.action_space.sample(info["action_mask"]))
        lead = env.board.black_lead * (1 if colour == "black" else -1)
        assert reward == lead == observation[..., 0].sum() - observation[..., 1].sum()
    assert colours == {"black", "white"}


def test_gymnasium_pays_for_a_game_that_the_opponents_first_move_ends():
    pytest.importorskip("gymnasium")
    liking = 1 + (np.arange(65) == action_of("e3"))
    env = gymnasium_env(lambda observation, mask: (mask * liking).argmax(axis=1), colour="white")
    env.reset(options={"board": sp.Board.from_moves(EARLY_ENDS[0][:-2])})
    assert env.step(PASS)[1:3] == (-1, True)


def test_in_gymnasium_an_illegal_action_loses_or_raises():
    gymnasium = pytest.importorskip("gymnasium")
    env = gymnasium_env()
    env.reset()
    for outside_the_space in [65, -1, 19.0, [19, 19]]:
        with pytest.raises(ValueError):
            env.step(outside_the_space)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["illegal_action"]) == (-1, True, True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(19)

    env = gymnasium_env(illegal="raise")
    env.reset()
    with pytest.raises(ValueError, match="not legal"):
        env.step(0)
    assert env.step(19)[1:3] == (0, False)


def test_the_guides_examples_print_what_it_shows():
    pytest.importorskip("gymnasium")
    page = (Path(__file__).resolve().parents[2] / "docs" / "06-python.md").read_text()
    examples = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, "06-python.md", None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 10 and results.failed == 0
