"""Starting workers and handing them jobs. Importing this is cheap, and works on any system."""

import math
import os
import queue
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from autograder.bank.results import Result
from autograder.errors import UatError
from autograder.grading.inspection import Inspection
from autograder.grading.jobs import GradingSpec, Job, NoSandbox, our_fault
from autograder.grading.notebook.submission import Submission

Tag = TypeVar("Tag")
LOW_PRIORITY = 10
QUEUED = 4  # tasks in hand for each worker, so that none waits while its last result is filed
SLOW_SECONDS = 10
SECONDS_BETWEEN_WORDS = 30


class Worker:
    """One worker process, started when it is first needed and again if it dies."""

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise NoSandbox(
                "Student code can be confined only on Linux. Grade in WSL 2 or a Linux container; "
                "everything else works here."
            )
        self._process: subprocess.Popen[bytes] | None = None
        self._spec: GradingSpec | None = None  # the one that the process already has
        self._closed = False

    def grade(self, spec: GradingSpec, job: Job) -> Result:
        """A fault of ours is tried once more, and then becomes an `error` result, never a score."""
        reply = self._ask("grade", spec, job)
        return reply if isinstance(reply, Result) else our_fault(reply)

    def inspect(self, spec: GradingSpec, job: Job) -> Inspection | None:
        reply = self._ask("inspect", spec, job)
        return reply if isinstance(reply, Inspection) else None

    def prepare(self, spec: GradingSpec) -> None:
        """Start the process and give it the spec, so that its next job need not wait for that."""
        if spec is not self._spec:
            self.inspect(spec, Job("", Submission()))

    def lower_priority(self) -> None:
        if process := self._process:
            with suppress(OSError):  # it has just ended, or the kernel has no autogroups
                os.setpriority(os.PRIO_PGRP, process.pid, LOW_PRIORITY)
                # With autogroups, a process's own priority counts only within its session.
                Path(f"/proc/{process.pid}/autogroup").write_text(str(LOW_PRIORITY))

    def _ask(self, action: Literal["grade", "inspect"], spec: GradingSpec, job: Job) -> Any:
        reply: Any = None
        for _ in range(2):
            if self._closed:
                break
            try:
                if not self._process:
                    self._start()
                self._connection.send((action, None if spec is self._spec else spec, job))
                reply = self._connection.recv()
            except (EOFError, OSError):
                reply = "the worker process ended"
                self._stop()
            self._spec = spec if isinstance(reply, Result | Inspection) else None
            if self._spec:
                break
            if isinstance(reply, UatError):
                raise reply
        return reply

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        environment |= {
            "OPENBLAS_NUM_THREADS": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "MPLBACKEND": "agg",
        }
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.grading.workers.process", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env=environment,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for us to handle
            )

    def _stop(self) -> None:
        process, self._process = self._process, None  # another thread may be stopping it too
        if process:
            process.terminate()
            process.wait()


@dataclass
class _Run(Generic[Tag]):
    tag: Tag
    student: str
    started: float = math.inf
    times_told: int = 0  # that it is slow
    is_set_aside: bool = False  # another worker has taken the place of its own


def grade_all(
    tasks: Iterable[tuple[Tag, GradingSpec, Job]],
    jobs: int,
    on_slow: Callable[[str, float], None] = lambda student, seconds: None,
) -> Iterator[tuple[Tag, Result]]:
    """Results as they finish. Tasks are taken only as needed, so memory does not grow with the class.

    Up to `jobs` slow submissions run on beside the others, so that an endless loop holds up nobody else.
    """
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()
    spare: queue.LifoQueue[Worker] = queue.LifoQueue()  # to take the place of those with a slow submission

    def grade(run: _Run[Tag], spec: GradingSpec, job: Job) -> Result:
        worker, run.started = idle.get(), time.monotonic()
        try:
            return worker.grade(spec, job)
        finally:
            (spare if run.is_set_aside else idle).put(worker)

    with ThreadPoolExecutor(2 * jobs) as threads, ExitStack() as workers:
        for group in [idle, spare] * jobs:
            group.put(workers.enter_context(closing(Worker())))
        waiting = iter(tasks)
        running: dict[Future[Result], _Run[Tag]] = {}
        while True:
            for tag, spec, job in islice(waiting, QUEUED * jobs - len(running)):
                run = _Run(tag, job.student)
                running[threads.submit(grade, run, spec, job)] = run
            if not running:
                return
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                yield running.pop(future).tag, future.result()
            for future, run in running.items():
                seconds = SLOW_SECONDS + run.times_told * SECONDS_BETWEEN_WORDS
                if future.done() or time.monotonic() - run.started < seconds:
                    continue
                if not run.is_set_aside and not spare.empty():
                    idle.put(spare.get())
                    run.is_set_aside = True
                on_slow(run.student, seconds)
                run.times_told += 1
