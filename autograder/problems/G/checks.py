from functools import partial
from typing import Any

import numpy as np

from autograder.bank import Case, Draw, Student, Wrong, as_number, check

from .one_layer import Net, Unit, net_of
from .problem import network
from .rivals import (
    RECIPROCAL,
    SQUARE,
    Rival,
    Unbounded,
    follower,
    modest_follower,
    other_biases,
    other_constant,
    shortfall,
    weight,
    with_spike,
)

ROUGHNESS = 2e-7  # the error of `uat.roughly`, for each unit of output weight
OUT_OF_REACH = 1e200  # no rival is built for a target higher than this


def witness(student: Student, target: Unbounded, net: Net, eps: float) -> float:
    """The point that the function returns, which must be a witness."""
    x = as_number(student(net, eps))
    if target is RECIPROCAL and not 0 < x <= 1:
        raise Wrong("The point must lie in (0, 1].", "zero" if x == 0 else None)
    with np.errstate(over="ignore"):
        gap = abs(shortfall(target, net, x))
    # The question offers `uat.roughly`, so a search that trusts it is forgiven its error.
    assert gap > eps - min(ROUGHNESS * weight(net), eps / 2), (
        f"There {target.name} is {target.f(x):.6g}, and the network misses it by {gap:.6g}. "
        f"It must miss by more than {eps:g}."
    )
    return x


def require_witnesses(student: Student, target: Unbounded, net: Net, eps: float, rival: Rival) -> None:
    x = witness(student, target, net, eps)
    if target.f(x) > OUT_OF_REACH:
        again = as_number(student(net | {"c": OUT_OF_REACH}, eps))
        assert again != x, (
            "It returns this point for a far smaller network too. It must depend on the network."
        )
    elif closer := rival(target, net, x):
        witness(student, target, closer, eps)


def networks(draw: Draw, least_eps: float, most_eps: float, lowest_c: float) -> Case:
    scale = draw.size(0.01, 1e4)

    def unit() -> Unit:
        return draw.number(-10, 10), draw.number(-5, 5), draw.sign() * draw.size(scale / 10, scale)

    net = net_of(draw.several(1, 20, unit), draw.number(lowest_c, 100))
    rival = draw.choice(other_biases, other_constant, other_biases, with_spike)
    return net, draw.size(least_eps, most_eps), rival


def constant(c: float) -> Net:
    return net_of([(1, 0, 0)], c)


EPS_ABOUT_1: dict[str, Any] = {
    "inputs": partial(networks, least_eps=0.5, most_eps=1.5, lowest_c=0),
    "edges": [
        (net_of([(2, 0, 30), (-2, 1, -20)], 1), 1, other_biases),
        (net_of([(1, 0, 1)], 0), 1, with_spike),
        (net_of([(1, 0, 1)], 0), 1.5, modest_follower),
        (constant(0), 0.5, other_constant),
        # In these, a term with the wrong sign cancels the others.
        (net_of([(1, 0, -1), (2, 1, 1)], 0), 1, other_biases),
        (net_of([(1, 0, -1), (2, 1, 3)], 5), 1, other_biases),
        (net_of([(1, 0, -0.8)], 0), 0.5, other_biases),
        (net_of([(1, 0, 0.01)], 0), 1.5, other_biases),
    ],
    "own": lambda v: (network(v).as_dict(), 1.0, other_biases),
    "samples": 3,
}
ANY_EPS: dict[str, Any] = {
    "inputs": partial(networks, least_eps=0.5, most_eps=15, lowest_c=-1000),
    "edges": [
        (constant(1), 15, follower),  # at its ceiling everywhere, so a gap of exactly eps is too little
        (net_of([(2, -1, 3)], -60), 10, other_biases),
        (net_of([(2, -1, 90), (1, 1, -5)], -40), 15, other_biases),
        (net_of([(1, 0, 0.01)], 0), 15, other_biases),
        (net_of([(1, 0, 100)] * 30, 0), 5, other_biases),
        (net_of([(1, 0, 2e13)], 0), 15, other_biases),
        (net_of([(1, 0, 1)], 1e6), 15, other_biases),
    ],
    "samples": 4,
}


@check("reciprocal_witness", **EPS_ABOUT_1)
def test_reciprocal(student: Student, case: Case) -> None:
    """It finds a miss of more than eps in (0, 1], for your network and others, when eps is about 1."""
    require_witnesses(student, RECIPROCAL, *case)


@check("reciprocal_witness", **ANY_EPS)
def test_reciprocal_large_eps(student: Student, case: Case) -> None:
    """The same holds when eps is large, and when the output bias is far below zero."""
    require_witnesses(student, RECIPROCAL, *case)


@check("square_witness", **EPS_ABOUT_1)
def test_square(student: Student, case: Case) -> None:
    """It finds a miss of more than eps, for your network and others, when eps is about 1."""
    require_witnesses(student, SQUARE, *case)


@check("square_witness", **ANY_EPS)
def test_square_large_eps(student: Student, case: Case) -> None:
    """The same holds when eps is large, and when the output bias is far below zero."""
    require_witnesses(student, SQUARE, *case)
