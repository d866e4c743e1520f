"""The lessons of a notebook: its opening, and the text and figures that lead into each problem and part."""

import base64
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from autograder.bank.handout import Cell
from autograder.bank.problem import Part, Problem
from autograder.bank.questions import tools
from autograder.bank.text import fill
from autograder.render.play import figure_named, figures_of, play_cell

OPENING_ID = "uat-opening"
PLAY = re.compile(r"<!-- play (.*?) -->")


class Lessons:
    """Ask for the lessons in the notebook's order, since each may depend on what was said before it."""

    def __init__(self, problems: Sequence[Problem]) -> None:
        self._problems = problems
        self._said: set[str] = set()

    def opening(self) -> Iterator[Cell]:
        """Problems that have the same opening share it."""
        openings = {problem.folder.sections.get("opening", "").strip(): problem for problem in self._problems}
        texts = [self._filled(problem, "opening") for problem in openings.values()]
        return lesson_cells(OPENING_ID, "\n\n".join(texts))

    def introduction(self, problem: Problem) -> str:
        return self._filled(problem, "lesson")

    def before(self, problem: Problem, part: Part) -> Iterator[Cell]:
        """A part's lesson comes after those of the parts just before it that the course leaves out."""
        asked = [each.name for each in problem.parts]
        written = [each.name for each in problem.folder.module.problem.with_exam_parts().parts]
        position = asked.index(part.name)
        first = written.index(asked[position - 1]) + 1 if position else 0
        names = written[first : written.index(part.name) + 1]
        texts = [self._filled(problem, f"lesson {name}") for name in names]
        return lesson_cells(f"{problem.row_of(part)}-lesson", "\n\n".join(texts), problem.id, part.name)

    def hint(self, problem: Problem, part: Part) -> Iterator[Cell]:
        """It is folded, and stands between the question and its answer."""
        if text := self._filled(problem, f"hint {part.name}"):
            folded = (
                f"<details><summary>A hint for {problem.number_of(part)}</summary>\n\n{text}\n\n</details>"
            )
            yield Cell(f"{problem.row_of(part)}-hint", "markdown", "text", folded, problem.id, part.name)

    def _filled(self, problem: Problem, section: str) -> str:
        if not (text := problem.folder.sections.get(section)):
            return ""
        from uatkit import plots  # matplotlib is slow to import, and only lessons need it

        context = {
            **tools(problem),
            "plots": plots,
            "figure": _inline_figure,
            "play": _play,
            "first_time": self._first_time,
            "assigned": [each.id for each in self._problems],
        }
        if "figures.py" in problem.folder.files:
            context["figures"] = problem.folder.helper("figures")
        return fill(text, context)

    def _first_time(self, name: str) -> bool:
        is_new = name not in self._said
        self._said.add(name)
        return is_new


@dataclass
class WrittenLessons:
    """All the lessons of a notebook. They depend on no student's numbers."""

    opening: list[Cell] = field(default_factory=list)
    introductions: dict[str, str] = field(default_factory=dict)  # by problem
    before: dict[str, list[Cell]] = field(default_factory=dict)  # by the part's row
    hints: dict[str, list[Cell]] = field(default_factory=dict)  # by the part's row
    figures: dict[str, str] = field(default_factory=dict)  # the HTML of each interactive one, by its name


def write_lessons(problems: Sequence[Problem]) -> WrittenLessons:
    lessons = Lessons(problems)
    written = WrittenLessons(list(lessons.opening()))
    written.figures |= figures_of(written.opening)
    for problem in problems:
        written.introductions[problem.id] = introduction = lessons.introduction(problem)
        written.figures |= figures_of(lesson_cells(problem.id, introduction))
        for part in problem.parts:
            row = problem.row_of(part)
            written.before[row] = list(lessons.before(problem, part))
            written.hints[row] = list(lessons.hint(problem, part))
            written.figures |= figures_of(written.before[row])
    return written


def lesson_cells(id: str, text: str, problem: str = "", part: str = "") -> Iterator[Cell]:
    """Markdown cells, with a code cell wherever the text has an interactive figure."""
    for index, piece in enumerate(PLAY.split(text)):
        cell_id = f"{id[:60]}-{index}" if index else id  # an id holds at most 64 characters
        if index % 2:
            yield play_cell(cell_id, piece, problem, part)
        elif piece.strip():
            yield Cell(cell_id, "markdown", "text", piece.strip(), problem, part)


@cache
def _play(name: str) -> str:
    """A mark where the figure's cell goes, then the still picture, which the figure hides once it runs."""
    from autograder.render.play.still import still_picture

    figure = figure_named(name)
    return f"<!-- play {name} -->\n\n{_inline_figure(still_picture(figure), figure.description)}\n"


def _inline_figure(figure: Any, description: str) -> str:
    # Colab shows data addresses but not attachments. A palette makes the picture half the size.
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    figure = figure.figure  # a Figure gives itself, and a wrapper such as a seaborn grid gives its Figure
    figure.set_dpi(100)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # savefig would draw it twice
    small = io.BytesIO()
    Image.frombytes("RGBA", size, pixels).convert("RGB").quantize(256).save(small, format="png")
    return f"![{description}](data:image/png;base64,{base64.b64encode(small.getvalue()).decode()})"
