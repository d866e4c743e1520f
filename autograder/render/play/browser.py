"""An interactive figure as HTML: an element that holds its frames, and the script that shows them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np
from markupsafe import Markup

from autograder.render.pages import render_page, template_text
from autograder.render.play.frames import Frame, InteractiveFigure, Plot, Shape, Style

# Points are rounded to a grid, which is too coarse for an answer to be read from a curve.
GRID_WIDTH, GRID_HEIGHT = 1000, 400
SIMPLIFIED_WITHIN = 0.4  # of a square of the grid


def figure_html(figure: InteractiveFigure) -> str:
    return f"{figure_element(figure)}\n<script>{figure_script()}</script>"


@cache
def figure_element(figure: InteractiveFigure) -> Markup:
    """The frames are in an attribute, which a viewer that removes scripts removes too."""
    data = json.dumps(_figure_data(figure), ensure_ascii=False, separators=(",", ":"))
    return Markup(render_page("play.html", tag=_tag(), data=data))


def figure_script() -> Markup:
    """Defines the element. One copy serves all the figures of a page, and more copies do no harm."""
    arguments = json.dumps({"tag": _tag(), "css": template_text("play.css")})
    return Markup(f"\n{template_text('play.js').strip()}({arguments});\n")


def _tag() -> str:
    """A page can define a tag only once, and JupyterLab may have notebooks of two releases open."""
    code = template_text("play.js") + template_text("play.css")
    return f"uat-figure-{sha256(code.encode()).hexdigest()[:8]}"


class _Numbering(dict[Any, int]):
    """Numbers each distinct item, so that what many frames share is sent only once."""

    def __missing__(self, item: Any) -> int:
        return self.setdefault(item, len(self))


def _figure_data(figure: InteractiveFigure) -> dict[str, Any]:
    frames = [figure.frame(*values) for values in figure.settings()]
    styles, axes, shapes, sentences = _Numbering(), _Numbering(), _Numbering(), _Numbering()

    def numbers_of(plot: Plot) -> list[int]:
        drawn = [shapes[styles[each.style], _path(each, plot)] for each in plot.shapes]
        return [axes[plot.across], axes[plot.up], *drawn]

    numbered = [[sentences[frame.sentence], *map(numbers_of, frame.plots)] for frame in frames]
    return {
        "title": figure.title,
        "description": figure.description,
        "isStepper": figure.is_stepper,
        "grid": [GRID_WIDTH, GRID_HEIGHT],
        "sliders": [
            {
                "label": each.label,
                "values": list(map(each.show, each.values)),
                "start": each.values.index(each.start),
            }
            for each in figure.sliders
        ],
        "plots": [
            {
                "title": plot.title,
                "height": plot.height,
                "legend": [styles[each] for each in _legend(frames, index)],
            }
            for index, plot in enumerate(frames[0].plots)
        ],
        "frames": numbered,
        "sentences": list(sentences),
        "shapes": list(shapes),
        "styles": list(map(asdict, styles)),
        "axes": [
            [(round(100 * axis.share(value), 1), label) for value, label in axis.ticks] for axis in axes
        ],
    }


def _legend(frames: Sequence[Frame], plot: int) -> list[Style]:
    """The labelled styles that the plot has in any frame."""
    styles = (shape.style for frame in frames for shape in frame.plots[plot].shapes)
    return [style for style in dict.fromkeys(styles) if style.label]


def _path(shape: Shape, plot: Plot) -> str:
    """The shape as an SVG path on the grid. A curve keeps only the points that it needs."""
    from matplotlib.path import Path  # matplotlib is slow to import, and only lessons need it

    x, y = GRID_WIDTH * plot.across.share(shape.x), GRID_HEIGHT * (1 - plot.up.share(shape.y))
    points = np.column_stack([x, y])
    if shape.style.kind == "dots":
        return "".join(f"M{x} {y}h0" for x, y in points.round().astype(int))
    if shape.style.kind != "area":
        curve = Path(points)
        curve.simplify_threshold = SIMPLIFIED_WITHIN
        points = np.asarray(curve.cleaned(simplify=True).vertices)[:-1]  # the last only marks the end
    first, *moves = np.diff(points.round().astype(int), axis=0, prepend=0).tolist()
    return f"m{first[0]} {first[1]}l" + " ".join(f"{dx} {dy}" for dx, dy in moves)
