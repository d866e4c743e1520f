"""Work that the server does beside its requests."""

import logging
import threading
from collections.abc import Callable
from typing import Protocol

from autograder.errors import UatError

log = logging.getLogger("uat")


class Service(Protocol):
    def start(self) -> None: ...

    def stop(self) -> None: ...


class Repeating:
    """Calls `step` in a thread of its own: at the start, every so many seconds, and when it is woken."""

    def __init__(self, name: str, step: Callable[[], None], seconds: float) -> None:
        self._step, self._seconds = step, seconds
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._woken = threading.Event()
        self.is_stopping = False
        self.fault = ""  # why the last step failed

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.is_stopping = True
        self.wake()
        self._thread.join(timeout=10)

    def _run(self) -> None:
        while not self.is_stopping:
            self._woken.clear()
            try:
                self._step()
                self.fault = ""
            except Exception as error:
                if str(error) != self.fault and not self.is_stopping:  # a lasting fault is logged once
                    log.error(
                        "%s failed: %s", self._thread.name, error, exc_info=not isinstance(error, UatError)
                    )
                self.fault = str(error)
            self._woken.wait(self._seconds)
