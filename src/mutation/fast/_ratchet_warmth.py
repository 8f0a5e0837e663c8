"""Does once, before the forks, what the first run did lazily: import other people's modules, and compile patterns."""

from __future__ import annotations

import contextlib
import importlib
import re
import sys
import sysconfig
from typing import Any


class _OwnCode(BaseException):
    """No ImportError, which a library would take for a missing option."""


class _Guard:
    """Keeps a library from loading the project's code before a mutant is switched on."""

    def __init__(self, own: list[str]) -> None:
        self.own = set(own)

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.own:
            raise _OwnCode


def gather() -> dict[str, Any]:
    libraries = tuple(sysconfig.get_path(place) for place in ("stdlib", "platstdlib", "purelib", "platlib"))
    files = {name: getattr(module, "__dict__", {}).get("__file__") for name, module in list(sys.modules.items())}
    is_foreign = {name: file.startswith(libraries) for name, file in files.items() if isinstance(file, str)}
    return {
        "foreign": [name for name, foreign in is_foreign.items() if foreign],
        "own": [name for name, foreign in is_foreign.items() if not foreign],
        "patterns": [[key[1], int(key[2])] for key in list(getattr(re, "_cache", [])) if key[0] is str],
    }


def apply(warmth: dict[str, Any]) -> None:
    guard = _Guard(warmth["own"])
    sys.meta_path.insert(0, guard)
    for name in warmth["foreign"]:
        with contextlib.suppress(BaseException):
            importlib.import_module(name)
    sys.meta_path.remove(guard)
    for pattern, flags in warmth["patterns"]:
        re.compile(pattern, flags)
