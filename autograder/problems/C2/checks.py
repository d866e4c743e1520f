import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.bank import Case, Student, Wrong, as_array, as_network, as_number, check
from uatkit import Network, sigmoid
from uatkit.network import Array
from uatkit.sketch import Sketch

from . import inputs
from .plane import breach, without_repeats

SLACK = 0.001  # A proof may overstep a limit by this share of eps. No point that is tried may.
ROUNDING = 1e-6
SQUARE = [[[0, 0], [1, 1]]]


def shown(point: Array) -> str:
    return f"({point[0]:.6g}, {point[1]:.6g})"


def require_apart(network: Network, x0: Array, B: Array, eps: float) -> None:
    heights = network(B)
    if network(x0) >= eps:
        worst, reason = x0, f"It is {network(x0):.8g} at x0. It must be below {eps:.8g} there."
    elif heights.min() <= 1 - eps:
        worst = B[heights.argmin()]
        reason = (
            f"It is {heights.min():.8g} at the point {shown(worst)} of B. It must be above {1 - eps:.8g}."
        )
    else:
        return
    sketch = Sketch()
    sketch.points(B[:, 0], B[:, 1], "B")
    sketch.points(x0[0], x0[1], "x0")
    sketch.points(worst[0], worst[1], "where it fails")
    raise Wrong(reason, None, sketch)


def require_weights(value: Any, x0: Array, B: Array) -> None:
    weights = as_array(value, (len(B),))
    for weight in (weights.min(), weights.max()):
        assert -ROUNDING <= weight <= 2, f"Convex weights lie between 0 and 1, but one is {weight:.8g}."
    assert abs(weights.sum() - 1) <= ROUNDING, f"The weights should add up to 1, not {weights.sum():.8g}."
    mean = weights @ B
    assert np.abs(mean - x0).max() <= 1e-4, (
        f"The weighted mean of B is {shown(mean)}. It should be x0, to within 0.0001."
    )


def guessed_direction(w: Array, offsets: Array) -> str | None:
    """The mistake behind a direction that no steepness could make right."""
    if not w.any() or (offsets @ w).min() > 0:
        return None
    angle, towards_centroid = math.atan2(w[1], w[0]), math.atan2(*offsets.mean(axis=0)[::-1])
    if abs(angle - towards_centroid) < 1e-9:
        return "centroid"
    return None if w.all() else "axes_only"


def require_witness(student: Student, x0: Array, B: Array, eps: float, is_outside: bool) -> None:
    answer = student(x0, B, eps)
    keys = {key for key, value in answer.items() if value is not None} if isinstance(answer, dict) else set()
    assert ({"w", "bias"} <= keys) != ("weights" in keys), (
        'It should return a dict with either the keys "w" and "bias", or the key "weights".'
    )
    if "weights" in keys:
        require_weights(answer["weights"], x0, B)
        return
    w, bias = as_array(answer["w"], (2,)), as_number(answer["bias"])
    unit = as_network({"w": [w], "bias": [bias], "alpha": [1]}, inputs=2)
    try:
        require_apart(unit, x0, B, eps)
    except Wrong as failure:
        failure.mistake = guessed_direction(w, B - x0) if is_outside else None
        raise


@check(
    "unit_or_weights",
    2,
    inputs=partial(inputs.near_the_hull, inside=False),
    samples=5,
    edges=inputs.OUTSIDE,
    own=lambda v: inputs.points_case(v.outside, v.B, v.eps),
)
def test_outside(student: Student, case: Case) -> None:
    """It finds a separating unit when there is one."""
    x0, B, eps = case
    require_witness(student, x0, B, eps, is_outside=True)


@check(
    "unit_or_weights",
    inputs=partial(inputs.near_the_hull, inside=True),
    samples=4,
    edges=inputs.INSIDE,
    own=lambda v: inputs.points_case(v.inside, v.B, v.eps),
)
def test_inside(student: Student, case: Case) -> None:
    """It finds convex weights when there is none."""
    x0, B, eps = case
    require_witness(student, x0, B, eps, is_outside=False)


@check("ring_separator", 2, inputs=inputs.ring, edges=inputs.RINGS)
def test_ring(student: Student, case: Case) -> None:
    """One hidden layer is low at the point and high on all the points around it."""
    x0, B, eps = case
    g = as_network(student(x0, B, eps), inputs=2)
    assert g.neurons <= 1000, f"The network should have at most 1000 neurons, but it has {g.neurons}."
    try:
        require_apart(g, x0, B, eps)
    except Wrong as failure:
        (W, bias), (alpha, _) = g.layers
        leaks = alpha[0] * sigmoid(W @ x0 + bias)
        if g.neurons == 1:
            failure.mistake = "always_one"
        elif leaks.sum() > 1.001 * eps and eps / 2 < leaks.max() < 1.001 * eps:
            failure.mistake = "leaks_add"
        raise


def two_layers(network: Network) -> Network:
    assert network.depth == 2, f"The network should have 2 hidden layers, but it has {network.depth}."
    assert network.neurons <= 2500, f"The network should have at most 2500 neurons, not {network.neurons}."
    return without_repeats(network)


def require_on(
    network: Network, boxes: ArrayLike, where: str, slack: float, lo: float = -math.inf, hi: float = math.inf
) -> None:
    if (point := breach(network, boxes, lo, hi, slack)) is None:
        return
    value = network(point)
    side, limit = ("below", hi) if abs(value - hi) < abs(value - lo) else ("above", lo)
    reason = f"The network is {value:.8g} at {shown(point)}. It must be {side} {limit:.6g} {where}."
    raise Wrong(reason, detail=lambda: Wrong(reason, None, slices(network, point, limit)))


def slices(network: Network, point: Array, limit: float) -> Sketch:
    """The network along the two lines through a point that are parallel to the axes."""
    sketch = Sketch()
    for axis, label in enumerate((f"along x, at y = {point[1]:.4g}", f"along y, at x = {point[0]:.4g}")):
        steps = np.union1d(np.linspace(0, 1, 300), point)
        line = np.tile(point, (len(steps), 1))
        line[:, axis] = steps
        sketch.add(steps, network(line), label)
    sketch.level(limit, 0, 1, "limit")
    sketch.points(point, network(point), "where it fails")
    return sketch


@check("and_gate", 2, inputs=inputs.gate, samples=6, edges=inputs.GATES)
def test_gate(student: Student, case: Case) -> None:
    """The gate is high on the box and low beyond its margin."""
    lo, hi, margin, eps = case
    gate = two_layers(as_network(student(*case), depth=None, inputs=2))
    assert gate.widths[1] == 1, f"The second hidden layer should have one neuron, not {gate.widths[1]}."
    require_on(gate, [[lo, hi]], "on the box", SLACK * eps, lo=1 - eps)
    (left, bottom), (right, top) = lo - margin, hi + margin
    strips = np.array([[[0, 0], [left, 1]], [[right, 0], [1, 1]], [[0, 0], [1, bottom]], [[0, top], [1, 1]]])
    beyond = strips[(strips[:, 0] <= strips[:, 1]).all(axis=1)]
    try:
        require_on(gate, beyond, "beyond the margin", SLACK * eps, hi=eps)
    except Wrong as failure:
        past_one_side = (lo + hi) / 2 + [[-9, 0], [9, 0], [0, -9], [0, 9]]
        past_two_sides = [[-9, -9], [-9, 9], [9, -9], [9, 9]]
        if gate(past_two_sides).max() < 0.4 < gate(past_one_side).min():
            failure.mistake = "or_gate"
        raise


@check("gate_separator", 3, inputs=inputs.two_unions, samples=2, edges=inputs.UNIONS)
def test_gate_separator(student: Student, case: Case) -> None:
    """Two hidden layers separate the sets, and stay bounded where boxes overlap."""
    A, B, _, eps = case
    h = as_network(student(*case), depth=None, inputs=2)
    if h.widths[2:] == (1,):
        raise Wrong("The network should have 2 hidden layers, but it has 3.", "three_needed")
    h = two_layers(h)
    require_on(h, B, "on B", SLACK * eps, hi=eps)
    require_on(h, A, "on A", SLACK * eps, lo=1 - eps)
    try:
        require_on(h, SQUARE, "on the whole square", ROUNDING, -1 - ROUNDING, 5 + ROUNDING)
    except Wrong as failure:
        if np.abs(h.layers[-1][0]).max(initial=0) < 1.25:  # Otherwise the fault may be the gates' scale.
            failure.mistake = "piled_up"
        raise
