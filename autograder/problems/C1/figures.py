"""The figures of this problem's lessons."""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network
from uatkit.lemmas import separate_points
from uatkit.plots import ORANGE, curve, legend, panels

from .proof_figures import (
    WIDTH,
    cover_of_a_set,
    cover_of_two_sets,
    levels,
    one_round,
    sharpening,
    three_lemmas,
)

# The shared lessons find their figures here.
__all__ = ["cover_of_a_set", "cover_of_two_sets", "one_round", "sharpening", "three_lemmas"]


def two_units() -> Figure:
    """A ReLU unit and a logistic unit that separate 1 from 3. The questions ask what happens beyond 3."""
    figure, axes = panels(width=WIDTH, height=2.6)
    x = np.linspace(-1, 3, 401)
    unit = Network.affine(1, activation="relu").squash(-0.5, 0.5)
    curve(axes, separate_points(1, 3, 0.1), x, color=ORANGE, linestyle="--", label="a logistic unit")
    curve(axes, unit, x, label=r"$\rho((x - 1)/2)$")
    axes.plot([1, 3], unit([1, 3]), "o", color="black", markersize=5)
    axes.set_xticks(range(-1, 4))
    levels(axes, {0: "0", 1: "1"})
    legend(figure)
    return figure


def clip() -> Figure:
    """The graph of a clip, without the units that make it."""
    figure, axes = panels(width=WIDTH, height=2.3)
    z, lo, hi = np.linspace(0, 5, 501), 1.5, 3.5
    axes.plot(z, z, color=ORANGE, linestyle="--", label="$z$")
    curve(axes, lambda z: z.clip(lo, hi), z, label="the clip of $z$")
    levels(axes, {lo: "lo", hi: "hi"})
    axes.set_xticks([lo, hi], ["lo", "hi"])
    axes.set_xlabel("$z$")
    legend(figure)
    return figure
