"""Drawing variants on which every listed mistake can be told from the right answer."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from random import Random
from typing import Literal

from autograder.bank.problem import Problem
from autograder.bank.variant import Redraw, Variant
from autograder.errors import UatError

GIVE_UP_AFTER = 5000  # draws in a row that bring nothing new

# Every possible variant belongs to one use, by its hash. So no exam repeats a homework's numbers and no
# practice page shows an issued variant, whatever is built first.
Use = Literal["homework", "exam", "practice"]


def identity(variant: Variant) -> str:
    """Returns a text that is equal for two variants if they show a student the same numbers."""
    return json.dumps(variant.public(), sort_keys=True)


def use_of(variant: Variant) -> Use:
    tenth = int.from_bytes(sha256(identity(variant).encode()).digest()[:8]) % 10
    return "homework" if tenth < 5 else "exam" if tenth < 9 else "practice"


def draw_pool(problem: Problem, seed: str, size: int, use: Use | None = None) -> list[Variant]:
    """Draw up to `size` distinct variants. A larger pool starts with the smaller one."""
    return list(islice(variants(problem, seed, use), size))


def variants(problem: Problem, seed: str, use: Use | None = None) -> Iterator[Variant]:
    """Yields distinct, fair variants until the problem runs out of them."""
    whole = problem.folder.module.problem  # a course's choice of parts moves nobody's numbers
    asked = {part.name for part in problem.parts}
    for_exam = replace(whole, parts=[part for part in whole.exam_parts if part.name in asked])
    with_asked = replace(whole, parts=[*whole.parts, *for_exam.parts])
    rng = Random(f"{seed}/{problem.id}")
    seen: set[str] = set()
    rejections: Counter[str] = Counter()
    found = fruitless = 0
    while fruitless < GIVE_UP_AFTER:
        fruitless += 1
        variant = None
        try:
            variant = _draw(problem, rng)
            if use and use_of(variant) != use:
                continue
            variant._orders = {}
            _arrange(whole, variant, rng)
            if for_exam.parts:  # with chance of their own, for the same reason
                _arrange(for_exam, variant, Random(f"{seed}/{identity(variant)}"))
            _require_fair(with_asked, variant)
        except Redraw as rejection:
            rejections[str(rejection)] += 1
            continue
        except Exception as error:
            draw = "in draw()" if variant is None else f"on the draw {identity(variant)}"
            raise UatError(f"Problem {problem.id} fails {draw}. {type(error).__name__}: {error}") from error
        if (numbers := identity(variant)) not in seen:
            seen.add(numbers)
            found, fruitless = found + 1, 0
            yield variant
    if not found:
        reason = (
            rejections.most_common(1)[0][0] if rejections else f"too few variants to set any aside for {use}"
        )
        raise UatError(f"Problem {problem.id} has no usable draw: {reason}. Widen its ranges.")


def _draw(problem: Problem, rng: Random) -> Variant:
    drawn = problem.draw(rng)
    if not hasattr(drawn, "__dict__"):
        raise TypeError(f"it must return a Variant(name=value, …), not {type(drawn).__name__}")
    # Through JSON, so that a fresh variant is exactly what a stored one will be.
    return Variant(**json.loads(json.dumps(vars(drawn), allow_nan=False)))


def _arrange(problem: Problem, variant: Variant, rng: Random) -> None:
    orders: dict[tuple[str, ...], list[str]] = {}  # blanks with the same options letter them alike

    def ordered(names: tuple[str, ...], shuffle: bool) -> list[str]:
        if names not in orders:
            orders[names] = rng.sample(names, len(names)) if shuffle else list(names)
        return orders[names]

    for blank in problem.short_blanks:
        blank.arrange(variant, ordered)


def _require_fair(problem: Problem, variant: Variant) -> None:
    blanks = {blank.name: blank for blank in problem.short_blanks}
    for blank in blanks.values():
        blank.require_fair(variant)
    for blank in blanks.values():
        if blank.follows:  # a broken rule would otherwise first fail in marking
            with suppress(ValueError, ArithmeticError):
                blank.follows.rule(variant, blanks[blank.follows.earlier].key_for(variant))


def require_same_options(problem: Problem, issued: Variant) -> None:
    for blank in problem.short_blanks:
        if not blank.fits(issued):
            raise UatError(
                f"The options of {blank.name} in problem {problem.id} are not those that were drawn. You may "
                "add options, but those that were drawn must stay, and must hold the key. Undo the edit or, "
                "if no student has the numbers yet, build with --redraw."
            )
