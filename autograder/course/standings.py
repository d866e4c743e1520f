"""Where each student stands. Status, export, feedback and reports all read it from here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.bank.answers import plain_id
from autograder.bank.results import Result
from autograder.course.deadlines import Deadlines, Lateness
from autograder.course.gradebook import Student
from autograder.course.ledger import ON_PAPER, Ledger, Record
from autograder.grading.submission import read_folder
from autograder.render.feedback import Marks


@dataclass
class Standing:
    student: Student
    state: str
    auto_max: float
    max_score: float
    marks: Marks
    lateness: Lateness
    record: Record | None = None  # only if it is of the files that are handed in now
    flags: list[str] = field(default_factory=list)
    problems: dict[str, float] = field(default_factory=dict)  # autograded points, once graded

    @property
    def result(self) -> Result | None:
        return self.record.result if self.record else None

    @property
    def auto_score(self) -> float | None:
        return round(sum(self.problems.values()), 4) if self.state == "graded" else None

    @property
    def score(self) -> float | None:
        """The final grade, after hand marks and any penalty. None until there is one."""
        return round(self.marks.total, 4) if self.state == "graded" and not self.marks.waiting else None

    @property
    def why_no_score(self) -> str:
        if self.state == "graded":
            return "waiting for hand marks" if self.marks.waiting else ""
        return self.state

    @property
    def why_no_feedback(self) -> str:
        if self.state == "graded":
            return ""
        return " ".join([f"{self.student.id} is {self.state}, so there is no feedback.", *self.flags])


class Standings:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.deadlines = ledger, Deadlines(ledger)
        self.students = ledger.gradebook.students()
        submitters = set(ledger.course.submitters(ledger.name))
        enrolled = set(map(plain_id, self.students))
        self.removed = {id for id in submitters & ledger.removed_students() if plain_id(id) not in enrolled}
        submitters -= self.removed
        # A hub may spell an id in another letter case than the roster does. They are one student,
        # unless the roster names both.
        self._lookalikes: list[tuple[str, str]] = []
        absent = {plain_id(id): id for id in self.students if id not in submitters}
        for id in sorted(submitters):
            twin = absent.pop(plain_id(id), None)
            if twin and self.students.get(id, Student(id)).name:
                self._lookalikes.append((id, twin))
            elif twin and not ledger.record(twin):
                self.students[id] = replace(self.students.pop(twin), id=id)
        self.ids = sorted({*self.students, *submitters})

    def warnings(self) -> list[str]:
        """About the assignment as a whole."""
        warnings = self.ledger.course.stray_folders(self.ledger.name)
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
            f"{id} was removed from the gradebook, so submitted/{id}/{self.ledger.name} is left out. "
            "To count it, enrol them again with `uat roster`."
        )

    def __iter__(self) -> Iterator[Standing]:
        return map(self.of, self.ids)

    def of(self, id: str, handed: str | None = None) -> Standing:
        """`handed` is the digest of the student's files, where the caller has just read them."""
        ledger, record = self.ledger, self.ledger.record(id)
        folder = ledger.course.folder("submitted", id, ledger.name)
        lateness = self.deadlines.lateness(id)
        marks = Marks(ledger.marks(id), lateness=lateness.sentence)
        auto_max = sum(points for row, points in ledger.points.items() if row not in ledger.essays)
        student = self.students.get(id) or Student(id)
        standing = Standing(
            student, "missing", round(auto_max, 4), round(sum(ledger.points.values()), 4), marks, lateness
        )
        if folder.is_dir() and not (record and record.handed == ON_PAPER):
            if not record or record.handed != (handed or read_folder(folder).digest()):
                standing.state = "ungraded"
                standing.flags += ["The submission has changed since it was graded."] * bool(record)
                record = None
        elif record and record.handed != ON_PAPER:
            standing.flags.append("The submission is no longer in submitted/. Its marks stand.")
        if record and any(
            ledger.points.get(part.id, part.points) != part.points for part in record.result.parts
        ):
            standing.state = "ungraded"
            standing.flags.append("The points have changed since it was graded.")
        elif record:
            self._read_result(standing, record)
        standing.flags += filter(None, [lateness.flag])
        return standing

    def _classmates_ids(self, student: str) -> set[str]:
        """The ids of the others who have handed work in, and those that their work was marked on."""
        marked_on = {id: numbers for id, numbers in self.ledger.marked_on.items() if id != student}
        others = [self.students.get(id) or Student(id) for id in marked_on]
        return {plain_id(id) for each in others for id in (each.id, *each.aliases)} | set(marked_on.values())

    def _read_result(self, standing: Standing, record: Record) -> None:
        marks, name, id = standing.marks, self.ledger.name, standing.student.id
        if record.result.hub_id_trusted:
            record = replace(record, result=record.result.held_if_shared(self._classmates_ids(id)))
        result = record.result
        standing.record, standing.state = record, result.state
        standing.flags += result.flags
        if result.state == "held" and result.other_id:
            standing.flags.append(f"Decide with `uat decide {name} {id} --accept` or `--refuse`.")
        if result.state != "graded":
            return
        for row, mark in ((row, mark) for row, mark in marks.rows.items() if mark.points):
            if mark.score is None and row not in self.ledger.essays:
                standing.state = "held"
                standing.flags.append(
                    f"{row} could not be decided. Mark it with `uat mark {name} {id} {row} POINTS`."
                )
            elif mark.needs_review and mark.score is not None and (mark.manual is not None or mark.comment):
                standing.flags.append(
                    f"The answer to {row}, or its marking, has changed since it was marked by hand."
                )
        if standing.state != "graded":
            return
        if marks.waiting:
            standing.flags.append(f"{marks.waiting:g} points wait for hand marks.")
        marks.penalty = round(max(marks.raw, 0) * standing.lateness.share, 6)
        for part in result.parts:
            by_hand = marks.rows[part.id].manual if part.id in marks.rows else None
            score = 0 if part.essay else by_hand if part.score is None else part.score
            standing.problems[part.problem] = round(standing.problems.get(part.problem, 0) + (score or 0), 6)

    def settle(self, standing: Standing) -> None:
        """Put the times and the penalty where nbgrader's own pages read them."""
        self.ledger.save_due(self.deadlines.due)
        self.ledger.save_lateness(standing.student.id, standing.lateness.sent, standing.marks.penalty)
