"""The figures of the lesson on dead units."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network
from uatkit.plots import BLUE, GREEN, GREY, ORANGE, curve, legend, panels


def fading() -> Figure:
    """Units with the worked example's bias, as w shrinks to 0."""
    figure, axes = panels(height=3)
    x = np.linspace(-5, 5, 501)
    for w, colour, dashes in ((3, GREY, ":"), (0.7, GREEN, "-."), (0.15, ORANGE, "--"), (0, BLUE, "-")):
        curve(axes, Network.shallow([w], [0.7], [1]), x, color=colour, linestyle=dashes, label=f"$w = {w}$")
    axes.set_ylabel(r"$\sigma(wx + 0.7)$")
    legend(figure, 4)
    return figure


def lifting() -> Figure:
    """A network with and without its dead unit."""
    figure, axes = panels(height=3)
    x = np.linspace(-3, 3, 301)
    without = Network.shallow([3], [0], [1], 2)
    whole = without + Network.shallow([0], [0.7], [1])
    curve(axes, whole, x, label="with the dead unit")
    curve(axes, without, x, color=ORANGE, linestyle="--", label="without it")
    arrow = {"arrowstyle": "->", "color": GREY}
    for place in (-2.5, -1.25, 0, 1.25, 2.5):
        axes.annotate("", (place, whole(place)), xytext=(place, without(place)), arrowprops=arrow)
    legend(figure)
    return figure
