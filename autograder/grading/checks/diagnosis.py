"""Naming the mistake in a function: it gives what a listed wrong method gives, on every input tried."""

import math
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.bank.handout import numbers_name
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.grading.checks.calls import RAISED, Call, CheckedFunction
from autograder.grading.sandbox import wire
from autograder.grading.sandbox.watching import watched_call

ROUNDING = 1e-9


def matching_mistakes(function: CheckedFunction, uat: ModuleType) -> list[str]:
    """The listed mistakes whose code gives the same results as the student's. Only our code runs here."""
    calls = [call for call in function.calls if not call.is_figure]
    if all(call.returned is RAISED for call in calls):
        return []
    matches = []
    for mistake, source in function.problem.folder.solutions[function.name].mistakes:
        names = solved_names(function.problem, function.variant, uat)
        exec(_compiled(source), names)
        with np.errstate(all="ignore"):  # a result may be as large as floats allow
            if _agrees(names[function.name], calls, uat):
                matches.append(mistake)
    return list(dict.fromkeys(matches))


def solved_names(problem: Problem, variant: Variant, uat: ModuleType) -> dict[str, Any]:
    """What a notebook defines once all of the problem's functions are rightly written."""
    names = {"np": np, "math": math, "uat": uat, numbers_name(problem.id): Variant(**variant.public())}
    for solutions in problem.folder.solutions.values():
        exec(_compiled(solutions.reference), names)
    return names


@lru_cache(maxsize=1000)
def _compiled(source: str) -> CodeType:
    return compile(source, "<solutions.py>", "exec")


def _agrees(method: Any, calls: list[Call], uat: ModuleType) -> bool:
    pairs = []
    for call in calls:
        returned, overflowed = _result(method, call, uat)
        if returned is RAISED or call.returned is RAISED:
            if returned is not call.returned:
                return False
            continue
        ours, theirs = list(_pieces(returned)), list(_pieces(call.returned))
        if overflowed != call.overflowed or len(ours) != len(theirs) or not all(map(_alike, ours, theirs)):
            return False
        pairs += [pair for pair in zip(ours, theirs, strict=True) if not isinstance(pair[0], str)]
    # Where a mistake only ever gives 0 or tiny numbers, other tiny numbers are not a matter of rounding.
    scale = max((np.abs(ours[np.isfinite(ours)]).max(initial=0) for ours, _ in pairs), default=0)
    return scale >= 1 or all(_alike(ours, theirs, ROUNDING * scale) for ours, theirs in pairs)


def _result(method: Any, call: Call, uat: ModuleType) -> tuple[Any, bool]:
    try:
        with warnings.catch_warnings(action="ignore"):
            returned, overflowed, _ = watched_call(method, wire.unpack(wire.pack(call.args), vars(uat)))
            return wire.unpack(wire.pack(returned)), overflowed
    except Exception:  # some mistakes are crashes
        return RAISED, False


def _pieces(value: Any) -> Iterator[Any]:
    """A result as a series of texts and arrays."""
    if isinstance(value, dict):
        value = _in_order(value)
    try:
        yield value if isinstance(value, str) else np.squeeze(np.asarray(value, dtype=float))
    except (TypeError, ValueError, OverflowError):
        if isinstance(value, list):
            for item in value:
                yield from _pieces(item)
        else:
            yield type(value).__name__


def _alike(ours: str | NDArray[Any], theirs: str | NDArray[Any], rounding: float = ROUNDING) -> bool:
    if isinstance(ours, str) or isinstance(theirs, str):
        return isinstance(ours, str) and isinstance(theirs, str) and ours == theirs
    if ours.shape != theirs.shape:
        return False
    is_same = ours.tobytes() == theirs.tobytes()  # which is far quicker to tell
    return is_same or np.allclose(ours, theirs, rtol=1e-7, atol=rounding, equal_nan=True)


def _in_order(fields: dict[Any, Any]) -> list[Any]:
    """A dict's values. Those of a one-layer network do not depend on the order of its neurons."""
    try:
        neurons = np.column_stack([np.asarray(fields[key], dtype=float) for key in ("w", "bias", "alpha")])
        neurons = neurons.round(9)
        return [neurons[np.lexsort(neurons.T[::-1])], fields.get("c", 0)]
    except (KeyError, TypeError, ValueError, OverflowError):
        return [fields[key] for key in sorted(fields, key=str)]
