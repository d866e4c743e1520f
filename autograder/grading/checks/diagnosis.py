"""Naming the mistake in a function: it gives what a listed wrong method gives, on every input tried."""

import math
import warnings
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from autograder.bank.handout import numbers_name
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.grading.sandbox import wire

RAISED = object()


@dataclass(frozen=True)
class Call:
    args: bytes  # packed, so that each method gets a fresh copy
    returned: Any
    overflowed: bool


def matching_mistakes(
    problem: Problem, name: str, variant: Variant, uat: ModuleType, calls: list[Call]
) -> list[str]:
    """The listed mistakes whose code gives the same results as the student's. Only our code runs here."""
    if all(call.returned is RAISED for call in calls):
        return []
    matches = []
    for mistake, source in problem.folder.solutions[name].mistakes:
        names = {"np": np, "math": math, "uat": uat, numbers_name(problem.id): Variant(**variant.public())}
        for solutions in problem.folder.solutions.values():
            exec(solutions.reference, names)
        exec(source, names)
        if all(_agrees(names[name], call, uat) for call in calls):
            matches.append(mistake)
    return list(dict.fromkeys(matches))


def _agrees(method: Any, call: Call, uat: ModuleType) -> bool:
    overflows: list[str] = []
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            np.errstate(over="call", invalid="call", call=lambda kind, _: overflows.append(kind)),
        ):
            returned = wire.unpack(wire.pack(method(*wire.unpack(call.args, vars(uat)))))
    except Exception:  # some mistakes are crashes
        return call.returned is RAISED
    return bool(overflows) == call.overflowed and _alike(returned, call.returned)


def _alike(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, dict):
        return isinstance(theirs, dict) and _alike(_in_order(ours), _in_order(theirs))
    if isinstance(ours, str):
        return isinstance(theirs, str) and ours == theirs
    try:
        a, b = (np.squeeze(np.asarray(each, dtype=float)) for each in (ours, theirs))
        return a.shape == b.shape and bool(np.allclose(a, b, rtol=1e-7, atol=1e-9, equal_nan=True))
    except (TypeError, ValueError, OverflowError):
        both_lists = isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs)
        return both_lists and all(map(_alike, ours, theirs))


def _in_order(fields: dict[Any, Any]) -> list[Any]:
    """A dict's values. Those of a one-layer network do not depend on the order of its neurons."""
    try:
        neurons = np.column_stack([np.asarray(fields[key], dtype=float) for key in ("w", "bias", "alpha")])
        return [sorted(neurons.round(9).tolist()), fields.get("c", 0)]
    except (KeyError, TypeError, ValueError, OverflowError):
        return [fields[key] for key in sorted(fields, key=str)]
