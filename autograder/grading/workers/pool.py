"""Starting workers and handing them jobs. Importing this is cheap, and works on any system."""

import os
import queue
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from itertools import islice
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, Literal, TypeVar

from autograder.bank.results import Result
from autograder.errors import UatError
from autograder.grading.inspection import Inspection
from autograder.grading.jobs import GradingSpec, Job, NoSandbox, our_fault
from autograder.grading.notebook.submission import Submission

Tag = TypeVar("Tag")
LOW_PRIORITY = 10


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


def grade_all(tasks: Iterable[tuple[Tag, GradingSpec, Job]], jobs: int) -> Iterator[tuple[Tag, Result]]:
    """Results as they finish. Tasks are taken only as needed, so memory does not grow with the class."""
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()

    def grade(tag: Tag, spec: GradingSpec, job: Job) -> tuple[Tag, Result]:
        worker = idle.get()
        try:
            return tag, worker.grade(spec, job)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(jobs) as threads, ExitStack() as workers:
        for _ in range(jobs):
            idle.put(workers.enter_context(closing(Worker())))
        waiting = iter(tasks)
        running: set[Future[tuple[Tag, Result]]] = set()
        while True:
            running |= {threads.submit(grade, *task) for task in islice(waiting, 2 * jobs - len(running))}
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
