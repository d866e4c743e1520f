"""Drawing the QR codes of a paper's pages."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np
import segno
from numpy.typing import NDArray

from autograder.exams.scans.layout import PageCode, Rect

SIDE = 21  # squares
MASK = 2
NO_COPY = "AAAAAA"
RUNS = np.array(  # the rectangle of each run of dark squares, by its row, start and length
    [f"{start} {row} {length} 1 re" for row, start, length in product(range(SIDE + 1), repeat=3)], object
).reshape((SIDE + 1,) * 3)


def drawn_codes(of_copy: PageCode, pages: int, corners: Mapping[int, Rect]) -> list[str]:
    """The PDF operators that draw each page's codes."""
    frames = [
        f"q {s:g} 0 0 {s:g} {x:g} {y:g} cm" for x, y, side, _ in corners.values() for s in [side / SIDE]
    ]
    paths = iter(_paths(squares(of_copy, pages, tuple(corners))))
    return [" ".join(f"{frame} {next(paths)} f Q" for frame in frames) for _ in range(pages)]


def squares(of_copy: PageCode, pages: int, corners: tuple[int, ...]) -> NDArray[np.bool_]:
    """Which squares are dark in each code of a paper, page by page. `of_copy` has 0 for its page and corner.

    With a fixed mask, a QR code is linear in its bits. So one code for each copy, and one for each place on
    a paper, give all the others by exclusive or. Encoding every code would add a fifth to a build.
    """
    return encoded(of_copy) ^ _changes_by_place(of_copy.exam, pages, corners)


def encoded(code: PageCode) -> NDArray[np.bool_]:
    return np.array(segno.make_qr(str(code), version=1, error="m", mask=MASK, boost_error=False).matrix, bool)


@lru_cache(maxsize=20)
def _changes_by_place(exam: str, pages: int, corners: tuple[int, ...]) -> NDArray[np.bool_]:
    plain = PageCode(exam, NO_COPY, NO_COPY, 0, 0)
    places = [replace(plain, page=page, corner=at) for page in range(1, pages + 1) for at in corners]
    return np.array(list(map(encoded, places))) ^ encoded(plain)


def _paths(codes: NDArray[np.bool_]) -> list[str]:
    """Each code is one path, so that no seams show."""
    code, row, edge = np.nonzero(np.diff(codes, prepend=False, append=False))
    starts, ends = edge[::2], edge[1::2]
    runs = RUNS[row[::2], starts, ends - starts]
    return [" ".join(runs[code[::2] == index]) for index in range(len(codes))]
