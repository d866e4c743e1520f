"""What a worker learns about a check from one student, and need not work out again for the next.

A check of only `student` and `case` always starts a case with the same call, so a function can be sent all
those calls at once. And if that call was the only one, the check passes the same reply again, byte for byte.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pytest

from autograder.bank.inputs import Case
from autograder.grading.checks.calls import RAISED, CheckedFunction, Request

# Runs a check on one input. It returns the function's failure, or what else the check raised, or None.
Trial = Callable[[Case], BaseException | None]

MOST_REPLIES = 200  # remembered for each case


class _Heard(BaseException):
    """Ends a check at its first call. It is no `Exception`, which a check might catch."""


class _Listener:
    """Stands in for the student, to hear what a check asks first."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.heard: Request | None = None

    def __call__(self, *args: Any, is_figure: bool = False) -> Any:
        self.heard = Request.of(self.name, args, is_figure)
        raise _Heard

    def figure(self, *args: Any) -> Any:
        self(*args, is_figure=True)


@dataclass
class _Opening:
    """How the check starts on one case."""

    case: Case  # kept, so that no other takes its id
    request: Request | None
    passed: set[bytes] = field(default_factory=set)  # the digests of replies that needed no second call


class Shortcuts:
    """Those of one check."""

    def __init__(self, test: Callable[..., None]) -> None:
        self._test = test
        self._openings: dict[int, _Opening] = {}  # by the id of the case

    @contextmanager
    def through(self, trial: Trial, function: CheckedFunction, cases: Sequence[Case]) -> Iterator[Trial]:
        """Make each case's first call now, and give a quicker trial of those cases with the same outcomes."""
        known = self._openings
        self._openings = {
            id(case): known.get(id(case)) or self._listen(case, function.name) for case in cases
        }
        with function.called_ahead([each.request for each in self._openings.values() if each.request]):
            yield partial(self._trial, trial, function)

    def _trial(self, in_full: Trial, function: CheckedFunction, case: Case) -> BaseException | None:
        opening = self._openings[id(case)]
        if not opening.request or not (reply := function.reply_waiting(opening.request)):
            return in_full(case)
        digest, calls = hashlib.sha256(reply).digest(), len(function.calls)
        if digest in opening.passed:
            function.make(opening.request)  # naming a mistake takes the record of every call
            return None
        failure = in_full(case)
        finished = [call.returned is not RAISED for call in function.calls[calls:]]
        took_only_that = finished == [True] and not function.reply_waiting(opening.request)
        if not failure and took_only_that and len(opening.passed) < MOST_REPLIES:
            opening.passed.add(digest)
        return failure

    def _listen(self, case: Case, name: str) -> _Opening:
        listener = _Listener(name)
        # Whatever else the check raises, it will raise again in the trial.
        with suppress(_Heard, Exception, pytest.fail.Exception, pytest.skip.Exception):
            self._test(student=listener, case=case)
        return _Opening(case, listener.heard)
