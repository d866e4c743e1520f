import math
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from autograder.bank import (
    Case,
    Draw,
    Student,
    Wrong,
    as_network,
    as_number,
    check,
    require,
    require_fit,
    require_range,
)
from uatkit import Network, Target

from .corners import corners

ROUNDING = 1e-6
Interval = list[float]


def ramps(draw: Draw) -> Case:
    units = draw.several(1, 20, lambda: (draw.sign() * draw.size(0.001, 10), draw.number(-10, 10)))
    w, bias = np.array(units, dtype=float).T
    facing = draw.choice(w, np.abs(w), -np.abs(w))
    return facing, bias, draw.number(-10, 10), draw.size(0.1, 5), draw.size(1, 1000)


def ramps_with(w: list[float], bias: ArrayLike, s: float, t: float, ceiling: float) -> Case:
    return np.array(w, dtype=float), np.full(len(w), bias, dtype=float), s, t, ceiling


@check(
    "overshoot",
    2,
    inputs=ramps,
    edges=[
        *(ramps_with([w], -10, -10, 0.1, 1000) for w in (0.001, -0.001)),  # the slowest climbs
        *(ramps_with([w], -10, -10, 5, 1) for w in (10, -10)),
        ramps_with([-1], 0, 0, 1, 1000),
        ramps_with([0.001], 10, 10, 0.1, 1000),
        ramps_with([-0.001], -10, 10, 0.1, 11),
        ramps_with([1, -1], -1, 0, 1, 5),  # the weights cancel
        # One unit's weight must not be paired with another's bias.
        ramps_with([-10, -0.001, 0.001], [-10, 0, 0], 0, 1, 20),
        ramps_with([0.001, -0.001, 10], [0, 0, -10], 0, 1, 20),
        ramps_with([-0.001, 0.002], [-10, 0], 0, 1, 5),
        ramps_with([-0.002, 0.001], [0, -10], 0, 1, 5),
        (np.array([3, -2]), np.array([-7, 1]), 0, 2, 10),  # whole numbers
        ramps_with([2], 10, 10, 5, 1),  # it is above the ceiling everywhere
    ],
)
def test_overshoot(student: Student, case: Case) -> None:
    """H is above the ceiling at the point returned, whichever way the units face."""
    w, bias, s, t, ceiling = case
    x = as_number(student(*case))
    assert abs(x) <= 1e12, "The point should lie between −1e12 and 1e12."
    # Fractions tell a point where H only meets the ceiling from one that a search found within rounding.
    inputs = [
        Fraction(slope) * Fraction(x) + Fraction(shift)
        for slope, shift in zip(w.tolist(), bias.tolist(), strict=True)
    ]
    height = max(Fraction(s) + Fraction(t) * sum(z for z in inputs if z > 0), Fraction(0))
    if height == ceiling or height < ceiling - 1e-10:
        reason = f"H is {float(height):.12g} there. It must be strictly above {ceiling:.12g}."
        raise Wrong(reason, "one_way" if w.max() < 0 < x and height == max(s, 0) else None)


def limits(draw: Draw) -> Case:
    width = draw.size(1e-4, 20)
    lo = draw.number(-10, 10 - width)
    return lo, min(round(lo + width, 12), 10)


@check(
    "clip_network",
    2,
    inputs=limits,
    edges=[(-10, 10), (-10.0, -9.5), (9.999, 10.0), (-3, 0), (2, 7)],
    own=lambda v: (v.lo, v.hi),
)
def test_clip(student: Student, case: Case) -> None:
    """The network is the clip, for your limits and for others."""
    lo, hi = case
    network = as_network(student(lo, hi), "relu")
    assert network.neurons <= 4, f"The network should have at most 4 neurons, but it has {network.neurons}."
    z, doubt = corners(network, [-100, lo, hi, 100])
    if np.abs(network(z) - z.clip(lo, hi)).max() + doubt > ROUNDING:
        for line, a, b in (((0, 1), lo, hi), ((lo,), -100, lo), ((hi,), hi, 100)):
            require_fit(network, Target("polynomial", line, a, b), ROUNDING)


def two_sets(draw: Draw, narrowest: float, shortest: float) -> Case:
    """One set lies anywhere. The other lies in the room that is left, and often fills it."""

    def interval_in(a: float, b: float) -> Interval:
        length = max(shortest, min(draw.size(0.001, 10) * draw.choice(1, 1, 0), b - a))
        lo = a + (b - a - length) * (1 + draw.number(-1, 1)) / 2
        return [round(lo, 6), round(lo + length, 6)]

    def interval_in_room() -> Interval:
        a, b = draw.choice(*rooms)
        return draw.choice([a, b], interval_in(a, b))

    gap, first = draw.size(narrowest, 5), draw.several(1, 10, lambda: interval_in(0, 10))
    rooms, start = [], 0.0
    for lo, hi in sorted([*first, [10 + gap, math.inf]]):
        if lo - gap - start >= shortest:
            rooms.append((round(start, 6), round(lo - gap, 6)))
        start = max(start, hi + gap)
    require(bool(rooms))
    second = draw.several(1, 10, interval_in_room)
    return *draw.choice((first, second), (second, first)), draw.size(0.01, 0.2)


def require_separator(student: Student, A: list[Interval], B: list[Interval], eps: float) -> None:
    H = as_network(student(A, B, eps), "relu", depth=None)
    assert H.depth <= 3, f"The network should have at most 3 hidden layers, but it has {H.depth}."
    assert H.neurons <= 1000, f"The network should have at most 1000 neurons, but it has {H.neurons}."
    x, doubt = corners(H, np.append(A + B, [0, 10]))
    y = H(x)

    def require_between(lo: float, hi: float, intervals: list[Interval], where: str) -> None:
        lo, hi = lo - ROUNDING, hi + ROUNDING
        for a, b in intervals:
            values = y[(a <= x) & (x <= b)]
            if values.min() - doubt < lo or values.max() + doubt > hi:
                require_range(H, a, b, lo, hi, where=where, view=(0, 10))

    require_between(1 - eps, math.inf, A, "on A")
    require_between(-math.inf, eps, B, "on B")
    try:
        require_between(0, 1, [[0, 10]], "on [0, 10]")
    except Wrong as failure:
        if piles_up(H, A, y.max()) or piles_up(1 - H, B, 1 - y.min()):
            failure.mistake = "sum_unclipped"
        raise


def piles_up(H: Network, intervals: list[Interval], peak: float) -> bool:
    """H counts the intervals near a point: it is a whole number on each, and rises no higher than that."""
    heights = H(np.ravel(intervals))
    counts = [sum(lo <= x <= hi for lo, hi in intervals) for x in np.ravel(intervals)]
    is_a_count = np.abs(heights - counts).min() <= ROUNDING and (heights + ROUNDING >= counts).all()
    return bool(is_a_count and 1 + ROUNDING < peak <= len(intervals) + ROUNDING)


def both_ways(A: list[Interval], B: list[Interval], eps: float) -> list[Case]:
    return [(A, B, eps), (B, A, eps)]


@check(
    "relu_separator",
    2,
    inputs=partial(two_sets, narrowest=0.2, shortest=0.1),
    samples=4,
    edges=[
        *both_ways([[3, 5], [2, 4]], [[7, 8]], 0.2),
        *both_ways([[4, 5], [3, 7], [3, 4], [4, 5]], [[9, 10], [0, 1], [8, 9]], 0.01),  # nested and touching
    ],
    own=lambda v: (v.A, v.B, v.eps),
)
def test_separator(student: Student, case: Case) -> None:
    """It separates your sets and others, and stays within [0, 1] where intervals of A overlap."""
    require_separator(student, *case)


@check(
    "relu_separator",
    inputs=partial(two_sets, narrowest=0.01, shortest=0),
    samples=4,
    edges=[
        *both_ways([[0, 0]], [[10, 10]], 0.2),
        *both_ways([[8, 9], [3.337, 3.337]], [[0, 1], [3.347, 6]], 0.01),  # narrow on one side only
        *both_ways([[1, 2], [2.003, 3], [3.02, 3.02]], [[3.01, 3.01], [0, 0.99], [3.03, 10]], 0.01),
        ([[k, k + 0.5] for k in range(10)], [[k + 0.51, k + 0.99] for k in range(10)], 0.01),
    ],
)
def test_narrow_gaps(student: Student, case: Case) -> None:
    """It also copes with single points and narrow gaps."""
    require_separator(student, *case)
