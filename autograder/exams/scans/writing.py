"""Whether a page has anything on it, and whether two scans show the same writing."""

import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.exams.scans.files import Grey

# Lengths are in pixels, at about 150 dots per inch.
WIDEST_STROKE = 13  # a punched hole, a shadow and the table under a photo are all wider
SPECK = 25  # the area of a speck of dust
LEAST_WRITING = 80  # the area of one small digit
EDGE = 0.03  # of a page's side. Staples and the shadow of the sheet's edge lie there
DARKEST_PAPER = 90  # of 255
FAINT, CLEAR = 0.2, 0.4  # of black. What shows through from a sheet's other side is fainter than either
SLACK = 7  # how far apart two scans of a sheet may put the same stroke


def is_blank(scan: Grey) -> bool:
    """A dark or unclear picture is not blank, so a person sees it."""
    if np.median(scan[::8, ::8]) < DARKEST_PAPER or min(scan.shape) < 100:
        return False
    marks = _inside(_ink(scan) > FAINT).astype(np.uint8)
    area = 0
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marks)
    for index in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > SPECK) + 1:
        x, y, width, height, pixels = stats[index]
        if not _is_streak(labels[y : y + height, x : x + width] == index, max(scan.shape)):
            area += pixels
        if area >= LEAST_WRITING:
            return False
    return True


def has_same_writing(one: Grey, other: Grey) -> bool:
    """Both are aligned. Each clear stroke on either must lie on at least a faint one on the other."""
    if one.shape != other.shape:
        return False
    inks, reach = (_ink(one), _ink(other)), np.ones((SLACK, SLACK), np.uint8)
    for ink, others in (inks, inks[::-1]):
        is_near = cv2.dilate((others > FAINT / 2).astype(np.uint8), reach)
        unmatched = _inside((ink > CLEAR) & (is_near == 0), 3 * EDGE).astype(np.uint8)
        areas = cv2.connectedComponentsWithStats(unmatched)[2][1:, cv2.CC_STAT_AREA]
        if areas[areas > SPECK / 2].sum() >= LEAST_WRITING / 2:
            return False
    return True


def _ink(scan: Grey) -> NDArray[np.float32]:
    smooth = cv2.GaussianBlur(scan, (3, 3), 0.7)
    paper = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((WIDEST_STROKE, WIDEST_STROKE), np.uint8))
    return np.asarray(
        cv2.divide(
            cv2.subtract(paper, smooth), cv2.max(paper, np.full_like(paper, DARKEST_PAPER)), dtype=cv2.CV_32F
        )
    )


def _inside(mask: NDArray[np.bool_], edge: float = EDGE) -> NDArray[np.bool_]:
    down, across = (round(edge * side) for side in mask.shape)
    return mask[down : mask.shape[0] - down, across : mask.shape[1] - across]


def _is_streak(mark: NDArray[np.bool_], page_side: int) -> bool:
    """A long, thin and straight line comes from dirt on the glass, a fold, or the edge of a skewed sheet."""
    thickness, length = sorted(cv2.minAreaRect(np.argwhere(mark).astype(np.float32))[1])
    return thickness < WIDEST_STROKE / 2 and length > page_side / 8
