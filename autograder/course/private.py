"""Which files in a course are for staff alone. Other accounts and students' code are both kept from them."""

import re
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

FOLDERS = (
    *(".uat", "problems", "solutions", "solution", "exams", "reports", "returns"),
    *("submitted", "autograded", "feedback", "attempts", "downloaded", "students"),
)
FILES = ("course.toml", "gradebook.db*", "*.xlsx", "*.zip", "*.tar*", "*.tgz", "*.ipynb", "*.html", "*.xml")
TABLES = ("*.csv", "*.tsv")


def private_paths(root: Path) -> list[Path]:
    """The private paths at the top of the course. A table that names no student is not private."""
    paths = [path for pattern in (*FOLDERS, *FILES) for path in root.glob(pattern)]
    if (root / "problems").exists():  # their answers are in the history too
        paths += root.glob(".git")
    return paths + _tables_of_students(root, [root], headings={"student_id", "email"})


def exports_in_subfolders(root: Path) -> list[Path]:
    """What `--out` may have put in the instructor's own folders. We write files closed to other accounts."""
    folders = [path for path in root.glob("[!.]*/") if path.name not in (*FOLDERS, "source", "release")]
    files = [path for folder in folders for pattern in FILES for path in folder.glob(pattern)]
    closed = [path for path in files if not path.lstat().st_mode & stat.S_IROTH]
    return closed + _tables_of_students(root, folders, headings={"student_id"})


def roster(root: Path) -> list[tuple[str, str | None]]:
    """Each student's id and email, read without creating or changing the gradebook."""
    try:
        with closing(sqlite3.connect(f"{(root / 'gradebook.db').as_uri()}?mode=ro", uri=True)) as gradebook:
            return gradebook.execute("SELECT id, email FROM student").fetchall()
    except sqlite3.DatabaseError:
        return []


def _tables_of_students(root: Path, folders: list[Path], headings: set[str]) -> list[Path]:
    tables = [path for folder in folders for pattern in TABLES for path in folder.glob(pattern)]
    names = {word.casefold() for row in roster(root) for word in row if word} if tables else set()
    return [path for path in tables if path.is_file() and _has_any_word(path, headings | names)]


def _has_any_word(path: Path, words: set[str]) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(20_000).replace(b"\0", b"")  # so that UTF-16 reads as ASCII
    except PermissionError:
        return True
    return not words.isdisjoint(re.findall(r"[\w.@+'-]+", start.decode(errors="replace").casefold()))
