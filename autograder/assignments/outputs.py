"""A student's files in autograded/ and feedback/. They are drawn from the gradebook, and can be redone."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

from autograder.bank.handout import Handout
from autograder.bank.results import Result
from autograder.course.folder import Course
from autograder.files.writing import write_file
from autograder.gradebook.receipts import RECEIPTS
from autograder.gradebook.records import ON_PAPER, Records
from autograder.gradebook.status import Status
from autograder.render.feedback import feedback_page
from autograder.render.graded import graded_notebook


def output_path(records: Records, step: str, student: str) -> Path:
    suffix = "html" if step == "feedback" else "ipynb"
    return records.course.folder(step, student, records.name) / f"{records.name}.{suffix}"


def submitted_names(course: Course, student: str, name: str) -> set[str]:
    """The notebooks for which the student's nbgrader looks for feedback: none in a zip or a subfolder."""
    return {path.stem for path in course.folder("submitted", student, name).glob("[!.]*.ipynb")}


def can_fetch(records: Records, student: str) -> bool:
    """Whether the student's feedback can go back through the exchange."""
    page = output_path(records, "feedback", student)
    has_receipts = all(path.exists() and path.stat().st_size for path in map(page.with_name, RECEIPTS))
    return has_receipts and bool(submitted_names(records.course, student, records.name))


def is_current(records: Records, status: Status) -> bool:
    """Whether the files that should exist do, and show the marks as they now stand."""
    steps, id = _steps(status), status.student.id
    as_expected = all(
        output_path(records, step, id).exists() == (step in steps) for step in ("autograded", "feedback")
    )
    return as_expected and (not steps or bool(status.record and status.record.shown == _digest(status)))


def write_outputs(
    records: Records, handout: Handout | None, status: Status, result: Result | None = None
) -> None:
    """`result` has the work in it, where the caller has it to hand."""
    id, steps = status.student.id, _steps(status)
    for step in ("autograded", "feedback"):
        path = output_path(records, step, id)
        # nbgrader copies a submission's other files here, through any link among them.
        shutil.rmtree(path.parent, ignore_errors=True)
        if step not in steps or not handout or not status.result:
            continue
        result = result or replace(status.result, work=records.work(id))
        if step == "feedback":
            write_file(path, feedback_page(handout, id, result, status.marks))
        else:
            write_file(path, json.dumps(graded_notebook(handout, result)))
        for name in RECEIPTS:
            receipt = records.course.folder("submitted", id, records.name) / name
            if receipt.is_file() and not receipt.is_symlink() and receipt.stat().st_size < 1000:
                write_file(path.with_name(name), receipt.read_bytes())
    records.note_shown(id, _digest(status))


def _steps(status: Status) -> list[str]:
    on_paper = status.record and status.record.handed == ON_PAPER
    has_notebook = status.result and status.result.parts and not on_paper
    return (["autograded"] if has_notebook else []) + (["feedback"] if status.state == "graded" else [])


def _digest(status: Status) -> str:
    return hashlib.sha256(
        repr((status.marks, status.lateness.sent and status.lateness.sent.timestamp())).encode()
    ).hexdigest()
