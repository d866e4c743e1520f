from random import Random

import numpy as np
from numpy.typing import ArrayLike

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
from uatkit.steps import logit


def defeats_guesses(x0: ArrayLike, B: ArrayLike) -> bool:
    """Neither an axis nor the direction of B's centroid separates x0 from B."""
    offsets = np.subtract(B, x0)
    # A sum of halves is exact where their mean is not, so a tie is a tie on every processor.
    along = offsets @ np.column_stack([np.eye(2), offsets.sum(axis=0)])
    return bool(np.all((along.min(axis=0) < 0) & (along.max(axis=0) > 0)))


def draw(rng: Random) -> Variant:
    w = np.array(rng.choice([(1, 1), (1, 2), (2, 1)])) * [rng.choice([-1, 1]), rng.choice([-1, 1])]
    outside = np.array([rng.randint(-2, 2), rng.randint(-2, 2)])
    along = np.array([rng.choice([-1.5, -1]), rng.choice([2.5, 3]), rng.choice([1, 2])])
    across = np.array([0.5, rng.choice([0.5, 1]), rng.choice([1.5, 2])])
    B = outside + np.outer(along, [-w[1], w[0]]) + np.outer(across, w)
    require(defeats_guesses(outside, B))
    B = B[rng.sample(range(3), 3)]
    weights = [between(rng, 0.1, 0.7, 0.01), between(rng, 0.1, 0.7, 0.01)]
    weights.append(round(1 - sum(weights), 2))
    require(0.1 <= weights[2] <= 0.7)
    left = between(rng, -3, 1, 0.5)
    return Variant(
        B=B.tolist(),
        outside=outside.tolist(),
        inside=((weights @ B).round(6) + 0.0).tolist(),  # some processors would give -0.0
        w=(between(rng, 0.4, 5) * w).round(1).tolist(),
        eps=between(rng, 0.01, 0.1, 0.002),
        left=left,
        middle=left + between(rng, 0.5, 2, 0.5),
        right=left + between(rng, 3, 5, 0.5),
        heights=[between(rng, 0.55, 0.75, 0.01), between(rng, 0.9, 0.99, 0.01)],
        _weights=weights,
    )


def margins(v: Variant) -> list[float]:
    return (np.subtract(v.B, v.outside) @ v.w).tolist()


def mix(v: Variant, values: list[float]) -> float:
    """The value at the middle point of the line through these values at the left and right ones."""
    return float(np.interp(v.middle, [v.left, v.right], values))


mistakes = {
    "two_for_lemma": Mistake(
        "Two layers counted for Lemma 3.2",
        r"Count how often $\sigma$ is applied on the way from $x$ to the output. A sum does not apply it.",
    ),
    "at_sharpening": Mistake(
        "The third layer placed at the sharpening",
        r"Count the nested $\sigma$s inside $g_a$ first. Sharpening it adds exactly one.",
    ),
    "blames_sigma": Mistake(
        r"A condition on $\sigma$",
        r"Whatever $\sigma$ is, a unit has the same value at all points where $w \cdot x$ is the same. "
        "Think about where $B$ lies in relation to $x_0$.",
    ),
    "axes_only": Mistake(
        "Only the axes tried",
        "A unit uses all the coordinates together, so it can rise in any direction, not only along an axis.",
    ),
    "centroid": Mistake(
        "The centroid taken to stand for the set",
        "The unit must be high at every point of $B$. Being high at their mean is not enough.",
    ),
    "always_one": Mistake(
        "One unit taken to be enough",
        "A monotone unit is high on a half-space. What if $B$ lies on opposite sides of the point?",
    ),
    "one_tail": Mistake(
        "Only half of the climb counted",
        r"The unit must climb from $\varepsilon$ to $1/2$, and then on to $1 - \varepsilon$.",
    ),
    "heights_mixed": Mistake(
        "The heights interpolated", r"It is the input of $\sigma$ that is affine. Undo $\sigma$ first."
    ),
    "leaks_add": Mistake(
        r"$\varepsilon$ in place of $\varepsilon/N$",
        r"Every unit is a little above $0$ at $x_0$, and those small values add up.",
    ),
    "or_gate": Mistake(
        "A gate that is high when only some conditions hold",
        "Beyond one side of the box, the other three conditions still hold. The gate must be low there.",
    ),
    "piled_up": Mistake(
        "Too many gates that overlap",
        "Where many gates are high at once, their sum is large. Choose gates that cannot overlap much.",
    ),
    "three_needed": Mistake(
        "The third layer taken to be necessary",
        "A proof that uses three layers does not show that two fail. What else could keep a sum bounded?",
    ),
    "thought_open": Mistake(
        "Two layers taken to be an open question",
        "How large can a sum of gates be, if each has its own cell of a grid?",
    ),
}

CLASSES = {
    f"N{k}{mark}": f"$N_{k}{power}$" for k in range(1, 6) for mark, power in (("", ""), ("s", r"^\sigma"))
}


def class_of(name: str, label: str, key: str, **wrong: str) -> Choice:
    return Choice(f"c2_class_{name}", label, CLASSES, key, points=0.5, wrong=wrong)


classes = [
    class_of("g", "$g$", "N2", two_for_lemma="N3"),
    class_of("f_b", "$f_b$", "N1"),
    class_of("final", "$H$", "N3s"),
    class_of("term_a", r"$\sigma(s + t g_a)$", "N2s", at_sharpening="N3s"),
    class_of("f", "$f$", "N4"),
    class_of("term_b", r"$\sigma(s + t f_b)$", "N1s"),
    class_of("h", "$h$", "N3"),
]
third = Choice(
    "c2_third",
    "At which step does a third hidden layer first appear?",
    {
        "cap": "When $h$ is turned into $H$.",
        "sharpen": r"When each $g_a$ is sharpened below $\varepsilon/N$.",
        "flip": "When $g$ is turned into $g_a$.",
        "sum": "When the functions $H$ are combined into $f$.",
        "gate": "When $g$ is formed.",
        "first": "When each $f_b$ is sharpened.",
        "terms": "When the terms are added up into $h$.",
        "never": "At no step at all.",
    },
    "cap",
    wrong={"at_sharpening": "sharpen"},
)
when = Choice(
    "c2_when",
    "Such a unit exists exactly when",
    {
        "hull": "$x_0$ is outside the convex hull of $B$.",
        "axis": "in some coordinate, all of $B$ lies on one side of $x_0$.",
        "centroid": "$x_0$ is not the centroid of $B$.",
        "strict": r"$\sigma$ is strictly increasing.",
        "always": "$x_0$ is not in $B$.",
        "interior": "$x_0$ is not in the interior of the convex hull of $B$.",
        "convex": "$B$ is convex and misses $x_0$.",
        "far": "$x_0$ is further from the centroid of $B$ than every point of $B$ is.",
    },
    "hull",
    wrong={"axes_only": "axis", "centroid": "centroid", "blames_sigma": "strict", "always_one": "always"},
)
which = Choice(
    "c2_which",
    r"In the plane, which functions $\sigma$ give such a unit for every $B$ and every $x_0$ not in $B$?",
    {
        "none": "No function does.",
        "bump": "Those shaped like a valley, which fall and then rise.",
        "steep": "Those that are steep enough.",
        "all": "All sigmoids do.",
        "periodic": "The periodic ones.",
        "unbounded": "The unbounded ones.",
        "relu": "Only ReLU.",
        "jump": "Those that have a jump.",
    },
    "none",
    wrong={"blames_sigma": "bump", "always_one": "all"},
)
margin = Number(
    "c2_margin",
    "the least value of $u$ on $B$",
    lambda v: min(margins(v)),
    wrong={"centroid": lambda v: np.mean(margins(v))},
)
steepness = Number(
    "c2_steepness",
    "the number $t_0$ such that a suitable $s$ exists exactly when $t > t_0$",
    lambda v: 2 * logit(1 - v.eps) / min(margins(v)),
    tolerance=0.005,
    wrong={"one_tail": lambda v: logit(1 - v.eps) / min(margins(v))},
    follows=Follow("c2_margin", lambda v, least: 2 * logit(1 - v.eps) / least),
)
weights = [
    Number(f"c2_weight_{j + 1}", rf"$\lambda_{j + 1}$", key, points=0.5, wrong={"centroid": lambda v: 1 / 3})
    for j, key in enumerate([lambda v: v._weights[0], lambda v: v._weights[1]])
]
trapped = Number(
    "c2_trapped",
    "the unit's value at $x_0 = << middle >>$",
    lambda v: sigmoid(mix(v, [logit(height) for height in v.heights])),
    wrong={"heights_mixed": lambda v: mix(v, v.heights)},
)
always = Choice(
    "c2_always",
    "On the line, take a closed set and a point outside it. "
    "Is there always one logistic unit that is low at the point and high on the set?",
    {
        "no": "No: it fails when the set has points on both sides.",
        "yes": "Yes, if it is steep enough.",
        "finite": "Yes for finite sets, but not for infinite ones.",
        "never": "No: it fails for every set of two or more points.",
        "signs": "Yes, if its $w$ may be negative as well as positive.",
        "bounded": "Yes for bounded sets, but not for those that are unbounded.",
        "interval": "No: it fails exactly when the set is not an interval.",
        "left": "No: it fails whenever the whole set lies left of the point.",
    },
    "no",
    wrong={"always_one": "yes"},
)
recall = Choice(
    "c2_recall",
    "Can this style of proof, by separators and corrections, be done with two hidden layers?",
    {
        "yes": "Yes: a cover with bounded overlap keeps the sum of the terms bounded.",
        "no": r"No: only one more $\sigma$ can keep the sum of the terms bounded.",
        "open": "Nobody knows.",
        "line": "Only on the line, where one unit does the work of Lemma 3.2.",
        "already": "Yes: the sum of the terms is at most $1$, whichever cover is chosen.",
        "divided": r"Yes: divided by $N$, the sum is at most $1$ and still above $1 - \varepsilon$ on $A$.",
        "targets": "No: some continuous targets cannot be approximated with two hidden layers.",
        "smooth": "Only for targets that are differentiable.",
    },
    "yes",
    wrong={"three_needed": "no", "thought_open": "open", "always_one": "line"},
)
exam_recall = Choice(
    "c2_exam_recall",
    "To the nearest whole number, how large can the sum of all the gates be at one point?",
    {
        "corner": "$8$",
        "own": "$1$",
        "line": "$2$",
        "axes": "$3$",
        "plane": "$4$",
        "faces": "$6$",
        "neighbours": "$27$",
        "all": "$1000$",
    },
    "corner",
)

problem = Problem(
    "Two hidden layers ★★",
    draw,
    [
        Part("classes", "(a) The class of each object", classes, minutes=18),
        Part("third", "(a) Where the third layer enters", [third], minutes=2),
        Part("margin", "(b) One unit by hand", [margin, steepness], minutes=10),
        Part("weights", "(b) A point among the others", weights, minutes=8),
        Part("when", "(b) When is one unit enough?", [when, which], minutes=8),
        Part(
            "decide",
            "(b) A unit, or a proof that there is none",
            [Code("unit_or_weights", cpu_seconds=10)],
            minutes=35,
        ),
        Part("always", "(c) Can the sigmoid always do it?", [trapped, always], minutes=5),
        Part("proof", "(c) A short proof", [Essay("c2_proof", points=3)], minutes=12),
        Part("ring", "(c) A surrounded point", [Code("ring_separator", compare=False)], minutes=20),
        Part("gate", "An AND gate", [Code("and_gate", compare=False)], minutes=25),
        Part(
            "grid",
            "A bounded separator with two layers",
            [Code("gate_separator", compare=False, cpu_seconds=10)],
            minutes=35,
        ),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=3, instead_of="recall")],
    public=["activations", "network", "targets", "bounds", "certify", "levels"],
    withheld=["lemmas", "hull", "separators"],
    min_variants=200,
)
