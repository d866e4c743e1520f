"""Figures. Each function returns a matplotlib Figure made without pyplot, so nothing global changes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import ramps, staircases, steps
from .activations import sigmoid
from .certify import worst_point
from .network import Array, Network
from .study import Row, scaling_fit
from .targets import Target

# Okabe and Ito's colours. Line styles differ too, so that a grey print still reads.
BLUE, ORANGE, GREEN, RED, PINK, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#555555"
COLOURS = (BLUE, ORANGE, GREEN, RED, PINK)
DASHES = ("-", "--", "-.", ":")
# In inches. A figure this wide still has readable labels when a phone shrinks it to fit.
WIDTH = 4.8


def panels(
    columns: int = 1, rows: int = 1, width: float = WIDTH, height: float = 2.8, **options: Any
) -> tuple[Figure, Any]:
    """A figure and its axes, in the style of the lessons. `options` go to `Figure.subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    grid = figure.subplots(rows, columns, **options)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.2)
    for axes in figure.axes[-columns:]:
        axes.set_xlabel("$x$")
    return figure, grid


def legend(figure: Figure, columns: int = 3) -> None:
    """One legend for all the panels. It goes below them, where it can cover no curve."""
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, columnspacing=1.2)


def curve(axes: Axes, function: Callable[[Array], Array], x: Array, **style: Any) -> None:
    """Draw a network or another function at the points `x`. `style` goes to `Axes.plot`."""
    axes.plot(x, function(x), **{"color": BLUE, "linewidth": 2, **style})


def growing_network(sizes: Sequence[int] = (3, 5, 12), eps: float = 0.15) -> Figure:
    """Networks of several sizes, each drawn beside its fit to one target."""
    figure, grid = panels(2, len(sizes), height=1.5 * len(sizes) + 0.6, width_ratios=(2, 3), squeeze=False)
    x = np.linspace(0, 1, 1001)
    target = np.sin(9 * x**1.5) * (1 - x / 2) + 0.4 * np.sin(17 * x) * x
    for size, (diagram, fit) in zip(sizes, grid, strict=True):
        network = _least_squares_fit(x, target, size)
        _network_diagram(diagram, size)
        diagram.set_title(f"{size} neurons", fontsize="medium")
        fit.fill_between(x, target - eps, target + eps, color=GREEN, alpha=0.25, linewidth=0)
        fit.plot(x, target, "--", color="black", linewidth=1)
        curve(fit, network, x)
        fit.set_title(f"error {np.abs(network(x) - target).max():.2f}", fontsize="medium")
        fit.set(ylim=(-1.3, 1.3), xticks=(0, 0.5, 1))
    top = grid[0, 1]
    top.lines[0].set_label("target $f$")
    top.lines[1].set_label("network $N$")
    top.collections[0].set_label(f"within {eps:g} of $f$")
    legend(figure)
    return figure


def _least_squares_fit(x: Array, y: Array, size: int) -> Network:
    """Evenly spaced steps on [0, 1], with the output weights that fit the points best."""
    w = np.full(size, 4.0 * size)
    bias = -w * (np.arange(size) + 0.5) / size
    features = np.column_stack([np.ones_like(x), sigmoid(np.outer(x, w) + bias)])
    weights = np.linalg.lstsq(features, y, rcond=None)[0]
    return Network.shallow(w, bias, weights[1:], weights[0])


def _network_diagram(axes: Axes, size: int) -> None:
    """One input, joined through `size` hidden neurons to one output."""
    heights = np.linspace(-1, 1, size) * min(1, size / 6)
    for height in heights:
        axes.plot([0, 1, 2], [0, height, 0], color=GREY, linewidth=0.6)
    axes.plot(np.ones(size), heights, "o", color=BLUE, markersize=min(11, 66 / size))
    circle = {"boxstyle": "circle", "facecolor": "white", "edgecolor": GREY}
    for position, name in ((0, "$x$"), (2, "$N$")):
        axes.text(position, 0, name, ha="center", va="center", bbox=circle)
    axes.set(xlim=(-0.3, 2.3), ylim=(-1.2, 1.2))
    axes.set_axis_off()


def step_bump_staircase() -> Figure:
    """The three stages of the argument for one input, side by side."""
    figure, (first, second, third) = panels(3, height=1.6, sharey=True)
    x = np.linspace(0, 1, 601)
    hill = Target("trigonometric", (1, 2.6))
    curve(first, steps.step(20, 0.5), x)
    curve(second, steps.bump(50, 0.3, 0.7), x)
    curve(third, staircases.staircase(hill, 7, 250), x)
    curve(third, hill, x, color="black", linestyle="--", linewidth=1)
    for axes, title in zip(figure.axes, ("1. a step", "2. a bump", "3. a staircase"), strict=True):
        axes.set_title(title, fontsize="medium")
        axes.set(xticks=[], yticks=[], xlabel="")
    return figure


def step_bump_ramp() -> Figure:
    """A sigmoid step, a sigmoid bump and a ReLU ramp, one above the other."""
    figure, column = panels(rows=3, height=4.2, sharex=True)
    shapes = {
        "Step: one sigmoid": steps.step(4, 2),
        "Bump: two sigmoids": steps.bump(10, 1, 3),
        "Ramp: two ReLUs": ramps.ramp(1, 2, 0.5),
    }
    for axes, (title, network), colour in zip(column, shapes.items(), COLOURS, strict=False):
        curve(axes, network, np.linspace(0, 4, 401), color=colour)
        axes.set_title(title, fontsize="medium")
    return figure


def step_family(ws: Sequence[float] = (1, 3, 10), center: float = 2, reach: float = 4) -> Figure:
    """Steps of several steepnesses through one center."""
    figure, axes = panels()
    x = np.linspace(center - reach, center + reach, 801)
    for i, w in enumerate(ws):
        curve(
            axes, steps.step(w, center), x, color=COLOURS[i % 5], linestyle=DASHES[i % 4], label=f"$w={w:g}$"
        )
    axes.plot(center, 0.5, "o", color="black")
    axes.set_ylabel(r"$\sigma(w(x - \mathrm{center}))$")
    legend(figure)
    return figure


def two_steps(w: float = 10, left: float = 1, right: float = 3) -> Figure:
    """Two steps, and the bump that is their difference."""
    figure, (first, second) = panels(rows=2, height=3.8, sharex=True)
    margin = max((right - left) / 2, 4 / abs(w))
    x = np.linspace(left - margin, right + margin, 801)
    curve(first, steps.step(w, left), x, color=GREEN, linestyle="-.", label=f"step at {left:g}")
    curve(first, steps.step(w, right), x, color=ORANGE, linestyle="--", label=f"step at {right:g}")
    curve(second, steps.bump(w, left, right), x, label="their difference")
    legend(figure)
    return figure


def staircase_fit(target: Target, M: int = 4, w: float | None = None, separate: bool = False) -> Figure:
    """A staircase over its target, with the midpoint heights. `separate` draws one bump a cell."""
    figure, axes = panels(height=3.2)
    w = 40 * M / (target.b - target.a) if w is None else w
    network = (staircases.separate_bumps if separate else staircases.staircase)(target, M, w)
    x = np.linspace(target.a, target.b, 1601)
    axes.plot(x, target(x), "--", color=GREY, label=f"${target.latex}$")
    curve(axes, network, x, label=f"{network.neurons} units")
    middles = staircases.midpoints(target, M)
    axes.plot(middles, target(middles), "o", color=ORANGE, markeredgecolor="black", label="midpoint heights")
    legend(figure)
    return figure


def ramp_against_bump(start: float = 0, delta: float = 2, k: float = 1, w: float = 10) -> Figure:
    """A difference of two ReLUs stays up, where a difference of two sigmoids comes back down."""
    figure, axes = panels()
    x = np.linspace(start - delta, start + 2.5 * delta, 701)
    curve(axes, ramps.ramp(start, delta, k), x, color=ORANGE, linestyle="--", label="ramp: two ReLUs")
    curve(axes, steps.bump(w, start, start + delta), x, label="bump: two sigmoids")
    legend(figure, 2)
    return figure


def against_target(
    network: Network, target: Target, eps: float | None = None, at: float | None = None
) -> Figure:
    """A network over its target, and its error. It marks the worst point, or the point `at` if given."""
    figure, (values, errors) = panels(rows=2, height=4.6, sharex=True)
    worst = worst_point(network, target, budget=3e6).x if at is None else at
    # The marked point joins the grid, or a narrow spike would not be drawn.
    x = np.sort(np.append(np.linspace(target.a, target.b, 1201), worst))
    y, gap = network(x), network(worst) - target(worst)
    values.plot(x, y, color=BLUE, linewidth=2, label="network")
    values.plot(x, target(x), "--", color="black", linewidth=1, label=f"${target.latex}$")
    errors.plot(x, y - target(x), color=BLUE, linewidth=1)
    errors.set_ylabel("network − target")
    if eps is not None:
        errors.axhspan(-eps, eps, color=GREEN, alpha=0.15, linewidth=0, label=f"within {eps:g}")
    values.plot(worst, network(worst), "X", color=RED, markersize=8)
    errors.plot(worst, gap, "X", color=RED, markersize=8, label=f"error {abs(gap):.3g} at $x={worst:.4g}$")
    legend(figure, 2)
    return figure


def comparison(table: Sequence[Row], training: str = "training") -> Figure:
    """Neurons against eps on log–log axes, from `study.compare`, with the fitted power laws."""
    figure, axes = panels(height=3.6)
    series = (
        ("construction", [(eps, n) for eps, n, _ in table if n], BLUE, "o"),
        (training, [(eps, n) for eps, _, n in table if n], ORANGE, "s"),
    )
    for label, pairs, colour, marker in series:
        epsilons, neurons = [eps for eps, _ in pairs], [n for _, n in pairs]
        if len(set(epsilons)) > 1:
            C, p = scaling_fit(epsilons, neurons)
            axes.plot(epsilons, C * np.array(epsilons) ** -p, "--", color=colour, linewidth=1)
            label += rf", $\propto (1/\varepsilon)^{{{p:.2f}}}$"
        axes.plot(epsilons, neurons, marker, color=colour, label=label)
    if failed := [eps for eps, _, n in table if n is None]:
        # At the foot of the axes, since there is no size to plot.
        foot = axes.get_xaxis_transform()
        axes.plot(failed, [0.04] * len(failed), "x", color=RED, transform=foot, label="training failed")
    axes.set(xscale="log", yscale="log", xlabel=r"tolerance $\varepsilon$", ylabel="hidden neurons")
    axes.set_ylim(bottom=0.6)
    axes.invert_xaxis()
    legend(figure, 2)
    return figure


def layer_budget() -> Figure:
    """Where the proof spends its three hidden layers: a squash climbs a level, and a sum is free."""
    stages = (
        ("$f_b$", "$N_1$", "affine"),
        (r"$\sigma(s+t f_b)$", r"$N_1^\sigma$", "sharpen\nLemma 3.2"),
        ("$g$", "$N_2$", "sum\nLemma 3.2"),
        (r"$\sigma(s+t g_a)$", r"$N_2^\sigma$", "sharpen\nLemma 3.3(i)"),
        ("$h$", "$N_3$", "sum\nLemma 3.3(i)"),
        ("$H$", r"$N_3^\sigma$", "cap at 1\nLemma 3.3(ii)"),
        ("$f$", "$N_4$", "sum\nTheorem 3.4"),
    )
    figure, axes = panels(width=7.5, height=3.4)
    levels = [(i + 1) // 2 for i in range(len(stages))]
    axes.plot(levels, color=GREY, linewidth=1.5)
    for i, (name, family, _) in enumerate(stages):
        box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": GREY}
        if i % 2:
            box |= {"facecolor": "#FBE9C2", "edgecolor": ORANGE}
        axes.text(i, levels[i], f"{name}\n{family}", ha="center", va="center", bbox=box)
    axes.set_xticks(range(len(stages)), [step for _, _, step in stages], fontsize="small")
    axes.set(yticks=range(4), xlim=(-0.5, 6.5), ylim=(-0.5, 3.5), xlabel="", ylabel="sigmoid layers so far")
    axes.grid(False, axis="x")
    return figure
