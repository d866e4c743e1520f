"""The figures of the lesson on falling steps."""

import numpy as np
from matplotlib.figure import Figure

from uatkit.plots import GREEN, ORANGE, curve, legend, panels
from uatkit.steps import step


def complements() -> Figure:
    """The worked example's rising and falling steps, and their sum."""
    figure, axes = panels(height=3)
    x = np.linspace(-1, 3, 401)
    rising, falling = step(3, 1), step(-3, 1)
    curve(axes, rising, x, label="$w = 3$")
    curve(axes, falling, x, color=ORANGE, linestyle="--", label="$w = -3$")
    curve(axes, rising + falling, x, color=GREEN, linestyle=":", label="their sum")
    for each in (rising, falling):
        axes.plot([0, 1, 2], each([0, 1, 2]), "o", color="black", markersize=5)
    axes.set(xticks=range(-1, 4), yticks=[0, 0.5, 1])
    legend(figure)
    return figure
