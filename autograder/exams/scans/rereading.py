"""Reading a page whose codes could not be read, once a person has said which page it is."""

from contextlib import closing, suppress
from dataclasses import replace

from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.exams.scans.alignment import align_by_print
from autograder.exams.scans.codes import find_codes
from autograder.exams.scans.files import USUAL_SIDE, BadScan, PdfFile
from autograder.exams.scans.filing import picture_of
from autograder.exams.scans.page_reading import PageReader
from autograder.exams.scans.store import ReadPage, ScannedPage, picture_path


def reread(
    exam: Exam, page: ScannedPage, copy: str, number: int, layout_id: str = ""
) -> tuple[ReadPage, bool]:
    """Returns the page, and whether it could be straightened. If not, a person must read all its boxes.

    `layout_id` is that of the copy's other pages, if it has any. This takes a second or two.
    """
    reader = PageReader(exam)
    layout_id = layout_id or reader.layouts.latest_id(copy)
    if not (layout := reader.layouts.get(copy, layout_id)):
        raise UatError(
            f"Copy {copy} was printed without codes and cells. Type its answers in an answer sheet."
        )
    if not 1 <= number <= len(layout.pages):
        raise UatError(f"Copy {copy} has pages 1 to {len(layout.pages)}.")
    if not (path := picture_path(reader.folder, page.id)).exists():
        raise UatError(
            f"Its codes say that this is page {page.number} of copy {page.copy}, so it cannot be moved."
        )
    scan, alignment = picture_of(path), None
    paper = exam.folder / "papers" / f"{exam.copy(copy).label}.pdf"
    with (
        suppress(BadScan, FileNotFoundError),
        closing(PdfFile(paper)) as pdf,
    ):  # a later build may have removed it
        original = pdf.page(number, USUAL_SIDE)
        if {found.code.layout for found in find_codes(original)} == {layout_id}:
            alignment = align_by_print(scan, layout, original)
    page = replace(page, copy=copy, layout=layout_id, number=number, student="")
    return (
        (reader.aligned(page, scan, alignment), True)
        if alignment
        else (reader.unaligned(page, scan, layout), False)
    )
