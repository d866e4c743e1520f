"""The trusted pytest session. It collects each problem's checks once, and runs them for every student."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
import pytest

from autograder.bank.blanks.code import Code
from autograder.bank.checks import Check, Undecided, Wrong
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.grading.checks.diagnosis import matching_mistakes
from autograder.grading.running.machine import MachineFault

if TYPE_CHECKING:  # it needs Linux, and `uat check` uses this module on any system
    from autograder.grading.checks.functions import StudentFunction

UNUSED_PLUGINS = (
    "terminal cacheprovider capture logging warnings faulthandler unraisableexception threadexception"
)


class CheckRunner:
    """A pytest plugin whose test loop is `work(judge)`."""

    def __init__(self, work: Callable[[CheckRunner], None]) -> None:
        self._work = work
        self._items: dict[ModuleType | None, dict[str, list[pytest.Function]]] = {}
        self._fixtures: dict[str, Any] = {}
        self._raised: BaseException | None = None

    def start(self, root: str) -> int:
        options = ["-c", os.devnull, "--rootdir", root, "--noconftest", "--assert=plain"]
        return pytest.main([*options, *(f"-pno:{name}" for name in UNUSED_PLUGINS.split())], plugins=[self])

    def judge(self, student: StudentFunction, code: Code, seed: str, uat: ModuleType) -> list[BlankVerdict]:
        problem = student.problem
        variant = student.run.variants[problem.id]
        verdicts = [
            self._verdict(problem, check, student, variant, seed)
            for check in problem.folder.checks_of(code.name)
        ]
        failed = [verdict for verdict in verdicts if verdict.outcome == "wrong"]
        if failed and code.compare:
            named = {name for verdict in failed for name in verdict.mistakes}
            matches = matching_mistakes(problem, code.name, variant, uat, student.calls)
            failed[0].mistakes += [name for name in matches if name not in named]
        return verdicts

    def _verdict(
        self, problem: Problem, check: Check, student: StudentFunction, variant: Variant, seed: str
    ) -> BlankVerdict:
        """Run one check. If it is parametrized, it earns its points only when every case passes."""
        self._raised = None
        for item in self._collected(problem)[check.test]:
            digest = hashlib.sha256(f"{seed}/{problem.id}/{item.name}".encode()).digest()
            self._fixtures = {"student": student, "v": variant, "rng": np.random.default_rng(list(digest))}
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            if self._raised:
                break
        verdict = BlankVerdict(check.function, check.points, "right", check.line)
        match self._raised:
            case None:
                pass
            case Undecided() as held:
                verdict.outcome, verdict.reason = "undecided", str(held)
            case AssertionError() | pytest.fail.Exception() as failure:
                verdict.outcome, verdict.reason = "wrong", str(failure)
                if isinstance(failure, Wrong):
                    verdict.sketch = failure.sketch
                    verdict.mistakes = [failure.mistake] if failure.mistake else []
            case MachineFault() as fault:
                raise fault
            case fault:
                raise RuntimeError(f"{check.test} of problem {problem.id} raised {fault!r}") from fault
        return verdict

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
    def student(self) -> StudentFunction:
        return self._fixtures["student"]

    @pytest.fixture
    def v(self) -> Variant:
        return self._fixtures["v"]

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return self._fixtures["rng"]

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
