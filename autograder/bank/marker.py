"""Marking short answers, for notebooks and paper alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.bank.blanks.base import AnswerBox, ShortAnswer
from autograder.bank.follow_through import Sample, Step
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
    outcome: str  # right, follows, wrong, blank or undecided; in a try, also withheld
    line: str = ""  # a check's docstring
    given: str = ""
    reason: str = ""
    mistakes: list[str] = field(default_factory=list)
    sketch: Sketch | None = None
    counterexample: Counterexample | None = None  # then the reason and the sketch are about this call
    # These two are set only where marks were lost.
    uses: list[str] = field(default_factory=list)  # the other answers that its code relies on
    failed_statement: str = ""  # the error in a statement that its code relies on
    part_marks: float = 0.0  # what a marker gave for the working of a wrong answer on paper

    @property
    def score(self) -> float:
        return self.points if self.outcome in ("right", "follows") else self.part_marks


class Marker:
    """Marks one problem's boxes, from answers by box. `pool` holds the variants that classmates have."""

    def __init__(self, problem: Problem, pool: Sequence[Variant] = ()) -> None:
        self.problem = problem
        self.pool = pool
        self.blanks = {blank.name: blank for blank in problem.short_blanks}
        self.numbers = [box for box in problem.boxes if box.is_numeric]
        self.sample = Sample(problem)

    def mark(self, variant: Variant, answers: Mapping[str, Any]) -> dict[str, BlankVerdict]:
        verdicts = {box.name: _verdict(box, variant, answers.get(box.name)) for box in self.problem.boxes}
        for blank in self.blanks.values():
            if any(verdicts[box.name].outcome == "wrong" for box in blank.boxes):
                explained = self._follow_through(blank, variant, answers, verdicts)
                _diagnose(blank, variant, blank.readable(answers), verdicts, explained)
        return verdicts

    def other_fits(self, variant: Variant, answers: Mapping[str, Any]) -> list[int]:
        """The pool's variants that all the numbers given fit, if they do not fit this one."""
        given = {name: value for box in self.numbers for name, value in box.readable(answers).items()}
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
    ) -> set[str]:
        """Judge the wrong boxes that follow from the student's own earlier answer, and return their names."""
        if not blank.follows or not (earlier := self.blanks.get(blank.follows.earlier)):
            return set()
        given = earlier.readable(answers) | blank.readable(answers)
        step = Step(variant, earlier, blank, blank.follows, given)
        following = step.following()
        wrong = [verdicts[box.name] for box in following if verdicts[box.name].outcome == "wrong"]
        if not wrong:
            return set()
        followed = {name for name, verdict in verdicts.items() if verdict.outcome == "follows"}
        objection = step.objection(following, followed, self.sample)
        if not objection and self.other_fits(variant, answers):
            objection = "your answers fit a different set of numbers from the one that you were given"
        for verdict in wrong:
            if objection:
                verdict.reason = f"This follows from your {earlier.name}, but earns no marks: {objection}."
            else:
                verdict.outcome = "follows"
                verdict.reason = f"This follows correctly from your {earlier.name}, so it earns its marks."
        return {verdict.blank for verdict in wrong}


def _verdict(box: AnswerBox, variant: Variant, answer: Any) -> BlankVerdict:
    if is_blank(answer):
        return BlankVerdict(box.name, box.points, "blank")
    try:
        given = box.read(answer)
    except ValueError as error:
        return BlankVerdict(box.name, box.points, "wrong", reason=f"You gave {error}.")
    shown = show_answer(given)
    if box.accepts(given, box.key_for(variant)):
        return BlankVerdict(box.name, box.points, "right", given=shown)
    return BlankVerdict(box.name, box.points, "wrong", given=shown, reason=box.unshown_fault(given))


def _diagnose(
    blank: ShortAnswer,
    variant: Variant,
    given: Mapping[str, Any],
    verdicts: dict[str, BlankVerdict],
    explained: set[str],
) -> None:
    """Give the likeliest cause of the wrong boxes, other than those that an earlier answer has `explained`.

    A mistake is named once, at the first wrong box, and only if it accounts for every box that was filled.
    """
    filled = [box for box in blank.boxes if box.name in given]
    wrong = [box for box in filled if verdicts[box.name].outcome == "wrong" and box.name not in explained]
    if not wrong:
        return
    mistakes = {name: blank.by_box(value) for name, value in blank.wrong_answers(variant).items()}
    names = [
        name
        for name, values in mistakes.items()
        if all(box.accepts(given[box.name], values[box.name]) for box in filled)
    ]
    rounded = [box for box in wrong if box.is_rounded_key(given[box.name], variant)]
    may_be_rounding = len(rounded) == len(wrong)
    if may_be_rounding:  # which is likelier than any mistake that would have had to be rounded too
        names = [
            name
            for name in names
            if all(is_within(given[box.name], mistakes[name][box.name], 0) for box in wrong)
        ]
    first = verdicts[wrong[0].name]
    first.mistakes = names
    if not names:
        for box in rounded:
            verdicts[box.name].reason = "It looks rounded too coarsely, so keep more digits."
    elif may_be_rounding:
        first.reason = "This may only be rounded too coarsely, but a known mistake gives it too."
    elif len(names) > 1:
        first.reason = "More than one known mistake gives this answer, so yours may be any one of these."
