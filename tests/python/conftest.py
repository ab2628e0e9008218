"""These tests run the binary that `cargo test` built."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{ROOT / 'target' / 'debug'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
