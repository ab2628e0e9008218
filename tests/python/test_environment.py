"""`VecEnv`, and policies as its players."""

import copy
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest

import selfplay as sp

FIELDS = ["observation", "legal_action_mask", "current_player", "rewards", "terminated"]
FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
# Black's e3, action 20, takes every disc: 13 to 0.
BEFORE_A_WIPE_OUT = sp.Board.from_moves("f5d6c5f6e7f4g5e6")


def first_legal(observation, legal_action_mask):
    return legal_action_mask.argmax(axis=1)


def as_lists(state):
    return [getattr(state, name).tolist() for name in FIELDS]


def play(env, steps, player="random"):
    for _ in range(steps):
        env.step(env.act(player))
    return env


def test_a_state_has_the_documented_arrays_and_keeps_them():
    env = sp.VecEnv(3, 0)
    state = env.reset()
    arrays = [getattr(state, name) for name in FIELDS]
    assert [array.shape for array in arrays] == [(3, 8, 8, 2), (3, 65), (3,), (3, 2), (3,)]
    assert [array.dtype.name for array in arrays] == ["bool", "bool", "int32", "float32", "bool"]
    before = as_lists(state)
    play(env, 2)
    assert as_lists(state) == as_lists(pickle.loads(pickle.dumps(state))) == as_lists(copy.deepcopy(state)) == before


@pytest.mark.parametrize(("reward", "paid"), [("win", 1), ("discs", 13)])
def test_a_finished_slot_reports_its_reward_and_shows_the_next_game(reward, paid):
    env = sp.VecEnv(2, 0, reward=reward)
    env.reset([BEFORE_A_WIPE_OUT, sp.Board()])
    state = env.step([20, 37])
    assert state.rewards.tolist() == [[paid, -paid], [0, 0]]
    assert state.terminated.tolist() == [True, False]
    assert list(env.boards) == [sp.Board(), sp.Board.from_moves("f5")]
    state = env.step(env.act("random"))
    assert not state.rewards.any() and not state.terminated.any()


def test_without_auto_reset_a_finished_game_stays_and_pays_once():
    env = sp.VecEnv(1, 0, auto_reset=False)
    env.reset(BEFORE_A_WIPE_OUT)
    assert env.step([20]).rewards.tolist() == [[1, -1]]
    state = env.step(env.act("model"))
    assert state.terminated[0] and not state.rewards.any()
    assert env.boards[0] == BEFORE_A_WIPE_OUT.play(20)
    with pytest.raises(ValueError, match="the game is over"):
        env.step([0])


@pytest.mark.parametrize(("colour", "sides"), [("mover", [0, 0]), ("white", [1, 1]), ("both", [0, 1])])
def test_against_an_opponent_only_the_learners_turns_are_shown(colour, sides):
    env = sp.VecEnv(200, 0, opponent="random", colour=colour)
    rewards = []
    for _ in range(70):
        state = env.step(env.act("model"))
        assert state.current_player.tolist() == sides * 100
        rewards.extend(state.rewards[np.arange(200), state.current_player][state.terminated])
    assert len(rewards) > 350 and np.mean(rewards) > 0.5


def test_a_seed_names_a_slots_games_whatever_the_number_of_slots():
    def boards(games, seed):
        return play(sp.VecEnv(games, seed, opponent="nleast"), 40).boards[:5]

    assert boards(5, 1) == boards(300, 1) != boards(5, 2)
    env = sp.VecEnv(5, 9, opponent="nleast")
    env.reset(seed=1)
    assert play(env, 40).boards == boards(5, 1)
    env.reset()
    assert play(env, 40).boards != boards(5, 1)


@pytest.mark.parametrize("opponent", [None, "nhand:epsilon=0.2", first_legal])
@pytest.mark.parametrize(
    "duplicate", [sp.VecEnv.copy, copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_goes_on_as_the_original_does(opponent, duplicate):
    env = play(sp.VecEnv(9, 3, opponent=opponent, reward="discs"), 30)
    other = duplicate(env)
    for _ in range(40):
        assert as_lists(other.state) == as_lists(env.state)
        play(other, 1)
        play(env, 1)


def test_a_version_1_pickle_goes_on_as_the_same_seed_does_today():
    stored = pickle.loads((FIXTURES / "environment-v1.pickle").read_bytes())
    env = play(sp.VecEnv(3, 7, opponent="nleast", colour="both"), 10)
    assert stored["boards"] == env.boards and stored["board"] == env.boards[1]
    assert play(stored["env"], 30).boards == play(env, 30).boards


@pytest.mark.parametrize(
    "actions",
    [
        (19, 26),
        np.array([19, 26], np.uint8),
        np.array([19, 26], ">i8"),
        np.array([26, 0, 19])[::-2],
        np.frombuffer(b"\0" + np.array([19, 26]).tobytes(), np.int64, offset=1),
    ],
)
def test_actions_may_be_any_integers(actions):
    env = sp.VecEnv(2, 0)
    env.step(actions)
    assert list(env.boards) == [sp.Board.from_moves("d3"), sp.Board.from_moves("c4")]


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([19, 19, 0], r"game 2: action 0 \(a1\) is not legal: black can play 19, 26, 37, 44"),
        ([19, 64, 19], r"game 1: action 64 \(a pass\) is not legal"),
        ([19, 65, 19], "game 1: action 65 is not from 0 to 64"),
        ([19, -1, 19], "game 1: action -1 is not from 0 to 64"),
        ([19, 19, 256 + 19], "game 2: action 275 is not from 0 to 64"),
        ([19, 19], r"shape \(3,\), one for each game, not \(2,\)"),
        ([[19], [19], [19]], r"not \(3, 1\)"),
        (19, r"not \(\)"),
        ([19.0] * 3, "must be integers, one for each game, not float64"),
        ([True] * 3, "not bool"),
        (["d3"] * 3, "must be integers"),
        ([19, 19, 2**70], "must be integers"),
    ],
)
def test_bad_actions_are_named_and_change_nothing(actions, message):
    env = sp.VecEnv(3, 0, opponent="random")
    before = pickle.dumps(env)
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    with pytest.raises(ValueError, match=message):
        env.act(lambda observation, mask: actions)
    assert pickle.dumps(env) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sp.VecEnv(0), "from 1 to"),
        (lambda: sp.VecEnv(10**12), "from 1 to"),
        (lambda: sp.VecEnv(-1), "num_envs must be a positive integer"),
        (lambda: sp.VecEnv(1, seed=-1), "seed must be"),
        (lambda: sp.VecEnv(1, reward="disc"), "did you mean 'discs'"),
        (lambda: sp.VecEnv(1, opponent="nlest"), "did you mean 'nleast'"),
        (lambda: sp.VecEnv(1, colour="white"), "only against an opponent"),
        (lambda: sp.VecEnv(1).act("human"), "only in selfplay play"),
        (lambda: sp.VecEnv(1).act("perfect"), "cannot play"),
        (lambda: sp.VecEnv(3).reset([sp.Board()] * 2), "a board for each of 3 games"),
        (lambda: sp.VecEnv._restore(b"selfplay", None), "cut short"),
    ],
)
def test_bad_settings_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_policy_gets_the_whole_batch_on_the_calling_thread_and_may_read_the_environment():
    env = play(sp.VecEnv(50, 0), 59)
    calls = []

    def policy(observation, legal_action_mask):
        calls.append(threading.get_ident())
        assert np.array_equal(observation, env.state.observation)
        assert np.array_equal(legal_action_mask, env.boards.legal_action_mask)
        return env.copy().act("model:depth=6")

    expected = env.copy().act("model:depth=6")
    assert env.act(policy).tolist() == expected.tolist()
    assert calls == [threading.get_ident()]


def test_a_policys_exception_comes_through_and_changes_nothing():
    error = LookupError("mine")

    def broken(observation, legal_action_mask):
        raise error

    env = sp.VecEnv(4, 0, opponent=broken, colour="black")
    before = env.__reduce__()
    for call in [lambda: env.step([19] * 4), lambda: env.act(broken), lambda: env.reset(sp.Board().play(19), seed=1)]:
        with pytest.raises(LookupError) as raised:
            call()
        assert raised.value is error and raised.traceback[-1].name == "broken"
        assert env.__reduce__()[1] == before[1]


def test_an_environment_whose_opponent_refers_to_it_is_collected():
    class Trainer:
        def __init__(self):
            self.env = sp.VecEnv(2, 0, opponent=self.policy)

        def policy(self, observation, legal_action_mask):
            return first_legal(observation, legal_action_mask)

    trainer = Trainer()
    other = trainer.env.copy()
    trainer = weakref.ref(trainer)
    gc.collect()
    assert trainer() is not None and play(other, 1).boards[0].turn == 2
    del other
    gc.collect()
    assert trainer() is None


def test_a_slow_player_releases_the_gil_and_stops_on_ctrl_c():
    env = play(sp.VecEnv(2000, 0), 20)
    before = pickle.dumps(env)
    # It would take hours, and the timer's thread needs the GIL.
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        env.act("model:depth=14")
    assert pickle.dumps(env) == before


def boards_after_slow_moves(env):
    return play(env, 3, "model:depth=5").boards


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_works_in_a_worker_process_after_the_parent_has_used_its_threads(method):
    env = sp.VecEnv(40, 0, opponent=first_legal)
    expected = boards_after_slow_moves(env.copy())
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(boards_after_slow_moves, [env]).get(timeout=300) == expected
