"""A student's files in autograded/ and feedback/. They are drawn from the gradebook, and can be redone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from autograder.assignments.lookup import Handouts
from autograder.bank.results import Result
from autograder.course.folder import Course
from autograder.files.writing import digest, write_file
from autograder.gradebook.receipts import RECEIPTS
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.render.feedback import feedback_page
from autograder.render.graded import graded_notebook

STEPS = ("autograded", "feedback")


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
    written = [step for step in STEPS if output_path(records, step, status.student.id).exists()]
    if written != _steps(status):
        return False
    return not written or (status.record is not None and status.record.feedback_digest == _digest(status))


def write_outputs(handouts: Handouts, status: Status, result: Result | None = None) -> None:
    """A caller that has just graded passes the `result` with its work, which saves reading that again."""
    records, id, steps = handouts.records, status.student.id, _steps(status)
    for step in STEPS:
        path = output_path(records, step, id)
        # nbgrader copies a submission's other files here, through any link among them.
        shutil.rmtree(path.parent, ignore_errors=True)
        if step not in steps or not status.record:
            continue
        handout = handouts.given_to(id, status.record).handout
        result = result or replace(status.record.result, work=records.work(id))
        if step == "feedback":
            write_file(path, feedback_page(handout, id, result, status.marks))
        else:
            write_file(path, json.dumps(graded_notebook(handout, result)))
        for name in RECEIPTS:
            receipt = records.course.folder("submitted", id, records.name) / name
            if receipt.is_file() and not receipt.is_symlink() and receipt.stat().st_size < 1000:
                write_file(path.with_name(name), receipt.read_bytes())
    records.save_feedback_digest(id, _digest(status))


def _steps(status: Status) -> list[str]:
    """The folders in which the student should have a file."""
    has_notebook = status.record and status.record.result.parts and status.record.medium == "notebook"
    return (["autograded"] if has_notebook else []) + (["feedback"] if status.state == "graded" else [])


def _digest(status: Status) -> str:
    sent = status.lateness.sent.timestamp() if status.lateness.sent else None
    return digest((status.marks, sent))
