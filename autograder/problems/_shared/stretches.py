"""For tasks that are given two points of [−10, 10]."""

from autograder.bank import Draw, require

REACH = 10


def stretch(draw: Draw, shortest: float) -> tuple[float, float]:
    """The ends of an interval that is at least this long, after rounding too."""
    length = draw.size(shortest, 2 * REACH)
    left = draw.number(-REACH, REACH - length)
    right = round(left + length, 12)
    require(right - left >= shortest and right <= REACH)
    return left, right
