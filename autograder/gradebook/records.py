"""One assignment's rows in the gradebook: results, marks, rulings and times."""

import json
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from uuid import uuid4

import msgspec

from autograder.bank.handout import Handout
from autograder.bank.results import PartResult, Result, Work
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.marks import Mark

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # SQLAlchemy stores an interval as the time that long after this
ON_PAPER = "paper"  # in place of the digest of handed-in files
SUBMITTED = """
FROM submitted_assignment s JOIN submitted_notebook n ON n.assignment_id = s.id
WHERE s.assignment_id = ? AND s.student_id = ?"""


@dataclass
class Record:
    """A stored result without its work, and what it was computed from."""

    result: Result
    handed: str  # a digest of the files
    basis: str  # a digest of the checks, pools, aliases and rulings
    shown: str  # a digest of the marks on the feedback page


class Records:
    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.gradebook, self.course, self.name, self.sql = gradebook, gradebook.course, name, gradebook.sql
        if not gradebook.is_registered(name):
            command = f"uat exam build {name}" if name in self.course.settings.exams else f"uat build {name}"
            raise UatError(f"{name} is not in the gradebook. Run `{command}` first.")
        self._assignment, self._notebook = self.sql(
            "SELECT a.id, n.id FROM assignment a JOIN notebook n ON n.assignment_id = a.id WHERE a.name = ?",
            name,
        )[0]
        self._cells = self.sql(
            "SELECT c.id, c.name, p.max_score, p.cell_type FROM base_cell c LEFT JOIN grade_cells p ON "
            "p.id = c.id "
            "WHERE c.notebook_id = ? ORDER BY c.rowid",
            self._notebook,
        )
        self._graded = {cell["name"]: cell for cell in self._cells if cell["max_score"] is not None}
        self.points: dict[str, float] = {row: cell["max_score"] for row, cell in self._graded.items()}
        self.essays = {row for row, cell in self._graded.items() if cell["cell_type"] == "markdown"}

    def record(self, student: str) -> Record | None:
        if not self.sql(f"SELECT 1 {SUBMITTED}", self._assignment, student):
            return None  # `nbgrader db … remove` deletes the marks, and leaves our result behind
        for summary, *digests in self._result(student, "summary, handed, basis, shown"):
            return Record(msgspec.json.decode(summary, type=Result), *digests)
        return None

    def students_with_results(self) -> set[str]:
        rows = self.sql(
            "SELECT student FROM uat_result WHERE assignment = ? "
            "INTERSECT SELECT student_id FROM submitted_assignment WHERE assignment_id = ?",
            self.name,
            self._assignment,
        )
        return {student for (student,) in rows}

    @cached_property
    def marked_on(self) -> dict[str, str]:
        """For each student with a result, the id whose numbers it was marked on."""
        numbers_for = "json_extract(CAST(summary AS TEXT), '$.numbers_for')"
        rows = self.sql(f"SELECT student, {numbers_for} FROM uat_result WHERE assignment = ?", self.name)
        return dict(map(tuple, rows))

    def removed_students(self) -> set[str]:
        """Those who have had work graded in this course, and were then taken out of the gradebook."""
        rows = self.sql("SELECT student FROM uat_result EXCEPT SELECT id FROM student")
        return {student for (student,) in rows}

    def work(self, student: str) -> list[Work]:
        return msgspec.json.decode(zlib.decompress(self._result(student, "work")[0][0]), type=list[Work])

    def marks(self, student: str) -> dict[str, Mark]:
        marks = {row: Mark(points=points) for row, points in self.points.items()}
        names = {cell["id"]: cell["name"] for cell in self._cells}
        for notebook in self.sql(f"SELECT n.id {SUBMITTED}", self._assignment, student):
            columns = "cell_id, auto_score, manual_score, extra_credit, needs_manual_grade"
            for cell, auto, manual, extra, review in self.sql(
                f"SELECT {columns} FROM grade WHERE notebook_id = ?", *notebook
            ):
                if manual is not None:  # the part may have been worth more when it was marked
                    manual = min(manual, self.points[names[cell]])
                marks[names[cell]] = Mark(
                    auto, manual, extra or 0, "", bool(review), self.points[names[cell]]
                )
            for cell, comment in self.sql(
                "SELECT cell_id, manual_comment FROM comment WHERE notebook_id = ? AND manual_comment != ''",
                *notebook,
            ):
                marks[self._row_commented_at(names[cell])].comment = comment
        return marks

    def save(
        self, student: str, handout: Handout | None, result: Result, handed: str, basis: str = ""
    ) -> None:
        """Replace the automatic marks. Hand marks stay, up for review if the answer has changed."""
        if "marked_on" in vars(self):
            self.marked_on[student] = result.numbers_for
        parts: dict[str, list[PartResult]] = defaultdict(list)
        if handout and result.state == "graded":
            for part in result.parts:
                parts[handout.row(part.problem, part.part)].append(part)
        with self.gradebook.transaction():
            notebook = self._submission(student)
            before: dict[str, str] = next(
                (json.loads(row[0]) for row in self._result(student, "answers")), {}
            )
            answers = before | {row: "".join(part.digest for part in own) for row, own in parts.items()}
            updates = []
            for row, mark in self.marks(student).items():
                scores = [part.score for part in parts[row] if part.score is not None]
                complete = scores and len(scores) == len(parts[row])
                auto = min(round(sum(scores), 6), mark.points) if complete else None
                changed = before.get(row, answers.get(row)) != answers.get(row)
                by_hand = mark.manual is not None or bool(mark.comment)
                review = (changed or mark.needs_review) if by_hand else auto is None
                updates.append((auto, review, notebook, self._graded[row]["id"]))
            self.gradebook.each(
                "UPDATE grade SET auto_score = ?, needs_manual_grade = ? WHERE notebook_id = ? AND "
                "cell_id = ?",
                updates,
            )
            summary, work = msgspec.json.encode(replace(result, work=[])), msgspec.json.encode(result.work)
            stored = handed, basis, "", json.dumps(answers), summary, zlib.compress(work, 1)
            self.sql(
                "INSERT OR REPLACE INTO uat_result VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                self.name,
                student,
                *stored,
            )

    def note_shown(self, student: str, digest: str) -> None:
        self.sql(
            "UPDATE uat_result SET shown = ? WHERE assignment = ? AND student = ?", digest, self.name, student
        )

    def mark_by_hand(self, student: str, row: str, score: float, comment: str | None) -> None:
        with self.gradebook.transaction():
            notebook = self._submission(student)
            change = (
                "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 "
                "WHERE notebook_id = ? AND cell_id = ?"
            )
            self.sql(change, score, notebook, self._graded[row]["id"])
            if comment is not None:
                boxes = [
                    (comment, notebook, cell["id"])
                    for cell in self._cells
                    if self._row_commented_at(cell["name"]) == row
                ]
                self.gradebook.each(
                    "UPDATE comment SET manual_comment = ? WHERE notebook_id = ? AND cell_id = ?", boxes
                )

    def rulings(self, student: str) -> tuple[tuple[str, bool], ...]:
        rows = self.sql(
            "SELECT id, accepted FROM uat_ruling WHERE assignment = ? AND student = ? ORDER BY id",
            self.name,
            student,
        )
        return tuple((id, bool(accepted)) for id, accepted in rows)

    def rule(self, student: str, id: str, accepted: bool) -> None:
        self.sql("INSERT OR REPLACE INTO uat_ruling VALUES (?, ?, ?, ?)", self.name, student, id, accepted)

    def due_in_nbgrader(self) -> datetime | None:
        """One that a person set there, not one that we copied from course.toml."""
        (due,) = self.sql("SELECT duedate FROM assignment WHERE id = ?", self._assignment)[0]
        copied = self.sql("SELECT 1 FROM uat_due WHERE assignment = ? AND copied = ?", self.name, due)
        return None if copied else _read_time(due)

    def extensions(self) -> Mapping[str, datetime]:
        rows = self.sql("SELECT student, until FROM uat_extension WHERE assignment = ?", self.name)
        return {student: datetime.fromisoformat(until) for student, until in rows}

    def extension_in_nbgrader(self, student: str) -> timedelta:
        stored = [
            _read_time(row[0])
            for row in self.sql(f"SELECT s.extension {SUBMITTED}", self._assignment, student)
        ]
        return stored[0] - EPOCH if stored and stored[0] else timedelta()

    def extend(self, student: str, until: datetime) -> None:
        self.sql(
            "INSERT OR REPLACE INTO uat_extension VALUES (?, ?, ?)", self.name, student, until.isoformat()
        )

    def save_due(self, due: datetime | None) -> None:
        if due != self.due_in_nbgrader() or due is None:
            stored = due and _write_time(due)
            self.sql("UPDATE assignment SET duedate = ? WHERE id = ?", stored, self._assignment)
            self.sql("INSERT OR REPLACE INTO uat_due VALUES (?, ?)", self.name, stored)

    def sent(self, student: str) -> datetime | None:
        rows = self.sql(f"SELECT s.timestamp {SUBMITTED}", self._assignment, student)
        return _read_time(rows[0][0]) if rows else None

    def save_lateness(self, student: str, sent: datetime | None, penalty: float) -> None:
        for submission, notebook in self.sql(f"SELECT s.id, n.id {SUBMITTED}", self._assignment, student):
            self.sql(
                "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?",
                sent and _write_time(sent),
                submission,
            )
            self.sql(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                penalty or None,
                notebook,
            )

    def _row_commented_at(self, cell: str) -> str:
        """An essay's comment is on its grade cell. Other parts have theirs on the cell ROW-answer."""
        return cell if cell in self.points else cell.removesuffix("-answer")

    def _result(self, student: str, columns: str) -> list[sqlite3.Row]:
        return self.sql(
            f"SELECT {columns} FROM uat_result WHERE assignment = ? AND student = ?", self.name, student
        )

    def _submission(self, student: str) -> str:
        """The id of the student's submitted notebook, with the rows that nbgrader would create for it."""
        for (notebook,) in self.sql(f"SELECT n.id {SUBMITTED}", self._assignment, student):
            return notebook
        submission, notebook = uuid4().hex, uuid4().hex
        self.sql("INSERT OR IGNORE INTO student (id) VALUES (?)", student)
        self.sql(
            "INSERT INTO submitted_assignment (id, assignment_id, student_id) VALUES (?, ?, ?)",
            submission,
            self._assignment,
            student,
        )
        self.sql(
            "INSERT INTO submitted_notebook (id, assignment_id, notebook_id, flagged) VALUES (?, ?, ?, 0)",
            notebook,
            submission,
            self._notebook,
        )
        grades: list[tuple[str, str, str]] = []
        comments: list[tuple[str, str, str]] = []
        for index, cell in enumerate(self._cells):
            # Ids that share a prefix sit together in the index, which keeps a large gradebook fast.
            row = f"{notebook[:28]}{index:04x}", notebook, cell["id"]
            (comments if cell["max_score"] is None else grades).append(row)
        self.gradebook.each(
            "INSERT INTO grade (id, notebook_id, cell_id, needs_manual_grade) VALUES (?, ?, ?, 1)", grades
        )
        self.gradebook.each("INSERT INTO comment (id, notebook_id, cell_id) VALUES (?, ?, ?)", comments)
        return notebook


def _read_time(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored).replace(tzinfo=UTC) if stored else None


def _write_time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
