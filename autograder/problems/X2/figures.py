"""The figures of X2's lessons."""

import math

import numpy as np
from matplotlib.figure import Figure

from uatkit.corollaries import tolerance_per_output
from uatkit.plots import BLUE, ORANGE, panels

from .diagrams import draw_network


def safe_squares() -> Figure:
    """For each norm, the errors of norm 1 and the largest square of errors inside them."""
    figure, row = panels(3, height=2.1, sharey=True)
    angle = np.linspace(0, 2 * math.pi, 401)
    circle = np.array([np.cos(angle), np.sin(angle)])
    for axes, (name, p) in zip(row, {"max-norm": math.inf, "2-norm": 2, "1-norm": 1}.items(), strict=True):
        axes.plot(*circle / np.linalg.norm(circle, p, axis=0), color=BLUE, linewidth=2)
        side = tolerance_per_output(1, 2, p)
        axes.fill([-side, side, side, -side], [-side, -side, side, side], color=ORANGE, alpha=0.5)
        axes.plot(side, side, "o", color="black", markersize=5)
        axes.set_title(name, fontsize="medium")
        axes.set(aspect="equal", xlabel="$e_1$", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    row[0].set_ylabel("$e_2$")
    return figure


def stack() -> Figure:
    """The worked example's two networks, side by side on one input."""
    figure, axes = panels(height=2.4)
    draw_network(
        axes,
        {
            "x": (0, 0, "$x$", "white"),
            "first": (1, 1, r"$\sigma(x)$", ORANGE),
            "second": (1, 0, r"$\sigma(3x)$", BLUE),
            "third": (1, -1, r"$\sigma(x - 1)$", BLUE),
            "f1": (2, 1, "$f_1$", ORANGE),
            "f2": (2, -0.5, "$f_2$", BLUE),
        },
        {"x": ["first", "second", "third"], "first": ["f1"], "second": ["f2"], "third": ["f2"]},
        ["input", "hidden layer", "outputs"],
    )
    return figure
