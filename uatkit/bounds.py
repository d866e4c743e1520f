"""Bounds on a function over whole intervals: exact ones for a target, and enclosures that survive rounding.

An enclosure holds the value in exact arithmetic, with the stored floats taken as exact. NaN means
"nothing is known": it fails every comparison, so it can never prove anything.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .network import Network
from .targets import Target

Floats = NDArray[Any]  # Of float64, or of longdouble where that is too coarse.

TAIL = 200  # Beyond ±TAIL the sigmoid is within TINY of its limit.
TINY = 1e-80  # Covers underflow, and keeps the arithmetic clear of slow subnormal numbers.
EPS = {kind: np.finfo(kind).eps for kind in "efdg"}  # By numpy's letter for each kind of float.
LIBM = 8  # Units in the last place allowed to a formula that calls exp, sin or sqrt.


def value_range(target: Target) -> tuple[float, float]:
    """The least and greatest value on [a, b]."""
    values = _extremes(target, 0)
    return float(min(values)), float(max(values))


def slope_bound(target: Target) -> float:
    """The least Lipschitz constant L = sup|f′| on [a, b]. Infinite for a root that starts at 0."""
    return float(max(map(abs, _extremes(target, 1))))


def curvature_bound(target: Target) -> float:
    """sup|f″| on [a, b]. Infinite if there is a kink inside."""
    return float(max(map(abs, _extremes(target, 2))))


def _extremes(target: Target, n: int) -> list[float]:
    """Values of the n-th derivative (n ≤ 2) that include its least and its greatest."""
    a, b = target.a, target.b
    match target.family, target.params:
        case "trigonometric", (A, omega, phase, c):
            lo, hi = sorted(omega * x + phase + n * math.pi / 2 for x in (a, b))
            first = math.ceil(lo / math.pi - 0.5)
            crests = [(-1) ** k for k in (first, first + 1) if (k + 0.5) * math.pi <= hi]
            return [A * omega**n * s + (0 if n else c) for s in (math.sin(lo), math.sin(hi), *crests)]
        case "exponential", (A, k, c):
            return [A * k**n * math.exp(k * x) + (0 if n else c) for x in (a, b)]
        case "root", (A, shift, _) if n and A:
            return [A / (-2) ** n * -((x + shift) ** (0.5 - n)) if x + shift else math.inf for x in (a, b)]
        case "root", _:
            return [0.0] if n else [target(a), target(b)]
        case "kinked", (A, kink, m, _):
            if n == 0:
                return [target(x) for x in (a, b, min(max(kink, a), b))]
            if n == 1:
                return [m - A] * (a < kink) + [m + A] * (kink < b)
            return [math.inf if A and a < kink < b else 0.0]
    p = np.polynomial.Polynomial(target.params).deriv(n)
    # A term too small to matter would only overflow the root finder. Spare candidates do no harm.
    slope = p.deriv().trim(1e-30 * np.abs(p.coef).max())
    return list(p(np.clip([a, b, *slope.roots().real], a, b)))


@dataclass(slots=True)
class Interval:
    """Arrays of intervals [lo, hi]. Every operation rounds outwards."""

    lo: Floats
    hi: Floats

    def widen(self, ulps: float = 1) -> Interval:
        unit = ulps * EPS[self.lo.dtype.char]
        return Interval(self.lo - (unit * np.abs(self.lo) + TINY), self.hi + (unit * np.abs(self.hi) + TINY))

    def halves(self) -> tuple[Interval, Interval]:
        half = len(self.lo) // 2
        return Interval(self.lo[:half], self.hi[:half]), Interval(self.lo[half:], self.hi[half:])

    @property
    def size(self) -> Floats:
        """The greatest absolute value."""
        return np.maximum(-self.lo, self.hi)

    def __add__(self, other: Interval | float) -> Interval:
        lo, hi = (other.lo, other.hi) if isinstance(other, Interval) else (other, other)
        return Interval(self.lo + lo, self.hi + hi).widen()

    def __sub__(self, other: Interval) -> Interval:
        return self + Interval(-other.hi, -other.lo)

    def __mul__(self, other: Interval | float) -> Interval:
        ends = (other.lo, other.hi) if isinstance(other, Interval) else (other,)
        products = [x * y for x in (self.lo, self.hi) for y in ends]
        lo = hi = products[0]
        for product in products[1:]:
            lo, hi = np.minimum(lo, product), np.maximum(hi, product)
        return Interval(lo, hi).widen()

    def tighten(self, centre: Interval, slope: Interval, radius: Floats) -> Interval:
        """Intersect with the mean-value bound, centre ± |slope|·radius, which sees terms cancel."""
        reach = slope.size * radius * (1 + 1e-15)
        other = centre + Interval(-reach, reach)
        return Interval(np.fmax(self.lo, other.lo), np.fmin(self.hi, other.hi))


class Curve(Protocol):
    """What a function outside the families needs in order to stand in for a Target."""

    @property
    def a(self) -> float: ...
    @property
    def b(self) -> float: ...
    def __call__(self, x: ArrayLike) -> Any: ...
    def enclose(self, x: Interval) -> tuple[Interval, Interval]: ...


def enclose_target(target: Target | Curve, x: Interval) -> tuple[Interval, Interval]:
    """Enclose the target's value and slope over each interval x."""
    if not isinstance(target, Target):
        return target.enclose(x)
    match target.family, target.params:
        case "trigonometric", (A, omega, phase, c):
            angle = x * omega + phase
            return _wave(np.sin, angle, 0.25) * A + c, _wave(np.cos, angle, 0) * A * omega
        case "exponential", (A, k, c):
            z = x * k
            power = Interval(np.exp(z.lo), np.exp(z.hi)).widen(LIBM)
            return power * A + c, power * A * k
        case "root", (A, shift, c):
            z = x + shift
            lo, hi = np.sqrt(np.maximum(z.lo, 0)), np.sqrt(z.hi)
            return Interval(lo, hi).widen(LIBM) * A + c, Interval(0.5 / hi, 0.5 / lo).widen(LIBM) * A
        case "kinked", (A, kink, m, c):
            z = x + -kink
            distance = Interval(np.maximum(np.maximum(z.lo, -z.hi), 0), z.size)
            one = np.ones_like(z.lo)
            sign = Interval(np.where(z.lo > 0, one, -one), np.where(z.hi < 0, -one, one))
            return distance * A + x * m + c, sign * A + m
    value = slope = Interval(np.zeros_like(x.lo), np.zeros_like(x.lo))
    for coefficient in reversed(target.params):  # Horner's rule, with its derivative.
        value, slope = value * x + coefficient, slope * x + value
    return value, slope


def _wave(f: np.ufunc, angle: Interval, crest: float) -> Interval:
    """Enclose sin or cos, whose maximum comes `crest` of the way through each turn."""
    lo, hi = angle.lo / math.tau, angle.hi / math.tau
    doubt = 1e-15 * (1 + angle.size)

    def reaches(turn: float) -> Floats:
        return np.ceil(lo - turn - doubt) <= hi - turn + doubt

    left, right = f(angle.lo), f(angle.hi)
    least = np.where(reaches(crest + 0.5), -1, np.minimum(left, right))
    return Interval(least, np.where(reaches(crest), 1, np.maximum(left, right))).widen(LIBM)


def _activate(activation: str, z: Interval) -> Interval:
    if activation == "relu":
        return Interval(np.maximum(z.lo, 0), np.maximum(z.hi, 0))
    return Interval(*(1 / (1 + np.exp(-_clip(end, -TAIL))) for end in (z.lo, z.hi))).widen(LIBM)


def _derivative(activation: str, z: Interval) -> Interval:
    if activation == "relu":
        return Interval((z.lo > 0).astype(z.lo.dtype), (~(z.hi <= 0)).astype(z.lo.dtype))
    # σ′ is even and falls away from 0.
    far, near = (np.exp(-_clip(d, 0)) for d in (z.size, np.maximum(z.lo, -z.hi)))
    return Interval(far / (1 + far) ** 2, near / (1 + near) ** 2).widen(2 * LIBM)


def _clip(z: Floats, least: float) -> Floats:
    return np.minimum(np.maximum(z, least), TAIL)  # np.clip takes four times as long on a short array.


class _Layer:
    """h ↦ W·h + b on rows of intervals."""

    def __init__(self, W: Floats, b: Floats) -> None:
        self.terms = int(np.count_nonzero(W, axis=1).max(initial=0))
        # A sum of networks is block diagonal, with a weight or two in each row. Keep only those.
        self.columns = np.argsort(W == 0, axis=1, kind="stable")[:, : self.terms] if self.terms <= 4 else None
        self.W = W if self.columns is None else np.take_along_axis(W, self.columns, axis=1)
        self.abs_W, self.b = np.abs(self.W), b

    def _times(self, h: Floats, W: Floats) -> Floats:
        if self.columns is None:
            return h @ W.T
        total = np.zeros((len(h), len(W)), dtype=h.dtype)
        for k in range(self.terms):
            total += h.take(self.columns[:, k], axis=1) * W[:, k]
        return total

    def __call__(self, h: Interval, bias: bool = True) -> Interval:
        b = self.b if bias else 0
        # The allowance for rounding grows with the terms, however well they cancel.
        unit = (self.terms + 4) * EPS[h.lo.dtype.char]
        centre = self._times((h.lo + h.hi) / 2, self.W) + b
        radius = self._times((h.hi - h.lo) / 2 + unit * h.size, self.abs_W) + (unit * np.abs(b) + TINY)
        return Interval(centre - radius, centre + radius).widen()  # Which also turns an overflow into NaN.


class ErrorEnclosure:
    """Encloses network − target, by carrying intervals for the value and the slope through the layers."""

    def __init__(self, network: Network, target: Target | Curve) -> None:
        self.target, self.activation = target, network.activation
        self.layers = [_Layer(W, b) for W, b in network.layers]
        self.weights = sum(layer.W.size for layer in self.layers)

    def __call__(self, left: Floats, middle: Floats, right: Floats) -> tuple[Interval, Interval]:
        """The error over each cell [left, right], and at the point `middle` inside it."""
        with np.errstate(all="ignore"):
            left, middle, right = left[:, None], middle[:, None], right[:, None]
            radius = np.maximum(right - middle, middle - left)
            # The cells stand above their middles in one array, since numpy's cost is mostly for each call.
            both = x = Interval(np.concatenate([left, middle]), np.concatenate([right, middle]))
            slope = Interval(np.ones_like(left), np.ones_like(left))
            for i, layer in enumerate(self.layers):
                if i:
                    slope = slope * _derivative(self.activation, both.halves()[0])
                    both = _activate(self.activation, both)
                both, slope = layer(both), layer(slope, bias=False)
                if i:
                    value, centre = both.halves()
                    tighter = value.tighten(centre, slope, radius)
                    value.lo[:], value.hi[:] = tighter.lo, tighter.hi
            wanted, wanted_slope = enclose_target(self.target, x)
            error, centre = (both - wanted).halves()
            error = error.tighten(centre, slope - wanted_slope.halves()[0], radius)
        return Interval(error.lo[:, 0], error.hi[:, 0]), Interval(centre.lo[:, 0], centre.hi[:, 0])
