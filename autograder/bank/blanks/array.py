"""A vector or a matrix. Each entry is a box of its own, and earns an equal share of the points."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.bank.blanks.base import Medium
from autograder.bank.blanks.number import Number, Numeric
from autograder.bank.reading import array_entries, shape_in_words
from autograder.bank.variant import Variant

LONGEST_SIDE_ON_PAPER = 6
MOST_ENTRIES = 400


@dataclass(frozen=True)
class Array(Numeric):
    """`shape` is a vector's length, or a matrix's (rows, columns). The key and mistakes have that shape."""

    _: KW_ONLY
    shape: int | Sequence[int]

    @property
    def sides(self) -> tuple[int, ...]:
        return tuple(self.shape) if isinstance(self.shape, Sequence) else (self.shape,)

    @property
    def usual_minutes(self) -> float:
        """A large array is computed, not worked out entry by entry."""
        return min(1 + math.prod(self.sides), 10)

    def suits(self, medium: Medium) -> bool:
        return medium == "notebook" or max(self.sides) <= LONGEST_SIDE_ON_PAPER

    @cached_property
    def rows(self) -> list[list[Number]]:
        entries, width = [self._entry(index) for index in np.ndindex(self.sides)], self.sides[-1]
        return [entries[start : start + width] for start in range(0, len(entries), width)]

    @property
    def demand(self) -> str:
        return f"{shape_in_words(self.sides)}, each {self.boxes[0].demand}"

    @property
    def form(self) -> tuple[Any, ...]:
        return "array", self.sides

    def by_box(self, value: Any) -> dict[str, Any]:
        entries = array_entries(value, self.sides)
        return {box.name: entry for box, entry in zip(self.boxes, entries, strict=True)}

    def joined(self, answers: Sequence[float]) -> NDArray[np.float64]:
        return np.reshape(answers, self.sides)

    def starter(self, is_first: bool) -> str:
        layout = "a list" if len(self.sides) == 1 else "a list of rows"
        return f"{self.name} = ...  # {shape_in_words(self.sides)}, as {layout} or a numpy array"

    def as_code(self, answer: NDArray[np.float64]) -> str:
        rounded = [float(f"{number:.12g}") + 0.0 for number in np.ravel(answer)]
        return f"{self.name} = {self.joined(rounded).tolist()}"

    def structure(self) -> list[Any]:
        return [*super().structure(), self.sides]

    def argument_faults(self) -> Iterator[str]:
        yield from super().argument_faults()
        if len(self.sides) not in (1, 2) or not all(
            isinstance(side, int) and side > 0 for side in self.sides
        ):
            yield f"the shape of {self.name} must be a length, such as 3, or rows and columns, such as (2, 3)"
        elif not 2 <= math.prod(self.sides) <= MOST_ENTRIES:
            yield f"{self.name} must have from 2 to {MOST_ENTRIES} entries (one number is a Number)"

    def _entry(self, index: tuple[int, ...]) -> Number:
        places = [place + 1 for place in index]
        where = "entry {}".format(*places) if len(places) == 1 else "row {}, column {}".format(*places)
        return Number(
            "-".join(map(str, (self.name, *places))),
            f"{self.label}, {where}",
            lambda variant: self.key_for(variant)[index],
            points=self.points / math.prod(self.sides),
            tolerance=self.tolerance,
            wrong={name: partial(self._wrong_entry, method, index) for name, method in self.wrong.items()},
        )

    def _wrong_entry(
        self, method: Callable[[Variant], Any], index: tuple[int, ...], variant: Variant
    ) -> float | None:
        """A mistake applies to an entry only where it changes that entry."""
        if (values := method(variant)) is None:
            return None
        value = self._as_answer(values, "a mistake")[index]
        return value if self.is_clear_of(value, self.key_for(variant)[index]) else None

    def _as_answer(self, value: Any, what: str) -> NDArray[np.float64]:
        array = np.asarray(value, dtype=float)
        if array.shape != self.sides:
            raise ValueError(f"{what} of {self.name} has the shape {array.shape}, not {self.sides}")
        return array
