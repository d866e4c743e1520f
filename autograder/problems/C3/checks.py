import math
from functools import partial
from typing import Any

import numpy as np

from autograder.bank import Case, Student, Variant, Wrong, as_array, as_network, check, require_fit
from uatkit import Network, Target, sigmoid
from uatkit.levels import Intervals
from uatkit.sketch import Sketch

from . import inputs
from .demands import (
    DOUBT,
    Sets,
    as_sets,
    named,
    outside,
    read,
    require_on,
    require_same,
    require_separator,
    require_trace,
)
from .inputs import GAP, ZERO, Fit, Rounds, bump, comb, spiked, wave
from .problem import target_of
from .symptoms import error_on_grid, fits_only_on_grid, leaks_add, mistake_in


@check(
    "sharpen",
    inputs=inputs.two_points,
    own=lambda v: (v.x0, v.x1, v.eps),
    edges=[(11, 11 - GAP, 1e-6), (-11, -11 + GAP, 1e-6), (-11, 11, 0.2), (11, -11, 1e-6), (1, 0, 0.2)],
    samples=12,
)
def test_sharpen(student: Student, case: Case) -> None:
    """The unit separates two points, in either order, however close."""
    x0, x1, eps = case
    s, t = as_array(student(x0, x1, eps), (2,)).tolist()
    limit = math.log((1 - eps) / eps)
    for x, side, wanted in ((x0, -1, f"below {eps:.9g} at x0"), (x1, 1, f"above {1 - eps:.9g} at x1")):
        margin = side * (s + t * x) - limit
        found = f"The unit must be {wanted}, but it is {sigmoid(s + t * x):.9g} there."
        if not margin > -1e-8:
            raise Wrong(found, "always_rising" if x1 < x0 and s + t * x1 < 0 < s + t * x0 else None)
        # Only with small weights can a unit that touches the limit be told from rounding.
        assert abs(s) + abs(t * x) > 20 or abs(margin) > 2e-14, f"{found} Equal is not enough."


def require_point_set(student: Student, x0: float, B: Intervals, eps: float) -> None:
    with named("empty_set", lambda: not B):
        g = read(student(x0, B, eps))
        require_on(g, B, "on B", lo=1 - eps)
        with named("leaks_add", lambda: leaks_add(g, x0, eps)):
            require_on(g, [(x0, x0)], "at x0", hi=eps)


@check(
    "point_set",
    inputs=partial(inputs.point_and_set, hard=False),
    edges=[(0.5, [(0, 0.1), (0.2, 0.49), (0.8, 0.9)], 0.01), (0.5, [(0.1, 0.2), (0.51, 0.7), (0.9, 1)], 0.2)],
    samples=5,
)
def test_point_set(student: Student, case: Case) -> None:
    """It separates a point from a set on one side of it, or on both."""
    require_point_set(student, *case)


@check(
    "point_set",
    inputs=partial(inputs.point_and_set, hard=True),
    edges=[
        (0.5, [], 0.001),
        (0, [(1, 1)], 0.001),
        (1, [(0, 0)], 0.2),
        (1 - GAP, [(0, 1 - 2 * GAP), (1, 1)], 0.001),
        (GAP, [(0, 0), (2 * GAP, 1)], 0.001),
        (0.5, comb(0.4998, 1e-6, 30) + comb(0.5002, 1e-6, 30), 0.2),
    ],
    samples=6,
)
def test_point_set_edges(student: Student, case: Case) -> None:
    """It copes with a single point, narrow gaps and an empty set."""
    require_point_set(student, *case)


def require_set_set(student: Student, A: Intervals, B: Intervals, eps: float) -> None:
    with named("empty_set", lambda: not (A and B)):
        require_separator(read(student(A, B, eps)), (A, B), eps, ("A", "B"))


@check(
    "set_set",
    2,
    inputs=partial(inputs.two_sets, hard=False),
    edges=[
        (comb(0, 0.16, 6, 0.07), comb(0.08, 0.16, 6, 0.07), 0.001),
        ([(0.45, 0.46)], [(0, 0.1), (0.9, 1)], 0.001),
        ([(0.2, 0.3), (0.31, 0.4), (0.5, 0.6)], [(0, 0.05), (0.1, 0.19), (0.7, 0.8), (0.9, 1)], 0.2),
    ],
    samples=2,
)
def test_set_set(student: Student, case: Case) -> None:
    """It separates sets that interleave, and stays within [0, 1]."""
    require_set_set(student, *case)


@check(
    "set_set",
    inputs=partial(inputs.two_sets, hard=True),
    edges=[
        ([], [(0, 1)], 0.001),
        ([(0, 1)], [], 0.001),
        ([], [], 0.2),
        ([(0.5, 0.5)], [(0, 0.2), (0.3, 0.4), (0.6, 0.7), (0.8, 1)], 0.2),
        ([(0.5, 0.501)], [(0.51, 0.52)], 0.001),
        ([(0.1, 0.1), (0.9, 0.9)], [(0.101, 0.101)], 0.001),
        ([(0, 0), (1, 1)], [(GAP, 1 - GAP)], 0.001),
        ([(GAP, 0.5), (0.500001, 1 - GAP)], [(0, 0), (1, 1)], 0.001),
        (comb(0.7, 2 * GAP, 20), comb(0.7 + GAP, 2 * GAP, 20), 0.001),
    ],
    samples=3,
)
def test_set_set_edges(student: Student, case: Case) -> None:
    """It copes with single points, narrow gaps and empty sets."""
    require_set_set(student, *case)


def misplaced(fit: Fit, sets: Sets, x: float, fault: str) -> Wrong:
    def detail() -> Wrong:
        points, sketch = np.sort(np.append(np.linspace(0, 1, 300), x)), Sketch()
        excess = fit.network(x) - fit.target(x)
        sketch.add(points, fit.network(points) - fit.target(points), "f − T")
        sketch.points(x, excess, "misplaced point")
        found = f"{fault} x = {x:.12g}, where f − T is {excess:.4g}. The level is {fit.error / 4:.4g}."
        return Wrong(found, None, sketch)

    return Wrong(f"{fault} a point.", mistake_in(sets, fit), detail=detail)


@check(
    "trouble_sets",
    2,
    inputs=inputs.spiky_fit,
    edges=[
        # With E = 1: spikes just over the level, spikes just under 90% of it, and a notch in each set.
        (spiked(ZERO, wave(1, 6), (0.0123457, 1e-9, 0.252), (0.5234567, 1e-9, -0.252),
                (0.0234567, 1e-6, 0.223), (0.5345678, 1e-6, -0.223),
                (0.2345678, 1e-9, -0.2), (0.7654321, 1e-9, 0.2)),),
        (Fit(ZERO, wave(0.001, 400)),),
        (Fit(Network.constant(2), Target("polynomial", (0, 1))),),
        (spiked(ZERO, Target("polynomial", (0.1,)), (0.6543217, 1e-8, -2)),),
    ],
    samples=2,
)  # fmt: skip
def test_trouble_sets(student: Student, case: Case) -> None:
    """The sets hold every point that they should, even in a narrow spike, and little else."""
    (fit,) = case
    sets = as_sets(student(fit.network, fit.target, fit.error))
    for name, least, given, most in zip(("U+", "U−"), fit.certain, sets, fit.possible, strict=True):
        for stretches, fault in (
            (outside(least, given), "must hold"),
            (outside(given, most), "must not hold"),
        ):
            if stretches:
                lo, hi = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
                raise misplaced(fit, sets, (lo + hi) / 2, f"{name} {fault}")


@check(
    "correct",
    2,
    inputs=inputs.fit_and_depth,
    edges=[
        (Fit(0.5 * bump(0.5, 0.25), Target("polynomial", (2, -4))), 1),
        (Fit(0.5 + bump(0.5, 0.25, 3), wave(0.3, 4)), 3),
        (Fit(Network.constant(-1), Target("polynomial", (0, 1))), 3),
    ],
    samples=4,
)
def test_correct(student: Student, case: Case) -> None:
    """One correction follows the formula, and leaves at most 0.78 of the error."""
    fit, depth = case
    H, E = inputs.separator(fit.trouble, depth), fit.error
    corrected = as_network(student(fit.network, H, E), depth=None)
    require_fit(corrected, fit.target, 0.78 * E)
    require_same(corrected, fit.network + 0.75 * E * (0.5 - H), "the formula's value")


@check(
    "run_rounds",
    2,
    inputs=inputs.rounds,
    edges=[(Rounds(wave(0.001, 2, 1, -0.002), 7),), (Rounds(wave(30, 5, 1), 2, notched=1),)],
    samples=2,
)
def test_run_rounds(student: Student, case: Case) -> None:
    """It reports the error and the neurons after each round."""
    (rounds,) = case
    separators, fits = zip(*rounds.steps, strict=True)
    rows = as_array(student(rounds.target, list(separators)))
    assert np.squeeze(rows).shape == np.squeeze(np.empty((len(fits), 2))).shape, (
        f"It should return one pair (error, neurons) for each separator, which makes {len(fits)}."
    )
    for number, (fit, (error, neurons)) in enumerate(zip(fits, rows.reshape(-1, 2), strict=True), 1):
        if abs(error - fit.error) > (0.03 + DOUBT) * fit.error:
            reason = f"After round {number} the error is {fit.error:.4g}, and not {error:.4g}."
            missed = number == rounds.notched and abs(error - error_on_grid(fit)) < 0.01 * fit.error
            raise Wrong(reason, "fixed_grid" if missed else None)
        assert neurons == fit.network.neurons, (
            f"After round {number} the count of neurons is {fit.network.neurons}, and not {neurons:g}."
        )


def built(student: Student, target: Target, eps: float) -> tuple[Network, Any]:
    answer = student(target, eps)
    assert isinstance(answer, list) and len(answer) == 2, "It should return the pair (network, trace)."
    network = read(answer[0])
    assert network.depth == 3, f"The network should have three hidden layers, but it has {network.depth}."
    return network, answer[1]


def own_wave(v: Variant) -> Case:
    return target_of(v), "fine"


@check("build", 2, inputs=inputs.like_wave, own=own_wave, samples=1)
def test_build(student: Student, v: Variant, case: Case) -> None:
    """The network is certified: on your target at the finer tolerance, and on others at the coarser."""
    target, eps = case[0], getattr(v, case[1])
    network, _ = built(student, target, eps)
    with named("fixed_grid", lambda: fits_only_on_grid(Fit(network, target), eps)):
        require_fit(network, target, eps)


# On the first two, U+ or U− is empty at the start. The last is as tall and as fast as any.
HARD_WAVES = [(wave(*params), "coarse") for params in [(0.3, 3.5, 3), (0.3, 3.5, 6.1), (0.34, 4.5, 6.28)]]


@check("build", 3, inputs=inputs.like_wave, own=own_wave, edges=HARD_WAVES, samples=1)
def test_trace(student: Student, v: Variant, case: Case) -> None:
    """Each round of the trace is a correction of Theorem 3.4, and together they make the network."""
    target, eps = case[0], getattr(v, case[1])
    require_trace(*built(student, target, eps), target, eps)
