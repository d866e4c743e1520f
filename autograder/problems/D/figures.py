"""The figures of the lesson on bumps."""

import numpy as np
from matplotlib.figure import Figure

from uatkit.plots import COLOURS, DASHES, RED, curve, legend, panels
from uatkit.steps import bump


def peaks() -> Figure:
    """Bumps with the worked example's edges, at three steepnesses."""
    figure, axes = panels()
    x = np.linspace(-2, 6, 801)
    for w, colour, dashes in zip((10, 3, 0.8), COLOURS, DASHES, strict=False):
        curve(axes, bump(w, 1, 3), x, color=colour, linestyle=dashes, label=f"$w = {w}$")
        axes.plot(2, bump(w, 1, 3)(2), "o", color="black", markersize=5)
    axes.set_ylabel("$B(x)$")
    legend(figure)
    return figure


def window(left: float = 1, right: float = 3, margin: float = 0.6, eps: float = 0.15) -> Figure:
    """The regions that a window must keep out of, and a bump that fails to."""
    figure, axes = panels(height=3.1)
    start, end, bottom, top = -1, 5, -0.1, 1.15
    shading = {"color": RED, "alpha": 0.18, "linewidth": 0}
    axes.fill_between([left, right], bottom, 1 - eps, label="keep out", **shading)
    axes.fill_between([start, left - margin], eps, top, **shading)
    axes.fill_between([right + margin, end], eps, top, **shading)
    curve(axes, bump(2, left, right), np.linspace(start, end, 601), label="a bump that fails")
    for middle in (left - margin / 2, right + margin / 2):
        axes.text(middle, 1.1, "margin", rotation=90, ha="center", va="top")
    axes.set_xticks([left, right], ["left", "right"])
    axes.set_yticks([0, eps, 1 - eps, 1], ["0", r"$\varepsilon$", r"$1 - \varepsilon$", "1"])
    axes.set(xlim=(start, end), ylim=(bottom, top))
    legend(figure)
    return figure
