"""Calls into stock nbgrader. Importing this takes seconds, so only the commands that need it do."""

import sys
from collections.abc import Sequence
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from autograder.assignments.lookup import built_handout
from autograder.course.folder import Course
from autograder.course.nbgrader_app import configured_app
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.gradebook.dates import require_readable_dates


def release_assignment(course: Course, name: str, progress: Progress) -> tuple[str, str]:
    """Put the built notebook in the exchange. Returns the course's id there, and where the exchange is."""
    if name in course.settings.exams:
        raise UatError(f"Anyone can read the exchange, so exams stay out of it. Run `uat exam build {name}`.")
    require_readable_dates(course)
    built_handout(course, name)  # refuses a notebook that is missing or out of date
    step = use_exchange(course, "ReleaseAssignment", name, force=True)
    if step.coursedir.course_id != course.settings.course.id:
        progress.warn(["nbgrader_config.py sets the course's id, which overrides the one in course.toml."])
    return step.coursedir.course_id, getattr(step, "root", "your site")


def use_exchange(
    course: Course, action: str, name: str, student: str = "*", leave_out: Sequence[str] = (), **options: Any
) -> Any:
    """Run one of the exchange's actions, such as Collect, with the course's nbgrader_config.py."""
    app = configured_app(course)
    folders = CourseDirectory(parent=app, root=str(course.root))
    folders.assignment_id, folders.student_id = name, student
    folders.student_id_exclude = ",".join(filter(None, [folders.student_id_exclude, *leave_out]))
    factory, authenticator = ExchangeFactory(parent=app), Authenticator(parent=app)
    step = getattr(factory, action)(coursedir=folders, authenticator=authenticator, parent=app)
    for option, value in options.items():
        setattr(step, option, value)
    try:
        step.start()
    except ExchangeError as error:
        raise UatError(f"nbgrader's exchange says: {error}") from error
    for note in getattr(step, "notes", []):
        print(note, file=sys.stderr)
    return step
