"""Making slow calls in other processes, before their results are needed.

The processes only save time. A call that fails there is made again here, so an author's fault reads the same
with any number of them, and a command still works on a system that cannot start them.
"""

import atexit
import gc
import math
import multiprocessing
import signal
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.course.processes import end_with_parent, environment_for_processes

WORTH_SAVING_SECONDS = 1  # about what it costs to start the processes


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]  # one that another process can import
    arguments: tuple[Hashable, ...]
    seconds: float  # a rough guess, by which short work is kept in this process


@dataclass
class Results:
    started: dict[Call, Future[Any]] = field(default_factory=dict)

    def of(self, call: Call) -> Any:
        """What the call returns, whether or not it was started ahead."""
        if future := self.started.pop(call, None):
            with suppress(Exception):
                return future.result()
        return call.function(*call.arguments)


@contextmanager
def working_ahead(calls: Sequence[Call], jobs: int) -> Iterator[Results]:
    """Start the calls, in this order, on as many of `jobs` processes as would save time."""
    results, processes = Results(), min(jobs, _useful_processes(calls))
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        _collect_garbage_seldom()
        if processes > 1:
            # Starting fails where there are no semaphores, or the account may have no more processes.
            with suppress(OSError, RuntimeError), environment_for_processes():
                executor = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _prepare)
                stack.callback(executor.shutdown, cancel_futures=True)
                for call in calls:
                    results.started[call] = executor.submit(call.function, *call.arguments)
        yield results


def _useful_processes(calls: Sequence[Call]) -> int:
    """No number of processes can finish before the longest call does."""
    seconds = [call.seconds for call in calls]
    total, longest = sum(seconds), max(seconds, default=0)
    return math.ceil(total / longest) if total - longest > WORTH_SAVING_SECONDS else 1


def _collect_garbage_seldom() -> None:
    """Figures and pools are many small objects, and searching them for cycles is slow, also at the exit."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _prepare() -> None:
    """Have this process end quietly on Ctrl-C, and when the command's own process is killed."""
    _collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()
