"""Drawing variants on which every listed mistake can be told from the right answer."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import islice
from random import Random
from typing import Literal

from autograder.bank.blanks import Choice, Number, key_of, wrong_answers
from autograder.bank.problem import Problem
from autograder.bank.variant import Redraw, Variant, require
from autograder.errors import UatError

GIVE_UP_AFTER = 5000  # draws in a row that bring nothing new

# Every possible variant belongs to one use, by its hash. So no exam repeats a homework's numbers and no
# practice page shows an issued variant, whatever is built first.
Use = Literal["homework", "exam", "practice"]


def identity(variant: Variant) -> str:
    """Equal for two variants that show a student the same numbers."""
    return json.dumps(variant.public(), sort_keys=True)


def use_of(variant: Variant) -> Use:
    tenth = int.from_bytes(sha256(identity(variant).encode()).digest()[:8]) % 10
    return "homework" if tenth < 5 else "exam" if tenth < 9 else "practice"


def draw_pool(problem: Problem, seed: str, size: int, use: Use | None = None) -> list[Variant]:
    """Up to `size` distinct variants. A larger pool starts with the smaller one."""
    return list(islice(variants(problem, seed, use), size))


def variants(problem: Problem, seed: str, use: Use | None = None) -> Iterator[Variant]:
    """Distinct valid variants, until the problem runs out of them."""
    whole = problem.folder.module.problem  # a course's choice of parts moves nobody's numbers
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
            _order_options(whole, variant, rng)
            _validate(whole, variant)
        except Redraw as rejection:
            rejections[str(rejection)] += 1
            continue
        except Exception as error:
            draw = "in draw()" if variant is None else f"on the draw {identity(variant)}"
            raise UatError(f"Problem {problem.id} fails {draw}. {type(error).__name__}: {error}") from error
        if identity(variant) not in seen:
            seen.add(identity(variant))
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


def _order_options(problem: Problem, variant: Variant, rng: Random) -> None:
    shared: dict[tuple[str, ...], list[str]] = {}  # blanks with the same options letter them alike
    variant._orders = {}
    for blank in problem.blanks:
        if isinstance(blank, Choice):
            names = tuple(blank.options)
            if names not in shared:
                shared[names] = rng.sample(names, len(names)) if blank.shuffle else list(names)
            variant._orders[blank.name] = shared[names]


def _validate(problem: Problem, variant: Variant) -> None:
    keys = {}
    for blank in problem.short_blanks:
        key = keys[blank.name] = key_of(blank, variant)
        if isinstance(blank, Choice) and (key is None or (len(key) != 1 and not blank.multiple)):
            raise ValueError(f"the key of {blank.name} must be one option or, with multiple=True, a list")
        if isinstance(blank, Number):
            require(math.isfinite(key), f"the key of {blank.name} is not finite")
            require(blank.tolerance or key == round(key), f"{blank.name} has tolerance 0 but is not whole")
        for mistake, value in wrong_answers(blank, variant).items():
            clear = (
                abs(value - key) > 3 * blank.tolerance + 1e-6 if isinstance(blank, Number) else value != key
            )
            require(clear, f"the mistake '{mistake}' gives the right answer to {blank.name}")
    for blank in problem.short_blanks:
        if isinstance(blank, Number) and blank.follows:  # a broken rule would otherwise first fail in marking
            with suppress(ValueError, ArithmeticError):
                blank.follows.rule(variant, keys[blank.follows.earlier])


def require_same_options(problem: Problem, issued: Variant) -> None:
    for blank in problem.blanks:
        if isinstance(blank, Choice) and set(issued._orders.get(blank.name, ())) != set(blank.options):
            raise UatError(
                f"The options of {blank.name} in problem {problem.id} are not those that were drawn. Undo "
                "the edit or, if no student has the numbers yet, build with --redraw."
            )
