"""NumPy and four Parquet readers read the layouts. The truth is OpenSpiel's replay of the transcripts."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pyspiel
import pytest
from test_readers import READERS, selfplay

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
PASS = 64

# As docs/02-data.md lists them, on a board's rows and columns.
SYMMETRIES = [
    lambda board: board,
    np.flipud,
    lambda board: np.rot90(board, 2),
    np.fliplr,
    lambda board: board.swapaxes(0, 1),
    lambda board: np.rot90(board, 1),
    lambda board: np.rot90(board, 2).swapaxes(0, 1),
    lambda board: np.rot90(board, -1),
]


def games_of(data):
    selfplay(f"export {data} --out games.txt --force")
    lines = Path("games.txt").read_text().split()
    return [
        [8 * (int(row) - 1) + "abcdefgh".index(column) for column, row in zip(line[::2], line[1::2], strict=True)]
        for line in lines
    ]


def discs(state, player):
    """OpenSpiel's planes are the empty squares, the player's discs and the other's."""
    return np.reshape(state.observation_tensor(player), (3, 8, 8))[1:].transpose(1, 2, 0).astype(bool)


def replay(game, moves):
    state = pyspiel.load_game("othello").new_initial_state()
    rows = []
    for turn, action in enumerate(moves):
        if state.legal_actions() == [PASS]:
            state.apply_action(PASS)
        player = state.current_player()
        mask = np.array(state.legal_actions_mask(), dtype=bool)
        rows.append(
            {
                "observation": discs(state, player),
                "legal_action_mask": mask,
                "action": action,
                "game": game,
                "turn": turn,
                "current_player": player,
            }
        )
        state.apply_action(action)
    for row in rows:
        mine, theirs = discs(state, row["current_player"]).sum(axis=(0, 1))
        row["outcome"] = mine - theirs
    return rows


def planes_of(games):
    rows = [row for game, moves in enumerate(games) for row in replay(game, moves)]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def assert_same(arrays, expected):
    assert set(arrays) == set(expected)
    for name in expected:
        np.testing.assert_array_equal(arrays[name], expected[name], err_msg=name)


def bitboards(squares):
    return np.packbits(squares.reshape(-1, 64), axis=1, bitorder="little").view("<u8")[:, 0].tolist()


@pytest.fixture
def labelled():
    selfplay("generate --games 30 --part-games 12 --opening-moves 5 --out games")
    selfplay("label games --player model:depth=1:exact=4 --every 2 --out d")


@pytest.mark.parametrize("data", ["dataset-v1", "import-v1"])
def test_planes_are_the_games_of_a_released_dataset(data):
    shutil.copytree(FIXTURES / data, "d")
    selfplay("export d --out planes.npz --layout planes")
    arrays = np.load("planes.npz")
    assert_same(arrays, planes_of(games_of("d")))
    assert arrays["observation"].dtype == arrays["legal_action_mask"].dtype == bool


def test_options_keep_their_rows_and_values(labelled):
    expected = planes_of(games_of("d"))
    rows = {key: row for row, key in enumerate(zip(expected["game"], expected["turn"], strict=True))}
    expected["move_values"] = np.full((len(rows), 65), np.nan, dtype=np.float32)
    for value in pl.read_parquet("d/values").iter_rows(named=True):
        expected["move_values"][rows[value["game"], value["turn"]], value["square"]] = value["value"]

    selfplay("export games --out table.npz --with game,split")
    table = np.load("table.npz")
    is_training = np.isin(expected["game"], table["game"][table["split"] == "train"])
    kept = is_training & (expected["turn"] % 3 == 0) & (expected["turn"] >= 5)
    selfplay("export d --out planes.npz --layout planes --split train --every 3 --skip-opening")
    assert_same(np.load("planes.npz"), {name: array[kept] for name, array in expected.items()})


def test_each_symmetry_turns_the_board_the_mask_the_action_and_the_values(labelled):
    selfplay("export d --out planes.npz --layout planes --every 10 --augment")
    arrays = dict(np.load("planes.npz"))
    assert (arrays["symmetry"].reshape(-1, 8) == np.arange(8)).all()
    by_square = [arrays["legal_action_mask"], np.eye(65)[arrays["action"]], arrays["move_values"]]
    boards = np.concatenate([arrays["observation"], np.stack(by_square, axis=-1)[:, :64].reshape(-1, 8, 8, 3)], axis=-1)
    for row, board in enumerate(boards):
        np.testing.assert_array_equal(board, SYMMETRIES[row % 8](boards[row - row % 8]))
    assert len({board.tobytes() for board in arrays["observation"][16:24]}) == 8


def test_parquet_holds_the_planes_as_bitboards(labelled):
    for extension in ["npz", "parquet"]:
        selfplay(f"export d --out planes.{extension} --layout planes --every 5 --augment")
    arrays = dict(np.load("planes.npz"))
    expected = {name: array.tolist() for name, array in arrays.items() if array.ndim == 1}
    expected["mover_board"] = bitboards(arrays["observation"][..., 0])
    expected["opponent_board"] = bitboards(arrays["observation"][..., 1])
    expected["legal_moves"] = bitboards(arrays["legal_action_mask"][:, :64])
    for square, values in enumerate(arrays["move_values"].T[:64].tolist()):
        expected[f"v{square}"] = [None if np.isnan(value) else value for value in values]
    for name, reader in READERS.items():
        assert reader("planes.parquet") == expected, name


def test_tokens_come_with_the_position_after_each_move():
    selfplay("generate --games 80 --part-games 30 --out d")
    selfplay("export d --out tokens.npz --layout tokens --with boards,legal,action")
    arrays = dict(np.load("tokens.npz"))
    assert arrays["boards"].shape == (80, 60, 8, 8) and arrays["legal"].shape == (80, 60, 64)
    for game, moves in enumerate(games_of("d")):
        assert arrays["tokens"][game].tolist() == moves + [-1] * (60 - len(moves))
        for place, after in enumerate(replay(game, moves)[1:]):
            assert (arrays["boards"][game, place] == after["observation"] @ [1, -1]).all()
            assert (arrays["legal"][game, place] == after["legal_action_mask"][:64]).all()
            assert arrays["action"][game, place] == after["action"]
        assert not arrays["legal"][game, len(moves) - 1 :].any()


def test_a_selection_of_no_rows_still_reads():
    selfplay("generate --games 3 --out d")
    nothing = "--split test --test-fraction 1e-9"
    for file in ["planes.npz --layout planes", "planes.parquet --layout planes", "table.npz", "table.parquet"]:
        selfplay(f"export d {nothing} --out {file}")
    assert np.load("planes.npz")["observation"].shape == (0, 8, 8, 2)
    assert np.load("table.npz")["discs"].shape == (0, 128)
    assert pl.read_parquet("planes.parquet").shape == (0, 8)
    assert pl.read_parquet("table.parquet").shape == (0, 130)


def test_the_table_has_the_same_actions_in_every_format():
    selfplay("generate --games 20 --out d")
    for extension in ["csv", "parquet", "npz"]:
        selfplay(f"export d --out table.{extension} --every 3 --with action")
    expected = [action for moves in games_of("d") for action in [*moves, None][3::3]]
    assert pl.read_csv("table.csv")["action"].to_list() == expected
    assert pl.read_parquet("table.parquet")["action"].to_list() == expected
    assert np.load("table.npz")["action"].tolist() == [-1 if action is None else action for action in expected]
