"""One frame of an interactive figure as a matplotlib figure, for wherever scripts do not run."""

from textwrap import fill

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from autograder.render.play.frames import InteractiveFigure, Plot
from uatkit.plots import panels

PIXELS_PER_INCH = 115
LABELS_INCHES = 0.55  # above and below each plot


def still_picture(interactive: InteractiveFigure) -> Figure:
    values = interactive.still or [slider.start for slider in interactive.sliders]
    frame = interactive.frame(*values)
    heights = [plot.height / PIXELS_PER_INCH for plot in frame.plots]
    height = sum(heights) + LABELS_INCHES * (len(heights) + 1)
    figure, _ = panels(rows=len(heights), height=height, height_ratios=heights)
    for axes, plot in zip(figure.axes, frame.plots, strict=True):
        _draw(axes, plot)
    settings = [
        f"{slider.label}: {slider.show(value)}."
        for slider, value in zip(interactive.sliders, values, strict=True)
    ]
    figure.supxlabel(f"{' '.join(settings)}\n{fill(frame.sentence, 62)}", fontsize="medium")
    return figure


def _draw(axes: Axes, plot: Plot) -> None:
    labelled: dict[str, Artist] = {}
    drawn: Artist
    for shape in plot.shapes:
        style = shape.style
        if style.kind == "area":
            (drawn,) = axes.fill(shape.x, shape.y, color=style.colour, alpha=0.25, linewidth=0.8)
        else:
            line = {"line": "-", "dashed": "--", "dots": "o"}[style.kind]
            (drawn,) = axes.plot(shape.x, shape.y, line, color=style.colour, linewidth=1.8)
        if style.label:
            labelled[style.label] = drawn
    axes.set(xlim=(plot.across.low, plot.across.high), ylim=(plot.up.low, plot.up.high), xlabel="")
    axes.set_xticks(*zip(*plot.across.ticks, strict=True))
    axes.set_yticks(*zip(*plot.up.ticks, strict=True))
    axes.set_title(plot.title, loc="left", fontsize="medium", fontweight="bold")
    spacing = {"borderpad": 0.2, "borderaxespad": 0, "columnspacing": 0.8, "handletextpad": 0.3}
    axes.legend(
        labelled.values(),
        labelled.keys(),
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=4,
        frameon=False,
        handlelength=1.3,
        **spacing,
    )
