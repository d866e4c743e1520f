"""Finding essays. An essay gets an automatic 0 only when nothing in the notebook could be it."""

import re

from autograder.bank.handout import Cell
from autograder.grading.notebook.cell_matching import MARKER, Piece, ReleasedCells
from autograder.grading.notebook.pictures import LEFT_OUT

FEWEST_WORDS = 8  # for prose outside the essay's problem


def find_essays(layout: ReleasedCells, pieces: list[Piece]) -> tuple[dict[str, str], list[str]]:
    """Returns each essay's text by the id of its cell, and flags for staff."""
    cells, essays, flags = layout.cells, {}, []
    loose = [piece for piece in pieces if cells[piece.at].role != "essay"]
    for cell in (cell for cell in cells if cell.role == "essay"):
        number = next(MARKER.finditer(cell.source))[0].strip("*").removeprefix("Answer ")
        found = [
            piece
            for piece in pieces
            if (cells[piece.at].problem, cells[piece.at].part) == (cell.problem, cell.part)
        ]
        if not found:
            found = [piece for piece in loose if _could_be(piece, number, cell, layout)]
            if found:
                flags.append(f"The cell for {number} is empty, but text elsewhere may be the essay.")
        essays[cell.id] = "\n\n".join(dict.fromkeys(piece.source for piece in found))
        if LEFT_OUT in essays[cell.id]:
            flags.append(f"A picture in the essay {number} is missing or too large. Look in submitted/.")
    return essays, flags


def _could_be(piece: Piece, number: str, essay: Cell, layout: ReleasedCells) -> bool:
    if re.search(rf"\b{re.escape(number)}\b", piece.source):
        return True
    place = layout.cells[piece.at]
    same_problem = place.problem == essay.problem
    if (place.problem, place.part) in layout.essays and not same_problem:  # it is another problem's essay
        return False
    has_picture = "![" in piece.source or LEFT_OUT in piece.source
    return not piece.is_code and (same_problem or has_picture or len(piece.source.split()) >= FEWEST_WORDS)
