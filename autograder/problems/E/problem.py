from collections.abc import Callable
from random import Random

import numpy as np

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import Target
from uatkit.counts import neurons_needed
from uatkit.staircases import heights
from uatkit.targets import PARAMETERS

FAMILIES = tuple(PARAMETERS)


def draw_target(rng: Random, family: str, a: float, b: float) -> Target:
    size, lift = rng.choice([-1, 1]) * between(rng, 1.5, 3, 0.5), between(rng, -2, 3, 1)
    params = {
        "polynomial": (lift, between(rng, -2, 2, 1), size / 2),
        "trigonometric": (size, rng.choice([1, 1.5, 2]), 0, lift),
        "exponential": (size, rng.choice([-0.6, -0.5, 0.4, 0.5, 0.6]), lift),
        "root": (2 * size, max(0, -a) + rng.choice([0.5, 1]), lift),
        "kinked": (size, between(rng, a + 0.3, b - 0.3), rng.choice([-0.5, 0.5]), lift),
    }
    return Target(family, params[family], a, b)


def draw(rng: Random) -> Variant:
    M, dx, a = rng.choice([4, 5, 6]), rng.choice([0.5, 0.6, 0.8]), between(rng, -2.5, 1, 0.5)
    require(a != 0)
    f = draw_target(rng, rng.choice(FAMILIES), a, round(a + M * dx, 1))
    # A straight piece has the same height by most methods, so a kinked target is asked about at its kink.
    k = int((f.params[1] - a) / dx) + 1 if f.family == "kinked" else rng.randint(1, M)
    return Variant(
        family=f.family, params=f.params, formula=f.latex, a=a, b=f.b, M=M, k=k, many=rng.randint(12, 190)
    )


mistakes = {
    "left_ends": Mistake(
        "The left ends of the cells", "A midpoint lies half a cell to the right of the left end."
    ),
    "right_ends": Mistake(
        "The right ends of the cells", "A midpoint lies half a cell to the left of the right end."
    ),
    "mean_of_ends": Mistake(
        "The mean of $f$ at the two ends", "Average the two ends first, and apply $f$ afterwards."
    ),
    "cell_average": Mistake(
        "The average of $f$ over the cell", "No integral is needed: the height is one value of $f$."
    ),
    "unit_interval": Mistake(
        "The interval taken to be $[0, 1]$", "The cells start at $a$, and their widths add up to $b - a$."
    ),
    "linspace": Mistake(
        "$M$ points spread from $a$ to $b$", "Those include $a$ and $b$, which are not midpoints of any cell."
    ),
    "other_layout": Mistake(
        "The count for another layout", "Draw three cells, and mark each place where this layout puts a step."
    ),
    "one_per_cell": Mistake(
        "One unit for each cell", "Each unit is a step at the edge of a cell. Count the steps."
    ),
    "full_height": Mistake(
        "A bump taken to be at full height on its edge", "What is the value of a step at its own center?"
    ),
    "half_at_ends": Mistake(
        "Only half height at $a$ and $b$",
        "Where two cells meet, each bump gives half its height. At $a$ and $b$ there is only one bump.",
    ),
    "no_differences": Mistake(
        "Heights in place of their differences",
        "A step stays up once it has risen, so each one should add only what is still missing.",
    ),
    "one_end": Mistake(
        "An end where the target is small",
        r"Where $\lvert f\rvert$ is small, the bumps miss it by only a little. Compare the two ends.",
    ),
    "inner_edge": Mistake(
        "A point in the middle of the interval", "Draw the bumps' sum. Where is it furthest from the target?"
    ),
}


def target(v: Variant) -> Target:
    return Target(v.family, v.params, v.a, v.b)


def along(v: Variant, share: float | np.ndarray) -> float | np.ndarray:
    """The point that lies this share of the way through cell k."""
    return v.a + (v.k - 1 + share) * (v.b - v.a) / v.M


Method = Callable[[Variant], float | np.ndarray]
WRONG_POINTS: dict[str, Method] = {
    "left_ends": lambda v: along(v, 0),
    "right_ends": lambda v: along(v, 1),
    "unit_interval": lambda v: (v.k - 0.5) / v.M,
    "linspace": lambda v: v.a + (v.k - 1) * (v.b - v.a) / (v.M - 1),
}


def height_at(points: Method) -> Method:
    return lambda v: np.mean(target(v)(points(v)))


midpoint = Number("e_midpoint", "its midpoint", lambda v: along(v, 0.5), wrong=WRONG_POINTS)
height = Number(
    "e_height",
    "its height $h_{<< k >>}$",
    height_at(midpoint.key),
    wrong={name: height_at(point) for name, point in WRONG_POINTS.items()}
    | {
        "mean_of_ends": height_at(lambda v: along(v, np.array([0, 1]))),
        "cell_average": height_at(lambda v: along(v, np.arange(0.5, 200) / 200)),
    },
    follows=Follow("e_midpoint", lambda v, x: target(v)(x) if v.a <= x <= v.b else None),
)


def count(layout: str, label: str, confused_with: str) -> Number:
    return Number(
        f"e_{layout}",
        label,
        lambda v: neurons_needed(v.many, layout),
        points=0.5,
        tolerance=0,
        wrong={
            "one_per_cell": lambda v: v.many,
            "other_layout": lambda v: neurons_needed(v.many, confused_with),
        },
    )


counts = [
    count("separate", "with a separate bump for each cell", "shared"),
    count("shared", "after merging the steps that have the same center, with no output bias", "inner"),
    count("inner", "with an output bias for the first height, and steps only where two cells meet", "shared"),
]
end = Number(
    "e_end",
    r"the limit of $S(<< b >>)$ as $w \to \infty$",
    lambda v: heights(target(v), v.M)[-1] / 2,
    wrong={
        "full_height": lambda v: heights(target(v), v.M)[-1],
        "right_ends": lambda v: target(v)(v.b) / 2,
    },
)
recall = Choice(
    "e_recall",
    "You fit $x^2$ on the closed interval $[0, 1]$ with a separate, very steep bump on each cell, "
    "and keep adding cells. What does the greatest error tend to?",
    {
        "half": "$1/2$",
        "zero": "$0$",
        "one": "$1$",
        "infinity": "It grows without limit.",
        "quarter": "$1/4$",
        "third": "$1/3$",
        "three_quarters": "$3/4$",
        "two": "$2$",
    },
    "half",
    wrong={"full_height": "zero"},
)
exam_recall = Choice(
    "e_exam_recall",
    "Two neighbouring cells have the heights $h_1$ and $h_2$. As the separate bumps get steeper, "
    "what does their sum tend to at the point where those cells meet?",
    {
        "mean": "$(h_1 + h_2)/2$",
        "left": "$h_1$",
        "right": "$h_2$",
        "total": "$h_1 + h_2$",
        "zero": "$0$",
        "rise": "$h_2 - h_1$",
        "half_rise": "$(h_2 - h_1)/2$",
        "quarter": "$(h_1 + h_2)/4$",
    },
    "mean",
)

problem = Problem(
    "Fitting a staircase",
    draw,
    [
        Part("cell", "One cell", [midpoint, height], minutes=10),
        Part("counts", "Counting units", counts, minutes=4),
        Part("end", "At the very end", [end], minutes=4),
        Part("heights", "The heights in code", [Code("midpoint_heights")], minutes=5),
        Part("failure", "Where separate bumps fail", [Code("bump_failure")], minutes=7),
        Part("staircase", "A staircase that fits at the ends too", [Code("staircase_network")], minutes=20),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    public=["targets"],
    withheld=["activations", "network", "steps", "staircases", "counts", "bounds", "certify"],
)
