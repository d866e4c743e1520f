import math
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from autograder.bank import Case, Draw, Student, Undecided, Variant, Wrong, as_array, as_network, check
from uatkit import Target
from uatkit.certify import BUDGET, certify, certify_range, worst_point
from uatkit.network import Array
from uatkit.sketch import Sketch
from uatkit.training import loss_and_gradient

from .drawn_targets import interval, line, target_within, tidy
from .problem import wave


def plot(target: Target, x: Array, label: str) -> Sketch:
    sketch = Sketch()
    sketch.curve(target, target.a, target.b, "target", dashed=True)
    sketch.points(x, target(x), label)
    return sketch


def waves(draw: Draw) -> Case:
    a, b = interval(draw, wide=True)
    target = wave(draw.sign() * draw.size(1e-3, 1e3), draw.number(-100, 100), a, b - a)
    A, omega, phase, c = target.params
    # The sign of A alone does not say whether the wave starts by rising.
    return (replace(target, params=(A, omega, phase + draw.choice(0, 0, math.pi) + 0.0, c)),)


@check(
    "defeating_points",
    2,
    inputs=waves,
    edges=[
        (wave(-1, 0, 0, 1),),
        (wave(0.001, 50, 1000, 0.5),),
        (wave(-0.001, -50, -1000, 0.5),),
        (Target("trigonometric", (2, 1, 0, 3), math.pi, 3 * math.pi),),
    ],
    own=lambda v: (Target(**v.target),),
)
def test_defeating_points(student: Student, case: Case) -> None:
    """No rising or falling function is close at all the points, for your wave and others."""
    (target,) = case
    a, b, size = target.a, target.b, abs(target.params[0])
    x = np.sort(as_array(student(target)).ravel())
    assert 1 <= len(x) <= 4, f"It should return between one and four numbers, and not {len(x)}."
    rounding = 1e-9 * max(1, b - a)
    assert a - rounding <= x[0] and x[-1] <= b + rounding, f"Every point must lie in [{a:g}, {b:g}]."
    y = target(x)
    # The best monotone fit misses by half of the largest move against its direction.
    misses = {
        "falls": (np.maximum.accumulate(y) - y).max() / 2,
        "rises": (y - np.minimum.accumulate(y)).max() / 2,
    }
    never, needed = min(misses, key=misses.__getitem__), 0.45 * size * (1 - 1e-9)
    if misses[never] >= needed:
        return
    reason = (
        f"A function that never {never} can come within {misses[never]:.4g} of the target at all your "
        f"points. Every monotone function must miss by at least {0.45 * size:.4g}."
    )
    one_direction = misses[never] < size / 100 and max(misses.values()) >= needed
    mistake = "one_direction" if one_direction else None
    raise Wrong(reason, mistake, detail=lambda: Wrong(reason, None, plot(target, x, "your points")))


def samples_at(start: float, gaps: list[float]) -> Array:
    return np.array([tidy(x) for x in accumulate(gaps, initial=start)], dtype=float)


def overfits(draw: Draw, dense: bool) -> Case:
    least_gap, most_gap = (0.005, 5) if dense else (0.05, 1)
    gaps = draw.several(6, 29 if dense else 11, lambda: draw.size(least_gap, most_gap))
    if len(set(gaps)) == 1:
        gaps[-1] *= 2  # The question says that they are uneven.
    xs = samples_at(draw.number(-2, 1) * sum(gaps), gaps)
    margin = draw.choice(0, 0, 0.25) * sum(gaps)  # The samples need not reach the ends.
    target = target_within(draw, tidy(xs[0] - margin), tidy(xs[-1] + margin), -3.99, 3.99, math.inf)
    return target, xs, draw.size(0.001, 0.01) if dense else draw.size(0.01, 0.2)


def level(height: float, gaps: list[float], tol: float) -> Case:
    """A constant target, from which a network never strays by accident."""
    xs = samples_at(0, gaps)
    return line(0, height, xs[0], xs[-1]), xs, tol


def bulge(height: float) -> Case:
    """The target rises or sinks within the first and widest gap, where it can swallow a low spike."""
    xs = samples_at(0, [2, *[0.05, 0.06] * 3])
    return Target("polynomial", (0, 2 * height, -height), xs[0], xs[-1]), xs, 0.02


def require_overfit(student: Student, target: Target, xs: Array, tol: float) -> None:
    network = as_network(student(target, xs, tol))
    assert network.neurons <= 200, f"It has {network.neurons} neurons, and may have at most 200."
    ys, between = target(xs), replace(target, a=xs[0], b=xs[-1])
    misses = np.abs(network(xs) - ys)

    def plotted(reason: str) -> Wrong:
        x = np.sort([*np.linspace(xs[0], xs[-1], 400), *xs, worst_point(network, between).x])
        sketch = plot(between, xs, "samples")
        sketch.add(x, network(x), "your network")
        return Wrong(reason, None, sketch)

    if (missed := misses > tol * (1 + 1e-9)).any():
        found = f"The network misses the sample at x = {xs[misses.argmax()]:g} by {misses.max():.4g}."
        reason = f"{found} It must be within {tol:g}."
        mistake = "spike_on_sample" if misses.max() > 1 and missed.sum() <= 2 else None
        raise Wrong(reason, mistake, detail=lambda: plotted(reason))
    # With a little more than 1, an error of exactly 1 is not left undecided.
    verdict = certify(network, between, 1 + 1e-9, 10 * BUDGET)
    if verdict.status == "undecided":
        raise Undecided("The certifier could neither prove nor refute an error above 1.")
    if verdict:
        reason = "The error must exceed 1 somewhere between the first sample and the last, and it never does."
        has_no_spike = certify_range(network, xs[0], xs[-1], ys.min() - 0.05, ys.max() + 0.05)
        raise Wrong(reason, "good_fit" if has_no_spike else None, detail=lambda: plotted(reason))


@check(
    "overfit_network",
    2,
    inputs=partial(overfits, dense=False),
    samples=3,
    edges=[level(2, [0.1, 0.2, 0.3, 0.1, 0.2, 0.4], 0.02), bulge(0.97), bulge(-0.97)],
    own=lambda v: (Target(**v.target), np.array(v.xs), v.tol),
)
def test_overfit_own(student: Student, case: Case) -> None:
    """It fits the samples and has a large error between them, for your wave and other targets."""
    require_overfit(student, *case)


CLOSEST = [0.005, 0.0051] * 14 + [0.005]


@check(
    "overfit_network",
    inputs=partial(overfits, dense=True),
    samples=4,
    edges=[
        # Neighbouring samples are as close, and their values as far apart, as the question allows.
        (Target("trigonometric", (4, 622, math.pi / 2), 0, 0.15), samples_at(0, CLOSEST), 0.001),
        (Target("trigonometric", (4, 622, math.pi / 2), 0, 6), samples_at(0, [*CLOSEST[:6], 5]), 0.001),
        level(4, CLOSEST, 0.001),
        level(-4, [0.005, 3, 0.005, 0.005, 3, 0.005], 0.001),
        level(0, [5, 0.005, 4, 4, 0.005, 5], 0.001),
        level(-2, CLOSEST[:6], 0.2),
    ],
)
def test_overfit_dense(student: Student, case: Case) -> None:
    """It also works with many samples and the smallest tolerance."""
    require_overfit(student, *case)


def training_sets(draw: Draw) -> Case:
    samples = draw.several(2, 60, lambda: (draw.number(-2, 6), draw.number(-4, 4)))
    xs, ys = np.array(samples, dtype=float).T.copy()
    return xs, ys, draw.count(1, 6)


def own_samples(v: Variant) -> Case:
    return np.array(v.xs), Target(**v.target)(v.xs), v.width


def why_it_moves(weights: dict[str, Any], gradient: Array) -> str | None:
    if any(weights["alpha"]):
        return None
    if abs(gradient[-1]) <= 1e-6:
        return "live_units"
    return None if weights["c"] else "zero_is_stationary"


@check(
    "stuck_network",
    3,
    inputs=training_sets,
    edges=[
        # A unit that is not quite saturated shows it most at an end of the range, or at 0.
        (np.array([-2.0, 6.0]), np.array([-4.0, 4.0]), 6),
        (np.array([6.0, -2.0]), np.array([-4.0, 4.0]), 1),
        (np.array([0.0, 1.0, 6.0]), np.array([4.0, -4.0, -3.0]), 2),
        (np.array([1, 1, 2]), np.array([4, 3, 4]), 5),
        (np.array([0.0, 1.0, 2.0]), np.array([0.1, 0.1, 0.1]), 3),
        (np.array([0.0, 1.0, 2.0]), np.array([0.0, 0.0, 0.0001]), 4),
    ],
    own=own_samples,
)
def test_stuck(student: Student, case: Case) -> None:
    """The gradient is zero and the loss is large, on your samples and others."""
    xs, ys, width = case
    network = as_network(student(xs, ys, width))
    assert network.neurons == width, f"It should have {width} hidden neurons, and not {network.neurons}."
    weights = network.as_dict()
    loss, gradient = loss_and_gradient(np.hstack(list(weights.values())), xs, ys)
    if abs(gradient[steepest := np.abs(gradient).argmax()]) > 1e-6:
        names = [f"{name}[{j}]" for name in ("w", "bias", "alpha") for j in range(width)] + ["c"]
        found = f"The derivative of the loss with respect to {names[steepest]} is {gradient[steepest]:.4g}."
        raise Wrong(f"{found} It must be at most 1e-06 in size.", why_it_moves(weights, gradient))
    least = ys.var() / 2
    assert loss >= least * (1 - 1e-9) - 1e-20, f"The loss is {loss:.4g}, and must be at least {least:.4g}."
