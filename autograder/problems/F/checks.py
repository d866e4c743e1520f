from functools import partial

import numpy as np

from autograder.bank import (
    Case,
    Draw,
    Student,
    Variant,
    Wrong,
    as_network,
    as_number,
    check,
    require,
    require_fit,
)
from uatkit import Network, Target, sigmoid
from uatkit.bounds import slope_bound

from .drawn_targets import interval, line, strictly, target_on, tidy
from .problem import target


def require_lagging(student: Student, w: float, center: float, d: float) -> None:
    x = as_number(student(w, center, d))
    if x == center:
        raise Wrong("It returned the center itself, where the step equals its limit.", "at_center")
    # On either side, and for either sign of w, the distance from the limit is σ(−|z|).
    z = abs(w * (x - center))
    lag = float(sigmoid(-z))
    if lag > d + 1e-14:  # so that rounding never lets a point at exactly d pass
        return
    if lag > d - 1e-9:
        raise Wrong(f"There the step is exactly d = {d:g} from its limit. It must be strictly more.")
    # A point only a little too far may have gone wrong over d, and a very distant one over the center.
    mistake = "too_far" if z > 6 and abs(x - center) < 0.51 else None
    raise Wrong(f"There the step is {lag:.6g} from its limit. It must be more than d = {d:g}.", mistake)


@check(
    "lagging_point",
    inputs=lambda draw: (draw.size(1, 50), draw.number(-5, 5), draw.number(0.05, 0.4)),
    samples=6,
)
def test_lagging(student: Student, case: Case) -> None:
    """The step is more than d from its limit at the point returned, for rising steps."""
    require_lagging(student, *case)


def any_steps(draw: Draw) -> Case:
    w = draw.sign() * draw.choice(draw.size(1, 1e6), draw.size(1e4, 1e6))
    return w, draw.number(-5, 5), tidy(0.5 - draw.size(0.001, 0.45))


@check(
    "lagging_point",
    inputs=any_steps,
    edges=[
        (1e6, 5, 0.499),
        (-1e6, -5, 0.499),
        (-1e6, 0, 0.499),
        (1e6, -5.0, 0.05),
        (-1e6, 5.0, 0.05),
        (1, 0, 0.499),
        (-1, 5, 0.499),
        (-1, 0, 0.05),
    ],
)
def test_lagging_steep(student: Student, case: Case) -> None:
    """The same holds for very steep steps of either sign, and for d close to 1/2."""
    require_lagging(student, *case)


def budget(f: Target, eps: float, L: float | None = None) -> Case:
    return f, f.a, f.b, L or tidy(slope_bound(f), 12), eps


def budgets(draw: Draw, wide: bool) -> Case:
    a, b = interval(draw, wide)
    L = draw.size(1e-3, 1e3) if wide else draw.size(0.5, 10)
    eps = tidy(L * (b - a) / draw.size(10, 60), 4)
    require(10 <= L * (b - a) / eps <= 60)
    # L only bounds the slope. The small margin keeps that true when the target's numbers are rounded.
    f = target_on(draw, a, b, L * (b - a) * draw.choice(0.999, 0.999, 0.999, 0.1))
    return f, a, b, L, eps


def has_a_step_for_each_simple_cell(network: Network, Q: float) -> bool:
    """Separate bumps on cells of the sharp bound have about Q units too, but they stand in pairs."""
    weights = network.as_dict()
    places = {tidy(bias / w, 6) for w, bias in zip(weights["w"], weights["bias"], strict=True) if w}
    return Q - 1.01 <= network.neurons <= Q + 2 and len(places) > 0.7 * Q


def fails_only_by_half_heights(network: Network, f: Target, eps: float) -> bool:
    ends, inside = np.array([f.a, f.b]), np.linspace(f.a, f.b, 21)[3:-3]
    is_half = np.abs(network(ends) - f(ends) / 2).max() < 0.55 * eps
    return bool(is_half and np.abs(network(inside) - f(inside)).max() < eps)


def require_within_budget(student: Student, case: Case, share: float) -> None:
    f, a, b, L, eps = case
    Q = L * (b - a) / eps
    network = as_network(student(*case))
    if network.neurons > share * Q + 1e-9:
        reason = f"It has {network.neurons} units, and may have at most {share:g}Q = {share * Q:.6g}."
        raise Wrong(reason, "other_bound" if has_a_step_for_each_simple_cell(network, Q) else None)
    try:
        require_fit(network, f, strictly(eps))
    except Wrong as failure:
        if fails_only_by_half_heights(network, f, eps):
            failure.mistake = "half_at_ends"
        raise


def own_budget(v: Variant) -> Case:
    return budget(target(v), v.eps)


@check(
    "budget_network",
    points=1.5,
    inputs=partial(budgets, wide=False),
    samples=3,
    edges=[budget(Target("kinked", (2, 0, 0, 3), -2, 2), 0.777)],
    own=own_budget,
)
def test_generous_budget(student: Student, case: Case) -> None:
    """The error is below eps with at most 3Q units, for your target and for others."""
    require_within_budget(student, case, 3)


@check(
    "budget_network",
    points=1.5,
    inputs=partial(budgets, wide=True),
    samples=4,
    edges=[
        budget(line(5, 8), 0.5),  # Q is exactly 10, so the sharp bound's five cells just fail.
        budget(line(-1, 0, 1000, 1001), 0.0877),  # 0.7Q is just under 8.
        budget(Target("kinked", (1000, 0.0005, 0, 5), 0, 0.001), 0.0167),
        budget(Target("kinked", (-0.001, 500, 0, 9), 0, 1000), 0.0834),
        budget(Target("kinked", (1, -2.8), -3, -2), 0.0952),  # With few cells, a misplaced step shows.
        budget(Target("trigonometric", (1, 8), -25, -20), 0.889),
        budget(Target("trigonometric", (1, 40)), 0.67),
        budget(Target("root", (1, 0.001)), 0.3),
        budget(line(0, 2), 0.1, L=1.5),
    ],
    own=own_budget,
)
def test_tight_budget(student: Student, case: Case) -> None:
    """The error is below eps with at most 0.7Q units, for your target and for others."""
    require_within_budget(student, case, 0.7)
