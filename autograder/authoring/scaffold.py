"""Starting a problem from the files in starter/."""

import re
from pathlib import Path

from autograder.bank.finding import Bank
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.writing import write_file

STARTER = Path(__file__).with_name("starter")


def new_problem(course: Course, id: str) -> Path:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,17}", id):
        raise UatError(f"'{id}' cannot be an id. Use a letter, then up to 17 letters, digits or underscores.")
    folder = course.root / "problems" / id
    if folder.exists() or id.casefold() in map(str.casefold, Bank(folder.parent).paths):
        raise UatError(f"There is already a problem {id}. Choose another id.")
    for file in STARTER.glob("*.*"):
        write_file(folder / file.name, file.read_text("utf-8").replace("NAME", id.lower()))
    return folder
