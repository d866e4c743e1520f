"""Counts of the whole class, kept in the background so that no page has to read every student.

A page uses a tally's counts only while none of its students is waiting to be counted. Counting also
mends the marking queue, which is not told of a student's new section or of plain nbgrader's marks.
"""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from autograder.bank.reading import plain_id
from autograder.errors import UatError
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.opening import built_names
from autograder.gradebook.queue import Queue
from autograder.gradebook.returns import Returns, has_time_left
from autograder.gradebook.status import AssignmentStatus, ClassStatus, Status
from autograder.server.background import Repeating
from autograder.server.live import LiveCourse
from autograder.server.staff.filters import filters_of

TURN = 0.005  # seconds for which the gradebook is held at a time
PATIENCE = 0.4  # seconds that a page spends on counting, before it says that the count goes on
RECOUNT = 300  # seconds after which everyone is read again, for files that were copied in by hand
QUIET = 2  # seconds to leave the course alone after a change, since a command makes many
RECENT = 10  # seconds for which a page's wish for a count is remembered
ROUND = 30  # seconds after which it looks again for assignments that have something to count
REST, REST_IF_WANTED = 15, 1  # times as long as the turn that came before


@dataclass(frozen=True, slots=True)
class Summary:
    filters: frozenset[str]
    due: datetime | None


@dataclass(frozen=True)
class Counts:
    students: Counter[str]  # by filter, with everyone under ""
    with_time_left: int  # whose own deadline is still to come, and who are not excused
    graded_with_time_left: int


class Tally:
    """One assignment's. Use it only inside a block of the live course."""

    def __init__(self, class_status: AssignmentStatus) -> None:
        self._class_status, self._returns = class_status, Returns(class_status.records)
        self.records = class_status.records
        self._queue = Queue(class_status) if isinstance(class_status, ClassStatus) else None
        self.due, self.warnings = class_status.deadlines.due, class_status.warnings()
        students = [class_status.students.get(id) or EnrolledStudent(id) for id in class_status.ids]
        self._sections = {each.id: each.section for each in students}
        self._words = {each.id: " ".join([each.id, each.name, *each.aliases]).casefold() for each in students}
        self.sections = sorted(set(self._sections.values()) - {""})
        self.size = len(students)
        self.pending = set(class_status.ids)  # whose summary is missing or out of date
        self._summaries: dict[str, Summary] = {}
        self._counts: Counter[tuple[str, Summary]] = Counter()  # by section
        self._postponed: dict[str, datetime | None] = {}  # until their deadline, when they change unannounced
        self._to_recount: set[str] = set()
        self.next_recount = time.monotonic() + RECOUNT

    def note(self, status: Status) -> Summary:
        """Count a status that has just been worked out."""
        id = status.student.id
        summary = Summary(filters_of(status, self._returns), status.decision.deadline.due)
        if id in self._sections:
            if before := self._summaries.get(id):
                self._counts[self._sections[id], before] -= 1
            self._summaries[id] = summary
            if "postponed" in summary.filters:
                self._postponed[id] = summary.due
            self._counts[self._sections[id], summary] += 1
        return summary

    def take_turn(self, recount: bool = False) -> bool:
        """Count for a few milliseconds. Returns whether there was anyone to count."""
        for id in [id for id, due in self._postponed.items() if not has_time_left(due)]:
            del self._postponed[id]
            self.pending.add(id)
        left = self.pending or (self._to_recount if recount else set())
        has_work, end = bool(left), time.monotonic() + TURN
        while left and time.monotonic() < end:
            id = self._class_status.spelling(left.pop())
            if not self.knows(id):
                self.next_recount = 0
            try:
                self._count_group(id)
            except Exception:
                self.pending.add(id)
                raise
        return has_work

    def _count_group(self, id: str) -> None:
        """With slip days, work on another assignment can change the penalty of this one's partners."""
        statuses = list(map(self._class_status.of, self._class_status.deadlines.groups.members(id)))
        for status in statuses:
            self.note(status)
        if self._queue and not self._queue.agrees_with(statuses):
            self._queue.look_again(id)

    def knows(self, id: str) -> bool:
        """Whether the class had this student when it was set up. Work may come under any id."""
        class_status = self._class_status
        return id in self._sections or id in class_status.removed or plain_id(id) in class_status.dropped

    def start_recount(self) -> None:
        self._to_recount, self.next_recount = (
            self._to_recount or set(self._sections),
            time.monotonic() + RECOUNT,
        )

    def counts(self, section: str = "") -> Counts | None:
        """None until everyone has been counted."""
        self.take_turn()
        if self.pending:
            return None
        students: Counter[str] = Counter()
        with_time_left: Counter[bool] = Counter()
        for (own_section, summary), number in self._counts.items():
            if section in ("", own_section):
                students.update(dict.fromkeys(("", *summary.filters), number))
                if has_time_left(summary.due) and "excused" not in summary.filters:
                    with_time_left[bool(summary.filters & {"graded", "waiting"})] += number
        return Counts(students, with_time_left.total(), with_time_left[True])

    def matching(self, search: str, section: str, chosen: str) -> list[str]:
        """The ids, in order. With a filter chosen, those who have not been counted yet are left out."""
        ids: Iterable[str] = self._sections
        for word in search.casefold().split():
            ids = [id for id in ids if word in self._words[id]]
        if section:
            ids = [id for id in ids if self._sections[id] == section]
        if chosen:
            ids = [id for id in ids if id in self._summaries and chosen in self._summaries[id].filters]
        return list(ids)


class Tallies(Repeating):
    def __init__(self, live: LiveCourse) -> None:
        super().__init__("Counting the class", self._count, seconds=1)
        self._live = live
        self._tallies: dict[str, Tally] = {}
        self._faulty: set[str] = set()  # pages try these again, and show the cause
        self._wanted: dict[str, float] = {}
        self._forgotten = time.monotonic() - QUIET
        live.listeners.append(self._hear)

    def catch_up(self, name: str, until: float | None = None) -> None:
        """Count on a page's behalf. `until` is on the clock of time.monotonic."""
        until = until or time.monotonic() + PATIENCE
        while time.monotonic() < until:
            if not self._turn(name):
                return
            time.sleep(TURN / 10)  # lets others have the gradebook
        self._wanted[name] = time.monotonic()
        self.wake()

    def started(self, name: str) -> Tally | None:
        return self._tallies.get(name)

    def of(self, name: str) -> Tally:
        with self._live.statuses(name) as class_status:
            tallies = self._tallies  # `_hear` may replace it meanwhile
            if name not in tallies:
                tallies[name] = Tally(class_status)
            return tallies[name]

    def _hear(self, students: Iterable[str] | None) -> None:
        if students is None:
            self._tallies, self._faulty, self._forgotten = {}, set(), time.monotonic()
        else:
            students = set(students)
            for tally in list(self._tallies.values()):
                tally.pending |= students

    def _turn(self, name: str, recount: bool = False) -> bool:
        with self._live.gradebook():
            return self.of(name).take_turn(recount)

    def _count(self) -> None:
        with self._live.gradebook() as gradebook:
            names = built_names(gradebook)
        for name, tally in list(self._tallies.items()):
            if time.monotonic() > tally.next_recount:
                tally.start_recount()
                if not all(map(tally.knows, self._live.course.submitters(name))):
                    self._live.forget()
        limit = time.monotonic() + ROUND
        while not self.is_stopping and self._forgotten + QUIET < time.monotonic() < limit:
            if not (names := [name for name in names if name not in self._faulty]):
                return
            name, start = max(names, key=lambda each: self._wanted.get(each, 0)), time.thread_time()
            try:
                if not self._turn(name, recount=True):
                    names.remove(name)
            except (UatError, OSError):
                self._faulty.add(name)
            is_wanted = time.monotonic() < max(self._wanted.values(), default=-RECENT) + RECENT
            self._woken.wait((time.thread_time() - start) * (REST_IF_WANTED if is_wanted else REST))
            self._woken.clear()
