"""What can be told of a submission without running it. It says nothing of what is right."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.bank.handout import Handout
from autograder.grading.notebook.program import Program


@dataclass
class Inspection:
    fault: str = ""  # why it cannot be read
    numbers_for: str = ""  # the id that it was answered under, if that is the student's own or a partner's
    other_id: str = ""  # otherwise
    unanswered: list[str] = field(default_factory=list)  # such as "A.2 Solve for the weight"
    is_empty: bool = False


def unanswered_parts(handout: Handout, program: Program) -> Iterator[str]:
    for problem in handout.problems:
        for part in problem.parts:
            label = f"{problem.number_of(part)} {part.title}"
            if part.is_essay:
                missing = [] if program.essays[problem.row_of(part)] else [part.blanks[0].name]
            else:
                missing = [blank.name for blank in part.blanks if blank.name not in program.answered]
            if len(missing) == len(part.blanks):
                yield label
            elif missing:
                yield f"{label} (only {', '.join(f'`{name}`' for name in missing)})"
