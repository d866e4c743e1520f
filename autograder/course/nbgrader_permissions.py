"""Keeping a course's permissions right under plain nbgrader, which makes its files by the umask."""

import atexit
import sys
from contextlib import suppress
from pathlib import Path

from traitlets.config import Config

from autograder.course.permissions import protect
from autograder.files.writing import make_folder

PRIVATE_STEPS = ("source", "submitted", "autograded", "feedback", "solution")

_guarded: set[Path] = set()  # nbgrader loads its config several times, and the formgrader at each request


def guard(c: Config, root: Path) -> None:
    if "post_convert_hook" not in c.BaseConverter:
        c.BaseConverter.post_convert_hook = f"{__name__}.protect_output"
    if root in _guarded:
        return
    _guarded.add(root)
    if "[" in str(root) and Path(sys.argv[0]).name != "uat":
        print(
            f"nbgrader cannot find files under {root}, because of the '['. Rename that folder, or use `uat`.",
            file=sys.stderr,
        )
    _protect(c, root)
    atexit.register(_protect, c, root)
    with suppress(OSError):  # made here, they are closed from the start
        for step in ("source", "autograded", "feedback"):
            make_folder(root / step)


def protect_output(assignment: str, student: str, notebooks: list[str]) -> None:
    """After each conversion, since a formgrader can run for weeks. nbgrader works in the course's folder."""
    root, folder = Path.cwd(), Path(notebooks[0]).parent
    outputs = [root / step / folder.parent.name for step in ("autograded", "feedback")]
    protect(root, within=[*outputs, root / "release", root / "solution"])


def _protect(c: Config, root: Path) -> None:
    """The config may have moved the folders in which nbgrader keeps solutions and students' work."""
    keys = (f"{step}_directory" for step in PRIVATE_STEPS)
    with suppress(OSError):  # a student's nbgrader may load this config, and a course may have been removed
        protect(root, [c.CourseDirectory[key] for key in keys if key in c.CourseDirectory])
