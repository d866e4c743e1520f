import math
from random import Random

from autograder.bank import (
    Choice,
    Code,
    Essay,
    Follow,
    Mistake,
    Number,
    Part,
    Problem,
    Variant,
    between,
    require,
)
from uatkit import sigmoid
from uatkit.steps import bump_peak, logit, steepness_for_peak


def draw(rng: Random) -> Variant:
    w, left, width = between(rng, 0.75, 3, 0.05), between(rng, -3, 3), between(rng, 1, 4)
    right = round(left + width, 1)
    # On a steeper bump, a product of two steps could not be told from their difference.
    require(w != 1 and 2 <= w * width <= 4)
    require(0 not in (left, right))
    beyond = between(rng, 0.2, 1)
    return Variant(
        w=w,
        left=left,
        right=right,
        inside=round(left + width * rng.choice([0.1, 0.2, 0.3, 0.7, 0.8, 0.9]), 2) + 0.0,
        outside=round(rng.choice([left - beyond, right + beyond]), 1) + 0.0,
        p=between(rng, 0.8, 0.99, 0.01),
        margin=rng.choice([0.2, 0.25, 0.4, 0.5]),
        eps=rng.choice([0.01, 0.02, 0.05, 0.1]),
    )


mistakes = {
    "indicator": Mistake(
        "The bump taken to be exactly $0$ or $1$",
        "With a finite $w$ the edges are soft: the bump is neither $1$ inside nor $0$ outside.",
    ),
    "sum": Mistake(
        "The steps added", "Two rising steps add up to $2$ on the right. A bump has to come back down."
    ),
    "swapped": Mistake(
        "The steps swapped", "Which step is already up between the edges? That one comes first."
    ),
    "product": Mistake(
        "A product of two steps",
        "That has a similar shape but other values, and one layer can only add its units, not multiply them.",
    ),
    "bias_form": Mistake(
        "The edges used as biases", r"An edge is a center: $w$ multiplies all of $x - \text{edge}$."
    ),
    "one_step": Mistake(
        "Only the first step counted",
        "At the middle, the second step is already above $0$, and it has to be subtracted.",
    ),
    "half_width": Mistake(
        "A factor of two in the width",
        "The middle is only half a width from each edge. Check that your formula uses that distance.",
    ),
    "edges_on_ends": Mistake(
        "The steps centered on the ends of the interval",
        "However steep it is, a step is only $1/2$ at its center. Use the room in the margins.",
    ),
    "too_gentle": Mistake(
        "The right shape, but not steep enough",
        r"Work out $w$ from the margin and $\varepsilon$. Each of the two steps adds some error.",
    ),
}


def width(v: Variant) -> float:
    return v.right - v.left


def value_at(place: str) -> Number:
    def x(v: Variant) -> float:
        return getattr(v, place)

    def first(v: Variant) -> float:
        return sigmoid(v.w * (x(v) - v.left))

    def second(v: Variant) -> float:
        return sigmoid(v.w * (x(v) - v.right))

    return Number(
        f"d_{place}",
        f"$B(<< {place} >>)$",
        lambda v: first(v) - second(v),
        wrong={
            "indicator": lambda v: v.left < x(v) < v.right,
            "sum": lambda v: first(v) + second(v),
            "swapped": lambda v: second(v) - first(v),
            "product": lambda v: first(v) * (1 - second(v)),
            "bias_form": lambda v: sigmoid(v.w * x(v) - v.left) - sigmoid(v.w * x(v) - v.right),
        },
    )


top = Number("d_top", "the $x$ at which $B$ is greatest", lambda v: (v.left + v.right) / 2)
peak = Number(
    "d_peak",
    "the value of $B$ there",
    lambda v: bump_peak(v.w, width(v)),
    wrong={
        "indicator": lambda v: 1,
        "one_step": lambda v: sigmoid(v.w * width(v) / 2),
        "product": lambda v: sigmoid(v.w * width(v) / 2) ** 2,
        "half_width": lambda v: math.tanh(v.w * width(v) / 2),
    },
    # Far from the edges the bump is nearly 0, which takes no working.
    follows=Follow(
        "d_top",
        lambda v, x: (
            sigmoid(v.w * (x - v.left)) - sigmoid(v.w * (x - v.right)) if v.left <= x <= v.right else None
        ),
    ),
)
least_w = Number(
    "d_w",
    "the least such $w$",
    lambda v: steepness_for_peak(v.p, width(v)),
    points=2,
    tolerance=0.01,
    wrong={
        "one_step": lambda v: 2 * logit(v.p) / width(v),
        "half_width": lambda v: steepness_for_peak(v.p, 2 * width(v)),
    },
)
recall = Choice(
    "d_recall",
    "You keep $w$ and slide the two edges towards each other. What happens to the bump?",
    {
        "sinks": "It gets narrower and lower, and its peak tends to $0$.",
        "spike": "It gets narrower, and its peak stays as high as it was.",
        "half": "It gets narrower, and its peak tends to $1/2$.",
        "taller": "It gets narrower and taller, keeping its area.",
        "quarter": "It gets narrower and lower, and its peak tends to $1/4$.",
        "one": "It gets narrower and taller, and its peak tends to $1$.",
        "dip": "It sinks below $0$ before the edges meet.",
        "step": "It turns into a single step.",
    },
    "sinks",
    wrong={"indicator": "spike", "one_step": "half"},
)
exam_recall = Choice(
    "d_exam_recall",
    "You keep $w$ and the left edge, and move the right edge to the right without limit. "
    "What does $B(x)$ tend to, at each fixed $x$?",
    {
        "step": "The step that is centered at the left edge.",
        "zero": "$0$",
        "one": "$1$",
        "half": "$1/2$",
        "mirrored": "$1$ minus the step that is centered at the left edge.",
        "halved": "Half of the step that is centered at the left edge.",
        "lowered": "The step that is centered at the left edge, minus $1$.",
        "grows": "It grows without limit.",
    },
    "step",
)

problem = Problem(
    "Two steps make a bump",
    draw,
    [
        Part("values", "Inside and outside", [value_at("inside"), value_at("outside")], minutes=10),
        Part("peak", "The peak", [top, peak], minutes=5),
        Part("steepness", "Steep enough", [least_w], minutes=3),
        Part("bump", "The bump in code", [Code("soft_bump")], minutes=4),
        Part("window", "Designing a window", [Code("window_network")], minutes=20),
        Part("recall", "Recall", [recall], minutes=1),
    ],
    mistakes,
    exam_parts=[
        Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall"),
        Part("proof", "A short proof", [Essay("d_proof", points=3)], minutes=9),
    ],
    withheld=["activations", "network", "steps", "bounds", "certify"],
)
