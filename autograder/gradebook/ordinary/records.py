"""An ordinary assignment's rows: nbgrader's marks, and our notes of what they were computed from."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

import msgspec

from autograder.errors import UatError
from autograder.files.archives import folder_entries
from autograder.files.writing import digest
from autograder.gradebook.assignment_records import AssignmentRecords
from autograder.gradebook.database import Gradebook
from autograder.gradebook.marks import Mark
from autograder.gradebook.ordinary.folders import folder_digest

NOTEBOOKS = "SELECT name FROM notebook WHERE assignment_id = ? ORDER BY name"
GRADED_CELLS = """
SELECT n.name, c.name, COALESCE(p.max_score, t.max_score), t.id IS NOT NULL OR p.cell_type = 'markdown',
    EXISTS (SELECT 1 FROM base_cell s JOIN solution_cells USING (id)
            WHERE s.notebook_id = n.id AND s.name = c.name)
FROM notebook n JOIN base_cell c ON c.notebook_id = n.id
LEFT JOIN grade_cells p ON p.id = c.id LEFT JOIN task_cells t ON t.id = c.id
WHERE n.assignment_id = ? AND COALESCE(p.id, t.id) IS NOT NULL ORDER BY n.name, c.rowid"""
SOURCE_CELLS = """
SELECT n.name, c.name, c.locked, c.source FROM notebook n JOIN source_cell c ON c.notebook_id = n.id
WHERE n.assignment_id = ? ORDER BY n.name, c.name"""
SUBMITTED = """
SELECT n.name, s.id, s.flagged, s.late_submission_penalty FROM submitted_assignment a
JOIN submitted_notebook s ON s.assignment_id = a.id JOIN notebook n ON n.id = s.notebook_id
WHERE a.assignment_id = ? AND a.student_id = ?"""
GRADES = """
SELECT c.name, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade
FROM grade g JOIN base_cell c ON c.id = g.cell_id WHERE g.notebook_id = ?"""
ASK_FOR_REVIEW = """
UPDATE grade SET needs_manual_grade = 1
WHERE notebook_id = ? AND cell_id IN (SELECT id FROM base_cell WHERE name = ?)"""


@dataclass
class Notebook:
    """One of the assignment's notebooks, as `nbgrader generate_assignment` stored it."""

    name: str
    points: dict[str, float] = field(default_factory=dict)  # of each graded cell
    answers: set[str] = field(default_factory=set)  # the graded cells that the student writes
    sources: dict[str, str] = field(default_factory=dict)  # of every cell that nbgrader knows
    locked: set[str] = field(default_factory=set)

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    def row(self, cell: str) -> str:
        return f"{self.name}/{cell}"


@dataclass
class SubmittedNotebook:
    """nbgrader's rows for one notebook of one student. It makes them even if that was not handed in."""

    id: str
    is_flagged: bool
    penalty: float
    marks: dict[str, Mark]

    @property
    def score(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())


@dataclass(frozen=True)
class Run:
    """What nbgrader's marks for one notebook were computed from. It does not keep this itself."""

    state: Literal["graded", "ungraded", "unreadable", "error"] = "ungraded"
    cause: str = ""  # of a failure
    submission_digest: str = ""  # of the student's whole folder
    grader_digest: str = ""
    points: dict[str, float] = field(default_factory=dict)
    sent: datetime | None = None
    score: float = 0  # at the end of the run, which is what nbgrader gives its late plugin
    seconds_late: float | None = None  # that the stored penalty is for; None if it is not the plugin's
    answers: dict[str, str] = field(default_factory=dict)  # a digest for each graded cell
    outdated: dict[str, float] = field(default_factory=dict)  # the hand marks of earlier answers
    lacking: tuple[str, ...] = ()  # the graded cells that the notebook does not have
    refusal: str = ""  # the sandbox's note, if it refused the notebook anything


class OrdinaryRecords(AssignmentRecords):
    """A "row" is a graded cell, named NOTEBOOK/CELL."""

    def __init__(self, gradebook: Gradebook, name: str) -> None:
        if not gradebook.is_registered(name):
            raise not_generated(name)
        super().__init__(gradebook, name)
        self.notebooks = {each: Notebook(each) for (each,) in self.sql(NOTEBOOKS, self._assignment)}
        self.points, self.essays = {}, set()
        for each, cell, points, is_prose, is_answer in self.sql(GRADED_CELLS, self._assignment):
            notebook = self.notebooks[each]
            notebook.points[cell] = self.points[notebook.row(cell)] = points
            if is_prose or is_answer:
                self.essays.add(notebook.row(cell))
            if is_answer:
                notebook.answers.add(cell)
        for each, cell, is_locked, source in self.sql(SOURCE_CELLS, self._assignment):
            self.notebooks[each].sources[cell] = source
            if is_locked:
                self.notebooks[each].locked.add(cell)

    @cached_property
    def source_files(self) -> list[str]:
        """The files that are handed out beside the notebooks."""
        source = self.course.root / "source" / self.name
        entries = folder_entries(source) if source.is_dir() else []
        return [each.path for each in entries if not each.is_clutter and not each.path.endswith(".ipynb")]

    @cached_property
    def grader_digest(self) -> str:
        """A digest of the tests, and of the files that nbgrader copies over each student's."""
        tests = [(each.name, each.sources) for each in self.notebooks.values()]
        return digest((tests, folder_digest(self.course.root / "source" / self.name, is_source=True)))

    def has_result(self, student: str) -> bool:
        return bool(self.submitted(student))

    def submitted(self, student: str) -> dict[str, SubmittedNotebook]:
        """By notebook. It is empty until nbgrader first tries to grade the student's work."""
        found = {}
        for name, id, is_flagged, penalty in self.sql(SUBMITTED, self._assignment, student):
            points = self.notebooks[name].points
            marks = {
                cell: Mark(auto, manual, extra or 0, needs_review=bool(review), points=points[cell])
                for cell, auto, manual, extra, review in self.sql(GRADES, id)
            }
            found[name] = SubmittedNotebook(id, bool(is_flagged), penalty or 0, marks)
        return found

    def seconds_late_in_nbgrader(self, student: str) -> float:
        """The lateness that nbgrader works out by itself, knowing none of our extensions."""
        sent, due = self.sent(student), self.due_in_nbgrader()
        return seconds_late(sent, due and due + self.extension_in_nbgrader(student))

    def runs(self, student: str) -> dict[str, Run]:
        query = "SELECT notebook, run FROM uat_run WHERE assignment = ? AND student = ?"
        rows = self.sql(query, self.name, student)
        return {notebook: msgspec.json.decode(run, type=Run) for notebook, run in rows}

    def save_runs(self, student: str, runs: Mapping[str, Run]) -> None:
        rows = [(self.name, student, notebook, msgspec.json.encode(run)) for notebook, run in runs.items()]
        self.gradebook.sql_many("INSERT OR REPLACE INTO uat_run VALUES (?, ?, ?, ?)", rows)

    def forget_run(self, student: str, notebook: str) -> None:
        change = "DELETE FROM uat_run WHERE assignment = ? AND student = ? AND notebook = ?"
        self.sql(change, self.name, student, notebook)

    def ask_for_review(self, notebook: SubmittedNotebook, cells: Iterable[str]) -> None:
        self.gradebook.sql_many(ASK_FOR_REVIEW, [(notebook.id, cell) for cell in cells])

    def save_penalty(self, notebook: SubmittedNotebook, penalty: float) -> None:
        change = "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?"
        self.sql(change, penalty or None, notebook.id)


def not_generated(name: str) -> UatError:
    return UatError(
        f"{name} is an ordinary nbgrader assignment, and gradebook.db does not have its notebooks yet. "
        f"Run `nbgrader generate_assignment {shlex.quote(name)}` first."
    )


def seconds_late(sent: datetime | None, due: datetime | None) -> float:
    return max(0, round(sent.timestamp() - due.timestamp(), 6)) if sent and due else 0
