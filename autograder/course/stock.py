"""Calls into stock nbgrader. Importing this takes seconds, so only the commands that need it do."""

import contextlib
import logging
import sys
from functools import lru_cache
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.preprocessors import ComputeChecksums, SaveCells

from autograder.course.files import write_file
from autograder.course.folder import Course
from autograder.course.hooks import find_scripts, gradebook_url, is_configured, sqlite_url
from autograder.errors import UatError


def create_gradebook(course: Course) -> None:
    find_scripts()
    with course.lock("gradebook"):
        if not course.gradebook_path.exists():
            draft = course.private / "gradebook.draft"
            write_file(draft, b"")  # SQLite keeps this file's mode, and gives it to the journals
            Gradebook(sqlite_url(draft), course.settings.course.id).close()
            draft.replace(course.gradebook_path)


def register_cells(course: Course, name: str, notebook: dict[str, Any]) -> None:
    url = gradebook_url(course.root)
    with Gradebook(url, course.settings.course.id) as gradebook:
        gradebook.update_or_create_assignment(name)
    cells = [{**cell, "source": "".join(cell["source"])} for cell in notebook["cells"]]
    node = nbformat.from_dict({**notebook, "cells": cells})
    resources = {"nbgrader": {"assignment": name, "notebook": name, "db_url": url}}
    try:
        SaveCells().preprocess(*ComputeChecksums().preprocess(node, resources))
    except RuntimeError:
        raise UatError(
            f"Submissions of {name} are already graded, so parts cannot be added or removed. Undo that in "
            "course.toml. To stop counting a part, give it 0 points."
        ) from None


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
