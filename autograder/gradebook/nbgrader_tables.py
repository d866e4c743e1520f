"""Creating the gradebook and its cells through nbgrader. Importing this takes seconds."""

from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.preprocessors import ComputeChecksums, SaveCells

from autograder.course.folder import Course
from autograder.course.hooks import find_scripts, gradebook_url, sqlite_url
from autograder.errors import UatError
from autograder.files.writing import write_file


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
