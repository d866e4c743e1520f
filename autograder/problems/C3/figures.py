"""The figures of this problem's lessons."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network
from uatkit.certify import worst_point
from uatkit.levels import level_sets
from uatkit.plots import BLUE, GREEN, ORANGE, panels

from .proof_figures import (
    WAVE,
    WIDTH,
    cover_of_a_set,
    cover_of_two_sets,
    levels,
    one_round,
    shade,
    sharpening,
    three_lemmas,
    title,
)

# The shared lessons find their figures here.
__all__ = ["cover_of_a_set", "cover_of_two_sets", "one_round", "sharpening", "three_lemmas"]


def gentle_and_steep() -> Figure:
    """The sets that the second round must separate, after each of two valid first separators."""
    figure, column = panels(rows=2, width=WIDTH, height=4.2, sharex=True)
    x = np.linspace(0, 1, 1001)
    for axes, name, t in zip(column, ("gentle", "steep"), (42, 400), strict=True):
        H = Network.affine(1).squash(-t / 2, t)
        f = 3 / 4 * (1 / 2 - H)
        level = worst_point(f, WAVE).bound / 4
        too_high, too_low = level_sets(f, WAVE, level)
        shade(axes, too_high, ORANGE, "$+$")
        shade(axes, too_low, GREEN, "$-$")
        axes.plot(x, f(x) - WAVE(x), color=BLUE, linewidth=2)
        levels(axes, {-level: r"$-\alpha/3$", level: r"$\alpha/3$"})
        title(axes, f"$f - T$ after a {name} first separator")
        axes.set(xlim=(0, 1), ylim=(-0.7, 0.9))
    return figure
