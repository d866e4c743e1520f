"""The figures of X3's lessons."""

import numpy as np
from matplotlib.figure import Figure

from uatkit.plots import BLUE, GREEN, RED, curve, panels


def squashing_or_not() -> Figure:
    """Two squashing functions and two others. No question asks about any of them."""
    figure, grid = panels(2, 2, height=3.8, sharex=True, sharey=True)
    (smooth, jump), (unbounded, dip) = grid
    z = np.linspace(-6, 6, 601)
    rising = (1 + z / np.sqrt(1 + z**2)) / 2
    curve(smooth, lambda _: rising, z)
    jump.plot(z[z <= 0], 0.5 * rising[z <= 0], z[z >= 0], 0.5 + 0.5 * rising[z >= 0], color=BLUE, linewidth=2)
    jump.plot(0, 0.75, "o", color=BLUE, markersize=5)
    jump.plot(0, 0.25, "o", color=BLUE, markersize=5, markerfacecolor="white")
    curve(unbounded, np.exp, z, color=RED)
    curve(dip, lambda _: rising - 0.6 * np.exp(-2 * (z - 2.5) ** 2), z, color=RED)
    titles = (
        "Squashing,\nand continuous",
        "Squashing,\nwith a jump",
        "Not squashing:\nit is unbounded",
        "Not squashing:\nit falls in one place",
    )
    for axes, title in zip(figure.axes, titles, strict=True):
        axes.axhspan(0, 1, color=GREEN, alpha=0.12, linewidth=0)
        axes.set_title(title, fontsize="medium")
        axes.set(ylim=(-0.15, 1.5), yticks=[0, 1])
    for axes in grid[1]:
        axes.set_xlabel("$z$")
    return figure


def best_quadratic() -> Figure:
    """The best fit of degree at most 2 to x³, and the four points where it is furthest off."""
    figure, (values, differences) = panels(rows=2, height=4, sharex=True, height_ratios=(3, 2))
    x, peaks = np.linspace(-1, 1, 201), np.array([-1, -0.5, 0.5, 1])
    values.plot(x, x**3, "--", color="black", linewidth=1.2, label="target $x^3$")
    values.plot(x, 0.75 * x, color=BLUE, linewidth=2, label="best fit $3x/4$")
    values.vlines(peaks, peaks**3, 0.75 * peaks, color=RED, linewidth=2.5)
    values.legend(frameon=False)
    differences.plot(x, 0.75 * x - x**3, color=BLUE, linewidth=2)
    differences.plot(peaks, 0.75 * peaks - peaks**3, "o", color=RED)
    differences.set_title("The difference $3x/4 - x^3$", loc="left", fontsize="medium")
    differences.set(xticks=[-1, -0.5, 0, 0.5, 1], yticks=[-0.25, 0, 0.25], ylim=(-0.32, 0.32))
    return figure
