"""The interactive figures of lessons.

Every frame is drawn when the notebook is built, and the browser only chooses which one to show. So a
notebook holds none of the formulas that students are asked to write.
"""

from collections.abc import Iterable

from autograder.bank.handout import Cell
from autograder.render.play.browser import figure_html
from autograder.render.play.frames import InteractiveFigure
from autograder.render.play.rounds import rounds
from autograder.render.play.sigmoids import bump, staircase, step

FIGURES = {"step": step, "bump": bump, "staircase": staircase, "rounds": rounds}


def figure_named(name: str) -> InteractiveFigure:
    if name not in FIGURES:
        raise ValueError(f"play() has no figure called {name!r}. The choices are: {', '.join(FIGURES)}")
    return FIGURES[name]()


def play_cell(id: str, name: str, problem: str, part: str) -> Cell:
    return Cell(id, "code", "play", f'uat.interactive_figure("{name}")', problem, part)


def figure_name(source: str) -> str:
    """The name of the figure that a play cell with this source shows."""
    return source.split('"')[1]


def figures_of(cells: Iterable[Cell]) -> dict[str, str]:
    """The HTML of each figure that these cells show, by its name."""
    names = [figure_name(cell.source) for cell in cells if cell.role == "play"]
    return {name: figure_html(figure_named(name)) for name in names}
