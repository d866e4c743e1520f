"""A student's files in autograded/ and feedback/. They are drawn from the gradebook, and can be redone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from autograder.assignments.lookup import Handouts
from autograder.bank.results import Work
from autograder.course.folder import Course
from autograder.exams.scans.returning import pages_state
from autograder.exams.scans.store import ScanStore
from autograder.files.writing import digest, write_file
from autograder.gradebook.history import History
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.receipts import RECEIPTS
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.gradebook.stored_results import Record
from autograder.render.feedback import feedback_page
from autograder.render.graded import graded_notebook

STEPS = ("autograded", "feedback")


def output_path(records: AnyRecords, step: str, student: str) -> Path:
    suffix = "html" if step == "feedback" else "ipynb"
    return records.course.folder(step, student, records.name) / f"{records.name}.{suffix}"


def submitted_names(course: Course, student: str, name: str) -> set[str]:
    """The notebooks for which the student's nbgrader looks for feedback: none in a zip or a subfolder."""
    return {path.stem for path in course.folder("submitted", student, name).glob("[!.]*.ipynb")}


def can_fetch(records: AnyRecords, student: str) -> bool:
    """Whether the student's feedback can go back through the exchange."""
    page = output_path(records, "feedback", student)
    has_receipts = all(path.exists() and path.stat().st_size for path in map(page.with_name, RECEIPTS))
    return has_receipts and bool(submitted_names(records.course, student, records.name))


def is_current(records: Records, status: Status) -> bool:
    """Whether the files that should exist do, and show the marks as they now stand."""
    id = status.student.id
    written = [step for step in STEPS if output_path(records, step, id).exists()]
    if written != _steps(status, _open_record(records, status)):
        return False
    return not written or records.feedback_digest(id) == _digest(records, status)


def write_outputs(handouts: Handouts, status: Status, work: list[Work] | None = None) -> None:
    """A caller that has just graded the attempt that counts passes its `work`, which saves reading it."""
    records, id = handouts.records, status.student.id
    opened = _open_record(records, status)
    if status.record and work is None:
        work = History(records).work(status.owner, status.record)
    for step in STEPS:  # nbgrader copies a submission's other files here, through any link among them
        shutil.rmtree(output_path(records, step, id).parent, ignore_errors=True)
    for step in _steps(status, opened):
        path = output_path(records, step, id)
        record = status.record if step == "feedback" else opened
        assert record
        handout = handouts.given_to(id, record).handout
        result = replace(record.result, work=(work or []) if record is status.record else records.work(id))
        if step == "feedback":
            scans = handouts.scanned_pages(id, record)
            write_file(path, feedback_page(handout, id, result, status.marks, scans))
        else:
            if status.owner != id:
                result.flags = [f"Do not mark this. The group's work that counts is that of {status.owner}."]
            write_file(path, json.dumps(graded_notebook(handout, result)))
        for name in RECEIPTS:
            receipt = records.course.folder("submitted", id, records.name) / name
            if receipt.is_file() and not receipt.is_symlink() and receipt.stat().st_size < 1000:
                write_file(path.with_name(name), receipt.read_bytes())
    records.save_feedback_digest(id, _digest(records, status))


def _open_record(records: Records, status: Status) -> Record | None:
    """The result that the formgrader shows under the student's name, whose rows a marker would fill."""
    is_own = status.owner == status.student.id and status.state != "excused"
    return status.record if is_own else records.record(status.student.id)


def _steps(status: Status, opened: Record | None) -> list[str]:
    """The folders in which the student should have a file."""
    has_notebook = opened and opened.result.parts and opened.medium == "notebook"
    return (["autograded"] if has_notebook else []) + (["feedback"] if status.state == "graded" else [])


def _digest(records: Records, status: Status) -> str:
    times = [each.attempt.sent and each.attempt.sent.timestamp() for each in status.decision.candidates]
    parts = [(part.score, part.note) for part in status.record.result.parts] if status.record else []
    shown = status.record or _open_record(records, status)  # an excused student's work counts for partners
    is_paper = shown and shown.medium == "paper" and shown.copy
    pages = pages_state(ScanStore(records.gradebook, records.name), shown.copy) if shown and is_paper else []
    return digest((status.marks, times, parts, status.owner, shown and shown.files, *pages))
