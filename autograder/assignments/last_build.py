"""What an assignment's last build read and wrote, so that the next one does only what has changed."""

import json
import sys
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import msgspec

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
from autograder.render.lessons import WrittenLessons

LIBRARIES = ("jinja2", "matplotlib", "numpy", "pillow")


class LastBuild:
    """Make this before building, so that an edit during the build counts as a change."""

    def __init__(self, course: Course, name: str, problems: Sequence[Problem], is_ignored: bool) -> None:
        self._course, self._name, self._is_ignored = course, name, is_ignored
        self._path = course.private / "built" / f"{name}.json"
        self._lessons_path = self._path.with_suffix(".lessons")
        self._lesson_inputs = [
            _software_digest(),
            [(each.id, each.folder.digest, [part.name for part in each.parts]) for each in problems],
            folder_digest(course.root / "problems" / SHARED),  # for data that a problem opens by itself
        ]
        self._inputs = [*self._lesson_inputs, course.settings_file.text, course.seed("build")]

    def recall(self) -> list[str] | None:
        """The problems that would now draw other numbers, or None if the build is out of date."""
        if self._is_ignored:
            return None
        try:
            stored = json.loads(self._path.read_bytes())
            return list(stored["drawn_differently"]) if stored["digest"] == self._digest() else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def recall_lessons(self) -> WrittenLessons | None:
        """Its lessons, if they are still right. So a new due date draws no figure again."""
        if self._is_ignored:
            return None
        try:
            seal, _, lessons = self._lessons_path.read_bytes().partition(b"\n")
        except OSError:
            return None
        return msgspec.json.decode(lessons, type=WrittenLessons) if seal == self._seal(lessons) else None

    def remember(self, drawn_differently: list[str], lessons: WrittenLessons) -> None:
        encoded = msgspec.json.encode(lessons)
        write_file(self._lessons_path, self._seal(encoded) + b"\n" + encoded)
        write_file(self._path, json.dumps({"digest": self._digest(), "drawn_differently": drawn_differently}))

    def _seal(self, lessons: bytes) -> bytes:
        return digest([self._lesson_inputs, sha256(lessons).hexdigest()]).encode()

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
