"""Where a printed page lies in a scan, and the scan as it would look if it were straight."""

from dataclasses import dataclass

import cv2
import numpy as np

from autograder.exams.scans.codes import FoundCode, Points
from autograder.exams.scans.files import Grey
from autograder.exams.scans.layout import Layout, Rect
from autograder.exams.scans.readings import PIXELS_PER_POINT

# Lengths are in points.
SEARCHES = (14, 45)  # how far from where it is expected a mark is looked for, in turn
MOST_ERROR = 5  # at any code or mark. The paper in a photo is seldom flat
LEAST_LANDMARKS = 4  # codes and marks together
LEAST_MATCHES = 60  # between a page without codes and its PDF


@dataclass(frozen=True)
class Alignment:
    matrix: Points  # a homography from the layout's points to the scan's pixels
    layout: Layout

    def in_scan(self, points: Points) -> Points:
        return np.asarray(cv2.perspectiveTransform(np.array([points], float), self.matrix)[0], float)

    @property
    def outline(self) -> Points:
        return self.in_scan(np.array(Rect(0, 0, self.layout.width, self.layout.height).corners))

    @property
    def scale(self) -> float:
        """The scan's pixels to a point."""
        area = cv2.contourArea(self.outline.astype(np.float32))
        return float(np.sqrt(area / (self.layout.width * self.layout.height)))

    def covers(self, scan: Grey, area: Rect) -> bool:
        corners = self.in_scan(np.array(area.corners))
        return bool((corners >= 0).all() and (corners <= scan.shape[::-1]).all())

    def overlaps(self, other: "Alignment") -> bool:
        one, two = (each.outline.astype(np.float32) for each in (self, other))
        return cv2.intersectConvexConvex(one, two)[0] > 0.02 * cv2.contourArea(one)

    def straightened(self, scan: Grey, area: Rect | None = None) -> Grey:
        """The page, or an area of it, at PIXELS_PER_POINT. What the scan does not cover is black."""
        x, y, width, height = area or (0, 0, self.layout.width, self.layout.height)
        step, matrix = 1 / PIXELS_PER_POINT, self.matrix
        if not area and (shrink := PIXELS_PER_POINT / self.scale) < 0.7:  # or thin strokes would be skipped
            scan = np.asarray(cv2.resize(scan, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))
            matrix = np.diag([shrink, shrink, 1]) @ matrix
        # OpenCV counts from the middle of the first pixel, and not from its corner.
        to_points = np.array([[step, 0, x + step / 2], [0, step, y + step / 2], [0, 0, 1]])
        matrix = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]]) @ matrix @ to_points
        size = round(width * PIXELS_PER_POINT), round(height * PIXELS_PER_POINT)
        return np.asarray(
            cv2.warpPerspective(scan, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        )


def align_by_codes(scan: Grey, layout: Layout, codes: list[FoundCode]) -> Alignment | None:
    """None unless enough codes and marks agree. A lone code may belong to a sheet that lies underneath."""
    printed = np.concatenate([layout.codes[each.code.corner].corners for each in codes])
    seen = np.concatenate([each.corners for each in codes])
    alignment, landmarks = _fitted(layout, printed, seen, len(codes)), len(codes)
    marks = list(layout.marks)
    while marks and alignment:
        # Each mark that is found improves the guess for the next, so the nearest come first.
        marks.sort(key=lambda mark: np.linalg.norm(printed - mark.centre, axis=1).min())
        mark = marks.pop(0)
        if (centre := _find_mark(scan, alignment, mark)) is not None:
            # It counts as much as a code, which has four corners.
            printed, seen = np.vstack([printed, [mark.centre] * 4]), np.vstack([seen, [centre] * 4])
            landmarks += 1
            alignment = _fitted(layout, printed, seen, landmarks)
    if not alignment or landmarks < LEAST_LANDMARKS:
        return None
    error = np.linalg.norm(alignment.in_scan(printed) - seen, axis=1).max()
    return alignment if error <= MOST_ERROR * alignment.scale else None


def align_by_print(scan: Grey, layout: Layout, original: Grey) -> Alignment | None:
    """For a page whose codes cannot be read: match its printed text with a picture of the page's PDF."""
    sift = cv2.SIFT.create(6000)
    (printed, printed_features), (seen, seen_features) = (
        sift.detectAndCompute(each, None) for each in (original, scan)
    )
    if min(len(printed), len(seen)) < LEAST_MATCHES:
        return None
    pairs = cv2.BFMatcher().knnMatch(printed_features, seen_features, 2)
    matches = [best for best, second in pairs if best.distance < 0.75 * second.distance]
    if len(matches) < LEAST_MATCHES:
        return None
    source = (
        (np.array([printed[each.queryIdx].pt for each in matches]) + 0.5) * layout.width / original.shape[1]
    )
    target = np.array([seen[each.trainIdx].pt for each in matches]) + 0.5
    matrix, agree = cv2.findHomography(source, target, cv2.RANSAC, 3)
    return (
        Alignment(np.asarray(matrix, float), layout)
        if matrix is not None and agree.sum() >= LEAST_MATCHES
        else None
    )


def _fitted(layout: Layout, printed: Points, seen: Points, landmarks: int) -> Alignment | None:
    """One code is too small to show perspective."""
    if landmarks > 1:
        matrix = cv2.findHomography(printed, seen)[0]
    else:
        affine = np.linalg.lstsq(np.c_[printed, np.ones(len(printed))], seen)[0]
        matrix = np.vstack([affine.T, [0, 0, 1]])
    return None if matrix is None else Alignment(np.asarray(matrix, float), layout)


def _find_mark(scan: Grey, alignment: Alignment, mark: Rect) -> Points | None:
    """The middle of the solid square of the mark's size that is nearest to where the mark should be."""
    side = mark.width * PIXELS_PER_POINT
    for search in SEARCHES:
        area = mark.grown(search)
        patch = alignment.straightened(scan, area)
        is_dark = (patch < 0.55 * np.quantile(patch, 0.8)).astype(np.uint8)
        # Opening takes away any stroke or streak that touches the mark.
        solid = cv2.morphologyEx(is_dark, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        _, _, stats, centres = cv2.connectedComponentsWithStats(solid)
        squares = [
            centre
            for (x, y, width, height, pixels), centre in zip(stats[1:], centres[1:], strict=True)
            if 0.7 * side <= min(width, height)
            and max(width, height) <= 1.4 * side
            and pixels >= 0.8 * width * height
            and min(x, y, len(patch) - x - width, len(patch) - y - height) > 0
        ]
        if squares:
            nearest = min(squares, key=lambda centre: float(np.linalg.norm(centre - len(patch) / 2)))
            return alignment.in_scan(np.array([(nearest + 0.5) / PIXELS_PER_POINT + area[:2]]))[0]
    return None
