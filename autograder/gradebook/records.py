"""One assignment's rows in the gradebook: results, marks, rulings and times."""

import json
import sqlite3
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import get_args
from uuid import uuid4

from autograder.bank.blanks.base import Medium
from autograder.bank.results import Work
from autograder.errors import UatError
from autograder.gradebook.assignment_records import AssignmentRecords
from autograder.gradebook.database import ASSIGNMENT_IDS, Gradebook
from autograder.gradebook.hand_marks import read_boxes, set_comment, set_score
from autograder.gradebook.marks import Mark, read_ticks, stored_ticks, total_of
from autograder.gradebook.stored_results import Record, read_records, unpacked_work, write_record

SUBMISSION = """
SELECT s.id, n.id AS notebook
FROM submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id
WHERE s.assignment_id = ? AND s.student_id = ?"""
CELLS = """
SELECT c.id, c.name, p.max_score, p.cell_type FROM base_cell c LEFT JOIN grade_cells p ON p.id = c.id
WHERE c.notebook_id = ? ORDER BY c.rowid"""
GRADES = """
SELECT cell_id, auto_score, manual_score, extra_credit, needs_manual_grade, t.ticks FROM grade g
LEFT JOIN uat_ticks t ON t.grade = g.id AND t.score = g.manual_score WHERE notebook_id = ?"""
SAVE_TICKS = """
INSERT OR REPLACE INTO uat_ticks
SELECT id, manual_score, ? FROM grade WHERE notebook_id = ? AND cell_id = ?"""
DELETE_TICKS = (
    "DELETE FROM uat_ticks WHERE grade IN (SELECT id FROM grade WHERE notebook_id = ? AND cell_id = ?)"
)
SAVE_GRADE = "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE notebook_id = ? AND cell_id = ?"
SAVE_HAND_MARK = """
UPDATE grade SET manual_score = ?, extra_credit = ?, needs_manual_grade = ?
WHERE notebook_id = ? AND cell_id = ?"""


class Records(AssignmentRecords):
    """A "row" is a graded cell: a part in homework, such as A-values, or a question in an exam."""

    def __init__(self, gradebook: Gradebook, name: str) -> None:
        if not gradebook.is_registered(name):
            command = (
                f"uat exam build {name}" if name in gradebook.course.settings.exams else f"uat build {name}"
            )
            raise UatError(f"{name} is not in the gradebook. Run `{command}` first.")
        super().__init__(gradebook, name)
        self._notebook = self.sql(ASSIGNMENT_IDS, name)[0][1]
        self._cells = self.sql(CELLS, self._notebook)
        self._graded = {cell["name"]: cell for cell in self._cells if cell["max_score"] is not None}
        self.points = {row: cell["max_score"] for row, cell in self._graded.items()}
        self.essays = {row for row, cell in self._graded.items() if cell["cell_type"] == "markdown"}
        self.auto_max = round(sum(points for row, points in self.points.items() if row not in self.essays), 4)

    def record(self, student: str) -> Record | None:
        """The result whose marks are in nbgrader's rows, without the student's work."""
        # `nbgrader db … remove` deletes the submission, and leaves our result behind.
        stored = read_records(self.gradebook, "uat_result", self.name, student)
        return stored[0] if stored and self._submission(student) else None

    def has_result(self, student: str) -> bool:
        return self.record(student) is not None

    def students_with_results(self) -> set[str]:
        rows = self.sql(
            "SELECT student FROM uat_result WHERE assignment = ? "
            "INTERSECT SELECT student_id FROM submitted_assignment WHERE assignment_id = ?",
            self.name,
            self._assignment,
        )
        return {student for (student,) in rows}

    def media(self) -> list[Medium]:
        """Those in which anybody's work has been marked."""
        query = "SELECT 1 FROM uat_result WHERE assignment = ? AND medium = ? LIMIT 1"
        return [medium for medium in get_args(Medium) if self.sql(query, self.name, medium)]

    @cached_property
    def marked_on(self) -> dict[str, str]:
        """For each student with a result, the id whose numbers it was marked on."""
        numbers_for = "json_extract(CAST(summary AS TEXT), '$.numbers_for')"
        rows = self.sql(f"SELECT student, {numbers_for} FROM uat_result WHERE assignment = ?", self.name)
        return dict(map(tuple, rows))

    def work(self, student: str) -> list[Work]:
        query = "SELECT work FROM uat_result WHERE assignment = ? AND student = ?"
        return unpacked_work(self.sql(query, self.name, student)[0]["work"])

    def marks(self, student: str) -> dict[str, Mark]:
        marks = {row: Mark(points=points) for row, points in self.points.items()}
        if not (submission := self._submission(student)):
            return marks
        names = {cell["id"]: cell["name"] for cell in self._cells}
        for cell, auto, manual, extra, review, ticks in self.sql(GRADES, submission["notebook"]):
            points = self.points[names[cell]]
            if manual is not None:  # the part may have been worth more when it was marked
                manual = min(manual, points)
            marks[names[cell]] = Mark(
                auto, manual, extra or 0, "", bool(review), points, ticks=read_ticks(ticks)
            )
        query = "SELECT cell_id, manual_comment FROM comment WHERE notebook_id = ? AND manual_comment != ''"
        for cell, comment in self.sql(query, submission["notebook"]):
            marks[self._row_commented_at(names[cell])].comment = comment
        return marks

    def automatic_marks(self, record: Record) -> dict[str, float | None]:
        """Each row's automatic mark. It is None where a person must mark some part of the row."""
        marks: dict[str, float | None] = dict.fromkeys(self.points)
        if record.result.state == "graded":
            marks |= {row: total_of(parts, self.points[row]) for row, parts in record.rows.items()}
        return marks

    def save(self, student: str, record: Record) -> None:
        """Replace the automatic marks. Hand marks stay, up for review if their answer has changed."""
        if "marked_on" in vars(self):
            self.marked_on[student] = record.result.numbers_for
        with self.gradebook.transaction():
            submission = self._submission(student)
            notebook = submission["notebook"] if submission else self._add_submission(student)
            query = "SELECT answers FROM uat_result WHERE assignment = ? AND student = ?"
            stored = self.sql(query, self.name, student)
            before = json.loads(stored[0]["answers"]) if stored else {}
            answers, automatic = before | record.answers, self.automatic_marks(record)
            updates = []
            for row, mark in self.marks(student).items():
                changed = row in before and before[row] != answers[row]
                review = (changed or mark.needs_review) if mark.by_hand else automatic[row] is None
                updates.append((automatic[row], review, notebook, self._graded[row]["id"]))
            self.gradebook.sql_many(SAVE_GRADE, updates)
            write_record(self.gradebook, "uat_result", self.name, student, replace(record, answers=answers))

    def save_questions(self, student: str, questions: dict[str, str]) -> None:
        change = "UPDATE uat_result SET questions = ? WHERE assignment = ? AND student = ?"
        self.sql(change, json.dumps(questions), self.name, student)

    def put_hand_mark(self, student: str, row: str, mark: Mark) -> None:
        """Write a row's hand mark, extra credit and comment as they are given, even if they are empty."""
        notebook = self.sql(SUBMISSION, self._assignment, student)[0]["notebook"]
        needs_marker = mark.needs_review if mark.by_hand else mark.score is None
        place = notebook, self._graded[row]["id"]
        self.sql(SAVE_HAND_MARK, mark.manual, mark.extra or None, needs_marker, *place)
        self.sql(DELETE_TICKS, *place)
        if mark.ticks:
            self.sql(SAVE_TICKS, stored_ticks(mark.ticks), *place)
        self.save_comment(student, row, mark.comment)

    def save_hand_mark(self, student: str, row: str, score: float | None) -> None:
        """Give a hand mark to a student who has a result, or clear it with None."""
        with self.gradebook.transaction():
            notebook = self.sql(SUBMISSION, self._assignment, student)[0]["notebook"]
            (grade,) = (box for box in read_boxes(self.gradebook, "grade", notebook) if box["name"] == row)
            set_score(self.gradebook, grade, score)

    def save_comment(self, student: str, row: str, comment: str) -> None:
        notebook = self.sql(SUBMISSION, self._assignment, student)[0]["notebook"]
        for box in read_boxes(self.gradebook, "comment", notebook):
            if self._row_commented_at(box["name"]) == row:
                set_comment(self.gradebook, box, comment)

    def feedback_digest(self, student: str) -> str:
        """A digest of what the student's feedback page showed when it was written."""
        rows = self.sql(
            "SELECT digest FROM uat_feedback WHERE assignment = ? AND student = ?", self.name, student
        )
        return rows[0]["digest"] if rows else ""

    def save_feedback_digest(self, student: str, digest: str) -> None:
        self.sql("INSERT OR REPLACE INTO uat_feedback VALUES (?, ?, ?)", self.name, student, digest)

    def rulings(self, student: str) -> tuple[tuple[str, bool], ...]:
        """Each other id that the student's notebook has used, and whether a TA accepted it."""
        query = "SELECT id, accepted FROM uat_ruling WHERE assignment = ? AND student = ? ORDER BY id"
        return tuple((id, bool(accepted)) for id, accepted in self.sql(query, self.name, student))

    def save_ruling(self, student: str, id: str, accepted: bool) -> None:
        self.sql("INSERT OR REPLACE INTO uat_ruling VALUES (?, ?, ?, ?)", self.name, student, id, accepted)

    def save_due(self, due: datetime | None) -> None:
        if due != self.due_in_nbgrader() or due is None:
            self.sql("UPDATE assignment SET duedate = ? WHERE id = ?", _write_time(due), self._assignment)
            self.sql("INSERT OR REPLACE INTO uat_due VALUES (?, ?)", self.name, _write_time(due))

    def save_lateness(self, student: str, sent: datetime | None, penalty: float) -> None:
        if submission := self._submission(student):
            change = "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?"
            self.sql(change, _write_time(sent), submission["id"])
            change = "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?"
            self.sql(change, penalty or None, submission["notebook"])

    def _row_commented_at(self, cell: str) -> str:
        """An essay's comment is on its grade cell. Other parts have theirs on the cell ROW-answer."""
        return cell if cell in self.points else cell.removesuffix("-answer")

    def _submission(self, student: str) -> sqlite3.Row | None:
        rows = self.sql(SUBMISSION, self._assignment, student)
        return rows[0] if rows else None

    def _add_submission(self, student: str) -> str:
        """Make the rows that nbgrader would make for a submission. Returns the id of its notebook."""
        submission, notebook = uuid4().hex, uuid4().hex
        self.sql("INSERT OR IGNORE INTO student (id) VALUES (?)", student)
        insert = "INSERT INTO submitted_assignment (id, assignment_id, student_id) VALUES (?, ?, ?)"
        self.sql(insert, submission, self._assignment, student)
        insert = "INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged) VALUES (?,?,?,0)"
        self.sql(insert, notebook, submission, self._notebook)
        grades: list[tuple[str, str, str]] = []
        comments: list[tuple[str, str, str]] = []
        for index, cell in enumerate(self._cells):
            # Ids that share a prefix sit together in the index, which keeps a large gradebook fast.
            row = f"{notebook[:28]}{index:04x}", notebook, cell["id"]
            (comments if cell["max_score"] is None else grades).append(row)
        insert = "INSERT INTO grade (id, notebook_id, cell_id, needs_manual_grade) VALUES (?, ?, ?, 1)"
        self.gradebook.sql_many(insert, grades)
        self.gradebook.sql_many("INSERT INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)", comments)
        return notebook


def _write_time(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if moment else None
