"""Making a failing input as simple as it can be, by replaying its generator with simpler choices."""

import json
import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from autograder.bank.inputs import Case, Choices, Drawn, Generator, replay

PLAIN_NUMBERS = (0, 1, -1, 2, 0.5)
LIST_COST = 10


def shrink(generator: Generator, failing: Drawn, fails: Callable[[Case], bool], calls: int) -> Drawn:
    """The simplest input found on which `fails` holds, after asking it at most `calls` times."""
    tried = {repr(failing.choices)}
    before = None
    while failing is not before:
        before, places = failing, list(_places(failing.choices))
        for place in places:
            cost = _cost(failing.choices)
            for choices in _simpler_at(failing.choices, place):
                drawn = _replayed(generator, json.dumps(choices))
                if not drawn or repr(drawn.choices) in tried or _cost(drawn.choices) >= cost:
                    continue
                if len(tried) > calls:
                    return failing
                tried.add(repr(drawn.choices))
                if fails(drawn.case):
                    failing = drawn
                    break
            if list(_places(failing.choices)) != places:  # a list got shorter, so shorten it further first
                break
    return failing


@lru_cache(maxsize=10_000)
def _replayed(generator: Generator, choices: str) -> Drawn | None:
    """Students who share a mistake take the same steps, and an input can be costly to make."""
    return replay(generator, json.loads(choices))


def _places(choices: Choices) -> Iterator[tuple[int, ...]]:
    """The path to each choice. Lists come first, since dropping an item saves simplifying it."""
    lists = [index for index, choice in enumerate(choices) if isinstance(choice, list)]
    yield from ((index,) for index in lists)
    yield from ((index,) for index in range(len(choices)) if index not in lists)
    for index in lists:
        for number, item in enumerate(choices[index]):
            yield from ((index, number, *place) for place in _places(item))


def _simpler_at(choices: Choices, place: tuple[int, ...]) -> Iterator[Choices]:
    index, *rest = place
    choice = choices[index]
    if rest:
        options: Iterator[Any] = _simpler_at(choice, tuple(rest))
    else:
        options = _shorter(choice) if isinstance(choice, list) else _rounder(choice)
    return ([*choices[:index], option, *choices[index + 1 :]] for option in options)


def _shorter(items: list[Choices]) -> Iterator[list[Choices]]:
    run = len(items)
    while run:
        yield from (items[:start] + items[start + run :] for start in range(0, len(items), run))
        run //= 2


def _rounder(number: float) -> Iterator[float]:
    if not number:
        return
    power = math.copysign(10 ** math.floor(math.log10(abs(number))), number)
    rounded = [float(f"{number:.{digits}g}") for digits in (1, 2, 3, 5)]
    smaller = [number // 2, number - 1] if isinstance(number, int) else []
    for option in (*PLAIN_NUMBERS, power / 1000, power / 10, power, 10 * power, *rounded, *smaller):
        yield round(option) if isinstance(number, int) else float(f"{option:.9g}")


def _cost(choice: Choices | float) -> float:
    """Roughly how long a choice takes to read. 0 is simplest, then 1, and then numbers near 1."""
    if isinstance(choice, list):
        return LIST_COST + sum(map(_cost, choice))
    if not choice:
        return 0
    return len(f"{abs(choice):.12g}") + abs(math.log10(abs(choice))) / 2 + (0.25 if choice < 0 else 0)
