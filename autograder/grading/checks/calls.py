"""A function under check, wherever it runs, and the record of its calls."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Self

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


@dataclass(frozen=True)
class Request:
    """A call that is ready to be sent. Two are equal if the sandbox could not tell them apart."""

    args: tuple[Any, ...] = field(compare=False)
    is_figure: bool = field(compare=False)
    frame: bytes

    @classmethod
    def of(cls, name: str, args: tuple[Any, ...], is_figure: bool) -> Self:
        return cls(args, is_figure, wire.request("call", name=name, args=args, figure=is_figure))


class CheckedFunction(ABC):
    """Implements `bank.Student`."""

    def __init__(self, problem: Problem, variant: Variant, name: str) -> None:
        self.problem, self.variant, self.name = problem, variant, name
        self.limit = problem.call_seconds(name)
        self.calls: list[Call] = []
        self.counterexamples: list[Call] = []  # the public calls on which it was shown to fail
        self._halted: dict[Request, str] = {}  # why, so that no endless loop is entered twice

    def __call__(self, *args: Any) -> Any:
        returned = self.make(Request.of(self.name, args, is_figure=False))
        if returned is None or returned is ...:
            raise Unfinished("It returned nothing. Check its `return` line.")
        return returned

    def figure(self, *args: Any) -> list[dict[str, Any]]:
        drawn = self.make(Request.of(self.name, args, is_figure=True))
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

    def make(self, request: Request) -> Any:
        """Make a call, record it, and return its result."""
        self.calls.append(call := Call(request.args, is_figure=request.is_figure))
        if reason := self._halted.get(request):
            raise Halted(reason)
        try:
            call.returned, call.overflowed, call.used_other_chance = self._call(request)
        except Halted as halt:
            self._halted[request] = str(halt)
            raise
        return call.returned

    def called_ahead(self, requests: Sequence[Request]) -> AbstractContextManager[None]:
        """Have the replies ready for these calls, which the block is going to make in this order."""
        return nullcontext()

    def reply_waiting(self, request: Request) -> bytes:
        """The reply that `called_ahead` got, until the call is made. It is empty if there is none."""
        return b""

    def forget_calls(self) -> bool:
        """Start it afresh if it may keep something from one call to the next, and return whether it may."""
        return False

    def give_back_time(self) -> bool:
        """Forget calls that were wrongly cut short, as part of an endless loop. Returns whether any were."""
        return False

    @property
    @abstractmethod
    def seconds(self) -> float:
        """A clock of the CPU time that calls have taken."""

    @abstractmethod
    def _call(self, request: Request) -> tuple[Any, bool, bool]:
        """Returns what `watched_call` does, or raises `Unfinished`."""
