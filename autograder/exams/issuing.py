"""Who gets a copy of an exam, and when its numbers may be drawn again."""

import shutil

from autograder.errors import UatError
from autograder.exams.copies import Copy, Exam
from autograder.exams.notebooks import NotebookCopies
from autograder.exams.sheet_writing import Sheets
from autograder.gradebook.database import Gradebook

DRAWN = (
    *("papers", "keys", "notebooks", "all-papers.pdf", "keys.csv", "notebooks.zip"),
    *("answers*.csv", "answers*.xlsx", ".sheets.json", "quiz.json", "*-moodle.xml", "*-canvas.zip"),
)


def draw_copies(exam: Exam, unnamed: int | None, spares: int) -> list[Copy]:
    """A copy for each student on the roster or, instead, `unnamed` copies; and then the spares."""
    students: list[str] = []
    if not unnamed and exam.course.gradebook_path.exists():
        with Gradebook(exam.course) as gradebook:
            students = list(gradebook.students())
    if not students and not unnamed:
        raise UatError(
            "The roster is empty. Add the class with `uat roster FILE`, or make copies without names with "
            f"`uat exam build {exam.name} --copies 30`."
        )
    # Someone who has handed in a copy without a name must not be moved to another.
    claims = NotebookCopies(exam).claims
    return exam.draw([id for id in students if id not in claims], (unnamed or 0) + spares)


def require_not_sat(exam: Exam) -> None:
    course, name = exam.course, exam.name
    sat = bool(course.submitters(name))
    if course.gradebook_path.exists():
        with Gradebook(course) as gradebook:
            sat = sat or bool(gradebook.sql("SELECT 1 FROM uat_result WHERE assignment = ? LIMIT 1", name))
    if sat:
        raise UatError(
            f"{name} has marks or submissions, so its numbers cannot be drawn again. Add it to course.toml "
            "under a new name."
        )
    if typed := Sheets(exam).typed_in():
        raise UatError(f"{typed[0]} has been typed in. If nobody has sat {name}, move it away and try again.")


def discard_drawn(exam: Exam) -> None:
    """Remove every format's files, so that none shows numbers that are no longer marked."""
    for path in [path for pattern in DRAWN for path in exam.folder.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    exam.record.update_spare()
