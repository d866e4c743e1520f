"""Drawing the inputs of a code task. One generator serves marking, counterexamples and the deep run."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, cycle
from random import Random
from typing import Any, Literal, TypeVar

from autograder.bank.variant import Redraw

T = TypeVar("T")
Case = tuple[Any, ...]
Choices = list[Any]  # a number for each value drawn, and a list of Choices for each `several`
Style = Literal["inside", "lowest", "highest", "whole", "corners", "mixed"]

FIRST_STYLES: tuple[Style, ...] = ("inside", "lowest", "highest", "whole")
LATER_STYLES: tuple[Style, ...] = ("corners", "mixed", "inside", "corners", "mixed", "whole")
STRATA = 4
TOWARDS_ZERO = (1, 1, 1, 1, 0.1, 0.01, 1e-4, 0)
MOST_TRIES = 200


class Dealer:
    """Deals from a shuffled deck for each place in a generator, so that a few draws cover its range."""

    def __init__(self, seed: str) -> None:
        self.style: Style = "mixed"
        self._rng = Random(seed)
        self._decks: dict[Hashable, list[Any]] = {}

    def deal(self, place: Hashable, cards: Sequence[T]) -> T:
        deck = self._decks.setdefault((place, tuple(cards)), [])
        if not deck:
            deck += self._rng.sample(cards, len(cards))
        return deck.pop()

    def share(self, place: Hashable) -> float:
        """How far along its range a value lies, from 0 to 1."""
        if self.style in ("lowest", "highest"):
            return float(self.style == "highest")
        if self.style == "corners" or (self.style == "mixed" and self.deal(place, (True, False, False))):
            return self.deal(place, (0.0, 1.0))
        return (self.deal(place, range(STRATA)) + self._rng.random()) / STRATA


class Draw:
    """What a generator gets its values from. It deals fresh ones, or replays given choices.

    Both ends of a range are included. In some inputs, every number that can be whole is a Python int.
    """

    def __init__(self, dealer: Dealer | None = None, given: Sequence[Any] = ()) -> None:
        self.choices: Choices = []
        self._dealer, self._given = dealer, given
        self._within: tuple[int, ...] = ()

    def number(self, low: float, high: float) -> float:
        """A number from low to high. If that range holds 0, then 0 and numbers near it are drawn too."""
        if not self._dealer:
            return self._real(self._replayed(0.0), low, high)
        share = self._dealer.share(self._place)
        value = low + share * (high - low)
        if low <= 0 <= high and 0 < share < 1:
            value *= self._dealer.deal(self._place, TOWARDS_ZERO)
        return self._real(high if share == 1 else value, low, high)

    def size(self, low: float, high: float) -> float:
        """A positive number from low to high, on a log scale."""
        if not 0 < low <= high:
            raise ValueError(f"draw.size({low}, {high}) needs 0 < low ≤ high")
        if not self._dealer:
            return self._real(self._replayed(1.0), low, high)
        share = self._dealer.share(self._place)
        return self._real(high if share == 1 else low * (high / low) ** share, low, high)

    def count(self, low: int, high: int) -> int:
        """A whole number from low to high, on a log scale."""
        self.choices.append(self._count(low, high, self._replayed(low)))
        return self.choices[-1]

    def choice(self, *options: T) -> T:
        """One of the options. Put the simplest first."""
        indexes = range(len(options))
        index = self._dealer.deal(self._place, indexes) if self._dealer else int(self._replayed(0))
        self.choices.append(index if index in indexes else 0)
        return options[self.choices[-1]]

    def sign(self) -> int:
        return self.choice(1, -1)

    def several(self, low: int, high: int, make: Callable[[], T]) -> list[T]:
        """A list of low to high items. `make` draws one."""
        outer, index = (self.choices, self._given, self._within), len(self.choices)
        given = self._given[index] if index < len(self._given) else []
        given = given if isinstance(given, list) else []
        items, choices = [], []
        for number in range(self._count(low, high, len(given))):
            self.choices, self._within = [], (*outer[2], index)
            self._given = given[number] if number < len(given) else ()
            items.append(make())
            choices.append(self.choices)
        self.choices, self._given, self._within = outer
        self.choices.append(choices)
        return items

    @property
    def _place(self) -> tuple[int, ...]:
        return *self._within, len(self.choices)

    def _replayed(self, simplest: float) -> float:
        index = len(self.choices)
        is_given = index < len(self._given) and not isinstance(self._given[index], list)
        return self._given[index] if is_given else simplest

    def _count(self, low: int, high: int, replayed: float) -> int:
        if not low <= high:
            raise ValueError(f"the range from {low} to {high} is empty")
        if self._dealer:
            return low - 1 + round((high - low + 1) ** self._dealer.share(self._place))
        return min(max(round(replayed), low), high)

    def _real(self, value: float, low: float, high: float) -> float:
        if not low <= high:
            raise ValueError(f"the range from {low} to {high} is empty")
        if self._dealer:
            value = float(value)
            if self._dealer.style == "whole" and math.ceil(low) <= math.floor(high):
                value = min(max(round(value), math.ceil(low)), math.floor(high))
            elif low < value < high:  # the last digits of a power depend on the processor
                value = float(f"{value:.9g}")
        if not low <= value <= high:
            value = float(min(max(value, low), high))
        self.choices.append(value + 0)  # never −0.0
        return self.choices[-1]


Generator = Callable[[Draw], Case]


@dataclass(frozen=True)
class Drawn:
    """An input, with the choices that make it again."""

    case: Case
    choices: Choices
    style: Style | None = None


def replay(generator: Generator, choices: Choices) -> Drawn | None:
    """The input that these choices give, once they are moved into range. No choices give the simplest."""
    draw = Draw(given=choices)
    try:
        return Drawn(generator(draw), draw.choices)
    except Redraw:
        return None


def stream(generator: Generator, seed: str) -> Iterator[Drawn]:
    """Endless inputs, which take turns at the ends of their ranges, inside them, and at whole numbers."""
    dealer = Dealer(seed)
    for style in chain(FIRST_STYLES, cycle(LATER_STYLES)):
        for attempt in range(MOST_TRIES):
            dealer.style = style if attempt < MOST_TRIES // 20 else "mixed"
            draw = Draw(dealer)
            try:
                yield Drawn(generator(draw), draw.choices, style)
                break
            except Redraw:
                continue
        else:
            raise ValueError(f"`require` threw away {MOST_TRIES} draws in a row")
