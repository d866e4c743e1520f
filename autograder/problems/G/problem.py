import math
from collections.abc import Callable
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import Network
from uatkit.witnesses import ceiling, jump_error, reciprocal_witness, square_witness

# K stands for a whole number from 2 to 9.
PAIRS = {
    "covered": [
        "$x^2$ on $[-K, K]$",
        "$1/x$ on $[0.0K, 1]$",
        r"$\lvert x\rvert$ on $[-1, K]$",
        r"$\sqrt{x}$ on $[0, K]$",
        r"$\sin(1/x)$ on $[0.0K, 1]$",
    ],
    "open_anyway": ["$x^2$ on $(0, K]$", r"$x\sin(1/x)$ on $(0, K]$", r"$\cos x$ on $(0, K)$"],
    "open_never": ["$1/x$ on $(0, K]$", r"$\sin(1/x)$ on $(0, K]$", r"$\ln x$ on $(0, K]$"],
    "unbounded_anyway": [
        r"$\tanh(Kx)$ on $\mathbb{R}$",
        r"$e^{-Kx^2}$ on $\mathbb{R}$",
        r"$1/x$ on $[K, \infty)$",
    ],
    "unbounded_never": [
        r"$Kx^2$ on $\mathbb{R}$",
        r"$\cos(Kx)$ on $\mathbb{R}$",
        r"$\sqrt{x}$ on $[K, \infty)$",
    ],
    "jump_never": [
        r"$\lfloor x\rfloor$ ($x$ rounded down) on $[0, K]$",
        r"$\lceil x\rceil$ ($x$ rounded up) on $[-K, 0]$",
    ],
}
VERDICTS = {
    "covered": "The theorem's hypotheses hold, so approximation succeeds.",
    "covered_never": "The hypotheses hold, yet approximation fails.",
    "open_anyway": "The domain is bounded but not closed, yet approximation succeeds.",
    "open_never": "The domain is bounded but not closed, and approximation fails.",
    "unbounded_anyway": "The domain is unbounded, yet approximation succeeds.",
    "unbounded_never": "The domain is unbounded, and approximation fails.",
    "jump_anyway": "The target is discontinuous in its domain, yet approximation succeeds.",
    "jump_never": "The target is discontinuous in its domain, and approximation fails.",
    "anyway": "A hypothesis fails, but the error can still be made as small as we like.",
    "never": "A hypothesis fails, and the error cannot be made as small as we like.",
}


def draw(rng: Random) -> Variant:
    alpha = [between(rng, 0.5, 2.5), between(rng, -3, -1), between(rng, -2, -0.5)]
    require(round(sum(alpha), 1) < 0)
    kinds = rng.sample(list(PAIRS), 4)
    require({kind.split("_")[-1] for kind in kinds} == {"covered", "anyway", "never"})
    low = between(rng, -3, 2, 0.5)
    return Variant(
        w=[rng.choice([-5, -3, -2, 2, 3, 5]) for _ in alpha],
        bias=[rng.choice([-2, -1, 1, 2]) for _ in alpha],
        alpha=rng.sample(alpha, 3),
        c=rng.choice([-1, 1]) * between(rng, 0.5, 2),
        eps=between(rng, 2.5, 5, 0.05),
        low=low,
        high=round(low + between(rng, 0.5, 7), 1),
        swing=between(rng, 1.5, 7),
        wave=between(rng, 0.2, 0.95, 0.01),
        lift=between(rng, 1, 4, 1),
        pairs=[rng.choice(PAIRS[kind]).replace("K", str(rng.randint(2, 9))) for kind in kinds],
        _kinds=kinds,
    )


mistakes = {
    "signed_sum": Mistake(
        r"$\sum \alpha_j$, with its signs",
        "One unit can be near $1$ while another is near $0$, so their weights need not cancel.",
    ),
    "size_of_sum": Mistake(
        r"$\lvert\sum \alpha_j\rvert$ for $\sum \lvert\alpha_j\rvert$",
        "Take the absolute values first, and add them afterwards.",
    ),
    "no_bias": Mistake(
        "The output bias left out", "The constant $c$ is part of the network's value, so it counts too."
    ),
    "fixed_eps": Mistake(
        r"$C + 2$ whatever $\varepsilon$ is",
        r"That suits $\varepsilon = 1$. A larger $\varepsilon$ needs a larger gap.",
    ),
    "no_gap": Mistake(
        "The target only reaches the ceiling",
        r"The network may be near its ceiling too. The target must be more than $\varepsilon$ above it.",
    ),
    "zero": Mistake("The point $x = 0$", "$1/x$ has no value there, and $0$ is not in $(0, 1]$."),
    "whole_jump": Mistake(
        "The whole distance between the target's extremes",
        "The network need not equal the highest or the lowest value. Which value is closest to both?",
    ),
    "not_compact": Mistake(
        "A failed hypothesis taken for a failed conclusion",
        "The theorem does not apply here, but approximation may still succeed. "
        "Does the target have a finite limit at each end of its domain?",
    ),
    "continuous_enough": Mistake(
        "Only one hypothesis checked",
        "The target must be continuous, *and* the interval must be bounded and include both its ends.",
    ),
}


def network(v: Variant) -> Network:
    return Network.shallow(v.w, v.bias, v.alpha, v.c)


def witness(
    name: str, label: str, key: Callable[[Network, float], float], undo: Callable[[float], float]
) -> Number:
    """`undo` gives the x at which the target has a value."""
    return Number(
        name,
        label,
        lambda v: key(network(v), v.eps),
        wrong={
            "fixed_eps": lambda v: undo(ceiling(network(v)) + 2),
            "no_gap": lambda v: undo(ceiling(network(v))),
        },
        follows=Follow("g_ceiling", lambda v, C: undo(C + v.eps + 1) if C + v.eps + 1 > 1 else None),
    )


top = Number(
    "g_ceiling",
    "the ceiling $C$ of your network",
    lambda v: ceiling(network(v)),
    wrong={
        "signed_sum": lambda v: sum(v.alpha) + abs(v.c),
        "size_of_sum": lambda v: abs(sum(v.alpha)) + abs(v.c),
        "no_bias": lambda v: sum(map(abs, v.alpha)),
    },
)
near = witness("g_near", r"the $x$ in $(0, 1]$ for the target $1/x$", reciprocal_witness, lambda y: 1 / y)
far = witness("g_far", "the $x > 0$ for the target $x^2$", square_witness, math.sqrt)
least_errors = [
    Number(
        "g_jump",
        r"the target that is $<< low >>$ for $x < 0$ and $<< high >>$ for $x \ge 0$, on $[-1, 1]$",
        lambda v: jump_error(v.high - v.low),
        wrong={"whole_jump": lambda v: v.high - v.low},
    ),
    Number(
        "g_swing",
        r"$<< lift >> + << swing >>\sin(1/x)$ on $(0, 1]$",
        lambda v: v.swing,
        points=0.5,
        wrong={"whole_jump": lambda v: 2 * v.swing},
    ),
    Number(
        "g_wave",
        r"$<< wave >>\sin x$ on $\mathbb{R}$",
        lambda v: v.wave,
        points=0.5,
        wrong={"whole_jump": lambda v: 2 * v.wave},
    ),
]


def verdict(index: int) -> Choice:
    def kind(v: Variant) -> str:
        return v._kinds[index]

    return Choice(
        f"g_pair_{index + 1}",
        f"<< pairs[{index}] >>",
        VERDICTS,
        kind,
        points=0.5,
        retired=["anyway", "never"],
        wrong={
            "not_compact": lambda v: kind(v).replace("anyway", "never") if "anyway" in kind(v) else None,
            "continuous_enough": lambda v: None if kind(v) == "covered" else "covered",
        },
    )


recall = Choice(
    "g_recall",
    "Why can no sigmoid network stay within $1$ of $1/x$ on all of $(0, 1]$?",
    {
        "bounded": "Each network is bounded, and the target is not.",
        "open": "No target can be approximated on an interval that lacks an end.",
        "jump": "The target is discontinuous at a point of $(0, 1]$.",
        "falling": "A network of rising steps cannot fall.",
        "steep": "No target of unbounded slope can be fitted.",
        "unit": "A network's values lie between $0$ and $1$.",
        "one_ceiling": "One constant bounds all networks at once.",
        "smooth": "Each network is smooth, and the target has a corner.",
    },
    "bounded",
    wrong={"not_compact": "open"},
)
exam_recall = Choice(
    "g_exam_recall",
    r"Why can no sigmoid network stay within $1/2$ of $\sin x$ on the whole real line?",
    {
        "limit": "Each network settles to a limit far to the right.",
        "bounded": "Each network is bounded, and the target is not.",
        "negative": "The target takes negative values, and a network cannot.",
        "monotone": "Each network is monotone, and the target is not.",
        "domain": "No target can be approximated on the whole real line.",
        "slope": "Each network has a bounded slope, and the target does not.",
        "unit": "A network's values lie between $0$ and $1$.",
        "corner": "Each network is smooth, and the target is not.",
    },
    "limit",
)

problem = Problem(
    "When the hypotheses fail",
    draw,
    [
        Part("ceiling", "Above the ceiling", [top, near, far], minutes=9),
        Part("reciprocal", "A witness near zero", [Code("reciprocal_witness")], minutes=8),
        Part("square", "A witness far away", [Code("square_witness")], minutes=4),
        Part("least", "The least possible error", least_errors, minutes=9),
        Part("classify", "Which can be approximated?", [verdict(index) for index in range(4)], minutes=8),
        Part("recall", "Recall", [recall], minutes=1),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    withheld=["activations", "network", "witnesses"],
)
