"""What an assignment's last build read and wrote, so that a build which would change nothing is skipped."""

import json
import sys
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import autograder
import uatkit
from autograder.assignments.lookup import notebook_path
from autograder.assignments.pools import pools_path
from autograder.bank.folder import folder_digest
from autograder.bank.problem import Problem
from autograder.bank.shared import SHARED
from autograder.course.folder import Course
from autograder.files.writing import digest, write_file
from autograder.gradebook.database import Gradebook

LIBRARIES = ("jinja2", "matplotlib", "numpy", "pillow")


class LastBuild:
    """Make this before building, so that an edit during the build counts as a change."""

    def __init__(self, course: Course, name: str, problems: Sequence[Problem]) -> None:
        self._course, self._name = course, name
        self._path = course.private / "built" / f"{name}.json"
        self._inputs = [
            _software_digest(),
            course.settings_file.text,
            course.seed("build"),
            [problem.folder.digest for problem in problems],
            folder_digest(course.root / "problems" / SHARED),  # for data that a problem opens by itself
        ]

    def recall(self) -> list[str] | None:
        """What `remember` was given, or None if anything has changed since."""
        try:
            stored = json.loads(self._path.read_bytes())
            return list(stored["drawn_differently"]) if stored["digest"] == self._digest() else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def remember(self, drawn_differently: list[str]) -> None:
        write_file(self._path, json.dumps({"digest": self._digest(), "drawn_differently": drawn_differently}))

    def _digest(self) -> str:
        course, name = self._course, self._name
        notebooks = [notebook_path(course, step, name) for step in ("source", "release", "solutions")]
        files = [
            (sha256(path.read_bytes()).hexdigest(), path.stat().st_mode)
            for path in (*notebooks, pools_path(course, name))
        ]
        if not course.gradebook_path.exists():
            return ""
        with Gradebook(course) as gradebook:
            return digest([self._inputs, files, gradebook.registered_cells(name)])


@cache
def _software_digest() -> str:
    ours = [folder_digest(Path(str(package.__file__)).parent) for package in (autograder, uatkit)]
    return digest([ours, sys.version, list(map(version, LIBRARIES))])
