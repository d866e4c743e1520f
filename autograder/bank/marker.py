"""Marking short answers, for notebooks and paper alike."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.bank.blanks.base import AnswerBox, ShortAnswer
from autograder.bank.problem import Problem
from autograder.bank.reading import is_blank, is_within, show_answer
from autograder.bank.variant import Variant
from uatkit.sketch import Sketch

ENOUGH_TO_FIT = 3  # fewer numbers than this fit some other variant by chance


@dataclass
class Counterexample:
    """A call on which a function fails. It is never one of the hidden ones."""

    call: str  # Python, to paste into the notebook
    returned: str = ""  # empty if the call did not finish


@dataclass
class BlankVerdict:
    """What one box or one check earned, on the problem's own scale. Students read all of it."""

    blank: str
    points: float
    outcome: str  # right, follows, wrong, blank, or undecided
    line: str = ""  # a check's docstring
    given: str = ""
    reason: str = ""
    mistakes: list[str] = field(default_factory=list)
    sketch: Sketch | None = None
    counterexample: Counterexample | None = None  # then the reason and the sketch are about this call

    @property
    def score(self) -> float:
        return self.points if self.outcome in ("right", "follows") else 0.0


class Marker:
    """Marks one problem's boxes, from answers by box. `pool` holds the variants that classmates have."""

    def __init__(self, problem: Problem, pool: Sequence[Variant] = ()) -> None:
        self.problem = problem
        self.pool = pool
        self.blanks = {blank.name: blank for blank in problem.short_blanks}
        self.numbers = [box for box in problem.boxes if box.is_numeric]

    def mark(self, variant: Variant, answers: Mapping[str, Any]) -> dict[str, BlankVerdict]:
        verdicts: dict[str, BlankVerdict] = {}
        for blank in self.blanks.values():
            own = {box.name: _verdict(box, variant, answers.get(box.name)) for box in blank.boxes}
            if any(verdict.outcome == "wrong" for verdict in own.values()):
                self._follow_through(blank, variant, answers, own)
                _name_mistakes(blank, variant, answers, own)
            verdicts |= own
        return verdicts

    def other_fits(self, variant: Variant, answers: Mapping[str, Any]) -> list[int]:
        """The pool's variants that all the numbers given fit, if they do not fit this one."""
        given = _readable(self.numbers, answers)
        if len(given) < max(2, min(ENOUGH_TO_FIT, len(self.numbers))):
            return []
        if all(
            box.accepts(given[box.name], box.key_for(variant)) for box in self.numbers if box.name in given
        ):
            return []
        fits = np.ones(len(self.pool), dtype=bool)
        for box in self.numbers:
            if box.name in given:
                fits &= is_within(given[box.name], self._pool_keys[box.name], box.tolerance)
        return np.flatnonzero(fits).tolist()

    @cached_property
    def _pool_keys(self) -> dict[str, NDArray[np.float64]]:
        return {box.name: np.array([box.key_for(variant) for variant in self.pool]) for box in self.numbers}

    def _follow_through(
        self,
        blank: ShortAnswer,
        variant: Variant,
        answers: Mapping[str, Any],
        verdicts: dict[str, BlankVerdict],
    ) -> None:
        """Credit the boxes that follow correctly from the student's own earlier answer."""
        if not blank.follows or not (earlier := self.blanks.get(blank.follows.earlier)):
            return
        start = list(_readable(earlier.boxes, answers).values())
        if len(start) < len(earlier.boxes) or not any(start):  # a zero makes every step trivial
            return
        try:
            with np.errstate(all="ignore"):
                expected = _readable(
                    blank.boxes, blank.by_box(blank.follows.rule(variant, earlier.joined(start)))
                )
        except (ValueError, ArithmeticError):  # the slip is outside the rule's domain
            return
        given = _readable(blank.boxes, answers)
        for box in blank.boxes:
            verdict, is_known = verdicts[box.name], box.name in given and box.name in expected
            follows = is_known and box.accepts(given[box.name], expected[box.name])
            if verdict.outcome == "wrong" and follows and not self.other_fits(variant, answers):
                verdict.outcome = "follows"
                verdict.reason = f"This follows correctly from your {earlier.name}, so it earns its marks."


def _verdict(box: AnswerBox, variant: Variant, answer: Any) -> BlankVerdict:
    if is_blank(answer):
        return BlankVerdict(box.name, box.points, "blank")
    try:
        given = box.read(answer)
    except ValueError as error:
        return BlankVerdict(box.name, box.points, "wrong", reason=f"You gave {error}.")
    outcome = "right" if box.accepts(given, box.key_for(variant)) else "wrong"
    return BlankVerdict(box.name, box.points, outcome, given=show_answer(given))


def _name_mistakes(
    blank: ShortAnswer, variant: Variant, answers: Mapping[str, Any], verdicts: dict[str, BlankVerdict]
) -> None:
    """A mistake is named once, at the first wrong box, and only if it explains every box that was filled."""
    given = _readable(blank.boxes, answers)
    boxes = [box for box in blank.boxes if box.name in given]
    wrong = [verdicts[box.name] for box in boxes if verdicts[box.name].outcome == "wrong"]
    for name, value in blank.wrong_answers(variant).items() if wrong else ():
        expected = blank.by_box(value)
        if all(box.accepts(given[box.name], expected[box.name]) for box in boxes):
            wrong[0].mistakes.append(name)


def _readable(boxes: Sequence[AnswerBox], answers: Mapping[str, Any]) -> dict[str, Any]:
    """The answers that these boxes can read, by box."""
    read = {}
    for box in boxes:
        with suppress(ValueError):
            read[box.name] = box.read(answers.get(box.name))
    return read
