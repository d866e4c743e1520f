"""One student's numbers for one problem."""

from random import Random
from types import SimpleNamespace
from typing import Any


class Variant(SimpleNamespace):
    """Named JSON values. Students never receive those whose name starts with an underscore."""

    def public(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


Pools = dict[str, list[Variant]]  # by problem


def pools_from_json(stored: dict[str, list[dict[str, Any]]]) -> Pools:
    return {id: [Variant(**numbers) for numbers in pool] for id, pool in stored.items()}


class Redraw(Exception):
    """These numbers make a poor question."""


def require(condition: object, reason: str = "a condition in draw() is not met") -> None:
    """Throw this draw away unless the condition holds."""
    if not condition:
        raise Redraw(reason)


def between(rng: Random, low: float, high: float, step: float = 0.1) -> float:
    """Draw one of low, low + step, …, high. Such a number prints short and suits a pocket calculator."""
    return round(low + step * rng.randint(0, round((high - low) / step)), 10) + 0.0
