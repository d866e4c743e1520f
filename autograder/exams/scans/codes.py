"""Finding our QR codes in a scan."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
import zxingcpp
from numpy.typing import NDArray

from autograder.exams.scans.files import Grey
from autograder.exams.scans.layout import PageCode

Points = NDArray[np.float64]  # a row of x and y for each. The scan's top left corner is at 0, 0


@dataclass(frozen=True)
class FoundCode:
    code: PageCode
    corners: Points  # clockwise from the top left of the upright code


def find_codes(scan: Grey, thorough: bool = False) -> list[FoundCode]:
    """With `thorough`, it also tries what helps with a speckled, blurred or coarse scan."""
    found: list[FoundCode] = []
    for picture, scale in _versions(scan) if thorough else [(scan, 1)]:
        for each in zxingcpp.read_barcodes(
            picture,
            zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode),
            try_rotate=False,
            try_downscale=False,
            try_invert=False,
        ):
            at = each.position
            corners = [(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)]
            if code := PageCode.parse(each.text):
                new = FoundCode(code, np.array(corners) / scale)
                if not any(_is_same(new, old) for old in found):
                    found.append(new)
    return found


def by_page(codes: list[FoundCode]) -> dict[PageCode, list[FoundCode]]:
    """The codes of each printed page that the scan shows."""
    pages = defaultdict(list)
    for found in codes:
        pages[replace(found.code, corner=0)].append(found)
    return dict(pages)


def _versions(scan: Grey) -> Iterator[tuple[Grey, float]]:
    smooth = cv2.GaussianBlur(scan, (0, 0), 1)
    yield scan, 1
    yield np.asarray(smooth), 1
    yield np.asarray(cv2.addWeighted(scan, 3, cv2.GaussianBlur(scan, (0, 0), 2.5), -2, 0)), 1
    if max(scan.shape) < 2500:
        yield np.asarray(cv2.resize(scan, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)), 2


def _is_same(one: FoundCode, other: FoundCode) -> bool:
    side = np.linalg.norm(one.corners[0] - one.corners[1])
    return one.code == other.code and bool(np.linalg.norm(one.corners[0] - other.corners[0]) < side)
