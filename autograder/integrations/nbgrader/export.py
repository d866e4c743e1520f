"""`nbgrader export`, with stock's columns and a note. Work without a final score is blank, never 0.0."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.plugins import ExportPlugin

from autograder.course.folder import Course
from autograder.files.spreadsheets import write_csv
from autograder.gradebook.database import Gradebook
from autograder.gradebook.export import COLUMNS, grade_rows
from autograder.gradebook.opening import records_of


class Export(ExportPlugin):
    def export(self, gradebook: Any) -> None:
        course = Course(Path(self.parent.coursedir.root))
        assignments, students = set(map(str, self.assignment)), set(map(str, self.student))
        rows: list[dict[str, Any]] = []
        with Gradebook(course) as ours:
            for assignment in gradebook.assignments:
                if assignments and assignment.name not in assignments:
                    continue
                if assignment.name in course.names or (
                    course.schedule(assignment.name) and assignment.notebooks
                ):
                    rows += grade_rows(records_of(ours, assignment.name))
                elif ours.has_results(assignment.name):
                    note = "Put the assignment back in course.toml to export it."
                    blank = {"raw_score": None, "score": None, "state": "retired", "note": note}
                    rows += (row | blank for row in _stock_rows(gradebook, assignment))
                else:
                    rows += _stock_rows(gradebook, assignment)
        rows = [row for row in rows if not students or row["student_id"] in students]
        path = Path(self.to or "grades.csv")
        write_csv(path, COLUMNS, rows)
        self.log.info("Exported grades to %s", path)
        for row in rows:
            if row["score"] is None and row["state"] not in ("missing", "excused"):
                self.log.warning("%s, %s: left blank (%s)", row["assignment"], row["student_id"], row["note"])


def _stock_rows(gradebook: Any, assignment: Any) -> Iterator[dict[str, Any]]:
    for student in gradebook.students:
        note = ""
        try:
            submission = gradebook.find_submission(assignment.name, student.id)
            sent, raw, penalty = submission.timestamp, submission.score, submission.late_submission_penalty
            if any(notebook.flagged for notebook in submission.notebooks):
                note = "It is flagged. Open it in the formgrader."
        except MissingEntry:
            sent, raw, penalty = None, 0.0, 0.0
        who = student.id, student.last_name, student.first_name, student.email
        scores = raw, penalty, max(0.0, raw - penalty), assignment.max_score
        values = assignment.name, assignment.duedate, sent, *who, *scores
        yield dict(zip(COLUMNS, values, strict=False), note=note)
