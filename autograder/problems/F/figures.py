"""The figures of the lesson on limits."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Target
from uatkit.bounds import slope_bound
from uatkit.plots import BLUE, GREEN, GREY, legend, panels
from uatkit.staircases import edges, heights


def sharp_bound(target: Target, M: int) -> Figure:
    """Hard stairs. On each cell, the lines of slope ±L through the midpoint enclose the target."""
    figure, axes = panels(height=3.4)
    L, ends = slope_bound(target), edges(target, M)
    half_cell = (ends[1] - ends[0]) / 2
    reach = L * half_cell * np.array([1, 0, 1])
    for k, height in enumerate(heights(target, M)):
        wedges = axes.fill_between(
            np.linspace(ends[k], ends[k + 1], 3), height - reach, height + reach, color=GREEN, alpha=0.2
        )
    wedges.set_label(r"slopes from $-L$ to $L$")
    axes.hlines(heights(target, M), ends[:-1], ends[1:], color=BLUE, linewidth=2, label="hard stairs")
    x = np.linspace(target.a, target.b, 401)
    axes.plot(x, target(x), "--", color="black", linewidth=1.2, label="target")
    beside = target.b + half_cell / 5
    arrow = {"arrowstyle": "<->", "color": GREY, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (beside, height), xytext=(beside, height + reach[0]), arrowprops=arrow)
    axes.text(beside + half_cell / 6, height + reach[0] / 2, r"$L\,\Delta x/2$", va="center")
    axes.set(xticks=ends, xlim=(target.a, target.b + 1.7 * half_cell))
    legend(figure)
    return figure
