"""Grading on Dask distributed. Each Dask thread drives a worker process, exactly as a local run does."""

import atexit
import queue
import socket
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from functools import lru_cache
from itertools import islice
from typing import Any

from autograder.bank.results import Result
from autograder.errors import UatError
from autograder.grading.jobs import GradingSpec, Job, our_fault
from autograder.grading.version import package_version
from autograder.grading.workers.pool import Tag, Worker

WAIT_SECONDS = 30  # for a scheduler, or for a first worker
QUEUED_PER_THREAD = 3

_idle: queue.LifoQueue[Worker] = queue.LifoQueue()


def grade_on_cluster(
    tasks: Iterable[tuple[Tag, GradingSpec, Job]], scheduler: str
) -> Iterator[tuple[Tag, Result]]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UatError('--scheduler needs Dask. In the uatkit checkout, run: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UatError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with `dask scheduler`."
        ) from None
    with client:
        _require_matching_workers(client)

        # A task, not scattered data, so that the scheduler can give it out again when a worker dies.
        @lru_cache(maxsize=1)
        def shared(spec: GradingSpec) -> Any:
            return client.submit(lambda same: same, spec, pure=False)

        waiting, running = iter(tasks), as_completed(loop=client.loop)
        tags: dict[object, Tag] = {}
        while True:
            room = QUEUED_PER_THREAD * max(1, sum(client.nthreads().values())) - len(tags)
            for tag, spec, job in islice(waiting, max(0, room)):
                future = client.submit(_grade, package_version(), shared(spec), job, pure=False)
                tags[future.key] = tag
                running.add(future)
            if not tags:
                return
            for future in running.next_batch():
                try:
                    result = future.result()
                except KilledWorker:
                    result = our_fault("every Dask worker that took it ended")
                except CancelledError:
                    raise UatError(
                        "The Dask scheduler has gone. Finished work is kept: run the command again."
                    ) from None
                yield tags.pop(future.key), result


def _require_matching_workers(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=WAIT_SECONDS)
    except TimeoutError:
        raise UatError("The scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
    for address, theirs in client.run(package_version, on_error="return").items():
        _require_same(package_version(), theirs if isinstance(theirs, str) else "no usable uatkit", address)


def _require_same(ours: str, theirs: str, worker: str) -> None:
    if ours != theirs:
        raise UatError(f"The Dask worker {worker} has {theirs}, not uatkit {ours}. Install the same there.")


def _grade(version: str, spec: GradingSpec, job: Job) -> Result:
    """Runs on a Dask worker, which may have joined after the batch began."""
    _require_same(version, package_version(), f"on {socket.gethostname()}")
    try:
        worker = _idle.get_nowait()
    except queue.Empty:
        worker = Worker()
        atexit.register(worker.close)
    try:
        return worker.grade(spec, job)
    finally:
        _idle.put(worker)
