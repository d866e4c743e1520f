"""Calls into stock nbgrader. Importing this takes seconds, so only the commands that need it do."""

import contextlib
import logging
import sys
from functools import lru_cache
from typing import Any

from nbgrader.apps.baseapp import NbGrader
from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory

from autograder.assignments.lookup import built_handout
from autograder.course.folder import Course
from autograder.course.hooks import is_configured
from autograder.course.progress import Progress
from autograder.errors import UatError


def release_assignment(course: Course, name: str, progress: Progress) -> tuple[str, str]:
    """Put the built notebook in the exchange. Returns the course's id there, and where the exchange is."""
    if name in course.settings.exams:
        raise UatError(f"Anyone can read the exchange, so exams stay out of it. Run `uat exam build {name}`.")
    built_handout(course, name)  # refuses a notebook that is missing or out of date
    step = use_exchange(course, "ReleaseAssignment", name, force=True)
    if step.coursedir.course_id != course.settings.course.id:
        progress.warn(["nbgrader_config.py sets the course's id, which overrides the one in course.toml."])
    return step.coursedir.course_id, getattr(step, "root", "your site")


def use_exchange(course: Course, action: str, name: str, student: str = "*", **options: Any) -> Any:
    """Run one of the exchange's actions, such as Collect, with the course's nbgrader_config.py."""
    app = configured_app(course)
    app.coursedir.assignment_id, app.coursedir.student_id = name, student
    factory, authenticator = ExchangeFactory(parent=app), Authenticator(parent=app)
    step = getattr(factory, action)(coursedir=app.coursedir, authenticator=authenticator, parent=app)
    for option, value in options.items():
        setattr(step, option, value)
    try:
        step.start()
    except ExchangeError as error:
        raise UatError(f"nbgrader's exchange says: {error}") from error
    for note in getattr(step, "notes", []):
        print(note, file=sys.stderr)
    return step


@lru_cache(maxsize=1)
def configured_app(course: Course) -> NbGrader:
    app = NbGrader(log_level=logging.ERROR)
    with contextlib.chdir(course.root):
        app.initialize([], root=str(course.root))
    app.log.setLevel(logging.CRITICAL + 1)  # whatever fails is raised as well
    if not is_configured(app.config):
        raise UatError(
            f"{course.root / 'nbgrader_config.py'} does not load, or no longer calls configure(). Mend it."
        )
    return app
