"""Work on the marks of many students, in short turns so that other people's pages need not wait."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from autograder.assignments.batch import Batch
from autograder.assignments.marking_queue import enter_again
from autograder.server.context import live

TURN = 0.05  # seconds for which the gradebook is held at a time
PAUSE = 0.005  # seconds in which others can take it
_catching_up = threading.Lock()  # so that several markers' pages do not each do the same work


def in_turns(name: str, students: Iterable[str], step: Callable[[Batch, str], object]) -> None:
    """Never call this inside a block of the live course."""
    left = list(students)
    while left:
        with live.reading(name) as batch, batch.records.gradebook.transaction():
            end = time.monotonic() + TURN
            step(batch, left.pop())
            while left and time.monotonic() < end:
                step(batch, left.pop())
        if left:
            time.sleep(PAUSE)


@contextmanager
def caught_up(name: str) -> Iterator[Batch]:
    """`live.reading`, once the queue has taken in its backlog."""
    with _catching_up:
        with live.reading(name) as batch:
            backlog = batch.queue.backlog()
        if backlog:
            in_turns(name, backlog.students, enter_again)
            with live.reading(name) as batch:
                batch.queue.note_taken_in(backlog)
    with live.reading(name) as batch:
        yield batch
