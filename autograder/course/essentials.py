"""The files that a course cannot make again. A backup without one of them could not be restored."""

import sqlite3
import sys
import zipfile
from contextlib import closing
from fnmatch import fnmatchcase
from pathlib import Path

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.writing import read_versioned

RECORDS = (".uat/pools/*.json", "exams/*/issued.json", "exams/*/quiz.json")
SIGNS_OF_A_GRADEBOOK = (".uat/pools/*.json", "exams/*/keys.csv", "exams/*/notebooks.zip")


def require_restorable(course: Course, gradebook: Path | None, out: Path) -> None:
    """Refuse a course that has lost such a file. `gradebook` is the copy that the backup will hold."""
    course.seed()  # refuses a secret that is missing or empty
    needed = _records_of(course, gradebook) if gradebook else []
    if any(any(course.root.glob(sign)) for sign in SIGNS_OF_A_GRADEBOOK):
        needed.append("gradebook.db")
    if lost := [name for name in needed if not (course.root / name).is_file()]:
        raise UatError(f"{lost[0]} is missing, so no backup was written. Restore it from an earlier one.")
    for pattern in RECORDS:
        for path in course.root.glob(pattern):
            read_versioned(path, newest=sys.maxsize)  # refuses a damaged file
    if out.exists():
        with zipfile.ZipFile(out) as earlier:
            had = [name for name in earlier.namelist() if _is_essential(name)]
        if lost := [name for name in had if not (course.root / name).is_file()]:
            raise UatError(
                f"{out} holds {lost[0]}, which the course no longer has, so it was not replaced. "
                "Restore that file, or choose another name for the backup."
            )


def _is_essential(name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in (".uat/secret", "gradebook.db", *RECORDS))


def _records_of(course: Course, gradebook: Path) -> list[str]:
    """The files that hold the numbers of each assignment and exam in the gradebook."""
    with closing(sqlite3.connect(gradebook)) as connection:
        built = {name for (name,) in connection.execute("SELECT name FROM notebook")}
    pools = [f".uat/pools/{name}.json" for name in course.settings.assignments if name in built]
    return pools + [f"exams/{name}/issued.json" for name in course.settings.exams if name in built]
