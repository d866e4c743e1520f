"""The figures of the lesson on ReLU."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network, Target, relu
from uatkit.plots import GREEN, GREY, ORANGE, curve, legend, panels
from uatkit.ramps import interpolant, ramp
from uatkit.staircases import edges


def two_relus() -> Figure:
    """The worked example's two units, and the ramp that is their difference."""
    figure, (units, difference) = panels(rows=2, height=3.8, sharex=True, height_ratios=(5, 3))
    x = np.linspace(-2, 5, 701)
    units.plot(x, relu(x), "-.", color=GREEN, linewidth=2, label=r"$\rho(x)$")
    units.plot(x, relu(x - 2), "--", color=ORANGE, linewidth=2, label=r"$\rho(x - 2)$")
    curve(difference, ramp(0, 2), x, label="their difference")
    legend(figure)
    return figure


def slopes(corners: list[float], weights: list[float]) -> Figure:
    """The network with a unit ρ(x − corner) at each corner, and the slope of each of its pieces."""
    figure, axes = panels()
    network = Network.shallow(np.ones(len(corners)), -np.array(corners), weights, activation="relu")
    x = np.array([corners[0] - 1.5, *corners, corners[-1] + 1.5])
    y = network(x)
    curve(axes, network, x)
    axes.plot(corners, network(corners), "o", color="black", markersize=5)
    for middle, slope in zip((x[:-1] + x[1:]) / 2, np.diff(y) / np.diff(x), strict=True):
        side = "right" if slope > 0 else "left" if slope < 0 else "center"
        axes.text(middle, network(middle) + 0.15, f"slope ${slope:g}$", ha=side, va="bottom")
    axes.set(ylabel="$N(x)$", xmargin=0.1)
    return figure


def joined_points(target: Target, M: int) -> Figure:
    """The broken line that meets the target at the ends of M cells, and the distance between them."""
    figure, (values, errors) = panels(rows=2, height=4, sharex=True, height_ratios=(5, 2))
    x, ends, line = np.linspace(target.a, target.b, 1001), edges(target, M), interpolant(target, M)
    curve(values, line, x, label=f"{line.neurons} ReLU units")
    values.plot(x, target(x), "--", color="black", linewidth=1, label=f"target ${target.latex}$")
    values.plot(ends, target(ends), "o", color=ORANGE, markeredgecolor="black")
    errors.plot(x, np.abs(line(x) - target(x)), color=GREY)
    errors.set_ylabel("distance")
    legend(figure)
    return figure
