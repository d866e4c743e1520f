"""The shapes of a paper's answer boxes: digit cells and bubbles. Lengths are in points.

exam.typ draws these shapes, and the stored layout is made from them, so the two cannot disagree.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from string import ascii_lowercase

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.drawing import draw_pool
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant

Place = tuple[float, float, float, float]  # left, top, width and height, within the box's area

MINUS, NONE = "minus", "none"
MARGIN, BELOW = 7, 15  # clear paper. A corrected answer is written below
CELL_WIDTH, CELL_HEIGHT, POINT_GAP, POINT = 17, 24, 9, 3
BUBBLE, BUBBLE_PITCH, CAPTION_HEIGHT = 11, 19.5, 10
BUBBLES_IN_A_ROW = 14
USUAL_CELLS, MOST_CELLS, FEWEST_WHOLE = 7, 18, 2
SAMPLE = 50  # variants, whose keys show how many cells a problem needs


@dataclass(frozen=True)
class Shape:
    width: float
    height: float
    bubbles: dict[str, Place]
    captions: dict[str, Place]  # each bubble's name, which is printed above it
    whole: list[Place] = field(default_factory=list)
    decimals: list[Place] = field(default_factory=list)
    point: Place | None = None
    line: Place | None = None  # in place of cells, for a number that is too long for them


def shapes(problem: Problem, variant: Variant) -> dict[str, Shape]:
    """The shape of each box, by its name.

    Every number of a problem has as many cells as the others, on every copy, so the count says nothing of
    a key. Only a key far beyond the sampled ones adds cells to its own copy.
    """
    usual = _usual_needs(problem)
    needs = {name: max(usual[name], own) for name, own in _needs(problem, [variant], spare=0).items()}
    cells = max([USUAL_CELLS, *(each for each in needs.values() if each <= MOST_CELLS)])
    return {
        box.name: _number(max(cells, needs[box.name]), _decimals(box))
        if box.is_numeric
        else _choice(len(box.options_for(variant)), box.widget == "several")
        for box in problem.boxes
    }


@lru_cache(maxsize=200)
def _usual_needs(problem: Problem) -> dict[str, int]:
    return _needs(problem, draw_pool(problem, "cells", SAMPLE), spare=1)


def _needs(problem: Problem, variants: Sequence[Variant], spare: int) -> dict[str, int]:
    """For each number, the cells that hold its largest key, with `spare` more before the point."""

    def whole_digits(box: AnswerBox) -> int:
        largest = max(abs(box.key_for(variant)) for variant in variants) + box.tolerance
        return max(len(str(int(largest))) + spare, FEWEST_WHOLE)

    return {box.name: whole_digits(box) + _decimals(box) for box in problem.boxes if box.is_numeric}


def _decimals(box: AnswerBox) -> int:
    """One more than the tolerance needs, so that rounding to fit the cells costs next to nothing."""
    return max(0, 1 - math.floor(math.log10(box.tolerance))) if box.tolerance else 0


@cache
def _number(cells: int, decimals: int) -> Shape:
    is_open = cells > MOST_CELLS
    left, bottom = MARGIN + BUBBLE + 8, MARGIN + CELL_HEIGHT
    length = (USUAL_CELLS if is_open else cells) * CELL_WIDTH + POINT_GAP
    width, height = left + length + MARGIN, bottom + BELOW
    bubbles: dict[str, Place] = {MINUS: (MARGIN, bottom - BUBBLE - 1, BUBBLE, BUBBLE)}
    captions = _captions(bubbles)
    if is_open:
        return Shape(width, height, bubbles, captions, line=(left, bottom - 1, length, 1))

    def row(start: float, count: int, each: float = CELL_WIDTH) -> list[Place]:
        return [(round(start + index * each, 2), MARGIN, each, CELL_HEIGHT) for index in range(count)]

    if not decimals:  # its cells are wider, so that it lines up with the boxes that have a point
        return Shape(width, height, bubbles, captions, row(left, cells, round(length / cells, 2)))
    gap = left + (cells - decimals) * CELL_WIDTH
    point = gap + (POINT_GAP - POINT) / 2, bottom - POINT - 2, POINT, POINT
    whole, after = row(left, cells - decimals), row(gap + POINT_GAP, decimals)
    return Shape(width, height, bubbles, captions, whole, after, point)


@cache
def _choice(options: int, multiple: bool) -> Shape:
    bubbles: dict[str, Place] = {}
    for index, name in enumerate([*ascii_lowercase[:options], *([NONE] if multiple else [])]):
        row, column = divmod(index, BUBBLES_IN_A_ROW)
        left = MARGIN + column * BUBBLE_PITCH + (6 if name == NONE and column else 0)
        bubbles[name] = left, 4 + CAPTION_HEIGHT + row * (BUBBLE_PITCH + CAPTION_HEIGHT), BUBBLE, BUBBLE
    right, bottom = (max(place[axis] for place in bubbles.values()) + BUBBLE for axis in (0, 1))
    return Shape(right + MARGIN, bottom + BELOW, bubbles, _captions(bubbles))


def _captions(bubbles: dict[str, Place]) -> dict[str, Place]:
    def above(name: str, left: float, top: float) -> Place:
        width = 8 if len(name) == 1 else 20
        return left + (BUBBLE - width) / 2, top - CAPTION_HEIGHT - 1, width, CAPTION_HEIGHT - 1

    return {name: above(name, left, top) for name, (left, top, _, _) in bubbles.items()}


EXAMPLES = {"number": _number(USUAL_CELLS, 4), "choice": _choice(5, multiple=False)}  # for the cover
