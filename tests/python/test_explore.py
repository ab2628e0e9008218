"""The page of `selfplay explore`, in Chromium."""

import json
import re
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from explore_page import Page
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select

# After h6, Black has no move.
BEFORE_A_PASS = "f5f6d3g5h5h4f7"
WIPEOUT = "f5d6c5f6e7f4g5e6e3"
WHOLE_GAME = (
    "e6f4f3d6c4b4e3d2g4e7d3c5c7g2f6e2d1f5b3h3a4e1b5c2e8f7c1b1c3d7"
    "h5h4h1b7g8h6g6a6f8f2a5b2g5h7g1g7a2g3d8a1h8c6f1b6b8h2a8a3a7c8"
)
# Its last twelve moves, which are quick to analyse.
ENDING_FROM = 2 * 48
DESKTOP, PHONE = 1140, 390


@pytest.fixture
def width():
    return DESKTOP


@pytest.fixture
def flags():
    return []


@pytest.fixture
def page(browser, width, flags):
    screen = {"width": width, "height": 844 if width == PHONE else 960, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    command = ["selfplay", "explore", "--port", "0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = Page(browser, server.stdout.readline().strip())
            page.open(page.url)
            yield page
            browser.get("about:blank")
            assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []
        finally:
            server.kill()


at_both_widths = pytest.mark.parametrize("width", [DESKTOP, PHONE])


def selfplay(*arguments):
    return json.loads(subprocess.run(["selfplay", *arguments, "--json"], capture_output=True, check=True).stdout)


def test_a_game_is_played_to_its_end_through_a_pass(page):
    page.choose("side", "white")
    page.paste(BEFORE_A_PASS.upper())
    page.click("#h6")
    assert page.status.startswith("Black has no move, and passes. Your turn, as White.")
    assert {square.get_property("id") for square in page.all("#board .legal")} == {"c5", "e7"}
    assert all(square.text.startswith("≈") for square in page.all("#board .legal"))

    solved = 0
    faces = "return [...document.querySelectorAll('#board .legal')].map((square) => [square.id, square.textContent])"
    while legal := dict(page.browser.execute_script(faces)):
        if all(text.startswith("=") for text in legal.values()):
            shown = {square: -int(text[1:].replace("−", "-")) for square, text in legal.items()}
            assert shown == selfplay("solve", "--moves", page.moves, "--all-moves")["moves"]
            solved += 1
        page.click("#board .best")
    score = selfplay("play", "--moves", page.moves)["black_score"]
    assert solved and page.status.startswith(f"Game over: {'Black' if score > 0 else 'White' if score else 'a draw'}")
    assert len(page.all("#plot .value")) == len(page.moves) // 2 + 1


@at_both_widths
def test_a_game_is_opened_studied_and_returned_to(page, width):
    Path("games.pgn").write_text(f'[Black "<i>Ann"]\n[White "Bo"]\n\n{WIPEOUT}\n\n[Black "Cy"]\n\n1. f5 f6\n')
    page.open_files("games.pgn")
    assert (page.moves, page.chosen_game) == (WIPEOUT, "1: <i>Ann 64–0 Bo")
    assert "Its value is +64, as the empty squares go to the winner" in page.status
    page.wait_for_analysis()
    assert page.find("#decision").text.startswith("Move 8 decided the game: White played e6")

    page.click("#line .mistake[data-turn='8']")
    assert page.find("#verdict").text.startswith("Move 8: White's e6 lost")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= width
    page.photograph(f"study-{width}")
    page.click("#back")
    page.click("#board .best")
    assert page.moves[:14] == WIPEOUT[:14] and page.moves[14:16] != "e6"
    page.click("#resume")
    page.click("#last")
    assert page.moves == WIPEOUT
    page.choose("record", "1")
    assert page.moves == "f5f6"


@at_both_widths
def test_the_page_says_what_analyse_says_and_its_marks_show_side_and_size(page, width):
    ending = f"{selfplay('solve', '--moves', WHOLE_GAME[:ENDING_FROM])['board']} {WHOLE_GAME[ENDING_FROM:]}"
    page.paste(ending)
    page.wait_for_analysis()
    printed = subprocess.check_output(["selfplay", "analyse", f"--moves={ending}"], text=True)
    assert printed.endswith(f"\n{page.find('#decision').text}\n{page.find('#losses').text}\n")

    game = selfplay("analyse", f"--moves={ending}")
    mistakes = [move for move in game["moves"] if move["mistake"]]
    assert {move["side"] for move in mistakes} == {"black", "white"}
    assert page.texts("#line .mistake") == [f"{m['turn']} {m['played']} −{m['loss']:.0f}" for m in mistakes]
    for mistake, mark in zip(mistakes, page.all("#plot .mistake"), strict=True):
        assert mark.get_attribute("class") == f"mistake {mistake['side']}"
    radii = [float(mark.get_attribute("r")) for mark in page.all("#plot .mistake")]
    areas = [radius**2 / mistake["loss"] for radius, mistake in zip(radii, mistakes, strict=True)]
    assert max(areas) / min(areas) < 1.1 < max(radii) / min(radii)

    page.click("#line .deciding")
    assert len(page.all("#plot .deciding")) == 1
    assert re.match(rf"Move {game['deciding_move']}: .* with the line \w\d \w\d ", page.find("#verdict").text)


def test_a_pasted_game_is_never_cut_and_its_text_stays(page):
    page.choose("values", "built-in model")
    page.paste("f5 d6 c3\nd3 c4")
    assert page.moves == "f5d6c3d3c4"
    page.click("#back")
    assert page.box == "f5 d6 c3\nd3 c4"

    typo = f"{WHOLE_GAME[:60]}\n{WHOLE_GAME[60:].replace('g8', 'g9')}"
    page.paste(typo.replace("\n", ""))
    message = page.find("#paste-error").text
    page.paste(typo)
    assert message.startswith("move 35") and page.find("#paste-error").text == message
    page.click("#back")
    assert (page.moves, page.box) == ("f5d6c3", typo)


def test_load_in_the_midst_of_a_game_keeps_it_whole(page):
    page.open(f"{page.url}#values=built-in+model&moves={WHOLE_GAME}")
    page.click("#line [data-turn='35']")
    page.click("#paste button")
    assert (page.moves, page.box, len(page.all("#line button"))) == (WHOLE_GAME[:70], WHOLE_GAME, 60)


def write_wthor(players, games):
    """Each game has Black's number, White's, and its moves."""
    header = struct.Struct("<4BIHH4B")
    names = b"".join(name.encode("cp1252").ljust(20, b"\0") for name in players)
    Path("WTH.JOU").write_bytes(header.pack(20, 1, 1, 1, 0, len(players), 0, 0, 0, 0, 0) + names)
    records = b""
    for black, white, moves in games:
        codes = bytes(10 * int(row) + ord(column) - ord("a") + 1 for column, row in re.findall("(.)(.)", moves))
        records += struct.pack("<3H2B60s", 0, black, white, 0, 0, codes)
    Path("games.wtb").write_bytes(header.pack(20, 1, 1, 1, len(games), 0, 1999, 8, 0, 0, 0) + records)


@pytest.mark.parametrize("choices", [["games.wtb WTH.JOU"], ["games.wtb", "WTH.JOU"], ["WTH.JOU", "games.wtb"]])
def test_a_wthor_file_has_names_results_and_a_year_and_can_be_searched(page, choices):
    write_wthor(["Ann", "Léger Bo", "Cy"], [(0, 2, WIPEOUT), (1, 0, WHOLE_GAME), (2, 1, "f5d6")])
    page.choose("values", "built-in model")
    for names in choices:
        page.open_files(*names.split())
        assert not page.find("#paste-error").text
        assert bool(page.find("#file-note").text) == (names != choices[-1])
    titles = ["1: Ann 64–0 Cy, 1999", "2: Léger Bo 26–38 Ann, 1999", "3: Cy against Léger Bo, unfinished, 1999"]
    assert page.texts("#record option") == ["3 games", *titles]
    page.find("#search").send_keys("leger ANN")
    assert page.texts("#record option") == ["1 of 3 games", titles[1]] and page.chosen_game == "1 of 3 games"
    page.choose("record", "1")
    assert (page.moves, page.chosen_game) == (WHOLE_GAME, titles[1])


def test_the_menu_of_games_follows_back_and_new_game(page):
    Path("games.txt").write_text("f5d6\nf5d3\nf5f6\n")
    page.choose("values", "built-in model")
    page.open_files("games.txt")
    assert "line 2" in page.find("#file-note").text
    page.choose("record", "2")
    page.click("#restart")
    assert page.chosen_game == "3 games"
    for moves, number in [("f5f6", "3:"), ("f5d6", "1:")]:
        page.browser.back()
        page.wait_until(lambda moves=moves: page.box == moves)
        assert page.chosen_game.startswith(number)


@at_both_widths
def test_stepping_through_a_game_with_a_pass_moves_nothing_and_cuts_nothing(page, width):
    page.paste(f"{BEFORE_A_PASS}h6c5d6")
    assert page.texts("#line li")[8] == "pass"
    page.click("#first")
    places = "return [...document.querySelectorAll('button')].map((button) => [button.offsetLeft, button.offsetTop])"
    cut = "return ['status', 'verdict', 'decision', 'player'].filter((id) => { const box = document.getElementById(id); return box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth; })"
    before = page.browser.execute_script(places)
    page.wait_for_analysis()
    for _ in range(10):
        page.click("#forward")
        assert page.browser.execute_script(places) == before and not page.browser.execute_script(cut)


@pytest.mark.parametrize("width", [PHONE])
def test_a_phone_shows_the_opponents_whole_name(page):
    text_width = """const pen = document.createElement('canvas').getContext('2d');
        pen.font = getComputedStyle(arguments[0]).font;
        return Math.max(...[...arguments[0].options].map(({ text }) => pen.measureText(text).width))"""
    menu = page.find("#player")
    assert page.browser.execute_script(text_width, menu) < menu.size["width"] - 30


def test_a_reload_while_the_computer_thinks_gets_its_reply(page):
    with page.unanswered("*/api/reply*"):
        page.click("#f5")
        assert "thinking" in page.status
        page.browser.refresh()
    page.wait_until(lambda: len(page.moves) == 4)
    page.paste("f5d6c3")
    page.browser.refresh()
    page.settle()
    assert page.moves == "f5d6c3"


def test_values_deepen_and_play_goes_on_meanwhile(page):
    page.paste("(;GM[Othello]B[F5]W[D6];)")
    page.wait_until(lambda: page.find("main").get_attribute("data-effort") != "0")
    page.click("#c3")
    assert page.moves.startswith("f5d6c3") and len(page.moves) == 8


def test_undo_and_redo_take_the_reply_with_the_move_and_outlast_a_reload(page):
    page.click("#f5")
    played = page.moves
    assert len(played) == 4
    page.click("#undo")
    page.open(page.browser.current_url)
    assert page.moves == ""
    page.click("#redo")
    assert page.moves == played


def test_back_returns_to_the_game_after_a_change_of_rules(page):
    page.paste("f5d6c3")
    assert "Computer's move" in page.status
    page.choose("rules", "tictactoe")
    page.browser.back()
    page.wait_until(lambda: page.box == "f5d6c3")


def test_up_and_down_belong_to_the_tree(page):
    # These values never deepen, so the tree holds still.
    page.choose("values", "win or loss")
    assert "random games" in page.find("#tree").text
    page.click("#tree [data-moves=f5]")
    page.find("#copy").send_keys(Keys.UP)
    page.settle()
    assert page.moves == "f5"
    page.browser.execute_script("document.getElementById('tree').focus()")
    for key, moves in [(Keys.UP, "c4"), (Keys.DOWN, "f5"), (Keys.DOWN, "e6"), (Keys.DOWN, "e6"), (Keys.LEFT, "")]:
        page.press(key)
        assert page.moves == moves


def test_a_link_reloads_its_position_and_an_unknown_choice_is_named(page):
    page.choose("rules", "othello6")
    page.choose("player", "nleast")
    page.click("#board .legal")
    moves, status = page.moves, page.status
    page.browser.execute_script("navigator.clipboard.writeText = async (text) => { window.copied = text; }")
    page.click("#copy")
    page.open(page.browser.execute_script("return window.copied"))
    assert (page.moves, page.status, page.find("#player").get_property("value")) == (moves, status, "nleast")
    assert len(page.all("#board button")) == 36
    page.open(f"{page.url}#rules=chess&player=nobody")
    assert "chess" in page.find("#error").text and "nobody" in page.find("#error").text


@at_both_widths
def test_a_bad_transcript_is_explained_on_screen_and_stays_text(page):
    page.paste("f5<b>")
    assert page.find("#paste-error").text == "move 2: '<b' is not a square from a1 to h8"
    assert page.is_on_screen("#paste-error")
    page.open(f"{page.url}#moves=f5d3")
    assert "d3 is not a legal move" in page.find("#error").text and page.status.startswith("Your turn, as Black")


@pytest.mark.parametrize("rules", ["othello4", "othello6", "tictactoe", "knights5"])
def test_each_games_example_moves_are_legal(page, rules):
    page.choose("rules", rules)
    example = page.find("#transcript").get_attribute("placeholder").split()[-1]
    page.paste(example)
    assert (page.moves, page.find("#paste-error").text) == (example, "")


@at_both_widths
def test_it_works_by_keyboard(page, width):
    page.open(f"{page.url}#rules=tictactoe")
    page.press(*[Keys.TAB] * 5, Keys.RIGHT, Keys.DOWN, Keys.ENTER)
    assert page.moves[:2] == "b2" and page.moves[2:] in ("a1", "a3", "c1", "c3")
    page.photograph(f"tictactoe-{width}")


def engine(protocol):
    return ["--players", f"{protocol}:cmd=selfplay engine --protocol {protocol} --player search:depth=1"]


@pytest.mark.parametrize(("flags", "width"), [(engine("gtp"), DESKTOP), (engine("nboard"), PHONE)])
def test_an_outside_engine_is_the_opponent(page, width):
    page.choose("side", "white")
    assert page.moves == "d3"
    page.click("#board .best")
    assert len(page.moves) == 6
    page.click("#undo")
    page.click("#board .legal:not(.best)")
    assert len(page.moves) == 6 and not page.find("#error").text
    page.photograph(f"engine-{width}")
    assert "Elo" in Select(page.find("#player")).options[1].text


@pytest.mark.parametrize("flags", [["--model", str(ROOT / "reports/example/models/ridge.model")]])
def test_a_model_warns_of_a_turn_that_it_was_not_trained_on(page):
    page.paste("f5d6c3")
    assert "turn" in page.find("#warning").text


def test_it_follows_a_dark_theme(page):
    background = (
        "return getComputedStyle(document.documentElement).backgroundColor + getComputedStyle(document.body).color"
    )
    light = page.browser.execute_script(background)
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    assert page.browser.execute_script(background) != light
    page.open(f"{page.url}#rules=knights8&moves=d4e4")
    page.photograph("dark")


def test_a_server_that_has_gone_is_named_and_the_page_goes_on_when_it_is_back(page):
    for act in [lambda: page.open(page.url), lambda: page.choose("rules", "tictactoe")]:
        with page.unanswered("*/api/*"):
            act()
            assert "Is selfplay explore still running?" in page.find("#error").text
        page.wait_until(lambda: page.all("#board .legal") and not page.find("#error").text)
    page.click("#b2")
    assert len(page.moves) == 4
