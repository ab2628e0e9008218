"""The progress of a long call, as one line in a terminal or a notebook."""

import contextlib
import logging
import shutil
import sys
import time
from typing import Any

_QUIET_SECONDS = 0.4
_BAR_WIDTH = 30

_is_shown = True


def show_progress(shown: bool) -> None:
    """Turns the progress bar of long calls on or off. It is on at first."""
    global _is_shown
    _is_shown = shown


class _TerminalLine:
    def show(self, text: str) -> None:
        # A terminal that has gone away is no reason to stop the work.
        with contextlib.suppress(OSError, ValueError):
            sys.stderr.write(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K")
            sys.stderr.flush()


class _NotebookLine:
    def __init__(self) -> None:
        self._handle: Any = None

    def show(self, text: str) -> None:
        content = {"text/plain": text} if text else {}
        if self._handle is None:
            self._handle = sys.modules["IPython.display"].display(content, raw=True, display_id=True)
        else:
            self._handle.update(content, raw=True)


def _open_line() -> _TerminalLine | _NotebookLine | None:
    if not _is_shown:
        return None
    if "IPython.display" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return _NotebookLine()
    with contextlib.suppress(AttributeError, ValueError):
        if sys.stderr.isatty():
            return _TerminalLine()
    return None


class Display:
    """What the native module reports to, about ten times a second, on the calling thread."""

    def __init__(self) -> None:
        self._line = _open_line()
        self._text = ""
        self._opened = self._stage_started = time.monotonic()
        self._stage = ""
        self._done = self._done_at_start = 0

    def update(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or done < self._done:
            self._stage, self._stage_started, self._done_at_start = stage, now, done
        self._done = done
        if now - self._opened < _QUIET_SECONDS:
            return
        share = min(done / max(total, 1), 1)
        text = f"{stage:14} {'█' * int(share * _BAR_WIDTH):░<{_BAR_WIDTH}} {share:4.0%}"
        if self._done_at_start < done < total:
            seconds_left = (now - self._stage_started) * (total - done) / (done - self._done_at_start)
            text += f"  {_duration(seconds_left)} left"
        self._show(text)

    def note(self, message: str) -> None:
        self.clear()
        printable = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
        logging.getLogger("selfplay").warning("%s", printable)

    def clear(self) -> None:
        self._show("")

    def _show(self, text: str) -> None:
        if self._line and text != self._text:
            self._text = text
            self._line.show(text)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f}s"
    return f"{seconds / 60:.0f}m" if seconds < 6000 else f"{seconds / 3600:.0f}h"
