import math
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import Target
from uatkit.steps import logit


def draw(rng: Random) -> Variant:
    x0 = between(rng, 0.1, 0.9, 0.01)
    x1 = between(rng, 0.1, 0.9, 0.01)
    v = Variant(
        # Small enough that a wasteful literal cover needs under half of the neurons allowed.
        wave=[between(rng, 0.26, 0.34, 0.02), between(rng, 3.5, 4.5, 0.25), between(rng, 0.25, 6, 0.25)],
        coarse=rng.choice([0.09, 0.1, 0.11]),
        fine=rng.choice([0.03, 0.035]),
        x0=x0,
        x1=x1,
        eps=rng.choice([0.01, 0.02, 0.05, 0.1]),
        N=rng.randint(3, 60),
        E=between(rng, 0.6, 4.8, 0.04),
        goal=rng.choice([1, 2, 5]) / 10 ** rng.randint(2, 6),
        H=rng.choice([0.85, 0.9, 0.95]),
    )
    v.excess = round(v.E * rng.choice([0.5, 0.7, 0.9]), 2)
    require(abs(x1 - x0) > 0.145 and v.E != 1 and 0.05 < rounds(v, 3 / 4) % 1 < 0.95)
    return v


def target_of(v: Variant) -> Target:
    return Target("trigonometric", v.wave)


def rounds(v: Variant, factor: float) -> float:
    """Variants issued without a `goal` ask for their fine tolerance."""
    return math.log(getattr(v, "goal", v.fine) / v.E) / math.log(factor)


mistakes = {
    "one_tail": Mistake(
        "Only half of the climb counted",
        r"The unit must climb from $\varepsilon$ to $1/2$, and then on to $1 - \varepsilon$.",
    ),
    "always_rising": Mistake("A unit that always rises", "If $x_1$ is left of $x_0$, the unit has to fall."),
    "leaks_add": Mistake(
        r"$\varepsilon$ in place of $\varepsilon/N$",
        "Every term is a little above $0$ where it should be low, and those small values add up.",
    ),
    "h_for_H": Mistake(
        "$h$ in place of $H$", "Where pieces of the cover overlap, their terms add up to more than $1$."
    ),
    "empty_set": Mistake(
        "No answer for an empty set",
        "An empty set puts no condition on the network. What is the simplest network that meets the rest?",
    ),
    "swapped": Mistake("$U_+$ and $U_-$ swapped", "$U_+$ is where the network is too high."),
    "fixed_grid": Mistake(
        "Level sets read off a grid",
        "Steep separators leave features that are narrower than a grid's spacing. Check whole intervals.",
    ),
    "alpha_is_E": Mistake(
        r"$\alpha = E$",
        r"A round works whenever $E \le 4\alpha/3$. What is the smallest $\alpha$ that this allows?",
    ),
    "sign_of_H": Mistake(
        "$H$ with the wrong sign", "$H$ is near $1$ where the network is too high. Which way should it move?"
    ),
    "no_half": Mistake(
        r"No $+\alpha/2$", "$H$ is never negative, so on its own it cannot lift a network that is too low."
    ),
    "rounded_down": Mistake("Rounding down", "Check whether that many rounds really reach the tolerance."),
    "padded_staircase": Mistake(
        "A network that its rounds do not build",
        "The network must be the sum of the corrections in the trace. Record each one as you make it.",
    ),
}

steepness = Number(
    "c3_steepness",
    r"the threshold that $\lvert t\rvert$ must exceed, for $x_0 = << x0 >>$ and $x_1 = << x1 >>$",
    lambda v: 2 * logit(1 - v.eps) / abs(v.x1 - v.x0),
    tolerance=0.01,
    wrong={"one_tail": lambda v: logit(1 - v.eps) / abs(v.x1 - v.x0)},
)
share = Number(
    "c3_share",
    r"the $z$ for which $<< N >>$ terms, each equal to $\sigma(z)$, add up to $\varepsilon$",
    lambda v: logit(v.eps / v.N),
    wrong={"leaks_add": lambda v: logit(v.eps)},
)
alpha = Number("c3_alpha", r"$\alpha$", lambda v: 0.75 * v.E, wrong={"alpha_is_E": lambda v: v.E})
after = Number(
    "c3_after",
    "the new value of $f - T$ at a point where it was $<< excess >>$ and where $H = << H >>$",
    lambda v: v.excess - 0.75 * v.E * (v.H - 0.5),
    wrong={
        "sign_of_H": lambda v: v.excess + 0.75 * v.E * (v.H + 0.5),
        "no_half": lambda v: v.excess - 0.75 * v.E * v.H,
    },
    follows=Follow("c3_alpha", lambda v, alpha: v.excess - alpha * (v.H - 0.5)),
)
count = Number(
    "c3_rounds",
    "the least number of rounds that is sure to take the error from $<< E >>$ to below "
    "$<< goal | default(fine) >>$",
    lambda v: math.ceil(rounds(v, 3 / 4)),
    tolerance=0,
    wrong={
        "rounded_down": lambda v: math.floor(rounds(v, 3 / 4)),
        "alpha_is_E": lambda v: math.ceil(rounds(v, 5 / 6)),
    },
)
recall = Choice(
    "c3_recall",
    r"A program finds $U_+$, $U_-$ and the error on 2001 evenly spaced points, and stops when that error "
    "is below $0.1$. What do you know about the true error?",
    {
        "nothing": "It may be well above $0.1$, because the network can spike between the points.",
        "below": "It is below $0.1$, because the network is continuous.",
        "slope": "It is below $0.1$ plus the target's greatest change between two neighbouring points.",
        "smaller": "It is at most the error on the points.",
        "double": "It is below $0.2$, because every point is within half a spacing of one on the grid.",
        "spacing": "It is below $0.1$ plus the spacing of the points.",
        "last_round": "It is below $0.4/3$, because each round cuts the true error by a quarter.",
        "above": "It is sure to be above $0.1$, because a grid always misses the worst point.",
    },
    "nothing",
    wrong={"fixed_grid": "slope"},
)
exam_recall = Choice(
    "c3_exam_recall",
    "Which one further fact would prove that $|f - T| < 0.1$ on all of $[0, 1]$?",
    {
        "slope": "The slope of $f - T$ is between $-50$ and $50$ everywhere.",
        "target": "The slope of $T$ is between $-2$ and $2$ everywhere.",
        "sampled": "The slope of $f - T$ is between $-1$ and $1$ at each of those points.",
        "bounded": "The value of $f - T$ is between $-1$ and $1$ everywhere.",
        "exact": "The value of $f - T$ is exactly $0$ at each of those points.",
        "finer": "The same bound holds on a grid that is $1000$ times as fine.",
        "mean": "The mean of $|f - T|$ over the whole interval is below $0.001$.",
        "smooth": "Both $f$ and $T$ have derivatives of every order.",
    },
    "slope",
    wrong={"fixed_grid": "finer"},
)

problem = Problem(
    "Follow the proof in code ★★",
    draw,
    [
        Part("steepness", "Sharpening by hand", [steepness, share], minutes=10),
        Part("points", "(a) Two points", [Code("sharpen")], minutes=8),
        Part("point_set", "(b) A point and a set", [Code("point_set", compare=False)], minutes=20),
        Part("set_set", "(c) Two sets", [Code("set_set", compare=False)], minutes=35),
        Part("round", "One round by hand", [alpha, after, count], minutes=15),
        Part("sets", "(d) Where the error is large", [Code("trouble_sets", compare=False)], minutes=8),
        Part("correct", "(d) One correction", [Code("correct")], minutes=5),
        Part("report", "(e) Round after round", [Code("run_rounds", compare=False)], minutes=12),
        Part("build", "(e) The whole proof", [Code("build", compare=False, cpu_seconds=60)], minutes=35),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=3, instead_of="recall")],
    public=["activations", "network", "targets", "bounds", "certify", "levels"],
    withheld=["lemmas", "theorem"],
    min_variants=200,
)
