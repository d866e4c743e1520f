"""The lines in which a notebook says how an answer stands. Each starts with one of four signs.

○ is not answered, ✗ needs mending, ● can be read, and ✓ passes its self-check.
"""

import dis
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from types import FunctionType
from typing import Any

from autograder.bank.reading import READERS, is_blank, show_answer

IS_INTERNAL = True  # so none of its names becomes a part of `uat`


@dataclass(frozen=True)
class Answer:
    name: str
    number: str  # of its part, such as A.2
    problem: str
    is_essay: bool
    seconds: float  # that marking allows for a statement or a call

    @property
    def label(self) -> str:
        return f"{self.number} essay" if self.is_essay else f"{self.number} {self.name}"


@dataclass(frozen=True)
class Status:
    sign: str
    text: str
    error: str = ""  # the name of the exception behind it, if there is one

    @property
    def is_fine(self) -> bool:
        return self.sign in "●✓"

    def line(self, name: str) -> str:
        return f"{self.sign} {name}: {self.text}"


NOT_ANSWERED = Status("○", "not answered yet.")
PASSES = Status("✓", "passes this self-check. Marking tries other inputs too.")


class NoId(AttributeError):
    """Code has asked for the student's numbers before an id was typed."""


def of_short_answer(value: Any, form: Sequence[Any]) -> Status:
    reader, *arguments = form
    if is_blank(value):
        return NOT_ANSWERED
    if _holds_dots(value):
        return Status("○", "not answered yet. It still holds `...`.")
    try:
        read = show_answer(READERS[reader](value, *arguments))
    except ValueError as error:
        return Status("✗", f"you gave {error}.")
    return Status("●", f"read as {read}. It is marked after you submit.")


def of_failed_cell(error: BaseException, form: Sequence[Any] = ()) -> Status:
    """The status of an answer whose cell stopped before it set the answer."""
    kind = type(error).__name__
    if cause := _unfinished_cause(error):
        return cause
    if isinstance(error, NameError) and "letters" in form[:1]:
        return Status("✗", f'its cell stopped with {kind}. A letter needs quotes, as in "a".', kind)
    return Status("✗", f"its cell stopped with {kind}.", kind)


def of_failed_self_check(function: Any, error: BaseException, answers: Collection[str]) -> Status:
    """`answers` are the names of the notebook's answers, which the function may rely on."""
    kind = type(error).__name__
    if is_starter(function):
        return NOT_ANSWERED
    if _returns_dots(function):
        return Status("○", "not answered yet. It still has the line `return ...`.")
    if cause := _unfinished_cause(error):
        used = [name for name in _global_names(function) if name in answers]
        if missing := [name for name in used if is_starter(function.__globals__.get(name))]:
            return Status("○", f"it uses {missing[0]}, which is not answered yet.")
        return cause
    if isinstance(error, KeyboardInterrupt):
        return Status("✗", "it was stopped before its self-check finished.", kind)
    return Status("✗", str(error) if isinstance(error, AssertionError) else f"{kind}: {error}", kind)


def is_starter(value: Any) -> bool:
    """Whether it is a placeholder, or a function that does nothing but return one."""
    match _instructions(value):
        case [("RETURN_CONST", returned)] | [("LOAD_CONST", returned), ("RETURN_VALUE", _)]:
            return is_blank(returned) or _holds_dots(returned)
        case [("LOAD_GLOBAL", "NotImplementedError"), *_]:
            return True
    return is_blank(value)


def is_about_dots(error: BaseException) -> bool:
    return isinstance(error, TypeError | AttributeError | ValueError) and "ellipsis" in str(error).casefold()


def _unfinished_cause(error: BaseException) -> Status | None:
    if isinstance(error, NoId):
        return Status("○", "it uses your numbers, so type your id first.")
    if is_about_dots(error):
        return Status("○", "not answered yet. It, or something that it uses, is still `...`.")
    return None


def _holds_dots(value: Any) -> bool:
    return value is ... or (isinstance(value, list | tuple) and any(map(_holds_dots, value)))


def _returns_dots(function: Any) -> bool:
    steps = _instructions(function)
    return any(
        value is ... and (name == "RETURN_CONST" or following == "RETURN_VALUE")
        for (name, value), (following, _) in pairwise([*steps, ("", None)])
    )


def _global_names(function: Any) -> list[str]:
    return [value for name, value in _instructions(function) if name == "LOAD_GLOBAL"]


def _instructions(function: Any) -> list[tuple[str, Any]]:
    """A function's bytecode, in which its comments and docstring leave no trace."""
    steps = dis.get_instructions(function.__code__) if isinstance(function, FunctionType) else ()
    return [(step.opname, step.argval) for step in steps if step.opname not in ("RESUME", "NOP")]
