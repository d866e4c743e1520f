"""A problem's optional `figure` section: Python that draws on `plot`, with the public numbers as `my`."""

import re
from dataclasses import dataclass
from typing import Any

from autograder.bank.problem import Problem
from autograder.bank.questions import tools
from autograder.bank.variant import Variant
from autograder.render.svg import Axis
from autograder.render.typeset import Markdown
from uatkit.sketch import Sketch


@dataclass
class Figure(Sketch):
    """The sketch that a `figure` section draws on. Its title becomes the caption."""

    xs: tuple[float, ...] = ()
    ys: tuple[float, ...] = ()

    def frame(self, left: float, right: float, bottom: float, top: float) -> None:
        """Make the axes cover this much. With nothing else drawn, they are blank axes to sketch on."""
        self.xs, self.ys = (left, right), (bottom, top)


def figure(problem: Problem, variant: Variant) -> dict[str, Any] | None:
    """The figure's ticks and curves, as shares of its width and height in thousandths."""
    if not (section := problem.folder.sections.get("figure")):
        return None
    plot = Figure()
    exec(
        re.sub(r"(?m)^```.*", "", section),
        {**tools(problem), "my": Variant(**variant.public()), "plot": plot},
    )
    across = Axis([*plot.xs, *(x for series in plot.series for x in series.x)], 0, 1000)
    up = Axis([*plot.ys, *(y for series in plot.series for y in series.y)], 1000, 0)
    return {
        "caption": Markdown(plot.title),
        "across": across.ticks(),
        "up": up.ticks(),
        "series": [
            (series.style, list(zip(across.place(series.x), up.place(series.y), strict=True)))
            for series in plot.series
            if series.x
        ],
    }
