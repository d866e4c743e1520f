import math
from collections.abc import Callable
from fractions import Fraction
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import Target
from uatkit.counts import cells_needed, exact, neurons_needed
from uatkit.steps import steepness_for, step_limit


def draw(rng: Random) -> Variant:
    A, a, span = between(rng, 0.5, 2.5, 0.25), between(rng, 0.2, 1.5), between(rng, 1.2, 2.5)
    lift, b, center = between(rng, -2, 3, 1), round(a + span, 1), between(rng, -3, 3, 0.5)
    require(center != 0)
    probes = [center - between(rng, 0.01, 0.5, 0.01), center, center + between(rng, 0.01, 0.5, 0.01)]
    v = Variant(
        A=A,
        lift=lift,
        a=a,
        b=b,
        formula=Target("polynomial", (lift, 0, A)).latex,
        eps=between(rng, 0.15, 0.6, 0.05),
        center=center,
        probes=[round(x, 2) for x in rng.sample(probes, 3)],
        base=rng.choice([-1, 1]) * between(rng, 0.5, 4),
        rise=between(rng, 1.2, 6, 0.2),
        eta=between(rng, 0.02, 0.12, 0.01),
        distance=between(rng, 0.05, 0.4, 0.01),
    )
    # Near a whole number, rounding on a calculator could move the ceiling.
    require(12 < quotient(v) < 60 and 0.1 < quotient(v) % 1 < 0.9)
    return v


def target(v: Variant) -> Target:
    return Target("polynomial", (v.lift, 0, v.A), v.a, v.b)


def slope(v: Variant) -> Fraction:
    return 2 * exact(v.A) * exact(v.b)


def length(v: Variant) -> Fraction:
    return exact(v.b) - exact(v.a)


def quotient(v: Variant) -> Fraction:
    return slope(v) * length(v) / exact(v.eps)


mistakes = {
    "zero_at_jump": Mistake(
        "The step taken to be $0$ at the jump", "At the center, what is $z$? Does it change as $w$ grows?"
    ),
    "one_at_jump": Mistake(
        "The step taken to be $1$ at the jump", "At the center, what is $z$? Does it change as $w$ grows?"
    ),
    "wrong_side": Mistake(
        "The two sides exchanged", r"Find the sign of $z = w(x - \text{center})$ from both of its factors."
    ),
    "no_logit": Mistake(
        r"$\ln(1/\eta)$ in place of the logit",
        r"That $w$ is enough, but it is not the least. Solve $\sigma(z) = 1 - \eta$ exactly.",
    ),
    "no_distance": Mistake("The distance left out", "You have found $z$, which is $w$ times the distance."),
    "max_f": Mistake("The greatest value of $f$ used for $L$", "$L$ bounds the slope $f'$, not the height."),
    "mean_slope": Mistake(
        "The mean slope used for $L$", "The bound has to hold in the steepest cell, not in an average one."
    ),
    "floor": Mistake(
        "Rounded down", r"With fewer cells, each is wider. Is the bound still at most $\varepsilon$?"
    ),
    "other_bound": Mistake(
        "The other bound",
        r"$L\,\Delta x$ is twice the sharp bound $L\,\Delta x/2$. Which does this question need?",
    ),
    "no_length": Mistake("The interval's length left out", r"$\Delta x$ is $(b - a)/M$, not $1/M$."),
    "cells_or_units": Mistake(
        "Cells confused with units", "Each cell has one bump, and a bump has two steps."
    ),
    "at_center": Mistake(
        "The center itself", "There the step equals its limit exactly, for every $w$. Look just beside it."
    ),
    "too_far": Mistake(
        "A point too far from the center", "The region where the step is still climbing shrinks as $w$ grows."
    ),
    "half_at_ends": Mistake(
        "Only half height at $a$ and $b$",
        "A step centered on an end has climbed only halfway there. Use the output bias in its place.",
    ),
}


def scaled(v: Variant, height: float) -> float:
    """Variants issued without `base` and `rise` ask about the step itself."""
    return getattr(v, "base", 0) + getattr(v, "rise", 1) * height


def limit(index: int, sign: int) -> Number:
    def of_step(v: Variant) -> float:
        return step_limit(v.probes[index], v.center, sign)

    return Number(
        f"f_{'plus' if sign > 0 else 'minus'}_{index + 1}",
        rf"at $x = << probes[{index}] >>$, as $w \to {'+' if sign > 0 else '-'}\infty$",
        lambda v: scaled(v, of_step(v)),
        points=0.25,
        wrong={
            "zero_at_jump": lambda v: scaled(v, 0) if of_step(v) == 0.5 else None,
            "one_at_jump": lambda v: scaled(v, 1) if of_step(v) == 0.5 else None,
            "wrong_side": lambda v: None if of_step(v) == 0.5 else scaled(v, 1 - of_step(v)),
        },
    )


def cells_for(L: Callable[[Variant], Fraction | float]) -> Callable[[Variant], int]:
    return lambda v: cells_needed(abs(exact(L(v))), length(v), v.eps)


WRONG_SLOPES: dict[str, Callable[[Variant], Fraction | float]] = {
    "max_f": lambda v: exact(v.A) * exact(v.b) ** 2 + exact(v.lift),
    "mean_slope": lambda v: exact(v.A) * (exact(v.a) + exact(v.b)),
}
steepness = Number(
    "f_w",
    "the least such $w$",
    lambda v: steepness_for(v.eta, v.distance),
    points=1.5,
    tolerance=0.02,
    wrong={
        "no_logit": lambda v: -math.log(v.eta) / v.distance,
        "no_distance": lambda v: steepness_for(v.eta, 1),
    },
)
bound = Number("f_slope", "$L$", slope, wrong=WRONG_SLOPES)
cells = Number(
    "f_cells",
    r"the least $M$ with $L\,\Delta x \le << eps >>$",
    cells_for(slope),
    tolerance=0,
    wrong={name: cells_for(L) for name, L in WRONG_SLOPES.items()}
    | {
        "floor": lambda v: math.floor(quotient(v)),
        "other_bound": lambda v: cells_needed(slope(v), length(v), v.eps, sharp=True),
        "no_length": lambda v: cells_needed(slope(v), 1, v.eps),
        "cells_or_units": lambda v: neurons_needed(cells_for(slope)(v)),
    },
    follows=Follow("f_slope", lambda v, L: cells_needed(L, length(v), v.eps)),
)
units = Number(
    "f_units",
    "the number of units in those $M$ separate bumps",
    lambda v: neurons_needed(cells.key(v)),
    tolerance=0,
    wrong={"cells_or_units": cells.key},
    follows=Follow("f_cells", lambda v, M: neurons_needed(int(M)) if M > 0 and M % 1 == 0 else None),
)
recall = Choice(
    "f_recall",
    "Take the supremum (least upper bound), over all $x$, of the distance between a step and its limit. "
    r"What happens to it as $w \to \infty$?",
    {
        "half": "It stays at $1/2$.",
        "inverse": "It tends to $0$ like $1/w$.",
        "fast": "It tends to $0$ like $e^{-w}$.",
        "one": "It tends to $1$.",
        "quarter": "It stays at $1/4$.",
        "whole": "It stays at $1$.",
        "root": r"It tends to $0$ like $1/\sqrt{w}$.",
        "grows": "It grows without limit.",
    },
    "half",
)
exam_recall = Choice(
    "f_exam_recall",
    r"A step must be within $\eta < 1/2$ of its limit at all points that are at least $d$ from its center. "
    r"You halve $d$ and keep $\eta$. What happens to the least positive $w$ that will do?",
    {
        "doubles": "It is multiplied by $2$.",
        "halves": "It is divided by $2$.",
        "fourfold": "It is multiplied by $4$.",
        "root": r"It is multiplied by $\sqrt{2}$.",
        "log": r"It grows by adding $\ln 2$.",
        "added": "It grows by adding $2$.",
        "squared": "It is squared.",
        "same": "It stays the same.",
    },
    "doubles",
)

problem = Problem(
    "Taking limits",
    draw,
    [
        Part(
            "limits",
            "The limit of a step",
            [limit(index, sign) for sign in (1, -1) for index in range(3)],
            minutes=9,
        ),
        Part("steepness", "How steep is enough?", [steepness], minutes=4),
        Part("uniform", "A point far from the limit", [Code("lagging_point")], minutes=10),
        Part("count", "Counting cells and units", [bound, cells, units], minutes=8),
        Part("budget", "A fit with few units", [Code("budget_network")], minutes=22),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    public=["targets"],
    withheld=["activations", "network", "steps", "staircases", "counts", "bounds", "certify"],
)
