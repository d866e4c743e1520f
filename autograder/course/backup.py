"""A backup is a zip of the course folder, so that unzipping it anywhere restores the course.

It leaves out only what is known to be disposable, since a course may hold files that we know nothing of.
"""

import os
import sqlite3
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.files.writing import read_versioned

SIGNATURE, FORMAT = b"uatkit backup, format ", b"1"
DISPOSABLE = (".git", "__pycache__", ".*_cache", ".*.draft")
# A link among these is not followed, since it could be a student's way to someone else's files.
STUDENTS_FOLDERS = ("submitted", "attempts", "autograded", "feedback")
STAFF_FILES = (
    *(".uat", "gradebook.db", "course.toml", "nbgrader_config.py"),
    *("problems", "exams", "source", "release"),
)
RECORDS = (".uat/pools/*.json", "exams/*/issued.json", "exams/*/quiz.json", "exams/*/layouts.json")
SIGNS_OF_A_GRADEBOOK = (".uat/pools/*.json", "exams/*/keys.csv", "exams/*/notebooks.zip")


def back_up(course: Course, out: Path, progress: Progress) -> None:
    """Write the zip. An earlier backup of that name is replaced only by a whole one."""
    if out.suffix.lower() != ".zip":
        raise UatError(f"A backup is a zip, so its name must end in .zip, which {out} does not.")
    if out.exists() and not _is_backup(out):
        raise UatError(f"{out} exists and is not a backup. Choose another name.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        names = course.names
        with suppress(sqlite3.DatabaseError):  # `_copy_gradebook` reports a damaged gradebook
            names = course.all_names
        for name in sorted(names):  # so that no grading or building changes the files meanwhile
            stack.enter_context(course.lock(name))
        contents = _Contents(course)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(".draft", ".", out.parent)))
        gradebook = _copy_gradebook(course, folder) if course.gradebook_path.exists() else None
        _require_restorable(course, gradebook, out)
        draft = folder / "backup.zip"
        draft.touch(0o600)
        # Most of a course is pictures, which harder compression barely shrinks.
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.comment = SIGNATURE + FORMAT
            if gradebook:
                archive.write(gradebook, gradebook.name)
            for path in progress.track(contents.paths, len(contents.paths), "Saving"):
                archive.write(path, contents.name(path))
        draft.replace(out)
    progress.warn(contents.notes)


def _copy_gradebook(course: Course, folder: Path) -> Path:
    """Copy it through SQLite, since the formgrader may be saving a mark at this moment."""
    path = folder / course.gradebook_path.name
    path.touch(0o600)
    try:
        with (
            closing(sqlite3.connect(course.gradebook_path, timeout=120)) as gradebook,
            closing(sqlite3.connect(path)) as copy,
        ):
            gradebook.backup(copy)
            copy.execute("SELECT 1 FROM notebook")  # SQLite takes an empty file for a sound database
            (verdict,) = copy.execute("PRAGMA integrity_check").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise UatError(f"gradebook.db is damaged or cannot be read ({verdict:.200}), so nothing was saved.")
    return path


def _require_restorable(course: Course, gradebook: Path | None, out: Path) -> None:
    """Refuse a course that has lost a file which it cannot make again. `gradebook` is the backup's copy."""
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


class _Contents:
    """The files and folders to save, apart from the gradebook."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.notes: list[str] = []  # what is left out that staff might expect to find
        self.paths = list(self._under(course.root, ()))

    def _under(self, folder: Path, parents: tuple[Path, ...]) -> Iterator[Path]:
        parents = (*parents, folder.resolve())
        for path in sorted(folder.iterdir()):
            top, *below = path.relative_to(self.course.root).parts
            is_students = top in STUDENTS_FOLDERS and bool(below)
            is_essential = top in (*STAFF_FILES, *STUDENTS_FOLDERS)
            if path.is_symlink() and (is_students or not is_essential):
                self._leave_out(path, "a link")
            elif not is_essential and not os.access(path, os.R_OK):
                self._leave_out(path, "closed to your account")
            elif not is_students and self._is_disposable(path):
                continue
            elif path.is_file():
                yield path
            elif path.is_dir() and path.resolve() not in parents:
                yield path
                yield from self._under(path, parents)
            else:
                self._leave_out(path, "not a file or folder")

    def _is_disposable(self, path: Path) -> bool:
        gradebook = self.course.gradebook_path
        return (
            any(map(path.match, DISPOSABLE))
            or (path.parent == self.course.private and path.suffix == ".lock")
            or str(path) in [f"{gradebook}{suffix}" for suffix in ("", "-journal", "-wal", "-shm")]
            or (path / "pyvenv.cfg").exists()
            or (path.suffix.lower() == ".zip" and _is_backup(path))
        )

    def _leave_out(self, path: Path, reason: str) -> None:
        self.notes.append(f"{self.name(path)} is left out, since it is {reason}.")

    def name(self, path: Path) -> str:
        """The name in the zip. That must be text, which the name of a student's file need not be."""
        return os.fsencode(path.relative_to(self.course.root).as_posix()).decode(errors="backslashreplace")


def _is_backup(path: Path) -> bool:
    if path.is_file():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return archive.comment.startswith(SIGNATURE)
    return False
