"""What the notebooks share: running selfplay, and drawing a board."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

MANIFEST = Path(__file__).resolve().parent.parent / "Cargo.toml"


def games(usual: int) -> int:
    """A notebook's number of games, unless the variable SELFPLAY_GAMES gives another."""
    return int(os.environ.get("SELFPLAY_GAMES", usual))


def selfplay(arguments: str) -> Any:
    """Runs the installed selfplay, or else builds this checkout's, and gives its JSON."""
    build = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(MANIFEST), "--"]
    command = ["selfplay"] if shutil.which("selfplay") else build
    done = subprocess.run([*command, *shlex.split(arguments), "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def squares(bitboards: Any) -> Any:
    """Bitboards as rows of 64 cells, from a1 to h8."""
    return (np.asarray(bitboards, np.uint64)[..., None] >> np.arange(64, dtype=np.uint64) & 1).astype(np.int8)


def label_squares(axes: Axes, title: str) -> None:
    axes.set(title=title, xlim=(-0.5, 7.5), ylim=(7.5, -0.5), aspect="equal")
    axes.set_xticks(range(8), list("abcdefgh"))
    axes.set_yticks(range(8), list("12345678"))
    axes.tick_params(length=0)


def draw_board(axes: Axes, black: int, white: int, title: str) -> None:
    axes.set_facecolor("#1f6b45")
    for lines in (axes.hlines, axes.vlines):
        lines(np.arange(0.5, 7), -0.5, 7.5, color="black", linewidth=0.5)
    for board, colour in ((black, "black"), (white, "white")):
        for square in np.flatnonzero(squares(board)):
            axes.add_patch(Circle((square % 8, square // 8), 0.4, color=colour))
    label_squares(axes, title)
