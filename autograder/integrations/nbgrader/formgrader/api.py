"""The data behind the formgrader's tables and buttons. It agrees with `uat status`."""

from datetime import datetime
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from nbgrader.apps.api import NbGraderAPI
from nbgrader.utils import as_timezone

from autograder.assignments.batch import Batch
from autograder.assignments.outputs import can_fetch
from autograder.bank.reading import plain_id
from autograder.gradebook.database import Gradebook
from autograder.gradebook.export import in_utc
from autograder.gradebook.marks import Marks
from autograder.gradebook.opening import records_of
from autograder.gradebook.ordinary.status import statuses
from autograder.gradebook.receipts import RECEIPTS
from autograder.gradebook.records import Records
from autograder.gradebook.returns import Returns
from autograder.gradebook.status import ClassStatus
from autograder.integrations.nbgrader.converters import grade_one
from autograder.integrations.nbgrader.tracking import is_tracked

Row = dict[str, Any]
SCORES = ("score", "code_score", "written_score", "task_score")


class CourseAPI(NbGraderAPI):
    """Serves one request. A row with no score gets a `state` and a `note`, for formgrade_tables.js."""

    def __init__(self, gradebook: Gradebook, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.course, self._gradebook = gradebook.course, gradebook
        self.ours = gradebook.registered_names()
        self.class_status = cache(lambda name: ClassStatus(Records(gradebook, name)))
        self._statuses = cache(lambda name: statuses(records_of(gradebook, name)))  # of either kind
        self._returns = cache(lambda name: Returns(records_of(gradebook, name)))
        self._is_tracked = cache(lambda name: is_tracked(self.course, self.coursedir, name))

    def get_submitted_timestamp(self, assignment_id: str, student_id: str) -> datetime | None:
        if assignment_id not in self.ours:
            return super().get_submitted_timestamp(assignment_id, student_id)
        return in_utc(self.class_status(assignment_id).of(student_id).lateness.sent)

    def get_autograded_students(self, assignment_id: str) -> set[str]:
        if assignment_id not in self.ours:
            return super().get_autograded_students(assignment_id)
        return self.class_status(assignment_id).records.students_with_results()

    def get_submission(self, assignment_id: str, student_id: str, **known: Any) -> Row:
        return self._with_state(assignment_id, super().get_submission(assignment_id, student_id, **known))

    def get_submissions(self, assignment_id: str) -> list[Row]:
        return [self._with_state(assignment_id, row) for row in super().get_submissions(assignment_id)]

    def get_notebook_submissions(self, assignment_id: str, notebook_id: str) -> list[Row]:
        rows = super().get_notebook_submissions(assignment_id, notebook_id)
        return [self._with_state(assignment_id, row) for row in rows]

    def get_student_notebook_submissions(self, student_id: str, assignment_id: str) -> list[Row]:
        rows = super().get_student_notebook_submissions(student_id, assignment_id)
        return [self._with_state(assignment_id, row) for row in rows]

    def get_assignment(self, assignment_id: str, released: Any = None) -> Row | None:
        row = super().get_assignment(assignment_id, released)
        if row and assignment_id in self.ours:
            row |= self._averages(assignment_id) | self._due_date(assignment_id)
        return row

    def get_notebooks(self, assignment_id: str) -> list[Row]:
        averages = self._averages(assignment_id) if assignment_id in self.ours else {}
        return [row | averages for row in super().get_notebooks(assignment_id)]

    def get_student(self, student_id: str, submitted: Any = None) -> Row | None:
        row = super().get_student(student_id, submitted)
        return row and self.with_total(row)

    def with_total(self, student: Row) -> Row:
        """A row of Manage Students, whose total leaves out the work that has no score, and says so."""
        unscored = []
        for name in self.ours:
            status = self.class_status(name).of(student["id"])
            counted = status.marks.total if status.state == "graded" else 0
            in_rows = Marks(self.class_status(name).records.marks(student["id"]))  # which nbgrader has added
            student["score"] += counted - in_rows.raw
            if status.state not in ("graded", "missing"):
                unscored.append(f"{name} is {status.state}")
        return student | {"unscored": unscored}

    def autograde(self, assignment_id: str, student_id: str, **options: Any) -> Row:
        if assignment_id not in self.ours:
            return super().autograde(assignment_id, student_id, **options)
        with self.course.lock(assignment_id):
            batch = Batch(Records(self._gradebook, assignment_id))
            if student_id in batch.class_status.removed:
                return _report([], [batch.class_status.removal_note(student_id)])
            handed_in = student_id in self.course.submitters(assignment_id)
            if not handed_in or not batch.ungraded(student_id, force=True):
                return _report([], [f"{student_id} has no notebook to grade."])
            status = grade_one(batch, student_id)
        notes = status.description
        return _report([notes], []) if status.state == "graded" else _report([], [notes])

    def generate_feedback(self, assignment_id: str, student_id: str | None = None, **options: Any) -> Row:
        if assignment_id not in self.ours:
            return super().generate_feedback(assignment_id, student_id, **options)
        done, left_out = [], []
        with self.course.lock(assignment_id):
            batch = Batch(Records(self._gradebook, assignment_id))
            for student in self._students(assignment_id, student_id):
                if reason := batch.refresh(student).why_no_feedback:
                    left_out.append(reason)
                else:
                    done.append(f"The feedback of {student} is ready.")
        return _report(done, left_out)

    def release_feedback(self, assignment_id: str, student_id: str | None = None) -> Row:
        outcome = super().release_feedback(assignment_id, student_id)
        students = self._students(assignment_id, student_id)
        reasons = {student: self._why_not_released(assignment_id, student) for student in students}
        done = [f"{student} can fetch their feedback." for student in students if not reasons[student]]
        if done and not outcome["success"]:  # the exchange itself has failed
            return outcome
        return _report(done, [reason for reason in reasons.values() if reason])

    def collect(self, assignment_id: str, update: bool = True) -> Row:
        outcome = super().collect(assignment_id, update)
        # The exchange warns of each submission that it refuses, and carries on.
        refused = "is not collected" in outcome.get("log", "")
        return outcome | {"success": outcome["success"] and not refused}

    def _students(self, name: str, chosen: str | None) -> list[str]:
        if chosen:
            return [chosen]
        students = self.get_submitted_students(name) | self.get_autograded_students(name)
        return sorted(students - self.class_status(name).removed if name in self.ours else students)

    def _why_not_released(self, name: str, student: str) -> str:
        unreachable = f"{student} did not submit a notebook through the exchange, so cannot fetch feedback."
        if name in self.ours:
            class_status = self.class_status(name)
            if reason := class_status.of(student).why_no_feedback:
                return reason
            if reason := self._why_kept_back(name, student):
                return reason
            is_served = can_fetch(class_status.records, student)
            return "" if is_served else f"{unreachable} `uat return {name}` puts it in a zip."
        folder = Path(self.coursedir.format_path(self.coursedir.feedback_directory, student, name))
        if not any(folder.glob("*.html")):
            return f"{student} has no feedback yet. Generate it first."
        if not all((folder / each).exists() for each in RECEIPTS):
            return unreachable
        return self._why_kept_back(name, student) if self._is_tracked(name) else ""

    def _why_kept_back(self, name: str, student: str) -> str:
        status, returns = self._statuses(name).of(student), self._returns(name)
        return returns.why_kept_back([status]) if returns.must_wait(status) else ""

    def _with_state(self, name: str, row: Row) -> Row:
        if name not in self.ours:
            return row
        class_status, student = self.class_status(name), row["student"]
        if student in class_status.removed:
            return row | {"state": "removed", "note": class_status.removal_note(student)}
        if plain_id(student) in class_status.dropped:
            note = f"`uat drop {student} --undo` brings them back."
            return row | dict.fromkeys(SCORES) | {"state": "dropped", "note": note}
        status = class_status.of(student)
        if status.state == "graded":
            return row | {"score": status.marks.total, "max_score": status.max_score}
        return row | dict.fromkeys(SCORES) | {"state": status.state, "note": " ".join(status.flags)}

    def _averages(self, name: str) -> Row:
        """The averages of the work that has a score. nbgrader would count the rest as 0."""
        with self.gradebook as gradebook:
            rows = [self._with_state(name, row) for row in gradebook.submission_dicts(name)]
        scored = [row for row in rows if "state" not in row]
        return {f"average_{key}": fmean([row[key] for row in scored] or [0]) for key in SCORES}

    def _due_date(self, name: str) -> Row:
        """The due date that is in force. The gradebook stores it only at the next grading."""
        if not (utc := in_utc(self.class_status(name).deadlines.due)):
            return dict.fromkeys(("duedate", "display_duedate", "duedate_notimezone"))
        local = as_timezone(utc, self.timezone)
        return {
            "duedate": utc.isoformat(),
            "display_duedate": local.strftime(self.timestamp_format),
            "duedate_notimezone": local.replace(tzinfo=None).isoformat(),
            "duedate_timezone": local.strftime("%z"),
        }


def _report(done: list[str], left_out: list[str]) -> Row:
    """A button's outcome, which is a success only if nobody was left out."""
    if not done and not left_out:
        left_out = ["Nobody has handed this in."]
    log = "\n".join([*left_out, *done])
    return {"success": not left_out, "log": log, "done": len(done), "left_out": left_out}
