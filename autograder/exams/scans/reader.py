"""Reading the boxes of a page that is grey, upright, and aligned to its layout at PIXELS_PER_POINT."""

from collections.abc import Iterable

import numpy as np

from autograder.exams.scans.bubbles import read_choice
from autograder.exams.scans.cells import read_number, writing_in
from autograder.exams.scans.digits import CHARACTERS, classify
from autograder.exams.scans.ink import SPECK, Grey, find, ink_of, largest_mark, window
from autograder.exams.scans.layout import ChoiceBox, EssayBox, NumberBox, Rect
from autograder.exams.scans.readings import UNREADABLE, Reading

NOT_FOUND = Reading(UNREADABLE, 0.0, "The box is cut off, hidden or out of place in the scan.")
FRAME = 4  # points inside an essay's area that its printed frame may reach in a scan


def read_page(page: Grey, boxes: Iterable[NumberBox | ChoiceBox | EssayBox]) -> dict[str, Reading]:
    """The reading of each number and choice, by label. Essays are left out."""
    readings = {}
    for box in boxes:
        if isinstance(box, ChoiceBox):
            patch = find(page, box.area, [], list(box.bubbles.values()))
            readings[box.label] = read_choice(patch, box) if patch else NOT_FOUND
        elif isinstance(box, NumberBox):
            readings[box.label] = _read_cells(page, box)
    return readings


def _read_cells(page: Grey, box: NumberBox) -> Reading:
    if not (patch := find(page, box.area, box.cells, [box.minus])):
        return NOT_FOUND
    if not box.cells:
        return Reading(UNREADABLE, 0.0, "This number is too long for cells, so it is not read.")
    writing = writing_in(patch, box)
    glyphs = list(writing.glyphs.values())
    return read_number(
        box, writing, classify(glyphs) if glyphs else np.zeros((0, len(CHARACTERS)), np.float32)
    )


def is_surely_blank(page: Grey, area: Rect) -> bool:
    """Whether an essay's space holds nothing, not even faint pencil, but a few specks of dust."""
    ink, faintest = ink_of(page[window(area.grown(-FRAME))])
    marks = ink > faintest
    return largest_mark(marks) <= 2 * SPECK and int(marks.sum()) <= 8 * SPECK
