"""A number, marked within a tolerance."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from autograder.bank.blanks.base import AnswerBox, Blank, ShortAnswer
from autograder.bank.reading import is_within, read_number, show_answer
from autograder.bank.text import show
from autograder.bank.variant import Variant, require
from autograder.errors import nearest

NEARLY = 10  # tolerances
STORED_ROUNDING = 1e-7  # relative, since a stored answer has 8 significant digits
MOST_DECIMALS = 12
NEARLY_WHOLE = 0.05  # relative


def is_rounding_of(given: float, key: float) -> bool:
    """Whether a number other than 0 is the key to some number of decimals. A half may go either way."""
    for decimals in range(MOST_DECIMALS):
        if given == round(given, decimals):
            return given != 0 and bool(is_within(given, key, 10.0**-decimals / 2))
    return False


@dataclass(frozen=True)
class Numeric(ShortAnswer):
    """What a number and an array share. The tolerance is absolute, and 0 asks for whole numbers.

    Each function in `wrong` returns None on the draws where its mistake does not apply.
    """

    key: Callable[[Variant], Any]
    _: KW_ONLY
    tolerance: float = 0.001

    is_numeric = True

    def key_for(self, variant: Variant) -> Any:
        return self._as_answer(self.key(variant), "the key")

    def wrong_answers(self, variant: Variant) -> dict[str, Any]:
        values = {name: method(variant) for name, method in self.wrong.items()}
        return {
            name: self._as_answer(value, f"the mistake '{name}'")
            for name, value in values.items()
            if value is not None
        }

    @abstractmethod
    def _as_answer(self, value: Any, what: str) -> Any:
        """What one of the author's functions returned, as this blank's kind of answer."""

    def is_clear_of(self, value: Any, key: Any) -> bool:
        """Whether a mistake's value is so far from the key that rounding could never confuse the two."""
        return bool(np.count_nonzero(abs(value - key) > 3 * self.tolerance + 1e-6))

    def require_fair(self, variant: Variant) -> None:
        key = self.key_for(variant)
        for name, entry in self.by_box(key).items():
            require(math.isfinite(entry), f"the key of {name} is not finite")
            require(self.tolerance or entry == round(entry), f"{name} has tolerance 0 but is not whole")
        for mistake, value in self.wrong_answers(variant).items():
            require(
                self.is_clear_of(value, key), f"the mistake '{mistake}' gives the right answer to {self.name}"
            )

    def wording(self) -> list[Any]:
        return [self.label, float(self.points), float(self.tolerance)]

    def argument_faults(self) -> Iterator[str]:
        yield from super().argument_faults()
        if not callable(self.key):
            yield f"the key of {self.name} must be a function of the variant, such as `lambda v: 2 * v.w`"
        if not isinstance(self.tolerance, int | float) or not 0 <= self.tolerance < math.inf:
            yield f"the tolerance of {self.name} must be a number, 0 or more"

    def faults(self, others: Sequence[Blank]) -> Iterator[str]:
        yield from super().faults(others)
        names = [other.name for other in others if isinstance(other, Numeric)]
        if self.follows and (earlier := self.follows.earlier) not in names:
            yield f"{self.name} follows '{earlier}', not another Number or Array ({nearest(earlier, names)})"


@dataclass(frozen=True)
class Number(Numeric, AnswerBox):
    form, widget = ("number",), "number"

    @property
    def demand(self) -> str:
        return f"to within ±{show(self.tolerance)}" if self.tolerance else "a whole number"

    def _as_answer(self, value: Any, what: str) -> float:
        return float(value)

    def read(self, value: Any) -> float:
        return read_number(value)

    def accepts(self, given: float, expected: float) -> bool:
        return bool(is_within(given, expected, self.tolerance))

    def as_code(self, answer: float) -> str:
        return f"{self.name} = {show(float(f'{answer:.12g}'))}"

    def printed(self, answer: float) -> str:
        """It has two more decimals than the tolerance."""
        decimals = 2 - math.floor(math.log10(self.tolerance)) if self.tolerance else 3
        return show(round(answer, max(decimals, 0)))

    def symptom(self, given: str, variant: Variant) -> tuple[str, str]:
        number, key = float(given), self.key_for(variant)
        if self.accepts(-number, key):
            return "The key with the other sign", ""
        if self.tolerance and is_within(number, key, NEARLY * self.tolerance):
            return "Just outside the tolerance", ""
        if not key or (not self.tolerance and abs(number - key) <= 2):
            return f"The key {number - key:+.3g}", ""
        return f"{float(f'{number / key:.3g}'):g} times the key", ""

    def varies(self, pool: Sequence[Variant]) -> bool:
        first = self.key_for(pool[0])
        return not all(self.accepts(self.key_for(variant), first) for variant in pool)

    def why_wrong(self, given: str) -> str:
        if self.tolerance:
            return f"This is not within ±{show(self.tolerance)} of the right value."
        if float(given).is_integer():
            return "This is not the right number. The question asks for it exactly."
        return "The question asks for a whole number, and this is not one."

    def unshown_fault(self, given: float) -> str:
        if self.tolerance or given.is_integer() or not float(show_answer(given)).is_integer():
            return ""
        return f"With all its digits it is {given!r}, which is not a whole number."

    def is_rounded_key(self, given: float, variant: Variant) -> bool:
        key = self.key_for(variant)
        # A bare 1 for 0.7 is more likely another idea than a rounding.
        is_telling = not given.is_integer() or math.isclose(given, key, rel_tol=NEARLY_WHOLE)
        return is_telling and is_rounding_of(given, key)

    def is_too_close_to_call(self, given: str, variant: Variant) -> bool:
        number, key = float(given), self.key_for(variant)
        may_be_rounded = number != float(f"{number:.6g}") or abs(number) >= 1e8
        return may_be_rounded and abs(abs(number - key) - self.tolerance) <= STORED_ROUNDING * abs(number)
