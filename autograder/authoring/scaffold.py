"""Starting a problem: from the files in starter/, or as a copy of another problem."""

import re
from pathlib import Path

from autograder.bank.folder import folder_files
from autograder.bank.handout import numbers_name
from autograder.bank.problem import Problem
from autograder.bank.shared import file_text
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.writing import write_file

STARTER = Path(__file__).with_name("starter")


def new_problem(course: Course, id: str, copy_of: str | None = None) -> Path:
    """Write problems/ID/. A copy that keeps a built-in problem's id replaces that problem in the course."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,17}", id) or id == "uat":
        raise UatError(f"'{id}' cannot be an id. Use a letter, then up to 17 letters, digits or underscores.")
    original = course.problem(copy_of, {}, {}) if copy_of else None
    folder = course.root / "problems" / id
    keeps_id = original is not None and original.id == id
    if folder.exists() or (id.casefold() in map(str.casefold, course.bank.paths) and not keeps_id):
        raise UatError(f"There is already a problem {id}. Choose another id.")
    if original is None:
        files = {
            name: text.replace(b"NAME", id.lower().encode()) for name, text in folder_files(STARTER).items()
        }
    elif keeps_id:
        files = original.folder.files
    else:
        files = _renamed_files(original, id)
    for name, content in files.items():
        write_file(folder / name, content)
    return folder


def _renamed_files(original: Problem, id: str) -> dict[str, bytes]:
    # A copy takes our shared paragraphs along, so that they can be edited. A course's stay shared.
    folder = original.folder
    files = folder.files if folder.is_built_in else folder_files(folder.path)
    return {
        name: _renamed(name, file_text(files, name), original, id).encode()
        if name.endswith((".py", ".md")) and name not in original.public
        else content
        for name, content in files.items()
    }


def _renamed(file: str, text: str, original: Problem, id: str) -> str:
    """A file's text with the copy's id, and with that id at the start of every name that a student sets."""
    old_prefix, new_prefix = f"{original.id.lower()}_", f"{id.lower()}_"
    functions = [blank.name for blank in original.code_blanks]
    variables = [blank.name for blank in original.blanks if blank.name not in functions]
    # A name may also be a word of the text, a part's name, or something that the checks import.
    patterns = [rf'(?<=f"){old_prefix}']  # the start of names that are made in a loop
    for name in variables:
        patterns += [rf"""(?<!Part\(")(?<=["'`]){name}(?=["'`])""", rf"(?<=key\.){name}\b"]
    for name in functions:
        starts = (r'Code\("', "`", "# %% ", "self-check ")
        patterns += [rf"(?<={start}){name}\b" for start in starts]
        if file == "solutions.py" or file.endswith(".md"):
            patterns += [rf"(?<![.\w]){name}(?=\()", rf"(?<=\(){name}(?=,)"]  # called, or passed on

    def renamed(name: str) -> str:
        return new_prefix + name.removeprefix(old_prefix)

    text = re.sub("|".join(patterns), lambda found: renamed(found[0]), text)
    text = re.sub(r"""(@check\(\s*["'])(\w+)""", lambda found: found[1] + renamed(found[2]), text)
    text = re.sub(rf"\b{numbers_name(original.id)}\b", numbers_name(id), text)
    return re.sub(rf"(example for|[Pp]roblem) {original.id}\b", rf"\1 {id}", text)
