"""Making a typeset paper fit to scan: finding where its boxes fell, and adding its codes and marks.

exam.typ lays a link over each box, so the PDF itself says where the box is, and is typeset only once.
The codes name the layout, so they are added afterwards.
"""

import zlib
from collections.abc import Mapping

from pikepdf import Array, Dictionary, Name, Pdf

from autograder.errors import UatError
from autograder.exams.scans.layout import (
    BOTTOM_LEFT,
    BOTTOM_RIGHT,
    MOST_PAGES,
    NONE,
    TOP_RIGHT,
    ChoiceBox,
    EssayBox,
    Layout,
    NumberBox,
    Page,
    PageCode,
    Rect,
    exam_tag,
)
from autograder.exams.scans.qr import drawn_codes
from autograder.render.answer_boxes import MINUS, Place, Shape

LINK, IDENTITY, PADDING = "uat:", "identity", "padding"  # as in exam.typ
EDGE = 24  # points that printers and scanners may cut off
CODE, MARK = 37.8, 9  # a code's squares are 1.8 points wide, or nearly 4 dots at 150 dpi


def prepare_for_scanning(paper: Pdf, shapes: Mapping[str, Shape], exam: str, copy: str) -> Layout:
    """Add the paper's codes and marks, and return its layout. `shapes` has all boxes but essays, by label."""
    sheets = [page.obj for page in paper.pages]
    if len(sheets) > MOST_PAGES:
        raise UatError(f"Copy {copy} has more than {MOST_PAGES} pages. Ask fewer questions.")
    areas = [_take_areas(page) for page in sheets]
    width, height = (round(float(side), 2) for side in sheets[0].MediaBox[2:])
    right, bottom = width - EDGE, height - EDGE
    codes = {
        TOP_RIGHT: Rect(right - CODE, EDGE, CODE, CODE),
        BOTTOM_RIGHT: Rect(right - CODE, bottom - CODE, CODE, CODE),
        BOTTOM_LEFT: Rect(EDGE, bottom - CODE, CODE, CODE),
    }
    corners = (EDGE, EDGE), (EDGE, height / 2), (right - MARK, height / 2)
    marks = [Rect(x, y, MARK, MARK) for x, y in corners]
    identity = areas[0].pop(IDENTITY)
    pages = [_page(number, each, shapes) for number, each in enumerate(areas, 1)]
    layout = Layout(width, height, codes, marks, identity, pages).with_id()
    _require_on_paper(layout, copy)
    squares = " ".join(f"{x:g} {y:g} {side:g} {side:g} re f" for x, y, side, _ in marks)
    drawn = drawn_codes(PageCode(exam_tag(exam), copy, layout.id, 0, 0), len(sheets), codes)
    for page, own in zip(sheets, drawn, strict=True):
        _draw_under(paper, page, f"q 1 0 0 -1 0 {height:g} cm 0 g {squares} {own} Q\n")
    return layout


def _take_areas(page: Dictionary) -> dict[str, Rect]:
    """Remove our links from the page, and return where each was. An author's own links stay."""
    areas, kept, height = {}, [], float(page.MediaBox[3])
    for link in page.get("/Annots", ()):
        address = str(link["/A"].get("/URI", "")) if "/A" in link else ""
        if not address.startswith(LINK):
            kept.append(link)
            continue
        left, bottom, right, top = map(float, link["/Rect"])
        sides = left, height - top, right - left, top - bottom
        areas[address.removeprefix(LINK)] = Rect(*(round(side, 2) for side in sides))
    page.Annots = Array(kept)
    return areas


def _page(number: int, areas: dict[str, Rect], shapes: Mapping[str, Shape]) -> Page:
    page = Page(number, [], [], [], is_padding=bool(areas.pop(PADDING, None)))
    for label, area in areas.items():
        if label not in shapes:
            page.essays.append(EssayBox(label, area))
        elif MINUS in shapes[label].bubbles:
            page.numbers.append(_number_box(label, area, shapes[label]))
        else:
            shape = shapes[label]
            bubbles = {name: _within(area, place) for name, place in shape.bubbles.items()}
            captions = [_within(area, place) for place in shape.captions.values()]
            page.choices.append(ChoiceBox(label, area, bubbles, NONE in bubbles, captions))
    return page


def _number_box(label: str, area: Rect, shape: Shape) -> NumberBox:
    return NumberBox(
        label,
        area,
        minus=_within(area, shape.bubbles[MINUS]),
        whole=[_within(area, place) for place in shape.whole],
        decimals=[_within(area, place) for place in shape.decimals],
        point=_within(area, shape.point) if shape.point else None,
        captions=[_within(area, place) for place in (*shape.captions.values(), shape.line) if place],
    )


def _within(area: Rect, place: Place) -> Rect:
    left, top, width, height = place
    return Rect(round(area.x + left, 2), round(area.y + top, 2), float(width), float(height))


def _require_on_paper(layout: Layout, copy: str) -> None:
    for box in (box for page in layout.pages for box in page.boxes):
        if box.area.y + box.area.height > layout.codes[BOTTOM_RIGHT].y:
            raise UatError(f"{box.label} of copy {copy} runs off its page. Shorten its label or its options.")


def _draw_under(paper: Pdf, page: Dictionary, operators: str) -> None:
    stream = paper.make_stream(zlib.compress(operators.encode(), level=1), Filter=Name.FlateDecode)
    page.Contents = Array([stream, page.Contents])
