import math
from random import Random

from autograder.bank import Choice, Code, Essay, Follow, Mistake, Number, Part, Problem, Variant, between
from uatkit import Target
from uatkit.study import scaling_fit

TOLERANCES = (0.3, 0.1, 0.03, 0.01, 0.001)


def draw(rng: Random) -> Variant:
    size, power = rng.uniform(3, 9), rng.uniform(0.7, 1.8)
    trained = [2, rng.choice([2, 3]), rng.choice([3, 4]), rng.randint(5, 10), None]
    return Variant(
        wave=[between(rng, 0.6, 0.9, 0.05), between(rng, 4, 5.5, 0.25), between(rng, 0.25, 6, 0.25)],
        table=[[eps, round(size * eps**-power), n] for eps, n in zip(TOLERANCES, trained, strict=True)],
        tighter=between(rng, 0.002, 0.005, 0.0001),
    )


def target_of(v: Variant) -> Target:
    return Target("trigonometric", v.wave)


def exponent(v: Variant) -> float:
    """Through the rows for 0.1 and 0.01."""
    return scaling_fit([0.1, 0.01], [v.table[1][1], v.table[3][1]])[1]


def growth(v: Variant, p: float) -> float:
    return (0.01 / v.tighter) ** p


mistakes = {
    "divided_twice": Mistake(
        "First-layer gradients divided by $n$ twice",
        "If the residuals already carry the factor $1/n$, add over the samples, and do not average again.",
    ),
    "no_two": Mistake("The factor $2$ left out", "The loss has no $1/2$ in front. Differentiate the square."),
    "rms": Mistake(
        "A mean error in place of the greatest",
        "A small root-mean-square error still allows a large error on a short stretch.",
    ),
    "samples_only": Mistake(
        "The error measured only at sample points", "A network can stray between them. Certify it."
    ),
    "parameters": Mistake(
        "Parameters counted in place of neurons", "A neuron has several weights, but it counts once."
    ),
    "bisection": Mistake(
        "Bisection on the width",
        "A wider run can end up worse than a narrower one, so one failure says nothing about smaller widths.",
    ),
    "exponent_sign": Mistake(
        "The exponent's sign", r"The law is written in $1/\varepsilon$, which grows as $\varepsilon$ shrinks."
    ),
    "semilog": Mistake(
        "A logarithm on one axis only", "A power law is a straight line only when both axes are logarithmic."
    ),
    "inverse_square": Mistake(
        "The exponent taken to be fixed by the proof",
        "The proof does not say how to choose covers or steepness. Measure the exponent from the counts.",
    ),
    "expects_crossover": Mistake(
        "A crossover taken for granted",
        "Compare the sizes row by row. A run that fails has no size, so it is not a larger network.",
    ),
    "needs_width": Mistake(
        "A failed search taken as a lower bound",
        "Training shows what one optimiser found from a few starts. Does that limit what exists?",
    ),
    "more_bumps": Mistake(
        "More bumps taken to be enough", "Compare the width of one bump with the width of its soft edges."
    ),
}

power = Number(
    "c4_exponent",
    "$p$",
    exponent,
    tolerance=0.005,
    wrong={
        "exponent_sign": lambda v: -exponent(v),
        "semilog": lambda v: (v.table[3][1] - v.table[1][1]) / math.log(10),
        "inverse_square": lambda v: 2,
    },
)
factor = Number(
    "c4_growth",
    r"the factor by which that law multiplies $n$ when $\varepsilon$ goes from $0.01$ to $<< tighter >>$",
    lambda v: growth(v, exponent(v)),
    tolerance=0.05,
    wrong={"inverse_square": lambda v: growth(v, 2)},
    follows=Follow("c4_exponent", growth),
)
meaning = Choice(
    "c4_meaning",
    "A classmate follows the same proof on the same target, and measures another exponent. What follows?",
    {
        "choices": "Nothing is wrong: it depends on the covers and steepness chosen.",
        "square": "One of the two has a bug, because the proof gives the exponent $2$.",
        "target": "One of the two has a bug, because the target fixes the exponent.",
        "best": "The smaller exponent is the best that any network can reach.",
        "random": "Nothing is wrong: the proof requires covers drawn at random.",
        "larger": "The larger exponent means more neurons at every tolerance.",
        "missed": "Whoever has the smaller exponent missed a tolerance.",
        "mean": "The true exponent is the mean of the two.",
    },
    "choices",
    wrong={"inverse_square": "square"},
)
winner = Choice(
    "c4_winner",
    "Where does training give the smaller network?",
    {
        "always": "At every tolerance that it reaches.",
        "loose": "Only at loose tolerances: at tight ones its networks are the larger.",
        "tight": "Only at tight tolerances: at loose ones its networks are the larger.",
        "never": "Nowhere.",
        "all_rows": "In every row, the last included.",
        "first": "Only in the first row.",
        "last": "Only in the last row.",
        "middle": "Only in the middle three rows.",
    },
    "always",
    wrong={"expects_crossover": "loose"},
)
failure = Choice(
    "c4_failure",
    "Training failed in the last row, at every width up to $10$. What does that show?",
    {
        "search": "Only that those runs found no such network.",
        "width": "That every such network needs more than $10$ neurons.",
        "depth": "That one hidden layer cannot reach this tolerance.",
        "optimal": "That the construction's network is the smallest possible there.",
        "none": "That no network reaches this tolerance.",
        "eleven": "That $11$ neurons would succeed.",
        "optimiser": "That no optimiser can find such a network.",
        "rough": "That the target is not smooth.",
    },
    "search",
    wrong={"needs_width": "width"},
)
stall = Choice(
    "c4_stall",
    "Why does the error level off?",
    {
        "steepness": "The bumps get narrower, but their sloping edges do not.",
        "slow": "It only seems to: with enough bumps of this steepness it would go to $0$.",
        "rounding": "Rounding errors grow with the number of bumps.",
        "depth": "One hidden layer cannot do better on this target.",
        "gentler": "The edges are too steep: gentler ones would go on improving.",
        "heights": "The heights should be taken at the left ends of the cells.",
        "negative": "Each bump is positive, so the sum cannot follow a target below $0$.",
        "corners": "The target has sharp corners that no bump can follow.",
    },
    "steepness",
    wrong={"more_bumps": "slow"},
)
exam_recall = Choice(
    "c4_exam_recall",
    "You keep the $20$ cells, and let $w$ grow without limit. What happens to the error?",
    {
        "cells": "It tends to a positive limit, because the target varies within a cell.",
        "depth": "It tends to a positive limit, because one hidden layer cannot fit this target.",
        "negative": "It tends to a positive limit, because the sum is never negative.",
        "edges": "It tends to $0$, because the sloping edges take up less and less room.",
        "midpoints": "It tends to $0$, because the heights are exact at the midpoints.",
        "gaps": "It tends to $1$, because the sum falls to $0$ wherever two cells meet.",
        "grows": "It grows without limit, because the slope of the sum does.",
        "same": "It does not change, because the heights of the bumps do not depend on $w$.",
    },
    "cells",
)

problem = Problem(
    "Construction against training ★★★",
    draw,
    [
        Part("gradient", "The gradient", [Code("loss_gradient")], minutes=25),
        Part("train", "Train a network", [Code("train_network", compare=False, cpu_seconds=60)], minutes=35),
        Part("width", "The narrowest success", [Code("least_width")], minutes=8),
        Part("plot", "(a) Neurons against tolerance", [Code("plot_comparison", compare=False)], minutes=15),
        Part("exponent", "(b) An exponent by hand", [power, factor, meaning], minutes=5),
        Part("fit", "(b) Fit the scaling", [Code("fit_power_law")], minutes=7),
        Part(
            "study", "(b) Your own exponent", [Code("size_study", compare=False, cpu_seconds=60)], minutes=25
        ),
        Part("winner", "(c) Where training wins", [winner, failure], minutes=3),
        Part("crossover", "(c) Is there a crossover?", [Code("crossover")], minutes=10),
        Part("why", "(d) Why?", [Essay("c4_why", points=3)], minutes=12),
        Part("bumps", "A table to reproduce", [Code("bump_error")], minutes=12),
        Part("stall", "Recall: explain the table", [stall], minutes=3),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=3, instead_of="stall")],
    public=["activations", "network", "targets", "bounds", "certify", "levels"],
    withheld=["training", "study", "staircases"],
    min_variants=200,
)
