"""The page of `selfplay explore`, in Chromium. With SCREENSHOTS set, pictures go to that folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

# After h6, Black has no move.
BEFORE_A_PASS = "f5f6d3g5h5h4f7"
WIPEOUT = "f5d6c5f6e7f4g5e6e3"
DESKTOP, PHONE = 1140, 390
OFFLINE = "--disable-background-networking --disable-component-update --disable-quic --disable-sync --no-first-run --no-proxy-server"


class Page:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def settle(self):
        busy = "return document.querySelector('main').ariaBusy"
        WebDriverWait(self.browser, 30, 0.01).until(lambda browser: browser.execute_script(busy) == "false")

    def wait_until(self, has_happened):
        WebDriverWait(self.browser, 120, 0.05).until(lambda _: has_happened())

    def is_on_screen(self, selector):
        box = self.browser.execute_script("return arguments[0].getBoundingClientRect()", self.find(selector))
        return -1 < box["top"] < box["bottom"] < self.browser.execute_script("return innerHeight") + 1

    def open(self, url):
        self.browser.get("about:blank")
        self.browser.get(url)
        self.settle()

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def choose(self, menu, value):
        Select(self.find(f"#{menu}")).select_by_value(value)
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)
            self.settle()

    def paste(self, text):
        self.find("#transcript").clear()
        self.find("#transcript").send_keys(text, Keys.ENTER)
        self.settle()

    @property
    def moves(self):
        return self.find("#transcript").get_property("value")

    @property
    def status(self):
        return self.find("#status").text

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(Path(folder) / f"{name}.png")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in ["--headless", "--disable-gpu", "--disable-dev-shm-usage", *OFFLINE.split()]:
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root otherwise.
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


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
    page.find("#file").send_keys(str(Path("games.pgn").resolve()))
    page.wait_until(lambda: page.moves == WIPEOUT)
    assert page.all("#record option")[0].text == "1: <i>Ann against Bo"
    assert "Its value is +64, as the empty squares go to the winner" in page.status
    page.wait_until(lambda: page.find("#losses").text.startswith("Discs lost"))
    assert page.all("#plot path.mistake")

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
    page.wait_until(lambda: page.moves == "f5d6c3")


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


@pytest.mark.parametrize("flags", [["--players", "gtp:cmd=selfplay engine --protocol gtp --player search:depth=1"]])
def test_an_outside_engine_is_the_opponent(page):
    page.choose("side", "white")
    assert page.moves == "d3"
    page.click("#board .best")
    assert len(page.moves) == 6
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


def test_a_server_that_has_gone_is_named(page):
    page.browser.execute_cdp_cmd("Network.enable", {})
    page.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": ["*/api/*"]})
    try:
        page.open(page.url)
        assert "Is selfplay explore still running?" in page.find("#error").text
    finally:
        page.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
