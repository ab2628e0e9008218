"""The arguments that an operation takes from its request in the library."""

import inspect
import json
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from selfplay import _native

Operation = TypeVar("Operation", bound=Callable[..., Any])

THREADS = {
    "name": "threads",
    "annotation": "int | None",
    "default": None,
    "help": "The number of threads. By default there is one for each core",
}


def options_of(function: str) -> list[dict[str, Any]]:
    """The `name`, `annotation`, `default` and `help` of each of a function's arguments."""
    # Batches are made on the thread that asks for them.
    return _native.options_of(function) + ([] if function == "batches" else [THREADS])


def with_options(function: Operation) -> Operation:
    """Spells out a function's `**options` in its signature and its docstring, for `help` and for notebooks."""
    options = options_of(function.__name__)
    signature = inspect.signature(function)
    own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
    more = [_parameter(option) for option in options if option["name"] not in signature.parameters]
    vars(function)["__signature__"] = signature.replace(parameters=own + more)

    entries = (f"{option['name']}: {option['help'].removesuffix('.')}." for option in options)
    lines = [textwrap.fill(entry, 100, initial_indent=" " * 4, subsequent_indent=" " * 8) for entry in entries]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Args:", *lines])
    return function


def _parameter(option: dict[str, Any]) -> inspect.Parameter:
    default = option["default"]
    is_text = default is None or option["annotation"].startswith("str")
    return inspect.Parameter(
        option["name"],
        inspect.Parameter.KEYWORD_ONLY,
        default=default if is_text else json.loads(default),
        annotation=option["annotation"],
    )
