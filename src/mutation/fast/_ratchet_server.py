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
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import Any, NoReturn

import _ratchet_calls as calls
import _ratchet_runtime as runtime
import _ratchet_warmth as warmth
import pytest

FOLDER = os.environ.pop("RATCHET_SERVER", "")
SPARE_MEMORY = 2 << 30
STARTED, FIRST_STEPS = time.perf_counter(), runtime.steps_left
# Of one site, in code that does more than pass it.
MOST_STEPS_A_SECOND = 3_000_000
LEARNED = Path(FOLDER, "learned")
QUICK_SECONDS = 0.005
# The tests that passed as a call on unmutated code, and how long each took.
_calls: dict[str, float] = {}


class Job:
    """One request, in the fork that runs it."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection, self.pid = connection, os.getpid()
        self.request = json.loads(connection.makefile("rb").readline())
        self.failure: str | None = None
        self.limits = dict(zip(self.request["tests"], self.request["steps"]))
        self.passed: set[str] = set()
        self.current: str | None = None
        self.on_import = {"name": "pytest", **_cost_since(STARTED, FIRST_STEPS), "sites": [*runtime.reached]}
        self.send({"started": self.pid})
        os.environ["RATCHET_SWITCH"] = self.request["switch"]
        runtime.read_switch()
        runtime.give_up = lambda: self.end({"endless": self.current})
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

    def wants(self, name: str) -> bool:
        """No names stand for all the tests."""
        return name not in self.passed and (name in self.limits or not self.limits)

    def start(self, item: pytest.Item) -> None:
        self.current, runtime.steps_left = item.nodeid, self.limits.get(item.nodeid, runtime.steps_left)

    def passes_as_a_call(self, item: pytest.Item) -> bool:
        self.start(item)
        error = calls.call(item)
        if error and calls.is_failure(error) and not calls.plugins_have_a_say(item.config):
            self.fail(item.nodeid, "".join(traceback.format_exception_only(type(error), error)))
        return error is None

    def try_early(self, item: pytest.Item) -> None:
        """A quick test that fails while others are still being collected saves the rest of that work."""
        is_quick = _calls.get(item.nodeid, QUICK_SECONDS) < QUICK_SECONDS
        if is_quick and self.request.get("early") and self.wants(item.nodeid) and self.passes_as_a_call(item):
            self.passed.add(item.nodeid)
        self.current = None

    def by_protocol(self, item: pytest.Item, following: pytest.Item | None) -> None:
        self.start(item)
        item.session._setupstate.teardown_exact(item)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if self.failure is not None:
            with contextlib.suppress(BaseException):
                item.session._setupstate.teardown_exact(None)
            self.fail(item.nodeid, self.failure)

    def run(self, by_name: dict[str, pytest.Item]) -> None:
        """A mutant may have changed a test's parameters, and so its name."""
        items = [by_name[name] for name in self.limits or by_name if name in by_name and self.wants(name)]
        for item, following in zip(items, [*items[1:], None]):
            if not (item.nodeid in _calls and self.passes_as_a_call(item)):
                self.by_protocol(item, following)

    def record(self, items: list[pytest.Item], reach: Path) -> None:
        """Tells what each test reaches. A run of them all leaves the servers what it has learned."""
        os.environ["RATCHET_REACH"] = runtime.reach_file = str(reach)
        runtime.server = self.pid
        called = {}
        for item, following in zip(items, [*items[1:], None]):
            runtime.reached.clear()
            runtime.arms.clear()
            started, steps_left, waits = time.perf_counter(), runtime.steps_left, _waits()
            if calls.can_call(item) and calls.call(item) is None:
                called[item.nodeid] = time.perf_counter() - started
            else:
                self.by_protocol(item, following)
            test = {"name": item.nodeid, "waits": _waits() > waits, **_cost_since(started, steps_left)}
            self.send({"reach": {**test, "sites": [*runtime.reached, *_taken_from(reach)]}})
        self.send({"reach": self.on_import})
        if not self.limits:
            LEARNED.write_text(json.dumps({"calls": called, **warmth.gather()}))


def _cost_since(started: float, steps_left: int) -> dict[str, float]:
    seconds = time.perf_counter() - started
    uncounted = int(seconds * MOST_STEPS_A_SECOND) if runtime.arms else 0
    return {"seconds": seconds, "steps": steps_left - runtime.steps_left + uncounted}


def _waits() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def _taken_from(file: Path) -> list[int]:
    if not file.exists():
        return []
    numbers = [int(line) for line in file.read_text().split()]
    file.unlink()
    return numbers


def _serve(name: str) -> Job:
    """Returns only in a fork."""
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(os.path.join(FOLDER, name))
    listener.listen(1024)
    on_child = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    is_warm = False
    while True:
        connection, _ = listener.accept()
        if not is_warm and LEARNED.exists():
            learned, is_warm = json.loads(LEARNED.read_text()), True
            _calls.update(learned["calls"])
            warmth.apply(learned)
        gc.freeze()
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
    file = _job.request.get("file") if _job else None
    if file and not str(config.rootpath / file).startswith(str(collection_path)):
        return True
    return None


@pytest.hookimpl(hookwrapper=True)
def pytest_pycollect_makeitem() -> Generator[None, Any, None]:
    outcome = yield
    made = None if outcome.excinfo else outcome.get_result()
    for item in made if isinstance(made, list) else []:
        pytest_itemcollected(item)


def pytest_itemcollected(item: pytest.Item) -> None:
    if _job:
        _job.try_early(item)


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
        if "reach" in _job.request:
            _job.record([item for item in session.items if _job.wants(item.nodeid)], Path(_job.request["reach"]))
        else:
            _job.run(by_name)
        session._setupstate.teardown_exact(None)
        _job.end("passed")
    finally:
        os._exit(70)


# A conftest file or a plugin may run the project's code before collection. Only then is this fork woken.
if FOLDER:
    _asleep, _wake_the_early_server = os.pipe()
    if os.fork() == 0:
        os.read(_asleep, 1)
        _job = _serve("afresh")
        atexit.register(_job.fail, None, "pytest could not start")
