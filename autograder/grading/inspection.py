"""What a receipt tells of a submission, at first without running it. It says nothing of what is right."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace

from autograder.bank.handout import Handout
from autograder.bank.results import Result
from autograder.grading.notebook.program import Program

DID_NOT_FINISH = "The code that sets it did not finish."


@dataclass
class Inspection:
    fault: str = ""  # why it cannot be read
    numbers_for: str = ""  # the id that it was answered under, if that is the student's own or a partner's
    other_id: str = ""  # otherwise
    unanswered: list[str] = field(default_factory=list)  # such as "A.2 Solve for the weight"
    is_empty: bool = False

    def after_running(self, handout: Handout, result: Result) -> "Inspection":
        """The text can mislead, as with `from mine import *`. Only running it shows what has a value."""
        if any(verdict.outcome == "undecided" for part in result.parts for verdict in part.verdicts):
            return self  # the run may not have reached every answer
        found = {part.id: part for part in result.parts}
        missing, failing = set(), set()
        for problem in handout.problems:
            for part in problem.parts:
                marked = found[problem.row_of(part)]
                if part.is_essay and marked.is_unanswered:
                    missing.add(part.blanks[0].name)
                for blank in part.blanks:
                    names = {blank.name, *(box.name for box in blank.boxes)}
                    for verdict in (each for each in marked.verdicts if each.blank in names):
                        if verdict.outcome == "blank":
                            missing.add(blank.name)
                        elif verdict.outcome == "wrong" and verdict.reason.startswith(DID_NOT_FINISH):
                            failing.add(blank.name)
        unanswered = list(_labels(handout, missing | failing, failing))
        return replace(self, unanswered=unanswered, is_empty=result.has_no_answers)


def unanswered_parts(handout: Handout, program: Program) -> Iterator[str]:
    missing = {
        blank.name
        for problem in handout.problems
        for part in problem.parts
        for blank in part.blanks
        if not (program.essays[problem.row_of(part)] if part.is_essay else blank.name in program.answered)
    }
    return _labels(handout, missing)


def _labels(handout: Handout, missing: Container[str], failing: Container[str] = ()) -> Iterator[str]:
    for problem in handout.problems:
        for part in problem.parts:
            if not (names := [blank.name for blank in part.blanks if blank.name in missing]):
                continue
            notes = [f"only {_listed(names)}"] if len(names) < len(part.blanks) else []
            if failed := [name for name in names if name in failing]:
                notes.append(f"the code that sets {_listed(failed)} did not finish")
            label = f"{problem.number_of(part)} {part.title}"
            yield f"{label} ({'; '.join(notes)})" if notes else label


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
