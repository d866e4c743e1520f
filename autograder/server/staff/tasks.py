"""Long work that staff start from a page. It runs in a thread, on a gradebook connection of its own."""

import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.server.background import log
from autograder.server.live import Busy, LiveCourse

MOST_KEPT = 30  # finished tasks


@dataclass
class Outcome:
    sentences: list[str]
    link: tuple[str, str] | None = None  # its words, and an endpoint that takes the assignment's name
    file: tuple[str, bytes] | None = None  # its name and contents


@dataclass
class Task:
    title: str
    name: str  # of the assignment; empty for the whole course
    starter: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    step: str = "Getting ready"
    done: int = 0
    total: int = 0
    warnings: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
    failure: str = ""

    @property
    def is_running(self) -> bool:
        return not self.outcome and not self.failure


Work = Callable[[Gradebook, Progress], Outcome]


class Tasks:
    def __init__(self, live: LiveCourse, jobs: int) -> None:
        self._root, self.jobs = live.root, jobs
        self._tasks: list[tuple[Task, threading.Thread]] = []
        self._lock, self._is_stopping = threading.Lock(), False

    def start(self) -> None:
        pass

    def stop(self) -> None:
        """Each task ends after its present student. Like the commands, they can be run again."""
        self._is_stopping = True
        for _, thread in self._tasks:
            thread.join(timeout=10)

    def all(self) -> list[Task]:
        return [task for task, _ in reversed(self._tasks)]

    def begin(self, task: Task, work: Work) -> Task:
        """An assignment has one task at a time, so a second click starts nothing."""
        with self._lock:
            if other := next(
                (each for each in self.all() if each.name == task.name and each.is_running), None
            ):
                if other.title == task.title and other.starter == task.starter:
                    return other
                raise Busy(f"{other.starter} has started “{other.title}”. Try again once that has finished.")
            thread = threading.Thread(target=self._run, args=(task, work), name=task.title, daemon=True)
            thread.start()
            older = [each for each in self._tasks[:-MOST_KEPT] if each[0].is_running]
            self._tasks = [*older, *self._tasks[-MOST_KEPT:], (task, thread)]
        return task

    def _run(self, task: Task, work: Work) -> None:
        def track(items: Iterable[Any], total: int, label: str) -> Iterator[Any]:
            task.step, task.done, task.total = label, 0, total
            for item in items:
                if self._is_stopping:
                    raise UatError("The server was stopped.")
                yield item
                task.done += 1
            task.step, task.total = "Finishing", 0

        try:
            with Gradebook(Course(self._root)) as gradebook:
                task.outcome = work(gradebook, Progress(track, task.warnings.extend))
        except (UatError, OSError) as error:
            task.failure = str(error)
        except Exception as error:
            log.exception("%s failed", task.title)
            task.failure = (
                f"This failed with {type(error).__name__}: {error}. The server's log has the details."
            )
