"""What an interactive figure is: sliders, and a frame of plots for each way to set them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

# Each colour has a contrast of at least 3 to 1 on white and on JupyterLab's dark background.
BLUE, ORANGE, GREEN, PINK, GREY = "#2680d0", "#d66a00", "#12966b", "#c45a9b", "#808080"


@dataclass(frozen=True)
class Style:
    """How a shape is drawn. One with a label is listed in its plot's legend."""

    kind: Literal["line", "dashed", "dots", "area"]
    colour: str
    label: str = ""


@dataclass(frozen=True, eq=False)
class Shape:
    """The points of a curve, some dots, or the corners of an area."""

    style: Style
    x: ArrayLike
    y: ArrayLike


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...]  # each value and its label

    def share(self, values: ArrayLike) -> Any:
        """How far along the axis the values lie, from 0 to 1."""
        return (np.asarray(values, dtype=float) - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Plot:
    title: str
    height: int  # in pixels
    across: Axis
    up: Axis
    shapes: Sequence[Shape]


@dataclass(frozen=True)
class Frame:
    """All the frames of a figure have the same number of plots, with the same titles and heights."""

    plots: Sequence[Plot]
    sentence: str


@dataclass(frozen=True)
class Slider:
    label: str
    values: Sequence[Any]
    start: Any
    show: Callable[[Any], str] = "{:g}".format


@dataclass(frozen=True, eq=False)
class InteractiveFigure:
    title: str
    description: str  # of the still picture
    sliders: Sequence[Slider]
    frame: Callable[..., Frame]  # takes a value for each slider
    still: Sequence[Any] = ()  # the values in the still picture, if they are not the starting ones
    is_stepper: bool = False  # it has one slider, which Back and Next buttons move too

    def settings(self) -> Iterator[tuple[Any, ...]]:
        """Every way to set the sliders. The last slider changes fastest."""
        return product(*(slider.values for slider in self.sliders))


def numbered(low: float, high: float, *ticks: float) -> Axis:
    """An axis whose ticks are labelled with their values."""
    return Axis(low, high, tuple((tick, f"{tick:g}".replace("-", "−")) for tick in ticks))


def rectangle(style: Style, left: float, right: float, bottom: float, top: float) -> Shape:
    return Shape(style, [left, left, right, right], [bottom, top, top, bottom])


UNIT_INTERVAL = Axis(0, 1, ((0, "0"), (0.25, "0.25"), (0.5, "0.5"), (0.75, "0.75"), (1, "x = 1")))
