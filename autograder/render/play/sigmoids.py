"""The step, the bump and the staircase.

No slider reaches the numbers that a problem draws, and no value of a step or a bump is stated.
"""

from functools import cache

import numpy as np

from autograder.render.play.frames import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    UNIT_INTERVAL,
    Frame,
    InteractiveFigure,
    Plot,
    Shape,
    Slider,
    Style,
    numbered,
    rectangle,
)
from uatkit import Target, staircases, steps
from uatkit.certify import worst_point

X = np.linspace(0, 1, 1001)
ZERO_TO_ONE = numbered(-0.05, 1.05, 0, 0.5, 1)
STAIRCASE_TARGET = Target("polynomial", (0.3, 0.5, 45, -165, 195, -75))  # a hill and a valley on [0, 1]


@cache
def step() -> InteractiveFigure:
    return InteractiveFigure(
        "A soft step",
        "A soft step that climbs from 0 to 1, and passes through 1/2 at its center.",
        [
            Slider("Steepness w", (1, 4, 6, 8, 10, 15, 20, 30, 50, 100, 200), 15),
            Slider("Center", _twentieths(2, 18), 0.5),
        ],
        _step_frame,
    )


def _step_frame(w: float, center: float) -> Frame:
    curve = _step_curve(Style("line", BLUE, "the step"), w, center)
    middle = Shape(Style("dots", ORANGE, "its center"), [center], [0.5])
    return Frame(
        [Plot("s(x)", 190, UNIT_INTERVAL, ZERO_TO_ONE, [curve, middle])],
        f"This is the graph of s(x) = σ({w:g}(x − {center:g})).",
    )


@cache
def bump() -> InteractiveFigure:
    return InteractiveFigure(
        "Two steps make a bump",
        "Two soft steps, and below them their difference: a bump that is close to 1 between their centers.",
        [
            Slider("Steepness w", (5, 10, 15, 25, 40, 80, 200), 40),
            Slider("Left edge", _twentieths(2, 9), 0.3),
            Slider("Right edge", _twentieths(11, 18), 0.7),
        ],
        _bump_frame,
    )


def _bump_frame(w: float, left: float, right: float) -> Frame:
    first = _step_curve(Style("line", GREEN, "first step"), w, left)
    second = _step_curve(Style("dashed", ORANGE, "second step"), w, right)
    difference = Shape(Style("line", BLUE, "first step − second step"), X, steps.bump(w, left, right)(X))
    return Frame(
        [
            Plot("The steps", 115, UNIT_INTERVAL, ZERO_TO_ONE, [first, second]),
            Plot("The bump", 115, UNIT_INTERVAL, ZERO_TO_ONE, [difference]),
        ],
        f"The bump is the step at {left:g} minus the step at {right:g}.",
    )


@cache
def staircase() -> InteractiveFigure:
    return InteractiveFigure(
        "A staircase and its error",
        "A staircase of eight cells follows a curved target. Below it is the difference between the two.",
        [
            Slider("Cells M", (3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32), 8),
            Slider("Steepness w", (5, 10, 20, 50, 100, 200, 500, 1000, 2000), 200),
        ],
        _staircase_frame,
    )


def _staircase_frame(M: int, w: float) -> Frame:
    f, x = STAIRCASE_TARGET, np.linspace(0, 1, 3001)
    network = staircases.staircase(f, M, w)
    values, worst = network(x), worst_point(network, f)
    fit = [
        _cells(M),
        Shape(Style("dashed", ORANGE, "target f"), x, f(x)),
        Shape(Style("line", BLUE, "staircase N"), x, values),
    ]
    difference = [
        rectangle(Style("area", PINK, "± the error"), 0, 1, -worst.error, worst.error),
        Shape(Style("line", BLUE), x, values - f(x)),
        Shape(Style("dots", PINK, "the worst point"), [worst.x], [network(worst.x) - f(worst.x)]),
    ]
    return Frame(
        [
            Plot("The fit", 170, UNIT_INTERVAL, numbered(0, 1.6, 0, 0.5, 1, 1.5), fit),
            Plot("N − f", 130, UNIT_INTERVAL, numbered(-0.75, 0.75, -0.5, 0, 0.5), difference),
        ],
        f"The error, the greatest distance between N and f, is {worst.error:.3f}.",
    )


def _cells(M: int) -> Shape:
    """One outline that goes up, across and down each cell in turn."""
    x = np.repeat(staircases.edges(STAIRCASE_TARGET, M), 3)[1:-1]
    y = [corner for height in staircases.heights(STAIRCASE_TARGET, M) for corner in (0, height, height)]
    return Shape(Style("area", GREY), x, [*y, 0])


@cache
def _step_curve(style: Style, w: float, center: float) -> Shape:
    return Shape(style, X, steps.step(w, center)(X))


def _twentieths(first: int, last: int) -> list[float]:
    return [count / 20 for count in range(first, last + 1)]
