"""The trusted pytest session. It collects each problem's checks once, and runs them for every student."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from types import ModuleType
from typing import Any, Self

import numpy as np
import pytest

from autograder.bank.checks import Check, Undecided, Wrong
from autograder.bank.inputs import Case
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.grading.checks.calls import CheckedFunction
from autograder.grading.checks.shortcuts import Shortcuts, Trial
from autograder.grading.running.machine import MachineFault

UNUSED_PLUGINS = """
    terminal cacheprovider stepwise capture logging warnings faulthandler unraisableexception threadexception
    assertion debugging doctest junitxml pastebin setuponly setupplan unittest
"""
SHORTCUTS, IS_PLAIN = pytest.StashKey[Shortcuts](), pytest.StashKey[bool]()


class CheckSession:
    """A pytest plugin whose test loop is `work(session)`."""

    def __init__(self, work: Callable[[Self], None]) -> None:
        self._work = partial(work, self)
        self._items: dict[ModuleType | None, dict[str, list[pytest.Function]]] = {}
        self._fixtures: dict[str, Any] = {}
        self._visit: Callable[[Trial], object] = lambda trial: None
        self._cases: Sequence[Case] = ()
        self._raised: BaseException | None = None

    def start(self, root: str) -> int:
        options = ["-c", os.devnull, "--rootdir", root, "--noconftest"]
        return pytest.main([*options, *(f"-pno:{name}" for name in UNUSED_PLUGINS.split())], plugins=[self])

    def run(
        self,
        function: CheckedFunction,
        check: Check,
        seed: str,
        visit: Callable[[Trial], bool],
        cases: Sequence[Case] = (),
    ) -> None:
        """Have pytest set up each parametrized form of a check, and `visit` it, until that returns True.

        A visit that is going to try certain `cases`, and no others, is quicker if they are given here.
        """
        problem, outcomes, self._cases = function.problem, [], cases
        self._visit, self._raised = lambda trial: outcomes.append(visit(trial)), None
        for item in self._collected(problem)[check.test]:
            self._fixtures = {"student": function, "seed": f"{seed}/{problem.id}/{item.name}"}
            if item.stash[IS_PLAIN]:
                self._run_plainly(item, function)
            else:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            if isinstance(self._raised, AssertionError | Undecided | pytest.fail.Exception):
                outcomes.append(visit(lambda case: _as_failure(self._raised)))  # in an author's fixture
                self._raised = None
            if self._raised or any(outcomes):
                break
        if isinstance(self._raised, MachineFault):
            raise self._raised
        if fault := self._raised:
            raise RuntimeError(f"{check.test} of problem {problem.id} raised {fault!r}") from fault

    def _run_plainly(self, item: pytest.Function, function: CheckedFunction) -> None:
        """With no marks and no fixtures to set up, pytest would add nothing but its time."""
        try:
            self._try(item, {"student": function, "case": ()})
        except Exception as error:
            self._raised = error

    def _collected(self, problem: Problem) -> dict[str, list[pytest.Function]]:
        loaded = problem.folder.checks_module
        if loaded not in self._items:
            module = pytest.Module.from_parent(
                self._session, path=problem.folder.path / "checks.py", nodeid=problem.id
            )
            module.obj = loaded
            self._items[loaded] = {}
            for item in module.collect():
                if isinstance(item, pytest.Function):
                    item.stash[IS_PLAIN] = _is_plain(item)
                    self._items[loaded].setdefault(item.originalname, []).append(item)
        return self._items[loaded]

    @pytest.fixture
    def student(self) -> CheckedFunction:
        return self._fixtures["student"]

    @pytest.fixture
    def v(self) -> Variant:
        return self._fixtures["student"].variant

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(list(hashlib.sha256(self._fixtures["seed"].encode()).digest()))

    @pytest.fixture
    def case(self, request: pytest.FixtureRequest) -> Case:
        if not request.function.check.cases:
            raise TypeError("it takes a case, so its @check needs inputs=")
        return ()  # each trial puts its own in this one's place

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        self._try(pyfuncitem, {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames})
        return True

    def _try(self, item: pytest.Function, arguments: dict[str, Any]) -> None:
        test = item.obj

        def trial(case: Case) -> BaseException | None:
            try:
                test(**(arguments | {"case": case} if test.check.cases else arguments))
            except MachineFault:
                raise
            except (pytest.skip.Exception, pytest.xfail.Exception):
                return None
            except (Exception, pytest.fail.Exception) as error:
                return _as_failure(error)
            return None

        if item.stash[IS_PLAIN] and self._cases:
            shortcuts = item.stash.setdefault(SHORTCUTS, Shortcuts(test))
            with shortcuts.through(trial, arguments["student"], self._cases) as quicker:
                self._visit(quicker)
        else:
            self._visit(trial)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session = session
        self._work()
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
        # The stock report formats a traceback of the check, which is slow and which nobody may see.
        skipped = call.excinfo and call.excinfo.errisinstance((pytest.skip.Exception, pytest.xfail.Exception))
        if call.excinfo and not skipped and not self._raised:
            self._raised = call.excinfo.value
        return pytest.TestReport(
            item.nodeid, ("", 0, ""), {}, "failed" if call.excinfo else "passed", None, "call"
        )


def _is_plain(item: pytest.Function) -> bool:
    """Whether it is a check with inputs, no marks, and no fixtures but our own `student` and `case`."""
    has_inputs = hasattr(item.obj, "check") and item.obj.check.cases is not None
    fixtures = item._fixtureinfo
    times_defined = {name: len(each) for name, each in fixtures.name2fixturedefs.items()}
    return (
        has_inputs
        and set(fixtures.argnames) == {"student", "case"}
        and times_defined == {"student": 1, "case": 1}
        and not any(item.iter_markers())
    )


def _as_failure(error: BaseException | None) -> BaseException | None:
    return Wrong(str(error)) if isinstance(error, pytest.fail.Exception) else error
