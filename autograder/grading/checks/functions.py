"""A student's function as the checks call it: in the sandbox, at one moment of the notebook's run."""

import builtins
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from autograder.bank.checks import Wrong
from autograder.bank.problem import Problem
from autograder.bank.results import Output
from autograder.grading import limits
from autograder.grading.checks.allowance import Allowance
from autograder.grading.checks.calls import CheckedFunction, Halted, Request, Unfinished
from autograder.grading.notebook.program import Dependencies
from autograder.grading.notebook.statements import Statement
from autograder.grading.running.child import Failure, Stopped
from autograder.grading.running.displays import read_outputs
from autograder.grading.running.run import NotebookRun
from autograder.grading.running.session import Reply

MUTABLE_DEFAULT = re.compile(r"def \w+\([^)]*= *(\[|\{|(dict|list|set)\()")
CAUSES = {"EOFError": " (input() gets no answer here)", "SystemExit": " (it called exit)"}
CUT_SHORT = (
    "Your code ran for more than {limit:g} seconds on its first input, perhaps in an endless loop. It did "
    "not finish quickly on this check's first input either, so it was stopped."
)
MOST_PICTURES = 3  # of one call


class StudentFunction(CheckedFunction):
    def __init__(
        self, run: NotebookRun, problem: Problem, name: str, moment: int, has_finished: bool
    ) -> None:
        """`has_finished` says whether the student's saved outputs show a call of it that ended."""
        super().__init__(problem, run.variants[problem.id], name)
        self.run, self.moment = run, moment
        self.failures: list[Failure] = []
        self._waiting: dict[Request, Reply] = {}
        self._allowance = Allowance(self.limit, has_finished)

    @property
    def seconds(self) -> float:
        return self.run.session.seconds

    @contextmanager
    def called_ahead(self, requests: Sequence[Request]) -> Iterator[None]:
        wanted = list(takewhile(lambda each: each not in self._halted, dict.fromkeys(requests)))
        if wanted and not self._may_keep_state and not self._allowance.is_hurried:
            replies = self.run.session.ask_all(self.moment, [each.frame for each in wanted], self.limit)
            self._waiting = dict(zip(wanted, replies, strict=False))
        try:
            yield
        finally:  # these come from a child that has seen hidden inputs, so no counterexample may use one
            self._waiting = {}

    def reply_waiting(self, request: Request) -> bytes:
        reply = self._waiting.get(request)
        return reply if isinstance(reply, bytes) else b""

    def forget_calls(self) -> bool:
        if self._may_keep_state:
            self.run.close()
        return self._may_keep_state

    def give_back_time(self) -> bool:
        if not (owed := self._allowance.owed()):
            return False
        for request in owed:
            del self._halted[request]
        self.calls.clear()
        return True

    @cached_property
    def _may_keep_state(self) -> bool:
        behind, _ = self.run.dependencies.behind([self.name])
        return any(step.statement.changes or MUTABLE_DEFAULT.search(step.statement.source) for step in behind)

    def passes(self, self_check: str) -> bool:
        """Whether it passes now, or did where the self-check stands, before later code changed it."""
        session = self.run.session
        for moment in filter(None, (self.moment, self.run.moment_of_self_check(self.name))):
            with suppress(Failure, Stopped):
                if session.ask(moment, "passes", self.limit, source=self_check) is True:
                    return True
        return False

    def pictures(self, args: tuple[Any, ...]) -> list[Output]:
        """What a call draws. Students see it, so the child must have seen no hidden input."""
        try:
            self.figure(*args)
            reply = self.run.session.ask(
                self.moment, "end_cell", limits.PICTURE_SECONDS, images=MOST_PICTURES
            )
        except (Wrong, Failure, Stopped):  # a figure that will not draw costs only itself
            return []
        return [output for output in read_outputs(reply, MOST_PICTURES) if output.kind == "image"]

    def _call(self, request: Request) -> tuple[Any, bool, bool]:
        session, allowance = self.run.session, self._allowance
        if not (sent := self._waiting.pop(request, None)):
            (sent,) = session.ask_all(self.moment, [request.frame], allowance.seconds)
        allowance.note(request, sent)
        try:
            reply = session.read(sent)
        except Stopped as stop:
            if request in allowance.cut_short:
                raise Halted(CUT_SHORT.format(limit=self.limit)) from None
            raise Halted(f"Your code was stopped because {stop}.") from None
        except Failure as failure:
            if failure.kind not in vars(builtins):  # a forged name could spell out a hidden input
                failure.kind = "an exception"
            self.failures.append(failure)
            raise Unfinished(self._without_inputs(failure), detail=partial(self._in_full, failure)) from None
        if not isinstance(reply, dict):
            raise Unfinished("Your code interfered with the grader.")
        overflowed, used_other_chance = (
            reply.get(key) is not False for key in ("overflowed", "used_other_chance")
        )
        return reply.get("returned"), overflowed, used_other_chance

    def _in_full(self, failure: Failure) -> Wrong:
        reason = self._without_inputs(failure)
        if reason.startswith("Your code uses") or not failure.message:
            return Wrong(reason)
        name, cause = failure.name[:60] or failure.kind, CAUSES.get(failure.kind, "")
        message, place = failure.message.rstrip("."), self.run.place(failure) or "."
        return Wrong(f"Your code raised {name}: {message}{cause}{place}")

    def _without_inputs(self, failure: Failure) -> str:
        """Describe a failure from the student's source alone, since its message may quote a hidden input."""
        named = re.match(r"name '(\w+)' is not defined", failure.message)
        if named and any(named[1] in step.statement.needs for step in self.run.program.steps):
            return f"Your code uses {named[1]}, which is not defined."
        return (
            f"Your code raised {failure.kind}{CAUSES.get(failure.kind, '')}{self.run.place(failure) or '.'}"
        )


def earlier_moments(run: NotebookRun, problem: Problem, function: str) -> list[int]:
    """The other moments at which to try a function that fails at the end of its problem.

    One is before any helper was borrowed for it. The others are the end of its part and its self-check, if
    later code changes something that it uses, so that a later part may reuse a helper's name. A later answer
    to a part that the function relies on still counts.
    """
    steps = [step for step in run.after if step.problem == problem.id]
    behind, names = Dependencies(run.steps_until(problem.id)).behind([function])
    setters = [step for step in steps if step in behind and step.statement.binds & run.answer_names]
    if not setters:
        return []
    rest = steps[steps.index(setters[-1]) :]
    part = list(takewhile(lambda step: step.part == rest[0].part, rest))
    checked_at = run.program.index_of_self_check(function)
    before_check = [step for step in part if step.index < checked_at] or part
    as_written = [run.before_borrowing[problem.id]] if problem.id in run.before_borrowing else []
    return as_written + [
        run.after[kept[-1]]
        for kept, undone in ((part, rest[len(part) :]), (before_check, part[len(before_check) :]))
        if any(_touches(step.statement, names) for step in undone)
    ]


def _touches(statement: Statement, names: set[str]) -> bool:
    return statement.hides_its_names or not names.isdisjoint(statement.binds | statement.changes)
