"""Judging a function by its checks: for marks, for counterexamples, and for the deep run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from types import ModuleType

from autograder.bank.blanks.code import Code
from autograder.bank.cases import DEEP_FACTOR, Cases
from autograder.bank.checks import Check, Undecided, Wrong
from autograder.bank.inputs import Case
from autograder.bank.marker import BlankVerdict
from autograder.grading.checks.calls import Call, CheckedFunction, Halted, Unfinished
from autograder.grading.checks.counterexamples import Search
from autograder.grading.checks.diagnosis import matching_mistakes
from autograder.grading.checks.pytest_session import CheckSession
from autograder.grading.checks.shortcuts import Trial

FAILS_IN_SECRET = "It fails on one of the hidden inputs. Try it at the limits that the question allows."
UNDECIDED = "On one of the hidden inputs, its result could be neither proved right nor proved wrong."
ENOUGH_TO_NAME = 0.75  # the share of its failures in which a check must see a mistake
MOST_UNDECIDED = 3  # cases of one check, each of which has used up the budget of a proof


class CheckRunner(CheckSession):
    def judge(self, function: CheckedFunction, code: Code, seed: str, uat: ModuleType) -> list[BlankVerdict]:
        """Run each of the function's checks on its hidden inputs."""
        verdicts = self._verdicts(function, seed)
        if function.give_back_time():
            verdicts = self._verdicts(function, seed)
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
                self.run(function, check, "public", partial(_explain, function, cases, verdict))

    def public_drawing(self, function: CheckedFunction) -> Call | None:
        """A call that shows the function's plot: its counterexample, or else a stated case of a check."""
        if failing := [call for call in function.counterexamples if call.is_figure]:
            return failing[0]
        for check in _checks_of(function):
            if not check.cases:
                continue
            cases = check.cases.stated(function.variant) or [
                each.case for each in islice(check.cases.public, 1)
            ]
            before = len(function.calls)
            self._failures(function, check, "public", cases[:1], all_of_them=False)
            if drawings := [call for call in function.calls[before:] if call.is_figure]:
                return drawings[0]
        return None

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

    def _verdicts(self, function: CheckedFunction, seed: str) -> list[BlankVerdict]:
        verdicts = []
        for check in _checks_of(function):
            cases = check.cases.for_marking(seed, function.variant) if check.cases else [()]
            verdicts.append(_verdict(check, self._failures(function, check, seed, cases, all_of_them=True)))
        return verdicts

    def _failures(
        self, function: CheckedFunction, check: Check, seed: str, cases: Sequence[Case], all_of_them: bool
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
                if not all_of_them or isinstance(failure, Halted):
                    break
                if isinstance(failure, Undecided) and not _may_yet_be_settled(failures):
                    break
            return bool(failures)

        self.run(function, check, seed, visit, cases if all_of_them else ())
        return failures


def _may_yet_be_settled(failures: Sequence[BaseException]) -> bool:
    """Whether to try more cases after an undecided one. A sure failure would spare a person the marking."""
    return len(failures) < MOST_UNDECIDED and all(isinstance(each, Undecided) for each in failures)


def _checks_of(function: CheckedFunction) -> list[Check]:
    return function.problem.folder.checks_of(function.name)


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
