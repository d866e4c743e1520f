"""Noting each run of an ordinary notebook, whether `uat`, plain nbgrader or the formgrader started it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbformat import ValidationError
from nbformat.reader import NotJSONError
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SchemaTooNewError, SchemaTooOldError

from autograder.course.folder import Course
from autograder.course.hooks import gradebook_url
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.ordinary.runs import Runs
from autograder.gradebook.ordinary.status import OrdinaryStatus

BAD_NOTEBOOK = (NotJSONError, ValidationError, SchemaTooOldError, SchemaTooNewError, UnicodeDecodeError)
STEPS = ("source", "submitted", "autograded", "feedback")


def has_usual_layout(course: Course, folders: CourseDirectory) -> bool:
    """Whether nbgrader keeps the gradebook and the students' work where we look for them."""
    return folders.db_url in (gradebook_url(course.root), "sqlite:///gradebook.db") and all(
        Path(folders.format_path(getattr(folders, f"{step}_directory"), "id", "name"))
        == course.folder(step, "id", "name")
        for step in STEPS
    )


def is_tracked(course: Course, folders: CourseDirectory, name: str) -> bool:
    """Whether this is an ordinary assignment that `uat` works on."""
    if name not in course.ordinary_names or not has_usual_layout(course, folders):
        return False
    if not course.gradebook_path.exists():
        return False
    with Gradebook(course) as gradebook:
        return gradebook.is_registered(name)


def tracked(course: Course, where: dict[str, str], convert: Callable[[], Any], is_executing: bool) -> Any:
    """Run one of nbgrader's two passes over a notebook. The first cleans it, and the second executes it."""
    student, notebook = where["student"], where["notebook"]
    with Gradebook(course) as gradebook:
        records = OrdinaryRecords(gradebook, where["assignment"])
        runs = Runs(records, student)
        if not is_executing:
            runs.start(notebook)
        try:
            text, resources = convert()
        except Exception as error:
            is_unreadable = isinstance(error, BAD_NOTEBOOK) and not is_executing
            cause = (
                f"nbgrader could not {'read' if is_unreadable else 'grade'} {notebook}.ipynb: {brief(error)}"
            )
            if isinstance(error, SchemaTooOldError):  # which is also how nbgrader reports a duplicate
                cause += " Delete any graded cell that is there twice, or run `nbgrader update` on the file."
            runs.fail(notebook, "unreadable" if is_unreadable else "error", cause)
            raise
        if is_executing:
            runs.finish(notebook, text)
            OrdinaryStatus(records).refresh(student)
    return text, resources


def brief(error: BaseException) -> str:
    """An error in one sentence."""
    line = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return (
        f"{line}." if isinstance(error, UatError) else f"{type(error).__name__}{': ' if line else ''}{line}."
    )
