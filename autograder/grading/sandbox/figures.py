"""A student's matplotlib figures: kept until someone asks, then rendered or read as data."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch

WIDEST = 900  # pixels
PART_OF_ANOTHER = "_nolegend_"  # the label that matplotlib gives to error bars, stems and their points


class Figures:
    def __init__(self) -> None:
        self.finished: list[Figure] = []
        self._alive = _track_figures()
        self._of_last_call: list[Figure] = []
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
        """The figures that a cell has finished or, straight after `drawn_on`, those of that block."""
        self.finish()
        taken = self.finished or self._of_last_call
        self.finished, self._of_last_call = [], []
        return taken

    @contextmanager
    def drawn_on(self) -> Iterator[list[Figure]]:
        """Fills a list with the figures that the block finishes, and the earlier ones that it changes."""
        self._of_last_call = []
        earlier = list(self._alive)
        drawn: list[Figure] = []
        for figure in earlier:
            figure.stale = False  # matplotlib sets it again on any change
        try:
            yield drawn
        finally:
            drawn += self.take()
            drawn += [figure for figure in earlier if figure.stale and figure not in drawn]
            # A function may also return a figure that pyplot never knew of.
            made = [figure for figure in self._alive if figure not in earlier]
            self._of_last_call = [figure for figure in drawn or made if figure.axes]


def _track_figures() -> WeakKeyDictionary[Figure, None]:
    """The figures that exist from now on. pyplot forgets one when its cell ends, but a student may not."""
    alive: WeakKeyDictionary[Figure, None] = WeakKeyDictionary()
    start = Figure.__init__

    @wraps(start)
    def tracked(figure: Figure, *args: Any, **kwargs: Any) -> None:
        start(figure, *args, **kwargs)
        alive[figure] = None

    Figure.__init__ = tracked  # type: ignore[method-assign, assignment]
    return alive


def render(figure: Figure) -> str:
    png = io.BytesIO()
    dpi = min(72, WIDEST / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return base64.b64encode(png.getvalue()).decode()


def describe(returned: Any, drawn: list[Figure]) -> list[dict[str, Any]]:
    """The axes of what a function returned or, failing that, of what it drew."""
    for each in returned if isinstance(returned, tuple | list) else [returned]:
        if isinstance(each, Figure | Axes):
            return [_describe(axes) for axes in each.figure.axes]
    return [_describe(axes) for figure in drawn for axes in figure.axes]


def _describe(axes: Axes) -> dict[str, Any]:
    dots = [each for each in axes.collections if type(each) is PathCollection]
    strokes = [
        each
        for each in axes.collections
        if type(each) is LineCollection and each.get_label() != PART_OF_ANOTHER
    ]
    series: list[Any] = [each for each in (*axes.lines, *dots, *strokes) if each.get_visible()]
    entries = [
        (text.get_text(), _meant_by(handle, series))
        for legend in _legends(axes)
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
    ]
    panel, whole = axes.figure, axes.figure.figure  # these differ in a subfigure
    return {
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xlabel": axes.get_xlabel() or panel.get_supxlabel() or whole.get_supxlabel(),
        "ylabel": axes.get_ylabel() or panel.get_supylabel() or whole.get_supylabel(),
        "legend": [text for text, _ in entries],
        "lines": [
            {
                **_points(each),
                "label": each.get_label(),
                "look": repr(_look(each)),
                "legend": [text for text, meant in entries if each in meant],
            }
            for each in series
        ],
    }


def _points(series: Line2D | Collection) -> dict[str, Any]:
    if isinstance(series, LineCollection):
        xy: Any = np.vstack([np.empty((0, 2)), *(path.vertices for path in series.get_paths())])
    else:
        xy = series.get_xydata() if isinstance(series, Line2D) else series.get_offsets()
    x, y = np.ma.asarray(xy, dtype=float).filled(np.nan).T
    return {"x": x, "y": y}


def _legends(axes: Axes) -> list[Legend]:
    """Those of the axes and their figure or, failing that, those that stand on other axes beside them."""

    def shown(candidates: list[Any]) -> list[Legend]:
        return [each for each in dict.fromkeys(candidates) if isinstance(each, Legend) and each.get_visible()]

    panel, whole = axes.figure, axes.figure.figure
    own = shown([axes.get_legend(), *axes.artists, *panel.legends, *whole.legends])
    return own or shown([other.get_legend() for other in whole.axes])


class Look(NamedTuple):
    colours: list[str]
    marker: list[Any]  # its outline
    dashes: str


def _look(artist: Artist | None) -> Look:
    colours: list[Any] = []
    outline, dashes = [], "None"
    if isinstance(artist, Line2D):
        marker = MarkerStyle(artist.get_marker())
        outline = [marker.get_path().transformed(marker.get_transform())]
        dashes = str(artist.get_linestyle())
        colours = [artist.get_color(), artist.get_markerfacecolor()]
    elif isinstance(artist, Collection | Patch):
        outline = list(artist.get_paths()) if isinstance(artist, PathCollection) else []
        colours = [artist.get_facecolor(), artist.get_edgecolor()]
    seen = {to_hex(rgba) for colour in colours for rgba in to_rgba_array(colour)[:1] if rgba[3]}
    return Look(sorted(seen), np.array(outline[0].vertices).round(3).tolist() if outline else [], dashes)


def _meant_by(handle: Artist | None, series: list[Any]) -> list[Artist]:
    """The series that a legend's entry resembles most. A legend keeps no link to them, only a likeness."""
    if handle is None:
        return []
    sample, likeness = _look(handle), {}
    for each in series:
        look, same_label = _look(each), each.get_label() == handle.get_label() != PART_OF_ANOTHER
        is_drawn = _points(each)["x"].size  # an empty line serves only to make an entry
        if is_drawn and (same_label or set(look.colours) & set(sample.colours)):
            likeness[each] = [
                *(ours == theirs for ours, theirs in zip(look, sample, strict=True)),
                same_label,
            ]
    return [each for each in likeness if likeness[each] == max(likeness.values())]
