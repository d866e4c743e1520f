from functools import partial

import numpy as np

from autograder.bank import Case, Draw, Student, as_network, as_number, check, require_close

from .one_layer import Net, Unit, net_of, require_same_function, unit_with
from .problem import dead_value


@check(
    "dead_unit",
    inputs=lambda draw: (draw.number(-5, 5), draw.number(-5, 5)),
    edges=[(3, 0), (-2, 1), (0.5, -4.5)],
    own=lambda v: (v.alpha, v.bias),
)
def test_dead_unit(student: Student, case: Case) -> None:
    """It is right for your unit and for others."""
    require_close(student(*case), dead_value(*case))


def levels(draw: Draw, sign: int) -> Case:
    alpha = sign * draw.size(0.001, 1000)
    share = draw.choice(draw.size(0.01, 0.5), draw.size(1e-11, 0.5))
    return alpha, float(f"{alpha * draw.choice(share, 1 - share):.14g}")


def require_level(student: Student, alpha: float, level: float) -> None:
    value = dead_value(alpha, as_number(student(alpha, level)))
    assert abs(value - level) <= 1e-9, f"With that bias the unit's value is {value:.14g}, not {level:.14g}."


@check(
    "bias_for_level",
    inputs=partial(levels, sign=1),
    edges=[(4, 1), (2, 1), (1000.0, 1e-8), (1000.0, 999.99999999), (1e-6, 7e-7)],
    samples=6,
)
def test_positive_level(student: Student, case: Case) -> None:
    """The unit has the wanted value when alpha is positive."""
    require_level(student, *case)


@check(
    "bias_for_level",
    inputs=partial(levels, sign=-1),
    edges=[(-4, -3), (-1000.0, -1e-8), (-1000.0, -999.99999999)],
    samples=6,
)
def test_negative_level(student: Student, case: Case) -> None:
    """The same holds when alpha is negative."""
    require_level(student, *case)


def any_live_unit(draw: Draw) -> Unit:
    return unit_with(draw, draw.size(0.001, 1000) * draw.choice(1, -1, 1e-12, -1e-12))


def with_dead_units(draw: Draw, units: list[Unit], fewest: int, most: int) -> Case:
    """A network of these units, with dead ones put in anywhere among them."""
    for unit, place in draw.several(fewest, most, lambda: (unit_with(draw, 0), draw.number(0, 1))):
        units.insert(round(place * len(units)), unit)
    return (net_of(units, draw.number(-10, 10)),)


def one_dead(draw: Draw) -> Case:
    return with_dead_units(draw, draw.several(1, 5, lambda: unit_with(draw, draw.size(0.5, 10))), 1, 1)


def several_dead(draw: Draw) -> Case:
    return with_dead_units(draw, draw.several(1, 12, lambda: any_live_unit(draw)), 2, 12)


def all_or_none_dead(draw: Draw) -> Case:
    all_dead = draw.choice(True, False)
    units = draw.several(1, 12, lambda: any_live_unit(draw))
    return (net_of([(0 if all_dead else w, bias, alpha) for w, bias, alpha in units], draw.number(-10, 10)),)


def require_folded(student: Student, net: Net) -> None:
    network, live = as_network(student(net)), np.count_nonzero(net["w"])
    assert all(network.as_dict()["w"]), "It still has a unit with w = 0."
    assert network.neurons <= live, f"It has {network.neurons} units, but the number of live ones is {live}."
    require_same_function(network, net)


@check("fold_dead_units", inputs=one_dead, samples=4)
def test_one_dead(student: Student, case: Case) -> None:
    """It folds one dead unit and keeps the function."""
    require_folded(student, *case)


@check(
    "fold_dead_units",
    inputs=several_dead,
    edges=[
        (net_of([(1, 2, 3), (-1, 1, 2), (0, 1, 3), (0, 1, 3), (0, 0, 2), (1, 0, 1), (1, 0, 1)], 1),),
        (net_of([(1e-30, 1.0, 2.0), (0.0, 18.0, 50.0), (-0.0, -18.0, 90.0), (-1e-30, 0.5, 1.0)], -1.0),),
        (net_of([(0.0, 1.0, 0.0), (2.0, -1.0, 1e-7), (0.0, 1.0, 1e-7), (-3.0, 40.0, 1.0)], 0.5),),
    ],
    samples=5,
)
def test_several_dead(student: Student, case: Case) -> None:
    """It folds several, and keeps units whose w is negative or small."""
    require_folded(student, *case)


@check(
    "fold_dead_units",
    inputs=all_or_none_dead,
    edges=[(net_of([(0.0, 1.0, 2.0), (0.0, -2.0, 1.0)], 3.0),), (net_of([(1, 2, 3), (-1, 1, 2)], 3),)],
    samples=4,
)
def test_all_or_none(student: Student, case: Case) -> None:
    """It is right when every unit is dead, and when none is."""
    require_folded(student, *case)
