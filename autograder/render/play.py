"""The interactive figures of lessons."""

from autograder.bank.handout import Cell


def play_cell(id: str, name: str, problem: str, part: str) -> Cell:
    return Cell(id, "code", "play", f"# The interactive figure: {name}", problem, part)
