"""A picture as plain data, so that a notebook and a feedback page can each draw it their own way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
Style = Literal["line", "dashed", "dots"]


@dataclass
class Series:
    label: str
    style: Style
    x: list[float]
    y: list[float]


@dataclass
class Sketch:
    """Curves and points on one pair of axes."""

    title: str = ""
    series: list[Series] = field(default_factory=list)

    def curve(self, f: Callable[..., Any], a: float, b: float, label: str = "", dashed: bool = False) -> None:
        """Add the graph of f on [a, b]. It may take an array, or one number at a time."""
        x = np.linspace(a, b, 241)
        try:
            y = np.broadcast_to(np.asarray(f(x), dtype=float), x.shape)
        except (TypeError, ValueError):
            y = np.array([f(point) for point in x.tolist()], dtype=float)
        self.add(x, y, label, "dashed" if dashed else "line")

    def level(self, y: float, a: float, b: float, label: str = "") -> None:
        """Add a dashed horizontal line from a to b."""
        self.add([a, b], [y, y], label, "dashed")

    def points(self, x: ArrayLike, y: ArrayLike, label: str = "") -> None:
        self.add(x, y, label, "dots")

    def add(self, x: ArrayLike, y: ArrayLike, label: str = "", style: Style = "line") -> None:
        xs, ys = np.broadcast_arrays(np.ravel(x).astype(float), np.ravel(y).astype(float))
        drawable = (np.abs(xs) < 1e100) & (np.abs(ys) < 1e100)
        self.series.append(Series(str(label), style, xs[drawable].tolist(), ys[drawable].tolist()))

    def draw(self, axes: Any) -> None:
        """Draw on matplotlib axes."""
        formats = {"line": "-", "dashed": "--", "dots": "o"}
        for index, series in enumerate(self.series):
            colour = COLOURS[index % len(COLOURS)]
            axes.plot(series.x, series.y, formats[series.style], color=colour, label=series.label)
        axes.set_title(self.title)
        axes.grid(alpha=0.25)
        if any(series.label for series in self.series):
            axes.legend()


def roughly(network: Mapping[str, Any], activation: str = "sigmoid") -> Callable[[ArrayLike], Any]:
    """The function that {"w", "bias", "alpha", "c"} describes, accurately enough for a picture.

    Values are rounded to five decimals. Besides that, a sigmoid network's may be off by up to 2e-7 times the
    sum of the sizes of "alpha", and a ReLU network's by 1e-7 times the sum of the sizes of its terms.
    """
    if not isinstance(network, Mapping) or not {"w", "bias", "alpha"} <= set(network):
        raise ValueError('a network is a dict with the keys "w", "bias", "alpha" and "c"')
    w, bias, alpha = (np.ravel(network[key]).astype(float) for key in ("w", "bias", "alpha"))
    if not len(w) == len(bias) == len(alpha):
        raise ValueError('"w", "bias" and "alpha" need one entry for each neuron')
    c = np.asarray(network.get("c", 0), dtype=float).item()

    def values(x: ArrayLike) -> Any:
        z = np.multiply.outer(np.asarray(x, dtype=float), w) + bias
        units = np.maximum(z, 0) if activation == "relu" else 1 / (1 + np.exp(-z.clip(-16, 16)))
        return np.round(c + units.astype(np.float32) @ alpha, 5)

    return values
