"""The page of `selfplay explore`, in Chromium. With SCREENSHOTS set, pictures go to that folder."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

# After h6, Black has no move.
BEFORE_A_PASS = "f5f6d3g5h5h4f7"
OFFLINE = "--disable-background-networking --disable-component-update --disable-quic --disable-sync --no-first-run --no-proxy-server"


class Page:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def settle(self):
        busy = "return document.querySelector('main').ariaBusy"
        WebDriverWait(self.browser, 30, 0.01).until(lambda browser: browser.execute_script(busy) == "false")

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


@pytest.fixture
def page():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for flag in ["--headless", "--disable-gpu", "--disable-dev-shm-usage", *OFFLINE.split()]:
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root otherwise.
    options.add_argument("--window-size=1140,960")
    with subprocess.Popen(["selfplay", "explore", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
                page = Page(browser, server.stdout.readline().strip())
                page.open(page.url)
                yield page
                assert [entry for entry in browser.get_log("browser") if "400" not in entry["message"]] == []
        finally:
            server.kill()


def selfplay(*arguments):
    return json.loads(subprocess.run(["selfplay", *arguments, "--json"], capture_output=True, check=True).stdout)


def test_a_game_is_played_to_its_end_through_a_pass(page):
    page.choose("side", "white")
    page.paste(BEFORE_A_PASS.upper())
    page.click("#h6")
    assert page.status.startswith("Black passed. White to move.") and page.moves == f"{BEFORE_A_PASS}h6"
    assert {square.get_property("id") for square in page.all("#board .legal")} == {"c5", "e7"}
    assert all(square.text.startswith("≈") for square in page.all("#board .legal"))

    solved = 0
    while legal := page.all("#board .legal"):
        if all(square.text.startswith("=") for square in legal):
            shown = {square.get_property("id"): -int(square.text[1:].replace("−", "-")) for square in legal}
            assert shown == selfplay("solve", "--moves", page.moves, "--all-moves")["moves"]
            solved += 1
        if len(page.moves) in range(46, 50):
            page.photograph("game")
        page.click("#board .best")
    score = selfplay("play", "--moves", page.moves)["black_score"]
    assert solved and page.status.startswith(f"Game over: {'Black' if score > 0 else 'White' if score else 'a draw'}")
    assert len(page.all("#plot circle, #plot rect")) == len(page.moves) // 2 + 1
    page.photograph("end")


def test_undo_and_redo_take_the_reply_with_the_move(page):
    page.click("#f5")
    played = page.moves
    assert len(played) == 4
    page.click("#undo")
    assert page.moves == ""
    page.click("#redo")
    WebDriverWait(page.browser, 30).until(lambda _: page.moves == played)


def test_the_tree_is_walked_by_clicks_and_keys(page):
    page.click("#tree [data-moves=f5]")
    assert page.moves == "f5"
    for key, moves in [(Keys.UP, "c4"), (Keys.DOWN, "f5"), (Keys.DOWN, "e6"), (Keys.DOWN, "e6"), (Keys.LEFT, "")]:
        page.press(key)
        assert page.moves == moves
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert page.moves[:2] == "e6" and len(page.moves) == 4
    by_model = page.find("#tree").text
    page.choose("values", "win or loss")
    assert "random games" in page.find("#tree").text != by_model


def test_a_link_reloads_its_position(page):
    page.choose("rules", "othello6")
    page.choose("player", "nleast")
    page.click("#board .legal")
    moves, status = page.moves, page.status
    page.browser.execute_script("navigator.clipboard.writeText = async (text) => { window.copied = text; }")
    page.click("#copy")
    page.open(page.browser.execute_script("return window.copied"))
    assert (page.moves, page.status, page.find("#player").get_property("value")) == (moves, status, "nleast")
    assert len(page.all("#board button")) == 36


def test_a_bad_transcript_is_explained_and_stays_text(page):
    page.paste("f5<b>")
    assert page.find("#error").text == "move 2: '<b' is not a square from a1 to h8"
    page.open(f"{page.url}#moves=f5d3")
    assert "d3 is not a legal move" in page.find("#error").text and page.status.startswith("Black to move")


def test_it_works_by_keyboard_at_phone_width(page):
    phone = {"width": 360, "height": 1250, "deviceScaleFactor": 1, "mobile": True}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.open(f"{page.url}#moves=f5d6c3d3c4f4")
    assert page.browser.execute_script("return document.documentElement.scrollWidth") == 360
    page.photograph("phone")
    page.open(f"{page.url}#rules=tictactoe")
    page.press(*[Keys.TAB] * 5, Keys.RIGHT, Keys.DOWN, Keys.ENTER)
    assert page.moves[:2] == "b2" and page.moves[2:] in ("a1", "a3", "c1", "c3")
    page.photograph("tictactoe")
