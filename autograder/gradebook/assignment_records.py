"""What the gradebook holds for any assignment, ours or ordinary: its points, dates and extensions."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from autograder.bank.reading import plain_id
from autograder.gradebook.database import ASSIGNMENT_IDS, Gradebook

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # SQLAlchemy stores an interval as the time that long after this


class AssignmentRecords(ABC):
    points: dict[str, float]  # of each row
    essays: set[str]  # the rows that are for a person to mark

    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.gradebook, self.course, self.name, self.sql = gradebook, gradebook.course, name, gradebook.sql
        self._assignment = self.sql(ASSIGNMENT_IDS, name)[0][0]

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 4)

    @abstractmethod
    def has_result(self, student: str) -> bool: ...

    def removed_students(self) -> set[str]:
        """Those who have had work graded in this course, and were then taken out of the gradebook."""
        rows = self.sql(
            "SELECT student FROM uat_result UNION SELECT student FROM uat_run EXCEPT SELECT id FROM student"
        )
        return {student for (student,) in rows}

    def due_in_nbgrader(self) -> datetime | None:
        """The due date that a person set in nbgrader. One that we copied from course.toml does not count."""
        (due,) = self.sql("SELECT duedate FROM assignment WHERE id = ?", self._assignment)[0]
        copied = self.sql("SELECT 1 FROM uat_due WHERE assignment = ? AND copied = ?", self.name, due)
        return None if copied else _read_time(due)

    def extensions(self) -> Mapping[str, datetime | timedelta]:
        """Each student's new deadline, or the time that is added to their own."""
        rows = self.sql("SELECT student, until, days FROM uat_extension WHERE assignment = ?", self.name)
        return {id: datetime.fromisoformat(until) if until else timedelta(days) for id, until, days in rows}

    def extension_in_nbgrader(self, student: str) -> timedelta:
        submission = self._times(student)
        stored = _read_time(submission["extension"]) if submission else None
        return stored - EPOCH if stored else timedelta()

    def extend(self, student: str, extension: datetime | timedelta) -> None:
        for id in self.extensions():  # an earlier one may have the id in another letter case
            if plain_id(id) == plain_id(student):
                self.sql("DELETE FROM uat_extension WHERE assignment = ? AND student = ?", self.name, id)
        change = "INSERT INTO uat_extension VALUES (?, ?, ?, ?)"
        if isinstance(extension, datetime):
            self.sql(change, self.name, student, extension.isoformat(), None)
        else:
            self.sql(change, self.name, student, None, extension / timedelta(days=1))

    def sent(self, student: str) -> datetime | None:
        submission = self._times(student)
        return _read_time(submission["timestamp"]) if submission else None

    def _times(self, student: str) -> sqlite3.Row | None:
        query = (
            "SELECT timestamp, extension FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?"
        )
        rows = self.sql(query, self._assignment, student)
        return rows[0] if rows else None


def _read_time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None
