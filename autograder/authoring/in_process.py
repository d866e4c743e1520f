"""Marking an author's own trial notebooks in this process, for a system that cannot run the grader.

Nothing here is confined, so it is never given a student's work.
"""

import _thread
import io
import os
import tempfile
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from typing import Any

import numpy as np
import pytest

from autograder.bank.checks import Wrong
from autograder.bank.handout import Handout
from autograder.bank.marker import BlankVerdict, Marker
from autograder.bank.reading import is_blank
from autograder.bank.results import Output, PartResult, Result, Work
from autograder.grading.checks.diagnosis import RAISED, Call
from autograder.grading.checks.runner import CheckRunner
from autograder.grading.sandbox import wire
from autograder.grading.sandbox.figures import Figures, describe
from autograder.render.notebook import Json

CLOCK_ALLOWANCE = 4  # the time limit is on the clock here, and the machine may be busy
FIGURES = Figures()  # it takes over pyplot, so a process can have only one


def grade_in_process(
    handout: Handout, seed: str, notebooks: Iterable[tuple[str, Json, Collection[str]]]
) -> list[Result]:
    """For a handout of one problem. Each notebook comes with a student's id and the blanks that it fills."""
    results: list[Result] = []

    def work(runner: CheckRunner) -> None:
        for student, notebook, filled in notebooks:
            try:
                results.append(_Run(handout, student).grade(notebook, filled, runner, seed))
            except Exception as fault:  # in a check, so the author's to mend
                results.append(Result("error", [f"{type(fault).__name__}: {fault}"]))

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with tempfile.TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings(action="ignore"):
        if CheckRunner(work).start(folder) == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
    return results


class _Run:
    """One notebook's run."""

    def __init__(self, handout: Handout, student: str) -> None:
        (self.problem,) = handout.problems
        self.variants = handout.variants(student)
        self.names: dict[str, Any] = {"__name__": "__main__"}

    def grade(self, notebook: Json, filled: Collection[str], runner: CheckRunner, seed: str) -> Result:
        problem = self.problem
        is_complete = len(filled) == len(problem.blanks)
        result = Result("graded")
        for cell in notebook["cells"]:
            role = cell["metadata"].get("uat", {}).get("role")
            if cell["cell_type"] == "code" and role != "check" and (role != "picture" or is_complete):
                outputs = self._outputs("".join(cell["source"]))
                result.work.append(Work(cell["id"], "picture" if role == "picture" else "code", "", outputs))
        answers: dict[str, Any] = {}
        for blank in problem.short_blanks:
            if not is_blank(value := self.names.get(blank.name)):
                answers |= blank.by_box(value)
        by_box = Marker(problem).mark(self.variants[problem.id], answers)
        for part in problem.parts:
            verdicts = [by_box[box.name] for box in part.boxes]
            for code in part.code_blanks:
                if code.name in filled:
                    function: Any = _Function(self, code.name)
                    verdicts += runner.judge(function, code, seed, self.names["uat"])
                else:
                    verdicts.append(BlankVerdict(code.name, code.points, "blank"))
            result.parts.append(PartResult.of(problem, part, verdicts))
        return result

    def _outputs(self, source: str) -> list[Output]:
        try:
            with self.limited() as printed:
                exec(source, self.names)
        except Wrong as failure:
            return [Output("error", str(failure))]
        return [Output("text", printed.getvalue()), *(Output("image") for _ in FIGURES.take())]

    @contextmanager
    def limited(self) -> Iterator[io.StringIO]:
        """Run the author's code with its printing captured. An exception or an endless loop is `Wrong`."""
        seconds, timed_out = CLOCK_ALLOWANCE * self.problem.cpu_seconds, threading.Event()

        def stop() -> None:
            timed_out.set()
            _thread.interrupt_main()

        timer = threading.Timer(seconds, stop)
        timer.start()
        try:
            with redirect_stdout(io.StringIO()) as printed:
                yield printed
        except KeyboardInterrupt:
            if not timed_out.is_set():
                raise
            raise Wrong(f"The code ran for more than {seconds:g} seconds.") from None
        except (Exception, SystemExit) as error:
            raise Wrong(f"The code raised {type(error).__name__}: {error}") from None
        finally:
            timer.cancel()


class _Function:
    """Stands in for `StudentFunction`. Values are copied in and out just as they are for the sandbox."""

    def __init__(self, run: _Run, name: str) -> None:
        self.run, self.problem, self.name = run, run.problem, name
        self.calls: list[Call] = []
        self.overflowed = False

    def __call__(self, *args: Any) -> Any:
        returned = RAISED
        try:
            returned = self._call(args, figure=False)
        finally:
            self.calls.append(Call(wire.pack(args), returned, self.overflowed))
        if returned is None or returned is ...:
            raise Wrong("It returned nothing.")
        return returned

    def figure(self, *args: Any) -> list[dict[str, Any]]:
        if not (axes := self._call(args, figure=True)):
            raise Wrong("It drew no figure.")
        return axes

    def _call(self, args: tuple[Any, ...], figure: bool) -> Any:
        names, overflows = self.run.names, []
        self.overflowed = False
        copies = wire.unpack(wire.pack(args), vars(names["uat"]))
        with (
            self.run.limited(),
            np.errstate(over="call", invalid="call", call=lambda kind, _: overflows.append(kind)),
        ):
            returned, drawn = names[self.name](*copies), FIGURES.take()
            packed = wire.pack(describe(returned, drawn) if figure else returned)
        self.overflowed = bool(overflows)
        return wire.unpack(packed)
