"""A student's matplotlib figures: kept until someone asks, then rendered or read as data."""

import base64
import io
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

WIDEST = 900  # pixels


class Figures:
    def __init__(self) -> None:
        self.finished: list[Figure] = []
        plt.switch_backend("agg")
        vars(plt).update(show=self.finish, pause=self.finish)
        # Fonts and caches load once, here, and every child inherits them.
        plt.plot([0, 1], label="$x$")
        plt.legend()
        render(self.take()[0])

    def finish(self, *args: Any, **kwargs: Any) -> None:
        if numbers := plt.get_fignums():
            for number in numbers:
                self.keep(plt.figure(number))
            plt.close("all")

    def keep(self, figure: Figure) -> None:
        if figure not in self.finished:
            self.finished = [*self.finished[-9:], figure]

    def take(self) -> list[Figure]:
        self.finish()
        taken, self.finished = self.finished, []
        return taken


def render(figure: Figure) -> str:
    png = io.BytesIO()
    dpi = min(72, WIDEST / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return base64.b64encode(png.getvalue()).decode()


def describe(returned: Any, drawn: list[Figure]) -> list[dict[str, Any]]:
    """The axes of what a function returned or, failing that, of what it drew."""
    if isinstance(returned, Figure | Axes):
        return [_describe(axes) for axes in returned.figure.axes]
    return [_describe(axes) for figure in drawn for axes in figure.axes]


def _describe(axes: Axes) -> dict[str, Any]:
    series = [(line.get_xydata(), line.get_label()) for line in axes.lines]
    series += [
        (dots.get_offsets(), dots.get_label()) for dots in axes.collections if type(dots) is PathCollection
    ]
    legend = axes.get_legend() or next(iter(axes.figure.legends), None)
    return {
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [
            {"x": np.asarray(xy)[:, 0], "y": np.asarray(xy)[:, 1], "label": label} for xy, label in series
        ],
    }
