from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import sigmoid
from uatkit.steps import bias_of, step


def draw(rng: Random) -> Variant:
    w, center = between(rng, -3, -0.5, 0.05), between(rng, -3, 3)
    before, after = between(rng, 0.2, 2.5), between(rng, 0.2, 2.5)
    require(w != -1 and center != 0 and before != after)
    require(all(0.4 <= -w * distance <= 3 for distance in (before, after)))
    other_alpha, other_w = rng.choice([-4, -3, -2, 2, 3, 4]), rng.choice([-5, -3, -2, 2, 3, 5])
    return Variant(
        w=w,
        center=center,
        left=round(center - before, 1),
        right=round(center + after, 1),
        other_alpha=other_alpha,
        other_w=other_w,
        alpha=rng.choice([-1, 1]) * between(rng, 1.5, 5),
        c=rng.choice([-1, 1]) * between(rng, 0.2, 3),
        eps=rng.choice([0.01, 0.02, 0.05, 0.1]),
        _side="above" if other_alpha > 0 else "below",
    )


mistakes = {
    "not_mirrored": Mistake(
        "The minus sign of $w$ dropped", "With $w < 0$, $z$ is positive to the *left* of the center."
    ),
    "negated": Mistake(
        r"$-\sigma(z)$ for $\sigma(-z)$",
        r"The minus sign is inside $\sigma$, whose values always lie between $0$ and $1$.",
    ),
    "reciprocal": Mistake(
        r"$1/\sigma(z)$ for $\sigma(-z)$",
        r"$e^{-z}$ is $1/e^z$, but $\sigma$ has no such rule. Its values never exceed $1$.",
    ),
    "center_added": Mistake(
        r"The center added, $\sigma(w(x + \text{center}))$",
        "A negative $w$ does not move the center. It is still subtracted from $x$.",
    ),
    "no_brackets": Mistake(
        r"Missing brackets, $\sigma(wx - \text{center})$", "$w$, with its sign, multiplies the center too."
    ),
    "one_sign": Mistake(
        "Only one of the two signs considered",
        r"A negative $w$ flips the graph left to right, and a negative $\alpha$ flips it upside down.",
    ),
    "same_unit": Mistake("The same direction again", "Where $s$ falls, $1 - s$ has to rise."),
    "bias_kept": Mistake(
        "The sign of $w$ changed, but not that of the bias", r"$-z$ negates all of $z = wx + \text{bias}$."
    ),
    "alpha_kept": Mistake(
        r"$\alpha$ kept its sign",
        r"Replacing $-z$ by $z$ reverses the direction of the step. The output weight must undo that.",
    ),
    "lost_alpha": Mistake(
        r"$\alpha$ lost from the new constant",
        r"Replace $\sigma(-z)$ by $1 - \sigma(z)$ in brackets, and multiply out *both* terms.",
    ),
    "added_one": Mistake(
        "The constant raised by $1$", r"The $1$ in $1 - \sigma(z)$ is multiplied by $\alpha$ as well."
    ),
    "too_gentle": Mistake(
        "In the right place, but not steep enough",
        r"The closer the points and the smaller $\varepsilon$, the steeper the step has to be.",
    ),
}


def value_at(side: str) -> Number:
    def x(v: Variant) -> float:
        return getattr(v, side)

    def rising(v: Variant) -> float:
        return sigmoid(-v.w * (x(v) - v.center))

    return Number(
        f"b_{side}",
        f"$s(<< {side} >>)$",
        lambda v: step(v.w, v.center)(x(v)),
        wrong={
            "not_mirrored": rising,
            "negated": lambda v: -rising(v),
            "reciprocal": lambda v: 1 / rising(v),
            "center_added": lambda v: sigmoid(v.w * (x(v) + v.center)),
            "no_brackets": lambda v: sigmoid(v.w * x(v) - v.center),
        },
    )


def heading(v: Variant, slope: float) -> str:
    """Variants issued without `_side` ask only for the direction, and not on which side of 0 it runs."""
    way = "rises" if slope > 0 else "falls"
    return f"{way}_{v._side}" if hasattr(v, "_side") else way


direction = Choice(
    "b_direction",
    r"As $x$ grows, what does $<< other_alpha >>\,\sigma(<< other_w >>x + 1)$ do?",
    {
        "rises": "It rises all the way.",
        "falls": "It falls all the way.",
        "rises_above": "It rises from $0$ to $<< other_alpha | abs >>$.",
        "rises_below": "It rises from $-<< other_alpha | abs >>$ to $0$.",
        "falls_above": "It falls from $<< other_alpha | abs >>$ to $0$.",
        "falls_below": "It falls from $0$ to $-<< other_alpha | abs >>$.",
        "rises_across": "It rises from $-<< other_alpha | abs >>$ to $<< other_alpha | abs >>$.",
        "falls_across": "It falls from $<< other_alpha | abs >>$ to $-<< other_alpha | abs >>$.",
        "hill": "It rises and then falls.",
        "valley": "It falls and then rises.",
    },
    lambda v: heading(v, v.other_alpha * v.other_w),
    retired=["rises", "falls"],
    wrong={
        "one_sign": lambda v: (
            heading(v, -v.other_alpha * v.other_w) if min(v.other_alpha, v.other_w) < 0 else None
        )
    },
)
partner_w = Number("b_partner_w", "$w'$", lambda v: -v.w, wrong={"same_unit": lambda v: v.w})
partner_bias = Number(
    "b_partner_bias",
    r"$\text{bias}'$",
    lambda v: bias_of(-v.w, v.center),
    wrong={"bias_kept": lambda v: bias_of(v.w, v.center), "no_brackets": lambda v: -v.center},
    follows=Follow("b_partner_w", lambda v, w: bias_of(w, v.center)),
)
new_alpha = Number("b_alpha", r"$\alpha'$", lambda v: -v.alpha, wrong={"alpha_kept": lambda v: v.alpha})
new_c = Number(
    "b_c",
    "$c'$",
    lambda v: v.c + v.alpha,
    wrong={"lost_alpha": lambda v: v.c, "added_one": lambda v: v.c + 1},
    follows=Follow("b_alpha", lambda v, alpha: v.c - alpha),
)
recall = Choice(
    "b_recall",
    "A library forbids negative $w$, but allows any biases, output weights and output bias. "
    "Which sigmoid networks with one hidden layer can it still express?",
    {
        "all": "All of them, with no extra units.",
        "rising": "Only those that never fall.",
        "double": "All of them, but some need twice as many units.",
        "positive": "Only those that are never negative.",
        "one_more": "All of them, but some need one extra unit for the constant.",
        "monotone": "Only the monotone ones, rising or falling.",
        "one_way": "Only those whose $w$ all have the same sign.",
        "bounded": "Only those whose values lie between $0$ and $1$.",
    },
    "all",
    wrong={"one_sign": "rising"},
)
exam_recall = Choice(
    "b_exam_recall",
    r"You change the sign of $w$ in $\sigma(wx + \text{bias})$, and keep the bias. Neither is $0$. "
    "What happens to the graph?",
    {
        "axis": "It is mirrored in the vertical line $x = 0$.",
        "center": "It is mirrored in the vertical line through its center.",
        "floor": "It is mirrored in the horizontal line at height $0$.",
        "half": "It is mirrored in the horizontal line at height $1/2$.",
        "turned": "It is turned half a turn about the origin.",
        "slides": "It slides sideways, and keeps its direction.",
        "lower": "It moves down by $1$.",
        "same": "Nothing changes.",
    },
    "axis",
)

problem = Problem(
    "A negative w mirrors the step",
    draw,
    [
        Part("values", "Values and direction", [value_at("left"), value_at("right"), direction], minutes=9),
        Part("complement", "The complementary unit", [partner_w, partner_bias], minutes=3),
        Part("rewrite", "Rewriting a unit", [new_alpha, new_c], minutes=4),
        Part("rising", "Removing every negative w", [Code("without_negative_w")], minutes=12),
        Part("falling", "Designing a falling step", [Code("falling_step")], minutes=12),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    withheld=["activations", "network", "steps"],
)
