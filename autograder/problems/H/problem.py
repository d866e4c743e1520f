import math
from collections.abc import Callable
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import relu
from uatkit.counts import relu_cells_needed
from uatkit.ramps import ramp

Method = Callable[[Variant], float]


def draw(rng: Random) -> Variant:
    k, start, delta = between(rng, 0.5, 4, 0.25), between(rng, -3, 3, 0.5), between(rng, 1, 4, 0.5)
    require(k != 1 and k * delta != 1)
    left, climb, fall = between(rng, -3, 2, 0.5), *rng.sample([0.5, 1, 2, 2.5, 4], 2)
    require(0 not in (left, left + climb, left + climb + fall))
    A, length, eps = (
        between(rng, 1.5, 5, 0.5),
        between(rng, 1.5, 4, 0.5),
        rng.choice([0.0005, 0.001, 0.002, 0.005, 0.01, 0.02]),
    )
    # Near a whole number, rounding on a calculator could move the ceiling.
    require(0.1 < length * math.sqrt(2 * A / (8 * eps)) % 1 < 0.9)
    return Variant(
        base=rng.choice([-1, 1]) * between(rng, 0.5, 4),
        k=k,
        start=start,
        delta=delta,
        before=round(start - between(rng, 0.1, 0.9), 1),
        during=round(start + between(rng, 0.2, delta - 0.2), 1),
        after=round(start + delta + between(rng, 0.5, 3), 1),
        left=left,
        peak=left + climb,
        right=left + climb + fall,
        height=between(rng, 1.5, 5),
        A=A,
        length=length,
        eps=eps,
    )


mistakes = {
    "back_to_zero": Mistake(
        "The ramp taken for a bump",
        "Two sigmoids level off at the same height and cancel. Two ReLUs keep climbing, one above the other.",
    ),
    "plateau_one": Mistake(
        "A climb of $1$",
        r"Unlike $\sigma$, $\rho$ does not level off at $1$. Subtract the two units for a large $x$.",
    ),
    "no_k": Mistake("The slope $k$ left out", r"The ramp climbs for a distance $\delta$, but how fast?"),
    "one_unit": Mistake("The second unit ignored", "Once its input is positive, the second unit counts too."),
    "plus_delta": Mistake(
        r"$+\delta$ for $-\delta$",
        r"The second unit starts to climb later, at $a + \delta$. Mind the brackets.",
    ),
    "no_relu": Mistake(r"$\rho$ left out", r"$\rho$ turns every negative input into $0$."),
    "only_flattens": Mistake(
        "Weights like $(1, -1, 1)$",
        "Cancelling the climb only makes the graph flat. The middle unit must also start the descent.",
    ),
    "slopes": Mistake(
        "Slopes in place of changes of slope",
        "The earlier units are still climbing or falling. A new unit adds to their slope.",
    ),
    "no_start": Mistake(
        "The first height lost", "To the left of every corner, the network is just its output bias."
    ),
    "floor": Mistake(
        "Rounded down", r"With fewer cells, each is wider. Is the bound still at most $\varepsilon$?"
    ),
    "no_square": Mistake(r"$\Delta x$ for $\Delta x^2$", "The bound has the square of the cell's width."),
    "curvature": Mistake(
        "The coefficient used for $f''$", "Differentiate twice, and keep the factor that appears."
    ),
    "per_bump": Mistake(
        "The cost of one bump taken for the cost of a fit",
        "A broken line is not built from bumps. Compare how the two errors shrink with the cells' width.",
    ),
}


def plus_delta(v: Variant, x: float) -> float:
    return relu(v.k * (x - v.start)) - relu(v.k * (x - v.start + v.delta))


def on_base(name: str, label: str, key: Method, wrong: dict[str, Method]) -> Number:
    """The methods give heights above the ramp's base. Variants issued without a `base` start from 0."""

    def raised(method: Method) -> Method:
        return lambda v: getattr(v, "base", 0) + method(v)

    wrong = {mistake: raised(method) for mistake, method in wrong.items()}
    return Number(name, label, raised(key), points=0.5, wrong=wrong)


values = [
    on_base(
        "h_before",
        "$R(<< before >>)$",
        lambda v: ramp(v.start, v.delta, v.k)(v.before),
        wrong={"plus_delta": lambda v: plus_delta(v, v.before), "no_relu": lambda v: v.k * v.delta},
    ),
    on_base(
        "h_during",
        "$R(<< during >>)$",
        lambda v: ramp(v.start, v.delta, v.k)(v.during),
        wrong={
            "plus_delta": lambda v: plus_delta(v, v.during),
            "no_relu": lambda v: v.k * v.delta,
            "no_k": lambda v: v.during - v.start,
        },
    ),
    on_base(
        "h_after",
        "$R(<< after >>)$",
        lambda v: ramp(v.start, v.delta, v.k)(v.after),
        wrong={
            "back_to_zero": lambda v: 0,
            "one_unit": lambda v: v.k * (v.after - v.start),
            "plus_delta": lambda v: plus_delta(v, v.after),
        },
    ),
    on_base(
        "h_plateau",
        r"the limit of $R(x)$ as $x \to \infty$",
        lambda v: v.k * v.delta,
        wrong={"back_to_zero": lambda v: 0, "plateau_one": lambda v: 1, "no_k": lambda v: v.delta},
    ),
]


def climb(v: Variant) -> float:
    return v.height / (v.peak - v.left)


def fall(v: Variant) -> float:
    return v.height / (v.right - v.peak)


weights = [
    Number("h_alpha_1", r"$\alpha_1$", climb, points=0.5),
    Number(
        "h_alpha_2",
        r"$\alpha_2$",
        lambda v: -climb(v) - fall(v),
        wrong={"only_flattens": lambda v: -climb(v), "slopes": lambda v: -fall(v)},
        follows=Follow("h_alpha_1", lambda v, first: -first - fall(v)),
    ),
    Number(
        "h_alpha_3",
        r"$\alpha_3$",
        fall,
        points=0.5,
        wrong={"slopes": lambda v: 0},
        follows=Follow("h_alpha_2", lambda v, second: -climb(v) - second or None),
    ),
]
count = Number(
    "h_units",
    "the least such $M$",
    lambda v: relu_cells_needed(2 * v.A, v.length, v.eps),
    tolerance=0,
    wrong={
        "floor": lambda v: relu_cells_needed(2 * v.A, v.length, v.eps) - 1,
        "curvature": lambda v: relu_cells_needed(v.A, v.length, v.eps),
        "no_square": lambda v: math.ceil(round(2 * v.A * v.length / (8 * v.eps), 9)),
    },
)
recall = Choice(
    "h_recall",
    r"You fit a smooth target to within a tiny $\varepsilon$, once with a sigmoid staircase and once with "
    "a ReLU broken line. Which takes fewer units?",
    {
        "relu": r"The broken line: its count grows like $1/\sqrt{\varepsilon}$ rather than $1/\varepsilon$.",
        "sigmoid": "The staircase: a flat-topped bump takes two sigmoids, but four ReLUs.",
        "same": r"Neither: both counts grow like $1/\varepsilon$, with the same constant.",
        "unbounded": "The staircase: ReLU is unbounded, so it cannot fit a bounded target.",
        "log": r"The broken line: its count grows like $\ln(1/\varepsilon)$ rather than $1/\varepsilon$.",
        "reverse": r"The staircase: its count grows like $1/\sqrt{\varepsilon}$ rather than $1/\varepsilon$.",
        "smooth": "The staircase: only smooth units fit such a target.",
        "square": r"The broken line: its count grows like $1/\varepsilon$ rather than $1/\varepsilon^2$.",
    },
    "relu",
    wrong={"per_bump": "sigmoid"},
)
exam_recall = Choice(
    "h_exam_recall",
    "A network has one input and one hidden layer of $5$ ReLU units. "
    "What is the greatest number of straight pieces that its graph can have, over the whole real line?",
    {
        "six": "$6$",
        "four": "$4$",
        "five": "$5$",
        "seven": "$7$",
        "ten": "$10$",
        "eleven": "$11$",
        "square": "$25$",
        "power": "$32$",
    },
    "six",
)

problem = Problem(
    "ReLU gives ramps",
    draw,
    [
        Part("values", "Along the ramp", values, minutes=9),
        Part("weights", "A hat by hand", weights, minutes=6),
        Part("hat", "A hat in code", [Code("hat_network")], minutes=9),
        Part("trapezoid", "A trapezoid", [Code("trapezoid_network")], minutes=7),
        Part("line", "A broken line through given points", [Code("broken_line_network")], minutes=14),
        Part("count", "Counting units", [count], minutes=4),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    withheld=["activations", "network", "ramps", "counts"],
)
