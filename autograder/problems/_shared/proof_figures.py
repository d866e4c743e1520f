"""The figures of the proof's shared lessons. Each curve is a real network, built as the lemma says."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from uatkit import Network, Target, lemmas, theorem
from uatkit.levels import level_sets
from uatkit.network import Array
from uatkit.plots import BLUE, GREEN, GREY, ORANGE, PINK, RED, curve, legend, panels

Intervals = Sequence[tuple[float, float]]

WIDTH = 4.0  # in inches; JupyterLab on a phone shrinks a wider figure until its subscripts are lost
EPS = 0.1
WAVE = Target("trigonometric", (1, 2 * np.pi))


def shade(axes: Axes, intervals: Intervals, colour: str, name: str = "") -> None:
    """A set on the line. Its name is written on each interval, so that colour is not the only clue."""
    for lo, hi in intervals:
        axes.axvspan(lo, hi, color=colour, alpha=0.18, linewidth=0)
        axes.text((lo + hi) / 2, 0.98, name, transform=axes.get_xaxis_transform(), ha="center", va="top")


def levels(axes: Axes, names: dict[float, str]) -> None:
    """Dotted lines at the heights that matter, which are the only ones labelled."""
    axes.grid(False)
    axes.set_yticks(list(names), list(names.values()))
    for height in names:
        axes.axhline(height, color=GREY, linestyle=":", linewidth=0.9)


def title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize="medium")


def plane(axes: Axes, lo: float, hi: float) -> Array:
    """Make the axes a square of the plane, and return a grid of its points."""
    axes.set(xlim=(lo, hi), ylim=(lo, hi), aspect="equal", xlabel="")
    axes.grid(False)
    axes.spines[:].set_visible(True)
    side = np.linspace(lo, hi, 160)
    return np.stack(np.meshgrid(side, side), axis=-1)


def heat_map(figure: Figure, axes: Axes, network: Network, grid: Array, top: int) -> None:
    """The network's values from 0 to `top`, in shades pale enough to draw on."""
    # An odd number of bands keeps the flat stretches at whole numbers off the edges between bands.
    shades = np.linspace(0, top, 26)
    x, y = grid[..., 0], grid[..., 1]
    filled = axes.contourf(x, y, network(grid).clip(0, top), shades, cmap="Blues", vmax=1.7 * top)
    figure.colorbar(filled, cax=axes.inset_axes((1.04, 0, 0.05, 1)), ticks=range(top + 1))


def point(axes: Axes, at: Array | Sequence[float], name: str, offset: tuple[float, float] = (6, 5)) -> None:
    axes.plot(at[0], at[1], "o", color="black", markersize=5)
    axes.annotate(name, (at[0], at[1]), offset, textcoords="offset points")


def three_lemmas() -> Figure:
    """What each lemma delivers."""
    figure, (first, second, third) = panels(rows=3, width=WIDTH, height=4.4, sharex=True)
    x = np.linspace(0, 10, 501)

    title(first, "Lemma 3.1: two numbers")
    unit = lemmas.separate_points(3, 7, EPS / 3)
    curve(first, unit, x)
    point(first, (3, unit(3)), "$x_0$", (-14, 10))
    point(first, (7, unit(7)), "$x_1$", (-4, 7))

    title(second, "Lemma 3.2: a point and a set")
    B = [(0.0, 2.0), (7.0, 10.0)]
    g = lemmas.separate_point_set(4.5, B, EPS / 3)
    shade(second, B, GREEN, "$B$")
    curve(second, g, x)
    point(second, (4.5, g(4.5)), "$x_0$", (-5, 10))

    title(third, "Lemma 3.3: two sets")
    A, B = [(2.0, 3.5), (7.0, 8.0)], [(0.0, 1.0), (4.5, 6.0), (9.0, 10.0)]
    shade(third, A, ORANGE, "$A$")
    shade(third, B, GREEN, "$B$")
    curve(third, lemmas.separate_sets_bounded(A, B, EPS / 3), x)

    for axes in figure.axes:
        levels(axes, {EPS: r"$\varepsilon$", 1 - EPS: r"$1 - \varepsilon$"})
        axes.set(xlim=(0, 10), ylim=(-0.1, 1.4), xticks=[])
    return figure


def sharpening() -> Figure:
    """Lemma 3.1 on two numbers, and then on the values of a function."""
    figure, (numbers, function) = panels(rows=2, width=WIDTH, height=4.6)
    x = np.linspace(0, 4, 401)

    title(numbers, r"Three units $\sigma(s + tx)$")
    for t, colour, dashes in ((0.5, PINK, ":"), (1.5, ORANGE, "--"), (4, BLUE, "-")):
        unit = Network.affine(1).squash(-2 * t, t)
        curve(numbers, unit, x, color=colour, linestyle=dashes, label=f"$t = {t:g}$")
        numbers.plot([1, 3], unit([1, 3]), "o", color=colour, markersize=5)
    levels(numbers, {EPS: rf"$\varepsilon = {EPS}$", 1 - EPS: r"$1 - \varepsilon$"})
    numbers.set_xticks([1, 3], ["$x_0 = 1$", "$x_1 = 3$"])
    numbers.legend(loc="center left", bbox_to_anchor=(0, 0.66), frameon=False, labelspacing=0.1)

    title(function, "Sharpening a function $u$")
    centers = np.array([0.35, 0.95, 2, 2.95, 3.55])
    w = np.array([9, 9, 4, 9, 9])
    u = Network.shallow(w, -w * centers, [0.16, -0.14, 0.85, -0.18, 0.16], 0.07)
    shade(function, [(0, 1.5)], GREEN, r"$u \leq 1/4$")
    shade(function, [(2.5, 4)], ORANGE, r"$u \geq 3/4$")
    curve(function, u, x, color=GREY, linestyle="--", label="$u$")
    curve(function, u.squash(*lemmas.sharpen(1 / 4, 3 / 4, 0.01)), x, label=r"$\sigma(s + t\,u)$")
    levels(function, {0: "0", 1 / 4: "1/4", 3 / 4: "3/4", 1: "1"})
    function.set(xlim=(0, 4), ylim=(-0.08, 1.25), xticks=[])
    function.legend(loc="center right", bbox_to_anchor=(1, 0.43), frameon=False, labelspacing=0.1)
    return figure


def on_curve(degrees: Array) -> Array:
    """Points of the set B in the figure of Lemma 3.2, where x0 is the origin."""
    angles = np.radians(degrees)
    return (1 + 0.08 * np.cos(3 * angles))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])


CURVE = on_curve(np.linspace(-20, 220, 121))
CHOSEN = on_curve(np.array([15, 100, 185]))


def point_set_sum() -> Network:
    """The g of Lemma 3.2 for CURVE, with a term for each point of CHOSEN."""
    s, t = lemmas.sharpen(0, 1 / 2, EPS / len(CHOSEN))
    return Network.combine(Network.affine(b / (b @ b)).squash(s, t) for b in CHOSEN)


def cover_of_a_set() -> Figure:
    """Lemma 3.2 in the plane: a finite cover by half-planes, and the sum of their units."""
    figure, (cover, total) = panels(2, width=WIDTH, height=2.1)
    grid = plane(cover, -1.5, 1.5)
    plane(total, -1.5, 1.5)
    for b, colour in zip(CHOSEN, (ORANGE, GREEN, PINK), strict=True):
        f_b = grid @ b / (b @ b)
        cover.contourf(grid[..., 0], grid[..., 1], f_b, [0.5, 9], colors=[colour], alpha=0.3)
        cover.contour(grid[..., 0], grid[..., 1], f_b, [0.5], colors=[colour], linewidths=1.2)
        point(cover, b, "$b$", (11 * b[0] - 3, 11 * b[1] - 4))
    heat_map(figure, total, point_set_sum(), grid, 2)
    for axes, text in ((cover, "Three sets $f_b > 1/2$"), (total, "The sum $g$")):
        title(axes, text)
        axes.plot(*CURVE.T, color="black", linewidth=2)
        axes.text(*CURVE[-1] + (-0.1, -0.3), "$B$")
        point(axes, (0, 0), "$x_0$", (-5, -14))
        axes.set(xticks=[], yticks=[])
    return figure


SET_A, SET_B, CENTERS = [(2.5, 7.2)], [(0.0, 1.0), (9.0, 10.0)], (3.1, 6.5)


def two_set_stages() -> tuple[list[Network], Network, Network]:
    """The functions g_a, h and H of Lemma 3.3 for SET_A and SET_B, with a piece around each of CENTERS."""
    hills = [1 - lemmas.separate_point_set(a, SET_B, 0.05) for a in CENTERS]
    h = Network.combine(g_a.squash(*lemmas.sharpen(1 / 4, 3 / 4, EPS / len(hills))) for g_a in hills)
    return hills, h, h.squash(*lemmas.sharpen(EPS, 1 - EPS, EPS / 5))


def cover_of_two_sets() -> Figure:
    """The three steps of Lemma 3.3."""
    figure, (cover, total, capped) = panels(
        rows=3, width=WIDTH, height=5.2, sharex=True, height_ratios=(5, 5, 3)
    )
    x = np.linspace(0, 10, 801)
    hills, h, H = two_set_stages()
    for axes in figure.axes:
        shade(axes, SET_A, ORANGE, "$A$")
        shade(axes, SET_B, GREEN, "$B$")
        axes.set(xlim=(0, 10), xticks=[])

    title(cover, "1. The pieces of two $g_a$ cover $A$")
    for g_a, colour, dashes, height in zip(hills, (RED, BLUE), ("--", "-"), (0.52, 0.4), strict=True):
        curve(cover, g_a, x, color=colour, linestyle=dashes)
        ends = x[g_a(x) > 3 / 4][[0, -1]]
        cover.plot(ends, [height, height], color=colour, linewidth=4, solid_capstyle="butt")
        cover.vlines(ends, height, 3 / 4, color=colour, linewidth=0.8)
    cover.text(4.8, 0.08, "bars: the pieces", ha="center")
    levels(cover, {1 / 4: "1/4", 3 / 4: "3/4"})
    cover.set_ylim(-0.08, 1.22)

    title(total, "2. Sharpen them and add: $h$")
    curve(total, h, x)
    levels(total, {0: "0", 1: "1", 2: "2"})
    total.set_ylim(-0.15, 2.5)

    title(capped, "3. Sharpen once more: $H$")
    curve(capped, H, x)
    levels(capped, {0: "0", 1: "1"})
    capped.set_ylim(-0.12, 1.45)
    return figure


def one_round() -> Figure:
    """The first round of Theorem 3.4 on a sine wave, whose error starts at E = 1."""
    figure, (before, separator, after) = panels(
        rows=3, width=WIDTH, height=5.8, sharex=True, height_ratios=(2, 1, 2)
    )
    x, alpha = np.linspace(0, 1, 601), 3 / 4
    start = Network.constant(0, depth=3)
    too_high, too_low = level_sets(start, WAVE, alpha / 3)
    corrected, H = theorem.correct(start, WAVE, alpha)
    for axes in figure.axes:
        shade(axes, too_high, ORANGE, "$U_+$" if axes is before else "")
        shade(axes, too_low, GREEN, "$U_-$" if axes is before else "")
        axes.set_xlim(0, 1)

    title(before, r"1. $f - T$, for $f = 0$ and $T = \sin 2\pi x$")
    before.plot(x, start(x) - WAVE(x), "--", color=GREY, linewidth=2)
    levels(before, {-1: "$-E$", -alpha / 3: r"$-\alpha/3$", alpha / 3: r"$\alpha/3$", 1: "$E$"})
    before.set_ylim(-1.1, 1.4)

    title(separator, "2. The separator $H$")
    curve(separator, H, x, color=RED)
    levels(separator, {1 / 6: "1/6", 5 / 6: "5/6"})
    separator.set_ylim(-0.05, 1.05)

    title(after, "3. $f - T$ after the correction")
    after.plot(x, start(x) - WAVE(x), "--", color=GREY, linewidth=1, label="before")
    after.plot(x, corrected(x) - WAVE(x), color=BLUE, linewidth=2, label="after")
    levels(after, {-alpha: r"$-\alpha$", 0: "0", alpha: r"$\alpha$"})
    after.set_ylim(-1.25, 1.25)
    legend(figure)
    return figure
