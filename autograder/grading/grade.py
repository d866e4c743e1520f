"""The one grading function: from the files that a student handed in to a result."""

from contextlib import closing, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from autograder.bank.blanks.base import Blank
from autograder.bank.blanks.code import Code
from autograder.bank.checks import Undecided, Wrong
from autograder.bank.handout import Handout
from autograder.bank.marker import BlankVerdict, Marker
from autograder.bank.problem import Part, Problem
from autograder.bank.reading import is_blank
from autograder.bank.results import PartResult, Result, Work
from autograder.grading.checks.causes import trace_causes
from autograder.grading.checks.doubts import Doubts
from autograder.grading.checks.functions import StudentFunction, earlier_moments
from autograder.grading.checks.python_text import call_text
from autograder.grading.checks.runner import CheckRunner
from autograder.grading.identity import named_ids, settle_id
from autograder.grading.inspection import DID_NOT_FINISH, Inspection, unanswered_parts
from autograder.grading.jobs import Job, our_fault
from autograder.grading.notebook.cell_matching import ReleasedCells
from autograder.grading.notebook.notebook_file import Notebook, Unreadable, read_notebook
from autograder.grading.notebook.program import Dependencies, Program
from autograder.grading.notebook.rebuild import Rebuilder
from autograder.grading.notebook.submission import NOTEBOOK, unzipped
from autograder.grading.notebook.workspace import Workspace, workspace
from autograder.grading.running.forks import ForkServer
from autograder.grading.running.run import NotebookRun

MOST_NOTEBOOKS = 20
ENOUGH_TO_FLAG = 4  # wrong numbers that are right for another variant; a slip or two can be by chance

Judged = tuple[StudentFunction, list[BlankVerdict]]


@dataclass(frozen=True)
class Candidate:
    """A notebook that was handed in and could be rebuilt."""

    notebook: Notebook
    workspace: Workspace
    program: Program

    @property
    def answers(self) -> int:
        return len(self.program.answered) + sum(map(bool, self.program.essays.values()))


class Grader:
    def __init__(
        self, handout: Handout, seed: str, server: ForkServer, checks: CheckRunner, uat: ModuleType
    ) -> None:
        self.handout, self.seed, self.server, self.checks, self.uat = handout, seed, server, checks, uat
        self.layout = ReleasedCells(handout)
        self.markers = {
            problem.id: Marker(problem, handout.pools[problem.id]) for problem in handout.problems
        }

    def grade(self, job: Job) -> Result:
        if job.submission.is_forbidden:
            return our_fault(job.submission.refusal)
        try:
            chosen = self._choose_notebook(job)
        except Unreadable as cause:
            return Result("unreadable", [str(cause)])

        def mark(id: str) -> Result:
            with closing(NotebookRun(self.server, self.handout, chosen.program, id, chosen.workspace)) as run:
                return self._mark(run, Doubts(run, chosen.notebook))

        result = settle_id(job, chosen.notebook, bool(self.handout.issued_to), mark)
        if not chosen.answers and not result.score:
            result.flags.append("The notebook holds no answers. Was it saved before it was handed in?")
        if self._numbers_that_fit_others(result) >= ENOUGH_TO_FLAG and not result.other_id:
            result.flags.append(
                f"The numbers given in {', '.join(result.fits)} are right for another variant. The student "
                "may have changed their id after answering, or copied."
            )
        result.flags[:0] = chosen.program.flags
        return result

    def inspect(self, job: Job) -> Inspection:
        try:
            chosen = self._choose_notebook(job)
        except Unreadable as cause:
            return Inspection(str(cause))
        unanswered = list(unanswered_parts(self.handout, chosen.program))
        return Inspection("", *named_ids(job, chosen.notebook), unanswered, is_empty=not chosen.answers)

    def _numbers_that_fit_others(self, result: Result) -> int:
        numbers = {blank.name for id in result.fits for blank in self.markers[id].numbers}
        verdicts = [verdict for part in result.parts for verdict in part.verdicts]
        return sum(verdict.blank in numbers and verdict.outcome == "wrong" for verdict in verdicts)

    def _choose_notebook(self, job: Job) -> Candidate:
        """Of the notebooks handed in, choose the one with most answers, and then the one rightly named."""
        if job.submission.refusal:
            raise Unreadable(job.submission.refusal)
        files, faults = unzipped(job.submission)
        expected = f"{self.handout.name}.ipynb"
        names = sorted(
            filter(NOTEBOOK.search, files), key=lambda name: (name != expected, ".ipynb" not in name)
        )
        candidates, damaged = [], list(faults)
        for name in names[:MOST_NOTEBOOKS]:
            notebook = None
            try:
                notebook, beside = read_notebook(name, files[name]), workspace(files, name)
                program = Rebuilder(self.handout, self.layout, notebook, beside).rebuild()
                candidates.append(Candidate(notebook, beside, program))
            except Unreadable as cause:
                faults.append(str(cause))
                damaged += [str(cause)] if notebook is None and ".ipynb" in name.lower() else []
        if not candidates:
            others = ", ".join([*files, *job.submission.ignored][:5]) or "no files"
            raise Unreadable(
                " ".join(faults[:3]) or f"No notebook was handed in. The submission holds: {others}."
            )
        chosen = max(candidates, key=lambda each: each.answers)
        name, flags = chosen.notebook.name, chosen.program.flags
        if damaged and not chosen.answers:
            raise Unreadable(f"{damaged[0]} {name} holds no answers.")
        if len(candidates) > 1:
            flags.append(
                f"{len(candidates)} notebooks were handed in. {name} has most answers and was graded."
            )
        elif name != expected:
            flags.append(f"The notebook graded is {name}.")
        flags += damaged[:3]
        return chosen

    def _mark(self, run: NotebookRun, doubts: Doubts) -> Result:
        result = Result("graded", numbers_for=run.student, work=run.work)
        unfinished = ""
        to_explain: list[Judged] = []
        try:
            run.run_cells()
        except Undecided as cause:
            result.flags.append(unfinished := str(cause))
        for problem in self.handout.problems:
            if all(blank.name in run.values for blank in (*problem.short_blanks, *problem.code_blanks)):
                verdicts = self._mark_short_answers(run, doubts, problem, result)
                verdicts |= {
                    code.name: self._mark_code(run, doubts, problem, code, to_explain)
                    for code in problem.code_blanks
                }
            else:
                verdicts = {blank.name: [_undecided(blank, unfinished)] for blank in problem.blanks}
            for name, own in verdicts.items():
                if _lost(own):
                    trace_causes(run, problem, name, own)
            result.parts += [_total(run, problem, part, verdicts) for part in problem.parts]
        result.flags += [*run.flags, *doubts.flags]
        self._explain(run, to_explain)
        return result

    def _explain(self, run: NotebookRun, functions: list[Judged]) -> None:
        """Find counterexamples and draw plots. The marks are settled, so nothing here can change them."""
        run.close()  # what a child says is shown only if it has seen no hidden input
        for function, verdicts in functions:
            with suppress(Undecided, RuntimeError):  # a limit is reached, or a generator fails on a rare draw
                self.checks.explain(function, verdicts)
                if function.has_drawn:
                    run.work += self._plot(function)

    def _plot(self, function: StudentFunction) -> list[Work]:
        """The plot that a function draws for a public input, to stand at its answer cell."""
        call = self.checks.public_drawing(function)
        if not call or not (pictures := function.pictures(call.args)):
            return []
        problem = function.problem
        part = next(part for part in problem.parts if any(code.name == function.name for code in part.blanks))
        place = "answer", problem.id, part.name
        cell = next(cell for cell in self.handout.cells if (cell.role, cell.problem, cell.part) == place)
        return [Work(cell.id, "picture", call_text(function.name, call.args), pictures)]

    def _mark_short_answers(
        self, run: NotebookRun, doubts: Doubts, problem: Problem, result: Result
    ) -> dict[str, list[BlankVerdict]]:
        variant, marker = run.variants[problem.id], self.markers[problem.id]
        answers: dict[str, Any] = {}
        unread: dict[str, BlankVerdict] = {}
        for blank in problem.short_blanks:
            value = run.values[blank.name]
            if isinstance(value, Wrong):
                unread[blank.name] = BlankVerdict(blank.name, blank.points, "wrong", reason=str(value))
            elif is_blank(value):
                unread[blank.name] = _missing(run, problem, blank)
            else:
                try:
                    answers |= blank.by_box(value)
                except ValueError as error:
                    unread[blank.name] = BlankVerdict(
                        blank.name, blank.points, "wrong", reason=f"You gave {error}."
                    )
        by_box, verdicts = marker.mark(variant, answers), {}
        for blank in problem.short_blanks:
            own = [unread[blank.name]] if blank.name in unread else [by_box[box.name] for box in blank.boxes]
            verdicts[blank.name] = own
            if _lost(own):
                _hold(own, doubts.about(problem.id, blank.name))
        if fits := marker.other_fits(variant, answers):
            result.fits[problem.id] = fits
        return verdicts

    def _mark_code(
        self, run: NotebookRun, doubts: Doubts, problem: Problem, code: Code, to_explain: list[Judged]
    ) -> list[BlankVerdict]:
        """A function that loses marks or draws a plot is added to `to_explain`."""
        function = best = None
        has_finished = code.name in doubts.notebook.saved.passed
        verdicts = [_missing(run, problem, code)]
        try:
            if run.values[code.name]:
                function = best = StudentFunction(run, problem, code.name, run.ends[problem.id], has_finished)
                verdicts = self.checks.judge(function, code, self.seed, self.uat)
            for moment in earlier_moments(run, problem, code.name) if function and _lost(verdicts) else []:
                earlier = StudentFunction(run, problem, code.name, moment, has_finished)
                if _lost(other := self.checks.judge(earlier, code, self.seed, self.uat)) < _lost(verdicts):
                    best, verdicts = earlier, other
            if _lost(verdicts):
                _hold(verdicts, doubts.about(problem.id, code.name, function))
        except Undecided as cause:
            return [_undecided(code, str(cause))]
        if best and (_lost(verdicts) or best.has_drawn):
            to_explain.append((best, verdicts))
        if run.dependencies.has_side_effects(code.name):  # our calls must not reach the next function
            run.close()
        return verdicts


def _total(
    run: NotebookRun, problem: Problem, part: Part, verdicts: dict[str, list[BlankVerdict]]
) -> PartResult:
    if part.is_essay:
        return PartResult.of(problem, part, [], [run.program.essays[problem.row_of(part)]])
    own = Dependencies(
        step for step in run.ran[problem.id] if not step.statement.is_starter(run.answer_names)
    )
    written = [step.statement.source for blank in part.blanks for step in own.behind([blank.name])[0]]
    return PartResult.of(
        problem, part, [each for blank in part.blanks for each in verdicts[blank.name]], written
    )


def _lost(verdicts: list[BlankVerdict]) -> float:
    return sum(verdict.points for verdict in verdicts if verdict.outcome in ("wrong", "blank"))


def _hold(verdicts: list[BlankVerdict], reason: str) -> None:
    """Leave the lost marks to a person, if there is a reason to."""
    for verdict in verdicts:
        if reason and not verdict.score:
            verdict.outcome, verdict.reason = "undecided", f"{verdict.reason} {reason}".strip()


def _undecided(blank: Blank, reason: str) -> BlankVerdict:
    return BlankVerdict(blank.name, blank.points, "undecided", reason=reason)


def _missing(run: NotebookRun, problem: Problem, blank: Blank) -> BlankVerdict:
    if trouble := run.trouble_with(blank.name, problem.id):
        return BlankVerdict(blank.name, blank.points, "wrong", reason=f"{DID_NOT_FINISH} {trouble}")
    return BlankVerdict(blank.name, blank.points, "blank")
