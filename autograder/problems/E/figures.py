"""The figures of the lesson on staircases."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Target
from uatkit.plots import COLOURS, GREY, legend, panels
from uatkit.staircases import edges, heights, midpoints
from uatkit.steps import bump


def scaled_bumps(target: Target, M: int, w: float) -> Figure:
    """Each cell's bump, multiplied by its height, before they are added up."""
    figure, axes = panels(height=3.1)
    x = np.linspace(target.a, target.b, 1601)
    ends, middles, tops = edges(target, M), midpoints(target, M), heights(target, M)
    axes.plot(x, target(x), "--", color=GREY, label=f"target ${target.latex}$")
    for k in range(M):
        y = bump(w, ends[k], ends[k + 1], tops[k])(x)
        axes.fill_between(x, y, color=COLOURS[k % len(COLOURS)], alpha=0.5)
        axes.annotate(f"$h_{k + 1}$", (middles[k], tops[k]), xytext=(-14, 6), textcoords="offset points")
    axes.plot(middles, tops, "o", color="black", markersize=5, label="midpoint heights")
    axes.set_xticks(ends)
    legend(figure)
    return figure
