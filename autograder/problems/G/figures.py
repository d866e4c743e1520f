"""The figures of the lesson on targets that cannot be approximated.

Their targets are ones that no question asks about, and their networks are not the best possible.
"""

import numpy as np
from matplotlib.figure import Figure

from uatkit import Network
from uatkit.plots import GREEN, RED, curve, legend, panels
from uatkit.steps import step
from uatkit.witnesses import ceiling

TARGET = {"color": "black", "linestyle": "--", "linewidth": 1.2}


def above_the_ceiling(network: Network, witness: float) -> Figure:
    """A network between its ceiling and minus its ceiling, and the target f(x) = x on the real line."""
    figure, axes = panels(height=3.5)
    x, C = np.linspace(-9, 9, 901), ceiling(network)
    axes.axhspan(-C, C, color=GREEN, alpha=0.15, linewidth=0, label="from $-C$ to $C$")
    curve(axes, network, x, label="network $N$")
    axes.plot(x, x, label="target $f(x) = x$", **TARGET)
    axes.vlines(witness, network(witness), witness, color=RED, linewidth=3, label="the gap at a witness")
    axes.set_yticks([-C, 0, C], ["$-C$", "0", "$C$"])
    axes.set_xticks([-C, 0, C, witness])
    legend(figure, 2)
    return figure


def jump() -> Figure:
    """A target that jumps, and a steep network that has to pass through the values in between."""
    figure, axes = panels()
    x = np.linspace(0, 2, 801)
    network = 0.85 * step(40, 0.96) + 0.3 * step(2, 1)
    curve(axes, network, x, label="network")
    axes.plot([0, 1], [0, 0.15], label="target", **TARGET)
    axes.plot([1, 2], [1, 1.15], **TARGET)
    axes.plot(1, 0.15, "o", color="black", markerfacecolor="white")
    axes.plot(1, 1, "o", color="black")
    axes.vlines(1, 0.15, network(1), color=RED, linewidth=3, label="the gap beside the jump", zorder=1)
    axes.set(xticks=[0, 1, 2], yticks=[])
    legend(figure)
    return figure


def endless_zigzag() -> Figure:
    """A target that goes up and down for ever, and a network that follows it until its steps run out."""
    figure, axes = panels(height=2.4)
    turns = np.arange(13)
    network = Network.shallow(np.full(5, 5), -5 * (turns[:5] + 0.5), [1, -1, 1, -1, 0.85])
    curve(axes, network, np.linspace(0, 12, 1201), label="a network of 5 units")
    axes.plot(turns, turns % 2, label="target", **TARGET)
    axes.set_yticks([])
    legend(figure)
    return figure
