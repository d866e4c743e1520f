import math
from random import Random
from typing import Any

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
from autograder.bank.text import signed

# In order of construction: squash, combine, squash, combine, …
CLASSES = [f"N_{k}{squashed}" for k in range(1, 7) for squashed in ("", r"^\sigma")]
MARGIN = 0.1


def expression(rng: Random, stage: int, branch: bool = True) -> str:
    """A formula of class CLASSES[stage]. Only one of its sums has two units, so that it fits on a line."""
    constant = signed(rng.choice([-4, -3, -2, -1, 1, 2, 3, 4]))
    if stage == 0:
        return f"{rng.randint(2, 9)}x {constant}"
    if stage % 2:
        return rf"\sigma({expression(rng, stage - 1, branch)})"
    here = branch and (stage == 2 or rng.random() < 0.5)
    terms = [f"{rng.randint(2, 9)}{expression(rng, stage - 1, branch and not here)}" for _ in range(1 + here)]
    return f"{rng.choice([' + ', ' - ']).join(terms)} {constant}"


def gate(lo: float, hi: float) -> dict[str, Any]:
    """Just above 3/4 on [lo, hi], and just below 1/4 from MARGIN outside it."""
    w = 12 / MARGIN
    bias = [round(-w * edge, 6) for edge in (lo - MARGIN / 2, hi + MARGIN / 2)]
    return {"w": [w, w], "bias": bias, "alpha": [0.52, -0.52], "c": 0.24}


def draw_pieces(rng: Random, count: int) -> list[list[float]]:
    """Intervals that lie more than two margins apart."""
    pieces, end = [], between(rng, -3, 0)
    for _ in range(count):
        start = round(end + between(rng, 0.4, 1), 1)
        end = round(start + between(rng, 0.2, 0.8), 1)
        pieces.append([start, end])
    return pieces


def draw(rng: Random) -> Variant:
    N, stages = rng.randint(3, 7), [rng.choice([2, 4, 6]), rng.choice([3, 5]), rng.randint(1, 6)]
    rng.shuffle(stages)
    require(len(set(stages)) == 3)
    pieces = draw_pieces(rng, N)
    return Variant(
        expressions=[expression(rng, stage) for stage in stages],
        N=N,
        covers=[rng.randint(2, 9) for _ in range(rng.randint(3, 20))],
        rounds=rng.randint(3, 9),
        eps=between(rng, 0.04, 0.14, 0.001),
        rough=between(rng, 0.05, 0.3, 0.01),
        pieces=pieces,
        gates=[gate(*piece) for piece in pieces],
        _stages=stages,
    )


def steepness(delta: float, rough: float) -> float:
    """The least t at which σ(t(u − ½)) is at most delta for u ≤ rough."""
    return math.log((1 - delta) / delta) / (0.5 - rough)


mistakes = {
    "index_is_depth": Mistake(
        "The index taken for the number of hidden layers",
        "The affine functions, with no hidden layer, are $N_1$.",
    ),
    "outermost": Mistake(
        "The outermost step misread",
        r"Is the whole expression one bare $\sigma(\dots)$, or is that then scaled, shifted or added?",
    ),
    "largest_cover": Mistake("Only the largest gate counted", "Each $g_a$ has first-layer units of its own."),
    "layers_swapped": Mistake("The layers swapped", "The first hidden layer is the one that reads $x$."),
    "no_cap": Mistake(r"The outermost $\sigma$ not counted", r"$H = \sigma(s + th)$ is a neuron too."),
    "one_round": Mistake(
        "One round only", "Every round adds a separator of its own, beside the earlier ones."
    ),
    "leaks_add": Mistake(
        r"Each term allowed to reach $\varepsilon$ on $B$",
        "At a point of $B$ every term is slightly positive, and $h$ is the sum of them all.",
    ),
    "whole_gap": Mistake(
        "The distance from $1/2$ doubled",
        r"The input of $\sigma$ is $t(u - 1/2)$. How far below $1/2$ is the largest $u$?",
    ),
    "no_sharpening": Mistake(
        "The gates added as they are",
        "Each gate can be as large as $1/4$ on $B$. Make those values small before you add the gates.",
    ),
    "capped": Mistake("A layer too many", "Nothing here asks $h$ to stay below $1$."),
    "blames_sharpening": Mistake(
        "The third layer placed at the sharpening of the gates",
        "Count the sigmoids between $x$ and a sharpened $g_a$.",
    ),
    "lemma_two_layers": Mistake(
        "Too many layers counted for a gate",
        "A gate is built from affine functions, and an affine function has no hidden layer.",
    ),
}


def class_of(index: int) -> Choice:
    def shifted(step: Any) -> Any:
        def pick(v: Variant) -> str | None:
            stage = v._stages[index] + step(v._stages[index])
            return CLASSES[stage] if stage >= 0 else None

        return pick

    return Choice(
        f"x4_class_{index + 1}",
        f"$<< expressions[{index}] >>$",
        {name: f"${name}$" for name in CLASSES},
        lambda v: CLASSES[v._stages[index]],
        wrong={
            "index_is_depth": shifted(lambda _: -2),
            "outermost": shifted(lambda stage: 1 if stage % 2 else -1),
        },
    )


first = Number(
    "x4_first",
    "the number of neurons in the first hidden layer of $H$",
    lambda v: sum(v.covers),
    tolerance=0,
    wrong={"largest_cover": lambda v: max(v.covers), "layers_swapped": lambda v: len(v.covers)},
)
second = Number(
    "x4_second",
    "the number of neurons in the second hidden layer of $H$",
    lambda v: len(v.covers),
    tolerance=0,
    wrong={"layers_swapped": lambda v: sum(v.covers)},
)
total = Number(
    "x4_total",
    "the number of hidden neurons in an affine combination of $<< rounds >>$ separators of the size of $H$",
    lambda v: v.rounds * (sum(v.covers) + len(v.covers) + 1),
    tolerance=0,
    wrong={
        "no_cap": lambda v: v.rounds * (sum(v.covers) + len(v.covers)),
        "one_round": lambda v: sum(v.covers) + len(v.covers) + 1,
    },
    follows=Follow("x4_first", lambda v, first: v.rounds * (first + len(v.covers) + 1)),
)
share = Number(
    "x4_share",
    r"the largest $\delta$ which guarantees that $h \le \varepsilon$ on $B$",
    lambda v: v.eps / v.N,
    tolerance=0.0001,
    wrong={"leaks_add": lambda v: v.eps},
)
steep = Number(
    "x4_steepness",
    r"the least $t$ for which $\sigma(t(u - 1/2)) \le \delta$ whenever $u \le << rough >>$",
    lambda v: steepness(v.eps / v.N, v.rough),
    tolerance=0.1,
    wrong={
        "leaks_add": lambda v: steepness(v.eps, v.rough),
        "whole_gap": lambda v: steepness(v.eps / v.N, v.rough) / 2,
    },
    follows=Follow("x4_share", lambda v, delta: steepness(delta, v.rough)),
)
recall = Choice(
    "x4_recall",
    "Which step first needs a third hidden layer?",
    {
        "cap": "Squashing the sum $h$, so as to stay within $[0, 1]$.",
        "sharpen": "Sharpening each $g_a$ before the sum $h$ is formed.",
        "point": "Separating one point from a closed set.",
        "rounds": "Adding up the corrections of all the rounds.",
        "sum": "Adding the sharpened gates to form $h$.",
        "flip": "Turning each $g$ into the gate $1 - g$.",
        "affine": "Sharpening the affine functions in a gate.",
        "cover": "Choosing finitely many gates that cover $A$.",
        "scale": "Multiplying a separator by the size of its correction.",
    },
    "cap",
    wrong={"blames_sharpening": "sharpen", "lemma_two_layers": "point"},
)
exam_recall = Choice(
    "x4_exam_recall",
    "How many hidden layers does this construction give the finished network?",
    {
        "five": "$5$",
        "gates": "$3$",
        "uncapped": "$4$",
        "sum": "$6$",
        "sums": "$7$",
        "one_a_round": "$14$",
        "rounds_added": "$15$",
        "chained": "$50$",
    },
    "five",
    wrong={"no_cap": "uncapped"},
)

problem = Problem(
    "The layer budget",
    draw,
    [
        Part("classes", "Name the class", [class_of(index) for index in range(3)], minutes=20),
        Part("widths", "Counting the neurons", [first, second, total], minutes=7),
        Part("leaks", "How small must each term be?", [share, steep], minutes=9),
        Part("sum", "Sharpen and add, in code", [Code("sharpen_and_sum")], minutes=15),
        Part("sides", "Why the two sets need different bounds", [Essay("x4_sides")], minutes=8),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    public=["activations", "network", "targets", "bounds", "certify"],
    withheld=["lemmas", "separators"],
    min_variants=500,
)
