"""From one scanned picture to the page that it shows: identified, straightened, saved and read."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from autograder.exams.copies import Exam
from autograder.exams.scans.alignment import Alignment, align_by_codes
from autograder.exams.scans.codes import FoundCode, by_page, find_codes
from autograder.exams.scans.files import FINE_SIDE, USUAL_SIDE, Grey
from autograder.exams.scans.layout import Layout, PageCode, exam_tag
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.reader import NOT_FOUND, is_surely_blank, read_page
from autograder.exams.scans.readings import PIXELS_PER_POINT, Reading
from autograder.exams.scans.store import FOLDER, ReadPage, ScannedPage, picture_path
from autograder.exams.scans.writing import is_blank
from autograder.files.writing import write_file

QUALITY = 75  # of the stored JPEG files
ENOUGH_DETAIL = 0.8 * PIXELS_PER_POINT  # a page with less is read again from all the scan's pixels
LEAST_DETAIL = 1.0  # pixels to a point, below which a digit cannot be trusted
WRITTEN, BLANK = Reading("written", 1.0), Reading("blank", 1.0)

Located = dict[PageCode, Alignment | None]


class PageReader:
    """It is sent to each worker process."""

    def __init__(self, exam: Exam) -> None:
        self.tag, self.folder = exam_tag(exam.name), exam.folder / FOLDER
        self.layouts, self.copies = Layouts(exam), {copy.code for copy in exam.copies}

    def read(self, page: ScannedPage, load: Callable[[int], Grey]) -> list[ReadPage]:
        """`load` gives the picture, with at least so many pixels along it. It may show two pages."""
        scan = load(USUAL_SIDE)
        codes = find_codes(scan)
        if not codes and is_blank(scan):
            return [self._as_scanned(replace(page, state="blank"), scan)]
        located = self._locate(scan, codes)
        for side in (USUAL_SIDE, FINE_SIDE):
            if self._is_settled(located, codes, ENOUGH_DETAIL):
                break
            again = scan if side == USUAL_SIDE else load(side)
            if len(found := find_codes(again, thorough=True)) >= max(len(codes), 1):
                scan, codes, located = again, found, self._locate(again, found)
        if not self._is_settled(located, codes, LEAST_DETAIL):
            return [self._as_scanned(self._unplaced(page, located), scan)]
        read = []
        for index, (code, alignment) in enumerate(located.items()):
            own = replace(page, id=f"{page.id}-{index + 1}") if index else page
            if alignment:
                read.append(
                    self.aligned(
                        replace(own, copy=code.copy, layout=code.layout, number=code.page), scan, alignment
                    )
                )
            else:
                read.append(self._as_scanned(replace(own, state="foreign", note=self._origin(code)), scan))
        return read

    def aligned(self, page: ScannedPage, scan: Grey, alignment: Alignment) -> ReadPage:
        layout, picture = alignment.layout, alignment.straightened(scan)
        printed = layout.pages[page.number - 1]
        readings = read_page(picture, printed.boxes)
        for essay in printed.essays:
            readings[essay.label] = BLANK if is_surely_blank(picture, essay.area) else WRITTEN
        for box in printed.boxes:
            if not alignment.covers(scan, box.area.grown(-2)):
                readings[box.label] = WRITTEN if box in printed.essays else NOT_FOUND
        return self._placed(page, picture, readings)

    def unaligned(self, page: ScannedPage, scan: Grey, layout: Layout) -> ReadPage:
        """A page that a person has placed, but which could not be straightened. They read all its boxes."""
        width, height = (round(side * PIXELS_PER_POINT) for side in (layout.width, layout.height))
        upright = np.rot90(scan) if scan.shape[1] > scan.shape[0] else scan
        picture = np.asarray(cv2.resize(upright, (width, height), interpolation=cv2.INTER_AREA))
        printed = layout.pages[page.number - 1]
        readings = {box.label: WRITTEN if box in printed.essays else NOT_FOUND for box in printed.boxes}
        return self._placed(page, picture, readings)

    def _placed(self, page: ScannedPage, picture: Grey, readings: dict[str, Reading]) -> ReadPage:
        has_writing = any(each != BLANK and (each.entry or each.doubt) for each in readings.values())
        page = replace(page, state="placed", has_writing=has_writing, note="")
        self._save(page, picture)
        return ReadPage(page, readings)

    def _as_scanned(self, page: ScannedPage, scan: Grey) -> ReadPage:
        self._save(page, scan)
        return ReadPage(replace(page, has_writing=page.state != "blank"), {})

    def _save(self, page: ScannedPage, picture: Grey) -> None:
        content = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1]
        write_file(picture_path(self.folder, page.id, page.layout, page.number), content.tobytes())

    def _locate(self, scan: Grey, codes: list[FoundCode]) -> Located:
        located: Located = {}
        for code, own in by_page(codes).items():
            layout, corners = (
                None if self._origin(code) else self._layout(code),
                [each.code.corner for each in own],
            )
            # A corner that is there twice means two photocopies of the page.
            is_usable = layout and len(corners) == len(layout.codes.keys() & corners)
            located[code] = align_by_codes(scan, layout, own) if layout and is_usable else None
        return located

    def _is_settled(self, located: Located, codes: list[FoundCode], detail: float) -> bool:
        """Whether it is clear what the scan shows. Several pages must all be whole, and lie side by side."""
        ours = [alignment for code, alignment in located.items() if not self._origin(code)]
        aligned = [each for each in ours if each and each.scale >= detail]
        if not located or len(aligned) < len(ours):
            return False
        if len(located) == 1 or not ours:
            return True
        is_whole = len(codes) == sum(len(each.layout.codes) for each in aligned) and len(ours) == len(located)
        return is_whole and not any(
            one.overlaps(other) for one in aligned for other in aligned if one is not other
        )

    def _unplaced(self, page: ScannedPage, located: Located) -> ScannedPage:
        page, ours = replace(page, state="unplaced"), [code for code in located if not self._origin(code)]
        if not located:
            return replace(page, note="It has no code that can be read.")
        if len(located) > 1:
            pages = " and ".join(f"page {code.page} of {code.copy}" for code in located)
            return replace(page, note=f"It shows the codes of {pages}. Scan each page by itself.")
        cause = "is too coarse to read" if located[ours[0]] else "could not be straightened"
        note = f"Its code says page {ours[0].page} of {ours[0].copy}, but it {cause}."
        return replace(page, copy=ours[0].copy, number=ours[0].page, note=note)

    def _origin(self, code: PageCode) -> str:
        """Where a foreign page is from. It is empty for one of this exam's."""
        if code.exam != self.tag:
            return "It is from another exam."
        if code.copy not in self.copies or not self._layout(code):
            return f"Copy {code.copy} is from an earlier draw of this exam, or from another course."
        return ""

    def _layout(self, code: PageCode) -> Layout | None:
        layout = self.layouts.get(code.copy, code.layout)
        return layout if layout and 1 <= code.page <= len(layout.pages) else None
