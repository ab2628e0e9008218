"""These tests import the installed package. The `selfplay` on their path is the binary that `cargo test` built."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from selenium import webdriver

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "data" / "example"
PACKAGE_COMMAND = [sys.executable, "-m", "selfplay"]
OFFLINE = "--disable-background-networking --disable-component-update --disable-quic --disable-sync --no-first-run --no-proxy-server"

# A shell's background job ignores Ctrl-C, and the calls that the tests interrupt would run for hours.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{ROOT / 'target' / 'debug'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)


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


def printed(arguments):
    """The JSON that the package's command prints, a value for each line."""
    command = [*PACKAGE_COMMAND, *shlex.split(arguments), "--json"]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


def contents(folder):
    """The bytes of every file in a folder, by name."""
    return {file.relative_to(folder): file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def run_script(source, timeout=300):
    """Runs Python in a process of its own, and gives what it printed."""
    Path("script.py").write_text(source)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, timeout=timeout, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout
