import math
from dataclasses import asdict
from random import Random

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between
from uatkit import Target
from uatkit.bounds import slope_bound, value_range
from uatkit.corollaries import tolerance_per_output

MAX_NEURONS = 2000


def draw_target(rng: Random, a: float, b: float) -> Target:
    """A target that varies by at least 0.6, and whose slope bound times its length is at most 3."""
    while True:
        A, c = rng.choice([-1, 1]) * between(rng, 0.4, 1.5), between(rng, -2, 2, 0.5)
        family, params = rng.choice(
            [
                ("trigonometric", (A, between(rng, 1, 4, 0.5), 0, c)),
                ("exponential", (A, rng.choice([-1, -0.5, 0.5, 1]), c)),
                ("root", (A, 0.5 - a, c)),
                ("kinked", (A, round(a + between(rng, 0.2, 0.8), 1), 0, c)),
            ]
        )
        target = Target(family, params, a, b)
        lo, hi = value_range(target)
        if hi - lo >= 0.6 and slope_bound(target) * (b - a) <= 3:
            return target


def draw(rng: Random) -> Variant:
    m = rng.choice([3, 5, 6])  # At m = 4, √m and m/2 agree.
    a = between(rng, -1, 1, 0.5)
    b = a + between(rng, 1, 2, 0.5)
    targets = [draw_target(rng, a, b) for _ in range(m)]
    return Variant(
        m=m,
        a=a,
        b=b,
        targets=[asdict(target) for target in targets],
        formulas=[target.latex for target in targets],
        eps=between(rng, 0.15, 0.4, 0.001),
        p=rng.choice([1, 2]),
        first=[rng.randint(4, 60) for _ in range(m)],
        second=[rng.randint(2, 20) for _ in range(m)],
        max_neurons=MAX_NEURONS,
    )


mistakes = {
    "not_shared": Mistake(
        "Each output given the whole tolerance",
        "All the outputs can be at their worst at the same point. What is the norm of the error there?",
    ),
    "other_norm": Mistake(
        "The answer for a different norm",
        r"Write out this norm for the error vector $(\delta, \dots, \delta)$.",
    ),
    "multiplied": Mistake(
        "Multiplied in place of divided", "With more outputs, each output must be at least as accurate."
    ),
    "widest": Mistake("The widest network only", "The networks share no hidden neurons: each keeps its own."),
    "dense": Mistake(
        "Connections between different networks", "A neuron is connected only to neurons of its own network."
    ),
    "summed": Mistake(
        "The outputs added together",
        "A sum has one output. Here each network needs a row of its own in the last layer.",
    ),
    "no_output_bias": Mistake("The output biases dropped", "Each network's last layer has a bias too."),
    "deeper": Mistake(
        "Networks chained end to end", "Every network reads the same input. None takes the output of another."
    ),
}

in_max = Number(
    "x2_max",
    r"$\delta$ for the max-norm, $\max_j |e_j|$",
    lambda v: tolerance_per_output(v.eps, v.m),
    wrong={"other_norm": lambda v: v.eps / v.m},
)
in_two = Number(
    "x2_two",
    r"$\delta$ for the 2-norm, $\sqrt{\sum_j e_j^2}$",
    lambda v: tolerance_per_output(v.eps, v.m, 2),
    wrong={
        "not_shared": lambda v: v.eps,
        "other_norm": lambda v: v.eps / v.m,
        "multiplied": lambda v: v.eps * math.sqrt(v.m),
    },
)
in_one = Number(
    "x2_one",
    r"$\delta$ for the 1-norm, $\sum_j |e_j|$",
    lambda v: tolerance_per_output(v.eps, v.m, 1),
    wrong={
        "not_shared": lambda v: v.eps,
        "other_norm": lambda v: v.eps / math.sqrt(v.m),
        "multiplied": lambda v: v.eps * v.m,
    },
)
width = Number(
    "x2_width",
    "the number of neurons in the stack's first hidden layer",
    lambda v: sum(v.first),
    tolerance=0,
    wrong={"widest": lambda v: max(v.first)},
)
neurons = Number(
    "x2_neurons",
    "the total number of hidden neurons in the stack",
    lambda v: sum(v.first) + sum(v.second),
    tolerance=0,
    wrong={"widest": lambda v: max(v.first) + max(v.second)},
    follows=Follow("x2_width", lambda v, width: width + sum(v.second)),
)
weights = Number(
    "x2_weights",
    "the number of nonzero weights between the stack's two hidden layers, not counting biases",
    lambda v: sum(n * k for n, k in zip(v.first, v.second, strict=True)),
    tolerance=0,
    wrong={"dense": lambda v: sum(v.first) * sum(v.second)},
)
recall = Choice(
    "x2_recall",
    "What does stacking then show for $<< m >>$ outputs?",
    {
        "same": "Three hidden layers suffice, in all three norms.",
        "deeper": "It takes $<< 3 * m >>$ hidden layers.",
        "max": "Three hidden layers suffice in the max-norm, but not in the 1-norm.",
        "free": "Three hidden layers suffice, with no more neurons than the widest single output needs.",
        "joining": "It takes a fourth hidden layer to join the outputs.",
        "added": "It takes $<< 3 + m >>$ hidden layers.",
        "two": "Three hidden layers suffice in the 2-norm, but in neither of the others.",
        "whole": r"Three hidden layers suffice, and each output may be wrong by $\varepsilon$ in any norm.",
        "nothing": "Nothing: several outputs need a different kind of proof.",
    },
    "same",
    wrong={"deeper": "deeper", "widest": "free"},
)
exam_recall = Choice(
    "x2_exam_recall",
    "Must their errors also tend to $0$ in the max-norm and in the 1-norm?",
    {
        "both": "Yes in both, whatever the stacks are.",
        "max": "Yes in the max-norm, but not in the 1-norm.",
        "one": "Yes in the 1-norm, but not in the max-norm.",
        "neither": "Not in either of them.",
        "deeper": "Yes in both, but only if the stacks get deeper.",
        "signs": "Yes in both, but only if all the $e_j$ have one sign.",
        "apart": "Yes in both, but only if the outputs are worst at different points.",
        "smooth": "Yes in both, but only for smooth targets.",
    },
    "both",
)

problem = Problem(
    "Targets with several outputs",
    draw,
    [
        Part("tolerances", "Sharing the tolerance", [in_max, in_two, in_one], minutes=12),
        Part("size", "The size of a stack", [width, neurons, weights], minutes=6),
        Part("stack", "Stacking in code", [Code("stack_networks")], minutes=25),
        Part("fit", "A certified vector fit", [Code("vector_network", compare=False)], minutes=25),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    public=["activations", "network", "targets", "bounds", "certify"],
    withheld=["corollaries", "staircases", "theorem"],
    min_variants=500,
)
