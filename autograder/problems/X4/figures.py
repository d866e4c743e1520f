"""The figures of X4's lessons. None shows the classes of the proof's objects, which C2 asks for."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uatkit import Network
from uatkit.plots import BLUE, DASHES, GREEN, GREY, ORANGE, PINK, RED, curve, panels

from .diagrams import draw_network
from .problem import steepness

# On A some gate is above 3/4, and on B every gate is below 1/4.
A, B = [(1.0, 3.0)], [(-1.0, 0.2), (3.8, 5.0)]
GATES = [Network.shallow([10, 10], [-10 * lo, -10 * (lo + 1.2)], [0.6, -0.6], 0.24) for lo in (0.7, 1.4, 2.1)]
GATE_COLOURS = (BLUE, ORANGE, PINK)
X = np.linspace(-1, 5, 601)


def _sharpened(t: float) -> list[Network]:
    return [gate.squash(-t / 2, t) for gate in GATES]


def _shade_sets(axes: Axes, named: bool) -> None:
    for name, pieces, colour in (("A", A, GREEN), ("B", B, GREY)):
        for lo, hi in pieces:
            axes.axvspan(lo, hi, color=colour, alpha=0.13, linewidth=0)
            if named:
                place = axes.get_xaxis_transform()
                axes.text(
                    (lo + hi) / 2, 0.97, f"${name}$", ha="center", va="top", transform=place, fontsize="large"
                )
    axes.set_xlim(X[0], X[-1])


def separator_stages() -> Figure:
    """From three gates to the separator H."""
    figure, (gates, terms, total, capped) = panels(rows=4, height=6, sharex=True, height_ratios=(4, 3, 5, 3))
    sharpened = _sharpened(t=20)
    for gate, term, colour, dashes in zip(GATES, sharpened, GATE_COLOURS, DASHES, strict=False):
        curve(gates, gate, X, color=colour, linestyle=dashes)
        curve(terms, term, X, color=colour, linestyle=dashes)
    h = Network.combine(sharpened)
    curve(total, h, X, color="black")
    curve(capped, h.squash(-5, 10), X, color="black")
    titles = (
        "1. Three gates that cover $A$",
        "2. The gates after sharpening",
        "3. Their sum $h$",
        "4. The separator $H$",
    )
    for axes, title, top in zip(figure.axes, titles, (1.3, 1.15, 2.2, 1.15), strict=True):
        _shade_sets(axes, named=axes is gates)
        axes.set_title(title, loc="left", fontsize="medium")
        axes.set(ylim=(-0.1, top), yticks=range(int(top) + 1))
    return figure


def formula_as_network() -> Figure:
    """The worked example's formula, with a neuron for each σ."""
    figure, axes = panels(height=2.6)
    draw_network(
        axes,
        {
            "x": (0, 0, "$x$", "white"),
            "u1": (1, 1, "$u_1$", BLUE),
            "u2": (1, 0, "$u_2$", BLUE),
            "u3": (1, -1, "$u_3$", BLUE),
            "v1": (2, 0.5, "$v_1$", ORANGE),
            "v2": (2, -1, "$v_2$", ORANGE),
            "y": (3, 0, "$y$", "white"),
        },
        {"x": ["u1", "u2", "u3"], "u1": ["v1"], "u2": ["v1"], "u3": ["v2"], "v1": ["y"], "v2": ["y"]},
        ["input", "first\nhidden layer", "second\nhidden layer", "output"],
    )
    return figure


def leaks(eps: float = 0.1) -> Figure:
    """Three terms that are each below eps on B, drawn on top of one another."""
    figure, axes = panels(height=3)
    terms = [term(X) for term in _sharpened(steepness(eps, 1 / 4))]
    axes.stackplot(X, terms, colors=GATE_COLOURS, alpha=0.6, edgecolor="white", linewidth=0.5)
    axes.plot(X, sum(terms), color="black", linewidth=2, label="the sum $h$")
    axes.axhline(eps, color=RED, linestyle="--", linewidth=1.5, label=rf"$\varepsilon = {eps:g}$")
    _shade_sets(axes, named=True)
    axes.set(ylim=(0, 2.3), yticks=[0, 0.3, 1, 2])
    axes.legend(loc="center left", frameon=False, handlelength=1.3, borderaxespad=0)
    return figure
