"""Finding a course's ordinary nbgrader assignments, without the seconds that importing nbgrader takes."""

import sqlite3
from contextlib import closing
from pathlib import Path

ADVICE = (
    "{name} is an ordinary nbgrader assignment, so this command does not apply. Hand it out with "
    "`nbgrader generate_assignment` and `nbgrader release_assignment`, and mark it in `uat formgrader`. "
    "`uat collect`, `grade`, `status`, `extend`, `excuse`, `export` and `return` work on it."
)


def nbgrader_names(root: Path) -> list[str]:
    """The assignments in the gradebook or in source/, apart from any that we once built."""
    names = {path.parent.name for path in root.glob("source/[!.]*/*.ipynb")}
    if (path := root / "gradebook.db").exists():
        with closing(sqlite3.connect(path, timeout=120)) as gradebook:
            names |= {name for (name,) in gradebook.execute("SELECT name FROM assignment")}
    built = {path.stem for path in root.glob(".uat/pools/*.json")}
    built |= {path.parent.name for path in root.glob("exams/*/issued.json")}
    return sorted(names - built)
