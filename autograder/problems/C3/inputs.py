"""Which inputs the checks try, as opposed to what they demand of an answer."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from autograder.bank import Case, Draw, require
from uatkit import Network, Target
from uatkit.certify import worst_point
from uatkit.levels import Intervals, level_sets

from .demands import Sets, certain_sets, possible_sets

GAP = 1.001e-4  # The narrowest gap promised, safely above it after rounding.
CLEAR_GAP = 0.01  # The narrowest in an ordinary case.
ZERO = Network.constant(0)


def two_points(draw: Draw) -> Case:
    x0 = draw.number(-11, 11)
    x1 = min(max(x0 + draw.sign() * draw.size(GAP, 22), -11), 11)
    require(abs(x1 - x0) > 1e-4)
    return x0, x1, draw.size(1e-6, 0.2)


def width_and_gap(draw: Draw, hard: bool) -> tuple[float, float]:
    if hard:
        return draw.choice(1, 0) * draw.size(1e-6, 0.5), draw.size(GAP, 1)
    return draw.size(CLEAR_GAP, 0.2), draw.size(CLEAR_GAP, 0.4)


def laid_out(draw: Draw, pieces: list[tuple[float, float]]) -> Intervals:
    """Intervals in [0, 1] with these widths and gaps after them. The longest are halved until all fit."""
    lengths = [length for piece in pieces for length in piece][:-1]
    while sum(lengths) > 1:
        lengths[lengths.index(max(lengths))] /= 2
    start = draw.number(0, 1) * (1 - sum(lengths))
    ends = [round(end, 8) for end in accumulate(lengths, initial=start)]
    return list(zip(ends[::2], ends[1::2], strict=True))


def point_and_set(draw: Draw, hard: bool) -> Case:
    pieces = draw.several(1, 30 if hard else 8, lambda: width_and_gap(draw, hard))
    before = round(draw.number(0, 1) * len(pieces))
    pieces.insert(before, (0, width_and_gap(draw, hard)[1]))
    B = laid_out(draw, pieces)
    x0, _ = B.pop(before)
    return x0, B, draw.size(0.001 if hard else 0.01, 0.2)


def two_sets(draw: Draw, hard: bool) -> Case:
    """Few intervals, since the proof's own cover needs dozens of terms beside each narrow gap."""
    pieces = draw.several(2, 8 if hard else 12, lambda: (width_and_gap(draw, hard), draw.choice(1, 1, 0)))
    sizes, changes = zip(*pieces, strict=True)
    sides = [total % 2 for total in accumulate(changes[1:], initial=draw.choice(0, 1))]
    sets: Sets = ([], [])
    for side, interval in zip(sides, laid_out(draw, list(sizes)), strict=True):
        sets[side].append(interval)
    require(hard or all(sets))
    return *sets, draw.size(0.001, 0.2)


def comb(start: float, step: float, count: int, width: float = 0) -> Intervals:
    return [(round(start + k * step, 8), round(start + k * step + width, 8)) for k in range(count)]


def wave(*params: float) -> Target:
    return Target("trigonometric", params)


def like_wave(draw: Draw) -> Case:
    """A wave like the students' own, and the name of the tolerance at which it is tried."""
    return wave(draw.number(0.26, 0.34), draw.number(3.5, 4.5), draw.number(0, 6.28)), "coarse"


def any_wave(draw: Draw, size: float) -> Target:
    return wave(size, draw.size(1, 12), draw.number(0, 6.28), size * draw.choice(0, 0, 0.5, -2))


def any_target(draw: Draw, size: float) -> Target:
    smooth = any_wave(draw, size)
    return draw.choice(
        smooth,
        Target("polynomial", (-size, 0, 3 * size)),
        smooth,
        Target("kinked", (size, 0.4, 0, -size / 5)),
    )


def deepened(steps: Network, depth: int) -> Network:
    """One hidden layer that is near 0 or 1 in most places, squashed until it has this many."""
    for _ in range(depth - 1):
        steps = steps.squash(-5, 10)
    return steps


def bump(centre: float, radius: float, depth: int = 1) -> Network:
    """Near 1 at the centre, and near 0 beyond twice the radius."""
    w = round(10 / radius)
    bias = [round(side - w * centre, 2) for side in (10, -10)]
    return deepened(Network.shallow([w, w], bias, [1, -1]), depth)


def separator(sets: Sets, depth: int) -> Network:
    """An H that suits these sets, with short weights. It steps in the middle of each gap between them."""
    above, below = sets
    if not above or not below:
        return Network.constant(1 if above else 0)
    pieces = sorted([(*piece, 1) for piece in above] + [(*piece, 0) for piece in below])
    steps = Network.constant(pieces[0][2])
    for (_, left, before), (right, _, after) in pairwise(pieces):
        if before != after:
            w = math.ceil(6 / (right - left))
            steps += Network.shallow([w], [round(-w * (left + right) / 2, 1)], [after - before])
    return deepened(steps, depth)


@dataclass(frozen=True)
class Fit:
    """A network beside its target. What is costly to prove waits until a check asks for it."""

    network: Network
    target: Target

    @cached_property
    def error(self) -> float:
        return float(f"{worst_point(self.network, self.target, rtol=1e-4).error:.5g}")

    @cached_property
    def certain(self) -> Sets:
        return certain_sets(self.network, self.target, self.error / 4)

    @cached_property
    def possible(self) -> Sets:
        return possible_sets(self.network, self.target, 0.9 * self.error / 4)

    @cached_property
    def trouble(self) -> Sets:
        return level_sets(self.network, self.target, self.error / 4)


def spiked(network: Network, target: Target, *spikes: tuple[float, float, float]) -> Fit:
    """Add a spike for each (centre, radius, value of network − target at its tip)."""
    for centre, radius, tip in spikes:
        height = float(f"{tip - network(centre) + target(centre):.5g}")
        network += height * bump(centre, radius, network.depth or 1)
    return Fit(network, target)


def smooth_fit(draw: Draw, size: float, depth: int) -> Fit:
    def hill() -> Network:
        return size * draw.number(-2, 2) * bump(draw.number(0, 1), draw.size(0.05, 0.5), depth)

    network = Network.combine(draw.several(0, 3, hill), c=size * draw.number(-1, 1))
    return Fit(network, any_target(draw, size))


def spiky_fit(draw: Draw) -> Case:
    size = draw.size(1e-3, 100)
    fit = smooth_fit(draw, size, draw.choice(1, 3, 2))

    def spike(widest: float) -> tuple[float, float, float]:
        centre = (0.123456 + draw.number(0, 1)) % 1  # off every round grid, even at the ends of the range
        side = 1 if fit.network(centre) < fit.target(centre) else -1
        return centre, draw.size(1e-9, widest), side * size * draw.size(0.3, 4)

    spikes = [spike(1e-6), *draw.several(0, 2, lambda: spike(0.01))]
    return (spiked(fit.network, fit.target, *spikes),)


def fit_and_depth(draw: Draw) -> Case:
    depth = draw.choice(3, 2)
    return smooth_fit(draw, draw.size(1e-3, 100), depth), depth


@dataclass(frozen=True)
class Rounds:
    """Rounds from f = 0. In the `notched` one, H only just meets its condition at one narrow place."""

    target: Target
    count: int
    depth: int = 3
    notched: int = 0

    @cached_property
    def steps(self) -> list[tuple[Network, Fit]]:
        """Each round's H, and what it leaves."""
        fit, steps = Fit(ZERO, self.target), []
        for number in range(1, self.count + 1):
            H = separator(fit.trouble, self.depth)
            if number == self.notched:
                H = self._with_notch(H, fit)
            fit = Fit(fit.network + 0.75 * fit.error * (0.5 - H), self.target)
            steps.append((H, fit))
        return steps

    def _with_notch(self, H: Network, fit: Fit) -> Network:
        x = round(min(worst_point(fit.network, self.target).x, 0.9999), 4) + 3.37e-5
        # Stopping short of 0 and 1 leaves room for what the notch leaks elsewhere.
        H = 0.005 + 0.99 * H
        return H + round((0.85 if H(x) > 0.5 else 0.15) - H(x), 3) * bump(x, 1e-7, self.depth)


def rounds(draw: Draw) -> Case:
    target, count = any_wave(draw, draw.size(1e-3, 100)), draw.count(1, 5)
    return (Rounds(target, count, draw.choice(3, 3, 2), draw.choice(0, 0, count)),)
