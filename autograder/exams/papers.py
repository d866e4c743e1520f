"""Writing an exam's papers and keys, and the one file that goes to the printer."""

import io
import os
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from pypdf import PdfWriter

from autograder.bank.faults import rendering
from autograder.course.folder import spelled
from autograder.course.progress import Progress
from autograder.exams.copies import Copy, Exam
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.printing import for_scanning
from autograder.exams.seating import Pile
from autograder.files.writing import write_file
from autograder.render.paper import Cover, Document, box_shapes, paper_and_key
from autograder.render.typeset import MissingGlyph, to_pdf, typst_sources

TEMPLATE = "exam.typ"
MERGED, SIGN_IN = "all-papers.pdf", "sign-in.pdf"
SIZES = {"A4": "a4", "Letter": "us-letter"}
COPIES_PER_PANDOC = 50
MOST_THREADS = 16  # beyond this they only wait for the Python that feeds them, and take memory


class PaperBuilder:
    def __init__(self, exam: Exam, rooms: Mapping[str, str] | None = None) -> None:
        self.exam, self.rooms = exam, rooms or {}
        with exam.course.setting(exam.name, "paper"):
            paper = spelled(exam.settings.paper, list(SIZES), "course.toml names an unknown paper size")
        self.size = SIZES[paper]
        self._unprintable: dict[str, str] = {}  # a note on each student whose name no font has
        self.students = exam.students()

    def write(self, piles: Sequence[Pile], jobs: int, progress: Progress) -> None:
        """Afterwards, papers/ and keys/ hold these copies and no others."""
        copies = [copy for pile in piles for copy in pile.copies]
        merged, layouts, pages = PdfWriter(), Layouts(self.exam), {}
        pdfs = progress.track(self._pdfs(copies, jobs), len(copies), "Typesetting")
        try:
            for copy, (typeset, key) in zip(copies, pdfs, strict=True):
                shapes = box_shapes(self.exam.handout(copy, "paper"))
                paper, layout = for_scanning(typeset, shapes, self.exam.name, copy.code)
                layouts.add(copy.code, layout)
                write_file(self.exam.folder / "papers" / f"{copy.label}.pdf", _bytes_of(paper))
                write_file(self.exam.folder / "keys" / f"{copy.label}.pdf", key)
                added = [merged.add_page(page) for page in paper.pages]
                merged.add_outline_item(title=copy.label, page_number=added[0])
                merged.reset_translation()  # it knows a source by its address, which the next may reuse
                pages[copy] = len(merged.pages) - len(added) + 1, len(merged.pages)
        finally:
            if pages:  # the papers that an interrupted build wrote may be printed too
                layouts.save()
        write_file(self.exam.folder / MERGED, _bytes_of(merged))
        write_file(self.exam.folder / SIGN_IN, self._sign_in_list(piles, pages))
        self.exam.keep_only(copies, "papers", "keys")
        progress.warn(sorted(self._unprintable.values()))

    def _sign_in_list(self, piles: Sequence[Pile], pages: Mapping[Copy, tuple[int, int]]) -> bytes:
        """`pages` has the first and last page of each copy in the merged file."""

        def row(copy: Copy) -> tuple[str, str, str]:
            student = None if copy.student in self._unprintable else self.students.get(copy.student)
            names = (student.last_name, student.first_name) if student else ()
            return ", ".join(filter(None, names)), copy.student, copy.code

        lists = [
            {"title": pile.title, "first": pages[pile.copies[0]][0], "last": pages[pile.copies[-1]][1]}
            | {"rows": list(map(row, pile.copies))}
            for pile in piles
        ]
        document = {"title": self.exam.title, "size": self.size, "piles": lists}
        return to_pdf(*typst_sources("sign_in.typ", [document]))

    def keys(self, copies: Sequence[Copy]) -> Iterator[bytes]:
        """The PDF of each copy's key as it now stands. The file in keys/ may be older than a mend."""
        return (key for _, key in self._pdfs(copies, jobs=os.cpu_count() or 1))

    def sources(self, copies: Sequence[Copy], named: bool = True) -> list[tuple[str, str]]:
        """The Typst of each copy's paper and key."""
        sources = typst_sources(TEMPLATE, [each for copy in copies for each in self._documents(copy, named)])
        return list(zip(sources[::2], sources[1::2], strict=True))

    def _pdfs(self, copies: Sequence[Copy], jobs: int) -> Iterator[tuple[bytes, bytes]]:
        """Each copy's paper and key, in order. One batch's text is prepared while threads typeset another."""
        waiting: deque[Future[tuple[bytes, bytes]]] = deque()
        threads = ThreadPoolExecutor(min(jobs, MOST_THREADS))
        try:
            for start in range(0, len(copies), COPIES_PER_PANDOC):
                batch = copies[start : start + COPIES_PER_PANDOC]
                for copy, sources in zip(batch, self.sources(batch), strict=True):
                    waiting.append(threads.submit(self._typeset, copy, *sources))
                while len(waiting) > COPIES_PER_PANDOC:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)

    def _typeset(self, copy: Copy, paper: str, key: str) -> tuple[bytes, bytes]:
        try:
            return to_pdf(paper), to_pdf(key)
        except MissingGlyph as cause:
            ((paper, key),) = self.sources([copy], named=False)
            nameless = to_pdf(paper), to_pdf(key)
            note = f"The paper of {copy.student} has a blank line for the name. {cause}"
            self._unprintable[copy.student] = note
            return nameless

    def _documents(self, copy: Copy, named: bool) -> tuple[Document, Document]:
        name = self.students[copy.student].name if named and copy.student in self.students else ""
        title, exam = self.exam.course.settings.course.title, self.exam.settings
        cover = Cover(title, copy.code, copy.student, name, exam.minutes, exam.instructions, self.size)
        cover = replace(cover, calculator=exam.calculator, room=self.rooms.get(copy.student, ""))
        handout = self.exam.handout(copy, "paper")
        with rendering(f"{' or '.join(handout.pools)} on copy {copy.code}"):
            return paper_and_key(handout, cover)


def _bytes_of(pdf: PdfWriter) -> bytes:
    content = io.BytesIO()
    pdf.write(content)
    return content.getvalue()
