"""A student's scanned pages, as their feedback shows them. Lengths are in points."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from autograder.render.answer_boxes import Place


@dataclass(frozen=True)
class PagePicture:
    """It is put in the feedback once. The crop of each box is a window on it, and so takes no more bytes."""

    title: str
    jpeg: str  # in base64. It is empty if the file has been deleted
    width: float
    height: float
    areas: Mapping[str, Place]  # of the boxes and essays, by label

    @property
    def id(self) -> str:
        return self.title.lower().replace(" ", "-")


@dataclass(frozen=True)
class PageMark:
    """What is drawn beside a box or an essay."""

    outcome: str  # right, wrong or other, which gives the colour
    text: str
    part: str  # the number of its part, such as A.2
    hints: list[Markup]
