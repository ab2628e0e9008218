"""Each function does what its command does, with the same defaults."""

import inspect
import pickle
import shutil
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from conftest import EXAMPLE, ROOT, contents, printed

import selfplay as sp


def assert_is_json(result, expected):
    assert result.to_dict() == expected
    assert {key: getattr(result, key) for key in expected} == expected
    declared = {name for kind in type(result).__mro__ for name in inspect.get_annotations(kind)}
    assert set(expected) <= declared
    assert pickle.loads(pickle.dumps(result)).to_dict() == expected


def without(result, *keys):
    return {key: value for key, value in result.items() if key not in keys}


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        ("--players table,random --seed 3", {"players": ["table", "random"], "seed": 3, "threads": 1}),
        ("--black nleast,table --every 7", {"black": "nleast,table", "every": 7}),
        ("--white random --opening-moves 6", {"white": "random", "opening_moves": 6}),
        ("--exact-empties 4 --part-games 64 --shard 2/3", {"exact_empties": 4, "part_games": 64, "shard": (2, 3)}),
    ],
)
def test_generate(flags, arguments):
    [expected] = printed(f"generate --games 300 --out theirs {flags}")
    data = sp.generate(games=300, out="ours", **arguments)
    assert_is_json(data, expected)
    assert isinstance(data, sp.Dataset)
    assert contents(data) == contents("theirs")


def test_merge_joins_shards_into_the_whole_run():
    shards = [sp.generate(200, f"shard-{index}", shard=f"{index}/2") for index in (1, 2)]
    assert_is_json(sp.merge(shards, "ours"), *printed("merge shard-1 shard-2 --out theirs"))
    assert sp.Dataset("ours").frame("games").equals(sp.generate(200, "whole").frame("games"))


def test_verify_lists_damage():
    data = sp.generate(100, "data")
    assert sp.verify(data)
    next(data.path.glob("samples/*")).write_bytes(b"PAR1")
    verified = sp.verify(data)
    assert not verified
    assert "samples" in verified.faults[0]


def test_export_and_import():
    data = sp.generate(100, "data")
    [expected] = printed("export data --out table.csv --with game,split")
    assert_is_json(sp.export(data, "ours.csv", with_=["game", "split"]), expected | {"file": "ours.csv"})
    assert Path("ours.csv").read_bytes() == Path("table.csv").read_bytes()

    sp.export(data, "games.pgn")
    imported = sp.import_games(Path().glob("*.pgn"), "ours", keep_duplicates=True)
    assert_is_json(imported, *printed("import games.pgn --out theirs --keep-duplicates"))
    assert imported.frame("games")["moves"].equals(data.frame("games")["moves"])


def test_an_import_of_no_games_raises():
    Path("games.txt").write_text("f5d6\n")
    with pytest.raises(ValueError, match="no finished game.*unfinished=1"):
        sp.import_games("games.txt", "data")


def test_label():
    data = sp.generate(20, "data")
    [expected] = printed("label data --player model:depth=1 --out theirs")
    labelled = sp.label(data, "model:depth=1", "ours")
    assert_is_json(labelled, expected | {"dataset": "ours"})
    assert labelled.has_values and not data.has_values
    assert contents(labelled) == contents("theirs")
    assert len(labelled.frame("values")) == labelled.values


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("--models mean,ridge", {"models": "mean,ridge"}),
        ("--models ridge --alpha auto --split position", {"models": ["ridge"], "alpha": "auto", "split": "position"}),
        ("--models ridge:alpha=9 --turns 10,21-25", {"models": ["ridge:alpha=9"], "turns": [10, "21-25"]}),
        ("--models ridge --folds 3 --split-seed 5", {"models": "ridge", "folds": 3, "split_seed": 5}),
    ],
)
def test_train(flags, arguments):
    data = sp.generate(500, "data")
    [expected] = printed(f"train data --out theirs {flags}")
    assert_is_json(sp.train(data, out="ours", **arguments), expected | {"report": "ours"})
    assert contents("ours/models") == contents("theirs/models")


def test_training_with_no_out_writes_nothing():
    trained = sp.train(EXAMPLE, models="ridge")
    assert list(Path().iterdir()) == []
    assert trained.models["ridge"].turns == [10, 20, 30, 40, 50, 60]
    assert pl.DataFrame(trained.metrics)["mae"][0] == trained.metrics[0].mae
    with pytest.raises(ValueError, match="no report"):
        sp.compare([trained, trained], "comparison")


def test_predictions_come_from_frames_and_files():
    data = sp.generate(500, "data")
    frame = data.frame("samples").select("game", "turn", prediction=pl.col("last_score") + 3)
    frame.write_parquet("mine.parquet")
    arrays = {column.name: column.to_numpy() for column in frame}
    sources = {"frame": frame, "arrays": arrays, "file": Path("mine.parquet")}
    trained = sp.train(data, models="mean", predictions=sources)
    for name in sources:
        errors = [row.mae for row in trained.metrics if row.model == name and row.split == "test"]
        assert errors == pytest.approx([3] * 6)

    with pytest.raises(ValueError, match="'mine' have no column 'turn'"):
        sp.train(data, predictions={"mine": frame.drop("turn")})
    with pytest.raises(ValueError, match="'game'.*int64"):
        sp.train(data, predictions={"mine": frame.with_columns(pl.col("game") + 0.5)})


def test_predictions_in_memory_show_their_split_or_their_fold():
    data = sp.generate(200, "data")
    sp.export(data, "rows.parquet", with_="game,split,fold,unseen", folds=3)
    rows = pl.read_parquet("rows.parquet").with_columns(prediction=0.0)
    assert rows["unseen"].dtype == pl.Boolean
    trained = sp.train(data, models="mean", folds=3, predictions={"mine": rows})
    unseen = [row.rows for row in trained.metrics if row.model == "mine" and row.split == "unseen"]
    assert sum(unseen) == rows["unseen"].sum()
    assert set(data.arrays("tokens", with_="fold", folds=3)["fold"]) == {0, 1, 2}

    with pytest.raises(ValueError, match="needs the column fold"):
        sp.train(data, models="mean", folds=3, predictions={"mine": rows.drop("fold")})
    with pytest.raises(ValueError, match="another split"):
        sp.train(data, models="mean", split_seed=1, predictions={"mine": rows.drop("fold")})


def test_compare():
    reports = [sp.train(sp.generate(300, f"data-{seed}", seed=seed), f"r{seed}", models="ridge") for seed in (1, 2)]
    fresh = sp.generate(300, "fresh", seed=3)
    [expected] = printed("compare r1 r2 --on fresh --out theirs")
    assert_is_json(sp.compare(reports, "ours", on=fresh), expected | {"report": "ours"})


def test_improve():
    [expected] = printed("improve --out theirs.model --rounds 1 --games 20 --match-games 2")
    improved = sp.improve("ours.model", rounds=1, games=20, match_games=2)
    assert improved.to_dict().keys() == expected.keys()
    assert without(improved.rounds[0], "seconds") == without(expected["rounds"][0], "seconds")
    assert sp.Model.load(improved.file) == sp.Model.load("theirs.model")


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("", {}),
        ("--colour white --opening-moves 2 --seed 4", {"colour": "white", "opening_moves": 2, "seed": 4}),
        ("--sprt 0,50", {"sprt": (0, 50)}),
    ],
)
def test_match(flags, arguments):
    [expected] = printed(f"match table random --games 200 {flags}")
    played = sp.match("table", "random", games=200, **arguments)
    assert_is_json(played, expected | {"cpu_seconds": played.cpu_seconds})


def first_legal(observation, legal_action_mask):
    return np.argmax(legal_action_mask, axis=1)


def test_a_policy_plays_a_match_in_batches():
    sizes = []

    def greedy(observation, legal_action_mask):
        sizes.append(len(observation))
        return first_legal(observation, legal_action_mask)

    played = sp.match(greedy, first_legal, games=400)
    # Each opening is played with both colours, so equal players share the points exactly.
    assert (played.players, played.score) == (["greedy", "first_legal"], 0.5)
    assert max(sizes) >= 100


def test_a_policy_is_charged_for_its_work_and_not_for_its_sleep():
    spent = {"asleep": 0.0, "working": 0.0}

    def sleeper(observation, legal_action_mask):
        time.sleep(0.02)
        spent["asleep"] += 0.02
        return first_legal(observation, legal_action_mask)

    def worker(observation, legal_action_mask):
        started = time.thread_time()
        sum(range(100_000))
        spent["working"] += time.thread_time() - started
        return first_legal(observation, legal_action_mask)

    of_sleeper, of_worker = sp.match(sleeper, worker, games=2).cpu_seconds
    assert of_sleeper < spent["asleep"] / 2
    assert of_worker >= spent["working"]


def test_a_policys_exception_comes_through_unchanged():
    mine = LookupError("mine")

    def failing(observation, legal_action_mask):
        raise mine

    with pytest.raises(LookupError) as raised:
        sp.match("table", failing, games=10)
    assert raised.value is mine
    with pytest.raises(ValueError, match="game 0"):
        sp.match(lambda observation, _: np.full(len(observation), 27), "table", games=10)


def test_a_round_robin_draws_only_when_asked():
    played = sp.match("random", "table", "nleast", games=100)
    assert (len(played.pairs), played.ratings[-1].player) == (3, "random")
    assert list(Path().iterdir()) == []


def boards_after(turn, count):
    moves = sp.Dataset(EXAMPLE).frame("games")["moves"][:count]
    squares = [[f"{'abcdefgh'[square % 8]}{square // 8 + 1}" for square in game[:turn]] for game in moves]
    return ["".join(game) for game in squares]


def test_solve_gives_a_known_score():
    board = sp.Board.from_string("--OX-OO---OOOO-X-OOOO-OX-OOOOOXXXOOXXOXX-OOOOOOXXOXX-O-XO--XXXXX X")
    solved = sp.solve(board)
    assert (solved.score.tolist(), solved.best.tolist(), solved.move_values) == ([32], [54], None)
    assert sp.solve([], all_moves=True).move_values.shape == (0, 65)


def test_perfect_play_ends_on_the_solved_score():
    env = sp.VecEnv(200, 0, auto_reset=False, reward="discs")
    state = env.reset([sp.Board.from_moves(moves) for moves in boards_after(52, 200)])
    expected = sp.solve(env.boards).score * (1 - 2 * state.current_player.astype(int))
    passes = 0
    while not state.terminated.all():
        solved = sp.solve(env.boards, all_moves=True)
        live = ~state.terminated
        assert np.array_equal(~np.isnan(solved.move_values[live]), state.legal_action_mask[live])
        assert np.array_equal(np.nanmax(solved.move_values, axis=1), solved.score)
        passes += np.sum(solved.best[live] == 64)
        state = env.step(solved.best)
    assert passes > 0
    assert np.array_equal(sp.solve(env.boards).score * (1 - 2 * state.current_player.astype(int)), expected)


def test_solve_refuses_years_unless_it_has_a_time_limit():
    with pytest.raises(ValueError, match="years"):
        sp.solve(sp.Board())
    solved = sp.solve(sp.Board(), time_limit=0.05)
    assert not solved.exact[0] and solved.score_low[0] < solved.score_high[0]


@pytest.mark.parametrize("name", ["built-in", "ridge.model"])
def test_a_model_predicts_as_the_command_does(name):
    shutil.copy(ROOT / "reports/example/models/ridge.model", ".")
    transcripts = boards_after(31, 3)
    expected = [printed(f"predict {name} --moves {moves}")[0] for moves in transcripts]
    boards = [sp.Board.from_moves(moves) for moves in transcripts]
    model = sp.Model.load(name)
    model.save("copy.model")
    for copy in (model, sp.Model.load("copy.model"), pickle.loads(pickle.dumps(model))):
        assert copy.predict(boards).tolist() == [line["black_score"] for line in expected]
        assert copy.predict_win(boards).tolist() == [line["black_win"] for line in expected]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: sp.generate(10, "data", players="nlest"), ValueError, "did you mean 'nleast'"),
        (
            lambda: sp.generate(10, "data", players="table", black="table"),
            ValueError,
            "^players cannot be used with black",
        ),
        (lambda: sp.generate(10, "data", players=[]), ValueError, "player"),
        (lambda: sp.generate(-1, "data"), ValueError, "games=-1 is out of range"),
        (lambda: sp.generate(0, "data"), ValueError, "^games must be from 1"),
        (lambda: sp.generate(1e4, "data"), TypeError, "'games'"),
        (lambda: sp.generate(10, "data", every=0), ValueError, "from 1 to 60"),
        (lambda: sp.generate(10, "data", threads=0), ValueError, "threads"),
        (lambda: sp.generate(10, "data", shard=(0, 2)), ValueError, "shard"),
        (lambda: sp.generate(10, "data", openings="absent"), FileNotFoundError, "absent"),
        (lambda: sp.Dataset("absent"), FileNotFoundError, "absent"),
        (lambda: sp.Model.load(EXAMPLE / "manifest.json"), ValueError, "not a selfplay model"),
        (lambda: sp.Model.load("built-in").predict([], black="table"), ValueError, "both"),
        (lambda: sp.train([]), ValueError, "data cannot be empty"),
        (lambda: sp.train(EXAMPLE, models=[]), ValueError, "models cannot be empty"),
        (lambda: sp.generate(10, ""), ValueError, "out cannot be empty"),
        (lambda: sp.train(EXAMPLE, skip_openings=True), TypeError, "'skip_openings'"),
        (lambda: sp.export(EXAMPLE, "a.pgn", skip_opening=True), ValueError, "so skip_opening does not"),
        (lambda: sp.export(EXAMPLE, "a.csv", with_="legal"), ValueError, "^with_ legal needs layout tokens"),
        (lambda: sp.train(EXAMPLE, test_fraction=float("nan")), ValueError, "fraction"),
        (lambda: sp.train(EXAMPLE, alpha="best"), ValueError, "alpha"),
        (lambda: sp.match("table", games=10), ValueError, "from 2"),
        (lambda: sp.match("table", "table", games=10, colour="red"), ValueError, "black, white"),
        (lambda: sp.solve("f5d6"), TypeError, "boards"),
    ],
)
def test_a_mistake_raises_its_own_kind_and_writes_nothing(call, kind, message):
    with pytest.raises(kind, match=message):
        call()
    assert list(Path().iterdir()) == []


def test_another_run_is_kept_unless_forced():
    before = contents(sp.generate(10, "data"))
    with pytest.raises(FileExistsError):
        sp.generate(10, "data", seed=1)
    assert contents("data") == before
    assert contents(sp.generate(10, "data", seed=1, force=True)) != before
