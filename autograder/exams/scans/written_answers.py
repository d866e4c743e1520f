"""What a marker sees of a scanned answer. The heads of pages, which name the student, are left out."""

from base64 import b64encode
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.exams.copies import Exam
from autograder.exams.scans.crops import crop_for_review
from autograder.exams.scans.layout import BOTTOM_RIGHT, TOP_RIGHT, EssayBox, Layout, Rect
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.store import ScannedPage, ScanStore

CLEARANCE = 8  # points below the top code, since a crop has a margin and a scan may be a little off


@dataclass(frozen=True)
class Excerpt:
    title: str
    jpeg: str  # in base64
    is_answer: bool = True  # and not only a place where the answer may go on


class WrittenAnswers:
    def __init__(self, exam: Exam, store: ScanStore) -> None:
        self.exam, self.store = exam, store

    @cached_property
    def _layouts(self) -> Layouts:
        return Layouts(self.exam)

    def of(self, student: str, copy: str, labels: Collection[str]) -> list[Excerpt]:
        """These boxes. With an essay come its page, any page for rough work, and any extra paper."""
        boxes, around = [], []
        for page, layout in self._pages(student, copy):
            printed = layout.pages[page.number - 1]
            own = [box for box in printed.boxes if box.label in labels]
            boxes += [(page, box) for box in own]
            if printed.is_padding or any(isinstance(box, EssayBox) for box in own):
                title = "The page for rough work" if printed.is_padding else f"All of page {page.number}"
                around.append((title, page, _body(layout)))
        excerpts = [Excerpt(box.label, self._crop(page, box.area)) for page, box in boxes]
        is_essay = any(isinstance(box, EssayBox) for _, box in boxes)
        if is_essay or not boxes:  # the essay's own page may be lost
            for number, page in enumerate(self.store.extra(copy, student), 1):
                excerpts.append(
                    Excerpt(f"Extra page {number}", b64encode(self.store.picture(page).read_bytes()).decode())
                )
            excerpts += [Excerpt(title, self._crop(page, area), False) for title, page, area in around]
        return excerpts

    def _pages(self, student: str, copy: str) -> Iterator[tuple[ScannedPage, Layout]]:
        for page in self.store.placed(copy):
            if page.student in ("", student) and (layout := self._layouts.get(copy, page.layout)):
                yield page, layout

    def _crop(self, page: ScannedPage, area: Rect) -> str:
        return b64encode(crop_for_review(self.store, page, area)).decode()


def _body(layout: Layout) -> Rect:
    top, bottom = layout.codes[TOP_RIGHT], layout.codes[BOTTOM_RIGHT]
    start = top.y + top.height + CLEARANCE
    return Rect(CLEARANCE, start, layout.width - 2 * CLEARANCE, bottom.y + bottom.height - start)
