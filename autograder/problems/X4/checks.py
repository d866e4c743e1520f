import math
from functools import partial

import numpy as np

from autograder.bank import Case, Draw, Student, Variant, Wrong, as_network, check, require, require_range
from uatkit import Network
from uatkit.levels import merge

from .problem import MARGIN

REACH = 30  # The sets lie within this distance of 0.
INSET = 1e-6  # They stop this far short of where a gate crosses its level, which is more than rounding.
Intervals = list[tuple[float, float]]


class Bump:
    """A gate that climbs from `low` towards `high` and falls back, with its level sets in closed form."""

    def __init__(self, centre: float, radius: float, w: float, low: float, high: float) -> None:
        self.centre, self.radius, self.w, self.low, self.rise = centre, radius, w, low, round(high - low, 12)

    def network(self) -> Network:
        bias = [round(-self.w * (self.centre + side), 12) for side in (-self.radius, self.radius)]
        return Network.shallow([self.w, self.w], bias, [self.rise, -self.rise], self.low)

    def above(self, level: float, extra: float) -> Intervals:
        """Where it is above the level, with `extra` added at each end."""
        # σ(z + d) − σ(z − d) = sinh d / (cosh d + cosh z)
        d = self.w * self.radius
        cosh = math.sinh(d) * self.rise / (level - self.low) - math.cosh(d)
        if cosh <= 1:
            return []
        reach = math.acosh(cosh) / self.w + extra
        return [(self.centre - reach, self.centre + reach)] if reach >= 0 else []


def with_widest_sets(bumps: list[Bump], eps: float) -> Case:
    """The gates and eps, and all of the A and B of which the question's promise is true."""
    A = merge([piece for bump in bumps for piece in bump.above(3 / 4, -INSET)])
    not_B = merge([piece for bump in bumps for piece in bump.above(1 / 4, INSET)])
    require(bool(A))
    ends = [-REACH, *(end for piece in not_B for end in piece), REACH]
    return [bump.network() for bump in bumps], eps, A, list(zip(ends[::2], ends[1::2], strict=True))


def bumps(draw: Draw, fewest: int, most: int, least_eps: float) -> Case:
    def bump() -> Bump:
        low, high = (1 - draw.size(0.001, 100)) / 4, (3 + draw.size(0.001, 100)) / 4
        return Bump(draw.number(-10, 10), draw.size(0.1, 2), 10 * draw.size(0.3, 15), round(low, 9), high)

    return with_widest_sets(draw.several(fewest, most, bump), draw.size(least_eps, 0.2))


def own_gates(v: Variant) -> Case:
    ends = [end for lo, hi in v.pieces for end in (lo - MARGIN, hi + MARGIN)]
    ends = [v.pieces[0][0] - 1, *ends, v.pieces[-1][1] + 1]
    return list(map(Network.read, v.gates)), v.eps, v.pieces, list(zip(ends[::2], ends[1::2], strict=True))


def barely(count: int, eps: float) -> Case:
    """Every gate is almost 1/4 on all of B, and only the last one ever reaches 3/4."""
    return with_widest_sets([*[Bump(0, 1, 20, 0.2499, 0.3)] * (count - 1), Bump(0, 1, 20, 0.2499, 0.76)], eps)


def require_separated(student: Student, gates: list[Network], eps: float, A: Intervals, B: Intervals) -> None:
    h = as_network(student(gates, eps), depth=None)
    if h.depth != 2:
        mistake = "no_sharpening" if h.depth == 1 else "capped" if h.widths[2:] == (1,) else None
        raise Wrong(f"The network should have 2 hidden layers, but it has {h.depth}.", mistake)
    assert h.neurons <= 500, f"The network should have at most 500 neurons, but it has {h.neurons}."
    view = (A[0][0] - 2, A[-1][1] + 2)
    for a, b in A:
        require_range(h, a, b, lo=1 - eps, where="on A, where some gate is at least 3/4", view=view)
    try:
        for a, b in B:
            require_range(h, a, b, hi=eps, where="on B, where every gate is at most 1/4", view=view)
    except Wrong as failure:
        if h.widths[1] == len(gates) and 0.8 * eps < largest_leak(h, B) < 1.001 * eps:
            failure.mistake = "leaks_add"
        raise


def largest_leak(h: Network, B: Intervals) -> float:
    """The largest of the terms of h at the ends of B."""
    alpha = h.layers[-1][0][0]
    terms = Network((*h.layers[:-1], (np.diag(alpha), np.zeros(len(alpha)))))
    return float(terms(np.ravel(B)).max())


VALLEY = Network.shallow([-10, 10], [-20, -20], [1, 1])
STAIRS = Network.shallow([5, 30], [-15, -150], [0.5, 0.5])


@check(
    "sharpen_and_sum",
    2,
    inputs=partial(bumps, fewest=2, most=4, least_eps=0.01),
    samples=2,
    edges=[
        barely(2, 0.2),
        with_widest_sets([Bump(-2, 1, 10, 0, 0.8), Bump(2, 1, 10, -5, 3)], 0.05),
        ([VALLEY, STAIRS], 0.1, [(-6, -2.11), (2.11, 6)], [(-1.89, 1.89)]),
    ],
    own=own_gates,
)
def test_own_gates(student: Student, case: Case) -> None:
    """It separates your sets, and other small ones."""
    require_separated(student, *case)


@check(
    "sharpen_and_sum",
    2,
    inputs=partial(bumps, fewest=2, most=12, least_eps=1e-4),
    samples=3,
    edges=[barely(12, 1e-4), barely(12, 0.2), barely(2, 1e-4)],
)
def test_many_gates(student: Student, case: Case) -> None:
    """It also copes with many gates and a tiny tolerance."""
    require_separated(student, *case)
