import math
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import sigmoid
from uatkit.steps import bias_of, center_of, crossing, logit, step


def draw(rng: Random) -> Variant:
    w, center = between(rng, 0.5, 3), between(rng, -3, 3)
    before, after = between(rng, 0.2, 2.5, 0.05), between(rng, 0.2, 2.5, 0.05)
    require(w != 1 and center != 0 and before != after)
    require(all(0.4 <= w * distance <= 3 for distance in (before, after)))
    return Variant(
        w=w,
        center=center,
        left=round(center - before, 2),
        right=round(center + after, 2),
        p=rng.choice([between(rng, 0.05, 0.4, 0.01), between(rng, 0.6, 0.95, 0.01)]),
        other_w=rng.choice([1.25, 1.6, 2, 2.5, 4, 5, 8]),
        other_bias=rng.choice([-1, 1]) * between(rng, 1, 9.8, 0.2),
    )


mistakes = {
    "center_as_bias": Mistake(
        r"The center used as a bias, $\sigma(wx + \text{center})$",
        "The center is subtracted from $x$ first, and the difference is then multiplied by $w$.",
    ),
    "no_brackets": Mistake(
        r"Missing brackets, $\sigma(wx - \text{center})$",
        r"$w$ multiplies the center too. Try $x = \text{center}$: you should get exactly $1/2$.",
    ),
    "center_added": Mistake(
        r"The center added, $\sigma(w(x + \text{center}))$",
        "To move a graph to the right, subtract from $x$.",
    ),
    "mirrored": Mistake(
        r"The mirror image, $\sigma(-z)$",
        "The exponent in the denominator is $-z$. With $w > 0$ the step is above $1/2$ right of its center.",
    ),
    "no_w": Mistake("The steepness left out", "The distance from the center is scaled by $w$."),
    "tanh": Mistake(
        r"$\tanh$ in place of $\sigma$", r"$\tanh$ runs from $-1$ to $1$, but $\sigma$ from $0$ to $1$."
    ),
    "hard_step": Mistake("A hard step", r"With a finite $w$, $\sigma$ stays strictly between $0$ and $1$."),
    "sign": Mistake(
        "A lost minus sign", r"Multiply out $w(x - \text{center})$ and compare it with $wx + \text{bias}$."
    ),
    "no_logit": Mistake(
        "The logarithm in place of the logit", r"Solve $1/(1 + e^{-z}) = p$ for $z$, step by step."
    ),
    "overflow": Mistake(
        "The textbook formula overflows",
        r"For very negative $z$, $e^{-z}$ is too large for a float. Raise $e$ only to powers $\le 0$.",
    ),
    "straight_line": Mistake(
        "A straight line through the heights",
        r"The straight line is $wx + \text{bias}$, inside $\sigma$. First find its value at each point.",
    ),
    "w_moves": Mistake(
        "Steepness confused with position", r"At $x = \text{center}$, does $w$ matter at all?"
    ),
}


def value_at(side: str) -> Number:
    def x(v: Variant) -> float:
        return getattr(v, side)

    return Number(
        f"a_{side}",
        f"$s(<< {side} >>)$",
        lambda v: step(v.w, v.center)(x(v)),
        wrong={
            "center_as_bias": lambda v: sigmoid(v.w * x(v) + v.center),
            "no_brackets": lambda v: sigmoid(v.w * x(v) - v.center),
            "center_added": lambda v: sigmoid(v.w * (x(v) + v.center)),
            "mirrored": lambda v: sigmoid(-v.w * (x(v) - v.center)),
            "no_w": lambda v: sigmoid(x(v) - v.center),
            "tanh": lambda v: math.tanh(v.w * (x(v) - v.center)),
            "hard_step": lambda v: x(v) > v.center,
        },
    )


bias = Number(
    "a_bias",
    "the bias of your step $s$",
    lambda v: bias_of(v.w, v.center),
    wrong={
        "sign": lambda v: v.w * v.center,
        "center_as_bias": lambda v: v.center,
        "no_w": lambda v: -v.center,
    },
)
center = Number(
    "a_center",
    r"the center of another unit, $\sigma(<< other_w >>x << other_bias | signed >>)$",
    lambda v: center_of(v.other_w, v.other_bias),
    wrong={"sign": lambda v: v.other_bias / v.other_w, "no_w": lambda v: -v.other_bias},
)
z = Number(
    "a_z",
    r"the $z$ with $\sigma(z) = << p >>$",
    lambda v: logit(v.p),
    wrong={"mirrored": lambda v: -logit(v.p), "no_logit": lambda v: math.log(v.p)},
)
x = Number(
    "a_x",
    "the $x$ with $s(x) = << p >>$",
    lambda v: crossing(v.w, v.center, v.p),
    wrong={"no_w": lambda v: v.center + logit(v.p), "center_added": lambda v: logit(v.p) / v.w - v.center},
    follows=Follow("a_z", lambda v, z: v.center + z / v.w),
)
recall = Choice(
    "a_recall",
    "You double $w$ and keep the center. What happens to the graph?",
    {
        "steeper": "It is twice as steep where it crosses $1/2$, and it crosses at the same place.",
        "moves": "It crosses $1/2$ twice as far from the origin.",
        "taller": "It climbs from $0$ to $2$.",
        "wider": "It takes twice as long to climb from $0.1$ to $0.9$.",
        "nearer": "It is twice as steep where it crosses $1/2$, but it crosses half as far from the origin.",
        "fourfold": "It is four times as steep where it crosses $1/2$, and it crosses at the same place.",
        "everywhere": "It is twice as steep at every $x$, far from the center as well as close to it.",
        "same": "Nothing changes, since the center is the same.",
    },
    "steeper",
    wrong={"w_moves": "moves"},
)
exam_recall = Choice(
    "a_exam_recall",
    r"You double $w$ in $\sigma(wx + \text{bias})$, and keep the bias, which is not $0$. "
    "Where does the graph now cross $1/2$?",
    {
        "half": "Half as far from the origin, on the same side.",
        "twice": "Twice as far from the origin, on the same side.",
        "quarter": "A quarter as far from the origin, on the same side.",
        "fourfold": "Four times as far from the origin, on the same side.",
        "half_across": "Half as far from the origin, on the other side.",
        "twice_across": "Twice as far from the origin, on the other side.",
        "same": "At the same place as before.",
        "origin": "At the origin.",
    },
    "half",
)

problem = Problem(
    "Reading one soft step",
    draw,
    [
        Part("values", "Two values", [value_at("left"), value_at("right")], minutes=8),
        Part("forms", "Center and bias", [bias, center], minutes=3),
        Part("solve", "From a height back to x", [z, x], minutes=4),
        Part("sigmoid", "A sigmoid that cannot overflow", [Code("sigmoid")], minutes=10),
        Part("step", "The soft step in code", [Code("soft_step")], minutes=4),
        Part("through", "A unit through two points", [Code("unit_through")], minutes=8),
        Part("recall", "Recall", [recall], minutes=1),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    withheld=["activations"],
)
