"""Follow-through: which wrong answers follow from an earlier one, and whether that one is a plausible slip.

A pair of answers that needs no reading must earn nothing. So the more variants would turn the earlier answer
into the same later one, the nearer the earlier answer has to be to the student's own key.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from autograder.bank.blanks.base import AnswerBox, Follow, ShortAnswer
from autograder.bank.blanks.number import is_rounding_of
from autograder.bank.drawing import variants
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.errors import UatError

SAMPLE_SIZE = 200
SLIP_FACTORS = (1, -1, 2, 1 / 2, 10, 1 / 10)

# Shares of the sample that give the same later answer.
FEW, MOST = 0.05, 0.5
# How far any other slip may be from the key, in multiples of the key's size.
REACH_IF_FEW, USUAL_REACH, REACH_IF_MOST = 5, 1 / 3, 1 / 9
NEGLIGIBLE = 0.01  # of the key's size
SAME_DIGITS = 0.001  # relative
TINY_KEY = 0.1  # of the usual key's size


class Sample:
    """Variants that are the same for every class and medium. They are drawn when first needed."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def variants(self) -> list[Variant]:
        drawn: list[Variant] = []
        with suppress(UatError):  # a draw that nobody was given must not stop the marking
            drawn.extend(islice(variants(self.problem, "follow-through"), SAMPLE_SIZE))
        return drawn

    def usual_size(self, blank: ShortAnswer) -> float:
        return float(np.median([_size(blank.key_for(variant)) for variant in self.variants] or [0]))


@dataclass(frozen=True)
class Step:
    """One student's step from their earlier answer to their later one. The answers are read, and by box."""

    variant: Variant
    earlier: ShortAnswer
    later: ShortAnswer
    follow: Follow
    answers: Mapping[str, Any]

    @cached_property
    def start(self) -> list[float]:
        return [self.answers[box.name] for box in self.earlier.boxes]

    def following(self) -> list[AnswerBox]:
        """The later boxes that hold what the rule makes of the earlier answer."""
        if any(box.name not in self.answers for box in self.earlier.boxes):
            return []
        try:
            return self._following_on(self.variant)
        except (ValueError, ArithmeticError):  # the slip is outside the rule's domain
            return []
        except Exception:
            if any(self.start):
                raise
            return []  # a rule need not allow for 0, which earns nothing

    def objection(self, boxes: Sequence[AnswerBox], followed: Collection[str], sample: Sample) -> str:
        """Why these following boxes earn nothing, as the end of a sentence, or "" if they earn their marks.

        `followed` names the boxes that have earned follow-through already.
        """
        if self._starts_from_zero(sample):
            return "an answer of 0, or next to it, earns no follow-through"
        if not any(abs(self.answers[box.name]) > box.tolerance for box in boxes) and (
            self._share_alike(boxes, sample) > MOST
        ):
            return "that answer would make this one 0 for most students, whatever their numbers"
        misses = [
            abs(self.answers[box.name] - box.key_for(self.variant))
            for box in self.earlier.boxes
            if box.name not in followed and not self._is_known_slip(box)
        ]
        if not misses:
            return ""
        share = self._share_alike(boxes, sample)
        reach = REACH_IF_FEW if share <= FEW else USUAL_REACH if share <= MOST else REACH_IF_MOST
        if any(
            max(misses) <= reach * size and _size(self.start) >= NEGLIGIBLE * size
            for size in self._key_sizes(sample)
        ):
            return ""
        return "that answer is too far off to count as a slip in working with your own numbers"

    def _following_on(self, variant: Variant) -> list[AnswerBox]:
        with np.errstate(all="ignore"):
            value = self.follow.rule(variant, self.earlier.joined(self.start))
        expected = self.later.readable(self.later.by_box(value))
        return [
            box
            for box in self.later.boxes
            if box.name in self.answers
            and box.name in expected
            and box.accepts(self.answers[box.name], expected[box.name])
        ]

    def _share_alike(self, boxes: Sequence[AnswerBox], sample: Sample) -> float:
        """The share of variants on which the very same answers would follow in these boxes."""
        names, alike = {box.name for box in boxes}, 0
        for variant in sample.variants:
            with suppress(Exception):  # the rule was not written for one variant's answer on another
                alike += names <= {box.name for box in self._following_on(variant)}
        return alike / max(len(sample.variants), 1)

    def _starts_from_zero(self, sample: Sample) -> bool:
        """A number within the tolerance of 0 counts as 0, unless keys or a listed mistake are as small."""
        size = _size(self.start)
        if size > self.earlier.tolerance or size > NEGLIGIBLE * sample.usual_size(self.earlier):
            return False
        listed = map(_size, self.earlier.wrong_answers(self.variant).values())
        return size == 0 or not any(math.isclose(size, each, rel_tol=SAME_DIGITS) for each in listed)

    def _is_known_slip(self, box: AnswerBox) -> bool:
        given, key = self.answers[box.name], box.key_for(self.variant)
        slips = [factor * key for factor in SLIP_FACTORS] + [key - 1, key + 1]
        if not box.tolerance:  # half of an odd count has to be rounded
            slips += [math.floor(key / 2), math.ceil(key / 2)]
        slips += box.wrong_answers(self.variant).values()
        return is_rounding_of(given, key) or any(box.accepts(given, slip) for slip in slips)

    def _key_sizes(self, sample: Sample) -> list[float]:
        """A key that is 0 or tiny says little of how large a slip can be, so the usual size serves too."""
        own, usual = _size(self.earlier.key_for(self.variant)), sample.usual_size(self.earlier)
        return [own, usual] if own < TINY_KEY * usual else [own]


def _size(numbers: Any) -> float:
    return float(np.max(np.abs(numbers)))
