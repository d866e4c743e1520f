import math
from collections.abc import Callable
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import sigmoid
from uatkit.steps import logit


def draw(rng: Random) -> Variant:
    def either_sign(low: float, high: float, step: float = 0.1) -> float:
        return rng.choice([-1, 1]) * between(rng, low, high, step)

    alpha, share = either_sign(1.5, 5, 0.5), between(rng, 0.1, 0.9, 0.01)
    require(0.4 <= abs(logit(share)) <= 2.5)
    return Variant(
        alpha=alpha,
        bias=either_sign(0.4, 2.5),
        x=either_sign(2, 9, 1),
        level=round(alpha * share, 3),
        other_alpha=either_sign(1.5, 5, 0.5),
        other_bias=either_sign(0.4, 2.5),
        live_w=either_sign(2, 4, 1),
        c=either_sign(0.5, 3),
    )


mistakes = {
    "half": Mistake(
        r"$\alpha/2$, as if $z$ were $0$",
        r"$w = 0$ removes $x$ from $z = wx + \text{bias}$, but not the bias.",
    ),
    "zero": Mistake(
        "A dead unit taken to be $0$", r"The unit does not depend on $x$, but $\sigma$ is never $0$."
    ),
    "no_sigmoid": Mistake(r"$\sigma$ left out", r"The bias still passes through $\sigma$."),
    "mirrored": Mistake(
        r"$\sigma(-\text{bias})$ for $\sigma(\text{bias})$",
        "A bias is added to $wx$, so it keeps its sign. Only a center is subtracted.",
    ),
    "no_alpha": Mistake(r"$\alpha$ left out", r"Multiply the value of $\sigma$ by the output weight."),
    "alpha_inside": Mistake(
        r"$\alpha$ inside $\sigma$", r"Apply $\sigma$ first, and multiply by $\alpha$ afterwards."
    ),
    "no_logit": Mistake(
        "The logarithm in place of the logit", r"Solve $1/(1 + e^{-z}) = p$ for $z$, step by step."
    ),
    "lost_c": Mistake(
        "The old output bias lost", "The dead units add to the constant that was already there."
    ),
}

Method = Callable[[float, float], float]
WRONG_VALUES: dict[str, Method] = {
    "half": lambda alpha, bias: alpha / 2,
    "zero": lambda alpha, bias: 0,
    "no_sigmoid": lambda alpha, bias: alpha * bias,
    "mirrored": lambda alpha, bias: alpha * sigmoid(-bias),
    "no_alpha": lambda alpha, bias: sigmoid(bias),
    "alpha_inside": lambda alpha, bias: sigmoid(alpha * bias),
}


def dead_value(alpha: float, bias: float) -> float:
    return alpha * sigmoid(bias)


def of_one(method: Method) -> Callable[[Variant], float]:
    return lambda v: method(v.alpha, v.bias)


def of_both(method: Method) -> Callable[[Variant], float]:
    return lambda v: method(v.alpha, v.bias) + method(v.other_alpha, v.other_bias)


value = Number(
    "c_value",
    "$u(<< x >>)$",
    of_one(dead_value),
    wrong={name: of_one(method) for name, method in WRONG_VALUES.items()},
)
share = Number(
    "c_share",
    r"the value that $\sigma(\text{bias})$ must have",
    lambda v: v.level / v.alpha,
    wrong={"no_alpha": lambda v: v.level},
)
bias = Number(
    "c_bias",
    "the new bias",
    lambda v: logit(v.level / v.alpha),
    wrong={
        "no_sigmoid": lambda v: v.level / v.alpha,
        "mirrored": lambda v: -logit(v.level / v.alpha),
        "no_logit": lambda v: math.log(v.level / v.alpha),
    },
    follows=Follow("c_share", lambda v, share: None if share == 0.5 else logit(share)),
)
dead_sum = Number(
    "c_dead",
    "the sum of the terms whose units have $w = 0$",
    of_both(dead_value),
    wrong={name: of_both(method) for name, method in WRONG_VALUES.items()},
    follows=Follow("c_value", lambda v, value: value + dead_value(v.other_alpha, v.other_bias)),
)
folded = Number(
    "c_folded",
    "the new output bias $c'$",
    lambda v: v.c + dead_sum.key(v),
    wrong={"zero": lambda v: v.c, "lost_c": dead_sum.key},
    follows=Follow("c_dead", lambda v, dead: v.c + dead),
)
recall = Choice(
    "c_recall",
    r"Set $w = 0$ in the center form, $\sigma(w(x - \text{center}))$. "
    "Which constants can you get by choosing the center?",
    {
        "half": "Only $1/2$.",
        "between": "Every number strictly between $0$ and $1$.",
        "zero": "Only $0$.",
        "any": "Every real number.",
        "one": "Only $1$.",
        "ends": "Only $0$ and $1$.",
        "three": "Only $0$, $1/2$ and $1$.",
        "closed": "Every number from $0$ to $1$, both included.",
    },
    "half",
    wrong={"zero": "zero"},
)
exam_recall = Choice(
    "c_exam_recall",
    "A network has three sigmoid units, all with $w = 0$, and no output bias. "
    "Which functions can you get by choosing its biases and output weights?",
    {
        "constants": "Exactly the constant functions.",
        "unit": "Exactly the constants strictly between $0$ and $1$.",
        "three": "Exactly the constants strictly between $0$ and $3$.",
        "positive": "Exactly the positive constants.",
        "nonzero": "Exactly the constants other than $0$.",
        "lines": "Exactly the straight lines.",
        "stairs": "Exactly the staircases with up to three steps.",
        "zero": "Only the constant $0$.",
    },
    "constants",
)

problem = Problem(
    "A zero w leaves a constant",
    draw,
    [
        Part("value", "The value of a dead unit", [value], minutes=6),
        Part("solve", "Choosing the constant", [share, bias], minutes=4),
        Part("fold", "Folding by hand", [dead_sum, folded], minutes=5),
        Part("unit", "A dead unit in code", [Code("dead_unit")], minutes=3),
        Part("level", "The bias in code", [Code("bias_for_level")], minutes=4),
        Part("tidy", "Folding in code", [Code("fold_dead_units")], minutes=10),
        Part("recall", "Recall", [recall], minutes=1),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    withheld=["activations", "network", "steps"],
)
