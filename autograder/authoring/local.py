"""Running an author's own functions against the checks, in this process.

Nothing here is confined, so it is never given a student's work.
"""

import _thread
import faulthandler
import io
import math
import os
import random
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from functools import cache
from types import ModuleType
from typing import Any, Self, TypeVar

import matplotlib.pyplot as plt
import numpy as np
import pytest

from autograder.bank.problem import Problem
from autograder.bank.public import public_sources
from autograder.bank.variant import Variant
from autograder.grading.checks.calls import CheckedFunction, Halted, Request, Unfinished
from autograder.grading.checks.diagnosis import solved_names
from autograder.grading.checks.runner import CheckRunner
from autograder.grading.sandbox import wire
from autograder.grading.sandbox.figures import Figures, describe
from autograder.grading.sandbox.watching import watched_call
from autograder.unpack import unpack

T = TypeVar("T")

TICK = 0.1  # seconds between looks at the CPU clock
HUNG_SECONDS = 15
FIGURES = Figures()  # it takes over pyplot, so a process can have only one
_deadline = math.inf


class _OutOfTime(BaseException):
    pass


def with_checks(work: Callable[[CheckRunner], T], exit_if_hung: bool = False) -> T:
    """Do some work inside a pytest session, where `limited` can stop an endless loop.

    It cannot stop a loop inside a library's compiled code. With `exit_if_hung`, that ends the process.
    """
    results = []
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    faults: list[Exception] = []

    def session(runner: CheckRunner) -> None:
        try:
            results.append(work(runner))
        except Exception as fault:  # pytest would swallow it
            faults.append(fault)

    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        warnings.catch_warnings(action="ignore"),
        _watching(exit_if_hung),
    ):
        if CheckRunner(session).start(folder) == pytest.ExitCode.INTERRUPTED:
            raise KeyboardInterrupt
    if faults:
        raise faults[0]
    return results[0]


@contextmanager
def _watching(exit_if_hung: bool) -> Iterator[None]:
    """Have the main thread look at the clock every tick. Windows has no timer signal, so a thread asks."""
    done, nowhere = threading.Event(), os.open(os.devnull, os.O_WRONLY)

    def look(*_: object) -> None:
        if exit_if_hung:  # each look puts the end off again
            faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True, file=nowhere)
        if time.process_time() > _deadline:
            raise _OutOfTime

    def tick() -> None:
        while not done.wait(TICK):
            _thread.interrupt_main(signal.SIGABRT)

    before, ticker = signal.signal(signal.SIGABRT, look), threading.Thread(target=tick)
    look()
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
        signal.signal(signal.SIGABRT, before)
        if exit_if_hung:
            faulthandler.cancel_dump_traceback_later()
        os.close(nowhere)


@contextmanager
def limited(seconds: float) -> Iterator[io.StringIO]:
    """Run the author's code with its printing captured. An exception or an endless loop is `Unfinished`."""
    global _deadline
    try:
        with redirect_stdout(io.StringIO()) as printed:
            _deadline = time.process_time() + seconds
            try:
                yield printed
            finally:
                _deadline = math.inf
    except _OutOfTime:
        raise Halted(f"The code ran for more than {seconds:g} seconds.") from None
    except (Exception, SystemExit) as error:
        raise Unfinished(f"The code raised {type(error).__name__}: {error}") from None


class LocalFunction(CheckedFunction):
    """Values are copied in and out just as they are for the sandbox."""

    seconds = 0  # its calls are on this process's own clock

    def __init__(self, problem: Problem, variant: Variant, name: str, names: dict[str, Any]) -> None:
        super().__init__(problem, variant, name)
        self.names = names
        self.slowest = 0.0  # of its calls, in seconds

    @classmethod
    def written(cls, problem: Problem, variant: Variant, name: str, source: str) -> Self:
        """The function that a cell defines, where the problem's other functions are right."""
        random.seed(0)
        np.random.seed(0)
        names = solved_names(problem, variant, _uat(problem)) | {"plt": plt}
        with limited(problem.statement_seconds):
            exec(source, names)
        return cls(problem, variant, name, names)

    def _call(self, request: Request) -> tuple[Any, bool, bool]:
        copies, started = wire.unpack(wire.pack(request.args), vars(self.names["uat"])), time.process_time()
        with limited(self.limit):
            with FIGURES.drawn_on() as drawn:
                returned, overflowed, used_other_chance = watched_call(self.names[self.name], copies)
            packed = wire.pack(describe(returned, drawn) if request.is_figure else returned)
        self.slowest = max(self.slowest, time.process_time() - started)
        return wire.unpack(packed), overflowed, used_other_chance


@cache
def _uat(problem: Problem) -> ModuleType:
    return unpack(public_sources([problem]))
