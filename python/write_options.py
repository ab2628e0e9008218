"""Prints `selfplay/_options.py`, from which type checkers and editors learn each operation's arguments."""

import inspect

import selfplay
from selfplay._requests import options_of

HEADER = '''"""The keyword arguments of each operation. `python/write_options.py` prints this file from the library's requests."""

from collections.abc import Iterable
from typing import TypedDict

from selfplay._results import StrPath
'''


def source() -> str:
    text = HEADER
    for name, function in sorted((vars(selfplay) | dict(vars(selfplay.Dataset))).items()):
        if inspect.isfunction(function) and "options" in function.__annotations__:
            text += f"\n\nclass {name.title().replace('_', '')}Options(TypedDict, total=False):\n"
            for option in options_of(name):
                if option["name"] not in function.__annotations__:
                    text += f"    {option['name']}: {option['annotation']}\n"
    return text


if __name__ == "__main__":
    print(source(), end="")
