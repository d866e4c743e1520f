"""Tracing a lost answer back through the notebook, to the other answers and failed statements behind it.

All that is found here comes from the run of the cells, which ends before any hidden input is used.
"""

from collections.abc import Sequence

from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Problem
from autograder.grading.notebook.program import Step
from autograder.grading.running.run import NotebookRun

DEFINITIONS = ("def ", "async def ", "class ", "@")


def trace_causes(run: NotebookRun, problem: Problem, name: str, verdicts: Sequence[BlankVerdict]) -> None:
    """Tell the verdicts of one blank what its code relies on."""
    steps = run.steps_until(problem.id)
    behind, answers = _behind(run, steps, name)
    errors = [run.troubles[step].text for step in behind if step in run.troubles]
    for verdict in verdicts:
        if verdict.outcome == "blank":
            verdict.reason = _why_blank(run, problem, steps, name) if len(verdicts) == 1 else ""
        if verdict.outcome == "wrong" or (verdict.outcome == "blank" and verdict.reason):
            verdict.uses = sorted(answers - {name})
            verdict.failed_statement = errors[0] if errors else ""


def _behind(run: NotebookRun, steps: list[Step], name: str) -> tuple[list[Step], set[str]]:
    """The steps that gave a name its last value, in order, and the answers that they read.

    `Dependencies` ignores the order of steps, so it would blame a name that has been set again since.
    """
    homes = {blank.name: problem.id for problem in run.handout.problems for blank in problem.blanks}
    places: set[int] = set()
    answers: set[str] = set()
    seen: set[tuple[str, int]] = set()
    waiting = [(name, len(steps))]
    while waiting:
        wanted, moment = waiting.pop()
        place = _last_setter(steps[:moment], wanted)
        # In another problem, a student may use an answer's name for something of their own.
        if wanted in homes and (place is None or steps[place].problem == homes[wanted]):
            answers.add(wanted)
        if place is None:
            continue
        places.add(place)
        statement = steps[place].statement
        # A function reads its names when it is called, and any other statement when it runs.
        read_at = moment if statement.source.startswith(DEFINITIONS) else place
        needed = {(each, read_at) for each in statement.needs} - seen
        seen |= needed
        waiting += needed
    return [steps[place] for place in sorted(places)], answers


def _last_setter(steps: list[Step], name: str) -> int | None:
    return next(
        (place for place in reversed(range(len(steps))) if name in steps[place].statement.binds), None
    )


def _why_blank(run: NotebookRun, problem: Problem, steps: list[Step], name: str) -> str:
    """Why an answer has no value although the student wrote code for it. It is empty if they wrote none."""
    place = _last_setter(steps, name)
    if place is not None and name not in steps[place].statement.clears:
        return f"After your code has run, `{name}` has no value, or is `None` or `...`."
    part = next(part for part in problem.parts if any(blank.name == name for blank in part.blanks))
    own = [step.statement for step in run.ran[problem.id] if step.part == part.name]
    if any(statement.binds.isdisjoint(run.answer_names) for statement in own):
        return f"Nothing in your code gives a value to `{name}`, which is the name that is marked."
    return ""
