"""Reading a number that is written a digit to a cell."""

from dataclasses import dataclass

import cv2
import numpy as np

from autograder.exams.scans.bubbles import State, state_of, stray_ink
from autograder.exams.scans.digits import CHARACTERS, OTHER, Floats, Glyph
from autograder.exams.scans.ink import SPECK, Ink, Mask, Patch, largest_mark, without_outlines
from autograder.exams.scans.layout import NumberBox, Rect
from autograder.exams.scans.readings import PIXELS_PER_POINT, UNREADABLE, Reading

OVERHANG = 5  # points by which a digit may stick out of the cells
MOSTLY = 0.7  # a stroke with this share of its ink in one cell belongs to that cell
SMALLEST_DIGIT = 24  # pixels of ink
KEPT_ENTRIES = 6
LEAST_CHANCE = 0.001
NO_GUESS = 0.02  # a less likely entry is not offered to a person, who might confirm it unread
ABOVE = "The writing above the cells may correct the box before this one. Look at the page."


@dataclass(frozen=True)
class Writing:
    """What is in a number's box, before its digits are read."""

    glyphs: dict[int, Glyph]  # by the place of each cell that is not empty
    minus: State
    doubts: list[str]


def writing_in(patch: Patch, box: NumberBox) -> Writing:
    ink = without_outlines(patch, box.cells)
    printed = [*box.captions, *([box.point] if box.point else [])]
    stray = stray_ink(Patch(patch.area, ink, patch.faintest), [box.minus], printed)
    outside = stray & ~patch.covering(box.cells, OVERHANG)
    written = stray & ~outside
    minus = state_of(patch, box.minus, stray & ~patch.covering(box.cells, 1.5))
    darkness = float(np.quantile(ink[written], 0.9)) if written.any() else 1
    strokes = written & (ink > 0.35 * darkness)
    owners, doubts = _owners(patch, box, strokes)
    if largest_mark(outside) > SPECK:
        is_above = largest_mark(outside[patch.window(box.cells[0])[0].start :]) <= SPECK
        doubts.insert(0, ABOVE if is_above else "There is writing outside the cells.")
    glyphs = {}
    for place, cell in enumerate(box.cells):
        part = patch.window(cell.grown(OVERHANG))
        own = owners[part] == place
        unread = written & ((owners < 0) | (owners == place))
        if np.count_nonzero(own) >= SMALLEST_DIGIT:
            glyphs[place] = Glyph(_even(ink[part] * own), cell.height * PIXELS_PER_POINT)
        elif largest_mark(unread[patch.window(cell.grown(-2.5))]) > SPECK:
            doubts.append("A cell has a faint or small mark in it.")
    first = box.cells[0]
    before_cells = Rect(first.x - OVERHANG, first.y, OVERHANG - 1.5, first.height)
    if 0 not in glyphs and np.count_nonzero(strokes[patch.window(before_cells)]) > SPECK / 3:
        doubts.append("There may be a minus sign before the cells.")
    if minus not in ("empty", "filled"):
        doubts.append("The minus bubble is unclear.")
    return Writing(glyphs, minus, doubts)


def _even(ink: Ink) -> Ink:
    """Makes pencil as dark as pen."""
    return np.minimum(ink / (0.75 * ink.max()), 1)


def _owners(patch: Patch, box: NumberBox, strokes: Mask) -> tuple[np.ndarray, list[str]]:
    """The place of the cell that each pixel of ink belongs to, with -1 for the rest, and any doubts."""
    count, marks, stats, _ = cv2.connectedComponentsWithStats(strokes.view(np.uint8))
    rows, columns = np.nonzero(strokes)
    centres = (np.array([cell.centre[0] for cell in box.cells]) - patch.area.x) * PIXELS_PER_POINT
    nearest = abs(columns[:, None] + 0.5 - centres).argmin(axis=1)
    mark = marks[rows, columns]
    shares = np.zeros((count, len(centres)))
    np.add.at(shares, (mark, nearest), 1 / stats[mark, cv2.CC_STAT_AREA])
    place = np.where(shares.max(axis=1)[mark] >= MOSTLY, shares.argmax(axis=1)[mark], nearest)
    inside = np.bincount(mark, patch.covering(box.cells, -1.5)[rows, columns], count)
    areas = stats[:, cv2.CC_STAT_AREA]
    is_kept = (inside > 0) & (areas > SPECK / 3)
    owners = np.full(strokes.shape, -1)
    owners[rows, columns] = np.where(is_kept[mark], place, -1)
    doubts = []
    if (stats[1:, cv2.CC_STAT_WIDTH] > 2.2 * box.cells[0].width * PIXELS_PER_POINT).any():
        doubts.append("It looks crossed out.")
    # A black-and-white scan makes some outlines heavier than others, but never as wide as this.
    is_wide = cv2.erode(strokes.view(np.uint8), np.ones((4, 4), np.uint8)).view(bool)
    if (areas[marks[is_wide & (owners < 0)]] > 2 * SPECK).any():
        doubts.append("There is writing on the edge of the cells.")
    return owners, doubts


def read_number(box: NumberBox, writing: Writing, chances: Floats) -> Reading:
    """`chances` has the model's row for each glyph."""
    places, doubts = list(writing.glyphs), list(writing.doubts)
    likeliest = [CHARACTERS[index] for index in chances.argmax(axis=1)]
    is_negative = writing.minus not in ("empty", "cancelled")
    if likeliest[:1] == ["-"]:
        doubts.append("A minus sign is written in a cell.")
        is_negative, places, chances, likeliest = True, places[1:], chances[1:], likeliest[1:]
    if not places:
        doubts += ["There is a minus sign but no digit."] if is_negative else []
        return Reading(UNREADABLE, 0.0, doubts[0]) if doubts else Reading("", 1.0)
    if {"-", OTHER} & set(likeliest):
        doubts.append("A cell is crossed out, or holds no digit.")
    whole = sum(place < len(box.whole) for place in places)
    # A whole number has no point to stand next to, so it may begin in any cell.
    first = len(box.whole) - whole if box.decimals else places[0]
    if places != list(range(first, first + len(places))):
        doubts.append("An empty cell lies between the digits, or next to the point.")
    entries = {
        _entry(is_negative, digits[:whole], digits[whole:]): chance for digits, chance in _likeliest(chances)
    }
    entry = next(iter(entries))
    if doubts and entries[entry] < NO_GUESS:
        return Reading(UNREADABLE, 0.0, doubts[0])
    return Reading(entry, entries.pop(entry), doubts[0] if doubts else "", entries)


def _likeliest(chances: Floats) -> list[tuple[str, float]]:
    """The likeliest strings of digits, best first."""
    best = [("", 1.0)]
    for row in chances[:, :10].tolist():
        longer = [
            (digits + str(digit), chance * each) for digits, chance in best for digit, each in enumerate(row)
        ]
        best = sorted(longer, key=lambda pair: -pair[1])[:KEPT_ENTRIES]
    return [(digits, round(chance, 4)) for digits, chance in best if chance >= min(LEAST_CHANCE, best[0][1])]


def _entry(is_negative: bool, whole: str, decimals: str) -> str:
    return ("-" if is_negative else "") + (whole.lstrip("0") or "0") + (f".{decimals}" if decimals else "")
