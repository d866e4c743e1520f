"""Diagrams of small networks, for the figures of lessons."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from uatkit.plots import GREY

Node = tuple[int, float, str, str]  # its column, height, label and colour


def draw_network(
    axes: Axes, nodes: Mapping[str, Node], feeds: Mapping[str, Sequence[str]], columns: Sequence[str]
) -> None:
    """`feeds` lists, for each node, the nodes that take its value. `columns` are the layers' captions."""
    for source, readers in feeds.items():
        for reader in readers:
            axes.plot(*zip(nodes[source][:2], nodes[reader][:2], strict=True), color=GREY, linewidth=1.2)
    for column, height, label, colour in nodes.values():
        tint = [0.75 + 0.25 * share for share in to_rgb(colour)]
        box = {"boxstyle": "round,pad=0.45", "facecolor": tint, "edgecolor": GREY}
        axes.text(column, height, label, ha="center", va="center", fontsize="large", bbox=box)
    axes.set_xticks(range(len(columns)), columns)
    axes.set(yticks=[], xlabel="")
    axes.margins(0.12, 0.2)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(False)
