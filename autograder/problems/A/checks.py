from functools import partial

import numpy as np

from autograder.bank import Case, Draw, Student, as_array, check, require, require_close
from uatkit import sigmoid
from uatkit.steps import step

from .arrays import number_or_array


@check(
    "sigmoid",
    inputs=lambda draw: (number_or_array(draw, 40),),
    edges=[(2,), (-3,), (np.arange(-3, 4),), (np.linspace(-25, 25, 101),)],
)
def test_sigmoid_values(student: Student, case: Case) -> None:
    """It is right on numbers and on arrays."""
    (z,) = case
    require_close(student(z), sigmoid(z))


@check(
    "sigmoid",
    inputs=lambda draw: (number_or_array(draw, 1000),),
    edges=[(-1000.0,), (1000.0,), (np.array([-1000.0, -18.0, 0.0, 18.0, 1000.0]),)],
)
def test_sigmoid_far_out(student: Student, case: Case) -> None:
    """It is right far from zero, with no overflow."""
    (z,) = case
    values = student(z)
    assert not student.overflowed, "numpy met an overflow while computing it."
    require_close(values, sigmoid(z))


def steps(draw: Draw) -> Case:
    return number_or_array(draw, 10), draw.number(-30, 30), draw.number(-10, 10)


@check(
    "soft_step",
    inputs=steps,
    edges=[
        (np.linspace(0.475, 0.525, 51), 1000.0, 0.5),
        (np.array([-500.0, 250.0]), -0.002, 120.0),
        (np.arange(-1, 3), 1.25, 0.5),
    ],
    own=lambda v: (np.array([v.left, v.right]), v.w, v.center),
)
def test_soft_step(student: Student, case: Case) -> None:
    """It is right for your step and for others."""
    x, w, center = case
    require_close(student(x, w, center), step(w, center)(x))


def height(draw: Draw) -> float:
    distance = draw.size(1e-7, 0.5)
    return draw.choice(distance, 1 - distance)


def two_points(draw: Draw, rising: bool) -> Case:
    x0, gap = draw.number(-100, 100), draw.size(1e-4, 100)
    p0, p1 = height(draw), height(draw)
    if rising:
        require(p0 != p1)
        return x0, min(p0, p1), x0 + gap, max(p0, p1)
    return x0, p0, x0 + draw.sign() * gap, p1


def require_through(student: Student, x0: float, p0: float, x1: float, p1: float) -> None:
    w, bias = as_array(student(x0, p0, x1, p1), (2,))
    with np.errstate(over="ignore"):
        heights = sigmoid(w * np.array([x0, x1]) + bias)
    require_close(heights, [p0, p1], 1e-6, "The unit's heights at x0 and x1")


@check("unit_through", inputs=partial(two_points, rising=True), edges=[(0.0, 1e-12, 1e-9, 0.6)])
def test_rising(student: Student, case: Case) -> None:
    """The unit passes through both points when they rise."""
    require_through(student, *case)


@check(
    "unit_through",
    inputs=partial(two_points, rising=False),
    edges=[(1.0, 0.3, -2.0, 0.3), (-1, 0.8, 2, 0.5), (3, 0.25, 0, 0.75), (4000.0, 0.4001, -1000.0, 0.4)],
)
def test_any_order(student: Student, case: Case) -> None:
    """The same holds when the points fall, or come in the other order."""
    require_through(student, *case)
