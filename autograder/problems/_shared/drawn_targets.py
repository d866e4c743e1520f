"""Targets of every family and size, for the generators of checks."""

from dataclasses import replace

from numpy.polynomial import polynomial as polynomials

from autograder.bank import Draw
from uatkit import Target
from uatkit.bounds import slope_bound, value_range


def tidy(number: float, digits: int = 9) -> float:
    """The number without its last digits, which are long to read and can depend on the processor."""
    return number if isinstance(number, int) else float(f"{number:.{digits}g}") + 0.0


def strictly(eps: float) -> float:
    """The limit to prove, so that an error of exactly eps is refuted, and not left undecided."""
    return eps * (1 - 1e-9)


def interval(draw: Draw, wide: bool) -> tuple[float, float]:
    """The ends of an interval of ordinary length or, if `wide`, of any length."""
    length = draw.size(1e-3, 1e3) if wide else draw.size(0.5, 5)
    a = tidy(draw.number(-5, 4) * length)
    return a, tidy(a + length)


def rise_of(target: Target) -> float:
    """The greatest slope times the interval's length, which decides how hard a target is to fit."""
    return slope_bound(target) * (target.b - target.a)


def line(slope: float, height: float = 0, a: float = 0, b: float = 1) -> Target:
    return Target("polynomial", (height, slope), a, b)


def polynomial(coefficients: list[float], a: float, b: float) -> Target:
    """The polynomial with these coefficients in (x − a)/(b − a)."""
    expanded = [coefficients[-1]]
    for coefficient in coefficients[-2::-1]:
        expanded = list(polynomials.polymul(expanded, [-a / (b - a), 1 / (b - a)]))
        expanded[0] += coefficient
    return Target("polynomial", tuple(tidy(each, 12) for each in expanded), a, b)


def shape(draw: Draw, a: float, b: float) -> Target:
    """A target that is not constant: straight, bent, kinked, waving, or steep only near one end."""
    kind = draw.choice("line", "kinked", "parabola", "trigonometric", "exponential", "root", "cubic")
    share, tilt, bend = 0.5 + draw.number(-0.5, 0.5), draw.number(-1, 1), draw.size(1, 60)
    length = b - a
    if kind == "line":
        return polynomial([0, 1], a, b)
    if kind == "parabola":
        return polynomial([0, -2 * share, 1], a, b)
    if kind == "cubic":
        return polynomial([0, share, -1 - share, 1], a, b)
    params = {
        "kinked": (1, a + share * length, tilt / 2),
        "trigonometric": (1, bend / length, 3 * tilt),
        "exponential": (1, (-1 if tilt < 0 else 1) * bend**0.5 / length),
        "root": (1, length / bend**2 - a),
    }
    return Target(kind, tuple(map(tidy, params[kind])), a, b)


def scaled(target: Target, factor: float, middle: float) -> Target:
    """The target times a factor, and then moved so that its value at mid-interval is `middle`."""
    params = list(target.params)
    constant = 0 if target.family == "polynomial" else len(params) - 1
    multiplied = {"polynomial": range(len(params)), "kinked": (0, 2, 3)}.get(target.family, (0, constant))
    for index in multiplied:
        params[index] *= factor
    params[constant] += middle - factor * float(target((target.a + target.b) / 2))
    return replace(target, params=tuple(map(tidy, params)))


def target_on(draw: Draw, a: float, b: float, rise: float) -> Target:
    """A target with the given rise, near 0 or far above or below it."""
    target = shape(draw, a, b)
    return scaled(target, draw.sign() * rise / rise_of(target), draw.number(-10, 10) * rise)


def target_within(draw: Draw, a: float, b: float, low: float, high: float, most_rise: float) -> Target:
    """A target whose values lie between low and high, and whose rise is limited."""
    target = shape(draw, a, b)
    least, greatest = value_range(target)
    swing = (high - low) * draw.size(0.01, 1)
    factor = draw.sign() * min(swing / (greatest - least), most_rise / rise_of(target))
    room = high - low - abs(factor) * (greatest - least)
    center = (low + high) / 2 + draw.number(-0.5, 0.5) * room
    off_center = factor * (float(target((a + b) / 2)) - (least + greatest) / 2)
    return scaled(target, factor, center + off_center)
