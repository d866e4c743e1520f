from functools import partial
from typing import Any

import numpy as np

from autograder.bank import Case, Draw, Student, Variant, Wrong, as_network, check, require_close, require_fit
from uatkit import Network, Target, sigmoid
from uatkit.steps import logit

from .drawn_targets import interval, line, strictly, target_within, tidy
from .problem import MAX_NEURONS


def probability(draw: Draw, wide: bool) -> Target:
    """A target just inside the question's limits, so that rounding its numbers cannot take it outside."""
    return target_within(draw, *interval(draw, wide), 0.051, 0.949, most_rise=3.999)


def targets_and_points(draw: Draw) -> Case:
    target = probability(draw, wide=True)
    shares = draw.several(1, 40, lambda: draw.number(0, 1))
    x = [tidy(target.a + share * (target.b - target.a)) for share in shares]
    return target, np.clip(x, target.a, target.b)


def own_points(v: Variant) -> Case:
    target = Target(**v.target)
    return target, np.linspace(target.a, target.b, 5)


@check(
    "lifted_values",
    inputs=targets_and_points,
    edges=[(line(0.45, 0.5, -1, 1), np.array([1, -1, 0, 0, 0.001])), (line(0, 0.25), np.array([0, 1]))],
    own=own_points,
)
def test_lift(student: Student, case: Case) -> None:
    """It lifts your target and others."""
    target, x = case
    require_close(student(target, x), logit(target(x)))


def as_squashed(value: Any) -> Network:
    network = as_network(value, depth=None)
    count = network.neurons
    assert count <= MAX_NEURONS, f"It has {count} neurons, and may have at most {MAX_NEURONS}."
    W, b = network.layers[-1]
    if not network.depth or W.size != 1:
        raise Wrong("The last hidden layer should be a single unit.", "no_squash")
    # 1 − σ(−f) is σ(f) too.
    assert (W.item(), b.item()) in ((1, 0), (-1, 1)), (
        f"The output layer should have weight 1 and bias 0, and not {W.item()} and {b.item()}."
    )
    return network


def wrong_lift(network: Network, target: Target, eps: float) -> str | None:
    """The mistake whose output this network follows, if there is one."""
    x = np.linspace(target.a, target.b, 101)
    p, output = target(x), network(x)
    lifts = {"sigma_lift": sigmoid(p), "log_lift": np.log(p), "reversed_logit": -logit(p), "no_lift": p}
    distance = {name: np.abs(output - sigmoid(lift)).max() for name, lift in lifts.items()}
    nearest = min(distance, key=distance.__getitem__)
    return nearest if distance[nearest] < min(eps, np.abs(output - p).max() / 2) else None


def require_probability_fit(student: Student, target: Target, eps: float) -> None:
    network = as_squashed(student(target, eps))
    try:
        require_fit(network, target, strictly(eps))
    except Wrong as failure:
        failure.mistake = wrong_lift(network, target, eps)
        raise


def fits(draw: Draw, wide: bool, least_eps: float, most_eps: float) -> Case:
    return probability(draw, wide), draw.number(least_eps, most_eps)


@check(
    "probability_network",
    2,
    inputs=partial(fits, wide=False, least_eps=0.04, most_eps=0.06),
    samples=3,
    own=lambda v: (Target(**v.target), v.eps),
)
def test_own_target(student: Student, case: Case) -> None:
    """It ends in a sigmoid and fits your target, and others."""
    require_probability_fit(student, *case)


@check(
    "probability_network",
    2,
    inputs=partial(fits, wide=True, least_eps=0.02, most_eps=0.04),
    samples=3,
    edges=[
        (Target("trigonometric", (0.4499, 8890, 0, 0.5), 0, 0.001), 0.02),  # at every limit at once
        (Target("trigonometric", (0.05, 0.079, 1, 0.5), -500, 500), 0.02),  # small, but quick
        (Target("kinked", (-1.79, 100.5, 0, 0.949), 100, 101), 0.02),
        (Target("root", (0.25, 0.001, 0.043)), 0.02),  # steep only where it is near 0
        (line(0, 0.9), 0.02),
        (line(0.0002, 0.4, 0, 1000), 0.02),  # long and gentle
        (Target("trigonometric", (0.4499, 0.00919, 0, 0.5), -3271.3, -2304.3), 0.02),  # long, and far from 0
    ],
)
def test_tight_tolerance(student: Student, case: Case) -> None:
    """It also fits other targets at the smallest tolerances."""
    require_probability_fit(student, *case)
