"""What the proof demands of a separator, of the sets and of a trace, whichever inputs the checks try."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from autograder.bank import Undecided, Wrong, as_array, as_network, as_number, require_fit, require_range
from uatkit import BadNetwork, Network, Target, levels
from uatkit.bounds import ErrorEnclosure
from uatkit.certify import BUDGET, worst_point
from uatkit.levels import Intervals, merge

Sets = tuple[Intervals, Intervals]

NEURONS = 4000
ROUNDS = 40
INTERVALS = 10_000
DOUBT = 0.002  # A student's own measurement of E may move a level by this share, so no mark depends on it.
ROUNDING = 1e-13  # in the ends of an interval
SLACK = 1e-9  # what `require_range` allows beyond a limit


@contextmanager
def named(mistake: str, shows: Callable[[], Any]) -> Iterator[None]:
    """Put a failure inside the block down to this mistake, if it has no name yet and shows the symptom."""
    try:
        yield
    except Wrong as failure:
        failure.mistake = failure.mistake or (mistake if shows() else None)
        raise


def read(value: Any) -> Network:
    network = as_network(value, depth=None)
    assert network.depth <= 3, f"The network has {network.depth} hidden layers. Use at most three."
    assert network.neurons <= NEURONS, f"The network has {network.neurons} neurons. Use at most {NEURONS}."
    return network


def require_on(
    network: Network, intervals: Intervals, where: str, lo: float = -math.inf, hi: float = math.inf
) -> None:
    """Prove a range on a closed set. One enclosure of them all settles most of its intervals."""
    left, right = np.array(intervals, dtype=float).reshape(-1, 2).T
    values, _ = ErrorEnclosure(network, Target("polynomial", (0,)))(left, (left + right) / 2, right)
    for index in np.flatnonzero(~((lo - SLACK < values.lo) & (values.hi < hi + SLACK))):
        require_range(network, *intervals[index], lo, hi, where=where, view=(0, 1))


def require_separator(H: Network, sets: Sets, eps: float, names: tuple[str, str]) -> None:
    require_on(H, sets[0], f"on {names[0]}", lo=1 - eps)
    require_on(H, sets[1], f"on {names[1]}", hi=eps)
    with named("h_for_H", lambda: H.depth in (1, 2) and H(np.linspace(0, 1, 101)).min() > -1e-9):
        require_on(H, [(0, 1)], "on [0, 1]", lo=0, hi=1)


def possible_sets(network: Network, target: Target, level: float) -> Sets:
    """Sets that hold every point where the error reaches the level, and hardly any others."""
    return _level_sets(network, target, level * (1 - DOUBT))


def certain_sets(network: Network, target: Target, level: float) -> Sets:
    """Sets that hold only points where the error reaches the level, and nearly all of those."""
    return _level_sets(network, target, level * (1 + 2 * DOUBT))


def _level_sets(network: Network, target: Target, level: float) -> Sets:
    try:
        return levels.level_sets(network, target, level, DOUBT, 10 * BUDGET)
    except levels.Undecided as error:
        raise Undecided("The level sets of this network could not be proved.") from error


def as_sets(value: Any) -> Sets:
    assert isinstance(value, list | np.ndarray) and len(value) == 2, "It should return the pair (U+, U−)."
    return _as_set(value[0]), _as_set(value[1])


def _as_set(value: Any) -> Intervals:
    ends = as_array(value)
    assert ends.shape == (0,) or ends.shape[1:] == (2,), "Each set should be a list of intervals (lo, hi)."
    assert len(ends) <= INTERVALS, f"A set has {len(ends):,} intervals. Use at most {INTERVALS:,}."
    intervals = [(lo, hi) for lo, hi in ends.reshape(-1, 2).clip(0, 1).tolist()]
    assert all(lo <= hi for lo, hi in intervals), "Each interval (lo, hi) should have lo ≤ hi."
    return merge(intervals)


def outside(inner: Intervals, outer: Intervals) -> Intervals:
    """The stretches of one set that the other does not hold."""
    ends = [-math.inf, *(end for lo, hi in outer for end in (lo - ROUNDING, hi + ROUNDING)), math.inf]
    holes = list(zip(ends[::2], ends[1::2], strict=True))
    overlaps = ((max(a, lo), min(b, hi)) for a, b in inner for lo, hi in holes)
    return [(lo, hi) for lo, hi in overlaps if lo <= hi]


def lies_between(least: Sets, sets: Sets, most: Sets) -> bool:
    return not any(map(outside, least, sets)) and not any(map(outside, sets, most))


def require_trace(network: Network, trace: Any, target: Target, eps: float) -> None:
    """The rounds build the network, and each is a correction of Theorem 3.4."""
    assert isinstance(trace, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in trace), (
        "The trace should be a list of pairs (alpha, H)."
    )
    if not trace:
        raise Wrong("The trace is empty, so its corrections do not make the network.", "padded_staircase")
    assert len(trace) <= ROUNDS, f"The trace has {len(trace)} rounds. Use at most {ROUNDS}."
    try:
        rounds = [(as_number(alpha), read(H)) for alpha, H in trace]
    except Wrong as failure:
        raise Wrong(f"Each pair in the trace should be a number and then a network. {failure}") from None
    neurons = sum(H.neurons for _, H in rounds)
    assert neurons <= NEURONS, f"The trace has {neurons} neurons in all. Use at most {NEURONS}."
    networks = [Network.constant(0)]
    for alpha, H in rounds:
        assert abs(alpha) < 1e6, f"Each alpha should be 3/4 of an error, but one is {alpha:g}."
        try:
            networks.append(Network.combine([networks[-1], H], [1, -alpha], alpha / 2))
        except BadNetwork:
            raise Wrong("Each H should be a constant or have as many hidden layers as the others.") from None
    require_same(network, networks[-1], "the sum of the corrections in the trace")
    for number, (f, (alpha, H)) in enumerate(zip(networks, rounds, strict=False), 1):
        _require_round(f, target, alpha, H, number)
    require_fit(networks[-1], target, eps)


def _require_round(f: Network, target: Target, alpha: float, H: Network, number: int) -> None:
    worst = worst_point(f, target, rtol=DOUBT, budget=10 * BUDGET)
    if not (0.98 - DOUBT) * worst.error <= alpha / 0.75 <= (1.02 + DOUBT) * worst.bound:
        raise Wrong(
            f"Round {number} starts from an error of {worst.error:.4g}, so its alpha should be within 2% of "
            f"{0.75 * worst.error:.4g}, but it is {alpha:.4g}.",
            "alpha_is_E" if abs(alpha / worst.bound - 1) < 0.02 else None,
        )
    sets = certain_sets(f, target, max(alpha / 3, worst.error / 4))
    try:
        require_separator(H, sets, 1 / 6, ("U+", "U−"))
    except Wrong as failure:
        found = failure.in_detail()
        reason = f"The H of round {number} does not meet the conditions. {found}"
        raise Wrong(reason, failure.mistake, found.sketch) from None


def require_same(network: Network, wanted: Network, name: str) -> None:
    x = np.linspace(0, 1, 401)
    misses = np.abs(network(x) - wanted(x))
    worst = x[misses.argmax()]
    assert misses.max() <= 1e-6, (
        f"At x = {worst:g} the network is {network(worst):.9g}, but {name} is {wanted(worst):.9g}."
    )
