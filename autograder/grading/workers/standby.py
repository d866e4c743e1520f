"""Workers that stay warm between submissions, for results within seconds.

A submission that runs for long steps out of the queue, at a low priority, and a new worker takes its place.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from autograder.bank.results import Result
from autograder.grading.inspection import Inspection
from autograder.grading.jobs import GradingSpec, Job
from autograder.grading.workers.pool import SLOW_SECONDS, Worker

Reply = TypeVar("Reply")

SPARE = 2  # workers beyond the cores, so that a new slow submission or two delay nobody
SLOW_FOR_EACH_CORE = 3  # further slow ones are stopped, and run again when there is room


class StandbyWorkers:
    """Many threads may call these at once. Inspections have their own workers, so they wait for no run."""

    def __init__(self, jobs: int) -> None:
        self._inspectors, self._graders = _Pool(1), _Pool(jobs)

    def warm_up(self, spec: GradingSpec) -> None:
        self._inspectors.warm_up(spec)
        self._graders.warm_up(spec)

    def inspect(self, spec: GradingSpec, job: Job) -> Inspection | None:
        """None stands for a fault of ours. A long pasted log can take minutes to read as code."""
        return self._inspectors.run(Worker.inspect, spec, job)

    def grade(self, spec: GradingSpec, job: Job) -> Result:
        return self._graders.run(Worker.grade, spec, job)

    def close(self) -> None:
        self._inspectors.close()
        self._graders.close()


class _Pool:
    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._quick = threading.Semaphore(jobs + SPARE)
        self._slow = threading.Semaphore(jobs * SLOW_FOR_EACH_CORE)
        self._idle: list[Worker] = []
        self._all: set[Worker] = set()
        self._is_closed = False

    def warm_up(self, spec: GradingSpec) -> None:
        for _ in range(self._jobs):
            with self._quick:
                worker = self._new()
                worker.prepare(spec)
                self._idle.append(worker)

    def run(self, action: Callable[[Worker, GradingSpec, Job], Reply], spec: GradingSpec, job: Job) -> Reply:
        with ThreadPoolExecutor(1) as thread:
            with self._quick:
                worker = self._take(spec)
                running = thread.submit(action, worker, spec, job)
                try:
                    running.exception(SLOW_SECONDS)
                except TimeoutError:
                    worker.lower_priority()
                else:
                    self._idle.append(worker)
                    return running.result()
            if self._slow.acquire(blocking=False):
                try:
                    return running.result()
                finally:
                    self._retire(worker)
                    self._slow.release()
            self._retire(worker)
        with self._slow, closing(self._new()) as worker:
            worker.prepare(spec)
            worker.lower_priority()
            return action(worker, spec, job)

    def close(self) -> None:
        self._is_closed = True
        for worker in list(self._all):
            self._retire(worker)

    def _take(self, spec: GradingSpec) -> Worker:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = self._new()
        try:
            worker.prepare(spec)  # starting up is no part of the submission's time
        except BaseException:
            self._retire(worker)
            raise
        return worker

    def _new(self) -> Worker:
        self._all.add(worker := Worker())
        if self._is_closed:
            worker.close()
        return worker

    def _retire(self, worker: Worker) -> None:
        """A process cannot get its priority back."""
        worker.close()
        self._all.discard(worker)
