"""What the operations return."""

import json
import os
import reprlib
from typing import Any

StrPath = str | os.PathLike[str]


class Row(dict[str, Any]):
    """An object inside a result. It is a dict, so a list of them makes a dataframe; its keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no key {name!r} among {', '.join(self)}") from None


class Result:
    """The result of an operation. Its attributes are the keys that its command prints with `--json`."""

    def __init__(self, text: str) -> None:
        self._json = text
        vars(self).update(json.loads(text, object_hook=Row))

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, as plain dicts and lists."""
        return dict(json.loads(self._json))

    def __repr__(self) -> str:
        fields = ", ".join(f"{key}={_briefly(value)}" for key, value in self.to_dict().items())
        return f"{type(self).__name__}({fields})"


def _briefly(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return f"<{len(value)} rows>"
    if isinstance(value, float):
        return f"{value:.4g}"
    return repr(value) if isinstance(value, str) else reprlib.repr(value)
