"""Grades as a table: nbgrader's own columns, then ours."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autograder.files.spreadsheets import write_table
from autograder.gradebook.database import Gradebook
from autograder.gradebook.opening import AnyRecords, built_assignments
from autograder.gradebook.ordinary.status import statuses
from autograder.gradebook.term import Term

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "state", "note"),
)


def export_table(gradebook: Gradebook, name: str | None, out: Path) -> list[dict[str, Any]]:
    """Write the grades of one assignment, or of all, as CSV or xlsx. Returns the rows."""
    assignments = built_assignments(gradebook, name)
    term = Term(assignments[0])
    rows = [row for records in assignments for row in grade_rows(records, term)]
    write_table(out, COLUMNS, rows, "Grades")
    return rows


def why_blank(rows: list[dict[str, Any]]) -> list[str]:
    """A note for each row whose student has handed in work, but has no final grade."""
    blank = (row for row in rows if row["score"] is None and row["state"] not in ("missing", "excused"))
    return [f"{row['assignment']}, {row['student_id']}: {row['note']}" for row in blank]


def grade_rows(records: AnyRecords, term: Term | None = None) -> Iterator[dict[str, Any]]:
    """A row for each student. `score` is blank unless it is final, and `note` says why."""
    for status in statuses(records, term):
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
