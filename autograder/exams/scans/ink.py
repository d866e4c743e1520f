"""Finding a box on an aligned page, and telling the student's writing from what was printed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.exams.scans.layout import Rect
from autograder.exams.scans.readings import PIXELS_PER_POINT

Grey = NDArray[np.uint8]
Ink = NDArray[np.float32]  # 0 is clean paper, and 1 is black
Mask = NDArray[np.bool_]

# Lengths are in pixels.
SEARCH = 6  # how far a box may lie from where the page's alignment puts it
WIDEST_MARK = 45  # a dark patch any wider than this is a shadow
SPECK = 14  # the area of a speck of dust, or of a full stop
FAINTEST = 0.07  # ink that can be told from the grain of clean paper
DARKEST_PAPER = 70  # of 255
LEAST_MATCH = 0.3  # between a box's outlines and what the scan shows there
SUBPIXEL_BITS = 3


class Surroundings(NamedTuple):
    """The pixels around a bubble."""

    window: tuple[slice, slice]
    distances: NDArray[np.float64]  # in points from its outline, and negative inside it


@dataclass(frozen=True)
class Patch:
    """The area of one box, cut from a page."""

    area: Rect
    ink: Ink
    faintest: float  # anything lighter may be noise

    def window(self, rect: Rect) -> tuple[slice, slice]:
        return window(rect._replace(x=rect.x - self.area.x, y=rect.y - self.area.y))

    def covering(self, rects: Sequence[Rect], margin: float = 0) -> Mask:
        mask = np.zeros(self.ink.shape, bool)
        for rect in rects:
            mask[self.window(rect.grown(margin))] = True
        return mask

    def around(self, bubble: Rect, margin: float) -> Surroundings:
        part = self.window(bubble.grown(margin))
        down, across = (
            (np.arange(size)[pixels] + 0.5) / PIXELS_PER_POINT
            for size, pixels in zip(self.ink.shape, part, strict=True)
        )
        x, y = bubble.centre
        return Surroundings(
            part, np.hypot(across + self.area.x - x, down[:, None] + self.area.y - y) - bubble.width / 2
        )


def window(rect: Rect) -> tuple[slice, slice]:
    left, top = round(rect.x * PIXELS_PER_POINT), round(rect.y * PIXELS_PER_POINT)
    right, bottom = left + round(rect.width * PIXELS_PER_POINT), top + round(rect.height * PIXELS_PER_POINT)
    return slice(max(top, 0), max(bottom, 0)), slice(max(left, 0), max(right, 0))


def ink_of(grey: Grey) -> tuple[Ink, float]:
    """The ink in a piece of a page, whatever the lighting, and the faintest that stands out from noise."""
    smooth = cv2.GaussianBlur(grey, (3, 3), 0.7)
    paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((WIDEST_MARK, WIDEST_MARK), np.uint8))
    ink = 1 - smooth / np.maximum(paper, DARKEST_PAPER).astype(np.float32)
    # Most of any box is clean paper, so its lighter half shows the level and the spread of the noise.
    sample = np.sort(ink[::3, ::3], axis=None)
    low, middle = sample[len(sample) // 20], sample[len(sample) * 2 // 5]
    return np.maximum(ink - middle, 0), max(FAINTEST, float(3.5 * (middle - low)))


def outlines(area: Rect, cells: Sequence[Rect], bubbles: Sequence[Rect]) -> Ink:
    """A picture of the area with only these outlines in it."""
    drawn = np.zeros((round(area.height * PIXELS_PER_POINT), round(area.width * PIXELS_PER_POINT)), np.uint8)

    def at(x: float, y: float) -> tuple[int, int]:
        across, down = (
            round((each * PIXELS_PER_POINT - 0.5) * 2**SUBPIXEL_BITS) for each in (x - area.x, y - area.y)
        )
        return across, down

    for cell in cells:
        cv2.rectangle(drawn, at(*cell.corners[0]), at(*cell.corners[2]), 255, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    for bubble in bubbles:
        radius = round(bubble.width / 2 * PIXELS_PER_POINT * 2**SUBPIXEL_BITS)
        cv2.circle(drawn, at(*bubble.centre), radius, 255, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    return np.divide(drawn, 255, dtype=np.float32)


def find(page: Grey, area: Rect, cells: Sequence[Rect], bubbles: Sequence[Rect]) -> Patch | None:
    """The box with these outlines, or None if the scan does not show it where it should be."""
    drawn = outlines(area, cells, bubbles)
    height, width = drawn.shape
    around = page[window(area.grown(SEARCH / PIXELS_PER_POINT))]
    if around.shape != (height + 2 * SEARCH, width + 2 * SEARCH):
        return None
    ink, faintest = ink_of(around)
    # Asking for clean paper just outside a bubble, and nothing of its inside, finds it filled or empty.
    pattern = cv2.GaussianBlur(drawn, (0, 0), 0.8) - cv2.GaussianBlur(drawn, (0, 0), 2)
    scores = cv2.matchTemplate(np.minimum(ink, 0.3), pattern, cv2.TM_CCORR)
    x, y = cv2.minMaxLoc(scores)[3]
    patch = Patch(area, ink[y : y + height, x : x + width], faintest)
    is_seen = cv2.dilate(patch.ink, np.ones((3, 3), np.uint8)) > faintest
    for rect in (*cells, *bubbles):
        part = patch.window(rect.grown(0.5))
        if is_seen[part][drawn[part] > 0.5].mean() < LEAST_MATCH:
            return None
    return patch


def without_outlines(patch: Patch, cells: Sequence[Rect]) -> Ink:
    """The ink less the cells' outlines. Where an outline is heavier than elsewhere, a stroke lies on it."""
    drawn = outlines(patch.area, cells, [])
    near = cv2.dilate(drawn, np.ones((3, 3), np.uint8)) > 0.1
    weight, expected = cv2.blur(patch.ink, (5, 5)), cv2.blur(drawn, (5, 5))
    on_line = drawn > 0.5
    heaviness = np.quantile(weight[on_line] / expected[on_line], 0.7)
    has_stroke = weight > 1.25 * heaviness * cv2.dilate(expected, np.ones((3, 3), np.uint8)) + 0.05
    is_print = near & ~has_stroke
    halo = cv2.dilate(near.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool) & ~has_stroke
    return np.where(
        is_print, 0, np.where(halo, np.maximum(patch.ink - 0.4 * heaviness, 0), patch.ink)
    ).astype(np.float32)


def largest_mark(mask: Mask) -> int:
    """The area of the largest connected mark."""
    if not mask.any():
        return 0
    return int(cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:, cv2.CC_STAT_AREA].max())
