"""`expert`, `rate` and `analyse`."""

from pathlib import Path

import numpy as np
import pytest
from conftest import printed
from test_operations import assert_is_json, first_legal

import selfplay as sp

WIPEOUT = "f5d6c5f6e7f4g5e6e3"


def test_expert_beats_the_model_and_the_games_are_saved():
    played = sp.match("expert:depth=4:exact=8", "model", games=20, save="games.pgn")
    assert played.score >= 0.9
    assert sp.import_games("games.pgn", "games").games == 20


def test_expert_plays_an_ending_perfectly():
    env = sp.VecEnv(20, 0, auto_reset=False)
    for _ in range(50):
        env.step(env.act("random"))
    values = sp.solve(env.boards, all_moves=True).move_values
    chosen = values[np.arange(20), env.act("expert")]
    assert np.array_equal(chosen, np.nanmax(values, axis=1))


def test_rate_is_the_command():
    [expected] = printed("rate nleast --games 100 --seed 3")
    assert_is_json(sp.rate("nleast", games=100, seed=3), expected)


def test_a_policy_is_rated():
    rated = sp.rate(first_legal, games=400)
    assert (rated.player, rated.games) == ("first_legal", 400)
    assert -250 < rated.elo_low < rated.elo < rated.elo_high < 250


def test_analyse_is_the_command():
    [expected] = printed(f"analyse --moves {WIPEOUT} --player expert:depth=4")
    [game] = sp.analyse(moves=WIPEOUT, player="expert:depth=4")
    assert_is_json(game, expected)
    assert (game.exact_score, game.moves[7].side, game.moves[7].mistake) == (64, "white", True)


def test_analyse_reads_a_file_and_writes_a_page():
    Path("games.txt").write_text(f"f5d6c3\n{WIPEOUT}\n")
    games = sp.analyse("games.txt", player="expert:depth=2", out="page")
    assert [len(game.moves) for game in games] == [3, 9]
    assert "Game 2" in Path("page/index.html").read_text()


def test_analyse_names_an_illegal_move_and_needs_one_source():
    with pytest.raises(ValueError, match="a1"):
        sp.analyse(moves="f5a1")
    with pytest.raises(TypeError, match="either a file or moves"):
        sp.analyse()
