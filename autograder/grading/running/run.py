"""Running a rebuilt program as Run All would, and noting how things stand as each problem ends.

Every cell runs before any check does, so no output can repeat a hidden input.
"""

import copy
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from autograder.bank.checks import Wrong
from autograder.bank.handout import Handout, answer_forms, numbers_name
from autograder.bank.problem import Problem
from autograder.bank.results import Output
from autograder.grading import limits
from autograder.grading.notebook.program import Dependencies, Program, Step
from autograder.grading.notebook.workspace import Workspace
from autograder.grading.running.borrowing import Lender
from autograder.grading.running.child import Failure, OutOfTime, Stopped
from autograder.grading.running.displays import clean, read_outputs
from autograder.grading.running.forks import ForkServer
from autograder.grading.running.session import HOUSEKEEPING_SECONDS, Command, Session
from autograder.grading.sandbox import wire

PERHAPS_ONLY_OURS = (
    "Stopped",
    "SyntaxError",
    "ModuleNotFoundError",
    "ImportError",
    "AttributeError",
    "PermissionError",
)
ALWAYS_INSTALLED = {*sys.stdlib_module_names, "numpy", "matplotlib"}


@dataclass(frozen=True)
class Trouble:
    """Why a step did not finish."""

    kind: str  # the exception's name, or "Stopped"
    text: str
    inside: int = -1  # the step whose code raised it, which may be a function that this one called


class NotebookRun:
    def __init__(
        self, server: ForkServer, handout: Handout, program: Program, student: str, workspace: Workspace
    ) -> None:
        self.handout, self.program, self.student = handout, program, student
        self.variants = handout.variants(student)
        self.seconds = {problem.id: problem.statement_seconds for problem in handout.problems}
        self.answer_names = {blank.name for problem in handout.problems for blank in problem.blanks}
        self.session = Session(
            server,
            workspace,
            student=student,
            numbers={id: variant.public() for id, variant in self.variants.items()},
            names={id: numbers_name(id) for id in self.variants},
            answers=sorted(self.answer_names),
            forms=answer_forms(handout.problems),
        )
        self.work = copy.deepcopy(program.work)
        self.flags: list[str] = []
        self.rivalled = set(program.rivalled)
        self.troubles: dict[Step, Trouble] = {}
        self.missing_packages: dict[Step, list[str]] = {}
        self.ran: dict[str, list[Step]] = {problem.id: [] for problem in handout.problems}
        self.after: dict[Step, int] = {}  # the session's moment after each step of a code cell
        self.ends: dict[str, int] = {}  # and at the end of each problem
        self.before_borrowing: dict[str, int] = {}  # and just before that, if helpers were then borrowed
        self.values: dict[str, Any] = {}  # each answer when its problem ended; for a function, if it has one
        self.dependencies = Dependencies()  # among the steps that have run
        self._lender = Lender(program.steps, self.dependencies, self.answer_names)
        self._images_left = limits.FIGURES
        self._picture_seconds: float = limits.PICTURE_SECONDS

    def close(self) -> None:
        self.session.close()

    def run_cells(self) -> None:
        for problem in self.handout.problems:
            steps = [step for step in self.program.steps if step.problem == problem.id]
            self.session.do("renew_numbers", HOUSEKEEPING_SECONDS, problem=problem.id)
            self._run(
                [step for step in steps if step.kind not in ("prose", "picture") and not step.is_closing]
            )
            self._end(problem)
            self._run([step for step in steps if step.kind == "picture"])
            self._run([step for step in steps if step.kind == "code" and step.is_closing])

    def moment_of_self_check(self, function: str) -> int | None:
        """The moment after the last step of a code cell that stands before the function's self-check."""
        index = self.program.index_of_self_check(function)
        return max((moment for step, moment in self.after.items() if step.index < index), default=None)

    def trouble_with(self, name: str, problem: str) -> str:
        """Why the last statement that should have set a name, up to the end of a problem, did not."""
        setters = [step for step in self.steps_until(problem) if name in step.statement.binds]
        return next((self.troubles[step].text for step in reversed(setters) if step in self.troubles), "")

    def steps_until(self, problem: str) -> list[Step]:
        problems = list(self.ran)
        return [step for id in problems[: problems.index(problem) + 1] for step in self.ran[id]]

    def place(self, failure: Failure) -> str:
        """The end of a sentence that quotes the line at fault."""
        if not 0 <= failure.statement < len(self.program.steps):
            return ""
        lines = self.program.steps[failure.statement].statement.source.split("\n")
        return f", in: {lines[failure.line - 1].strip()[:120]}" if 0 < failure.line <= len(lines) else ""

    def _run(self, steps: list[Step]) -> None:
        for work, group in groupby(steps, lambda step: step.work):
            cell = [step for step in group if step.kind != "self-check" or self._leaves_traces(step)]
            if cell:
                self._run_cell(cell)
                self._end_cell(cell[0].problem, work)

    def _run_cell(self, cell: list[Step]) -> None:
        """Run a cell, and go on after an error. A statement that Jupyter never reaches replaces no answer."""
        settled: set[str] | None = None
        if any(step.statement.error and not step.saved.got_past("SyntaxError") for step in cell):
            settled = self._answered_in(cell[0].problem)
        for step in cell:
            if settled and (again := settled & step.statement.binds):
                self.rivalled |= again
                continue
            self._step(step, echo=step is cell[-1] and step.statement.shows_its_value)
            kind = self.troubles[step].kind if step in self.troubles else ""
            if settled is None and kind and kind not in PERHAPS_ONLY_OURS and not step.saved.got_past(kind):
                settled = self._answered_in(step.problem)

    def _answered_in(self, problem: str) -> set[str]:
        finished = [step.statement for step in self.ran[problem] if step not in self.troubles]
        return self.answer_names & {name for each in finished for name in each.binds - each.clears}

    def _leaves_traces(self, self_check: Step) -> bool:
        """Whether a self-check could change what later code sees. Only then is it worth running."""
        return any(map(self.dependencies.has_side_effects, self_check.statement.needs & self.answer_names))

    def _step(self, step: Step, echo: bool) -> None:
        trouble = self._execute(step, echo)
        # In Jupyter a helper may sit below the cell that uses it.
        can_be_mended = trouble and trouble.kind not in ("Stopped", "SyntaxError") and step.kind == "code"
        if (
            can_be_mended
            and self._lender.matters(step)
            and self._supply(step.problem, step.statement.needs, step)
        ):
            trouble = self._execute(step, echo)
        if trouble:
            self.troubles[step] = trouble
            if step.work is not None and len(self.work[step.work].outputs) < 10:
                self.work[step.work].outputs.append(Output("error", trouble.text))
        if step.kind == "code" and not step.is_closing:
            self._record(step.problem, step)
            self.after[step] = self.session.now

    def _record(self, problem: str, step: Step) -> None:
        self.ran[problem].append(step)
        self.dependencies.add(step)
        packages = sorted(step.statement.packages - ALWAYS_INSTALLED)
        if missing := self._which_of("not_installed", problem, packages):
            self.missing_packages[step] = missing

    def _execute(self, step: Step, echo: bool) -> Trouble | None:
        statement, seconds = step.statement, self.seconds[step.problem]
        if statement.error:
            return Trouble("SyntaxError", clean(statement.error), step.index)
        arguments = {"source": statement.source, "index": step.index, "echo": echo}
        try:
            if step.kind == "picture":
                self.session.ask(self.session.now, "run", min(seconds, self._picture_seconds), **arguments)
            else:
                self.session.do(
                    "run", seconds, answers=sorted(statement.binds & self.answer_names), **arguments
                )
        except (Failure, Stopped) as error:
            if step.kind == "picture" and isinstance(error, OutOfTime):
                self._picture_seconds = limits.HURRIED_SECONDS
            return self._trouble(step, error)
        return None

    def _trouble(self, step: Step, error: Failure | Stopped) -> Trouble:
        if isinstance(error, Stopped):
            first_line = step.statement.source.partition("\n")[0][:120]
            return Trouble("Stopped", clean(f"Stopped because {error}, in: {first_line}"), step.index)
        text = f"{error.kind}: {error.message}{self.place(error)}"
        return Trouble(error.kind, clean(text[:800]), error.statement)

    def _end_cell(self, problem: str, work: int | None) -> None:
        images, outputs = self._images_left if work is not None else 0, None
        with suppress(Failure, Stopped):  # a figure that will not draw costs only itself
            outputs = self.session.ask(self.session.now, "end_cell", self.seconds[problem], images=images)
        self.session.remember(Command("end_cell", {"images": 0}, 0, failed=outputs is None))
        if outputs is not None and work is not None:
            shown = read_outputs(outputs, images)
            self._images_left -= sum(output.kind != "text" for output in shown)
            self.work[work].outputs[:0] = shown

    def _end(self, problem: Problem) -> None:
        short, functions = (
            [each.name for each in own] for own in (problem.short_blanks, problem.code_blanks)
        )
        elsewhere = [name for name in (*short, *functions) if self._lender.has_answer(name)]
        for name in self._which_of("undefined", problem.id, elsewhere):
            if self._borrow(problem.id, name, as_answer=True):
                self.flags.append(f"{name} was not in a code cell of problem {problem.id}, but was found.")
        as_written = self.session.now
        if self._supply(problem.id, {name for name in functions if name in self.dependencies.setters}):
            self.before_borrowing[problem.id] = as_written
        self.ends[problem.id] = self.session.now
        self._read(short, problem.statement_seconds)
        undefined = self._which_of("undefined", problem.id, functions)
        self.values |= {name: name not in undefined for name in functions}

    def _read(self, names: list[str], seconds: float) -> None:
        while names:  # again after a stop
            requests = [wire.request("read", name=name) for name in names]
            replies = self.session.ask_all(self.session.now, requests, seconds)
            for name, reply in zip(names, replies, strict=False):
                try:
                    self.values[name] = self.session.read(reply)
                except Stopped as stop:
                    self.values[name] = Wrong(f"Your code was stopped because {stop}.")
                except Failure:
                    self.values[name] = Wrong("Its value could not be read.")
            names = names[len(replies) :]

    def _supply(self, problem: str, names: set[str] | frozenset[str], wanted_by: Step | None = None) -> bool:
        """Borrow what these names rely on and is not defined yet. Returns whether anything was borrowed."""
        undefined = self._which_of("undefined", problem, self._lender.could_supply(names, wanted_by))
        return [name for name in undefined if self._borrow(problem, name, as_answer=False)] != []

    def _borrow(self, problem: str, name: str, as_answer: bool) -> bool:
        """Run here the later statements that give a name. What is already defined stays as it is."""
        if not (steps := self._lender.lend(name, as_answer)):
            return False
        binds = set().union(*(step.statement.binds for step in steps))
        self._supply(problem, set().union(*(step.statement.needs for step in steps)) - binds)
        # An answer's own helpers come with it, even where their names are taken.
        protected = (binds & self.answer_names if as_answer else binds) - {name}
        sources = [(step.statement.source, step.index) for step in steps]
        try:
            self.session.do(
                "borrow", self.seconds[problem] * len(steps), sources=sources, keep=sorted(protected)
            )
        except (Failure, Stopped) as error:
            self.troubles[steps[-1]] = self._trouble(steps[-1], error)
        for step in steps:
            self._record(problem, step)
        return True

    def _which_of(self, question: str, problem: str, names: list[str]) -> list[str]:
        """The names for which the child answers yes."""
        if names:
            with suppress(Failure, Stopped):
                reply = self.session.ask(self.session.now, question, self.seconds[problem], names=names)
                return [name for name in names if isinstance(reply, list) and name in map(str, reply)]
        return []
