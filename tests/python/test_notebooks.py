import re

import nbclient
import nbformat
import pytest
from conftest import ROOT


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb")))
def test_a_notebook_runs_and_draws(name, monkeypatch):
    monkeypatch.setenv("SELFPLAY_GAMES", "4000")
    # On matrices this small, more threads only wait for each other.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    nbclient.execute(notebook, timeout=900)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)


def test_the_lock_pins_every_version_and_names_no_registry():
    lock = (ROOT / "notebooks" / "requirements.txt").read_text()
    pins = [line for line in lock.splitlines() if not line.startswith("#")]
    assert pins and all(re.match(r"[\w.-]+==\d", line) for line in pins)
    assert "://" not in lock
