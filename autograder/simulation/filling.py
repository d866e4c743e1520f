"""Filling in a printed page as a student would, with their habits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograder.exams.scans.layout import NONE, ChoiceBox, EssayBox, NumberBox, Rect
from autograder.simulation.hand import Canvas, Hand
from autograder.simulation.strokes import curve

LINE_HEIGHT = 20  # points, in a written answer
LEAST_ROOM = 30  # points beside a box, below which a student writes under it


@dataclass(frozen=True)
class WritingHabits:
    """The share of boxes in which each thing happens. These are guesses, since no class was watched."""

    corrects: float = 0.01  # crosses out a first answer, and gives another
    writes_outside: float = 0.002  # puts a number beside its cells
    writes_minus: float = 0.03  # in a cell or through the bubble, and does not fill the bubble
    drops_zero: float = 0.15  # writes .5 for 0.5
    pads: float = 0.04  # fills the unused cells with zeros
    ticks: float = 0.02  # ticks, crosses or circles a bubble, and does not fill it
    faint: float = 0.0  # hardly presses. A black-and-white scan loses such writing altogether


USUAL = WritingHabits()
TIDY = WritingHabits(0, 0, 0, 0, 0, 0)


def fill_in(
    page: NDArray[np.uint8],
    pixels_per_point: float,
    boxes: Iterable[NumberBox | ChoiceBox | EssayBox],
    entries: Mapping[str, str],
    hand: Hand,
    habits: WritingHabits = USUAL,
) -> None:
    """Write on a grey page, in place. Entries are by label, as on an answer sheet. Essays get loops."""
    canvas, usual_darkness = Canvas(page, pixels_per_point), hand.darkness
    for box in boxes:
        if not (entry := entries.get(box.label)):
            continue
        if hand.rng.random() < habits.faint:
            hand.darkness = hand.rng.uniform(0.15, 0.3)
        if isinstance(box, NumberBox):
            _write_number(canvas, box, entry, hand, habits)
        elif isinstance(box, ChoiceBox):
            _choose(canvas, box, entry, hand, habits)
        else:
            _write_essay(canvas, box.area, len(entry), hand)
        hand.darkness = usual_darkness


def _write_number(canvas: Canvas, box: NumberBox, entry: str, hand: Hand, habits: WritingHabits) -> None:
    chance = hand.rng.random
    whole, _, decimals = entry.removeprefix("-").partition(".")
    fits = (
        (whole + decimals).isdigit() and len(whole) <= len(box.whole) and len(decimals) <= len(box.decimals)
    )
    if not fits or chance() < habits.writes_outside:
        hand.write_freely(canvas, entry, _room_beside(box.area, [box.minus, *box.cells][-1]))
        return
    if chance() < habits.corrects:
        cells = box.cells[len(box.whole) - 1 : len(box.whole) + len(decimals)]
        for cell in cells:
            hand.write(canvas, str(hand.rng.integers(10)), cell)
        hand.cross_out(canvas, cells[0]._replace(width=cells[-1].x + cells[-1].width - cells[0].x))
        hand.write_freely(canvas, entry, _room_beside(box.area, box.cells[-1]))
        return
    if whole == "0" and decimals and chance() < habits.drops_zero:
        whole = ""
    elif chance() < habits.pads:
        whole, decimals = whole.zfill(len(box.whole)), decimals.ljust(len(box.decimals), "0")
    if entry.startswith("-"):
        if chance() >= habits.writes_minus:
            hand.shade(canvas, box.minus)
        elif len(whole) < len(box.whole):
            whole = "-" + whole
        else:
            hand.write(canvas, "-", box.minus.grown(3))
    for character, cell in zip(whole.rjust(len(box.whole)) + decimals, box.cells, strict=False):
        if character != " ":
            hand.write(canvas, character, cell)


def _choose(canvas: Canvas, box: ChoiceBox, entry: str, hand: Hand, habits: WritingHabits) -> None:
    chosen = [NONE] if entry == NONE else [letter for letter in entry if letter in box.bubbles]
    others = [bubble for letter, bubble in box.bubbles.items() if letter not in chosen]
    if others and hand.rng.random() < habits.corrects:
        first = others[hand.rng.integers(len(others))]
        hand.shade(canvas, first)
        hand.mark(canvas, "cross", first.grown(hand.rng.uniform(3, 5)))
    way = hand.rng.choice(["tick", "cross", "circle"]) if hand.rng.random() < habits.ticks else "fill"
    for bubble in (box.bubbles[letter] for letter in chosen):
        if way == "fill":
            hand.shade(canvas, bubble)
        elif way == "circle":
            hand.circle(canvas, bubble.grown(4))
        else:
            hand.mark(canvas, way, bubble.grown(hand.rng.uniform(-1, 2)))


def _room_beside(area: Rect, last: Rect) -> Rect:
    """The clear paper to the right of a box's last cell, or else under the box."""
    left, top = last.x + last.width + 4, last.y + last.height
    if (width := area.x + area.width - left) >= LEAST_ROOM:
        return Rect(left, last.y, width, last.height)
    return Rect(area.x + area.width / 4, top, area.width * 0.7, max(area.y + area.height - top, 14))


def _write_essay(canvas: Canvas, area: Rect, characters: int, hand: Hand) -> None:
    """Loops that look like joined-up writing from a distance, about as long as the text."""
    x, y = area.x + 10, area.y + LINE_HEIGHT
    while characters > 0 and y < area.y + area.height - 6:
        letters = int(hand.rng.integers(2, 8))
        steps = np.arange(2 * letters + 1)
        rises = steps % 2 * hand.rng.choice([5, 5, 6, 11], len(steps))
        word = np.column_stack([x + 3 * steps + hand.rng.normal(0, 1.3, len(steps)), y - rises])
        hand.draw(canvas, [curve(word)])
        x, characters = x + 6 * letters + 9, characters - letters - 1
        if x > area.x + area.width - 55:
            x, y = area.x + 10, y + LINE_HEIGHT
