import math
from dataclasses import replace
from functools import partial

import numpy as np

from autograder.bank import (
    Case,
    Draw,
    Student,
    Variant,
    Wrong,
    as_network,
    as_number,
    check,
    require_close,
    require_fit,
    sketch_of,
)
from uatkit import Network, Target
from uatkit.staircases import edges, heights, midpoints, separate_bumps

from .drawn_targets import interval, line, polynomial, rise_of, strictly, target_on, tidy
from .problem import target


@check(
    "midpoint_heights",
    inputs=lambda draw: (draw.count(1, 1000),),
    samples=4,
    own=lambda v: (v.M,),
)
def test_own_heights(student: Student, v: Variant, case: Case) -> None:
    """It is right for your target, with any number of cells."""
    (M,) = case
    require_close(student(target(v), v.a, v.b, M), heights(target(v), M))


def any_cells(draw: Draw) -> Case:
    a, b = interval(draw, wide=True)
    return target_on(draw, a, b, draw.size(0.01, 30)), a, b, draw.count(1, 300)


# Stepping from a by the width of a cell, rounding gives these one cell too many or too few.
UNEVEN_STEPS = [(0, 1, 10), (0, 1, 49), (1, 1.3, 3), (0, 1, 93), (-1, 0.2, 37)]


@check(
    "midpoint_heights",
    inputs=any_cells,
    edges=[(line(2, 1, a, b), a, b, M) for a, b, M in UNEVEN_STEPS] + [(line(0, 3), 0, 1, 3)],
)
def test_other_heights(student: Student, case: Case) -> None:
    """It is right for other targets and intervals."""
    f, a, b, M = case
    require_close(student(f, a, b, M), heights(f, M))


def claim(
    left: float,
    right: float,
    bulge: float = 0,
    *,
    eps: float = 0.1,
    ends: tuple[float, float] = (0, 1),
    least_cells: int = 20,
    steepness: float = 20,
) -> Case:
    """A false claim about a parabola. Its values at the ends, and its bulge, are in units of eps."""
    a, b = ends
    f = polynomial([left * eps, (right - left + 4 * bulge) * eps, -4 * bulge * eps], a, b)
    M = max(least_cells, math.ceil(tidy(2 * rise_of(f) / eps, 6)))  # so that the cells are narrow
    return f, a, b, M, tidy(steepness * M / (b - a), 3), eps


def claims(draw: Draw) -> Case:
    large, small = draw.sign() * (3 + draw.size(0.01, 9)), draw.number(-3.5, 3.5)
    return claim(
        *draw.choice((small, large), (large, small)),
        draw.number(-6, 6),
        eps=draw.size(1e-4, 100),
        ends=interval(draw, wide=True),
        least_cells=draw.count(20, 80),
        steepness=draw.size(20, 1000),
    )


@check(
    "bump_failure",
    points=1.5,
    inputs=claims,
    edges=[
        # One end is just too small to fail, and the other is just as large as promised.
        claim(2.02, 3.01, 1),
        claim(3.01, 2.02, 1),
        claim(-2.02, -3.01, -1, ends=(-3, -1)),
        claim(-3.01, -2.02, -1, ends=(2, 7)),
        claim(1.5, -3.01, eps=10, steepness=1000),
        claim(-3.01, 1.5, eps=0.001, ends=(0, 0.001), steepness=1000),
        claim(0, 3.01, 6, eps=0.001, ends=(0, 0.001), steepness=1000),
        claim(3.01, 0, -6, eps=10, ends=(-500, 500)),
        claim(4, 4),
        claim(-4, 4),
    ],
)
def test_failure(student: Student, case: Case) -> None:
    """At the point that it returns, the separate bumps miss the target by more than eps."""
    f, a, b, M, w, eps = case
    x = as_number(student(*case))
    rounding = 1e-12 * (b - a)
    assert a - rounding <= x <= b + rounding, f"The point must lie in [{a:g}, {b:g}]."
    bumps = separate_bumps(f, M, w)
    if (miss := abs(bumps(x) - f(x))) > eps:
        return
    reason = f"There the bumps miss the target by {miss:.4g}. They must miss it by more than {eps:g}."

    def detail() -> Wrong:
        sketch = sketch_of(bumps, a, b, x)
        sketch.series[0].label, sketch.series[1].label = "the bumps", "your point"
        sketch.curve(f, a, b, "target", dashed=True)
        return Wrong(reason, None, sketch)

    from_end = min(x - a, b - x)
    at_small_end = from_end < 0.2 / w and abs(f(x)) < 2.5 * eps
    mistake = "one_end" if at_small_end else "inner_edge" if from_end > (b - a) / 10 else None
    raise Wrong(reason, mistake, detail=detail)


def stairs(f: Target, M: int) -> Case:
    return f, f.a, f.b, M


def staircases(draw: Draw, wide: bool) -> Case:
    a, b = interval(draw, wide)
    rise = draw.size(1e-3, 1e3) if wide else draw.size(1, 10)
    return target_on(draw, a, b, rise), a, b, draw.count(4, 20)


def tolerance(f: Target, M: int) -> float:
    return 0.6 * rise_of(f) / M


def symptom(network: Network, f: Target, M: int) -> str | None:
    """The mistake whose staircase this network follows, if there is just one."""
    h, at_edges, treads = heights(f, M), f(edges(f, M)), network(midpoints(f, M))
    signs = {
        "left_ends": (treads, at_edges[:-1]),
        "right_ends": (treads, at_edges[1:]),
        "no_differences": (treads, np.cumsum(h)),
        "half_at_ends": (np.append(treads, network([f.a, f.b])), np.append(h, h[[0, -1]] / 2)),
    }
    seen = [name for name, (got, sign) in signs.items() if np.abs(got - sign).max() < tolerance(f, M) / 20]
    return seen[0] if len(seen) == 1 else None


def require_staircase(student: Student, case: Case, closed: bool) -> None:
    f, _, _, M = case
    network = as_network(student(*case))
    assert network.neurons <= 2 * M, f"It has {network.neurons} units, and may have at most 2M = {2 * M}."
    first, last = midpoints(f, M)[[0, -1]]
    try:
        require_fit(network, f if closed else replace(f, a=first, b=last), strictly(tolerance(f, M)))
    except Wrong as failure:
        failure.mistake = symptom(network, f, M)
        raise


def own_stairs(v: Variant) -> Case:
    return stairs(target(v), v.M)


@check(
    "staircase_network",
    inputs=partial(staircases, wide=False),
    samples=3,
    edges=[stairs(Target("kinked", (2, 1, 0, 3), -1, 3), 20)],
    own=own_stairs,
)
def test_between_midpoints(student: Student, case: Case) -> None:
    """It fits from the first midpoint to the last, for your target and for others."""
    require_staircase(student, case, closed=False)


@check(
    "staircase_network",
    points=2,
    inputs=partial(staircases, wide=True),
    samples=4,
    edges=[
        # Soft steps cost most where a kink lies on the edge between two cells.
        stairs(Target("kinked", (1, 0.0005, 0, 1), 0, 0.001), 20),
        stairs(Target("kinked", (-1, 500, 0, 9000), 0, 1000), 4),
        stairs(line(1, 0, 1000, 1001), 19),
        stairs(Target("root", (1, 0.001)), 7),
    ],
    own=own_stairs,
)
def test_closed_interval(student: Student, case: Case) -> None:
    """It fits on the whole closed interval, for your target and for others."""
    require_staircase(student, case, closed=True)
