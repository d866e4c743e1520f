"""Calling a function, and noticing what a check may ask about besides its result."""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def watched_call(function: Callable[..., Any], args: Sequence[Any]) -> tuple[Any, bool, bool]:
    """The result, whether numpy overflowed, and whether chance came from elsewhere than a given generator."""
    overflows: list[str] = []
    with np.errstate(over="call", invalid="call", call=lambda kind, _: overflows.append(kind)):
        if any(isinstance(each, np.random.Generator) for each in args):
            returned, used_other_chance = _with_chance_watched(function, args)
        else:
            returned, used_other_chance = function(*args), False
    return returned, bool(overflows), used_other_chance


def _with_chance_watched(function: Callable[..., Any], args: Sequence[Any]) -> tuple[Any, bool]:
    module = vars(np.random.bit_generator)
    entropy, before, asked = module["randbits"], _global_states(), []

    def noticed(bits: int) -> int:
        asked.append(bits)
        return entropy(bits)

    module["randbits"] = noticed  # every numpy generator that is made without a seed asks this for one
    try:
        return function(*args), bool(asked) or _global_states() != before
    finally:
        module["randbits"] = entropy


def _global_states() -> tuple[Any, ...]:
    state: Any = np.random.get_state()
    return random.getstate(), state[1].tobytes(), *state[2:]
