"""Calls the tests that need nothing of pytest, at a tenth of the cost of its protocol."""

from __future__ import annotations

import unittest

import pytest

RUNNING_HOOKS = ["runtest_protocol", "runtest_setup", "runtest_call", "runtest_teardown", "runtest_makereport"]


def can_call(item: pytest.Item) -> bool:
    if not isinstance(item, pytest.Function) or item.config.getini("filterwarnings"):
        return False
    if any(mark.name != "parametrize" for mark in item.iter_markers()):
        return False
    if item.cls and issubclass(item.cls, unittest.TestCase):
        inherits = all(
            next(owner for owner in item.cls.__mro__ if name in vars(owner)) is unittest.TestCase
            for name in ("setUpClass", "tearDownClass", "run", "debug", "__call__")
        )
        fixtures = [name for name in item.fixturenames if not name.startswith("_unittest_setUpClass")]
        return inherits and fixtures in ([], ["request"])
    is_direct = all(
        found[-1].func.__name__ == "get_direct_param_fixture_func"
        for found in item._fixtureinfo.name2fixturedefs.values()
    )
    return type(item) is pytest.Function and is_direct and set(item.fixturenames) == set(_arguments(item))


def _arguments(item: pytest.Function) -> dict[str, object]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def call(item: pytest.Item) -> BaseException | None:
    """None if the test passes."""
    assert isinstance(item, pytest.Function)
    try:
        if type(item) is not pytest.Function:
            item.cls(item.name).debug()
        elif item.obj(**_arguments(item)) is not None:
            return GeneratorExit("only pytest knows what to do with a test's result")
    except BaseException as error:  # noqa: BLE001
        return error
    return None


def is_failure(error: BaseException) -> bool:
    """Whether pytest itself counts it as one."""
    return type(error) is pytest.fail.Exception or (
        isinstance(error, Exception) and not isinstance(error, (unittest.SkipTest, pytest.exit.Exception))
    )


def plugins_have_a_say(config: pytest.Config) -> bool:
    """Whether a plugin or a conftest file takes part in running a test, and so could excuse a failure."""
    hooks = [getattr(config.hook, f"pytest_{name}") for name in [*RUNNING_HOOKS, "pyfunc_call"]]
    return any(not one.function.__module__.startswith("_pytest.") for hook in hooks for one in hook.get_hookimpls())
