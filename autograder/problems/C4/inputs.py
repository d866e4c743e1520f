"""The inputs on which C4's functions are tried."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from autograder.bank import Case, Draw, require
from uatkit import Network, Target, sigmoid

Table = list[tuple[float, int, int | None]]


def weights_and_samples(draw: Draw) -> Case:
    """Moderate numbers, at which finite differences and a plain `exp` are accurate too."""
    units = draw.several(1, 12, lambda: (draw.number(-12, 12), draw.number(-6, 6), draw.number(-3, 3)))
    samples = draw.several(1, 60, lambda: (draw.number(-3, 3), draw.number(-3, 3)))
    x, y = np.array(samples, dtype=float).T
    return np.append(np.array(units, dtype=float).T, draw.number(-3, 3)), x, y


def wave(draw: Draw) -> Case:
    """The simplest is the tallest and fastest, which is the hardest to fit."""
    amplitude, frequency = draw.size(0.6, 0.9), 5.5 * draw.size(4 / 5.5, 1)
    return (Target("trigonometric", (amplitude, frequency, draw.size(1, 1 + 2 * math.pi) - 1)),)


class Flaw(NamedTuple):
    """A stretch on which a network strays. `error` is in tolerances, and has a sign."""

    error: float
    length: float
    at: float = 0.3719  # on no round grid


NO_FLAW = Flaw(0, 1)
SPIKE = 1e-7  # a length that slips between the points of any grid


def flaw(draw: Draw) -> Flaw:
    sign, at = draw.sign(), round(0.0719 + 0.85 * draw.number(0, 1), 7)
    return draw.choice(
        NO_FLAW,
        Flaw(3 * sign, 9),
        Flaw(2 * sign, 0.04, at),
        Flaw(2 * sign, SPIKE, at),
        Flaw(1.01 * sign, SPIKE, at),
        Flaw(0.975 * sign, 1e-4, at),
        Flaw(2 * sign, 1e-4, draw.choice(0, 1, -0.001, 1.001)),
    )


def trained(target: Target, eps: float, width: int, flaw: Flaw) -> Network:
    """A least-squares fit that is well within the tolerance, and two more units that make the flaw."""
    x, bias = np.linspace(0, 1, 60), np.linspace(0, -5, width - 2).round(2)
    units = np.column_stack([sigmoid(5 * x[:, None] + bias), np.ones_like(x)])
    digits = 3 - math.floor(math.log10(eps))
    *alpha, c = np.linalg.lstsq(units, target(x), 1e-3)[0].round(digits)
    fit = Network.shallow(np.full(width - 2, 5), bias, alpha, c)
    require(np.abs(fit(x) - target(x)).max() < 0.4 * eps)
    height = round(flaw.error * eps - (fit(flaw.at) - target(flaw.at)), digits) if flaw.error else 0
    w = round(20 / flaw.length)
    return fit + Network.shallow(
        [w, w], np.round([10 - w * flaw.at, -10 - w * flaw.at], 3), [height, -height]
    )


def search_of(target: Target, eps: float, runs: Sequence[tuple[int, Flaw]]) -> Case:
    """Each run has a width and a flaw. The case ends with the least width that is good."""
    good = [width for width, flaw in runs if abs(flaw.error) < 1 or not 0 <= flaw.at <= 1]
    return [trained(target, eps, *run) for run in runs], target, eps, min(good, default=0)


def search(draw: Draw) -> Case:
    eps = 0.1 * draw.size(0.001, 5)
    target = Target("trigonometric", (round(eps * draw.size(2, 5), 7), draw.size(3, 5), draw.number(-3, 3)))
    runs = draw.several(1, 5, lambda: (draw.count(1, 8), flaw(draw)))
    widths = (5 + np.cumsum([more for more, _ in runs])).tolist()
    return search_of(target, eps, [(width, flaw) for width, (_, flaw) in zip(widths, runs, strict=True)])


def tolerance(draw: Draw) -> float:
    return float(f"{0.1 * draw.size(1e-5, 20):.6g}")


def table(draw: Draw) -> Case:
    """Rows in any order. In each, training wins, loses, fails or ties."""

    def row() -> tuple[float, int, int | None]:
        smaller = draw.count(1, 3000)
        larger = smaller + draw.count(1, 3000)
        sizes = draw.choice((larger, smaller), (smaller, larger), (larger, None), (larger, larger))
        return tolerance(draw), *sizes

    # Two rows with one tolerance would have no order, so only the last of them stays.
    return (list({each[0]: each for each in draw.several(1, 9, row)}.values()),)


def table_of(outcomes: str, order: Sequence[int] = ()) -> Case:
    """A row for each letter, from loose to tight: training wins, loses, ties or fails."""
    rows = []
    for k, outcome in enumerate(outcomes):
        built = 9 * 2**k
        sizes = {"w": built - 1, "l": built + 1, "t": built, "f": None}
        rows.append((float(f"{0.3 / 7**k:.3g}"), built, sizes[outcome]))
    return ([rows[k] for k in order] or rows,)


def table_to_plot(draw: Draw) -> Case:
    """It has two series that differ. The question does not say what to draw for an empty one."""
    (rows,) = table(draw)
    require(any(size not in (None, built) for _, built, size in rows))
    return (rows,)


def measurements(draw: Draw) -> Case:
    """Sizes that scatter about a power law, at tolerances that span a factor of 2 or more."""
    first, C, p = tolerance(draw), 10 * draw.size(0.1, 10), draw.size(0.1, 2) * draw.choice(1, 1, 1, 0, -0.2)
    second = float(f"{first / draw.size(2, 100):.6g}")
    points = [(eps, draw.size(0.3, 3)) for eps in (first, second)]
    points += draw.several(0, 12, lambda: (tolerance(draw), draw.size(0.3, 3)))
    neurons = [min(max(round(C * scatter * eps**-p), 1), 10**6) for eps, scatter in points]
    return np.array([eps for eps, _ in points]), np.array(neurons, dtype=draw.choice(int, float))


def falling_tolerances(draw: Draw) -> Case:
    first, last = 0.4 * draw.size(0.16, 1), 0.06 * draw.size(1, 6)
    require(first > 1.05 * last)
    middle = last + (first - last) * draw.size(0.04, 1.96) / 2
    return ([round(eps, 6) for eps in (first, middle, last)],)


def bumps(draw: Draw) -> Case:
    """No steeper than `math.exp` can bear."""
    return draw.count(1, 200), draw.size(0.5, 700)
