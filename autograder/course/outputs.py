"""A student's files in autograded/ and feedback/. They are drawn from the gradebook, and can be redone."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

from autograder.bank.edition import Edition
from autograder.bank.results import Result
from autograder.course.files import write_file
from autograder.course.folder import Course
from autograder.course.ledger import ON_PAPER, Ledger
from autograder.course.standings import Standing
from autograder.render.feedback import feedback_page
from autograder.render.graded import graded_notebook

# nbgrader's exchange needs these beside the feedback, to find whose it is.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")


def output_path(ledger: Ledger, step: str, student: str) -> Path:
    suffix = "html" if step == "feedback" else "ipynb"
    return ledger.course.folder(step, student, ledger.name) / f"{ledger.name}.{suffix}"


def submitted_names(course: Course, student: str, name: str) -> set[str]:
    """The notebooks for which the student's nbgrader looks for feedback: none in a zip or a subfolder."""
    return {path.stem for path in course.folder("submitted", student, name).glob("[!.]*.ipynb")}


def can_fetch(ledger: Ledger, student: str) -> bool:
    """Whether the student's feedback can go back through the exchange."""
    page = output_path(ledger, "feedback", student)
    has_receipts = all(path.exists() and path.stat().st_size for path in map(page.with_name, RECEIPTS))
    return has_receipts and bool(submitted_names(ledger.course, student, ledger.name))


def is_current(ledger: Ledger, standing: Standing) -> bool:
    """Whether the files that should exist do, and show the marks as they now stand."""
    steps, id = _steps(standing), standing.student.id
    as_expected = all(
        output_path(ledger, step, id).exists() == (step in steps) for step in ("autograded", "feedback")
    )
    return as_expected and (not steps or bool(standing.record and standing.record.shown == _digest(standing)))


def write_outputs(
    ledger: Ledger, edition: Edition | None, standing: Standing, result: Result | None = None
) -> None:
    """`result` has the work in it, where the caller has it to hand."""
    id, steps = standing.student.id, _steps(standing)
    for step in ("autograded", "feedback"):
        path = output_path(ledger, step, id)
        # nbgrader copies a submission's other files here, through any link among them.
        shutil.rmtree(path.parent, ignore_errors=True)
        if step not in steps or not edition or not standing.result:
            continue
        result = result or replace(standing.result, work=ledger.work(id))
        if step == "feedback":
            write_file(path, feedback_page(edition, id, result, standing.marks))
        else:
            write_file(path, json.dumps(graded_notebook(edition, result)))
        for name in RECEIPTS:
            receipt = ledger.course.folder("submitted", id, ledger.name) / name
            if receipt.is_file() and not receipt.is_symlink() and receipt.stat().st_size < 1000:
                write_file(path.with_name(name), receipt.read_bytes())
    ledger.note_shown(id, _digest(standing))


def _steps(standing: Standing) -> list[str]:
    on_paper = standing.record and standing.record.handed == ON_PAPER
    has_notebook = standing.result and standing.result.parts and not on_paper
    return (["autograded"] if has_notebook else []) + (["feedback"] if standing.state == "graded" else [])


def _digest(standing: Standing) -> str:
    return hashlib.sha256(
        repr((standing.marks, standing.lateness.sent and standing.lateness.sent.timestamp())).encode()
    ).hexdigest()
