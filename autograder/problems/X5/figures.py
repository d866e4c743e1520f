"""The figures of X5's lessons, one for each gap."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network, sigmoid
from uatkit.network import Array
from uatkit.plots import BLUE, GREEN, ORANGE, RED, curve, legend, panels

DASHED = {"color": "black", "linestyle": "--", "linewidth": 1.2}


def monotone_fits() -> Figure:
    """A best fit to x² on [−1, 2] that never falls, and one that never rises."""
    figure, (rising, falling) = panels(2, height=2.8, sharey=True)
    x = np.linspace(-1, 2, 301)
    fits = (
        (rising, "Never falls: error $1/2$", np.where(x < 0, 0.5, np.maximum(x**2, 0.5)), [-1, 0]),
        (falling, "Never rises: error $2$", np.full_like(x, 2), [0, 2]),
    )
    for axes, title, fit, worst in fits:
        axes.plot(x, fit, color=BLUE, linewidth=2, label="best fit")
        axes.plot(x, x**2, label="target $x^2$", **DASHED)
        axes.vlines(worst, np.square(worst), fit[0], color=RED, linewidth=3, label="largest error")
        axes.set_title(title, fontsize="medium")
    figure.legend(*rising.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def two_perfect_fits() -> Figure:
    """Two networks that agree with the target at every sample."""
    figure, axes = panels(height=3)
    x, samples = np.linspace(0, 1, 801), np.linspace(0, 1, 6)
    w = np.full(5, 6.0)
    bias = -w * (samples[:-1] + samples[1:]) / 2
    units = np.column_stack([sigmoid(np.outer(samples, w) + bias), np.ones(6)])
    *alpha, c = np.linalg.solve(units, samples**2)
    good = Network.shallow(w, bias, alpha, c)
    curve(axes, good + Network.shallow([200, 200], [-90, -110], [3, -3]), x, color=ORANGE, label="7 neurons")
    curve(axes, good, x, label="5 neurons")
    axes.plot(samples, samples**2, "o", color="black", label="samples of $x^2$")
    legend(figure)
    return figure


def _best_step(x: Array, y: Array, center: float, w: float = 30) -> Network:
    """The step at this center whose α and c give the least loss."""
    alpha, c = np.polyfit(sigmoid(w * (x - center)), y, 1)
    return Network.shallow([w], [-w * center], [alpha], c)


def two_valleys() -> Figure:
    """The loss of one step as its center moves, and the step at each local minimum."""
    figure, (fits, landscape) = panels(rows=2, height=4.6)
    samples = np.linspace(0, 1, 21)
    y = sigmoid(30 * (samples - 0.25)) - 1.25 * sigmoid(30 * (samples - 0.75))
    centers = np.linspace(0.05, 0.95, 181)
    losses = np.array([np.mean((_best_step(samples, y, center)(samples) - y) ** 2) for center in centers])
    minima = 1 + np.flatnonzero((losses[1:-1] < losses[:-2]) & (losses[1:-1] < losses[2:]))
    landscape.plot(centers, losses, color="black", linewidth=1.5)
    styles = (("local minimum", RED, "--", "s"), ("best step", GREEN, "-", "o"))
    for index, (label, colour, dashes, marker) in zip(minima, styles, strict=True):
        step = _best_step(samples, y, centers[index])
        curve(fits, step, np.linspace(0, 1, 401), color=colour, linestyle=dashes, label=label)
        landscape.plot(centers[index], losses[index], marker, color=colour, markersize=8)
        place = {"xytext": (0, -16), "textcoords": "offset points", "ha": "center"}
        landscape.annotate(label, (centers[index], losses[index]), **place)
    fits.plot(samples, y, "o", color="black", markersize=4, label="samples")
    fits.set(xlabel="$x$", xlim=(-0.03, 1.03))
    landscape.set(xlabel="center of the step", ylabel="loss", xlim=(-0.03, 1.03), ylim=(0, None))
    legend(figure)
    return figure
