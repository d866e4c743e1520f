"""The figures of X1's lessons."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network, sigmoid
from uatkit.plots import BLUE, GREEN, ORANGE, curve, panels
from uatkit.steps import logit

from .problem import EXAMPLE

DASHED = {"color": "black", "linestyle": "--", "linewidth": 1.2}


def three_steps(cells: int = 12) -> Figure:
    """The target and its lift, a staircase that fits the lift, and that staircase squashed."""
    edges = np.linspace(0, 1, cells + 1)
    heights = logit(EXAMPLE((edges[:-1] + edges[1:]) / 2))
    w = np.full(cells - 1, 15 * cells)
    inner = Network.shallow(w, -w * edges[1:-1], np.diff(heights), heights[0])

    figure, (lift, fit, output) = panels(rows=3, height=5.4, sharex=True)
    x = np.linspace(0, 1, 801)
    titles = ("1. Lift the target", "2. Approximate the lift", "3. Squash the network")
    for axes, title in zip((lift, fit, output), titles, strict=True):
        axes.axhspan(0, 1, color=GREEN, alpha=0.15, linewidth=0)
        axes.set_title(title, loc="left", fontsize="medium")
    curve(lift, EXAMPLE, x, label="target $T$", **DASHED)
    lift.plot(x, logit(EXAMPLE(x)), color=ORANGE, linewidth=2, label="lift")
    fit.plot(x, logit(EXAMPLE(x)), color=ORANGE, linewidth=2, label="lift")
    curve(fit, inner, x, linewidth=1.5, label="inner network $f$")
    curve(output, inner.squash(), x, label=r"output $\sigma(f)$")
    curve(output, EXAMPLE, x, label="target $T$", **DASHED)
    for axes in figure.axes:
        axes.legend(loc="lower left", frameon=False)
    output.set(ylim=(-0.1, 1.1), yticks=[0, 1])
    return figure


def errors_shrink(inner_error: float = 1) -> Figure:
    """What σ makes of the same inner error, where it is steep and where it is nearly flat."""
    figure, axes = panels(height=3)
    left = -4.5
    curve(axes, sigmoid, np.linspace(left, 4.5, 301), color="black", linewidth=1.5)
    for height, colour in ((0.5, ORANGE), (0.9, BLUE)):
        z = logit(height) + np.linspace(0, inner_error, 30)
        low, high = sigmoid(z[[0, -1]])
        shade = {"color": colour, "alpha": 0.35, "linewidth": 0}
        axes.fill_between(z, 0, sigmoid(z), **shade)
        axes.fill_betweenx(sigmoid(z), left, z, **shade)
        axes.text(left + 0.15, low - 0.015, f"output error {high - low:.3f}", va="top")
        axes.annotate(
            "", (z[0], 0.05), (z[-1], 0.05), arrowprops={"arrowstyle": "<->", "shrinkA": 0, "shrinkB": 0}
        )
        axes.text(z.mean(), 0.09, f"{inner_error:g}", ha="center")
    axes.set(
        xlim=(left, 4.5),
        ylim=(0, 1.02),
        xlabel="value $z$ of the inner network",
        ylabel=r"output $\sigma(z)$",
    )
    return figure
