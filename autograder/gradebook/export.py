"""Grades as a table: nbgrader's own columns, then ours."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "state", "note"),
)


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
