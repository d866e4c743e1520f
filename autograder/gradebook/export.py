"""Grades as a table: nbgrader's own columns, then ours."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.errors import UatError
from autograder.files.spreadsheets import write_table
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "state", "note"),
)


def built_assignments(gradebook: Gradebook, name: str | None) -> list[Records]:
    """The records of the named assignment, or of all that have been built."""
    names = [gradebook.course.name(name)] if name else gradebook.registered_names()
    if not names:
        raise UatError("Nothing has been built, so there are no grades. Run `uat build` first.")
    return [Records(gradebook, each) for each in names]


def export_table(gradebook: Gradebook, name: str | None, out: Path) -> list[dict[str, Any]]:
    """Write the grades of one assignment, or of all, as CSV or xlsx. Returns the rows."""
    rows = [row for records in built_assignments(gradebook, name) for row in grade_rows(records)]
    write_table(out, COLUMNS, rows, "Grades")
    return rows


def grade_rows(records: Records) -> Iterator[dict[str, Any]]:
    """A row for each student. `score` is blank unless it is final, and `note` says why."""
    for status in ClassStatus(records):
        student, marks, graded = status.student, status.marks, status.state == "graded"
        values = (
            *(records.name, in_utc(status.lateness.due), in_utc(status.lateness.sent)),
            *(student.id, student.last_name, student.first_name, student.email),
            *((round(marks.raw, 4), round(float(marks.penalty), 4)) if graded else (None, None)),
            *(status.score, status.max_score, status.state),
            " ".join(([] if graded else [f"{status.state.capitalize()}."]) + status.flags),
        )
        yield dict(zip(COLUMNS, values, strict=True))


def in_utc(moment: datetime | None) -> datetime | None:
    """The time as nbgrader has it: in UTC, with no zone."""
    return moment.astimezone(UTC).replace(tzinfo=None) if moment else None
