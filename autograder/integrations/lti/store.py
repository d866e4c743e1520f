"""What is remembered about the LMS. It is in the gradebook, so it changes together with the roster."""

import time
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

import msgspec
from msgspec import Struct

from autograder.course.folder import Course
from autograder.gradebook.database import Gradebook
from autograder.gradebook.status import AssignmentStatus

Value = TypeVar("Value")
SHOWN = 50  # of each list on the staff's page
FIRST_WAIT, LONGEST_WAIT = 60, 3600
SYNC_LOCK = "the LMS"


class OpenCourse(Protocol):
    """A course that other threads use too. They wait while we are in a block, so never call the LMS there."""

    course: Course

    def gradebook(self) -> AbstractContextManager[Gradebook]: ...

    def statuses(self, name: str) -> AbstractContextManager[AssignmentStatus]: ...

    def locked(self, name: str, wait: float = ...) -> AbstractContextManager[None]: ...

    def forget(self) -> None: ...


class Retry(Struct, frozen=True):
    """Why something failed, and when it will be tried again. The wait doubles each time."""

    error: str = ""
    failures: int = 0
    at: float = 0

    @property
    def is_due(self) -> bool:
        return time.time() >= self.at

    def after(self, error: Exception) -> "Retry":
        wait = min(FIRST_WAIT * 2 ** min(self.failures, 20), LONGEST_WAIT)
        return Retry(str(error), self.failures + 1, time.time() + wait)


class Shortlist(Struct):
    """The start of a list about people, so that reading it takes no longer in a larger class."""

    count: int = 0
    first: list[tuple[str, str]] = []  # an id and a text

    def add(self, id: str, text: str) -> None:
        self.count += 1
        if len(self.first) < SHOWN:
            self.first.append((id, text))


def load(gradebook: Gradebook, key: str, kind: type[Value]) -> Value | None:
    rows = gradebook.sql("SELECT value FROM uat_lti WHERE key = ?", key)
    return msgspec.json.decode(rows[0][0], type=kind) if rows else None


def load_all(gradebook: Gradebook, prefix: str, kind: type[Value]) -> dict[str, Value]:
    rows = gradebook.sql("SELECT key, value FROM uat_lti WHERE key GLOB ?", f"{prefix}*")
    return {key.removeprefix(prefix): msgspec.json.decode(value, type=kind) for key, value in rows}


def save(gradebook: Gradebook, key: str, value: Struct) -> None:
    """Saving what is there already writes nothing, since any write makes a server read the course again."""
    data = msgspec.json.encode(value)
    if not gradebook.sql("SELECT 1 FROM uat_lti WHERE key = ? AND value = ?", key, data):
        gradebook.sql("INSERT OR REPLACE INTO uat_lti VALUES (?, ?)", key, data)


def delete(gradebook: Gradebook, pattern: str) -> None:
    gradebook.sql("DELETE FROM uat_lti WHERE key GLOB ?", pattern)
