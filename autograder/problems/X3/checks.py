from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.bank import Case, Draw, Student, Variant, Wrong, as_number, check

from .one_layer import Unit, net_of
from .problem import floor

ROUNDING = 1e-9
# Evenly spaced grids of up to 8 points are too coarse: a fit that is best at these points passes them all.
COARSE_GRIDS = [
    [-1, -1 / 3, 2 / 3, 1],
    [-1, -1 / 2, 0, 1 / 2, 1],
    [-1, -3 / 5, -1 / 5, 1 / 5, 3 / 5, 1],
    [-1, -2 / 3, -1 / 3, 1 / 3, 2 / 3, 1],
    [-1, -5 / 7, -3 / 7, 3 / 7, 5 / 7, 1],
]

PowerNetwork = dict[str, Any]


def in_arrays(units: Sequence[Unit], c: float) -> PowerNetwork:
    return {key: np.array(value, dtype=float) for key, value in net_of(units, c).items()} | {"c": c}


def error(network: PowerNetwork, d: int, A: float, x: Any) -> Any:
    units = (np.multiply.outer(x, network["w"]) + network["bias"]) ** d
    return network["c"] + units @ network["alpha"] - A * x ** (d + 1)


def meeting_at(roots: Sequence[float], A: float, r: float, c: float = 0.0, more: Sequence[Unit] = ()) -> Case:
    """A network that meets the target at r times each root, and nowhere else. It includes `more` units."""
    d = len(roots) - 1
    w = (-1) ** np.arange(d + 1) * np.arange(2, d + 3) / 2
    bias = np.round(w * r * np.linspace(-1, 1, d + 1), 2) + 0
    x = np.linspace(-r, r, d + 1)
    wanted = -A * np.subtract.outer(x, r * np.array(roots)).prod(axis=1)
    so_far = error(in_arrays([(0, 0, 0), *more], c), d, A, x)
    alpha = np.linalg.solve((np.outer(x, w) + bias) ** d, wanted - so_far)
    units = zip(w, bias, (float(f"{each:.8g}") for each in alpha), strict=True)
    return in_arrays([*units, *more], c), d, A, r


def best_roots(d: int, low: float = -1, high: float = 1) -> list[float]:
    """Where the best fit on [low, high] meets the target."""
    angles = (np.arange(d + 1) + 0.5) * np.pi / (d + 1)
    return ((low + high) / 2 + (high - low) / 2 * np.cos(angles)).tolist()


def levelled_roots(points: list[float]) -> list[float]:
    """Where the fit that is best at these points alone meets the target."""
    return np.roots(np.polyfit(points, (-1) ** np.arange(len(points)), len(points) - 1)).real.tolist()


def shortcoming(x: float, network: PowerNetwork, d: int, A: float, r: float) -> str | None:
    """Why x is no witness, if it is not."""
    if abs(x) > r * (1 + ROUNDING):
        return f"The point must lie in [{-r:g}, {r:g}]."
    miss, least = abs(error(network, d, A, x)), 0.9 * floor(A, r, d)
    if miss >= least * (1 - ROUNDING):
        return None
    return f"There the network differs from the target by {miss:.6g}, but at least {least:.6g} is needed."


def lopsided(draw: Draw) -> Case:
    """A sign for A, and roots at both ends and near one, so that the error is large on one stretch only."""
    side = draw.sign()
    return draw.sign(), [-0.99, 1, *(side * draw.number(low, low + 0.1) for low in (0.5, 0.8, 0.65))]


@check(
    "power_witness",
    inputs=lopsided,
    edges=[
        *(
            (sign, [-1, 0.99, 0.6 * side, 0.8 * side, 0.7 * side])
            for sign, side in ((1, -1), (-1, 1), (-1, -1))
        ),
        (1, [0, -1, 0.99, 0.6, 0.8]),  # exact at the point that is easiest to guess
    ],
    samples=1,
)
def test_own_power(student: Student, v: Variant, case: Case) -> None:
    """It finds a large error whether the network is too high or too low, for your degree and interval."""
    sign, roots = case
    negated, given = (meeting_at(roots[: v.d + 1], each * v.A, v.r, each) for each in (-sign, sign))
    # Negating both network and target changes nothing, unless the function keeps the error's sign.
    catches_negated = not shortcoming(as_number(student(*negated)), *negated)
    x = as_number(student(*given))
    if reason := shortcoming(x, *given):
        raise Wrong(reason, "signed_error" if catches_negated and abs(x) < 0.98 * v.r else None)


def power_networks(draw: Draw) -> Case:
    d, A, r = draw.choice(2, 3, 4), draw.sign() * draw.size(0.001, 1000), draw.size(0.5, 3)
    kind = draw.choice("plain", "nearly best", "nearly best", "meets anywhere")
    scale = float(f"{abs(A):.0e}")
    c = scale * draw.number(-5, 5)
    units = draw.several(1, 8, lambda: (draw.number(-2, 2), draw.number(-2, 2), scale * draw.number(-2, 2)))
    if kind == "plain":
        return in_arrays(units, c), d, A, r
    if kind == "nearly best":
        roots = [root + draw.number(-0.1, 0.1) for root in best_roots(d)]
    else:
        roots = [draw.number(-1, 1) for _ in range(d + 1)]
    return meeting_at(roots, A, r, c, units)


@check(
    "power_witness",
    inputs=power_networks,
    edges=[
        *(meeting_at(levelled_roots(grid), -2.0, 1.5, 1.0) for grid in COARSE_GRIDS),
        meeting_at(best_roots(3), 1e-9, 2.0, 1e-8),
        meeting_at(best_roots(4, high=0.95), 1.0, 0.5, 0.1),  # only the right end will do
        meeting_at(best_roots(4, low=-0.95), -3, 3, 50),
        meeting_at([-1, 0, 0.99], 2, 1, -1),
        *(meeting_at([-1, 0.7, 0.99], 1.0, 2.0, c) for c in (10.0, -10.0)),  # c hides the larger miss
        meeting_at([-0.99, -0.9, 0.9, 1], 1.0, 3.0, 20.0),  # only the middle will do
        meeting_at([-1, 0.9, 9], 1.0, 1.0),  # the error peaks outside the interval too
    ],
    samples=7,
)
def test_other_powers(student: Student, case: Case) -> None:
    """It finds a large error for other degrees and intervals, and for nearly the best networks."""
    if reason := shortcoming(as_number(student(*case)), *case):
        raise Wrong(reason)
