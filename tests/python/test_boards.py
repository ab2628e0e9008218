"""`Board` and `Boards`."""

import copy
import pickle
from xml.etree import ElementTree

import numpy as np
import pytest

import selfplay as sp

BEFORE_A_PASS = "f5f6d3g5h5h4f7"
WIPE_OUT = "f5d6c5f6e7f4g5e6e3"


@pytest.fixture(scope="module")
def boards():
    """Positions from every stage of a game, with forced passes and ends among them."""
    env = sp.VecEnv(30, 0, auto_reset=False)
    boards = env.boards
    for _ in range(62):
        env.step(env.act("random"))
        boards += env.boards
    assert boards.terminated.any() and (boards.legal_action_mask[:, 64] & ~boards.terminated).any()
    return boards


def test_every_way_of_making_a_board_agrees():
    board = sp.Board.from_moves("f5d6c3")
    others = [
        sp.Board().play("F5").play(43).play(np.uint8(18)),
        sp.Board.from_string(str(board)),
        sp.Board.from_bitboards(board.black, board.white, "white"),
        sp.Board.from_bitboards(np.uint64(board.black), np.uint64(board.white), 1),
        eval(repr(board), vars(sp)),
        pickle.loads(pickle.dumps(board)),
        copy.deepcopy(board),
    ]
    assert set(others) == {board}
    assert board != sp.Board.from_bitboards(board.black, board.white)
    assert (board.to_move, board.current_player, board.turn, board.black_lead) == ("white", 1, 3, 3)
    assert board.legal_moves() == ["d3", "f3", "f4", "g5"]
    with pytest.raises(AttributeError):
        board.black = 0


def test_play_makes_a_forced_pass_and_children_leave_it_to_be_made():
    board = sp.Board.from_moves(BEFORE_A_PASS)
    stuck = board.children()[47]
    assert (stuck.to_move, stuck.legal_moves(), stuck.terminated) == ("black", [], False)
    assert stuck.children() == {64: board.play("h6")}
    assert stuck.play("pass") == stuck.play(64) == sp.Board.from_moves(BEFORE_A_PASS + "h6")
    assert sp.Board.from_moves(WIPE_OUT).children() == {}


def test_a_board_draws_its_discs_and_moves():
    board = sp.Board.from_moves("f5")
    circles = ElementTree.fromstring(board._repr_svg_()).findall("{*}circle")
    drawn = {}
    for circle in circles:
        column, row = (int(circle.get(axis)) // 32 - 1 for axis in ("cx", "cy"))
        drawn.setdefault(circle.get("fill"), []).append(f"{'abcdefgh'[column]}{row + 1}")
    assert list(drawn.values()) == [["e4", "d5", "e5", "f5"], ["d4"], ["f4", "d6", "f6"]]
    assert board.diagram().splitlines()[4::5] == ["4 . . . O X * . .", "Black 4, White 1: white to move"]


def test_a_batch_has_its_boards_attributes(boards):
    names = "black white current_player turn black_lead terminated observation legal_action_mask"
    for name in names.split():
        assert getattr(boards, name).tolist() == [np.asarray(getattr(board, name)).tolist() for board in boards]


def test_every_way_of_making_a_batch_agrees(boards):
    sides = boards.current_player
    assert sp.Boards(list(boards)) == boards
    assert sp.Boards.from_bitboards(boards.black, boards.white, sides) == boards
    assert sp.Boards.from_bitboards(boards.black.tolist(), boards.white.view(np.int64), sides.tolist()) == boards
    assert sp.Boards.from_observation(boards.observation, sides) == boards
    assert sp.Boards.from_observation(np.asfortranarray(boards.observation, float), sides) == boards
    assert sp.Boards.from_observation(boards.observation[sides == 1], "white") == boards[sides == 1]
    assert pickle.loads(pickle.dumps(boards)) == boards
    assert boards[:0] == sp.Boards([]) != boards
    assert boards[:0].children().boards.step([]).observation.shape == (0, 8, 8, 2)


def test_a_batch_is_indexed_as_an_array_is(boards):
    for index in [slice(5, 900, 7), slice(None, None, -3), [4, -1, 4], np.arange(9, dtype="u1"), boards.turn == 9, []]:
        assert boards[index].black.tolist() == boards.black[index].tolist()
    assert boards[-1] == boards[np.int64(len(boards) - 1)] == list(boards)[-1]
    for index in [len(boards), [0, -len(boards) - 1]]:
        with pytest.raises(IndexError):
            boards[index]


def test_the_children_of_a_batch_are_those_of_its_boards(boards):
    children = pickle.loads(pickle.dumps(boards.children()))
    expected = [(parent, *child) for parent, board in enumerate(boards) for child in board.children().items()]
    assert list(zip(children.parent, children.action, children.boards, strict=True)) == expected
    assert boards[children.parent].step(children.action) == children.boards


def test_children_give_the_published_counts_of_lines():
    boards, counts = sp.Boards(sp.Board()), []
    for _ in range(7):
        boards = boards.children().boards
        counts.append(len(boards))
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092]


START = sp.Boards([sp.Board()] * 2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sp.Board.from_moves("f5d3"), "move 2: d3 is not a legal move"),
        (lambda: sp.Board.from_string("XO X"), "65 characters"),
        (lambda: sp.Board.from_bitboards(-1, 0), "black must be an integer from 0"),
        (lambda: sp.Board.from_bitboards(2**64 - 1, 2), "b1 holds both"),
        (lambda: sp.Board.from_bitboards(2**64 - 1, 0, 2), "a side is"),
        (lambda: sp.Board().play("a1"), "a1 is not a legal move for black"),
        (lambda: sp.Board().play("z9"), "not a square"),
        (lambda: sp.Board().play("pass"), "not legal"),
        (lambda: sp.Board().play(-1), "from 0 to 64"),
        (lambda: sp.Board().play(19.0), "from 0 to 64"),
        (lambda: START.step([19, 0]), r"game 1: action 0 \(a1\) is not legal"),
        (lambda: START[[True]], r"must have shape \(2,\)"),
        (lambda: sp.Boards.from_bitboards(START.black, [START[0].white, 0]), "game 1: .* d4 cannot be empty"),
        (lambda: sp.Boards.from_bitboards(START.black, START.white[:1]), r"white must have shape \(2,\)"),
        (lambda: sp.Boards.from_bitboards(START.black / 1, START.white), "black must be integers"),
        (lambda: sp.Boards.from_bitboards(START.black, START.white, [0, -1]), "game 1: to_move must be 0 or 1"),
        (lambda: sp.Boards.from_observation(START[0].observation), r"shape \(N, 8, 8, 2\)"),
        (lambda: sp.Boards.from_observation(START.observation / 2), "game 0: an observation holds only 0 and 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("value", ["f5d6", "", 3, [sp.Board(), "f5"]])
def test_only_boards_make_a_batch(value):
    with pytest.raises(TypeError, match="boards must be"):
        sp.Boards(value)
