import math
from dataclasses import asdict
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
from uatkit import Target, sigmoid
from uatkit.bounds import slope_bound, value_range
from uatkit.corollaries import inner_tolerance
from uatkit.steps import logit

MAX_NEURONS = 1500
EXAMPLE = Target("trigonometric", (0.4, 2 * math.pi, 0, 0.5))


def draw_target(rng: Random) -> Target:
    """A target within [0.05, 0.95], whose slope bound times its length is at most 4."""
    family = rng.choice(["polynomial", "trigonometric", "exponential", "root", "kinked"])
    while True:
        a, length = between(rng, -1, 1, 0.5), between(rng, 1, 2, 0.5)
        A, c = rng.choice([-1, 1]) * between(rng, 0.2, 0.6, 0.05), between(rng, 0.1, 0.9, 0.05)
        params = {
            "polynomial": (c, between(rng, -0.5, 0.5), A),
            "trigonometric": (A, between(rng, 2, 5, 0.5), 0, c),
            "exponential": (A, rng.choice([-1.5, -1, -0.5, 0.5, 1]), c),
            "root": (A, 0.25 - a, c),
            "kinked": (A, round(a + between(rng, 0.2, 0.8), 1), 0, c),
        }
        target = Target(family, params[family], a, a + length)
        lo, hi = value_range(target)
        if lo >= 0.05 and hi <= 0.95 and hi - lo >= 0.4 and slope_bound(target) * length <= 4:
            return target


def draw(rng: Random) -> Variant:
    target = draw_target(rng)
    x0 = between(rng, target.a, target.b)
    p = float(target(x0))
    require(abs(p - 0.5) > 0.08)
    return Variant(
        target=asdict(target),
        formula=target.latex,
        eps=between(rng, 0.02, 0.06, 0.001),
        x0=x0,
        z=round(float(logit(p)) + rng.choice([-1, 1]) * between(rng, 0.2, 1.5), 1),
        k=rng.choice([between(rng, 0.2, 0.9, 0.05), between(rng, 1.2, 5)]),
        max_neurons=MAX_NEURONS,
    )


def height(v: Variant) -> float:
    """T(x0). It is not stored with the draw, since its last digit depends on the processor."""
    return float(Target(**v.target)(v.x0))


mistakes = {
    "sigma_lift": Mistake(
        r"Lifting with $\sigma$ itself", r"The final $\sigma$ must undo the lift, so the lift is its inverse."
    ),
    "log_lift": Mistake(
        r"$\ln T$ in place of the logit",
        r"Try your lift on $1/2$, and then apply $\sigma$. Do you get $1/2$ back?",
    ),
    "reversed_logit": Mistake(
        "The fraction in the logit inverted",
        r"$\sigma$ is increasing, so its inverse is too. A value above $1/2$ must have a positive lift.",
    ),
    "no_lift": Mistake(
        "No lift",
        r"If the inner network is close to $T$, the output is close to $\sigma(T)$, and not to $T$.",
    ),
    "no_squash": Mistake(
        r"No final $\sigma$",
        r"The inner network approximates the lift. Apply $\sigma$ to it to get an approximation of $T$.",
    ),
    "quarter": Mistake(
        "The slope bound used backwards",
        "The output error is at most the slope times the inner error. Solve that for the inner error.",
    ),
    "slope_ignored": Mistake(
        "The slope left out",
        "The last unit multiplies an error by at most its greatest slope. What is that slope?",
    ),
    "strictness": Mistake(
        "A gap in a proof taken for a false result",
        "An activation with a flat stretch has no inverse. But must the output equal the target exactly?",
    ),
    "same_proof": Mistake(
        "An inverse that does not exist",
        "Which input would the inverse choose for the height of the flat stretch?",
    ),
}

lift = Number(
    "x1_lift",
    r"the value that $f(<< x0 >>)$ would need, for the output to equal $T(<< x0 >>)$ exactly",
    lambda v: logit(height(v)),
    wrong={
        "sigma_lift": lambda v: sigmoid(height(v)),
        "log_lift": lambda v: math.log(height(v)),
        "reversed_logit": lambda v: -logit(height(v)),
        "no_lift": lambda v: height(v),
    },
)
error = Number(
    "x1_error",
    "the absolute error of the output at $x = << x0 >>$, if in fact $f(<< x0 >>) = << z >>$",
    lambda v: abs(sigmoid(v.z) - height(v)),
    wrong={"no_squash": lambda v: abs(v.z - height(v))},
)
inner = Number(
    "x1_inner",
    r"$\delta$ when the output is $\sigma(f(x))$",
    lambda v: inner_tolerance(v.eps),
    tolerance=0.0001,
    wrong={"quarter": lambda v: v.eps / 4, "slope_ignored": lambda v: v.eps},
)
scaled = Number(
    "x1_scaled",
    r"$\delta$ when the output is $\sigma(<< k >> f(x))$, and the lift is the $f$ that makes this equal $T$",
    lambda v: inner_tolerance(v.eps) / v.k,
    tolerance=0.0001,
    wrong={"quarter": lambda v: v.eps * v.k / 4, "slope_ignored": lambda v: v.eps},
    follows=Follow("x1_inner", lambda v, delta: delta / v.k),
)
flat = Choice(
    "x1_flat",
    "With the new activation, what happens to the result and to its proof?",
    {
        "proof": "The result still holds, but that proof needs a repair.",
        "result": "The result fails: some targets can no longer be approximated.",
        "nothing": "The result holds, and that proof works word for word.",
        "constants": "The result holds only for targets that never take the height of the flat stretch.",
        "monotone": "The result holds only for monotone targets.",
        "one_side": "The result holds only for targets below $1/2$.",
        "short": "The result holds only if the stretch is short.",
        "line": "The result holds only for targets of one variable.",
        "half": "The result fails, but only for the constant $1/2$.",
    },
    "proof",
    wrong={"strictness": "result", "same_proof": "nothing"},
)
exam_recall = Choice(
    "x1_exam_recall",
    r"How small can the greatest value of $|\varphi(g(x)) - x|$ on $[1/4, 3/4]$ be made?",
    {
        "close": "As small as we like, but not exactly $0$.",
        "exact": "Exactly $0$, with a $g$ that is increasing.",
        "turning": "Exactly $0$, but only with a $g$ that is not monotone.",
        "symmetric": r"Exactly $0$ for some such $\varphi$, but not for others.",
        "smooth": r"As small as we like, but only if $\varphi$ is differentiable.",
        "floor": r"No smaller than some positive number that depends on $\varphi$.",
        "quarter": "As small as $1/4$, but no smaller.",
        "eighth": "As small as $1/8$, but no smaller.",
    },
    "close",
    wrong={"same_proof": "exact", "strictness": "floor"},
)

problem = Problem(
    "Targets between 0 and 1",
    draw,
    [
        Part("lift", "The lift at one point", [lift, error], minutes=10),
        Part("tolerance", "How good must the inner fit be?", [inner, scaled], minutes=8),
        Part("values", "The lift in code", [Code("lifted_values")], minutes=5),
        Part(
            "network",
            "A network that stays between 0 and 1",
            [Code("probability_network", compare=False)],
            minutes=30,
        ),
        Part("ends", "Targets that touch 0", [Essay("x1_ends")], minutes=10),
        Part("recall", "Recall: a flat stretch", [flat], minutes=4),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=4, instead_of="recall")],
    public=["activations", "network", "targets", "bounds", "certify", "levels"],
    withheld=["corollaries", "staircases", "steps", "theorem"],
    min_variants=500,
)
