"""Who changed each hand mark, when, and what it replaced. Entries are only ever added."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

import msgspec

from autograder.files.writing import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.marks import Mark

Route = Literal["server", "command", "formgrader", "rubric", "undo"]
HOW = {
    "server": "",
    "command": " with `uat mark`",
    "formgrader": " in the formgrader",
    "rubric": " by editing the rubric",
    "undo": " by undoing a change",
}


@dataclass(frozen=True)
class Change:
    target: str  # the row, or in an exam the key of a part or box within it
    answer: str  # a digest of the answer that was marked, where that is known
    marker: str
    route: Route
    before: Mark
    after: Mark
    time: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def sentence(self) -> str:
        return f"{self.marker} {' and '.join(self._deeds()) or 'confirmed the mark'}{HOW[self.route]}."

    def _deeds(self) -> list[str]:
        before, after, deeds = self.before, self.after, []
        if before.manual is not None and after.manual is None:
            deeds.append(f"took away the hand mark of {_shown(before.manual)}")
        elif after.manual is not None and after.manual != before.manual:
            earlier = before.auto if before.manual is None else before.manual
            kind = "the automatic " if before.manual is None else ""
            instead = "" if earlier is None else f" in place of {kind}{_shown(earlier)}"
            deeds.append(f"gave {_shown(after.manual)}{instead}")
        elif after.ticks and after.ticks != before.ticks:
            deeds.append("chose other rubric items")
        if after.extra != before.extra:
            deeds.append(f"changed the extra credit from {_shown(before.extra)} to {_shown(after.extra)}")
        if after.comment != before.comment:
            verb = "changed" if after.comment else "removed"
            deeds.append(f"{verb} the comment" if before.comment else "wrote a comment")
        return deeds


class MarkLog:
    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.sql, self.name = gradebook.sql, name

    def add(self, student: str, row: str, change: Change) -> None:
        insert = "INSERT INTO uat_mark_log VALUES (NULL, ?, ?, ?, ?)"
        self.sql(insert, self.name, student, row, msgspec.json.encode(change).decode())

    def of(self, students: Sequence[str], row: str | None = None) -> list[Change]:
        """The changes of these students' marks, in one row or in all, newest first."""
        query = (
            "SELECT id, change FROM uat_mark_log INDEXED BY uat_mark_log_by_student "
            "WHERE assignment = ? AND student = ? AND row = ifnull(?, row)"
        )
        found = [tuple(each) for id in students for each in self.sql(query, self.name, id, row)]
        distinct = dict.fromkeys(change for _, change in sorted(found))  # partners may each have a copy
        changes = [msgspec.json.decode(change, type=Change) for change in distinct]
        return sorted(changes, key=lambda change: change.time)[::-1]

    def share(self, student: str, members: Sequence[str], row: str) -> None:
        """Give a student who is leaving a group a copy of its changes within this row."""
        own = self.of([student], row)
        for change in reversed(self.of(members, row)):
            if change not in own:
                self.add(student, row, change)

    def last_id(self) -> int:
        return self.sql("SELECT max(id) FROM uat_mark_log WHERE assignment = ?", self.name)[0][0] or 0

    def students_since(self, id: int) -> set[str]:
        query = "SELECT student FROM uat_mark_log INDEXED BY uat_mark_log_by_assignment"
        return {each for (each,) in self.sql(f"{query} WHERE assignment = ? AND id > ?", self.name, id)}


def answer_digest(tied_to: str) -> str:
    """A short name for what a hand mark is tied to, which gives nothing of the answer away."""
    return digest(tied_to)[:16]


def _shown(points: float) -> str:
    return f"{round(points, 2):g}"
