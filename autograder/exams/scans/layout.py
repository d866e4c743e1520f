"""Where everything is on the pages of a printed copy, and what its QR codes say.

Lengths are in points (1/72 inch), from the top left corner of the page.
"""

import re
from base64 import b32encode
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import NamedTuple, Self

import msgspec

from autograder.render import answer_boxes

NONE = answer_boxes.NONE  # the bubble for "none of these"
PAYLOAD = re.compile(r"U1([A-Z2-7]{3})([0-9]{2})([0-3])([A-Z0-9]{6})([A-Z2-7]{6})")
TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT = range(4)
MOST_PAGES = 99


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corners(self) -> list[tuple[float, float]]:
        """Clockwise from the top left."""
        right, bottom = self.x + self.width, self.y + self.height
        return [(self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)]

    def grown(self, margin: float) -> "Rect":
        return Rect(self.x - margin, self.y - margin, self.width + 2 * margin, self.height + 2 * margin)


@dataclass(frozen=True)
class NumberBox:
    """A minus bubble, then a cell for each digit. Cells and bubbles run to the middle of their outlines.

    A number that is too long for cells has none, and is written on a line.
    """

    label: str  # such as Q2.3, as on the answer sheet
    area: Rect  # the box and the clear paper around it, where any other writing belongs to this answer
    minus: Rect  # the square around the bubble
    whole: list[Rect]  # the cells before the decimal point, from left to right
    decimals: list[Rect]  # the cells after it. A box for a whole number has none, and no point
    point: Rect | None
    captions: list[Rect]  # whatever else is printed in the area

    @property
    def cells(self) -> list[Rect]:
        return self.whole + self.decimals


@dataclass(frozen=True)
class ChoiceBox:
    label: str
    area: Rect
    bubbles: dict[str, Rect]  # by letter, and then NONE if several may be filled. They are printed empty
    multiple: bool
    captions: list[Rect]


@dataclass(frozen=True)
class EssayBox:
    label: str
    area: Rect  # the frame to write in. Nothing is printed inside it


@dataclass(frozen=True)
class Page:
    number: int  # from 1, which is the cover
    numbers: list[NumberBox]
    choices: list[ChoiceBox]
    essays: list[EssayBox]
    is_padding: bool = False  # a last page for rough work, which makes the count even and may be missing

    @property
    def boxes(self) -> list[NumberBox | ChoiceBox | EssayBox]:
        """In the order of their labels."""
        boxes: list[NumberBox | ChoiceBox | EssayBox] = [*self.numbers, *self.choices, *self.essays]
        return sorted(boxes, key=lambda box: label_order(box.label))


@dataclass(frozen=True)
class Layout:
    """One printing of a copy. A later build may set the copy differently, and both layouts are then kept."""

    width: float
    height: float
    codes: dict[int, Rect]  # on every page, by corner: the upright QR code without its white border
    marks: list[Rect]  # on every page: solid black squares, to align it by
    identity: Rect  # on the cover: the name, student id and signature
    pages: list[Page]
    id: str = ""  # which its codes name. It is stored, since a later release may digest a layout differently

    def with_id(self) -> Self:
        return replace(self, id=_tag(msgspec.json.encode(self), 6))


@dataclass(frozen=True)
class PageCode:
    """What one QR code says. Its 20 characters fit the smallest QR code, whose squares are the largest."""

    exam: str  # `exam_tag` of the exam's name
    copy: str
    layout: str  # the id of the layout
    page: int
    corner: int

    def __str__(self) -> str:
        # Characters are encoded in pairs. qr.py needs the copy and layout to share no pair with the rest.
        return f"U1{self.exam}{self.page:02}{self.corner}{self.copy}{self.layout}"

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Returns None for a QR code that is not one of ours."""
        if not (found := PAYLOAD.fullmatch(text)):
            return None
        return cls(found[1], found[4], found[5], int(found[2]), int(found[3]))


def exam_tag(name: str) -> str:
    return _tag(name.encode(), 3)


def _tag(content: bytes, length: int) -> str:
    return b32encode(sha256(content).digest()).decode()[:length]


def label_order(label: str) -> list[int]:
    """Sorts Q2.9 before Q2.10."""
    return [int(number) for number in label[1:].split(".")]
