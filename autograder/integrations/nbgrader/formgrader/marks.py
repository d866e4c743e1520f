"""The marks and comments on a marking page, for our assignments and ordinary ones alike.

Each is read with a version, and a write must name the version that it replaces.
"""

import re
from hashlib import sha256
from typing import Any, Literal

from autograder.errors import UatError
from autograder.gradebook.database import Gradebook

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
    work = _digest([answers or sent for sent, answers in gradebook.sql(WORK, submission)])
    return [dict(row) | {"version": _digest(tuple(row)), "work_version": work} for row in rows]


def read_box(gradebook: Gradebook, kind: Kind, id: str) -> Box:
    for (submission,) in gradebook.sql(f"SELECT notebook_id FROM {kind} WHERE id = ?", id):
        return next(box for box in read_boxes(gradebook, kind, submission) if box["id"] == id)
    raise UatError("This submission is no longer in the gradebook.")


def save_grade(gradebook: Gradebook, id: str, sent: Box) -> Box:
    """Only a new score, or one sent as `confirmed`, clears the flag that asks for a marker."""
    with gradebook.transaction():
        grade = _unchanged_box(gradebook, "grade", id, sent)
        score, extra = (read_points(sent.get(key, grade[key])) for key in ("manual_score", "extra_credit"))
        review = grade["needs_manual_grade"]
        if sent.get("confirmed") or score != grade["manual_score"]:
            if score is not None and score > grade["max_score"]:
                raise UatError(
                    f"{score:g} is more than the {grade['max_score']:g} that this part is worth. "
                    "Put anything above that in the box for extra credit."
                )
            review = score is None and grade["auto_score"] is None
        change = "UPDATE grade SET manual_score = ?, extra_credit = ?, needs_manual_grade = ? WHERE id = ?"
        gradebook.sql(change, score, extra, review, id)
        return read_box(gradebook, "grade", id)


def save_comment(gradebook: Gradebook, id: str, sent: Box) -> Box:
    with gradebook.transaction():
        comment = _unchanged_box(gradebook, "comment", id, sent)
        text = sent.get("manual_comment", comment["manual_comment"])
        gradebook.sql("UPDATE comment SET manual_comment = ? WHERE id = ?", text or None, id)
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


def _digest(facts: object) -> str:
    return sha256(repr(facts).encode()).hexdigest()[:16]
