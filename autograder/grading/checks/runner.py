"""The trusted pytest session. It collects each problem's checks once, and runs them for every student."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
import pytest

from autograder.bank.blanks.code import Code
from autograder.bank.cases import DEEP_FACTOR, Cases
from autograder.bank.checks import Check, Undecided, Wrong
from autograder.bank.inputs import Case
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.grading.checks.calls import CheckedFunction, Halted, Unfinished
from autograder.grading.checks.counterexamples import Search, Trial
from autograder.grading.checks.diagnosis import matching_mistakes
from autograder.grading.running.machine import MachineFault

FAILS_IN_SECRET = "It fails on one of the hidden inputs. Try it at the limits that the question allows."
UNDECIDED = "On one of the hidden inputs, its result could be neither proved right nor proved wrong."
ENOUGH_TO_NAME = 0.75  # the share of its failures in which a check must see a mistake
UNUSED_PLUGINS = (
    "terminal cacheprovider capture logging warnings faulthandler unraisableexception threadexception"
)


class CheckRunner:
    """A pytest plugin whose test loop is `work(runner)`."""

    def __init__(self, work: Callable[[CheckRunner], None]) -> None:
        self._work = work
        self._items: dict[ModuleType | None, dict[str, list[pytest.Function]]] = {}
        self._fixtures: dict[str, Any] = {}
        self._visit: Callable[[Trial], object] = lambda trial: None
        self._raised: BaseException | None = None

    def start(self, root: str) -> int:
        options = ["-c", os.devnull, "--rootdir", root, "--noconftest", "--assert=plain"]
        return pytest.main([*options, *(f"-pno:{name}" for name in UNUSED_PLUGINS.split())], plugins=[self])

    def judge(self, function: CheckedFunction, code: Code, seed: str, uat: ModuleType) -> list[BlankVerdict]:
        """Run each of the function's checks on its hidden inputs."""
        verdicts = []
        for check in _checks_of(function):
            cases = check.cases.for_marking(seed, function.variant) if check.cases else [()]
            verdicts.append(_verdict(check, self._failures(function, check, seed, cases, all_of_them=True)))
        failed = [verdict for verdict in verdicts if verdict.outcome == "wrong"]
        if failed and code.compare and (matches := matching_mistakes(function, uat)):
            for verdict in failed:  # agreeing on every call is better evidence than any symptom
                verdict.mistakes = []
            failed[0].mistakes = matches
        return verdicts

    def explain(self, function: CheckedFunction, verdicts: Sequence[BlankVerdict]) -> None:
        """Give counterexamples to the verdicts of `judge`. The function must have seen no hidden input."""
        for check, verdict in zip(_checks_of(function), verdicts, strict=True):
            if (cases := check.cases) and verdict.outcome == "wrong":
                self._run(function, check, "public", partial(_explain, function, cases, verdict))

    def first_failure(self, function: CheckedFunction, seed: str, deep: bool) -> BlankVerdict | None:
        """The first check that does not pass, in marking or in the deep run. Own cases are left out."""
        for check in _checks_of(function):
            if check.cases:
                runs = [(seed, check.cases.deep if deep else check.cases.for_marking(seed, None))]
            else:
                seeds = [f"{seed}/{number}" for number in range(DEEP_FACTOR)] if deep else [seed]
                runs = [(each, [()]) for each in seeds]
            for each, cases in runs:
                if failures := self._failures(function, check, each, cases, all_of_them=False):
                    verdict, first = _verdict(check, failures), failures[0]
                    verdict.reason = str(first.in_detail() if deep and isinstance(first, Wrong) else first)
                    return verdict
        return None

    def _failures(
        self, function: CheckedFunction, check: Check, seed: str, cases: Iterable[Case], all_of_them: bool
    ) -> list[BaseException]:
        failures: list[BaseException] = []

        def visit(trial: Trial) -> bool:
            for case in cases:
                if not (failure := trial(case)):
                    continue
                if not isinstance(failure, AssertionError | Undecided):
                    if failures:  # the verdict is settled already
                        break
                    raise failure
                failures.append(failure)
                # Further failures are evidence for a mistake's name, but they are not worth a long wait.
                if not all_of_them or isinstance(failure, Halted | Undecided):
                    break
            return bool(failures)

        self._run(function, check, seed, visit)
        return failures

    def _run(
        self, function: CheckedFunction, check: Check, seed: str, visit: Callable[[Trial], bool]
    ) -> None:
        """Let pytest set up each of a check's parametrized items, and visit them until one returns True."""
        problem, outcomes = function.problem, []
        self._visit, self._raised = lambda trial: outcomes.append(visit(trial)), None
        for item in self._collected(problem)[check.test]:
            self._fixtures = {"student": function, "seed": f"{seed}/{problem.id}/{item.name}"}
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
    def case(self) -> Case:
        return ()  # each trial puts its own in this one's place

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        test, names = pyfuncitem.obj, pyfuncitem._fixtureinfo.argnames
        arguments = {name: pyfuncitem.funcargs[name] for name in names}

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

        self._visit(trial)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool:
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session = session
        self._work(self)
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


def _checks_of(function: CheckedFunction) -> list[Check]:
    return function.problem.folder.checks_of(function.name)


def _as_failure(error: BaseException | None) -> BaseException | None:
    return Wrong(str(error)) if isinstance(error, pytest.fail.Exception) else error


def _explain(function: CheckedFunction, cases: Cases, verdict: BlankVerdict, trial: Trial) -> bool:
    return Search(function, cases, trial).explain(verdict)


def _verdict(check: Check, failures: Sequence[BaseException]) -> BlankVerdict:
    """A check earns all its points or none. One sure failure settles it, whatever else is undecided."""
    verdict = BlankVerdict(check.function, check.points, "right", check.line)
    wrong = [failure for failure in failures if isinstance(failure, AssertionError)]
    if not wrong:
        if failures:
            verdict.outcome, verdict.reason = "undecided", UNDECIDED if check.cases else str(failures[0])
        return verdict
    verdict.outcome, first = "wrong", wrong[0]
    if check.cases:
        verdict.reason = str(first) if isinstance(first, Unfinished) else FAILS_IN_SECRET
    else:
        verdict.reason, verdict.sketch = str(first), first.sketch if isinstance(first, Wrong) else None
    seen = Counter(each.mistake for each in wrong if isinstance(each, Wrong) and each.mistake)
    verdict.mistakes = [name for name, times in seen.items() if times >= ENOUGH_TO_NAME * len(wrong)]
    return verdict
