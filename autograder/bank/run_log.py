"""What has happened in a student's kernel: the cells that ran, and the answers that each of them set."""

import os
import re
import signal
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.bank.answer_status import Status, is_about_dots

IS_INTERNAL = True  # so none of its names becomes a part of `uat`

# nbgrader's Validate fails any cell that takes 30 seconds, and a notebook cannot raise that limit.
VALIDATE_SECONDS = 25.0


class OutOfTime(KeyboardInterrupt):
    """We stopped a cell just before Validate would have."""


@dataclass(frozen=True)
class Definition:
    """A cell set an answer, or stopped before it could."""

    source: str
    cell_id: str | None
    value: Any
    error: BaseException | None


class RunLog:
    def __init__(self) -> None:
        self.sources: list[str] = []  # of the cells that ran, starting with the setup cell
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self.self_checks: dict[str, tuple[Any, Status]] = {}  # the function that was tried, and the outcome
        self.ran_out_of_time = False
        self.folder = Path()
        self.session_file: Path | None = None
        self._values: dict[str, Any] = {}

    def follow(self, shell: Any, answers: Iterable[str]) -> None:
        """Log each cell from now on, and let Run All carry on past errors."""
        self._shell, self.folder = shell, Path.cwd().resolve()
        self._values = {name: shell.user_ns.get(name) for name in answers}
        if file := shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME"):
            self.session_file = Path(file).resolve()
        for event, callback in (("pre_run_cell", self._before_cell), ("post_run_cell", self._after_cell)):
            # The setup cell may have been run before.
            for earlier in [each for each in shell.events.callbacks[event] if each.__module__ == __name__]:
                shell.events.unregister(event, earlier)
            shell.events.register(event, callback)
        shell.user_ns.update(exit=sys.exit, quit=sys.exit)  # IPython's own would end the kernel

    def last_error(self, name: str) -> BaseException | None:
        """What stopped the last cell that should have set this answer."""
        return self.definitions[name][-1].error if self.definitions[name] else None

    def stop_validating_after(self, seconds: float) -> None:
        """Under Validate, stop the running cell after so long. Zero cancels that."""
        if is_validating() and hasattr(signal, "setitimer"):  # Windows has no such timer
            signal.signal(signal.SIGALRM, self._out_of_time)
            signal.setitimer(signal.ITIMER_REAL, seconds)

    def _out_of_time(self, *_: object) -> None:
        self.ran_out_of_time = True
        raise OutOfTime

    def _before_cell(self, info: Any) -> None:
        if info.store_history:
            self.stop_validating_after(VALIDATE_SECONDS)

    def _after_cell(self, result: Any) -> None:
        if not (result and result.info.store_history):  # a magic or the editor ran it, and it is no cell
            return
        self.stop_validating_after(0)
        error = result.error_before_exec or result.error_in_exec
        # The error has been shown. If the kernel also reported the cell as failed, Run All would stop, and
        # the later questions would stay cleared. The tag raises-exception would not cover added cells.
        result.error_before_exec = result.error_in_exec = None
        self._shell._last_traceback_during_displayhook = False
        if error and is_about_dots(error):
            print("○ This cell uses something that is still `...`. Answer that first.")
        self._note(plain_source(result.info.raw_cell), getattr(result.info, "cell_id", None), error)

    def _note(self, source: str, cell_id: str | None, error: BaseException | None) -> None:
        self.sources.append(source)
        for name, before in self._values.items():
            self._values[name] = value = self._shell.user_ns.get(name)
            if cell_id:  # what this cell set before it was edited no longer stands
                kept = [
                    each
                    for each in self.definitions[name]
                    if each.cell_id != cell_id or each.source == source
                ]
                self.definitions[name] = kept
            if value is not before:
                self.definitions[name].append(Definition(source, cell_id, value, None))
            elif name in source and _sets(name, source, may_be_indented=not error):
                self.definitions[name].append(Definition(source, cell_id, value, error))


def _sets(name: str, source: str, may_be_indented: bool) -> bool:
    """Whether a line defines the name. An indented one may only be a local variable or an argument."""
    start = "^ *" if may_be_indented else "^(?! )"
    return bool(re.search(rf"{start}(def +{name}\b|[\w, ]*\b{name}\b[\w, ]*=(?!=))", source, re.MULTILINE))


def plain_source(source: str) -> str:
    return source.replace("\r\n", "\n").strip()


def is_validating() -> bool:
    return bool(os.environ.get("NBGRADER_VALIDATING"))


log = RunLog()
