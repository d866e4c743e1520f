"""The figures of the lesson on one soft step."""

import numpy as np
from matplotlib.figure import Figure

from uatkit.plots import GREY, ORANGE, curve, legend, panels
from uatkit.steps import step


def symmetry() -> Figure:
    """The worked example's step, with its three points and the two gaps that are equal."""
    figure, axes = panels(height=3)
    s = step(1, 2)
    curve(axes, s, np.linspace(-4, 8, 601), label=r"$s(x) = \sigma(x - 2)$")
    for level in (0, 1):
        axes.axhline(level, color=GREY, linewidth=1, linestyle=":")
    axes.vlines([0, 4], [0, s(4)], [s(0), 1], color=ORANGE, linewidth=4, label="two equal gaps")
    for x in (0, 2, 4):
        axes.plot(x, s(x), "o", color="black", markersize=5)
        axes.annotate(f"$s({x})$", (x, s(x)), xytext=(10, -8), textcoords="offset points")
    axes.set_yticks([0, 0.5, 1])
    legend(figure)
    return figure
