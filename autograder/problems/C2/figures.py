"""The figures of this problem's lessons."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from uatkit import Network
from uatkit.network import Array
from uatkit.plots import BLUE, GREY, ORANGE, legend, panels
from uatkit.separators import and_gate

from .proof_figures import (
    WIDTH,
    cover_of_a_set,
    cover_of_two_sets,
    heat_map,
    one_round,
    plane,
    point,
    sharpening,
    three_lemmas,
    title,
)

# The shared lessons find their figures here.
__all__ = ["cover_of_a_set", "cover_of_two_sets", "one_round", "sharpening", "three_lemmas"]

BOXES = np.array(
    [
        [[0.12, 0.14], [0.58, 0.56]],
        [[0.22, 0.24], [0.68, 0.64]],
        [[0.31, 0.33], [0.88, 0.48]],
        [[0.36, 0.07], [0.52, 0.87]],
        [[0.06, 0.38], [0.62, 0.72]],
        [[0.27, 0.28], [0.77, 0.78]],
    ]
)


def unit_in_the_plane(unit: Network) -> Figure:
    """The worked example's unit, which separates the origin from two points."""
    figure, axes = panels(width=WIDTH, height=3.3)
    grid = plane(axes, -2, 3)
    title(axes, "The value of the unit")
    heat_map(figure, axes, unit, grid, 1)
    axes.contour(grid[..., 0], grid[..., 1], unit(grid), [0.5], colors="black", linestyles="--", linewidths=1)
    point(axes, (0, 0), "$x_0$", (-16, -10))
    point(axes, (2, -1), "$(2, -1)$", (-10, 8))
    point(axes, (-1, 2), "$(-1, 2)$")
    axes.annotate("", (1.5, 1.5), (0.5, 0.5), arrowprops={"arrowstyle": "->", "linewidth": 1.5})
    axes.text(1.55, 1.55, "$w$")
    axes.set(xticks=range(-2, 4), yticks=range(-2, 4))
    return figure


def hulls() -> Figure:
    """Weighted means of three points, and the convex hull of more."""
    figure, (three, many) = panels(2, width=WIDTH, height=2.3)
    for axes in figure.axes:
        plane(axes, -1.3, 7.3)
        axes.set(xticks=[], yticks=[])

    title(three, "Hull of three points")
    corners = np.array([[0, 0], [6, 0], [0, 6]])
    three.fill(*corners.T, facecolor=(BLUE, 0.2), edgecolor=BLUE)
    for corner, name, offset in zip(corners, "123", ((-6, -14), (-4, -14), (6, 2)), strict=True):
        point(three, corner, f"$b_{name}$", offset)
    point(three, np.array([1 / 6, 1 / 2, 1 / 3]) @ corners, "$p$", (-12, -6))
    point(three, np.array([-1 / 3, 5 / 6, 1 / 2]) @ corners, "$q$")

    title(many, "Hull of nine points")
    outer = np.array([[0, 1.5], [2.5, -0.3], [6.2, 1], [6.4, 4.4], [3.5, 6.4], [0.4, 5]])
    inner = np.array([[2, 3.6], [3.4, 1.6], [4.6, 3.9]])
    many.fill(*outer.T, facecolor=(BLUE, 0.2), edgecolor=BLUE)
    many.plot(*np.vstack([outer, inner]).T, "o", color="black", markersize=5)
    return figure


def gate() -> Figure:
    """The values of an AND gate. Its first layer is the student's task, so it is not drawn."""
    figure, axes = panels(width=WIDTH, height=3.4)
    lo, hi, margin = np.array([0.3, 0.35]), np.array([0.7, 0.6]), 0.15
    title(axes, "The value of the gate")
    heat_map(figure, axes, and_gate(lo, hi, margin, 0.05), plane(axes, 0, 1), 1)
    _box(axes, lo, hi, label="the box")
    _box(axes, lo - margin, hi + margin, linestyle="--", label="the end of the margin")
    axes.text(0.5, 0.475, "high", ha="center", va="center")
    axes.text(0.5, 0.87, "low", ha="center", va="center")
    axes.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
    legend(figure)
    return figure


def overlapping_gates() -> Figure:
    """One gate for each box of a set: the sum counts the boxes at each point."""
    figure, axes = panels(width=WIDTH, height=3.1)
    total = Network.combine(and_gate(lo, hi, 0.02, 0.01) for lo, hi in BOXES)
    title(axes, "The sum of the gates")
    heat_map(figure, axes, total, plane(axes, 0, 1), len(BOXES))
    for lo, hi in BOXES:
        _box(axes, lo, hi, linewidth=0.7)
    axes.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
    return figure


def grid_cover() -> Figure:
    """The cells of a grid that meet the same set."""
    figure, axes = panels(width=WIDTH, height=3.1)
    plane(axes, 0, 1)
    side = 0.1
    for cell in side * np.array(list(product(range(10), repeat=2))):
        meets = ((BOXES[:, 0] <= cell + side) & (cell <= BOXES[:, 1])).all(axis=1).any()
        _box(axes, cell, cell + side, facecolor=(ORANGE, 0.35 if meets else 0), edgecolor=GREY, linewidth=0.3)
    for lo, hi in BOXES:
        _box(axes, lo, hi, linewidth=0.9)
    axes.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
    return figure


def _box(axes: Axes, lo: Array, hi: Array, **style: Any) -> None:
    width, height = hi - lo
    style = {"facecolor": "none", "edgecolor": "black", **style}
    axes.add_patch(Rectangle((lo[0], lo[1]), width, height, **style))
