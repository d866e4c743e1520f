"""Each student's status. `uat status`, exports, feedback and reports all read it from here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.bank.reading import plain_id
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.deadlines import Deadlines, Lateness
from autograder.gradebook.marks import Marks
from autograder.gradebook.records import Record, Records
from autograder.grading.notebook.submission import read_folder


@dataclass
class Status:
    student: EnrolledStudent
    state: str
    auto_max: float
    max_score: float
    marks: Marks
    lateness: Lateness
    record: Record | None = None  # only if it is of the files that are handed in now
    flags: list[str] = field(default_factory=list)
    problems: dict[str, float] = field(default_factory=dict)  # autograded points, once graded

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


class ClassStatus:
    def __init__(self, records: Records) -> None:
        self.records, self.deadlines = records, Deadlines(records)
        self.students = records.gradebook.students()
        submitters = set(records.course.submitters(records.name))
        enrolled = set(map(plain_id, self.students))
        self.removed = {id for id in submitters & records.removed_students() if plain_id(id) not in enrolled}
        submitters -= self.removed
        # A hub may spell an id in another letter case than the roster does. They are one student,
        # unless the roster names both.
        self._lookalikes: list[tuple[str, str]] = []
        absent = {plain_id(id): id for id in self.students if id not in submitters}
        for id in sorted(submitters):
            twin = absent.pop(plain_id(id), None)
            if twin and self.students.get(id, EnrolledStudent(id)).name:
                self._lookalikes.append((id, twin))
            elif twin and not records.record(twin):
                self.students[id] = replace(self.students.pop(twin), id=id)
        self.ids = sorted({*self.students, *submitters})

    def warnings(self) -> list[str]:
        """Notes for staff about the assignment as a whole."""
        warnings = self.records.course.stray_folders(self.records.name)
        warnings += [
            f"course.toml gives an extension to '{typed}', who is not a known student."
            for typed in self.deadlines.strangers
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

    def of(self, id: str, submission_digest: str | None = None) -> Status:
        """A caller that has just read the student's files passes their digest, which saves reading them."""
        records, record = self.records, self.records.record(id)
        folder = records.course.folder("submitted", id, records.name)
        lateness = self.deadlines.lateness(id)
        marks = Marks(records.marks(id), lateness=lateness.sentence)
        student = self.students.get(id) or EnrolledStudent(id)
        status = Status(student, "missing", records.auto_max, records.max_score, marks, lateness)
        on_paper = record is not None and record.medium == "paper"
        if folder.is_dir() and not on_paper:
            status.state = "ungraded"
            if record and record.submission_digest != (submission_digest or read_folder(folder).digest()):
                status.flags.append("The submission has changed since it was graded.")
                record = None
        elif record and not on_paper:
            status.flags.append("The submission is no longer in submitted/. Its marks stand.")
        parts = record.result.parts if record else []
        if any(records.points.get(part.id, part.points) != part.points for part in parts):
            status.state = "ungraded"
            status.flags.append("The points have changed since it was graded.")
        elif record:
            self._read_result(status, record)
        if lateness.flag:
            status.flags.append(lateness.flag)
        return status

    def _classmates_ids(self, student: EnrolledStudent) -> set[str]:
        """The ids that belong to others, and those that others' work was marked on.

        Someone who is not on the roster may be a roster student under a hub's login. For them, only
        those who have handed work in count as others.
        """
        marked_on = {id: numbers for id, numbers in self.records.marked_on.items() if id != student.id}
        others = [self.students.get(id) or EnrolledStudent(id) for id in marked_on]
        if student.is_on_roster:
            others += [each for each in self.students.values() if each.is_on_roster and each.id != student.id]
        return {id for each in others for id in each.plain_ids} | set(marked_on.values())

    def _read_result(self, status: Status, record: Record) -> None:
        marks, name, id = status.marks, self.records.name, status.student.id
        if record.result.hub_id_trusted:
            record = replace(
                record, result=record.result.held_if_shared(self._classmates_ids(status.student))
            )
        result = record.result
        status.record, status.state = record, result.state
        status.flags += result.flags
        if result.state == "held" and result.other_id:
            status.flags.append(f"Decide with `uat decide {name} {id} --accept` or `--refuse`.")
        if result.state != "graded":
            return
        for row, mark in marks.rows.items():
            if not mark.points:
                continue
            if mark.score is None and row not in self.records.essays:
                status.state = "held"
                status.flags.append(
                    f"{row} could not be decided. Mark it with `uat mark {name} {id} {row} POINTS`."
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
        self.records.save_lateness(status.student.id, status.lateness.sent, status.marks.penalty)
