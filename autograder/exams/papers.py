"""Writing an exam's papers and keys, and the one file that goes to the printer."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from pikepdf import Pdf

from autograder.bank.faults import rendering
from autograder.course.folder import spelled
from autograder.course.progress import Progress
from autograder.exams.copies import Copy, Exam
from autograder.exams.joined_pdf import JoinedPdf, bytes_of
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.printing import prepare_for_scanning
from autograder.exams.seating import Pile
from autograder.exams.written_pdfs import WrittenPdfs
from autograder.files.writing import write_file
from autograder.render.paper import Cover, Document, box_shapes, paper_and_key
from autograder.render.typeset import MissingGlyph, to_pdf, typst_sources

TEMPLATE = "exam.typ"
MERGED, SIGN_IN = "all-papers.pdf", "sign-in.pdf"
SIZES = {"A4": "a4", "Letter": "us-letter"}
BATCH = 20  # copies whose text is prepared at once
MOST_THREADS = 16  # beyond this they only wait for the Python that feeds them, and take memory

Made = TypeVar("Made")


class Typeset(NamedTuple):
    source: str
    pdf: bytes
    is_kept: bool = False  # it is the last build's file, so a paper has its codes already


class PaperBuilder:
    def __init__(self, exam: Exam, rooms: Mapping[str, str] | None = None) -> None:
        self.exam, self.rooms = exam, rooms or {}
        with exam.course.setting(exam.name, "paper"):
            paper = spelled(exam.settings.paper, list(SIZES), "course.toml names an unknown paper size")
        self.size = SIZES[paper]
        self._unprintable: dict[str, str] = {}  # a note on each student whose name no font has
        self.students = exam.students()
        self._written = WrittenPdfs(exam.folder, TEMPLATE)

    def write(self, piles: Sequence[Pile], jobs: int, progress: Progress) -> None:
        """Afterwards, papers/ and keys/ hold these copies and no others."""
        copies = [copy for pile in piles for copy in pile.copies]
        merged, layouts, pages = JoinedPdf(), Layouts(self.exam), {}
        pdfs = self._in_threads(partial(self._paper_and_key, layouts), copies, jobs)
        tracked = progress.track(pdfs, len(copies), "Typesetting")
        try:
            for copy, (typeset, key) in zip(copies, tracked, strict=True):
                paper = Pdf.open(io.BytesIO(typeset.pdf))
                if not typeset.is_kept:
                    shapes = box_shapes(self.exam.handout(copy, "paper"))
                    layout = prepare_for_scanning(paper, shapes, self.exam.name, copy.code)
                    layouts.add(copy.code, layout)
                    self._written.write(_file("papers", copy), typeset.source + layout.id, bytes_of(paper))
                if not key.is_kept:
                    self._written.write(_file("keys", copy), key.source, key.pdf)
                pages[copy] = merged.add(copy.label, paper)
        finally:
            if pages:  # the papers that an interrupted build wrote may be printed too
                layouts.save()
                self._written.save()
        write_file(self.exam.folder / MERGED, merged.finish())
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
        return (key.pdf for key in self._in_threads(self._key, copies, jobs=os.cpu_count() or 1))

    def sources(self, copies: Sequence[Copy], named: bool = True) -> list[tuple[str, str]]:
        """The Typst of each copy's paper and key."""
        sources = typst_sources(TEMPLATE, [each for copy in copies for each in self._documents(copy, named)])
        return list(zip(sources[::2], sources[1::2], strict=True))

    def _in_threads(
        self, make: Callable[[Copy, str, str], Made], copies: Sequence[Copy], jobs: int
    ) -> Iterator[Made]:
        """What `make` gives for each copy, in order. One batch is prepared while threads typeset another."""
        waiting: deque[Future[Made]] = deque()
        threads = ThreadPoolExecutor(min(jobs, MOST_THREADS))
        try:
            for start in range(0, len(copies), BATCH):
                batch = copies[start : start + BATCH]
                for copy, sources in zip(batch, self.sources(batch), strict=True):
                    waiting.append(threads.submit(self._with_or_without_name, make, copy, *sources))
                while len(waiting) > BATCH:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)

    def _with_or_without_name(
        self, make: Callable[[Copy, str, str], Made], copy: Copy, *sources: str
    ) -> Made:
        try:
            return make(copy, *sources)
        except MissingGlyph as cause:
            nameless = make(copy, *self.sources([copy], named=False)[0])
            note = f"The paper of {copy.student} has a blank line for the name. {cause}"
            self._unprintable[copy.student] = note
            return nameless

    def _paper_and_key(self, layouts: Layouts, copy: Copy, paper: str, key: str) -> tuple[Typeset, Typeset]:
        """A paper is kept only while the layout that its codes name is stored."""
        kept = self._written.read(_file("papers", copy), paper + layouts.latest_id(copy.code))
        return _typeset(paper, kept), self._key(copy, paper, key)

    def _key(self, copy: Copy, paper: str, key: str) -> Typeset:
        return _typeset(key, self._written.read(_file("keys", copy), key))

    def _documents(self, copy: Copy, named: bool) -> tuple[Document, Document]:
        name = self.students[copy.student].name if named and copy.student in self.students else ""
        title, exam = self.exam.course.settings.course.title, self.exam.settings
        cover = Cover(title, copy.code, copy.student, name, exam.minutes, exam.instructions, self.size)
        cover = replace(cover, calculator=exam.calculator, room=self.rooms.get(copy.student, ""))
        handout = self.exam.handout(copy, "paper")
        with rendering(f"{' or '.join(handout.pools)} on copy {copy.code}"):
            return paper_and_key(handout, cover)


def _file(folder: str, copy: Copy) -> str:
    return f"{folder}/{copy.label}.pdf"


def _typeset(source: str, kept: bytes | None) -> Typeset:
    return Typeset(source, kept, is_kept=True) if kept else Typeset(source, to_pdf(source))
