"""Points Python at ratchet's copy of the project, wherever an editable install or a path names the original."""

import importlib.machinery
import importlib.util
import os
import sys


def _moved(path: str) -> str:
    original, copy = os.environ["RATCHET_ORIGINAL_TOP"], os.environ["RATCHET_COPY_TOP"]
    if not os.path.isabs(path):
        return path
    real = os.path.realpath(path) + os.sep
    if not real.startswith(original + os.sep) or real.startswith(os.path.realpath(sys.prefix) + os.sep):
        return path
    moved = copy + real[len(original) : -1]
    return moved if os.path.exists(moved) or os.path.exists(moved + ".py") else path


def _redirect() -> None:
    sys.path[:] = map(_moved, sys.path)
    for finder in sys.meta_path:
        # setuptools keeps a table in its finder's module; hatch and pdm keep one on the finder.
        module = sys.modules.get(getattr(finder, "__module__", ""))
        for table in (getattr(module, "MAPPING", None), getattr(finder, "_redirections", None)):
            if isinstance(table, dict):
                table.update({name: _moved(path) for name, path in table.items() if isinstance(path, str)})


def _run_the_shadowed_module() -> None:
    others = [path for path in sys.path if not os.path.exists(os.path.join(path, "ratchet-site"))]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if "RATCHET_COPY_TOP" in os.environ:
    _redirect()
_run_the_shadowed_module()
