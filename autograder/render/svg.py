"""A sketch as SVG, in about a hundredth of the time that matplotlib takes.

Only the curves stretch with the page. Text and pens keep their size, and the title and legend wrap.
"""

import math
from html import escape
from itertools import chain

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from uatkit.sketch import COLOURS, Series, Sketch

SIDE = 500  # of the square that the curves are drawn in
PLACES = [f"{tenths / 10:g}" for tenths in range(10 * SIDE + 1)]  # a page has thousands of points
LETTERS_ACROSS_A_PHONE = 36


class Axis:
    def __init__(self, values: list[float], start: float, end: float) -> None:
        low, high = min(values, default=0), max(values, default=1)
        flat = high - low <= 1e-9 * max(abs(low), 1e-9)
        pad = max(abs(low) / 10, 0.5) if flat else (high - low) / 20
        self.low, self.high, self.start, self.end = low - pad, high + pad, start, end

    def place(self, values: list[float]) -> list[float]:
        return (self.tenths(values) / 10).tolist()

    def tenths(self, values: list[float]) -> NDArray[np.int_]:
        share = (np.asarray(values) - self.low) / (self.high - self.low)
        return np.rint(10 * (self.start + share * (self.end - self.start))).astype(int)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 7
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        values = [
            count * step for count in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]
        # Enough digits to tell one tick from the next.
        digits = max(6, math.ceil(math.log10(max(abs(self.low), abs(self.high)) / unit)))
        return list(zip(self.place(values), (f"{value:.{digits}g}" for value in values), strict=True))


def to_svg(sketch: Sketch) -> Markup:
    """Returns a `figure`, which plot.css lays out."""
    across = Axis(list(chain.from_iterable(series.x for series in sketch.series)), 0, SIDE)
    up = Axis(list(chain.from_iterable(series.y for series in sketch.series)), SIDE, 0)
    grid, labels = [], []
    for x, label in _spaced(_ticks(across)):
        grid.append(f"M{x} 0V{SIDE}")
        labels.append(f'<text x="{x / SIDE:.2%}" y="100%" dy="1.6em" text-anchor="middle">{label}</text>')
    heights = _ticks(up)
    for y, label in heights:
        grid.append(f"M0 {y}H{SIDE}")
        labels.append(f'<text x="-6" y="{y / SIDE:.2%}" dy=".35em" text-anchor="end">{label}</text>')
    paths = [
        f'<path class="grid" d="{"".join(grid)}" stroke="#e6e6e6"/>',
        f'<path class="axes" d="M0 0V{SIDE}H{SIDE}" stroke="#777"/>',
    ]
    legend = []
    for index, series in enumerate(sketch.series):
        number = index % len(COLOURS)
        pen = f'class="{series.style}" style="color:var(--series-{number + 1},{COLOURS[number]})"'
        shape = _shape(series, across.tenths(series.x).tolist(), up.tenths(series.y).tolist())
        paths.append(f'<path d="{shape}" {pen} stroke="currentColor"/>')
        if series.label:
            legend.append(f"<span><i {pen}></i>{escape(series.label)}</span>")
    caption = f"<figcaption>{escape(sketch.title)}</figcaption>" if sketch.title else ""
    described = sketch.title or ", ".join(series.label for series in sketch.series if series.label)
    longest = max(len(label) for _, label in heights)
    return Markup(
        f'<figure class="plot" style="--label-length:{longest}">{caption}'
        f'<svg role="img" aria-label="{escape(described or "A plot")}">{"".join(labels)}'
        f'<svg viewBox="0 0 {SIDE} {SIDE}" preserveAspectRatio="none" fill="none">{"".join(paths)}</svg>'
        f'</svg><div class="legend">{"".join(legend)}</div></figure>'
    )


def _ticks(axis: Axis) -> list[tuple[float, str]]:
    return [(place, label.replace("-", "−")) for place, label in axis.ticks()]


def _spaced(ticks: list[tuple[float, str]]) -> list[tuple[float, str]]:
    """Every tick, or as many as have room for their labels on a phone. Zero is kept."""
    labels = [label for _, label in ticks]
    letters = (max(map(len, labels)) + 1) * (len(labels) + 1)
    stride = math.ceil(letters / LETTERS_ACROSS_A_PHONE)
    return ticks[labels.index("0") % stride if "0" in labels else 0 :: stride]


def _shape(series: Series, xs: list[int], ys: list[int]) -> str:
    points = [f"{PLACES[x]} {PLACES[y]}" for x, y in zip(xs, ys, strict=True)]
    if series.style == "dots":  # a very short line with round ends, which stays round when the plot stretches
        return "".join(f"M{point}h.01" for point in points)
    return f"M{' '.join(points)}" if points else ""
