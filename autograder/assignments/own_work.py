"""One assignment as one student meets it on the server: what they may see, and whether they may hand in."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

from autograder.assignments.lookup import Handouts, notebook_path
from autograder.course.folder import Course
from autograder.errors import UatError, counted
from autograder.exams.notebooks import notebook_file
from autograder.gradebook.arrivals import Arrival, Arrivals
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.returns import Returns
from autograder.gradebook.status import AssignmentStatus, Status
from autograder.gradebook.term import Candidate
from autograder.render.notebook import notebook_text, with_id

# The most uploads that a student may make to one assignment in each length of time.
UPLOAD_RATES = {"minute": (10, timedelta(minutes=1)), "day": (60, timedelta(days=1))}


@dataclass
class OwnWork:
    """`status` is None while the course has a fault, such as a wrong date. Work is still taken then."""

    name: str
    title: str
    student: str
    is_ours: bool
    is_released: bool
    status: Status | None = None
    members: list[str] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    tries: int = 0
    counts_best: bool = False
    is_returned: bool = False
    has_solution: bool = False
    is_late: bool = False  # whether work that came now would be
    is_too_late: bool = False
    cost_of_lateness: str = ""
    why_closed: str = ""

    @classmethod
    def of(
        cls, records: AnyRecords, class_status: AssignmentStatus | None, student: str, now: datetime
    ) -> "OwnWork":
        course, name, returns = records.course, records.name, Returns(records)
        work = cls(
            name, course.title(name), student, name in course.names, records.gradebook.is_released(name)
        )
        if class_status:
            work._add_status(class_status, now)
        work.members = work.members or [student]
        work.arrivals = Arrivals(course).of(name, work.members)
        work.tries = tries_for(records)
        work.is_returned = bool(work.status and returns.covers(work.status))
        work.has_solution = work.is_returned and returns.has_solution(student)
        has_time_left = work.due is not None and not work.is_late
        record = work.status and work.status.record
        if not work.is_ours:
            work.why_closed = "Hand this one in as your course staff have told you, not here."
        elif not work.is_released or (record and record.medium == "paper"):
            work.why_closed = "This is not open for handing in."
        elif not has_time_left and any(returns.has_had_feedback(id, work.status) for id in work.members):
            work.why_closed = "Handing in has closed, since the feedback has been returned."
        return work

    def _add_status(self, class_status: AssignmentStatus, now: datetime) -> None:
        self.status = class_status.of(self.student)
        self.student, self.members = self.status.student.id, self.status.decision.members
        policy = class_status.deadlines.policy
        self.counts_best = policy.count == "best"
        self.is_late = not class_status.deadlines.is_on_time(self.student, now)
        if self.is_late and self.is_ours:
            lateness = class_status.term.lateness_at(self.name, self.student, now)
            self.cost_of_lateness, self.is_too_late = lateness.sentence, lateness.is_too_late

    @property
    def due(self) -> datetime | None:
        return self.status.decision.deadline.due if self.status else None

    @property
    def has_work(self) -> bool:
        return bool(self.arrivals or (self.status and self.status.decision.counted))

    @property
    def is_unreadable(self) -> bool:
        """Whether the work that would count cannot be read."""
        counted = self.status and self.status.decision.counted
        if not counted:
            return bool(self.arrivals) and all(each.is_unreadable for each in self.arrivals)
        told = (each.is_unreadable for each in self.arrivals if each.sent == counted.attempt.sent)
        return counted.attempt.is_unreadable or any(told)

    @property
    def other_times(self) -> list[datetime]:
        """When the attempts came that staff collected, as from an LMS."""
        times = [each.attempt.sent for each in self.candidates if each.attempt.may_count]
        return [time for time in times if time and all(each.sent != time for each in self.arrivals)]

    @property
    def is_listed(self) -> bool:
        """Nothing records the release of an ordinary assignment, so a deadline stands for it."""
        return self.is_released or self.has_work or (not self.is_ours and self.due is not None)

    @property
    def partners(self) -> list[str]:
        return [id for id in self.members if id != self.student]

    @property
    def tries_left(self) -> int:
        return max(0, self.tries - sum(each.try_number > 0 for each in self.arrivals))

    @property
    def candidates(self) -> list[Candidate]:
        return self.status.decision.candidates if self.status else []

    def lateness_of(self, arrival: Arrival) -> str:
        return next((each.lateness.sentence for each in self._made_by(arrival) if each.attempt.may_count), "")

    def file_of(self, arrival: Arrival) -> Path | None:
        """Where an upload is now, once it has been filed."""
        folders = (each.attempt.folder for each in self._made_by(arrival) if arrival.file)
        paths = (folder / arrival.stored_name for folder in folders if folder)
        return next((path for path in paths if path.is_file() and not path.is_symlink()), None)

    def _made_by(self, arrival: Arrival) -> list[Candidate]:
        own = (each for each in self.candidates if each.attempt.owner == arrival.student)
        return [each for each in own if each.attempt.sent == arrival.sent]

    def repeated_by(self, arrival: Arrival) -> Arrival | None:
        """The last readable arrival, if this is the same file again. A second click must not cost a try."""
        last = next((each for each in reversed(self.arrivals) if not each.is_unreadable), None)
        if not last or last.sha256 != arrival.sha256 or last.is_our_fault:
            return None
        attempts = [each.attempt for each in self.candidates if each.attempt.may_count]
        stands = (each.is_current and each.sent == last.sent for each in attempts[-1:])
        return last if not last.is_filed or any(stands) else None

    def is_late_copy(self, arrival: Arrival) -> bool:
        """Whether it would only add a penalty to the work that counts, by whichever route that came."""
        counted = self.status and self.status.decision.counted
        if not (self.is_late and counted and counted.attempt.folder) or self.is_unreadable:
            return False
        if not all(each.is_filed for each in self.arrivals):  # other work is about to count
            return False
        with suppress(OSError):
            stored = (counted.attempt.folder / arrival.stored_name).read_bytes()
            return sha256(stored).hexdigest() == arrival.sha256
        return False

    def rate_refusal(self, now: datetime) -> str:
        for unit, (most, period) in UPLOAD_RATES.items():
            recent = [
                each for each in self.arrivals if each.student == self.student and now - each.sent < period
            ]
            if len(recent) >= most:
                wait = counted((recent[-most].sent + period - now) // timedelta(minutes=1) + 1, "minute")
                return (
                    f"This file was not taken, since you have handed in {most} within a {unit}, which is the "
                    f"limit. Those are safe. You can hand in again in {wait}."
                )
        return ""


def tries_for(records: AnyRecords) -> int:
    """How often a student may see results before their deadline. Only homework gives any."""
    settings = records.course.settings.assignments.get(records.name)
    return settings.tries if settings else 0


def homework_notebook(course: Course, work: OwnWork) -> bytes:
    """The released notebook with an id filled in. A group's members all get the same numbers."""
    released = json.loads(notebook_path(course, "release", work.name).read_bytes())
    return notebook_text(with_id(released, work.members[0])).encode()


def exam_notebook(handouts: Handouts, student: str) -> bytes | None:
    """The student's own copy, if one has been written as a notebook."""
    with suppress(UatError, FileNotFoundError):
        copy = handouts.given_to(student, None).copy
        assert handouts.exam and copy
        return notebook_file(handouts.exam, copy).read_bytes()
    return None
