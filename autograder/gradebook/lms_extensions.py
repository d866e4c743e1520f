"""The extensions that an LMS's files have stated, kept apart from those that staff give here."""

from collections.abc import Mapping
from datetime import datetime

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.files.writing import read_versioned, write_versioned

FORMAT = 1


class LmsExtensions:
    """An overruled extension is remembered, so that reading its file again does not bring it back."""

    def __init__(self, course: Course, name: str) -> None:
        self._course, self._path = course, course.private / "extensions" / f"{name}.json"

    def in_force(self) -> dict[str, datetime]:
        """The deadlines that staff have not overruled, by each student's plain id."""
        stated, overruled = self._read()
        return {id: until for id, until in stated.items() if id not in overruled}

    def add(self, extensions: Mapping[str, datetime]) -> list[str]:
        """Keep each student's latest date, since a file may be an old one. Returns those who gained time."""
        with self._course.lock("extensions"):
            stated, overruled = self._read()
            gained = [
                id
                for id, until in extensions.items()
                if plain_id(id) not in stated or until > stated[plain_id(id)]
            ]
            if later := {plain_id(id): extensions[id] for id in gained}:
                self._write(stated | later, overruled - later.keys())
        return gained

    def overrule(self, student: str) -> None:
        with self._course.lock("extensions"):
            stated, overruled = self._read()
            if plain_id(student) in stated:
                self._write(stated, overruled | {plain_id(student)})

    def _read(self) -> tuple[dict[str, datetime], set[str]]:
        stored = read_versioned(self._path, FORMAT)
        stated = {id: datetime.fromisoformat(until) for id, until in stored.get("until", {}).items()}
        return stated, set(stored.get("overruled", []))

    def _write(self, stated: Mapping[str, datetime], overruled: set[str]) -> None:
        until = {id: moment.isoformat() for id, moment in stated.items()}
        write_versioned(self._path, FORMAT, until=until, overruled=sorted(overruled))
