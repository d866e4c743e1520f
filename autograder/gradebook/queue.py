"""An index of the answers that a marker may want, by part, so that no page has to look at the whole class.

It is drawn from the statuses and decides nothing: each answer is looked at again before it is handed out.
Students appear in it under pseudonyms, whose order tells nothing about them.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from autograder.bank.reading import plain_id
from autograder.bank.results import PartResult
from autograder.errors import UatError
from autograder.files.writing import digest
from autograder.gradebook.mark_log import MarkLog
from autograder.gradebook.marks import Mark
from autograder.gradebook.status import ClassStatus, Status

# An answer that was given full marks automatically is left out.
State = Literal["waiting", "marked", "lost"]
IN_STATE = "assignment = ? AND part = ? AND state = ?"
OWN = "assignment = ? AND pseudonym = ?"
ADD_TO_COUNT = """
INSERT INTO uat_queue_count VALUES (?, ?, ?, ?)
ON CONFLICT (assignment, part, state) DO UPDATE SET answers = answers + excluded.answers"""
# Entries that were made under different policies must all be made again.
NOTE_POLICY = """
INSERT INTO uat_queue_basis VALUES (?, ?, 0)
ON CONFLICT (assignment) DO UPDATE SET policy = '' WHERE policy NOT IN ('', excluded.policy)"""
FIRST_FREE = f"""
SELECT pseudonym FROM uat_queue q INDEXED BY uat_queue_by_state WHERE {IN_STATE} AND pseudonym > ?
AND NOT EXISTS (
    SELECT 1 FROM uat_claim c WHERE (c.assignment, c.part, c.pseudonym) = (q.assignment, q.part, q.pseudonym)
    AND c.marker != ? AND c.until > ?)
ORDER BY pseudonym LIMIT ?"""


@dataclass(frozen=True)
class Entry:
    pseudonym: str
    score: float | None
    points: float


def having(part: str, item: int | None) -> str:
    """The name under which the marked answers that have this rubric item are listed, as if it were a part."""
    return part if item is None else f"{part}:{item}"


def state_of(row: Mark, part: PartResult) -> State | None:
    """`part` is as a status has it, with the corrections and the hand marks of its boxes."""
    if not part.points or (part.awaits_review and row.manual is None):  # it is on a contact sheet
        return None
    if part.score is None and row.score is None:
        return "waiting"
    if row.manual is not None:
        # The hand mark of an exam's whole question is reviewed as a whole, and not part by part.
        return "waiting" if row.needs_review and row.points == part.points else "marked"
    if part.id in row.parts:
        return "marked"
    return "lost" if (part.score or 0) < part.points else None


class Queue:
    def __init__(self, class_status: ClassStatus) -> None:
        self.class_status, self.records = class_status, class_status.records
        self.name, self.sql = self.records.name, self.records.sql

    def pseudonym(self, student: str) -> str:
        return self.records.course.seed("pseudonym", self.name, student)[:12]

    def student(self, pseudonym: str) -> str:
        query = "SELECT student FROM uat_pseudonym WHERE assignment = ? AND pseudonym = ?"
        if not (rows := self.sql(query, self.name, pseudonym)):
            raise UatError(f"{self.name} has no answer with this address.")
        return rows[0]["student"]

    def counts_for(self, statuses: Sequence[Status]) -> Status | None:
        """The one member under whom a group's work is marked. None where it counts for nobody."""
        left = self.class_status.dropped | set(map(plain_id, self.class_status.removed))
        counting = (each for each in statuses if each.record and plain_id(each.student.id) not in left)
        return min(counting, key=lambda each: each.student.id, default=None)

    def enter(self, statuses: Sequence[Status]) -> None:
        """Replace the entries of one student, or of all the members of one group."""
        self.sql(NOTE_POLICY, self.name, self._policy)
        marked = self.counts_for(statuses)
        for status in statuses:
            self._replace(status.student.id, list(_entries(status)) if status is marked else [])

    def look_again(self, student: str) -> Status | None:
        """Enter the student's group afresh. Returns the member under whom its work is marked."""
        with self.records.gradebook.transaction():
            statuses = list(map(self.class_status.of, self.class_status.deadlines.groups.members(student)))
            if all(each.student.id != student for each in statuses):  # they are now spelled another way
                self._replace(student, [])
            self.enter(statuses)
        return self.counts_for(statuses)

    def catch_up(self, everyone: bool = False) -> None:
        """Take in what has changed without `Batch.refresh`: a deadline, a drop, a mark in the formgrader."""
        log = MarkLog(self.records.gradebook, self.name)
        stored = self.sql("SELECT policy, last_change FROM uat_queue_basis WHERE assignment = ?", self.name)
        policy, seen = stored[0] if stored else ("", 0)
        everyone = everyone or policy != self._policy
        if not everyone and seen == log.last_id():
            return
        with self.records.gradebook.transaction():
            students = log.students_since(seen)
            if everyone:
                entered = self.sql("SELECT student FROM uat_pseudonym WHERE assignment = ?", self.name)
                students = self.records.students_with_results() | {id for (id,) in entered}
            for student in students:
                self.look_again(student)
            self.note_up_to_date()

    def note_up_to_date(self) -> None:
        last = MarkLog(self.records.gradebook, self.name).last_id()
        self.sql("INSERT OR REPLACE INTO uat_queue_basis VALUES (?, ?, ?)", self.name, self._policy, last)

    def count(self, part: str, state: State) -> int:
        return sum(
            n
            for (n,) in self.sql(
                f"SELECT answers FROM uat_queue_count WHERE {IN_STATE}", self.name, part, state
            )
        )

    def state(self, pseudonym: str, part: str) -> State | None:
        query = "SELECT state FROM uat_queue WHERE assignment = ? AND pseudonym = ? AND part = ?"
        return next((state for (state,) in self.sql(query, self.name, pseudonym, part)), None)

    def entries(self, part: str, state: State, after: str, most: int) -> list[Entry]:
        query = (
            "SELECT pseudonym, score, points FROM uat_queue INDEXED BY uat_queue_by_state "
            f"WHERE {IN_STATE} AND pseudonym > ? ORDER BY pseudonym LIMIT ?"
        )
        return [Entry(*row) for row in self.sql(query, self.name, part, state, after, most)]

    def first_free(
        self, part: str, state: State, marker: str, after: str, but: Collection[str]
    ) -> str | None:
        """The next answer that no other marker has claimed."""
        rows = self.sql(FIRST_FREE, self.name, part, state, after, marker, time.time(), len(but) + 1)
        return next((pseudonym for (pseudonym,) in rows if pseudonym not in but), None)

    def _replace(self, student: str, entries: list[tuple[str, State, float | None, float]]) -> None:
        key, many = (self.name, self.pseudonym(student)), self.records.gradebook.sql_many
        self.sql("INSERT OR IGNORE INTO uat_pseudonym VALUES (?, ?, ?)", *key, student)
        stored = list(
            map(tuple, self.sql(f"SELECT part, state, score, points FROM uat_queue WHERE {OWN}", *key))
        )
        if set(stored) == set(entries):
            return
        self.sql(f"DELETE FROM uat_queue WHERE {OWN}", *key)
        many("INSERT INTO uat_queue VALUES (?,?,?,?,?,?)", [(*key, *entry) for entry in entries])
        moves = Counter(entry[:2] for entry in entries)
        moves.subtract(entry[:2] for entry in stored)
        many(ADD_TO_COUNT, [(self.name, *place, move) for place, move in moves.items() if move])

    @cached_property
    def _policy(self) -> str:
        """A digest of what decides whose work counts, apart from the work itself."""
        course, due = self.records.course, self.class_status.deadlines.due
        settings = course.settings.late, course.settings.students, course.schedule(self.name)
        left = sorted(self.class_status.dropped), sorted(self.class_status.removed)
        return digest((settings, due and due.timestamp(), left))


def _entries(status: Status) -> Iterator[tuple[str, State, float | None, float]]:
    assert status.record
    if status.record.result.state != "graded" or status.marks.is_forfeit:
        return
    for row, parts in status.record.rows.items():
        mark = status.marks.rows.get(row)
        for part in parts:
            if mark and (state := state_of(mark, part)):
                score = mark.score if len(parts) == 1 else part.score
                yield part.id, state, score, part.points
                ticks = mark.parts.get(part.id, mark).ticks
                for item in ticks.items if ticks else ():
                    yield having(part.id, item), "marked", score, part.points
