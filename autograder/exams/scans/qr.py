"""Drawing the QR codes of a paper's pages."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import segno
from numpy.typing import NDArray

from autograder.exams.scans.layout import PageCode, Rect

SIDE = 21  # squares
MASK = 2
NO_COPY = "AAAAAA"


def drawn_code(code: PageCode, rect: Rect) -> str:
    """The PDF operators that draw it, as one filled path so that no seams show."""
    padded = np.zeros((SIDE, SIDE + 2), bool)
    padded[:, 1:-1] = squares(code)
    rows, edges = np.nonzero(padded[:, 1:] != padded[:, :-1])
    runs = zip(edges[::2].tolist(), rows[::2].tolist(), (edges[1::2] - edges[::2]).tolist(), strict=True)
    path, scale = " ".join(map(_rectangle, runs)), rect.width / SIDE
    return f"q {scale:g} 0 0 {scale:g} {rect.x:g} {rect.y:g} cm {path} f Q"


def squares(code: PageCode) -> NDArray[np.bool_]:
    """Which squares are dark.

    With a fixed mask, a QR code is linear in its bits. So one code for each copy, and one for each place on
    a paper, give all the others by exclusive or. Encoding every code would add a twentieth to a build.
    """
    of_copy, of_place = replace(code, page=0, corner=0), replace(code, copy=NO_COPY, layout=NO_COPY)
    return encoded(of_copy) ^ encoded(of_place) ^ encoded(replace(of_place, page=0, corner=0))


@lru_cache(maxsize=500)
def encoded(code: PageCode) -> NDArray[np.bool_]:
    return np.array(segno.make_qr(str(code), version=1, error="m", mask=MASK, boost_error=False).matrix, bool)


@lru_cache(maxsize=SIDE**3)
def _rectangle(run: tuple[int, int, int]) -> str:
    return "{} {} {} 1 re".format(*run)
