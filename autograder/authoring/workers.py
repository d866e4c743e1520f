"""Worker processes for changed solutions, which may hang where nothing can interrupt them, or crash."""

import queue
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from typing import Any, TypeVar

T = TypeVar("T")

MEMORY_BYTES = 3 * 2**30


class WorkerDied(Exception):
    pass


class Workers:
    """Each process has an executor of its own, so that its death spoils no other task."""

    def __init__(self, count: int) -> None:
        self._idle: queue.SimpleQueue[ProcessPoolExecutor] = queue.SimpleQueue()
        for _ in range(count):
            self._idle.put(_executor())

    def run(self, function: Callable[..., T], *args: Any) -> T:
        """Wait for a free process, and call the function there."""
        executor = self._idle.get()
        try:
            return executor.submit(function, *args).result()
        except BrokenProcessPool:
            executor = _executor()
            raise WorkerDied from None
        finally:
            self._idle.put(executor)

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().shutdown()


def _executor() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), _limit_memory)


def _limit_memory() -> None:
    if sys.platform == "linux":  # a changed constant may ask for an enormous array
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        if most == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, most))
