"""A simulated student's handwriting. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.exams.scans.layout import Rect
from autograder.simulation.digit_images import DigitImages
from autograder.simulation.strokes import Stroke, curve, strokes_of

SUBPIXEL_BITS = 4
FINE = 6  # pixels to a point while strokes are drawn, so that a line's width need not be whole pixels


@dataclass(frozen=True)
class Canvas:
    pixels: NDArray[np.uint8]  # grey, and written on in place
    pixels_per_point: float

    def darken(self, ink: NDArray[np.floating], rect: Rect) -> None:
        """Lay a picture of ink, from 0 to 1, over the rectangle."""
        (left, top), _, (right, bottom), _ = np.rint(np.array(rect.corners) * self.pixels_per_point).astype(
            int
        )
        size = max(right - left, 1), max(bottom - top, 1)
        ink = cv2.resize(ink, size, interpolation=cv2.INTER_AREA)[max(-top, 0) :, max(-left, 0) :]
        under = self.pixels[max(top, 0) :, max(left, 0) :][: ink.shape[0], : ink.shape[1]]
        under[:] = under * (1 - ink[: under.shape[0], : under.shape[1]])


class Hand:
    """One writer, with their own pen, slant and size. Without `digits`, digits are drawn stroke by stroke."""

    def __init__(self, rng: np.random.Generator, digits: DigitImages | None = None) -> None:
        self.rng, self.digits = rng, digits
        self.darkness = rng.uniform(0.6, 0.95)  # from a soft pencil to a black pen
        self.pen_width = rng.uniform(0.8, 1.5)
        self.slant = rng.normal(0.06, 0.09)
        self.size = rng.uniform(0.55, 0.78)  # of a digit, as a share of its cell's height
        self.wobble = rng.uniform(0.015, 0.04)
        self.styles = rng.integers(60, size=128)  # which shape they give each character

    def draw(self, canvas: Canvas, strokes: Sequence[Stroke], pressure: float = 1) -> None:
        points = np.vstack(strokes)
        left, top = corner = points.min(axis=0) - self.pen_width
        width, height = points.max(axis=0) + self.pen_width - corner
        ink = np.zeros((round(height * FINE), round(width * FINE)), np.uint8)
        lines = [((stroke - corner) * FINE * 2**SUBPIXEL_BITS).astype(np.int32) for stroke in strokes]
        cv2.polylines(ink, lines, False, 255, round(self.pen_width * FINE), shift=SUBPIXEL_BITS)
        canvas.darken(ink * np.float32(self.darkness * pressure / 255), Rect(left, top, width, height))

    def write(self, canvas: Canvas, character: str, cell: Rect) -> None:
        """Write one character in a cell. It is rarely in the middle, and may cross the outline."""
        height = cell.height * self.size * self.rng.uniform(0.9, 1.1)
        centre = cell.centre + self.rng.normal(0, 0.065, 2) * (cell.width, cell.height)
        if self.digits and character.isdigit():
            self._paste(canvas, self.digits.pick(int(character), self.rng), centre, height, cell.width)
            return
        width = min(height * self.rng.uniform(0.45, 0.75), cell.width * 0.8)
        shape = np.array([[width, 0], [-self.slant * height, height]])
        strokes = strokes_of(character, self.styles[ord(character[0]) % 128], self.rng, self.wobble)
        self.draw(canvas, [stroke @ shape + centre for stroke in strokes])

    def write_freely(self, canvas: Canvas, text: str, rect: Rect) -> None:
        """Write a line of text where there are no cells, squeezed if need be."""
        width = min(rect.height * 0.6, rect.width / len(text))
        for place, character in enumerate(text):
            self.write(canvas, character, Rect(rect.x + place * width, rect.y, width, rect.height))

    def mark(self, canvas: Canvas, shape: str, rect: Rect) -> None:
        """Draw a cross or a tick that fills the rectangle."""
        strokes = strokes_of(shape, 0, self.rng, self.wobble)
        self.draw(canvas, [stroke * (rect.width, rect.height) + rect.centre for stroke in strokes])

    def circle(self, canvas: Canvas, rect: Rect) -> None:
        angles = np.linspace(0, 2.15 * np.pi, 10) + self.rng.uniform(0, 2 * np.pi)
        around = np.column_stack([np.cos(angles), np.sin(angles)]) * self.rng.normal(0.5, 0.03, (10, 1))
        self.draw(canvas, [curve(around * (rect.width, rect.height) + rect.centre)])

    def shade(self, canvas: Canvas, bubble: Rect, pressure: float = 1) -> None:
        """Fill a bubble with a spiral, which leaves small gaps and strays a little over the outline."""
        radius = bubble.width / 2 * self.rng.uniform(0.82, 1.02)
        turns = radius / self.pen_width * self.rng.uniform(1.1, 1.6)
        along = np.linspace(0, 1, round(14 * turns))
        angles = 2 * np.pi * turns * along
        spiral = np.column_stack([np.cos(angles), np.sin(angles)]) * radius * along[:, None]
        centre = bubble.centre + self.rng.normal(0, 0.35, 2)
        self.draw(canvas, [spiral + centre + self.rng.normal(0, 0.12, spiral.shape)], pressure)

    def cross_out(self, canvas: Canvas, rect: Rect) -> None:
        """Cancel what is in the rectangle with one line or two, a cross or a scribble."""
        way = self.rng.choice(["line", "lines", "cross", "scribble"])
        if way == "cross":
            self.mark(canvas, "cross", rect.grown(-1))
            return
        passes = {"line": 1, "lines": 2, "scribble": int(self.rng.integers(4, 8))}[way]
        spread = 0.28 if way == "scribble" else 0.06
        heights = np.linspace(-spread, spread, passes + 1) + self.rng.normal(0, 0.05, passes + 1)
        zigzag = np.column_stack([np.arange(passes + 1) % 2 - 0.5, heights])
        self.draw(canvas, [zigzag * (rect.width + 2, rect.height) + rect.centre])

    def _paste(
        self, canvas: Canvas, image: NDArray[np.uint8], centre: Stroke, height: float, room: float
    ) -> None:
        # Data sets' digits are small and blurred. Enlarging and sharpening one gives it a pen's edges.
        large = cv2.resize(np.pad(image, 2), None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
        ink = np.clip((large.astype(np.float32) / large.max() - 0.25) / 0.35, 0, 1)
        x, y, across, down = cv2.boundingRect((ink > 0).astype(np.uint8))
        width = min(height * across / down, room * 0.9)
        rect = Rect(centre[0] - width / 2, centre[1] - height / 2, width, height)
        canvas.darken(ink[y : y + down, x : x + across] * self.darkness, rect)
