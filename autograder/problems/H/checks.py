from functools import partial
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from autograder.bank import Case, Draw, Student, Variant, Wrong, as_network, check, sketch_of

TOLERANCE = 1e-6
REACH = 100


def require_line(returned: object, xs: ArrayLike, ys: ArrayLike, a: float, b: float) -> None:
    """Prove that a network with at most one unit for each point is the broken line through them on [a, b]."""
    xs, ys = np.asarray(xs, dtype=float), np.asarray(ys, dtype=float)
    network = as_network(returned, "relu")
    assert network.neurons <= len(xs), f"It has {network.neurons} units, and may have only {len(xs)}."
    w, bias = (np.array(network.as_dict()[key]) for key in ("w", "bias"))
    with np.errstate(over="ignore"):
        kinks = -bias[w != 0] / w[w != 0]
    # Two broken lines are furthest apart at a corner of one of them, or at an end.
    x = np.clip(np.concatenate([xs, kinks, [a, b]]), a, b)
    errors = np.abs(network(x) - np.interp(x, xs, ys))

    def detail() -> Wrong:
        # A picture out to ±100 would hide the shape, so show a miss nearby if there is one.
        room = (xs[-1] - xs[0]) / 2
        left, right = max(a, xs[0] - room), min(b, xs[-1] + room)
        near = np.clip(x, left, right)
        misses = np.abs(network(near) - np.interp(near, xs, ys))
        worst = float(near[misses.argmax()] if misses.max() > TOLERANCE else x[errors.argmax()])
        view = min(left, worst), max(right, worst)
        sketch = sketch_of(network, *view, worst)
        sketch.curve(lambda x: np.interp(x, xs, ys), *view, "target", dashed=True)
        found = f"At x = {worst:.6g} the network is {network(worst):.9g}"
        return Wrong(f"{found}, but it should be {np.interp(worst, xs, ys):.9g}.", None, sketch)

    if errors.max() > TOLERANCE:
        raise Wrong("The network does not have the shape that was asked for.", detail=detail)


def require_shape(student: Student, *case: float) -> None:
    """For a hat or a trapezoid, whose arguments are its corners and then its height."""
    *xs, height = case
    require_line(student(*case), xs, [0, *[height] * (len(xs) - 2), 0], -REACH, REACH)


def spaced(start: float, gaps: list[float]) -> list[float]:
    return [round(x, 12) for x in accumulate(gaps, initial=start)]


def shapes(draw: Draw, flat_top: bool, even: bool) -> Case:
    climb = draw.size(0.001, 30)
    fall = climb if even else draw.size(0.001, 30)
    gaps = [climb, draw.size(0.001, 30), fall] if flat_top else [climb, fall]
    return *spaced(draw.number(-REACH, REACH - sum(gaps)), gaps), draw.size(0.001, 100)


@check(
    "hat_network",
    inputs=partial(shapes, flat_top=False, even=True),
    edges=[(-3, 0, 3, 2), (-99, -96, -93, 1)],
    samples=6,
)
def test_even_hat(student: Student, case: Case) -> None:
    """It is right when the peak is in the middle."""
    require_shape(student, *case)


@check(
    "hat_network",
    inputs=partial(shapes, flat_top=False, even=False),
    edges=[(1, 4, 6, 5), (-7, -6, 0, 1), (-100, -97, 100, 1), (0.0, 1.0, 2.000001, 100.0)],
    own=lambda v: (v.left, v.peak, v.right, v.height),
)
def test_uneven_hat(student: Student, case: Case) -> None:
    """It is right for your hat, and for another with unequal sides."""
    require_shape(student, *case)


@check(
    "trapezoid_network", inputs=partial(shapes, flat_top=True, even=True), edges=[(-3, 0, 1, 4, 2)], samples=6
)
def test_even_trapezoid(student: Student, case: Case) -> None:
    """It is right when the two sides are equally long."""
    require_shape(student, *case)


@check(
    "trapezoid_network",
    inputs=partial(shapes, flat_top=True, even=False),
    edges=[(1, 4, 5, 7, 5), (-9, -8, -6, 0, 1), (0.0, 1.0, 2.0, 3.000001, 100.0)],
    own=lambda v: (v.left, v.peak, v.peak + 1, v.right + 1, v.height),
)
def test_uneven_trapezoid(student: Student, case: Case) -> None:
    """It is right for your hat with a flat top of length 1 put in, and for another trapezoid."""
    require_shape(student, *case)


def points(xs: ArrayLike, ys: ArrayLike) -> Case:
    return np.array(xs, dtype=float), np.array(ys, dtype=float)


def even_points(draw: Draw) -> Case:
    ys = draw.several(3, 20, lambda: draw.number(-10, 10))
    return points(spaced(draw.number(-10, 10), [draw.size(0.01, 10)] * (len(ys) - 1)), ys)


def uneven_points(draw: Draw) -> Case:
    steps = draw.several(1, 30, lambda: (draw.size(0.01, 10), draw.number(-100, 100)))
    gaps, ys = map(list, zip(*steps, strict=True))
    return points(spaced(draw.number(-200, 200), gaps), [draw.number(-100, 100), *ys])


def own_parabola(v: Variant) -> Case:
    xs = np.linspace(0, v.length, 6)
    return xs, v.A * xs**2


def require_joined(student: Student, xs: np.ndarray, ys: np.ndarray) -> None:
    require_line(student(xs, ys), xs, ys, xs[0], xs[-1])


@check("broken_line_network", inputs=even_points, own=own_parabola, samples=5)
def test_even_points(student: Student, case: Case) -> None:
    """It joins evenly spaced points, on your parabola and at other heights."""
    require_joined(student, *case)


@check(
    "broken_line_network",
    inputs=uneven_points,
    edges=[
        points([-2, 1], [3, -1]),
        (np.array([-1, 2, 4, 9]), np.array([0, 1, -2, 1])),  # whole numbers
        points([-1, 0, 2, 3, 5, 6, 8], [2, 2, 2, 3, 5, 0, 0]),  # flat stretches, and three points in a line
        points([0, 1e-5, 1, 1.00001], [0, 1, -1, 2]),
        points([-5000, -1000, 3000], [1, 1.0004, 1.001]),  # slopes that are tiny, and yet matter
        points(np.arange(150) ** 2, np.arange(150) % 7),
    ],
)
def test_uneven_points(student: Student, case: Case) -> None:
    """It joins unevenly spaced points, whether there are many or only two."""
    require_joined(student, *case)
