"""Which scanned pages make up each student's script, and what keeps a script from being marked."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from autograder.errors import some
from autograder.exams.copies import Copy, Exam
from autograder.exams.scans.layout import Layout, Page
from autograder.exams.scans.printed import Layouts
from autograder.exams.scans.store import ScannedPage, ScanStore
from autograder.exams.script_marking import Entry
from autograder.exams.typed_entries import TypedEntries
from autograder.gradebook.records import Records

UNUSED = "No answer is written on any page of this copy."


@dataclass(frozen=True)
class ScannedScript:
    copy: Copy
    student: str  # empty until a person names whoever sat a copy without a name
    pages: list[ScannedPage]  # those that are placed
    layout: Layout | None
    missing: list[int]  # the numbers of the pages that it still needs
    doubts: list[str]  # whatever else a person must settle first

    @property
    def obstacles(self) -> list[str]:
        """A sentence for each reason why it has no score."""
        if not self.missing:
            return self.doubts
        return [f"The scans of copy {self.copy.code} lack {_pages(self.missing)}.", *self.doubts]


class Scripts:
    def __init__(self, exam: Exam, store: ScanStore) -> None:
        self.store, self.layouts = store, Layouts(exam)
        self.typed = TypedEntries(store.gradebook, store.name)
        self.copies = {copy.code: copy for copy in exam.copies}
        self.owners = {code: id for code, id in store.owners().items() if code in self.copies}
        self._issued: dict[str, list[str]] = defaultdict(list)
        for copy in exam.copies:
            self._issued[copy.student].append(copy.code)

    def owner(self, code: str) -> str:
        return self.owners.get(code, self.copies[code].student)

    def all(self) -> list[ScannedScript]:
        return [script for code in self.store.copies() for script in self.of(code)]

    def of(self, code: str) -> list[ScannedScript]:
        """A copy has one script, unless it was photocopied, or none if nobody sat it."""
        if code not in self.copies:  # a blank paper was scanned, and the exam was then drawn again
            return []
        pages = self.store.pages(code)
        students = {page.student or self.owner(code) for page in pages if page.state == "placed"}
        students |= set(self.typed.students(code))
        if not students and any(page.state in ("disputed", "unplaced") for page in pages):
            students = {self.owner(code)}
        return [self._script(self.copies[code], student, pages) for student in sorted(students)]

    def copies_of(self, student: str) -> list[str]:
        """The copies of which the student has scanned pages."""
        codes = {*self._issued[student], *(code for code, id in self.owners.items() if id == student)}
        own = [code for code in codes if self.owner(code) == student]
        whole = {page.copy for code in own for page in self.store.placed(code) if not page.student}
        return sorted(whole | self.store.shared_with(student))

    def has_other_marks(self, script: ScannedScript, records: Records) -> bool:
        """Marks from a notebook or another copy are replaced only when a person names this copy."""
        record, code = records.record(script.student), script.copy.code
        if not record or not record.result.parts or (record.medium, record.copy) == ("paper", code):
            return False
        return code not in self.owners and not any(page.student for page in script.pages)

    def _script(self, copy: Copy, student: str, pages: list[ScannedPage]) -> ScannedScript:
        own = [
            page
            for page in pages
            if page.state == "placed" and (page.student or self.owner(copy.code)) == student
        ]
        layout = self.layouts.get(copy.code, own[0].layout) if own else self.layouts.latest(copy.code)
        disputed = sorted({page.number for page in pages if page.state == "disputed"})
        doubts = []
        if disputed:
            doubts.append(f"Copy {copy.code} has more than one scan that could be its {_pages(disputed)}.")
        if len({page.layout for page in own}) > 1:
            doubts.append(
                f"The pages of copy {copy.code} come from two printings, which are laid out differently."
            )
        doubts += [
            f"{page.source}, may belong to copy {copy.code}." for page in pages if page.state == "unplaced"
        ]
        accounted = {page.number for page in own} | set(disputed) | self.store.lost(copy.code, student)
        typed = self.typed.of(copy.code, student)
        needed = _untyped(layout, typed) if layout and (own or not typed) else []
        missing = [page.number for page in needed if page.number not in accounted and not page.is_padding]
        return ScannedScript(copy, student, own, layout, missing, doubts)


def _untyped(layout: Layout, typed: Mapping[str, Entry]) -> list[Page]:
    """The pages that sheets do not stand in for. An empty cell leaves its box to the scan."""
    given = {label for label, entry in typed.items() if entry.text}
    short = {box.label for page in layout.pages for box in page.boxes if box not in page.essays}
    if given and short <= given:
        return []
    return [page for page in layout.pages if not page.boxes or {box.label for box in page.boxes} - given]


def _pages(numbers: list[int]) -> str:
    listed = some([str(number or "without a number") for number in numbers], 20)
    return f"page {listed}" if len(numbers) == 1 else f"pages {listed}"


def note_if_unused(store: ScanStore, copy: str) -> None:
    """An absent student's paper is often scanned with the rest. It is set aside, and not marked as a zero."""
    pages = [page for page in store.pages(copy) if page.layout and page.state != "discarded"]
    is_sat = (
        any(page.has_writing or page.decided_by for page in pages)
        or copy in store.owners()
        or bool(TypedEntries(store.gradebook, store.name).students(copy))
    )
    for page in pages:
        if page.state == ("blank" if is_sat else "placed"):
            store.update(
                replace(page, state="placed", note="")
                if is_sat
                else replace(page, state="blank", note=UNUSED)
            )
