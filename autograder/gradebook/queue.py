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
Row = tuple[str, State, float | None, float]  # a part, its state, its score and its points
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


@dataclass(frozen=True)
class Backlog:
    """The students who must be entered again, and what the queue is made from once they have been."""

    students: set[str]
    policy: str
    last_change: int  # in the log of hand marks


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
        for student, entries in self._wanted(statuses):
            self._replace(student, entries)

    def agrees_with(self, statuses: Sequence[Status]) -> bool:
        """Whether `enter` would change no entry."""
        return all(self._stored(student) == entries for student, entries in self._wanted(statuses))

    def look_again(self, student: str) -> Status | None:
        """Enter the student's group afresh. Returns the member under whom its work is marked."""
        with self.records.gradebook.transaction():
            statuses = list(map(self.class_status.of, self.class_status.deadlines.groups.members(student)))
            if all(each.student.id != student for each in statuses):  # they are now spelled another way
                self._replace(student, set())
            self.enter(statuses)
        return self.counts_for(statuses)

    def backlog(self) -> Backlog | None:
        """What has changed without `Batch.refresh`: a deadline, a drop, a mark in the formgrader."""
        log = MarkLog(self.records.gradebook, self.name)
        stored = self.sql("SELECT policy, last_change FROM uat_queue_basis WHERE assignment = ?", self.name)
        (policy, seen), last = stored[0] if stored else ("", 0), log.last_id()
        if policy == self._policy:
            return Backlog(log.students_since(seen), policy, last) if seen != last else None
        entered = self.sql("SELECT student FROM uat_pseudonym WHERE assignment = ?", self.name)
        return Backlog(self.records.students_with_results() | {id for (id,) in entered}, self._policy, last)

    def note_taken_in(self, backlog: Backlog) -> None:
        basis = self.name, backlog.policy, backlog.last_change
        self.sql("INSERT OR REPLACE INTO uat_queue_basis VALUES (?, ?, ?)", *basis)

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

    def _wanted(self, statuses: Sequence[Status]) -> Iterator[tuple[str, set[Row]]]:
        marked = self.counts_for(statuses)
        return ((each.student.id, set(_entries(each)) if each is marked else set()) for each in statuses)

    def _stored(self, student: str) -> set[Row]:
        query = f"SELECT part, state, score, points FROM uat_queue WHERE {OWN}"
        return set(map(tuple, self.sql(query, self.name, self.pseudonym(student))))

    def _replace(self, student: str, entries: set[Row]) -> None:
        key, many = (self.name, self.pseudonym(student)), self.records.gradebook.sql_many
        self.sql("INSERT OR IGNORE INTO uat_pseudonym VALUES (?, ?, ?)", *key, student)
        if (stored := self._stored(student)) == entries:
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


def _entries(status: Status) -> Iterator[Row]:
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
