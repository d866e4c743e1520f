"""The rules for hand marks and comments, in our assignments and ordinary nbgrader ones alike.

A page reads each box with a version, and its write must name the version that it replaces.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from autograder.errors import UatError
from autograder.files.writing import digest
from autograder.gradebook.database import Gradebook
from autograder.gradebook.mark_log import Change, MarkLog, answer_digest
from autograder.gradebook.marks import Mark, read_ticks

Box = dict[str, Any]  # a grade or a comment, under the names that nbgrader's pages use
Kind = Literal["grade", "comment"]

COLUMNS = {
    "grade": "auto_score, manual_score, extra_credit, needs_manual_grade, "
    "COALESCE(p.max_score, t.max_score) AS max_score",
    "comment": "auto_comment, manual_comment",
}
WORK = """
SELECT s.timestamp, r.answers FROM submitted_notebook n
JOIN submitted_assignment s ON s.id = n.assignment_id JOIN assignment a ON a.id = s.assignment_id
LEFT JOIN uat_result r ON r.assignment = a.name AND r.student = s.student_id WHERE n.id = ?"""

# The row that a box belongs to. An essay's comment is on its grade cell, and others are on ROW-answer.
ROW_OF_BOX = """
SELECT a.name AS assignment, s.student_id, c.name AS row, r.answers, g.auto_score, g.manual_score,
    g.extra_credit, g.needs_manual_grade, t.ticks
FROM {kind} b JOIN base_cell own ON own.id = b.cell_id
JOIN submitted_notebook n ON n.id = b.notebook_id JOIN submitted_assignment s ON s.id = n.assignment_id
JOIN assignment a ON a.id = s.assignment_id
LEFT JOIN base_cell c ON c.notebook_id = own.notebook_id AND c.type != 'SolutionCell'
    AND own.name IN (c.name, c.name || '-answer')
LEFT JOIN grade g ON g.cell_id = c.id AND g.notebook_id = n.id
LEFT JOIN uat_ticks t ON t.grade = g.id AND t.score = g.manual_score
LEFT JOIN uat_result r ON r.assignment = a.name AND r.student = s.student_id
WHERE b.id = ? ORDER BY c.name = own.name DESC"""
COMMENT_OF_ROW = """
SELECT m.manual_comment FROM {kind} b JOIN comment m ON m.notebook_id = b.notebook_id
JOIN base_cell c ON c.id = m.cell_id WHERE b.id = ? AND c.name IN (?, ? || '-answer')
ORDER BY length(c.name)"""


class StaleWrite(UatError):
    def __init__(self, message: str, current: Box) -> None:
        super().__init__(message)
        self.current = current


def read_boxes(gradebook: Gradebook, kind: Kind, submission: str) -> list[Box]:
    rows = gradebook.sql(
        f"SELECT b.id, c.name, {COLUMNS[kind]} FROM {kind} b JOIN base_cell c ON c.id = b.cell_id "
        "LEFT JOIN grade_cells p ON p.id = c.id LEFT JOIN task_cells t ON t.id = c.id "
        "WHERE b.notebook_id = ?",
        submission,
    )
    work = digest([answers or sent for sent, answers in gradebook.sql(WORK, submission)])
    return [dict(row) | {"version": digest(tuple(row)), "work_version": work} for row in rows]


def read_box(gradebook: Gradebook, kind: Kind, id: str) -> Box:
    rows = gradebook.sql(f"SELECT notebook_id FROM {kind} WHERE id = ?", id)
    if not rows:
        raise UatError("This submission is no longer in the gradebook.")
    return next(box for box in read_boxes(gradebook, kind, rows[0]["notebook_id"]) if box["id"] == id)


def set_score(gradebook: Gradebook, grade: Box, score: float | None) -> None:
    """Give a hand mark, or remove it with None. The part needs no marker while it has a score."""
    if score is not None and score > grade["max_score"]:
        raise UatError(
            f"{score:g} is more than the {grade['max_score']:g} that this part is worth. "
            "Put anything above that in the formgrader's box for extra credit."
        )
    needs_marker = score is None and grade["auto_score"] is None
    change = "UPDATE grade SET manual_score = ?, needs_manual_grade = ? WHERE id = ?"
    gradebook.sql(change, score, needs_marker, grade["id"])
    gradebook.sql("DELETE FROM uat_ticks WHERE grade = ?", grade["id"])  # no edit of a rubric may move it


def set_comment(gradebook: Gradebook, comment: Box, text: str | None) -> None:
    gradebook.sql("UPDATE comment SET manual_comment = ? WHERE id = ?", text or None, comment["id"])


def save_grade(gradebook: Gradebook, id: str, sent: Box, marker: str) -> Box:
    """Apply a page's write. Only a new score, or one sent as `confirmed`, counts as marking the part."""
    with _logged(gradebook, "grade", id, marker):
        grade = _unchanged_box(gradebook, "grade", id, sent)
        score, extra = (read_points(sent.get(key, grade[key])) for key in ("manual_score", "extra_credit"))
        if sent.get("confirmed") or score != grade["manual_score"]:
            set_score(gradebook, grade, score)
        gradebook.sql("UPDATE grade SET extra_credit = ? WHERE id = ?", extra, id)
        return read_box(gradebook, "grade", id)


def save_comment(gradebook: Gradebook, id: str, sent: Box, marker: str) -> Box:
    with _logged(gradebook, "comment", id, marker):
        comment = _unchanged_box(gradebook, "comment", id, sent)
        set_comment(gradebook, comment, sent.get("manual_comment", comment["manual_comment"]))
        return read_box(gradebook, "comment", id)


def read_points(typed: str | float | None) -> float | None:
    """A mark as a person types it, with a decimal point or a decimal comma. None for an empty box."""
    text = "" if typed is None else str(typed).strip()
    if not text:
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise UatError(f"'{text}' could mean two different numbers. Write it with a decimal point.")
    if not re.fullmatch(r"\+?(\d{1,9}[.,]?\d*|[.,]\d+)(e-\d+)?", text):
        raise UatError(f"'{text}' is not a mark. Type a number that is 0 or more, such as 2 or 1.5.")
    return float(text.replace(",", "."))


@contextmanager
def _logged(gradebook: Gradebook, kind: Kind, id: str, marker: str) -> Iterator[None]:
    """A transaction, which enters in the log what it does to the row of this box."""
    with gradebook.transaction():
        (name, student, row, answer), before = _row_of(gradebook, kind, id)
        yield
        if (after := _row_of(gradebook, kind, id)[1]) != before:
            MarkLog(gradebook, name).add(
                student, row, Change(row, answer, marker, "formgrader", before, after)
            )


def _row_of(gradebook: Gradebook, kind: Kind, id: str) -> tuple[tuple[str, str, str, str], Mark]:
    """The assignment, student, row and answer of a box, and the row's mark."""
    box = read_box(gradebook, kind, id)
    name, student, row, answers, auto, manual, extra, review, ticks = gradebook.sql(
        ROW_OF_BOX.format(kind=kind), id
    )[0]
    row = row or box["name"]
    comments = gradebook.sql(COMMENT_OF_ROW.format(kind=kind), id, row, row)
    comment = (comments and comments[0][0]) or ""
    answer = answer_digest(json.loads(answers).get(row, "")) if answers else ""
    mark = Mark(auto, manual, extra or 0, comment, bool(review), ticks=read_ticks(ticks))
    return (name, student, row, answer), mark


def _unchanged_box(gradebook: Gradebook, kind: Kind, id: str, sent: Box) -> Box:
    box = read_box(gradebook, kind, id)
    if sent.get("work_version") != box["work_version"]:
        raise UatError("The work has been graded again since this page was opened. Reload the page.")
    if sent.get("version") != box["version"]:
        raise StaleWrite(f"Since this page was opened, {_describe(kind, box)}", box)
    return box


def _describe(kind: Kind, box: Box) -> str:
    if kind == "comment":
        text = box["manual_comment"]
        return f"someone has saved the comment “{text}”" if text else "someone has removed the comment."
    score, extra = box["manual_score"], box["extra_credit"]
    mark = "the part has changed and has no hand mark" if score is None else f"someone has saved {score:g}"
    return mark + (f", with {extra:g} of extra credit." if extra else ".")
