"""What the processes that share a command's work have in common."""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # the processes already fill the cores, and idle BLAS threads spin
    "PYTHONSAFEPATH": "1",  # import nothing from the working folder, which may be a student's
}


@contextmanager
def environment_for_processes() -> Iterator[None]:
    """An executor starts its processes as tasks arrive, so submit the tasks inside this block."""
    added = {name: value for name, value in ENVIRONMENT.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]


def end_with_parent() -> None:
    """Have this process end when the command's own process is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
