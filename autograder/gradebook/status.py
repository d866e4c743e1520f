"""Each student's status. `uat status`, exports, feedback and reports all read it from here."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.bank.reading import plain_id
from autograder.bank.results import Result
from autograder.gradebook.arrivals import Arrivals
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.dates import shown_time
from autograder.gradebook.marks import Mark, Marks
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.policy import Lateness
from autograder.gradebook.records import Records
from autograder.gradebook.rubrics import Rubrics
from autograder.gradebook.scan_warnings import scan_warnings
from autograder.gradebook.stored_results import Record
from autograder.gradebook.submissions import Submissions
from autograder.gradebook.term import Candidate, Decision, Term


@dataclass
class Status:
    student: EnrolledStudent
    state: str
    auto_max: float
    max_score: float
    marks: Marks
    decision: Decision
    record: Record | None = None  # of the attempt that counts, once that is graded as it now stands
    flags: list[str] = field(default_factory=list)
    problems: dict[str, float] = field(default_factory=dict)  # autograded points, once graded

    @property
    def lateness(self) -> Lateness:
        return self.decision.lateness

    @property
    def owner(self) -> str:
        """Who handed in the attempt that counts. In a group, it may be a partner."""
        return self.decision.counted.attempt.owner if self.decision.counted else self.student.id

    @property
    def auto_score(self) -> float | None:
        return round(sum(self.problems.values()), 4) if self.state == "graded" else None

    @property
    def score(self) -> float | None:
        """The final grade, after hand marks and any penalty. None until there is one."""
        return round(self.marks.total, 4) if self.state == "graded" and not self.marks.waiting else None

    @property
    def description(self) -> str:
        return " ".join([f"{self.student.id} is {self.state}.", *self.flags])

    @property
    def why_no_feedback(self) -> str:
        if self.state == "graded":
            return ""
        return " ".join([f"{self.student.id} is {self.state}, so there is no feedback.", *self.flags])

    def as_json(self) -> dict[str, object]:
        keys = ("state", "auto_score", "auto_max", "problems", "flags", "score", "max_score")
        return {"student": self.student.id} | {key: getattr(self, key) for key in keys}


class AssignmentStatus(ABC):
    """The statuses of a class in an assignment of either kind."""

    def __init__(self, records: AnyRecords, term: Term | None = None) -> None:
        self.records, self.term = records, term or Term(records)
        self.assignment = self.term.assignment(records.name)
        self.deadlines = self.assignment.deadlines
        self.students = records.gradebook.students()
        submitters = set(records.course.submitters(records.name))
        enrolled = set(map(plain_id, self.students))
        self.removed = {id for id in submitters & records.removed_students() if plain_id(id) not in enrolled}
        submitters -= self.removed
        self._lookalikes: list[tuple[str, str]] = []
        self._merge_spellings(submitters)
        self._spelled = {plain_id(id): id for id in (*self.students, *sorted(submitters))}
        self.dropped = records.gradebook.dropped()
        self.ids = sorted(id for id in {*self.students, *submitters} if plain_id(id) not in self.dropped)

    def _merge_spellings(self, submitters: set[str]) -> None:
        """A hub may spell an id in another letter case. It is one student, unless the roster has both."""
        on_roster = {plain_id(id) for id, student in self.students.items() if student.is_on_roster}
        for id in self.students.keys() - submitters:  # grading another assignment may have added the hub's
            is_spare = plain_id(id) in on_roster and not self.students[id].is_on_roster
            if is_spare and not self.records.has_result(id):
                del self.students[id]
        absent = {plain_id(id): id for id in self.students if id not in submitters}
        for id in sorted(submitters):
            twin = absent.pop(plain_id(id), None)
            if twin and self.students.get(id, EnrolledStudent(id)).name:
                self._lookalikes.append((id, twin))
            elif twin and not self.records.has_result(twin):
                self.students[id] = replace(self.students.pop(twin), id=id)

    def spelling(self, id: str) -> str:
        """The id under which the student is listed for this assignment."""
        return id if id in self.students or id in self.ids else self._spelled.get(plain_id(id), id)

    def warnings(self) -> list[str]:
        """Notes for staff about the assignment as a whole."""
        warnings = self.records.course.stray_folders(self.records.name)
        warnings += self.deadlines.warnings
        warnings += [
            f"The server received work from {each.student} that is not in submitted/ yet. "
            f"`uat grade {each.name}` takes it in."
            for each in Arrivals(self.records.course).unfiled(self.records.name)
        ]
        warnings += [
            f"The gradebook has both {id} and {twin}, and the work of {id} stays with {id}. If they are one "
            f"student, run `nbgrader db student remove {twin}`."
            for id, twin in self._lookalikes
        ]
        return warnings + [self.removal_note(id) for id in sorted(self.removed)]

    def removal_note(self, id: str) -> str:
        return (
            f"{id} was removed from the gradebook, so submitted/{id}/{self.records.name} is left out. "
            "To count it, enrol them again with `uat roster`."
        )

    def __iter__(self) -> Iterator[Status]:
        return map(self.of, self.ids)

    def of(self, id: str) -> Status:
        records, id = self.records, self.spelling(id)
        decision = self.term.decide(records.name, id)
        attempt = decision.counted.attempt if decision.counted else None
        rows = attempt.marks if attempt else {row: Mark(points=each) for row, each in records.points.items()}
        marks = Marks(
            rows, lateness=self._for_student(id, decision), is_forfeit=decision.lateness.is_too_late
        )
        auto_max = round(sum(mark.points for row, mark in rows.items() if row not in records.essays), 4)
        student = self.students.get(id) or EnrolledStudent(id)
        status = Status(
            student, "ungraded" if attempt else "missing", auto_max, marks.points, marks, decision
        )
        if plain_id(id) in self.assignment.excused:
            status.state = "excused"
            return status
        if attempt:
            status.flags += attempt.flags
            if attempt.record:
                self._read_result(status, attempt.record)
        status.flags += self._attempt_flags(status)
        if decision.lateness.flag:
            status.flags.append(decision.lateness.flag)
        return status

    @abstractmethod
    def _read_result(self, status: Status, record: Record) -> None:
        """Fill in the state, the penalty and the flags that follow from the attempt's result."""

    def _for_student(self, id: str, decision: Decision) -> str:
        """What the feedback page says about the attempt that counts."""
        sentences = [decision.lateness.sentence]
        allowed = [each for each in decision.candidates if each.attempt.may_count]
        if decision.counted and len(allowed) > 1:
            number = allowed.index(decision.counted) + 1
            sentences.insert(0, f"Attempt {number} of {len(allowed)}{self._when(decision.counted)} counts.")
        if partners := [each for each in decision.members if each != id]:
            sentences.insert(0, f"You share this mark with {' and '.join(partners)}.")
        return " ".join(filter(None, sentences))

    def _when(self, candidate: Candidate) -> str:
        sent = candidate.attempt.sent
        return f" ({shown_time(self.records.course, sent)})" if sent else ""

    def _choosing(self, candidate: Candidate) -> str:
        """The command that makes an attempt count."""
        attempt = candidate.attempt
        assert attempt.folder
        folder = attempt.folder.relative_to(self.records.course.root)
        return f"`uat collect {shlex.join([self.records.name, str(folder), '--student', attempt.owner])}`"

    def _after_feedback_flag(self, decision: Decision) -> str:
        assert decision.counted
        earlier, owner = decision.before_feedback, decision.counted.attempt.owner
        go_back = (
            f"run {self._choosing(earlier)}"
            if earlier and earlier.attempt.folder
            else f"give that command its folder in attempts/{owner}/{self.records.name}"
        )
        return (
            f"{decision.after_feedback} It counts for now. To keep it, run "
            f"{self._choosing(decision.counted)}. To make the earlier attempt count, {go_back}."
        )

    def _attempt_flags(self, status: Status) -> Iterator[str]:
        decision, name = status.decision, self.records.name
        if decision.after_feedback:
            yield self._after_feedback_flag(decision)
        if (better := decision.better) and better.attempt.folder:
            earns = "earns" if better.is_settled else "could earn"
            sentences = (
                f"Another attempt is better: it {earns} {better.most(decision.counted):g}.",
                better.after_feedback,
                f"To make it count, run {self._choosing(better)}.",
            )
            yield " ".join(filter(None, sentences))
        for each in decision.candidates:
            if each.lateness.is_too_late and each is not decision.counted and each.attempt.is_current:
                yield f"Another attempt{self._when(each)} came too late to count."
        for each in decision.passed_over:
            if each.attempt.is_unreadable:
                yield f"A later attempt{self._when(each)} cannot be read, so it does not count."
            elif each.attempt.is_empty and not decision.is_chosen:
                yield f"A later attempt{self._when(each)} holds no answers, so it does not count."
        if (
            status.record
            and status.marks.waiting
            and decision.counted
            and not decision.counted.attempt.is_open
        ):
            yield f"Another attempt now counts. `uat grade {name}` puts it in the formgrader."


class ClassStatus(AssignmentStatus):
    """The statuses of a class in one of our assignments or exams."""

    records: Records

    def __init__(self, records: Records, term: Term | None = None) -> None:
        super().__init__(records, term)
        assert isinstance(self.assignment.submissions, Submissions)
        self.submissions = self.assignment.submissions

    def warnings(self) -> list[str]:
        return super().warnings() + scan_warnings(self.records)

    def aliases(self, id: str) -> tuple[str, ...]:
        """The student's other ids on the roster, and all the ids of their partners."""
        partners = self.deadlines.groups.partners(id)
        enrolled = [self.students[each] for each in (id, *partners) if each in self.students]
        return (*partners, *(alias for student in enrolled for alias in student.aliases))

    def held_if_shared(self, owner: str, result: Result) -> Result:
        if not result.hub_id_trusted:
            return result
        return result.held_if_shared(self._classmates_ids(self.students.get(owner) or EnrolledStudent(owner)))

    def _classmates_ids(self, student: EnrolledStudent) -> set[str]:
        """The ids that belong to others, and those that others' work was marked on.

        Someone who is not on the roster may be a roster student under a hub's login. For them, only
        those who have handed work in count as others.
        """
        members = self.deadlines.groups.members(student.id)
        marked_on = {id: numbers for id, numbers in self.records.marked_on.items() if id not in members}
        others = [self.students.get(id) or EnrolledStudent(id) for id in marked_on]
        if student.is_on_roster:
            others += [
                each for each in self.students.values() if each.is_on_roster and each.id not in members
            ]
        return {id for each in others for id in each.plain_ids} | set(marked_on.values())

    def _read_result(self, status: Status, record: Record) -> None:
        marks, name, id = status.marks, self.records.name, status.student.id
        if record.result.hub_id_trusted:
            record = replace(record, result=self.held_if_shared(status.owner, record.result))
        result = record.result
        status.record, status.state = record, result.state
        status.flags += result.flags
        if result.parts and record.medium == "paper":  # an essay shares its question's row with other parts
            status.auto_max = round(sum(part.points for part in result.parts if not part.essay), 4)
        if result.state == "held" and result.other_id:
            status.flags.append(f"Decide with `uat decide {name} {id} --accept` or `--refuse`.")
        if result.state != "graded":
            return
        unreviewed = [row for row, parts in record.rows.items() if any(part.awaits_review for part in parts)]
        if unreviewed := [row for row in unreviewed if row in marks.rows and marks.rows[row].score is None]:
            status.state = "held"
            rows = ", ".join(sorted(unreviewed))
            status.flags.append(f"A person must check what was read on the scans of {rows}, in `uat serve`.")
        for row, mark in marks.rows.items():
            for part_id, given in (mark.parts or {row: mark}).items():
                if given.ticks:
                    marks.rubrics[part_id] = Rubrics(self.records).stored(part_id) or []
            if not mark.points or marks.is_forfeit or row in unreviewed:
                continue
            if mark.score is None and row not in self.records.essays:
                status.state = "held"
                undecided = [part for part in record.rows.get(row, []) if part.score is None]
                if undecided and all(part.essay for part in undecided) and not mark.is_outdated:
                    status.flags += [
                        f"The written answer in {row} waits for a mark. Give it one in `uat serve`, or with "
                        f"`uat mark {name} {id} {part.problem}.{part.part} POINTS`."
                        for part in undecided
                    ]
                    continue
                command = f"`uat mark {name} {id} {row} POINTS`"
                status.flags.append(
                    f"{row} was marked before a part of it was corrected. Mark it again with {command}."
                    if mark.is_outdated
                    else f"{row} could not be decided. Mark it with {command}."
                )
            elif mark.needs_review and mark.score is not None and mark.by_hand:
                status.flags.append(
                    f"The answer to {row}, or its marking, has changed since it was marked by hand."
                )
        if status.state != "graded":
            return
        if marks.waiting:
            status.flags.append(f"{marks.waiting:g} points wait for hand marks.")
        marks.penalty = round(max(marks.raw, 0) * status.lateness.share, 6)
        for part in result.parts:
            score = part.score
            if part.essay:
                score = 0
            elif score is None and part.id in marks.rows:  # the grader could not decide, so a person did
                score = marks.rows[part.id].manual
            status.problems[part.problem] = round(status.problems.get(part.problem, 0) + (score or 0), 6)

    def save_lateness(self, status: Status) -> None:
        """Put the times and the penalty where nbgrader's own pages read them."""
        self.records.save_due(self.deadlines.due)
        if status.record:
            self.records.save_lateness(status.owner, status.lateness.sent, status.marks.penalty)
