"""A function under check, wherever it runs, and the record of its calls."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from autograder.bank.checks import Wrong
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.grading.sandbox import wire

RAISED = object()


class Unfinished(Wrong):
    """The call gave no result. The reason is ours, so it names no input."""


class Halted(Unfinished):
    """The call had to be stopped, so another like it would be costly."""


@dataclass
class Call:
    args: tuple[Any, ...]
    returned: Any = RAISED
    overflowed: bool = False
    used_other_chance: bool = False
    is_figure: bool = False


class CheckedFunction(ABC):
    """Implements `bank.Student`."""

    def __init__(self, problem: Problem, variant: Variant, name: str) -> None:
        self.problem, self.variant, self.name = problem, variant, name
        self.calls: list[Call] = []
        self.counterexamples: list[Call] = []  # the public calls on which it was shown to fail
        self._halted: dict[bytes, str] = {}  # why, by arguments, so that no endless loop is entered twice

    def __call__(self, *args: Any) -> Any:
        returned = self._recorded(Call(args))
        if returned is None or returned is ...:
            raise Unfinished("It returned nothing. Check its `return` line.")
        return returned

    def figure(self, *args: Any) -> list[dict[str, Any]]:
        drawn = self._recorded(Call(args, is_figure=True))
        if not isinstance(drawn, list) or not drawn:
            raise Unfinished("It drew no figure.")
        return drawn

    @property
    def has_drawn(self) -> bool:
        return any(
            call.is_figure and isinstance(call.returned, list) and call.returned for call in self.calls
        )

    @property
    def overflowed(self) -> bool:
        return bool(self.calls) and self.calls[-1].overflowed

    @property
    def used_other_chance(self) -> bool:
        return bool(self.calls) and self.calls[-1].used_other_chance

    def _recorded(self, call: Call) -> Any:
        self.calls.append(call)
        if self._halted and (reason := self._halted.get(wire.pack(call.args))):
            raise Halted(reason)
        try:
            call.returned, call.overflowed, call.used_other_chance = self._call(call.args, call.is_figure)
        except Halted as halt:
            self._halted[wire.pack(call.args)] = str(halt)
            raise
        return call.returned

    def forget_calls(self) -> bool:
        """Start it afresh if it may keep something from one call to the next, and return whether it may."""
        return False

    @property
    @abstractmethod
    def seconds(self) -> float:
        """A clock of the CPU time that calls have taken."""

    @abstractmethod
    def _call(self, args: tuple[Any, ...], figure: bool) -> tuple[Any, bool, bool]:
        """Returns what `watched_call` does, or raises `Unfinished`."""
