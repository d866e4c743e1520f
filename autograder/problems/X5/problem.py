import math
from dataclasses import asdict
from random import Random
from statistics import fmean, pvariance, variance

from autograder.bank import Choice, Code, Essay, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import Target

STORIES = {
    "approximation": [
        "No choice of weights brings a network of @ neurons within the tolerance, but a wider one succeeds.",
        "With unlimited data and a perfect search of all weights, a network of @ neurons still misses.",
    ],
    "estimation": [
        "A network matches all @ samples and misses new points badly. Other weights fit everywhere.",
        "Two networks of one size both match the same @ samples. Only one is accurate between them.",
    ],
    "optimisation": [
        "Training a network of @ neurons stalls at a high loss. From another start it fits almost perfectly.",
        "Some network of @ neurons fits the target well, but gradient descent stops at a high loss.",
    ],
}
TOLD = [(gap, story) for gap, stories in STORIES.items() for story in stories]


def wave(A: float, c: float, a: float, length: float) -> Target:
    """One period of a sine, starting from its middle level."""
    omega = 2 * math.pi / length
    return Target("trigonometric", (A, omega, -omega * a, c), a, a + length)


def draw(rng: Random) -> Variant:
    A, c = rng.choice([-1, 1]) * between(rng, 0.6, 2, 0.01), rng.choice([-1, 1]) * between(rng, 0.5, 2, 0.5)
    target = wave(A, c, 0, rng.choice([0.5, 1, 2, 3, 4]))
    ys = [between(rng, -2, 4) for _ in range(4)]
    require(abs(fmean(ys)) >= 0.5 and pvariance(ys) >= 0.5)
    (gap, story), (second_gap, second_story) = rng.choice(TOLD), rng.choice(TOLD)
    require(story != second_story)
    return Variant(
        target=asdict(target),
        formula=target.latex,
        xs=[
            round(target.b * k / 20, 3) for k in (0, *sorted(rng.sample(range(1, 20), rng.randint(5, 8))), 20)
        ],
        tol=rng.choice([0.001, 0.002, 0.005, 0.01, 0.02]),
        ys=ys,
        width=rng.randint(2, 6),
        story=story.replace("@", str(rng.randint(5, 40))),
        second_story=second_story.replace("@", str(rng.randint(5, 40))),
        _A=A,
        _gap=gap,
        _second_gap=second_gap,
    )


mistakes = {
    "whole_swing": Mistake(
        "The whole rise or fall taken for the error",
        "A constant can lie between the high value and the low value. How far is it then from each?",
    ),
    "one_direction": Mistake(
        "Only one direction ruled out", "A neuron may rise or fall, and the better of the two is what counts."
    ),
    "directions_swapped": Mistake(
        "Rises and falls swapped",
        "The error of a function that never falls comes from the places where the target falls.",
    ),
    "good_fit": Mistake(
        "A fit that stays close to the target",
        "Add something that is large between two samples, and almost zero at every sample.",
    ),
    "spike_on_sample": Mistake(
        "The spike touches a sample", "Keep it narrow, and well away from the samples on both sides."
    ),
    "zero_is_stationary": Mistake(
        "Zero weights taken for a zero gradient",
        "Differentiate the loss by the output bias $c$. When is that zero?",
    ),
    "live_units": Mistake(
        "Output weights of zero taken to be enough",
        r"The derivative with respect to $\alpha_j$ depends on how unit $j$ varies over the samples.",
    ),
    "no_two": Mistake("The factor 2 lost", "The derivative of $r^2$ is $2r$."),
    "not_mean": Mistake("The wrong divisor", "The loss is a plain mean over the $n$ samples."),
    "blames_size": Mistake(
        "Every failure blamed on the network's size", "Ask first whether good weights exist at this size."
    ),
}

rising = Number(
    "x5_rising",
    "the least possible error of a function that never falls",
    lambda v: abs(v._A) / (1 if v._A > 0 else 2),
    wrong={
        "whole_swing": lambda v: abs(v._A) * (2 if v._A > 0 else 1),
        "directions_swapped": lambda v: abs(v._A) / (2 if v._A > 0 else 1),
    },
)
monotone = Number(
    "x5_monotone",
    "the least possible error of a monotone function, which may be of either kind",
    lambda v: abs(v._A) / 2,
    wrong={"one_direction": lambda v: abs(v._A), "whole_swing": lambda v: abs(v._A)},
)
slope = Number(
    "x5_slope",
    "the derivative of the loss with respect to $c$, when every parameter is $0$",
    lambda v: -2 * fmean(v.ys),
    wrong={
        "zero_is_stationary": lambda v: 0,
        "no_two": lambda v: -fmean(v.ys),
        "not_mean": lambda v: -2 * sum(v.ys),
    },
)
loss = Number(
    "x5_loss",
    "the least loss that can be reached by changing only $c$, with every other parameter at $0$",
    lambda v: pvariance(v.ys),
    wrong={"not_mean": lambda v: variance(v.ys)},
)


def gaps(v: Variant) -> list[str]:
    """Variants issued without a second story ask about one gap."""
    return [v._gap, v._second_gap] if hasattr(v, "_second_gap") else [v._gap]


def size_blamed(v: Variant) -> str | None:
    blamed = ["approximation"] * len(gaps(v))
    return None if blamed == gaps(v) else "_".join(blamed)


recall = Choice(
    "x5_recall",
    "<% if second_story is defined %>**First:** << story >> **Second:** << second_story >>"
    "<% else %><< story >><% endif %>",
    {name: f"The {name} gap" for name in STORIES}
    | {f"{first}_{second}": f"First {first}, second {second}" for first in STORIES for second in STORIES},
    lambda v: "_".join(gaps(v)),
    retired=list(STORIES),
    wrong={"blames_size": size_blamed},
)
exam_recall = Choice(
    "x5_exam_recall",
    "Which finding, on its own, would prove that there is an optimisation gap?",
    {
        "weights": "Other weights for $20$ neurons give a far lower loss on the same samples.",
        "wider": "Some weights for $200$ neurons give a far lower loss on the same samples.",
        "fewer": "Other weights for $20$ neurons give a far lower loss on half of the samples.",
        "new": "The same weights give a far higher loss on new samples.",
        "easier": "The same weights give a far lower loss on new samples.",
        "restarts": "Ten more runs with $20$ neurons, from other starts, all stop at the same loss.",
        "continuous": "The samples come from a continuous target on a closed interval.",
        "between": "The network is further from the target between the samples than at them.",
    },
    "weights",
)

problem = Problem(
    "Three gaps between theory and practice",
    draw,
    [
        Part("floor", "The least error of a monotone function", [rising, monotone], minutes=12),
        Part(
            "points",
            "Approximation: points that no single neuron fits",
            [Code("defeating_points")],
            minutes=12,
        ),
        Part(
            "overfit",
            "Estimation: right on the samples only",
            [Code("overfit_network", compare=False)],
            minutes=25,
        ),
        Part("loss", "The loss of a constant", [slope, loss], minutes=10),
        Part("stuck", "Optimisation: a network at which training stops", [Code("stuck_network")], minutes=15),
        Part("promise", "What the theorem promises", [Essay("x5_promise")], minutes=10),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    public=["activations", "network", "targets", "bounds", "certify"],
    withheld=["staircases", "training"],
    min_variants=500,
)
