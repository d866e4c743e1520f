"""Choosing the scanned pages that go back to a student, and making them small."""

import base64
import io
from functools import cached_property

from PIL import Image

from autograder.exams.copies import Copy, Exam
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.store import ScannedPage, ScanStore
from autograder.render.scanned_pages import PagePicture

QUALITY = 22  # which keeps pencil legible, in about 50 kB a page
LONGEST_SIDE = 1700  # pixels. An aligned page is within it


class ReturnedPages:
    def __init__(self, exam: Exam, store: ScanStore) -> None:
        self.exam, self.store = exam, store

    @cached_property
    def _layouts(self) -> Layouts:
        return Layouts(self.exam)

    def of(self, student: str, copy: Copy) -> list[PagePicture]:
        """The student's pages in order, and then any paper that staff added to their script."""
        pages = [page for page in self.store.pages(copy.code) if page.state in ("placed", "extra")]
        owner = self.store.owners().get(copy.code, copy.student)
        own = [page for page in pages if (page.student or owner) == student]
        extra = [page for page in own if page.state == "extra"]
        return [self._printed(page) for page in own if page.state == "placed"] + [
            self._picture(page, f"Extra page {number}") for number, page in enumerate(extra, 1)
        ]

    def _printed(self, page: ScannedPage) -> PagePicture:
        picture = self._picture(page, f"Page {page.number}")
        if not picture.jpeg or not (layout := self._layouts.get(page.copy, page.layout)):
            return picture
        boxes = layout.pages[page.number - 1].boxes
        areas = {box.label: box.area for box in boxes}
        return PagePicture(picture.title, picture.jpeg, layout.width, layout.height, areas)

    def _picture(self, page: ScannedPage, title: str) -> PagePicture:
        content = io.BytesIO()
        try:
            with Image.open(self.store.picture(page)) as picture:
                picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
                picture.save(content, "JPEG", quality=QUALITY, optimize=True)
        except OSError:  # a lost picture must not keep the marks from the student
            return PagePicture(title, "", 0, 0, {})
        return PagePicture(title, base64.b64encode(content.getvalue()).decode(), *picture.size, areas={})


def pages_state(store: ScanStore, copy: str) -> list[object]:
    """All that decides which pages are returned of a copy. It is empty if there are none."""
    pages = [(page.id, page.state, page.student, page.layout, page.number) for page in store.pages(copy)]
    return [pages, store.owners().get(copy)] if pages else []
