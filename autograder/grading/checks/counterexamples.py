"""Finding the simplest public input on which a function fails a check."""

import time

from autograder.bank.cases import Cases
from autograder.bank.checks import Wrong
from autograder.bank.inputs import Case
from autograder.bank.marker import BlankVerdict, Counterexample
from autograder.grading.checks.calls import RAISED, Call, CheckedFunction, Halted
from autograder.grading.checks.python_text import call_text, result_text
from autograder.grading.checks.shortcuts import Trial
from autograder.grading.checks.shrinking import shrink
from autograder.grading.running.displays import clean

SHRINKING_FACTOR = 12  # shrinking makes at most this many times the sample's calls
LONGEST_REASON = 1000
ONLY_AFTER_OTHER_CALLS = (
    "This happens only after other calls, because your code keeps something from one call to the next."
)


class Search:
    """One check's search. The function must run where it has seen no hidden input."""

    def __init__(self, function: CheckedFunction, cases: Cases, trial: Trial) -> None:
        self._function, self._cases, self._trial = function, cases, trial
        self._found: tuple[Case, AssertionError, Call] | None = None
        self._deadline = self._clock() + function.limit

    def explain(self, verdict: BlankVerdict) -> bool:
        """Put a counterexample into the verdict, and return whether there was one."""
        cases = self._cases
        if failing := next((drawn for drawn in cases.public if self._fails(drawn.case)), None):
            shrink(cases.generator, failing, self._fails, SHRINKING_FACTOR * cases.samples)
        else:
            self._deadline = self._clock() + self._function.limit
            any(map(self._fails, cases.stated(self._function.variant)))
        if not self._found:
            return False
        case, failure, call = self._found
        needs_earlier_calls = (
            not isinstance(failure, Halted) and self._function.forget_calls() and not self._trial(case)
        )
        if isinstance(failure, Wrong):
            failure = failure.in_detail()
            verdict.sketch = failure.sketch
        verdict.reason = clean(str(failure)[:LONGEST_REASON]) or "This result is not right."
        if needs_earlier_calls:
            verdict.reason += f" {ONLY_AFTER_OTHER_CALLS}"
        returned = "" if call.returned is RAISED or call.is_figure else result_text(call.returned)
        verdict.counterexample = Counterexample(call_text(self._function.name, call.args), clean(returned))
        self._function.counterexamples.append(call)
        return True

    def _fails(self, case: Case) -> bool:
        if self._clock() > self._deadline:
            return False
        calls = len(self._function.calls)
        failure = self._trial(case)
        if not isinstance(failure, AssertionError) or len(self._function.calls) == calls:
            return False
        if isinstance(failure, Halted):
            self._deadline = 0
            if self._found:  # a result says more than a loop that only a simpler input meets
                return False
        self._found = case, failure, self._function.calls[-1]
        return True

    def _clock(self) -> float:
        return time.process_time() + self._function.seconds
