"""Whose numbers a notebook is marked on, where it names an id that is not the student's own."""

import ast
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

from autograder.bank.reading import plain_id
from autograder.bank.results import Result
from autograder.grading.jobs import Job
from autograder.grading.notebook.notebook_file import Notebook

TYPED_ID = re.compile(
    r"""^\s*(?:STUDENT_ID\s*=|uat\.start\()\s*(r?(?:"{3}.*"{3}|'{3}.*'{3}|"[^"\n]*"|'[^'\n]*')|\d{1,200})""",
    re.MULTILINE,
)
MOST_EARLIER_IDS = 3


@dataclass(frozen=True)
class Claims:
    """The ids that a notebook names."""

    current: list[str]  # shown or typed
    earlier: list[str]  # whose questions the student saw before changing their id
    second_name: str  # the student's on a JupyterHub whose logins are not the roster's ids

    @classmethod
    def of(cls, notebook: Notebook, own: set[str]) -> "Claims":
        saved = notebook.saved
        sources = (cell.source for cell in notebook.cells)
        naming = (source for source in sources if "STUDENT_ID" in source or "uat.start(" in source)
        found = [_value(each[1]) for source in naming for each in TYPED_ID.finditer(source)]
        typed = plain_id(next((id for id in reversed(found) if id and id.strip(" .")), ""))[:200]
        shown, hub = plain_id(notebook.shown_id), plain_id(saved.hub_id)
        if not saved.names_its_source and saved.shown_id and shown != typed:
            hub = shown
        current = [id for id in dict.fromkeys((shown, typed)) if id]
        earlier = [id for id in dict.fromkeys(map(plain_id, saved.earlier_ids)) if id not in current]
        second_name = typed if hub in own else hub if not typed or typed in own else ""
        return cls(current, earlier[-MOST_EARLIER_IDS:], second_name if hub else "")


def _value(literal: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(literal))
    except (SyntaxError, ValueError):  # such as a student number that starts with 0
        return literal.strip("\"'")


def named_ids(job: Job, notebook: Notebook) -> tuple[str, str]:
    """The id whose numbers the student may use and has, and any id in the notebook that they may not use."""
    login, own = plain_id(job.student), set(map(plain_id, (job.student, *job.aliases)))
    claims = Claims.of(notebook, own)
    allowed = own | {claims.second_name} | {id for id, is_accepted in job.rulings if is_accepted}
    others = [id for id in claims.current if id not in allowed]
    return next((id for id in claims.current if id in allowed), login), "".join(others[:1])


def settle_id(job: Job, notebook: Notebook, is_exam: bool, mark: Callable[[str], Result]) -> Result:
    """Mark on the student's own numbers, and on those of any other id that the notebook names."""
    login, rulings = plain_id(job.student), dict(job.rulings)
    own = {login, *map(plain_id, job.aliases)}
    claims = Claims.of(notebook, own)
    named = claims.current if is_exam else [*claims.current, *claims.earlier]
    allowed = [id for id in named if id in own or rulings.get(id)]
    result = max(map(mark, dict.fromkeys([*allowed, login])), key=lambda each: each.score)
    for id in (id for id in named if id not in own):
        uses = "uses" if id in claims.current else "earlier used"
        if id in rulings:
            result.other_id = result.other_id or id
            ruling = "accepted" if rulings[id] else "refused"
            result.flags.append(f"The notebook {uses} the id '{id}', which a TA {ruling}.")
        elif is_exam:  # the other copy's numbers are not here to try
            result.state, result.other_id = "held", id
            result.flags.append(f"The notebook is the exam copy of '{id}'. It may be a mix-up or a copy.")
        elif id == claims.second_name:
            if (theirs := mark(id)).score > result.score and result.state != "held":
                result = theirs
                result.other_id, result.hub_id_trusted = id, True
        elif (score := mark(id).score) > result.score:
            result.state, result.other_id = "held", id
            result.flags.append(
                f"The notebook {uses} the id '{id}'. It scores {score:g} on that id's numbers and "
                f"{result.score:g} on the student's own. It may be a typo or a copy."
            )
        elif id in claims.current:
            result.other_id = result.other_id or id
            result.flags.append(
                f"The notebook uses the id '{id}'. It was marked on the student's own numbers."
            )
    return result
