"""Drives the page of `selfplay explore` as a user does. With SCREENSHOTS set, pictures go to that folder."""

import os
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs

from selenium.webdriver import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait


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
        self.browser.execute_script("arguments[0].value = arguments[1]", self.find("#transcript"), text)
        self.find("#transcript").send_keys(Keys.ENTER)
        self.settle()

    def open_files(self, *paths):
        self.find("#file").send_keys("\n".join(str(Path(path).resolve()) for path in paths))
        self.wait_until(lambda: not self.find("#file").get_property("value"))

    def wait_for_analysis(self):
        self.wait_until(lambda: "lost" in self.find("#losses").text)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.browser.execute_script(script, selector)

    @contextmanager
    def unanswered(self, pattern):
        """The browser fails such requests, as it would if the server were away."""
        self.browser.execute_cdp_cmd("Network.enable", {})
        self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": [pattern]})
        try:
            yield
        finally:
            self.browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})

    @property
    def moves(self):
        """Those that lead to the position."""
        return parse_qs(self.browser.current_url.partition("#")[2]).get("moves", [""])[0]

    @property
    def box(self):
        return self.find("#transcript").get_property("value")

    @property
    def chosen_game(self):
        return self.texts("#record option:checked")[0]

    @property
    def status(self):
        return self.find("#status").text

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            self.browser.save_screenshot(Path(folder) / f"{name}.png")
