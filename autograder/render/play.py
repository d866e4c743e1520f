"""The interactive figures of lessons."""

from collections.abc import Iterable

from autograder.bank.handout import Cell


def play_cell(id: str, name: str, problem: str, part: str) -> Cell:
    return Cell(id, "code", "play", f'uat.interactive_figure("{name}")', problem, part)


def figures_of(cells: Iterable[Cell]) -> dict[str, str]:
    """The HTML of each figure that these cells show, by its name."""
    return {}
