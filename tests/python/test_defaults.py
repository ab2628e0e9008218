"""What a NumPy user expects, with no option set."""

import json
import multiprocessing

import numpy as np
import pytest
from conftest import EXAMPLE, run_script

import selfplay as sp


def first_moves(seed=None):
    return sp.VecEnv(64, seed).act("random").tolist()


def test_environments_differ_unless_they_are_seeded():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        unseeded = [*pool.map(first_moves, [None, None], chunksize=1), first_moves(), first_moves()]
        assert pool.map(first_moves, [5, 5], chunksize=1) == [first_moves(5)] * 2
    assert len({tuple(moves) for moves in unseeded}) == 4


def test_a_copy_of_an_unseeded_environment_is_exact():
    env = sp.VecEnv(64)
    assert env.copy().act("random").tolist() == env.act("random").tolist()


def test_a_model_says_which_turn_answered(caplog):
    model = sp.train(EXAMPLE, models="ridge", turns=10).models["ridge"]
    caplog.clear()
    model.predict(sp.Board.from_moves("f5d6c3d3c4f4f6f3e6e7"))
    assert caplog.messages == []
    model.predict(sp.Board.from_moves("f5d6"))
    assert caplog.messages == ["ridge was not trained on turn 2, so it used turn 10"]


def test_boards_come_from_a_datasets_own_columns():
    samples = sp.Dataset(EXAMPLE).frame()
    boards = sp.Boards.from_bitboards(samples["black_board"], samples["white_board"], samples["to_move"])
    assert [board.to_move for board in boards] == samples["to_move"].fill_null("black").to_list()
    with pytest.raises(ValueError, match="game 0: to_move is missing"):
        sp.Boards.from_bitboards(samples["black_board"][:1], samples["white_board"][:1], [None])


@pytest.mark.parametrize("moves", [[37, 43], np.array([37, 43], np.int8), ("f5", "d6")])
def test_a_board_comes_from_a_list_of_moves(moves):
    assert sp.Board.from_moves(moves) == sp.Board.from_moves("f5d6")


def test_each_board_can_have_players_of_its_own():
    model = sp.train(EXAMPLE, models="network-players:epochs=2").models["network-players:epochs=2"]
    board = sp.Board.from_moves("f5d6c3d3c4f4f6f3e6e7")
    names = ["random", "nmost", "table"] * 30
    alone = [model.predict(board, black=name, white="nhand")[0] for name in names[:3]]
    assert len(set(alone)) == 3
    assert model.predict([board] * 90, black=names, white="nhand").tolist() == alone * 30
    with pytest.raises(ValueError, match="black has 90 names for 1 boards"):
        model.predict(board, black=names, white="nhand")


@pytest.mark.parametrize("imports", ["gymnasium, selfplay", "selfplay.envs, gymnasium"])
def test_gymnasium_makes_the_environment_by_its_name(imports):
    script = f"""
import {imports}
env = gymnasium.make("selfplay/Othello-v0", opponent="table")
again = gymnasium.make(gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json()))
assert again.reset(seed=0)[0].shape == (8, 8, 2)
print(selfplay.envs.gymnasium_env("table").spec.to_json())
"""
    assert json.loads(run_script(script))["kwargs"]["opponent"] == "table"
