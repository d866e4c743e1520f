from typing import Any

import numpy as np

from autograder.bank import (
    Case,
    Draw,
    Student,
    Variant,
    Wrong,
    as_network,
    check,
    require_close,
    require_range,
)
from uatkit import Network, sigmoid

from .arrays import number_or_array
from .stretches import stretch

MOST_UNITS = 10
REACH = 100


def bumps(draw: Draw) -> Case:
    w, left = draw.choice(1, 1, -1) * draw.size(0.05, 20), draw.number(-5, 3)
    return number_or_array(draw, 8), w, left, round(left + draw.size(0.01, 5), 12)


def require_bump(student: Student, x: Any, w: float, left: float, right: float) -> None:
    require_close(student(x, w, left, right), sigmoid(w * (x - left)) - sigmoid(w * (x - right)))


@check(
    "soft_bump",
    inputs=lambda draw: (number_or_array(draw, 8),),
    edges=[(1,), (0.3,), (np.arange(-4, 5),), (np.linspace(-8, 8, 33),)],
    samples=4,
)
def test_own_bump(student: Student, v: Variant, case: Case) -> None:
    """It is right for your bump, on arrays and on numbers."""
    require_bump(student, case[0], v.w, v.left, v.right)


@check(
    "soft_bump",
    inputs=bumps,
    edges=[(np.linspace(-1, 4, 51), 20.0, 1.0, 3.0), (2, 3, -1, 0), (0.5, -2.0, 0.0, 1.0)],
)
def test_other_bumps(student: Student, case: Case) -> None:
    """It is right for other bumps."""
    require_bump(student, *case)


def ordinary_windows(draw: Draw) -> Case:
    return *stretch(draw, 1), draw.size(0.2, 1), draw.size(0.01, 0.2)


def short_windows(draw: Draw) -> Case:
    left = draw.number(-10, 9.9)
    return left, round(left + draw.size(0.0101, 0.1), 12), draw.size(0.3, 1), draw.size(0.001, 0.2)


def any_windows(draw: Draw) -> Case:
    return *stretch(draw, 0.01), draw.size(0.001, 1), draw.size(1e-5, 0.2)


def symptom(network: Network, left: float, right: float, margin: float) -> str | None:
    """What is amiss with two steps, going by their heights and centers."""
    w, bias, alpha, c = map(np.array, network.as_dict().values())
    if len(w) != 2 or np.abs(w).min() < 1e-9:
        return None
    order = np.argsort(-bias / w)
    (first, second), rises = (-bias / w)[order], tuple((alpha * np.sign(w))[order])
    room = margin / 1000
    on_ends = abs(first - left) < room and abs(second - right) < room
    in_margins = left - margin + room < first < left - room and right + room < second < right + margin - room
    if c + alpha[w < 0].sum() != 0 or not (on_ends or in_margins):
        return None
    if rises == (1, -1):
        return "edges_on_ends" if on_ends else "too_gentle"
    if w.min() < 0:  # the slip may be in the sign of w
        return None
    return {(1, 1): "sum", (-1, 1): "swapped"}.get(rises)


def is_plainly_a_window(network: Network, left: float, right: float, margin: float, eps: float) -> bool:
    """A quick proof that usually suffices: on each stretch, each term is at its worst at one of the ends."""
    w, bias, alpha, c = map(np.array, network.as_dict().values())
    if np.abs(alpha).sum() > 100 or np.abs(w).sum() > 1e6:  # rounding could mislead it
        return False
    ends = [[left, right], [-REACH, left - margin], [right + margin, REACH]]
    terms = alpha * sigmoid(np.multiply.outer(ends, w) + bias)
    lowest, highest = c + terms[0].min(axis=0).sum(), c + terms[1:].max(axis=1).sum(axis=1).max()
    return lowest >= 1 - eps and highest <= eps


def require_window(student: Student, left: float, right: float, margin: float, eps: float) -> None:
    network = as_network(student(left, right, margin, eps))
    assert network.neurons <= MOST_UNITS, f"It has {network.neurons} units, and may have only {MOST_UNITS}."
    if is_plainly_a_window(network, left, right, margin, eps):
        return
    view = (left - 3 * margin, right + 3 * margin)
    try:
        require_range(network, left, right, lo=1 - eps, where="inside the interval", view=view)
        require_range(network, -REACH, left - margin, hi=eps, where="beyond the left margin", view=view)
        require_range(network, right + margin, REACH, hi=eps, where="beyond the right margin", view=view)
    except Wrong as failure:
        failure.mistake = symptom(network, left, right, margin)
        raise


@check(
    "window_network",
    inputs=ordinary_windows,
    own=lambda v: (v.left, v.right, v.margin, v.eps),
    samples=4,
)
def test_window(student: Student, case: Case) -> None:
    """It is high inside and low outside, for your window and for another."""
    require_window(student, *case)


@check("window_network", inputs=short_windows, edges=[(0.0, 0.01, 1.0, 0.2)], samples=4)
def test_short_window(student: Student, case: Case) -> None:
    """The same holds when the interval is much shorter than the margins."""
    require_window(student, *case)


@check(
    "window_network",
    inputs=any_windows,
    edges=[
        (0.0, 0.01, 0.001, 1e-5),
        (-10.0, 10.0, 0.001, 1e-5),
        (9.9899, 10.0, 1.0, 1e-5),
        (-10.0, -9.9899, 0.001, 0.2),
    ],
    samples=4,
)
def test_sharp_window(student: Student, case: Case) -> None:
    """The same holds when the margin is thin and eps is small."""
    require_window(student, *case)
