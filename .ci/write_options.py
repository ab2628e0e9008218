"""Writes the file from which type checkers and editors learn each operation's arguments.

Install the package, and run: python .ci/write_options.py python/selfplay/_options.py
"""

import inspect
import sys
from pathlib import Path

import selfplay
from selfplay._requests import options_of

HEADER = '''"""The keyword arguments of each operation. `.ci/write_options.py` writes them from the library's requests."""

from collections.abc import Iterable
from typing import TypedDict

from selfplay._results import StrPath
'''


def source() -> str:
    text = HEADER
    for name, function in sorted((vars(selfplay) | dict(vars(selfplay.Dataset))).items()):
        if inspect.isfunction(function) and hasattr(function, "__signature__"):
            text += f"\n\nclass {name.title().replace('_', '')}Options(TypedDict, total=False):\n"
            for option in options_of(name):
                if option["name"] not in function.__annotations__:
                    text += f"    {option['name']}: {option['annotation']}\n"
    return text


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(source())
