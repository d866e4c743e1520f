"""Students' requests for a second look at one part, and staff's answers. Partners share their requests."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from autograder.errors import UatError, counted, some
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.returns import Returns
from autograder.gradebook.status import Status

LONGEST_TEXT = 2000  # characters, in a reason or an answer
MOST_OPEN = 5  # for one student or group, in one assignment


class RequestRefused(UatError):
    """Its message is fit for the student who asked."""


@dataclass(frozen=True)
class Request:
    id: int
    student: str  # who asked
    row: str
    label: str  # what the student's feedback calls the row
    attempt: str  # the digest of the work that counted then
    reason: str
    asked: datetime
    answer: str | None
    marker: str | None
    answered: datetime | None  # None while it is open
    before: float  # the row's score when they asked
    after: float | None  # and once it was answered

    def is_about(self, status: Status) -> bool:
        """Whether the work that the student asked about is still the work that counts."""
        return self.attempt == _attempt(status)


class Requests:
    def __init__(self, records: AnyRecords) -> None:
        self.records, self.name, self.sql = records, records.name, records.sql

    def get(self, id: int) -> Request | None:
        return next(iter(self._where("id = ?", id)), None)

    def of(self, status: Status) -> list[Request]:
        """The requests of a student and their partners, earliest first."""
        members = status.decision.members
        return self._where(f"student IN ({', '.join('?' * len(members))})", *members)

    def listed(self, answered: bool = False, start: int = 0, most: int = -1) -> list[Request]:
        """The open requests with the oldest first, or the answered ones with the latest answer first."""
        order = "answered DESC, id LIMIT ? OFFSET ?"
        return self._where("(answered IS NOT NULL) = ?", answered, most, start, order=order)

    def count(self, answered: bool = False) -> int:
        query = "SELECT count(*) FROM uat_request WHERE assignment = ? AND (answered IS NOT NULL) = ?"
        return self.sql(query, self.name, answered)[0][0]

    def reminder(self) -> str:
        """A sentence for staff, if any request is open."""
        if not (waiting := self.listed()):
            return ""
        students = some(sorted({each.student for each in waiting}))
        verb = "waits" if len(waiting) == 1 else "wait"
        return (
            f"{counted(len(waiting), 'request')} for a second look {verb} for an answer, from {students}. "
            "Answer in the pages of `uat serve`."
        )

    def obstacle(self, status: Status) -> str:
        """Why the student cannot ask now, if they cannot."""
        if not Returns(self.records).covers(status):
            return "You can ask once the feedback on your work has been returned."
        if sum(not each.answered for each in self.of(status)) >= MOST_OPEN:
            return (
                f"You have {MOST_OPEN} open requests, which is the limit. You can ask again after an answer."
            )
        return ""

    def rows_to_ask_about(self, status: Status) -> list[str]:
        """Those that carry points, have a mark, and have no open request."""
        taken = {each.row for each in self.of(status) if not each.answered}
        rows = status.marks.rows.items()
        return [row for row, mark in rows if mark.points and mark.score is not None and row not in taken]

    def ask(self, status: Status, row: str, label: str, reason: str) -> None:
        with self.records.gradebook.transaction():
            if obstacle := self.obstacle(status):
                raise RequestRefused(obstacle)
            if row not in self.rows_to_ask_about(status):
                raise RequestRefused("Choose a part that has been marked, and that has no open request.")
            self.sql(
                "INSERT INTO uat_request (assignment, student, row, label, attempt, reason, asked, before) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(self.name, status.student.id, row, label, _attempt(status)),
                *(written(reason, "reason"), datetime.now(UTC).isoformat(), status.marks.rows[row].score),
            )

    def answer(self, id: int, answer: str, marker: str, score: float | None) -> None:
        """`score` is what the row has now."""
        self.sql(
            "UPDATE uat_request SET answer = ?, marker = ?, answered = ?, after = ? WHERE id = ?",
            *(written(answer, "answer"), marker, datetime.now(UTC).isoformat(), score, id),
        )

    def _where(self, condition: str, *values: Any, order: str = "id") -> list[Request]:
        query = f"SELECT * FROM uat_request WHERE assignment = ? AND {condition} ORDER BY {order}"
        found = []
        for row in map(dict, self.sql(query, self.name, *values)):
            del row["assignment"]
            for key in ("asked", "answered"):
                row[key] = row[key] and datetime.fromisoformat(row[key])
            found.append(Request(**row))
        return found


def written(text: str, what: str) -> str:
    """The text as it is stored. A browser counts a line's end as one character, but sends two."""
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not text:
        raise RequestRefused(f"The {what} is empty. Write a sentence or two.")
    if len(text) > LONGEST_TEXT:
        raise RequestRefused(f"The {what} has {len(text):,} characters. Shorten it to {LONGEST_TEXT:,}.")
    return text


def _attempt(status: Status) -> str:
    return status.decision.counted.attempt.files.digests[0] if status.decision.counted else ""
