"""Creating the gradebook and its cells through nbgrader. Importing this takes seconds."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
from alembic.script import ScriptDirectory
from nbgrader.api import Gradebook
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import ComputeChecksums, SaveCells

from autograder.course.folder import Course
from autograder.course.hooks import gradebook_url, sqlite_url
from autograder.errors import UatError
from autograder.files.writing import write_file


def create_gradebook(course: Course) -> None:
    with course.lock("gradebook"):
        if not course.gradebook_path.exists():
            draft = course.private / "gradebook.draft"
            write_file(draft, b"")  # SQLite keeps this file's mode, and gives it to the journals
            _write_alembic_version(draft)
            Gradebook(sqlite_url(draft), course.settings.course.id).close()
            draft.replace(course.gradebook_path)


def _write_alembic_version(path: Path) -> None:
    """In an empty database nbgrader would write this itself, after seconds in the `alembic` command."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        newest = ScriptDirectory(ALEMBIC_DIR).get_current_head()
        database.execute("INSERT INTO alembic_version VALUES (?)", [newest])


class _SaveCellsAtOnce(SaveCells):
    """Saves in one transaction. nbgrader commits each cell, and waits for the disk every time."""

    def _create_notebook(self, nb: nbformat.NotebookNode) -> None:
        sessions = self.gradebook.db
        sessions.remove()
        with self.gradebook.engine.begin() as connection:
            sessions.configure(bind=connection, join_transaction_mode="rollback_only")
            super()._create_notebook(nb)


def register_cells(course: Course, name: str, notebook: dict[str, Any]) -> None:
    url = gradebook_url(course.root)
    with Gradebook(url, course.settings.course.id) as gradebook:
        gradebook.update_or_create_assignment(name)
    cells = [{**cell, "source": "".join(cell["source"])} for cell in notebook["cells"]]
    node = nbformat.from_dict({**notebook, "cells": cells})
    resources = {"nbgrader": {"assignment": name, "notebook": name, "db_url": url}}
    try:
        _SaveCellsAtOnce().preprocess(*ComputeChecksums().preprocess(node, resources))
    except RuntimeError:
        raise UatError(
            f"Submissions of {name} are already graded, so parts cannot be added or removed. Undo that in "
            "course.toml. To stop counting a part, give it 0 points."
        ) from None
