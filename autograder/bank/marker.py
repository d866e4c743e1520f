"""Marking numbers and choices, for notebooks and paper alike."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from autograder.bank.blanks import Number, Short, key_of, same_answer, wrong_answers
from autograder.bank.problem import Problem
from autograder.bank.reading import is_blank, read_letters, read_number
from autograder.bank.variant import Variant
from uatkit.sketch import Sketch

ENOUGH_TO_FIT = 3  # fewer numbers than this fit some other variant by chance


@dataclass
class BlankVerdict:
    """What one blank or one check earned, on the problem's own scale. Students read all of it."""

    blank: str
    points: float
    outcome: str  # right, follows, wrong, blank, or undecided
    line: str = ""  # a check's docstring
    given: str = ""
    reason: str = ""
    mistakes: list[str] = field(default_factory=list)
    sketch: Sketch | None = None

    @property
    def score(self) -> float:
        return self.points if self.outcome in ("right", "follows") else 0.0


class Marker:
    """Marks one problem. `pool` holds the variants that classmates have."""

    def __init__(self, problem: Problem, pool: Sequence[Variant] = ()) -> None:
        self.problem = problem
        self.pool = pool
        self.numbers = [blank for blank in problem.blanks if isinstance(blank, Number)]

    def mark(self, variant: Variant, answers: Mapping[str, Any]) -> dict[str, BlankVerdict]:
        return {blank.name: self._mark(blank, variant, answers) for blank in self.problem.short_blanks}

    def other_fits(self, variant: Variant, answers: Mapping[str, Any]) -> list[int]:
        """Where the numbers given are not right for this variant: the pool's variants that they all fit."""
        given = [
            (blank, value) for blank in self.numbers if (value := _number(answers, blank.name)) is not None
        ]
        if len(given) < max(2, min(ENOUGH_TO_FIT, len(self.numbers))):
            return []
        if all(blank.accepts(value, key_of(blank, variant)) for blank, value in given):
            return []
        return [
            index
            for index, keys in enumerate(self._pool_keys)
            if all(blank.accepts(value, keys[blank.name]) for blank, value in given)
        ]

    @cached_property
    def _pool_keys(self) -> list[dict[str, float]]:
        return [{blank.name: key_of(blank, variant) for blank in self.numbers} for variant in self.pool]

    def _mark(self, blank: Short, variant: Variant, answers: Mapping[str, Any]) -> BlankVerdict:
        answer = answers.get(blank.name)
        if is_blank(answer):
            return BlankVerdict(blank.name, blank.points, "blank")
        try:
            given = read_answer(blank, answer)
        except ValueError as error:
            return BlankVerdict(blank.name, blank.points, "wrong", reason=f"You gave {error}.")
        verdict = BlankVerdict(blank.name, blank.points, "right")
        verdict.given = f"{given:.8g}" if isinstance(given, float) else ", ".join(given) or "none"
        if same_answer(blank, given, key_of(blank, variant)):
            return verdict
        if isinstance(blank, Number) and blank.follows and self._follows(blank, variant, answers):
            verdict.outcome = "follows"
            verdict.reason = (
                f"This follows correctly from your {blank.follows.earlier}, so it earns its marks."
            )
            return verdict
        verdict.outcome = "wrong"
        wrong = wrong_answers(blank, variant)
        verdict.mistakes = [name for name, value in wrong.items() if same_answer(blank, given, value)]
        return verdict

    def _follows(self, blank: Number, variant: Variant, answers: Mapping[str, Any]) -> bool:
        given = _number(answers, blank.name)
        earlier = blank.follows and _number(answers, blank.follows.earlier)
        if not blank.follows or not earlier or given is None:  # a zero makes every step trivial
            return False
        try:
            expected = blank.follows.rule(variant, earlier)
        except (ValueError, ArithmeticError):  # the slip is outside the rule's domain
            return False
        if expected is None or isinstance(expected, complex) or not math.isfinite(expected):
            return False
        return blank.accepts(given, float(expected)) and not self.other_fits(variant, answers)


def read_answer(blank: Short, answer: Any) -> float | str:
    if isinstance(blank, Number):
        return read_number(answer)
    return read_letters(answer, len(blank.options), blank.multiple)


def _number(answers: Mapping[str, Any], name: str) -> float | None:
    try:
        return read_number(answers.get(name))
    except ValueError:
        return None
