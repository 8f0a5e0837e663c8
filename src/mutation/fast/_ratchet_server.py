"""A pytest plugin that runs tests on request, each time in a new fork.

It serves twice: before any of the project is imported, for mutants in code that runs on import, and after
collection, for all the others. Requests and replies are JSON, one a line.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import resource
import signal
import socket
import time
from typing import Any

import _ratchet_runtime as runtime
import pytest
from _pytest.runner import runtestprotocol

ADDRESS = os.environ.pop("RATCHET_SERVER", "")
SPARE_MEMORY = 2 << 30


def _send(connection: socket.socket, message: dict[str, Any]) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


def _serve(greeting: dict[str, Any]) -> tuple[socket.socket, dict[str, Any]]:
    """Returns only in a fork, with the request that it is for. The parent reports how each fork ended."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(ADDRESS)
    _send(connection, greeting)
    gc.freeze()
    for line in connection.makefile("rb"):
        request = json.loads(line)
        child = os.fork()
        if child == 0:
            os.environ["RATCHET_SWITCH"] = request["switch"]
            runtime.site, runtime.arm, runtime.steps_left = map(int, request["switch"].split())
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(request["seconds"])
            with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
                limit = int(sizes.read().split()[0]) * resource.getpagesize() * 4 + SPARE_MEMORY
                resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
            return connection, request
        status = os.waitpid(child, 0)[1]
        _send(connection, {"exit": os.WEXITSTATUS(status) if os.WIFEXITED(status) else -1})
    os._exit(0)


def _run(session: pytest.Session, connection: socket.socket, request: dict[str, Any]) -> int:
    items = [session.items[index] for index in request["tests"]]
    for position, (item, following) in enumerate(zip(items, [*items[1:], None])):
        runtime.reached.clear()
        started, steps_left = time.perf_counter(), runtime.steps_left
        failures = [report for report in runtestprotocol(item, log=False, nextitem=following) if report.failed]
        if failures:
            _send(connection, {"culprit": position, "log": failures[0].longreprtext[-8000:]})
            session._setupstate.teardown_exact(None)
            return 1
        if request["record"]:
            cost = {"seconds": time.perf_counter() - started, "steps": steps_left - runtime.steps_left}
            _send(connection, {"test": {"name": item.nodeid, "sites": list(runtime.reached), **cost}})
    return 0


_whole_run: socket.socket | None = None


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    # Laying out a traceback costs more than most tests.
    config.option.tbstyle = "native"
    config.option.maxfail = 1


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if _whole_run and report.failed:
        _send(_whole_run, {"culprit": 0, "log": f"{report.nodeid}\n{report.longreprtext[-8000:]}"})


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    if ADDRESS and not _whole_run:
        steps = (1 << 62) - runtime.steps_left
        on_import = {"name": "pytest", "seconds": 0, "steps": steps, "sites": list(runtime.reached)}
        connection, request = _serve({"collected": len(session.items), "test": on_import})
        status = 3
        try:
            status = _run(session, connection, request)
        finally:
            os._exit(status)


if ADDRESS and os.fork() != 0:
    _whole_run, _ = _serve({})
