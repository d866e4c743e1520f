"""Whose feedback staff have returned. Until then, neither the server nor an LMS shows a student's marks."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property

from autograder.bank.reading import plain_id
from autograder.errors import some
from autograder.gradebook.database import Gradebook
from autograder.gradebook.dates import shown_time
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.status import Status


def returned_names(gradebook: Gradebook) -> set[str]:
    """The assignments that have been returned to anyone."""
    return {name for (name,) in gradebook.sql("SELECT DISTINCT assignment FROM uat_return")}


class Returns:
    def __init__(self, records: AnyRecords) -> None:
        self.records, self.name, self.sql = records, records.name, records.sql

    @cached_property
    def _first_deadline(self) -> datetime | None:
        return Deadlines(self.records).earliest

    def must_wait(self, status: Status) -> bool:
        """Whether the student has time left that their classmates no longer have, as with an extension.

        Their feedback then waits for their own deadline, or they could mend their work from it.
        """
        first = self._first_deadline
        return first is not None and first < datetime.now(UTC) and has_time_left(status.decision.deadline.due)

    def why_kept_back(self, statuses: Sequence[Status]) -> str:
        """What staff are told of the students who `must_wait`, and so were left out of a return."""
        ids = [each.student.id for each in statuses]
        last = max(due for each in statuses if (due := each.decision.deadline.due))
        return (
            f"Nothing yet, since their own deadline is still to come, for {some(ids, 30)}. "
            f"Return {self.name} again after {shown_time(self.records.course, last)}."
        )

    def note(self, status: Status, with_solution: bool = False) -> None:
        """Return the marks of all that the student has handed in so far. A solution stays returned."""
        attempts = [each.attempt.files.digests[0] for each in status.decision.candidates]
        self.sql(
            "INSERT OR REPLACE INTO uat_return VALUES (?, ?, ?, ?, ?, ?)",
            self.name,
            plain_id(status.student.id),
            json.dumps(attempts),
            with_solution or self.has_solution(status.student.id),
            self.must_wait(status),
            datetime.now(UTC).isoformat(),
        )

    def covers(self, status: Status) -> bool:
        """Whether the student may see their marks. Work that came after the return needs another one."""
        return self.was_returned(status) and not (
            has_time_left(status.decision.deadline.due) and self._of(status.student.id, "waits")
        )

    def was_returned(self, status: Status) -> bool:
        """Whether staff have returned the work that counts, even if it still waits for the deadline."""
        return status.state == "graded" and self._includes_counted(status.student.id, status)

    def has_had_feedback(self, student: str, status: Status | None) -> bool:
        """Whether a student whose deadline has passed could read feedback on any attempt.

        Feedback that waited for their deadline was never shown, if later work had replaced it by then.
        """
        if self._of(student, "waits"):
            return status is not None and self._includes_counted(student, status)
        return self._of(student, "time") is not None

    def has_solution(self, student: str) -> bool:
        return bool(self._of(student, "with_solution"))

    def _includes_counted(self, student: str, status: Status) -> bool:
        counted, returned = status.decision.counted, json.loads(self._of(student, "attempts") or "[]")
        return counted is not None and counted.attempt.files.digests[0] in returned

    def _of(self, student: str, column: str) -> str | None:
        """From the student's latest return."""
        query = f"SELECT {column} FROM uat_return WHERE assignment = ? AND student = ? ORDER BY rowid DESC"
        rows = self.sql(query, self.name, plain_id(student))
        return rows[0][0] if rows else None


def has_time_left(due: datetime | None) -> bool:
    return due is not None and datetime.now(UTC) < due + timedelta(minutes=1)  # it includes its whole minute
