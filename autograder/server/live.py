"""The course as the server keeps it open.

Setting up an assignment's statuses takes time in proportion to the class, so they are kept between
requests. They are dropped as soon as anything else writes to the gradebook or to the course.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import Timeout

from autograder.assignments.batch import Batch
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.opening import records_of
from autograder.gradebook.ordinary.status import statuses
from autograder.gradebook.status import AssignmentStatus, ClassStatus

Listener = Callable[[Iterable[str] | None], None]  # told whose status may have changed; None is everyone


class Busy(UatError):
    """A command or a long task is working on the assignment."""


class LiveCourse:
    """One thread at a time is inside a `with` block of this class, so keep those blocks short."""

    def __init__(self, course: Course) -> None:
        self.course, self.root = course, course.root
        self.settings_fault = ""  # while course.toml is wrong, its last good contents stay in use
        self.listeners: list[Listener] = []
        self._gradebook = Gradebook(course)
        self._lock, self._depth = threading.RLock(), 0
        self._editors: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._statuses: dict[str, AssignmentStatus] = {}
        self._batches: dict[str, Batch] = {}
        self._files_seen, self._data_seen = self._files_version(), self._data_version()

    @contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        with self._lock:
            if not self._depth:
                self._keep_current()
            self._depth += 1
            try:
                yield self._gradebook
            finally:
                self._depth -= 1

    @contextmanager
    def statuses(self, name: str) -> Iterator[AssignmentStatus]:
        """The statuses of an assignment of either kind."""
        with self.gradebook() as gradebook:
            if name not in self._statuses:
                self._statuses[name] = statuses(records_of(gradebook, name))
            yield self._statuses[name]

    @contextmanager
    def reading(self, name: str) -> Iterator[Batch]:
        """One of our assignments or exams, with what each student was given."""
        with self.statuses(name) as class_status:
            assert isinstance(class_status, ClassStatus)
            if name not in self._batches:
                self._batches[name] = Batch(class_status.records, class_status=class_status)
            yield self._batches[name]

    @contextmanager
    def editing(self, name: str, wait: float = 5) -> Iterator[Batch]:
        """The same under the assignment's lock. Afterwards, tell `changed` whose marks have moved."""
        with self.locked(name, wait), self.reading(name) as batch:
            yield batch

    @contextmanager
    def locked(self, name: str, wait: float = 5) -> Iterator[None]:
        """Hold the lock that commands take on an assignment. Never ask for it inside another block."""
        with ExitStack() as held:
            try:
                if not self._editors[name].acquire(timeout=wait):
                    raise Timeout(name)
                held.callback(self._editors[name].release)
                held.enter_context(self.course.lock_file(name).acquire(timeout=wait))
            except Timeout:
                raise Busy(f"Other work on {name} is under way. Try again in a minute.") from None
            yield

    def changed(self, students: Iterable[str]) -> None:
        """Say that these students' work or marks have changed. Name their partners too."""
        students = list(students)
        for listener in self.listeners:
            listener(students)

    def forget(self) -> None:
        """Call this after changing the roster, groups, deadlines, excuses or corrections through here."""
        with self._lock:
            self._statuses, self._batches = {}, {}
        for listener in self.listeners:
            listener(None)

    def close(self) -> None:
        with self._lock:
            self._gradebook.close()

    def _keep_current(self) -> None:
        files, data = self._files_version(), self._data_version()
        if (files, data) == (self._files_seen, self._data_seen):
            return
        if files != self._files_seen:
            try:
                self.course = self._gradebook.course = Course(self.root)
                self.settings_fault = ""
            except (UatError, OSError) as error:
                self.settings_fault = str(error)
        self._files_seen, self._data_seen = files, data
        self.forget()

    def _data_version(self) -> int:
        """SQLite changes this number when another connection commits."""
        return self._gradebook.sql("PRAGMA data_version")[0][0]

    def _files_version(self) -> list[int]:
        watched = [self.root / "course.toml", self.root / "source", self.course.last_change]
        edited_by_hand = [*self.root.glob("problems/*/*.*"), *self.root.glob("exams/*/problems/*/*.*")]
        return list(map(_changed_at, [*watched, *edited_by_hand]))


def _changed_at(path: Path) -> int:
    try:
        return path.stat().st_ctime_ns
    except FileNotFoundError:
        return 0
