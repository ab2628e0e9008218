"""The pages of reports, in Chromium. With SCREENSHOTS set, pictures go to that folder."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from selenium.webdriver import ActionChains, Keys

import selfplay as sp

DESKTOP, PHONE = 1140, 390
LONG_NAME = "a model with a name as long as can be ok"
SWEEP = [f"knn:k={k}:task=regress" for k in range(2, 13)] + [f"ridge:name={LONG_NAME}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    data = sp.generate(600, folder / "data")
    main = sp.train(data, out=folder / "main", models=["linear", "ridge", "tree", "knn", "features", "win", "floor"])
    sweep = sp.train(data, out=folder / "sweep", models=SWEEP, curve=True)
    sp.compare([main, sweep], out=folder / "compared")
    return folder


def show(browser, report, width=DESKTOP, scheme="light"):
    screen = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )
    browser.get((report / "index.html").as_uri())
    assert browser.get_log("browser") == []
    if "SCREENSHOTS" in os.environ:
        browser.save_screenshot(Path(os.environ["SCREENSHOTS"]) / f"{report.name}-{width}-{scheme}.png")
    return browser.find_element("css selector", "svg.chart")


def picked(chart):
    return [*{series.get_attribute("data-name") for series in chart.find_elements("css selector", ".series.picked")}]


def test_a_reader_points_at_values_and_picks_series(browser, folder):
    chart = show(browser, folder / "main")
    readout = browser.find_element("css selector", "output")
    point = chart.find_elements("css selector", ".series[data-name='mean'] .point")[2]
    ActionChains(browser).move_to_element(point).perform()
    [row] = [row for row in sp.train(folder / "data", models=["mean"], turns=["30"]).metrics if row.split == "test"]
    assert "mean" in readout.text and f"{row.mae:.2f}" in readout.text

    chart.find_element("css selector", ".series[data-name='knn'] .key").click()
    assert picked(chart) == ["knn"]


def test_the_keyboard_does_the_same(browser, folder):
    chart = show(browser, folder / "main")
    readout = browser.find_element("css selector", "output")
    browser.execute_script("arguments[0].focus()", chart)
    texts = []
    for key in [Keys.RIGHT, Keys.RIGHT, Keys.UP]:
        ActionChains(browser).send_keys(key).perform()
        texts.append(readout.text)
    ActionChains(browser).send_keys(Keys.ENTER).perform()
    assert len(set(texts)) == 3 and picked(chart)[0] in texts[2]
    ActionChains(browser).send_keys(Keys.ESCAPE).perform()
    assert picked(chart) == []


@pytest.mark.parametrize("report", ["main", "sweep", "compared"])
@pytest.mark.parametrize(("width", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_nothing_is_off_screen_cut_or_too_small(browser, folder, report, width, scheme):
    show(browser, folder / report, width, scheme)
    faults = browser.execute_script("""
        document.querySelectorAll("details").forEach((details) => (details.open = true));
        const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
        for (const text of document.querySelectorAll("svg.chart text")) {
            const [box, chart] = [text, text.closest("svg")].map((part) => part.getBoundingClientRect());
            const isCut = box.left < chart.left - 1 || box.right > Math.min(chart.right, innerWidth) + 1;
            if (text.textContent && (isCut || box.height < 9)) faults.push(text.textContent);
        }
        return faults;
    """)
    assert faults == []


def test_the_first_chart_tells_the_story_and_each_model_has_one_colour_of_its_own(folder):
    def colours(file):
        series = [group for group in ElementTree.parse(file).iter() if "data-name" in group.attrib]
        painted = [(one.get("data-name"), part.get("stroke")) for one in series for part in one.iter()]
        return {name: colour for name, colour in reversed(painted) if colour and colour.startswith("#")}

    first = colours(folder / "sweep" / "charts" / "mae.svg")
    assert len(first) == 13 and len(set(first.values())) == 13
    assert colours(folder / "sweep" / "charts" / "curve-turn-30.svg").items() <= first.items()
    assert len(list((folder / "sweep" / "charts").glob("curve-model-*.svg"))) == 12

    series = [
        group
        for group in ElementTree.parse(folder / "main" / "charts" / "mae.svg").iter()
        if "data-name" in group.attrib
    ]
    faint = {one.get("data-name") for one in series if one.get("opacity")}
    assert {one.get("data-name") for one in series} - faint == {"features", "mean", "noise floor"} and len(faint) == 4
