"""What a student can earn without reading: by a fixed answer, or by the length of the options."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.problem import Problem
from autograder.bank.reading import is_within
from autograder.bank.variant import Variant

MOST = 0.5
NEARLY_ALWAYS = 0.8
FEWEST_VARIANTS = 20  # in a smaller pool, one answer can be the most common by chance


@dataclass(frozen=True)
class Guess:
    """The one answer to a box that is right for the most variants."""

    box: AnswerBox
    answer: Any
    share: float  # of the variants
    points: float  # that it earns on average, without follow-through


def best_guesses(problem: Problem, pool: Sequence[Variant]) -> list[Guess]:
    """The best fixed answer sheet for this pool, with a guess for each box."""
    guesses = []
    for part in problem.parts:
        for box in part.boxes:
            keys = [box.key_for(variant) for variant in pool]
            answer = (
                _best_number(keys, box.tolerance) if box.is_numeric else Counter(keys).most_common(1)[0][0]
            )
            share = fmean(box.accepts(answer, key) for key in keys)
            guesses.append(Guess(box, answer, share, share * part.scaled(box.points)))
    return guesses


def _best_number(keys: Sequence[float], tolerance: float) -> float:
    """A number between two keys can be within the tolerance of both, so the keys alone are not enough."""
    values, counts = np.unique(keys, return_counts=True)
    reached = max((is_within(low + tolerance, values, tolerance) for low in values), key=counts.dot)
    return float(values[reached][0] + values[reached][-1]) / 2


def visible_length(markdown: str) -> int:
    """Roughly how many characters a reader sees. A LaTeX command counts as one."""
    return len(re.sub(r"[${}^_*`]", "", re.sub(r"\\[A-Za-z]+", "x", markdown)))


def share_by_length(box: AnswerBox, pool: Sequence[Variant], longest: bool) -> float:
    """The share of variants in which the right options are longer, or shorter, than all the wrong ones."""

    def stands_out(variant: Variant) -> bool:
        key = box.key_for(variant)
        lengths = {letter: visible_length(text) for letter, text in box.options_for(variant).items()}
        right = [length for letter, length in lengths.items() if letter in key]
        wrong = [length for letter, length in lengths.items() if letter not in key]
        if not right or not wrong:
            return False
        return min(right) > max(wrong) if longest else max(right) < min(wrong)

    return fmean(map(stands_out, pool))


def guessing_advice(problem: Problem, pool: Sequence[Variant]) -> Iterator[str]:
    """Yields a sentence for each way in which a box can be answered without reading the question."""
    if len(pool) < FEWEST_VARIANTS:
        return
    for guess in best_guesses(problem, pool):
        box = guess.box
        if guess.share > MOST:
            cure = "make it depend on more of the numbers" if box.is_numeric else "shuffle or add options"
            yield (
                f"the answer {box.printed(guess.answer)} to {box.name} is right for {guess.share:.0%} of "
                f"the variants: {cure}"
            )
        if not box.options_for(pool[0]):
            continue
        for word in ("longest", "shortest"):
            if (share := share_by_length(box, pool, word == "longest")) >= NEARLY_ALWAYS:
                yield (
                    f"the right answer to {box.name} is the {word} in {share:.0%} of the variants: "
                    "even out the lengths of its options"
                )
