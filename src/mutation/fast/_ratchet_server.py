"""A pytest plugin that runs tests on request, each time in a new fork.

It serves twice: before any instrumented code has run, for mutants in code that runs on import, and after collection,
for all the others. Requests and replies are JSON, one a line.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import json
import os
import resource
import signal
import socket
import time
from pathlib import Path
from typing import NoReturn

import _ratchet_runtime as runtime
import pytest

FOLDER = os.environ.pop("RATCHET_SERVER", "")
SPARE_MEMORY = 2 << 30
FIRST_STEPS = runtime.steps_left


class Job:
    """One request, in the fork that runs it."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection, self.pid = connection, os.getpid()
        self.request = json.loads(connection.makefile("rb").readline())
        self.failure: str | None = None
        self.on_import = {
            "name": "pytest",
            "seconds": 0,
            "steps": FIRST_STEPS - runtime.steps_left,
            "sites": [*runtime.reached],
        }
        self.send({"started": self.pid})
        os.environ["RATCHET_SWITCH"] = self.request["switch"]
        runtime.site, runtime.arm, runtime.steps_left = map(int, self.request["switch"].split())
        runtime.give_up = lambda: self.end("endless")
        with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
            limit = int(sizes.read().split()[0]) * resource.getpagesize() * 4 + SPARE_MEMORY
            resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

    def send(self, message: object) -> None:
        self.connection.sendall(json.dumps(message).encode() + b"\n")

    def end(self, message: object) -> NoReturn:
        try:
            self.send(message)
        finally:
            os._exit(0)

    def fail(self, test: str | None, log: str) -> NoReturn:
        self.end({"failed": {"test": test, "log": log[-8000:].encode(errors="replace").decode()}})

    def run(self, session: pytest.Session, by_name: dict[str, pytest.Item]) -> NoReturn:
        """The named tests, or all of them if none is named. A mutant may have changed a test's parameters."""
        items = [by_name[name] for name in self.request["tests"] or by_name if name in by_name]
        limits = dict(zip(self.request["tests"], self.request["steps"]))
        reach = Path(self.request["reach"]) if self.request["reach"] else None
        if reach:
            os.environ["RATCHET_REACH"] = runtime.reach_file = str(reach)
            runtime.server = self.pid
        for item, following in zip(items, [*items[1:], None]):
            runtime.reached.clear()
            runtime.steps_left = limits.get(item.nodeid, runtime.steps_left)
            started, steps_left = time.perf_counter(), runtime.steps_left
            if not _passes_as_a_call(item):
                session._setupstate.teardown_exact(item)
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            if self.failure is not None:
                with contextlib.suppress(BaseException):
                    session._setupstate.teardown_exact(None)
                self.fail(item.nodeid, self.failure)
            if reach:
                cost = {"seconds": time.perf_counter() - started, "steps": steps_left - runtime.steps_left}
                sites = [*runtime.reached, *_taken_from(reach)]
                self.send({"reach": {"name": item.nodeid, "sites": sites, **cost}})
        session._setupstate.teardown_exact(None)
        if reach:
            self.send({"reach": self.on_import})
        self.end("passed")


def _taken_from(file: Path) -> list[int]:
    if not file.exists():
        return []
    numbers = [int(line) for line in file.read_text().split()]
    file.unlink()
    return numbers


def _passes_as_a_call(item: pytest.Item) -> bool:
    """Calls a test that needs nothing of pytest, at a tenth of the cost. Only pytest's own protocol can fail one."""
    if type(item) is not pytest.Function or item.cls or any(mark.name != "parametrize" for mark in item.iter_markers()):
        return False
    arguments = item.callspec.params if hasattr(item, "callspec") else {}
    is_direct = all(
        found[-1].func.__name__ == "get_direct_param_fixture_func"
        for found in item._fixtureinfo.name2fixturedefs.values()
    )
    if not is_direct or set(item.fixturenames) != set(arguments) or item.config.getini("filterwarnings"):
        return False
    with contextlib.suppress(BaseException):
        return item.obj(**arguments) is None
    return False


def _serve(name: str) -> Job:
    """Returns only in a fork."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(os.path.join(FOLDER, name))
    listener.listen(1024)
    on_child = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, on_child)
            return Job(connection)
        connection.close()


_job: Job | None = None


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if FOLDER:
        # Laying out a traceback costs more than most tests.
        config.option.tbstyle = "no"
        # Under pytest-xdist, other processes would collect the tests.
        config.option.dist = "no"


@pytest.hookimpl(tryfirst=True)
def pytest_collection() -> None:
    global _job
    if FOLDER and not _job:
        if runtime.steps_left < FIRST_STEPS:
            os.write(_wake_the_early_server, b"!")
        elif os.fork() == 0:
            _job = _serve("afresh")


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    file = _job.request["file"] if _job else None
    if file and not str(config.rootpath / file).startswith(str(collection_path)):
        return True
    return None


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if _job and report.failed:
        _job.fail(None, f"{report.nodeid} could not be collected\n{report.longreprtext}")


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if _job and report.failed:
        _job.failure = _job.failure or report.longreprtext


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> None:
    global _job
    if not FOLDER or session.testsfailed:
        return
    by_name = {item.nodeid: item for item in session.items}
    _job = _job or _serve("collected")
    try:
        _job.run(session, by_name)
    finally:
        os._exit(70)


# A conftest file or a plugin may run the project's code before collection. Only then is this fork woken.
if FOLDER:
    _asleep, _wake_the_early_server = os.pipe()
    if os.fork() == 0:
        os.read(_asleep, 1)
        _job = _serve("afresh")
        atexit.register(_job.fail, None, "pytest could not start")
