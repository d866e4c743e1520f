"""Marking an author's own trial notebooks in this process, for a system that cannot run the grader.

Nothing here is confined, so it is never given a student's work.
"""

from collections.abc import Collection, Iterable
from typing import Any

from autograder.authoring.local import FIGURES, LocalFunction, limited, with_checks
from autograder.bank.checks import Wrong
from autograder.bank.handout import Handout
from autograder.bank.marker import BlankVerdict, Marker
from autograder.bank.reading import is_blank
from autograder.bank.results import Output, PartResult, Result, Work
from autograder.grading.checks.runner import CheckRunner
from autograder.render.notebook import Json


def grade_in_process(
    handout: Handout, seed: str, notebooks: Iterable[tuple[str, Json, Collection[str]]]
) -> list[Result]:
    """For a handout of one problem. Each notebook comes with a student's id and the blanks that it fills."""

    def grade(runner: CheckRunner, student: str, notebook: Json, filled: Collection[str]) -> Result:
        try:
            return _Run(handout, student).grade(notebook, filled, runner, seed)
        except Exception as fault:  # in a check, so the author's to mend
            return Result("error", [f"{type(fault).__name__}: {fault}"])

    return with_checks(lambda runner: [grade(runner, *each) for each in notebooks])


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
                    function = LocalFunction(problem, self.variants[problem.id], code.name, self.names)
                    own = runner.judge(function, code, seed, self.names["uat"])
                    runner.explain(function, own)
                    verdicts += own
                else:
                    verdicts.append(BlankVerdict(code.name, code.points, "blank"))
            result.parts.append(PartResult.of(problem, part, verdicts))
        return result

    def _outputs(self, source: str) -> list[Output]:
        try:
            with limited(self.problem.statement_seconds) as printed:
                exec(source, self.names)
        except Wrong as failure:
            return [Output("error", str(failure))]
        return [Output("text", printed.getvalue()), *(Output("image") for _ in FIGURES.take())]
