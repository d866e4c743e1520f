"""The figures of this problem's lessons."""

from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network, Target, staircases, steps, training
from uatkit.plots import BLUE, GREEN, GREY, ORANGE, PINK, RED, curve, legend, panels

from .proof_figures import WAVE, WIDTH, three_lemmas, title

# The shared lessons find their figures here.
__all__ = ["three_lemmas"]


def training_run() -> Figure:
    """Three moments of one run of Adam, and its loss at every step."""
    figure, (fits, losses) = panels(rows=2, width=WIDTH, height=4.8)
    u = np.linspace(-1, 1, 21)  # Training sees the interval as [−1, 1].
    y = WAVE((u + 1) / 2)
    start = training.initial(6, np.random.default_rng(0))
    thetas, residuals = zip(*islice(training.adam(start, u, y, rate=0.02), 501), strict=True)
    loss = np.square(residuals).mean(axis=1)

    title(fits, "The network moves towards the samples")
    title(losses, "The loss falls")
    x = np.linspace(0, 1, 201)
    losses.semilogy(loss, color=GREY)
    for step, colour, dashes in ((0, PINK, ":"), (40, ORANGE, "--"), (500, BLUE, "-")):
        network = training.unpack(thetas[step])
        fits.plot(x, network(2 * x - 1), dashes, color=colour, linewidth=2, label=f"step {step}")
        losses.plot(step, loss[step], "o", color=colour)
    fits.plot((u + 1) / 2, y, "o", color="black", markersize=3, label="samples")
    fits.set_xlabel("$x$")
    losses.set_xlabel("step")
    legend(figure, 2)
    return figure


def loss_against_error() -> Figure:
    """A network that is close to its target on average, and far from it on a short stretch."""
    figure, axes = panels(width=WIDTH, height=2.6)
    x = np.linspace(0, 1, 1001)
    network = Network.combine([staircases.staircase(WAVE, 60, 240), steps.bump(600, 0.61, 0.64)], [1, 0.8])
    axes.fill_between(
        x, WAVE(x) - 0.2, WAVE(x) + 0.2, color=GREEN, alpha=0.2, linewidth=0, label="within 0.2"
    )
    curve(axes, network, x, label="network")
    samples = np.linspace(0, 1, 41)
    axes.plot(samples, WAVE(samples), "o", color="black", markersize=3, label="samples")
    legend(figure)
    return figure


def power_laws() -> Figure:
    """Two power laws, on plain axes and on logarithmic ones."""
    figure, (plain, logarithmic) = panels(2, width=WIDTH, height=2.9)
    eps = np.geomspace(0.01, 1, 100)
    for p, colour, dashes in ((1, BLUE, "-"), (0.5, ORANGE, "--")):
        plain.plot(eps, 4 * eps**-p, dashes, color=colour, linewidth=2, label=f"$C = 4$, $p = {p:g}$")
        logarithmic.loglog(eps, 4 * eps**-p, dashes, color=colour, linewidth=2)
    for axes, text in ((plain, "Plain axes"), (logarithmic, "Logarithmic axes")):
        title(axes, text)
        axes.set_xlabel(r"tolerance $\varepsilon$")
    plain.set_ylabel("neurons")
    legend(figure)
    return figure


def bumps() -> Figure:
    """Five bumps of steepness 40, each scaled to the target's height, and their sum."""
    figure, (each, total) = panels(rows=2, width=WIDTH, height=4.2, sharex=True)
    target, x = Target("trigonometric", (1, 3 * np.pi)), np.linspace(0, 1, 501)
    middles = staircases.midpoints(target, 5)
    title(each, "Five bumps, scaled to the target")
    for index, middle in enumerate(middles):
        bump = target(middle) * steps.bump(40, middle - 0.1, middle + 0.1)
        curve(each, bump, x, color=(GREEN, RED)[index % 2])
    each.plot(middles, target(middles), "o", color="black", markersize=4, label="midpoints")
    title(total, "Their sum")
    curve(total, staircases.separate_bumps(target, 5, 40), x, label="sum")
    each.plot(x, target(x), "--", color=GREY, linewidth=1)
    total.plot(x, target(x), "--", color=GREY, linewidth=1, label=r"$\sin 3\pi x$")
    legend(figure)
    return figure
