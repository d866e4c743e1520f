from functools import partial

from autograder.bank import Case, Draw, Student, Wrong, as_array, as_network, check, sketch_of
from uatkit import Network

from .one_layer import Net, net_of, require_same_function, unit_with
from .stretches import stretch

ROUNDING = 1e-9


def one_falling_unit(draw: Draw) -> Case:
    return (net_of([unit_with(draw, -draw.size(0.01, 100))], draw.number(-10, 10)),)


def mixed_units(draw: Draw) -> Case:
    def any_w() -> float:
        return draw.size(0.001, 1000) * draw.choice(-1, 1, 0, -1, 1, -1e-12)

    return (net_of(draw.several(1, 20, lambda: unit_with(draw, any_w())), draw.number(-10, 10)),)


def require_turned(student: Student, net: Net) -> None:
    network, most = as_network(student(net)), len(net["w"])
    assert network.neurons <= most, f"It has {network.neurons} units, but the given network has only {most}."
    least = min(network.as_dict()["w"], default=0)
    assert least >= 0, f"It still has a negative w, {least:g}."
    require_same_function(network, net)


@check("without_negative_w", inputs=one_falling_unit, samples=4)
def test_one_unit(student: Student, case: Case) -> None:
    """It rewrites one unit with a negative w and keeps the function."""
    require_turned(student, *case)


@check(
    "without_negative_w",
    inputs=mixed_units,
    edges=[
        (net_of([(2, 1, 3), (1, -1, -2)], 1),),  # nothing to turn
        (net_of([(0, 1, 2), (-1, 0, 0), (-3, 2, 1), (0, -2, -1)], 0.5),),
        (net_of([(-2, 1, 3), (-2, 1, 3), (2, -1, 0.5), (-2, 3, -1), (2, 1, 3)], 0),),  # numbers that recur
        (net_of([(-1e-30, 1.0, 2.0), (1e-30, 0.5, 1.0), (-1.0, -1.0, 1e-7)], -1.0),),
    ],
)
def test_mixed_units(student: Student, case: Case) -> None:
    """It is right when rising and falling units are mixed."""
    require_turned(student, *case)


def falls(draw: Draw, least_gap: float, least_eps: float) -> Case:
    return *stretch(draw, least_gap), draw.size(least_eps, 0.2)


def symptom(unit: Network, x0: float, x1: float, eps: float) -> str | None:
    """With its center midway, a unit can be wrong only in its direction or its steepness."""
    if abs(unit((x0 + x1) / 2) - 0.5) > 1e-6:
        return None
    if unit(x0) > unit(x1):
        return "too_gentle"
    return "not_mirrored" if unit(x0) <= eps + ROUNDING else None


def require_falls(student: Student, x0: float, x1: float, eps: float) -> None:
    w, bias = as_array(student(x0, x1, eps), (2,))
    unit = as_network({"w": [w], "bias": [bias], "alpha": [1]})
    high, low = unit([x0, x1])
    if high < 1 - eps - ROUNDING:
        worst, reason = x0, f"At x0 the unit is {high:.9g}, but it must be at least {1 - eps:.9g}."
    elif low > eps + ROUNDING:
        worst, reason = x1, f"At x1 the unit is {low:.9g}, but it must be at most {eps:.9g}."
    else:
        return

    def detail() -> Wrong:
        sketch = sketch_of(unit, 2 * x0 - x1, 2 * x1 - x0, worst)
        sketch.points(x0, 1 - eps, "pass on or above this")
        sketch.points(x1, eps, "pass on or below this")
        return Wrong(reason, None, sketch)

    raise Wrong(reason, symptom(unit, x0, x1, eps), detail=detail)


@check(
    "falling_step",
    inputs=partial(falls, least_gap=0.5, least_eps=0.01),
    edges=[(-10, 10, 0.2), (-10.0, -9.5, 0.2), (9.5, 10.0, 0.01)],
    own=lambda v: (v.left, v.right, v.eps),
    samples=6,
)
def test_falls(student: Student, case: Case) -> None:
    """The step is high at x0 and low at x1, for your points and for others."""
    require_falls(student, *case)


@check(
    "falling_step",
    inputs=partial(falls, least_gap=0.001, least_eps=1e-6),
    edges=[
        (0.0, 0.001, 1e-6),
        (9.9989, 10.0, 1e-6),
        (-10.0, -9.9989, 0.2),
        (-10.0, 10.0, 1e-6),
        (0.0, 0.0195, 0.015),
    ],
)
def test_falls_sharply(student: Student, case: Case) -> None:
    """The same holds when the points are close and eps is small."""
    require_falls(student, *case)
