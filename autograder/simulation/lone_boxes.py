"""Single boxes, printed and scanned without a page around them, to train the reader and to measure it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from autograder.exams.scans.ink import Grey
from autograder.exams.scans.layout import NONE, ChoiceBox, NumberBox, Rect
from autograder.exams.scans.readings import PIXELS_PER_POINT
from autograder.simulation.hand import Canvas

# In points.
CELL_WIDTH, CELL_HEIGHT = 17, 24
BUBBLE = 11
MARGIN = 8
PRINTED = 5  # pixels to a point, before scanning


def number_box(whole: int, decimals: int, room: float = 50) -> NumberBox:
    top = 2 * MARGIN
    minus = Rect(2 * MARGIN, top + (CELL_HEIGHT - BUBBLE) / 2, BUBBLE, BUBBLE)
    lefts = minus.x + BUBBLE + 6 + CELL_WIDTH * np.arange(whole + decimals)
    cells = [
        Rect(left + 8 * (place >= whole), top, CELL_WIDTH, CELL_HEIGHT)
        for place, left in enumerate(lefts.tolist())
    ]
    point = Rect(cells[whole].x - 5.25, top + CELL_HEIGHT - 4, 2.5, 2.5) if decimals else None
    area = Rect(MARGIN, MARGIN, cells[-1].x + CELL_WIDTH + room, CELL_HEIGHT + 2 * MARGIN)
    return NumberBox("Q1.1", area, minus, cells[:whole], cells[whole:], point, [])


def choice_box(letters: str, multiple: bool = False) -> ChoiceBox:
    names = [*letters, NONE] if multiple else list(letters)
    bubbles = {
        name: Rect(2 * MARGIN + 28 * place, 2 * MARGIN, BUBBLE, BUBBLE) for place, name in enumerate(names)
    }
    return ChoiceBox(
        "Q1.1", Rect(MARGIN, MARGIN, 28 * len(names) + 40, BUBBLE + 2 * MARGIN), bubbles, multiple, []
    )


def printed(box: NumberBox | ChoiceBox, rng: np.random.Generator) -> Canvas:
    """The empty box, from a printer whose toner may be light or heavy."""
    sheet = box.area.grown(MARGIN)
    pixels = np.full((round(sheet.height * PRINTED), round(sheet.width * PRINTED)), 255, np.uint8)
    grey, width = rng.uniform(20, 110), int(rng.integers(2, 4))

    def at(point: tuple[float, float]) -> tuple[int, int]:
        return round(point[0] * PRINTED - 0.5), round(point[1] * PRINTED - 0.5)

    for bubble in [box.minus] if isinstance(box, NumberBox) else box.bubbles.values():
        cv2.circle(pixels, at(bubble.centre), round(bubble.width / 2 * PRINTED), grey, width)
    if isinstance(box, NumberBox):
        for cell in box.cells:
            cv2.rectangle(pixels, at(cell.corners[0]), at(cell.corners[2]), grey, width)
        if box.point:
            cv2.circle(pixels, at(box.point.centre), round(box.point.width / 2 * PRINTED), 0, cv2.FILLED)
    return Canvas(pixels, PRINTED)


@dataclass(frozen=True)
class Optics:
    """What scanning and aligning do to one box."""

    dots_per_inch: float = 300
    blur: float = 0.2  # in points
    noise: float = 3  # grey levels
    shade: float = 0  # the share of the light that is lost at the darker end
    threshold: float = 0  # the grey level at which a black-and-white scan turns white, or 0 for a grey scan

    @classmethod
    def any(cls, rng: np.random.Generator) -> Self:
        """A grey scan, a black-and-white one, or a photo."""
        dots = float(rng.choice([150, 200, 300]))
        return [
            cls(dots, rng.uniform(0.1, 0.35), rng.uniform(1, 6)),
            cls(dots, rng.uniform(0.1, 0.25), rng.uniform(1, 6), threshold=rng.uniform(160, 195)),
            cls(dots, rng.uniform(0.3, 0.6), rng.uniform(3, 8), shade=rng.uniform(0.2, 0.5)),
        ][rng.integers(3)]

    def scan(self, canvas: Canvas, rng: np.random.Generator) -> Grey:
        """The box as the reader gets it, a little out of place."""
        height, width = np.array(canvas.pixels.shape) / canvas.pixels_per_point
        soft = cv2.GaussianBlur(
            canvas.pixels, (0, 0), np.hypot(self.blur, 20 / self.dots_per_inch) * canvas.pixels_per_point
        )
        dots = round(width * self.dots_per_inch / 72), round(height * self.dots_per_inch / 72)
        light = np.linspace(1 - self.shade / 2, 1 - self.shade, dots[0], dtype=np.float32)
        scanned = cv2.resize(soft, dots) * light + self.noise * rng.standard_normal(dots[::-1], np.float32)
        if self.threshold:
            scanned = (scanned > self.threshold) * np.float32(255)
        size = round(width * PIXELS_PER_POINT), round(height * PIXELS_PER_POINT)
        small = cv2.resize(scanned.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_AREA)
        misplaced = cv2.getRotationMatrix2D(
            (size[0] / 2, size[1] / 2), rng.normal(0, 0.1), rng.normal(1, 0.001)
        )
        misplaced[:, 2] += rng.uniform(-3, 3, 2)
        return cv2.warpAffine(small, misplaced, size, borderMode=cv2.BORDER_REPLICATE)
